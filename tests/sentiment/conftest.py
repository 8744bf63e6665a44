import json
import sys

import pytest
import torch
import transformers

from proppr_parse import sentiment
from proppr_parse.cli.main import main

SMALL = {"width": 16, "heads": 2, "batch_size": 8}


def _reviews():
    """Each post praises one thing and blames another, so only a model that heeds the aspect can be right."""
    things = ["屏幕", "电池", "相机", "外壳", "声音"]
    opinions = [("很好", "positive"), ("很差", "negative"), ("一般", "neutral")]
    for first in things:
        for second in things:
            for one, one_polarity in opinions:
                for other, other_polarity in opinions:
                    if first != second and one != other:
                        text = f"{first}{one}，但是{second}{other}"
                        yield {"text": text, "aspect": first, "polarity": one_polarity}
                        yield {"text": text, "aspect": second, "polarity": other_polarity}


@pytest.fixture(scope="session")
def reviews():
    return list(_reviews())


@pytest.fixture(scope="session")
def reviews_file(tmp_path_factory, reviews):
    path = tmp_path_factory.mktemp("reviews") / "reviews.jsonl"
    path.write_text("".join(json.dumps(item, ensure_ascii=False) + "\n" for item in reviews), "utf-8")
    return path


@pytest.fixture(scope="session")
def small():
    return SMALL


@pytest.fixture(scope="session")
def model_file(tmp_path_factory, reviews):
    path = tmp_path_factory.mktemp("sentiment") / "reviews.sentiment"
    sentiment.train(reviews, output=path, epochs=6, learning_rate=0.01, **SMALL)
    return path


@pytest.fixture(scope="session")
def classifier(model_file):
    return sentiment.load(model_file)


@pytest.fixture(scope="session")
def tiny_bert(tmp_path_factory, reviews):
    """The folder of a three-layer BERT with random weights."""
    characters = sorted({character for item in reviews for character in item["text"]})
    pieces = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", ",", "[", "]", "sep", "wi", "##fi", *characters]
    config = transformers.BertConfig(
        vocab_size=len(pieces),
        hidden_size=16,
        num_hidden_layers=3,
        num_attention_heads=2,
        intermediate_size=16,
        max_position_embeddings=64,
        initializer_range=0.3,
    )
    folder = tmp_path_factory.mktemp("bert")
    torch.manual_seed(0)
    transformers.BertModel(config).save_pretrained(folder)
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(pieces)}).save_pretrained(folder)
    return folder


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs `proppr-parse sentiment ...` in this process, and gives its status, output and notices."""
    import gc
    import logging

    log = logging.getLogger("proppr_parse")
    for name in ("handlers", "propagate", "level"):
        monkeypatch.setattr(log, name, getattr(log, name))
    monkeypatch.setattr(gc, "set_threshold", lambda *_: None)

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["proppr-parse", "sentiment", *map(str, arguments)])
        capfd.readouterr()
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, *capfd.readouterr()

    return run
