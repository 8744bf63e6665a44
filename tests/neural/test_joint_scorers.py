"""The tuned encoder and the distilled BiLSTM, which give tags and labels as well as heads."""

import json
from pathlib import Path

import numpy as np
import pytest
import torch

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.distilled.features import feature_keys, gaps_before
from proppr_parse.distilled.scorer import DistilledWeights, rows_of
from proppr_parse.encoders.batches import batches_within
from proppr_parse.encoders.quantized import QuantizedLinear
from proppr_parse.encoders.subwords import SubwordSpeller
from proppr_parse.explain.explainer import explain
from proppr_parse.neural.recurrent import RecurrentNetwork, train_distilled
from proppr_parse.neural.tuning import train_tuned
from proppr_parse.parser.model import pack_archive, unpack_archive
from proppr_parse.parser.scorer import Corpus, ScorerReading
from proppr_parse.parser.settings import settings_from
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError
from proppr_parse.trees.sentence import Sentence, Token

POSTS = ["今天的天气真好，我们去公园吧！", "好", "他说他不喜欢这部电影 http://t.cn/abc 😂", "。。。", ""]
RULES = """
edge(D, H) :- neuralscore(D, H, _), head(D, H).
head(D, H) :- { trust#(L) : neurallog#(D, H, L) }.
relation(D, H, R) :- neurallabel(D, H, R), label(D, H, R).
label(D, H, R) :- { trust#(L) : neurallabellog#(D, H, R, L) }.
"""
SETTINGS = {"tags": "upos", "squash": "exp", "epochs": 1, "encoder_epochs": 1, "encoder_layers": 1}


def outcome(sentences):
    return [[(t.form, t.upos, t.head, t.deprel, t.confidence) for t in each.tokens] for each in sentences]


@pytest.fixture(scope="module")
def labelled():
    return [tree for tree in read_treebank(resources.TREEBANK / "starter-ud.conllu") if len(tree.tokens) < 9]


@pytest.fixture(scope="module")
def files(tmp_path_factory, labelled):
    folder = tmp_path_factory.mktemp("joint")
    (folder / "joint.ppr").write_text(RULES)
    (folder / "train.conllu").write_text("".join(tree.to_conllu() for tree in labelled[:20]), "utf-8")
    return folder / "joint.ppr", folder / "train.conllu"


@pytest.fixture(scope="module", params=["tuned", "tuned-fixed", "distilled"])
def model(request, files, encoder):
    path = files[0].with_name(f"{request.param}.model")
    name = "bilstm" if request.param == "distilled" else encoder
    rate = 0 if request.param == "tuned-fixed" else 1e-4
    pp.train(*files, silver=files[1], encoder=name, encoder_rate=rate, jobs=1, **SETTINGS).save(path)
    return path


def test_raw_posts_get_words_tags_and_labelled_trees_on_any_number_of_threads(model):
    parser = pp.load(model)
    sentences = parser.parse(POSTS)
    assert [sentence.heads.count(0) for sentence in sentences] == [1, 1, 1, 1, 0]
    assert ["".join(t.form for t in s.tokens) for s in sentences] == [p.replace(" ", "") for p in POSTS]
    words = [token for token in sentences[0].tokens if token.kind == "word"]
    assert {token.upos for token in words} <= set(parser.model.scorer.tags)
    assert {token.deprel for token in words} <= set(parser.model.labels)
    assert outcome(parser.parse(POSTS, jobs=2)) == outcome(sentences)


def test_a_given_tag_wins_over_the_scorers(model):
    (sentence,) = pp.load(model).parse([Sentence([Token("好", "X", upos="X"), Token("的")])])
    assert sentence.tokens[0].upos == "X" != sentence.tokens[1].upos != "_"


def test_a_post_longer_than_a_window_gets_one_tree(model):
    (sentence,) = pp.load(model).parse([["我们大家", "非常喜欢", "这部电影"] * 50])
    assert sentence.heads.count(0) == 1


def test_other_rules_can_borrow_the_scorer(model, files):
    borrower = pp.train(*files, silver=files[1], scorer=model, jobs=1, **SETTINGS).model
    assert borrower.training["silver"]["trees"] >= 20
    np.testing.assert_equal(borrower.scorer.arrays(), pp.load(model).model.scorer.arrays())
    assert str(model.parent).encode() not in repr(unpack_archive(borrower.content)[0]).encode()


def test_a_model_without_a_scorer_has_none_to_lend(files):
    with pytest.raises(InputError, match="no scorer to lend"):
        pp.train(*files, scorer="weibo", **SETTINGS)


@pytest.mark.parametrize(
    ("damage", "message"),
    [
        (lambda header, arrays, kind: arrays[f"{kind}/label.bias"].fill(np.nan), "label.bias is not valid"),
        (lambda header, arrays, kind: arrays.pop(f"{kind}/arc.weight"), "arc.weight is not valid"),
        (lambda header, arrays, kind: header["labels"].pop(), "label.weight is not valid"),
        (lambda header, arrays, kind: header["tags"].append("a\tb"), "list of tags"),
        (lambda header, arrays, kind: header.update(format=2), "another release"),
        (lambda header, arrays, kind: header.update(kind="newer"), "another release"),
    ],
)
def test_a_damaged_scorer_is_refused(model, tmp_path, damage, message):
    header, arrays = unpack_archive(model.read_bytes())
    damage(header["scorer"], arrays, header["scorer"]["kind"])
    (tmp_path / "damaged.model").write_bytes(pack_archive(header, arrays))
    with pytest.raises(InputError, match=message):
        pp.load(tmp_path / "damaged.model")


@pytest.mark.parametrize("train", [train_tuned, train_distilled])
def test_a_scorer_learns_heads_labels_and_tags(train, labelled, encoder):
    gold, silver = labelled[:2], labelled[:2] * 8
    settings = settings_from(
        SETTINGS | {"encoder": encoder, "encoder_epochs": 30 if train is train_distilled else 100}
    )
    weights, readings = train(Corpus(gold, [], True, iter(silver)), settings, 1, lambda *step: None)
    assert [reading is not None for reading in readings] == [False, True]
    reading, tokens = weights.load().read(gold, "upos"), [t for tree in gold for t in tree.tokens]
    right = reading.arcs.heads == np.array([token.head for token in tokens])[reading.arcs.words]
    assert reading.arcs.scores[right].mean() > 0.4
    labels = [weights.labels[label] for label in reading.labels[right].argmax(1)]
    assert np.mean([label == token.deprel for label, token in zip(labels, tokens, strict=True)]) > 0.6
    assert np.mean([tag == token.tag for tag, token in zip(reading.tags, tokens, strict=True)]) > 0.6


@pytest.fixture(scope="module")
def twins(labelled):
    """A random network in PyTorch, and the same in NumPy."""
    keys = np.unique(feature_keys(labelled[:9]))
    torch.manual_seed(0)
    network = RecurrentNetwork(len(keys), ("A", "B"), ("x", "y")).eval()
    torch.nn.init.normal_(network.embedding.weight)
    return network, keys, DistilledWeights("upos", ("A", "B"), ("x", "y"), {}, network.packed(keys)).load()


def test_the_numpy_network_agrees_with_pytorch(twins, labelled):
    network, keys, scorer = twins
    for tree, roles in zip(labelled[5:12], scorer.roles(labelled[5:12]), strict=True):
        (wanted,) = network.rows(network.roles, [rows_of(feature_keys([tree]), keys)], [len(tree.tokens)], 99)
        np.testing.assert_allclose(roles, wanted, atol=0.01)


def test_the_numpy_network_gives_a_sentence_the_same_numbers_in_any_batch(twins, labelled):
    scorer = twins[2]
    alone = ScorerReading.join([scorer.read([tree], "upos") for tree in labelled[:30]])
    np.testing.assert_equal(scorer.read(labelled[:30], "upos"), alone)


def test_spaces_count_only_where_most_words_have_none():
    def gaps(*starts):
        return gaps_before(Sentence([Token("好", start=start, end=start + 1) for start in starts]))

    assert gaps(0, 1, 3, 4) == [False, False, True, False]
    assert gaps(0, 2, 4, 6) == [False] * 4


def test_each_place_of_a_long_sentence_has_one_window(encoder):
    spelled = SubwordSpeller((encoder / "tokenizer.json").read_text("utf-8"), 20).spell(
        ["我们", "好"] * 20, ["，", ""] * 20
    )
    assert len(spelled.windows) > 2 and max(window.shape[1] for window in spelled.windows) <= 20
    owners = np.concatenate([window[1] for window in spelled.windows])
    assert np.bincount(owners[owners >= 0]).tolist() == [1, *[2, 1] * 20]


def test_a_quantized_layer_is_near_the_float_one():
    torch.manual_seed(0)
    layer, values = torch.nn.Linear(64, 32), torch.randn(3, 7, 64) * torch.logspace(-1, 1, 7)[:, None]
    with torch.inference_mode():
        errors = (QuantizedLinear(layer)(values) - layer(values)).abs().amax(-1)
    assert (errors < 0.02 * values.abs().amax(-1)).all()


def test_batches_fit_their_room_and_hold_each_input_once():
    sizes = np.random.default_rng(0).integers(1, 60, 300).tolist()
    batches = batches_within(sizes, 50, np.random.default_rng(1))
    assert sorted(index for batch in batches for index in batch) == list(range(300))
    assert all(len(batch) == 1 or len(batch) * max(sizes[i] for i in batch) <= 50 for batch in batches)


def test_a_label_is_explained_by_the_scorers_view_of_it(model):
    found = explain(pp.load(model), ["他", "吃", "苹果"], 1, label=True)
    best = next(each for each in found.candidates if each.allowed)
    (trust,) = (each for step in best.proofs[0].steps for each in step.features if each.name == "trust")
    assert best.label == found.label and trust.value < 0
    assert f"* {trust.value:.3g}" in found.to_text(proofs=True)


@pytest.mark.parametrize("name", ["tuned", "fixed", "distilled"])
def test_a_scorer_of_format_1_reads_as_it_did(name):
    stored = Path(__file__).with_name("stored")
    wanted = json.loads((stored / "format-1.json").read_text("utf-8"))
    parser = pp.load(stored / f"format-1-{name}.model")
    reading = parser.scorer.read(parser.parse([wanted["words"]]), "upos")
    assert reading.arcs.score_of(np.array(wanted["heads"])) == pytest.approx(wanted[name], abs=0.02)
