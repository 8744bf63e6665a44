"""The recipes of docs/query.md and the ready predicates, on the starter's trees."""

import re
from pathlib import Path

import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.resources import TREEBANK
from proppr_parse.trees.sentence import Sentence, Token

PAGE = (Path(__file__).parents[2] / "docs" / "query.md").read_text("utf-8")
RECIPES = re.findall(r"^\|[^|]+\| `(.+)` \| (\S+) \| (.+) \|$", PAGE.split("## ")[1], re.MULTILINE)


@pytest.fixture(scope="module")
def found():
    trees = read_treebank(TREEBANK / "starter-ud.conllu")

    def search(goals, text):
        tree = next(tree for tree in trees if text in tree.text)
        return [" ".join(map(str, match.values.values())) for match in pp.search(goals, [tree])]

    return search


@pytest.mark.parametrize(("goals", "text", "expected"), RECIPES)
def test_a_recipe_finds_what_the_page_says(found, goals, text, expected):
    assert expected in found(goals, text)


def test_every_recipe_is_tested():
    assert len(RECIPES) == PAGE.split("## ")[1].count("\n| ") - 1


@pytest.mark.parametrize(
    ("goals", "text", "expected"),
    [
        ("svo(S, V, O)", "警察把小偷抓住了", ["警察 抓住 小偷"]),
        ("svo(S, V, O)", "刚拖的地又被狗踩脏了", ["狗 踩 地"]),
        ("bei(O, V)", "论文终于被接收了", ["论文 接收"]),
        ("bei(O, V, Agent)", "论文终于被接收了", []),
        ("negation(N, V)", "双方都还没有回应", ["没有 回应"]),
        ("negation(N, V)", "现在的西红柿都没有小时候的味道了", []),
        ("comparison(A, B, Q)", "今年的第一场雪来得比往年早", ["雪 往年 早"]),
        ("describes(A, N), not negated(A)", "就是电池不太耐用", ["不错 屏幕"]),
    ],
)
def test_ready_predicates_find_nothing_else(found, goals, text, expected):
    assert found(goals, text) == expected


@pytest.mark.parametrize(
    ("words", "labels", "goals", "expected"),
    [
        ("我把门关", "nsubj>4 case>3 nsubj>4 root>0", "svo(S, V, O)", "我关门"),
        ("鱼被猫吃", "nsubj>4 aux:pass>4 nsubj>4 root>0", "svo(S, V, O)", "猫吃鱼"),
        ("他比我高", "nsubj>4 case>3 nsubj>4 root>0", "comparison(A, B, Q)", "他我高"),
    ],
)
def test_function_words_outweigh_a_wrong_subject_label(words, labels, goals, expected):
    arcs = (arc.split(">") for arc in labels.split())
    tokens = [
        Token(word, head=int(head), deprel=label) for word, (label, head) in zip(words, arcs, strict=True)
    ]
    assert ["".join(match.values.values()) for match in pp.search(goals, [Sentence(tokens)])] == [expected]
