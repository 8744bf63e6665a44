"""The Python API, with the shipped model."""

import copy
import multiprocessing
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank, rebuild_text
from proppr_parse.parser.predicates import MOST_WORDS
from proppr_parse.support.errors import InputError
from proppr_parse.trees.scoring import score
from proppr_parse.trees.sentence import Sentence

POST = "#周末去哪儿# 这家店的咖啡真好喝！！[哈哈] 推荐给@小林 👍🏻 http://t.cn/A6xyz //@路人甲: 下次一起去"


def forms(sentence):
    return [token.form for token in sentence.tokens]


def written(sentences):
    return "".join(sentence.to_conllu() for sentence in sentences)


def test_a_simple_sentence_gets_its_tree(shipped):
    (tree,) = shipped.parse(["我喜欢你。"])
    assert [(t.form, t.start, t.end, t.tag, t.upos, t.head, t.deprel) for t in tree.tokens] == [
        ("我", 0, 1, "PN", "PRON", 2, "dep"),
        ("喜欢", 1, 3, "VV", "VERB", 0, "root"),
        ("你", 3, 4, "PN", "PRON", 2, "dep"),
        ("。", 4, 5, "PU", "PUNCT", 2, "punct"),
    ]
    assert all(0.5 < token.confidence <= 1 for token in tree.tokens[:3])
    assert tree.adjacency().toarray().tolist() == [[1, 1, 0, 0], [1, 1, 1, 1], [0, 1, 1, 0], [0, 1, 0, 1]]
    assert [token.head.text for token in tree.to_spacy()] == ["喜欢"] * 4


def test_marks_links_and_reposts_head_no_word(shipped):
    (tree,) = shipped.parse(POST, top_heads=3)
    asides = {n for n, token in enumerate(tree.tokens, 1) if token.kind not in shipped.analyzer.parsed_kinds}
    assert {tree.tokens[n - 1].kind for n in asides} == {
        "topic",
        "punct",
        "emoticon",
        "emoji",
        "url",
        "repost",
    }
    assert tree.heads.count(0) == 1
    assert not asides & {*tree.heads, *(head for token in tree.tokens for head, _ in token.top_heads)}


def test_top_heads_are_ranked_and_agree_with_greedy_heads(shipped):
    (tree,) = shipped.parse([["喜欢", "小王", "的", "猫"]], top_heads=2, decoder="greedy")
    assert [token.top_heads[0] for token in tree.tokens] == [(t.head, t.confidence) for t in tree.tokens]
    assert max(len(token.top_heads) for token in tree.tokens) == 2
    assert all(token.top_heads[0][1] >= token.top_heads[-1][1] for token in tree.tokens)


def test_given_words_are_not_cut_again(shipped):
    (tree,) = shipped.parse([["这", "款", "5G手机", "发烫"]])
    assert forms(tree) == ["这", "款", "5G手机", "发烫"]
    assert tree.adjacency().shape == (4, 4)


def test_given_sentences_keep_their_tags_and_are_not_changed(shipped, starter):
    before = copy.deepcopy(starter[:20])
    trees = shipped.parse(starter[:20])
    assert starter[:20] == before
    assert score(before, trees).tags == 100


def test_user_words_win_and_stay_with_their_parser(shipped):
    assert forms(pp.load(user_dict=["超糊"]).parse("屏幕超糊")[0]) == ["屏幕", "超糊"]
    assert forms(shipped.with_user_words(["超", "糊"]).parse("屏幕超糊")[0]) == ["屏幕", "超", "糊"]
    assert "幕超" in forms(shipped.with_user_words(["幕超"]).parse("屏幕超糊")[0])
    assert "幕超" not in forms(shipped.parse("屏幕超糊")[0])


def test_a_post_is_one_tree_unless_it_is_to_be_split(shipped):
    post = "饿了。想吃面！不想动"
    assert [tree.heads.count(0) for tree in shipped.parse(post)] == [1]
    pieces = shipped.parse(post, split=True)
    assert [(tree.text, tree.heads.count(0)) for tree in pieces] == [
        ("饿了。", 1),
        ("想吃面！", 1),
        ("不想动", 1),
    ]


def test_empty_posts_keep_their_place(shipped, caplog):
    trees = shipped.parse(["好", "", "   ", "困"])
    assert [(tree.id, tree.heads) for tree in trees] == [("1", [0]), ("2", []), ("3", []), ("4", [0])]
    assert "no tree: 2" in caplog.text
    assert shipped.parse([]) == []


@pytest.mark.parametrize("post", [None, 3.5, ["好", ""], [1]])
def test_something_that_is_no_post_is_named(shipped, post):
    with pytest.raises(InputError, match="post 2 is"):
        shipped.parse(["好", post])


def test_a_very_long_sentence_is_parsed_up_to_the_limit_and_named_past_it(shipped):
    short = ["今天很冷"] * 25
    trees = shipped.parse([*short, ["哈"] * 2000, *short])
    assert len(trees[25].heads) == 2000 and trees[25].heads.count(0) == 1
    with pytest.raises(InputError, match="sentence '26' has 2,501 words, and the limit is 2,500"):
        shipped.parse([*short, ["哈"] * (MOST_WORDS + 1)])


def test_long_raw_text_is_split_and_past_the_limit_refused(shipped, caplog):
    trees = shipped.parse(["好", "我喜欢你。" * 900])
    assert (len(trees), trees[-1].id) == (901, "2-900") and "sentence ends: 1 (the first is 2)" in caplog.text
    with pytest.raises(InputError, match="200,001 characters, and the limit is 200,000"):
        shipped.parse("好" * 200_001)


def test_results_do_not_depend_on_batches_or_threads(shipped, starter):
    posts = [tree.text for tree in starter] * 5
    whole = shipped.parse(posts)
    assert written(shipped.parse(posts, jobs=3)) == written(whole)
    with ThreadPoolExecutor(3) as pool:
        alone = list(pool.map(lambda post: shipped.parse(post)[0].tokens, posts[:40]))
    assert alone == [tree.tokens for tree in whole[:40]]


def test_new_words_take_no_lasting_memory(shipped):
    shipped.parse("好")
    known = len(shipped.passes.prover.symbols)
    shipped.parse([[f"新词{number}", "好"] for number in range(500)])
    assert len(shipped.passes.prover.symbols) == known


@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_parsing_works_after_a_fork(shipped):
    heads, context = shipped.parse([POST] * 400, jobs=2)[0].heads, multiprocessing.get_context("fork")
    results = context.Queue()
    child = context.Process(target=lambda: results.put(shipped.parse([POST] * 400, jobs=2)[0].heads))
    child.start()
    assert results.get(timeout=120) == heads
    child.join()


@settings(max_examples=300)
@given(
    st.text() | st.lists(st.sampled_from([*POST, "\u2028", "\n", "\t", "\\", "\u200b", "//@"])).map("".join)
)
@example("a\u2028b\x85c\r\n")
def test_any_text_can_be_rebuilt_from_its_tree(shipped, tmp_path_factory, text):
    (tree,) = shipped.parse([text + "好"])
    assert all(tree.text[token.start : token.end] == token.form for token in tree.tokens)
    path = tmp_path_factory.getbasetemp() / "round-trip.conllu"
    path.write_bytes(tree.to_conllu().encode())
    (read,) = read_treebank(path)
    assert rebuild_text(read) == text + "好"
    assert read.heads == tree.heads and tree.heads.count(0) == 1


def test_real_posts_parse_rebuild_and_pass_the_official_validator(shared, shipped, tmp_path):
    posts = (shared / "data" / "weibo-raw" / "posts.txt").read_bytes().decode().removesuffix("\n").split("\n")
    output = tmp_path / "posts.conllu"
    output.write_bytes(written(shipped.stream(posts, jobs=2)).encode())
    assert len(posts) == 10_000
    assert list(map(rebuild_text, read_treebank(output))) == posts
    validator = [f"{sys.prefix}/bin/udvalidate", "--lang", "zh", "--level", "2", output]
    verdict = subprocess.run(validator, capture_output=True, text=True)
    assert verdict.returncode == 0, verdict.stderr[:2000]


def test_the_shipped_model_parses_real_raw_text_well(shared, shipped):
    dev = read_treebank(shared / "data" / "weibo" / "dev.conll")
    scores = score(dev, shipped.parse(Sentence(text="".join(forms(tree))) for tree in dev))
    assert scores.words > 90 and scores.uas > 55
