import numpy as np
import pytest

import proppr_parse as pp
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO
from proppr_parse.parser.model import pack_archive, unpack_archive
from proppr_parse.support.errors import InputError, ModelError

POSTS = ["今天的天气真好，我们去公园吧！", "好", "他说他不喜欢这部电影 http://t.cn/abc 😂", "。。。"]


def outcome(sentences):
    return [[(token.head, token.confidence) for token in sentence.tokens] for sentence in sentences]


@pytest.fixture
def saved(parser, tmp_path):
    parser.save(tmp_path / "neural.model")
    return tmp_path / "neural.model"


def test_a_saved_model_parses_raw_text_as_the_trained_one_does(parser, saved):
    sentences = pp.load(saved).parse(POSTS)
    assert outcome(sentences) == outcome(parser.parse(POSTS))
    assert all(sentence.heads.count(0) == 1 for sentence in sentences)


def test_neither_the_batch_nor_the_threads_change_a_parse(trees, treebank, quick, tmp_path):
    rules = tmp_path / "alone.ppr"
    rules.write_text("edge(D, H) :- neural#(D, H, P), fits(P).\nfits(P) :- {trust#(P)}.\n")
    parser = pp.train(rules, treebank, jobs=1, **quick)
    posts = [*POSTS, "", *trees]
    alone = [sentence for post in posts for sentence in parser.parse([post])]
    assert outcome(parser.parse(posts, jobs=2)) == outcome(alone)


def test_a_post_longer_than_the_encoder_gets_one_tree(parser):
    (sentence,) = parser.parse([["我们大家", "非常喜欢", "这部电影"] * 60])
    assert sentence.heads.count(0) == 1
    assert all(0 <= head <= 180 for head in sentence.heads)


def test_the_four_predicates_agree(parser, trees, monkeypatch):
    monkeypatch.setattr(parser.passes, "wanted", {*parser.passes.wanted, Signature("neuralrank", 3)})
    tables = parser.analyse(trees[:3]).batch.facts.tables
    neural, logs = tables[Signature("neural", 2)], tables[Signature("neurallog", 2)]
    grades, ranks = (tables[Signature(name, 3)].rows[:, 2] - ZERO for name in ("neuralscore", "neuralrank"))
    np.testing.assert_allclose(np.exp(logs.weights), neural.weights)
    assert (np.diff(grades[np.argsort(neural.weights)]) >= 0).all()
    for word in np.unique(neural.rows[:, 0]):
        own = neural.rows[:, 0] == word
        assert neural.weights[own].sum() == pytest.approx(1, abs=0.03)
        assert ranks[own][np.argsort(-neural.weights[own])].tolist() == [1, 2, 3, *[4] * 99][: own.sum()]


def test_a_moved_encoder_is_found_and_another_is_refused(parser, saved, make_encoder, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_ENCODER", str(make_encoder()))
    assert outcome(pp.load(saved).parse(POSTS)) == outcome(parser.parse(POSTS))
    monkeypatch.setenv("PROPPR_PARSE_ENCODER", str(make_encoder(seed=1)))
    with pytest.raises(ModelError, match="not the one that this model was trained with"):
        pp.load(saved)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda header, arrays: arrays["scorer/0/bilinear"].fill(np.nan), "bilinear is not valid"),
        (lambda header, arrays: arrays["scorer/0/spread"].fill(0), "spread is not valid"),
        (lambda header, arrays: arrays.pop("scorer/1/bilinear"), "wrong shapes"),
        (lambda header, arrays: header["scorer"]["tags"].pop(), "wrong shapes"),
        (lambda header, arrays: header["scorer"].update(networks=3), "arc scorer is not valid"),
        (lambda header, arrays: header["scorer"].update(format=0), "another release"),
        (lambda header, arrays: header["scorer"].update(encoder="/no/such"), "set PROPPR_PARSE_ENCODER"),
        (lambda header, arrays: header.pop("scorer"), "a part is missing"),
        (lambda header, arrays: header["settings"].update(encoder=""), "no arc scorer"),
    ],
)
def test_a_damaged_scorer_is_refused(parser, tmp_path, damage, message):
    header, arrays = unpack_archive(parser.model.content)
    damage(header, arrays)
    (tmp_path / "damaged.model").write_bytes(pack_archive(header, arrays))
    with pytest.raises(InputError, match=message):
        pp.load(tmp_path / "damaged.model")
