import itertools

import numpy as np
import pytest
import torch
import transformers

from proppr_parse import opinions
from proppr_parse.distilled.packed import pack
from proppr_parse.opinions.taggers import characters as c
from proppr_parse.opinions.taggers import encoder, outputs, recurrent
from proppr_parse.opinions.taggers.lattice import SpanLattice


def spellings(length):
    """Every way to mark spans in so many characters, as the spans and the labels."""
    if not length:
        yield [], []
    for size, role in itertools.product(range(1, length + 1), (None, *range(len(c.ROLES)))):
        if role is not None or size == 1:
            for spans, labels in spellings(length - size):
                own = [] if role is None else [(role, length - size, length)]
                yield spans + own, labels + ([0] if role is None else c.span_labels(role, size))


def test_span_probabilities_agree_with_enumeration():
    random, text = np.random.default_rng(0), c.Characters(["好", "", "屏幕很不错", "电池"])
    scores, transitions = random.normal(size=(len(text), c.LABELS)), random.normal(size=(c.LABELS, c.LABELS))
    lattice, expected = SpanLattice(text, scores, transitions), {}
    for first, end in itertools.pairwise(np.unique(text.firsts)):
        ways = list(spellings(end - first))
        odds = np.exp(
            [scores[range(first, end), ls].sum() + transitions[ls[:-1], ls[1:]].sum() for _, ls in ways]
        )
        for (spans, _), chance in zip(ways, odds / odds.sum(), strict=True):
            for role, start, stop in spans:
                key = role, first + start, first + stop
                expected[key] = expected.get(key, 0) + chance
    for role in range(len(c.ROLES)):
        own = {key[1:]: chance for key, chance in expected.items() if key[0] == role}
        assert lattice.probabilities(role, *np.array(list(own)).T) == pytest.approx(list(own.values()))
        assert set(map(tuple, lattice.likely(role, 0.05).tolist())) == {
            span for span in own if own[span] >= 0.05
        }


def test_passages_cover_long_posts_and_end_at_marks():
    text = c.Characters(["很好。" * 100, "", "哈" * 300])
    passages = text.passages()
    assert passages[0].tolist() == [0, 126] and passages[-1, 1] == len(text)
    assert (passages[1:, 0] == passages[:-1, 1]).all() and np.diff(passages).max() == c.LONGEST_PASSAGE


def test_plain_text_keeps_offsets_and_reads_a_space_as_a_pause():
    assert c.plain("螢幕好　ＯＫ go\u200b") == "萤幕好,ok go,"


def test_links_are_the_same_in_numpy_and_pytorch():
    rows = np.random.default_rng(0).normal(size=(9, outputs.WIDTH)).astype(np.float32)
    aspects, others = outputs.span_vectors(
        c.Characters(["好", "屏幕真的很不错啊"]), rows, np.array([[1, 3], [5, 8]])
    )
    expected = encoder.link_scores(torch.tensor(rows[None, 1:]))[0, 0:2, 4:7].mean().item()
    assert aspects[0] @ others[1] == pytest.approx(expected, abs=1e-5)


def test_the_small_network_reads_as_pytorch_would_in_any_batch():
    torch.manual_seed(0)
    text, random, arrays = c.Characters(["电池", "屏幕很好"]), np.random.default_rng(0), {}
    lstm = torch.nn.LSTM(
        sum(recurrent.EMBEDDINGS.values()), recurrent.HIDDEN, recurrent.LAYERS, bidirectional=True
    )
    network = torch.nn.ModuleDict(
        {"lstm": lstm, "output": torch.nn.Linear(2 * recurrent.HIDDEN, outputs.WIDTH)}
    )
    inputs = []
    for (name, width), keys in zip(recurrent.EMBEDDINGS.items(), recurrent.input_keys(text), strict=True):
        arrays |= {f"{name}_keys": np.unique(keys), name: random.integers(-127, 128, (7, width), np.int8)}
        inputs.append(arrays[name][np.unique(keys).searchsorted(keys) + 1] / 127)
    small = recurrent.Recurrent(
        {}, arrays | pack({name: each.numpy() for name, each in network.state_dict().items()})
    )
    expected = network["output"](lstm(torch.tensor(np.hstack(inputs)[2:]).float())[0]).detach().numpy()
    assert np.abs(small.read(text)[2:] - expected).max() < 0.02 < np.abs(expected).max() / 4
    assert (small.read(text)[2:] == small.read(c.Characters(["屏幕很好"]))).all()


def test_an_encoder_is_tuned_saved_and_heard(tmp_path, monkeypatch, reviews, extractor):
    vocabulary = [
        "[PAD]",
        "[UNK]",
        "[CLS]",
        "[SEP]",
        "[MASK]",
        *sorted({*"".join(p["text"] for p in reviews)}),
    ]
    sizes = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2, "intermediate_size": 16}
    torch.manual_seed(0)
    transformers.BertModel(transformers.BertConfig(vocab_size=len(vocabulary), **sizes)).save_pretrained(
        tmp_path
    )
    transformers.BertTokenizer(vocab={piece: n for n, piece in enumerate(vocabulary)}).save_pretrained(
        tmp_path
    )
    for rate in ("_RATE", "_HEAD_RATE"):
        monkeypatch.setattr(encoder, rate, 0.03)
    trained = opinions.train(train=reviews, encoder=tmp_path, encoder_epochs=15, parser=extractor.parser)
    trained.save(tmp_path / "tuned.model")
    explained = opinions.load(tmp_path / "tuned.model").explain("屏幕很好，电池很差", "电池", "很差")
    assert explained == trained.explain("屏幕很好，电池很差", "电池", "很差")
    assert explained.accounts[0].taggers["opinion"]["network"] > 0.5
