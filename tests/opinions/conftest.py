import gc
import json
import logging
import sys

import pytest

from proppr_parse import opinions
from proppr_parse.cli.main import main
from proppr_parse.opinions.training import load_data, train_rules
from proppr_parse.support import resources

THINGS = ["屏幕", "电池", "相机", "外壳", "声音", "做工"]
WORDS = {"很好": "positive", "很差": "negative", "一般": "neutral"}


def _reviews():
    for first, second in zip(THINGS * 2, THINGS[1:] + THINGS[:1] + THINGS[2:] + THINGS[:2], strict=True):
        yield {"text": f"我昨天换了{first}和{second}", "opinions": []}
        for one in WORDS:
            yield {
                "text": f"红米的{first}{one}",
                "opinions": [{"aspect": first, "opinion": one, "polarity": WORDS[one], "product": "红米"}],
            }
            for other in WORDS.keys() - {one}:
                said = [(first, one), (second, other)]
                yield {
                    "text": f"{first}{one}，{second}{other}",
                    "opinions": [{"aspect": a, "opinion": o, "polarity": WORDS[o]} for a, o in said],
                }


@pytest.fixture(scope="session")
def reviews():
    return sorted(_reviews(), key=lambda post: post["text"])


@pytest.fixture(scope="session")
def reviews_file(tmp_path_factory, reviews):
    path = tmp_path_factory.mktemp("reviews") / "reviews.jsonl"
    path.write_text("".join(json.dumps(post, ensure_ascii=False) + "\n" for post in reviews), "utf-8")
    return path


@pytest.fixture(scope="session")
def data(reviews_file):
    return load_data([reviews_file], encoder="none", parser="weibo")


@pytest.fixture(scope="session")
def extractor(data):
    return train_rules("rules/opinions.ppr", data)


@pytest.fixture(scope="session")
def model_file(tmp_path_factory, extractor):
    path = tmp_path_factory.mktemp("model") / "small.model"
    extractor.save(path)
    return path


@pytest.fixture(scope="session")
def shipped():
    return opinions.load()


@pytest.fixture
def mended(tmp_path, data):
    """Trains the shipped rules with one piece of text replaced, and more added."""

    def train(old="", new="", added=""):
        rules = (resources.RULES / "opinions.ppr").read_text("utf-8")
        assert old in rules
        (tmp_path / "my.ppr").write_text(rules.replace(old, new, 1) + added, "utf-8")
        return train_rules(tmp_path / "my.ppr", data, epochs=3)

    return train


@pytest.fixture
def command(monkeypatch, capfd):
    """Runs `proppr-parse opinions` in this process, for its status, its output and its notices."""

    def run(*arguments):
        monkeypatch.setattr(sys, "argv", ["proppr-parse", "opinions", *map(str, arguments)])
        log = logging.getLogger("proppr_parse")
        for name in ("handlers", "propagate", "level"):
            monkeypatch.setattr(log, name, getattr(log, name))
        monkeypatch.setattr(gc, "set_threshold", lambda *_: None)
        with pytest.raises(SystemExit) as ending:
            main()
        return ending.value.code or 0, *capfd.readouterr()

    return run
