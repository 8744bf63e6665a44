import numpy as np
import pytest

import proppr_parse as pp
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment import parsers
from proppr_parse.sentiment.examples import make_example
from proppr_parse.sentiment.items import Item, item_from
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.trees import GivenTrees, ParsedTrees, PostTree

# 这 -> 锂电池 -> 耐用
TREE = PostTree([(0, 1), (1, 4), (4, 6)], [1, 2, -1], [(0, 1, 0.6), (0, 2, 0.4), (1, 2, 0.9), (2, 1, 0.3)])


def battery(aspect, **settings):
    return make_example(item_from({"text": "这锂电池耐用", "aspect": aspect}), TREE, GcnSettings(**settings))


def conllu(*sentences):
    rows = (
        "".join(f"{number}\t{form}\t_\t_\t_\t_\t{head}\t_\t_\t_\n" for number, form, head in sentence)
        for sentence in sentences
    )
    return "\n".join(rows)


@pytest.fixture(scope="module")
def parser():
    return pp.load()


def test_a_dep_is_the_parsers_adjacency(parser):
    item = item_from({"text": "这家店的咖啡真好喝！[心]", "aspect": "这家店的咖啡"})
    (tree,) = ParsedTrees(parser).trees([item])
    (sentence,) = parser.parse(item.text)
    assert np.array_equal(make_example(item, tree, GcnSettings()).adjacency(), sentence.adjacency().toarray())


def test_a_soft_tree_holds_the_arc_probabilities_of_both_directions():
    expected = np.array([[1, 0.6, 0.4], [0.6, 1, 1], [0.4, 1, 1]])
    assert battery("锂电池", graph="soft").adjacency() == pytest.approx(expected)


@pytest.mark.parametrize(
    ("aspect", "words", "heads"),
    [
        ("锂电池", "这 锂电池 耐用", [1, 2, -1]),
        ("电池", "这 锂 电池 耐用", [2, 2, 3, -1]),
        ("锂", "这 锂 电池 耐用", [1, 3, 1, -1]),
        ("电", "这 锂 电 池 耐用", [2, 2, 4, 2, -1]),
        ("池耐", "这 锂电 池 耐 用", [2, 2, 3, -1, 3]),
    ],
)
def test_an_aspect_inside_a_token_splits_it_and_keeps_its_arcs(aspect, words, heads):
    example = battery(aspect)
    assert (example.words, example.heads) == (words.split(), heads)
    assert "".join(example.words[example.first : example.stop]) == aspect
    assert example.split_token == (aspect != "锂电池")


def test_the_control_graphs_are_trees_that_ignore_the_parser():
    item, tree = Item("字" * 30, 3, 4), PostTree([(n, n + 1) for n in range(30)], [-1] + [0] * 29, [])
    assert make_example(item, tree, GcnSettings(graph="chain")).heads == [*range(1, 30), -1]
    one, again, other = (
        make_example(item, tree, GcnSettings(graph="random", seed=seed)) for seed in (1, 1, 2)
    )
    assert one.heads == again.heads != other.heads
    assert one.heads.count(-1) == 1 and np.linalg.matrix_power(one.adjacency().astype(float), 30).all()


@pytest.mark.parametrize(("start", "first"), [(0, 0), (15, 2), (29, 4)])
def test_a_long_post_is_cropped_around_the_aspect(start, first):
    text = "".join(map(chr, range(0x4E00, 0x4E00 + 30)))
    tree = PostTree([(n, n + 1) for n in range(30)], [*range(1, 30), -1], [])
    example = make_example(Item(text, start, start + 1), tree, GcnSettings(window=5))
    assert (example.first, example.words[first], example.heads) == (first, text[start], [1, 2, 3, 4, -1])
    assert example.cropped and example.adjacency().sum() == 13


def test_an_aspect_is_found_in_a_post_that_the_parser_splits(parser):
    item = item_from({"text": "今天 很冷。" * 1000 + "电池不行。", "aspect": "电池"})
    (tree,) = ParsedTrees(parser).trees([item])
    example = make_example(item, tree, GcnSettings())
    assert tree.heads.count(-1) > 1 and example.words[example.first : example.stop] == ["电池"]


def test_an_invisible_aspect_is_refused():
    with pytest.raises(pp.InputError, match=r"a\.jsonl:3: the aspect ' ' has no visible"):
        make_example(
            Item("a b", 1, 2, None, "a.jsonl", 3), PostTree([(0, 1), (2, 3)], [1, -1], []), GcnSettings()
        )


def test_parses_are_cached_for_each_parser(parser, monkeypatch, tmp_path):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    items, calls, parse_batch = [Item("屏幕超糊", 0, 2)], [], Parser.parse_batch
    monkeypatch.setattr(Parser, "parse_batch", lambda *a, **k: calls.append(1) or parse_batch(*a, **k))
    first = ParsedTrees(parser, cache=True).trees(items)
    assert ParsedTrees(parser, cache=True).trees(items) == first and len(calls) == 1
    other = pp.load("tests/parser/stored/format-1.model")
    ParsedTrees(other, cache=True).trees(items)
    assert len(calls) == 2
    for path in tmp_path.iterdir():
        path.write_bytes(path.read_bytes()[:100])
    assert ParsedTrees(parser, cache=True).trees(items) == first and len(calls) == 3


def test_given_trees_are_matched_by_spelling_across_sentences_and_contractions(tmp_path):
    path = tmp_path / "trees.conllu"
    first = [(1, "It", 4), ("2-3", "isn't", "_"), (2, "is", 4), (3, "n't", 4), (4, "hot", 0)]
    second = [("1-2", "au", "_"), (1, "à", 3), (2, "le", 3), (3, "lait", 0)]
    path.write_text(conllu([(1, "Other", 0)], first, second), "utf-8")
    source = GivenTrees(path)
    (tree,) = source.trees([Item(" It isn't  hot au lait", 1, 3)])
    assert tree.spans == [(1, 3), (4, 6), (6, 9), (11, 14), (15, 17), (15, 17), (18, 22)]
    assert tree.heads == [3, 3, 3, -1, 6, 6, -1]
    with pytest.raises(pp.InputError, match=r"a\.csv:7: .*trees\.conllu has no tree .*'It is hot'"):
        source.trees([Item("It is hot", 0, 2, None, "a.csv", 7)])


def test_our_own_output_serves_as_given_trees_despite_invisible_characters(parser, tmp_path):
    items = [item_from({"text": "\u200b屏幕 很好👨\u200d🔧 \u200b", "aspect": "屏幕"})]
    (tmp_path / "t.conllu").write_text(parser.parse(items[0].text)[0].to_conllu(), "utf-8")
    (given,), (parsed,) = GivenTrees(tmp_path / "t.conllu").trees(items), ParsedTrees(parser).trees(items)
    assert (given.spans, given.heads) == (parsed.spans, parsed.heads)


def test_english_needs_a_treebank_and_is_trained_once(tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    with pytest.raises(pp.InputError, match="data fetch tweebank-v2"):
        parsers.default_parser(["the soup is cold"])
    (tmp_path / "treebanks/tweebank-v2").mkdir(parents=True)
    trees = [[(1, "the", 2), (2, noun, 4), (3, "is", 4), (4, "cold", 0)] for noun in ("soup", "tea", "rice")]
    (tmp_path / "treebanks/tweebank-v2/en-ud-tweet-train.fixed.conllu").write_text(conllu(*trees * 4))
    english = parsers.default_parser(["the soup is cold"], 1)
    assert english.parse("the tea is cold")[0].heads == [2, 4, 4, 0]
    monkeypatch.setattr(pp, "train", None)
    assert parsers.default_parser(["so is this"]).model.signature == english.model.signature
