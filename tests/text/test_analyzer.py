from concurrent.futures import ThreadPoolExecutor
from copy import deepcopy

import numpy as np
import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.text.analyzer import Analyzer, held_out_tags
from proppr_parse.text.kinds import WORD_KINDS
from proppr_parse.trees.sentence import Sentence, Token


def analyzed_batch(analyzer, texts):
    posts = [Sentence(text=text) for text in texts]
    analyzer.tokenize(posts)
    analyzer.tag(posts)
    return [post.tokens for post in posts]


@pytest.fixture(scope="module")
def texts(starter):
    return ["", "   ", *("".join(token.form for token in sentence.tokens) for sentence in starter)]


def test_segmentation_follows_the_treebank(treebank, words):
    assert words("他有一个问题", Analyzer.train(treebank("我 有 一个 朋友", "一个 人"))) == [
        "他",
        "有",
        "一个",
        "问题",
    ]
    assert words("他有一个问题", Analyzer.train(treebank("我 有 一 个 朋友", "一 个 人")))[2:4] == [
        "一",
        "个",
    ]


def test_a_word_that_no_candidate_spells_does_not_spoil_training(treebank, words):
    analyzer = Analyzer.train(treebank("猫狗猫狗猫狗猫狗猫狗 有 一 个 朋友", "猫狗猫狗猫狗"))
    assert words("有一个朋友", analyzer) == ["有", "一", "个", "朋友"]


def test_any_tag_set_is_learned_with_its_upos(treebank, analyze):
    analyzer = Analyzer.train(treebank("小王/名/PROPN 跑/动/VERB", "小李/名/PROPN 睡/动/VERB"))
    assert [(token.tag, token.upos) for token in analyze("@Amy 跑", analyzer)] == [
        ("名", "PROPN"),
        ("动", "VERB"),
    ]


@pytest.mark.parametrize("lines", [(), ("我 想 睡觉", "今天 很 冷")])
def test_without_tags_to_learn_jiebas_are_given_in_ctb_names(treebank, analyze, lines):
    analyzer = Analyzer.from_arrays(Analyzer.train(treebank(*lines)).to_arrays())
    assert [(token.form, token.tag, token.upos) for token in analyze("我喜欢北京3", analyzer)] == [
        ("我", "PN", "PRON"),
        ("喜欢", "VV", "VERB"),
        ("北京", "NR", "PROPN"),
        ("3", "CD", "NUM"),
    ]


def test_an_english_treebank_keeps_spaces_as_boundaries_and_tags_its_punctuation(treebank, analyze):
    analyzer = Analyzer.train(
        treebank("I/PRP/PRON run/VB/VERB ././PUNCT", "We/PRP/PRON eat/VB/VERB ././PUNCT")
    )
    assert analyzer.parsed_kinds == WORD_KINDS | {"punct", "symbol"}
    assert [(token.form, token.tag) for token in analyze("I eat.", analyzer)] == [
        ("I", "PRP"),
        ("eat", "VB"),
        (".", "."),
    ]


def test_set_aside_tokens_have_fixed_tags_and_do_not_sway_the_tagger(treebank, analyze):
    analyzer = Analyzer.train(treebank("我/PN 爱/VV 猫/NN", "猫/NN 的/DEG 爱/NN"))
    tokens = analyze("我，爱[心]猫example.com @Amy", analyzer)
    assert [f"{token.tag}/{token.upos}" for token in tokens] == [
        *("PN/PRON", "PU/PUNCT", "VV/VERB", "EM/SYM", "NN/NOUN", "URL/SYM", "NR/PROPN")
    ]


def test_given_words_and_tags_are_kept(analyzer, treebank):
    (sentence,) = treebank("这 款/M/M 5G手机/odd 发烫/VA/VERB 2")
    analyzer.tag([sentence])
    assert [(token.form, token.kind, token.tag, token.upos) for token in sentence.tokens[1:]] == [
        ("款", "word", "M", "NOUN"),
        ("5G手机", "word", "odd", "X"),
        ("发烫", "word", "VA", "VERB"),
        ("2", "number", "CD", "NUM"),
    ]


def test_wrong_tags_on_repeated_words_are_not_imitated(treebank, analyze):
    lines = [f"{word}/PN 爱/VV 猫/NN {word}/NN 吃/VV 面/NN" for word in "我你他她"] * 3
    tokens = analyze("我 爱 猫 我 吃 面", Analyzer.train(treebank(*lines, *["猫/NN 我/PN 吃/VV"] * 6)))
    assert tokens[3].tag == "PN"


def test_held_out_tags_come_from_the_other_sentences(treebank):
    sentences = treebank("猫/A 跑/A", "猫/B 跑/B")
    assert held_out_tags(sentences, folds=5) == [["B", "B"], ["A", "A"]]
    assert held_out_tags(sentences[:1]) == [["A", "A"]]
    with pytest.raises(InputError, match="at least 2 folds"):
        held_out_tags(sentences, folds=1)


def test_training_is_repeatable_and_leaves_the_treebank_alone(starter, analyzer):
    sentences = deepcopy(starter)
    np.testing.assert_equal(Analyzer.train(sentences, seed=1).to_arrays(), analyzer.to_arrays())
    assert sentences == starter


def test_results_depend_on_neither_batch_nor_thread(analyzer, analyze, texts):
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(analyze, texts)) * 20 == analyzed_batch(analyzer, texts * 20)


def test_a_saved_analyzer_gives_the_same_results(analyzer, texts, tmp_path):
    np.savez(tmp_path / "model.npz", **analyzer.to_arrays())
    with np.load(tmp_path / "model.npz", allow_pickle=False) as arrays:
        assert analyzed_batch(Analyzer.from_arrays(arrays), texts) == analyzed_batch(analyzer, texts)


def test_names_and_links_leave_no_trace_in_the_model(treebank):
    first, second = (
        Analyzer.train(treebank(f"@{name}/NR 看/VV {name}.com/URL")).to_arrays() for name in ("amy", "robert")
    )
    np.testing.assert_equal(first, second)


@pytest.mark.parametrize(
    ("name", "damage", "message"),
    [
        ("version", lambda array: array + 1, "has format 2"),
        ("cut_keys", lambda array: array.astype(np.int64), "cut_keys has type int64"),
        ("span_weights", lambda array: array[1:], "span_weights has the wrong shape"),
        ("tag_weights", lambda array: array[:, 1:], "tag_weights has the wrong shape"),
        ("transitions", lambda array: array * np.float16("nan"), "not a finite number"),
        ("tags", lambda array: array | 0x80, "tags is not UTF-8"),
        ("tags", lambda array: np.tile(array, 2), "a tag twice"),
        ("upos", lambda array: array[:0], "universal tag"),
        ("parsed_kinds", lambda array: array[1:], "unknown kind"),
    ],
)
def test_damaged_arrays_are_refused(analyzer, name, damage, message):
    arrays = analyzer.to_arrays()
    with pytest.raises(ModelError, match=message):
        Analyzer.from_arrays(arrays | {name: damage(arrays[name])})
    del arrays[name]
    with pytest.raises(ModelError, match=f"{name} is missing"):
        Analyzer.from_arrays(arrays)


def test_accuracy_and_size_on_the_weibo_treebank(shared, tmp_path):
    train, dev = (read_treebank(shared / f"data/weibo/{split}.conll") for split in ("train", "dev"))
    analyzer = Analyzer.train(train)
    np.savez_compressed(tmp_path / "model.npz", **analyzer.to_arrays())
    assert (tmp_path / "model.npz").stat().st_size < 2_500_000

    def spans(sentences):
        ends = np.cumsum([len(token.form) for tokens in sentences for token in tokens]).tolist()
        return set(zip([0, *ends], ends, strict=False))

    gold = spans([sentence.tokens for sentence in dev])
    found = spans(analyzed_batch(analyzer, ["".join(token.form for token in tree.tokens) for tree in dev]))
    assert 200 * len(gold & found) / (len(gold) + len(found)) > 91

    untagged = [Sentence([Token(token.form) for token in sentence.tokens]) for sentence in dev]
    analyzer.tag(untagged)
    ours, theirs = ([token.tag for tree in trees for token in tree.tokens] for trees in (untagged, dev))
    assert np.mean(np.array(ours) == np.array(theirs)) > 0.8


def test_dates_and_numerals_are_tagged_though_no_dictionary_has_them(analyze):
    assert [token.tag for token in analyze("2024年5月 3万 17")] == ["NT", "NT", "CD", "CD"]
