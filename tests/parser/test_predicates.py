"""The built-in predicates: every example of their page, and the tree facts against plain definitions."""

import re
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.engine.prover import Prover
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, MISSING, Symbols
from proppr_parse.parser import predicates as p
from proppr_parse.parser.sentence_facts import SentenceFacts
from proppr_parse.parser.tree_facts import add_tree
from proppr_parse.text.boundaries import find_boundaries
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.sentence import Sentence, Token

PAGE = (Path(__file__).parents[2] / "docs" / "predicates.md").read_text("utf-8")
EXAMPLES = re.findall(r"\| `(\w+)\(([^`]*X[^`]*)\)` \| (`.*`) \|$", PAGE, re.MULTILINE)
TOKENS = [Token(*word.split("/")) for word in re.search(r"`(我/PN.*?)`", PAGE)[1].split()]
TYPED = re.search(r"`(我很.*?)`", PAGE)[1]
NAMES = ["<root>", *(token.form for token in TOKENS)]


def draft_of_page():
    arcs = re.findall(r"(\S+)→([^\s:]+):?(\S*)", re.search(r"`(我→.*?)`", PAGE)[1])
    words = np.array([NAMES.index(word) for word, _, _ in arcs])
    heads = np.array([NAMES.index(head) for _, head, _ in arcs], np.int32)
    starts = np.searchsorted(words, np.arange(1, len(NAMES) + 1))
    return heads[starts[:-1]], Arcs(starts, heads, np.array([float(score or 1) for *_, score in arcs]))


def test_the_page_has_an_example_of_each_predicate():
    shown = {Signature(name, args.count(",") + 1) for name, args, _ in EXAMPLES}
    assert shown == {*p.SENTENCE, *p.BOUNDARIES, *p.TREE}


@pytest.mark.parametrize(("name", "args", "answers"), EXAMPLES, ids=[example[0] for example in EXAMPLES])
def test_an_example_gives_what_the_page_says(shipped, name, args, answers):
    prover = Prover(parse_program(""), built_in=p.BUILT_IN)
    facts = SentenceFacts([TOKENS], p.BUILT_IN, prover.symbols, "tag")
    facts.add_guesses(shipped.analyzer.guess_tags([Sentence(TOKENS)])[0])
    typed = shipped.with_user_words(NAMES[1:]).prepare([Sentence(text=TYPED)])[0]
    facts.add_boundaries(
        [b for t, b in zip(typed.tokens, find_boundaries(typed), strict=True) if t.kind == "word"]
    )
    add_tree(facts, *draft_of_page())
    args = args.split(", ")
    values = [
        MISSING
        if arg == "X"
        else FIRST_ITEM + NAMES.index(arg)
        if arg in NAMES
        else prover.symbols[arg.strip("'")]
        for arg in args
    ]
    queries = prover.queries(name, tuple(0 if arg == "X" else None for arg in args), np.array([values]))
    (found,) = prover.answer(queries, Weights(), facts)
    column = found.args[:, args.index("X")].tolist()
    texts = [
        NAMES[value - FIRST_ITEM] if value >= FIRST_ITEM else prover.symbols.text(value) for value in column
    ]
    assert sorted(texts) == sorted(re.findall("`(.*?)`", answers))


def column_of(forms, field):
    facts = SentenceFacts([[Token(form) for form in words] for words in forms], p.BUILT_IN, Symbols(), "tag")
    return facts, facts.column(field)[facts.members].tolist()


def test_words_are_normalised_and_names_and_links_are_hidden():
    facts, words = column_of(
        [["ＷｉＦｉ", "電話", "@小明", "http://t.cn/abc", "@", "//@小明", "//t.cn/a"]], p.Field.WORD
    )
    assert list(map(facts.symbols.text, words)) == [
        "wifi",
        "电话",
        "<mention>",
        "<url>",
        "@",
        "<mention>",
        "<url>",
    ]


def test_an_unbound_token_stays_in_its_sentence():
    prover = Prover(parse_program("twin(A, B) :- haschar(A, C), haschar(B, C)."), built_in=p.BUILT_IN)
    facts = SentenceFacts([[Token("好")], [Token("好"), Token("好吃")]], p.BUILT_IN, prover.symbols, "tag")
    queries = prover.queries("twin", p.HEAD_WANTED, np.array([[FIRST_ITEM + 3, MISSING]]))
    (found,) = prover.answer(queries, Weights(), facts)
    assert sorted(found.args[:, 1] - FIRST_ITEM) == [3, 4]


def test_a_first_use_is_in_the_same_sentence():
    _, firsts = column_of([["说", "了", "說"], ["了", "说", "了"]], p.Field.FIRST_USE)
    assert [value - FIRST_ITEM for value in firsts] == [1, 2, 1, 5, 6, 5]


@st.composite
def trees(draw):
    order = draw(st.permutations(range(1, draw(st.integers(1, 8)) + 1)))
    heads = {word: draw(st.sampled_from(order[:place])) if place else 0 for place, word in enumerate(order)}
    return [heads[word] for word in sorted(heads)]


def plain_facts(heads, word, head):
    def above(node):
        return [heads[node - 1], *above(heads[node - 1])] if node else []

    others = [(other, its) for other, its in enumerate(heads, 1) if other != word]
    siblings = sorted((abs(other - word), other) for other, its in others if its == head)
    inner = [other for _, other in siblings if min(word, head) < other < max(word, head)]
    outer = [other for _, other in siblings if min(other, head) < word < max(other, head)]
    (a, b), spans = sorted((word, head)), map(sorted, others)
    if head in above(word):
        kin = [*["head", "grandparent"], *["ancestor"] * 9][above(word).index(head)]
    elif word in above(head):
        kin = "child" if heads[head - 1] == word else "descendant"
    else:
        kin = "sibling" if heads[head - 1] == heads[word - 1] else "other"
    crossings = sum(a < c < b < d or c < a < d < b for c, d in spans)
    return {"innersibling": [*inner, 0][0], "outersibling": [*outer, 0][0], "kinship": kin} | {
        "crossings": str(min(crossings, 3))
    }


@given(trees())
def test_facts_of_an_arc_match_their_plain_definitions(heads):
    size = len(heads)
    facts = SentenceFacts([[Token("好")] * size], p.TREE, Symbols(), "tag")
    pairs = [(word, head) for word in range(1, size + 1) for head in range(size + 1) if head != word]
    listed = np.array([head for _, head in pairs], np.int32)
    add_tree(facts, np.array(heads), Arcs(np.arange(size + 1) * size, listed, np.ones(len(pairs))))
    for name in ("innersibling", "outersibling", "crossings", "kinship"):
        values = facts.tables[Signature(name, 3)].rows[:, 2].tolist()
        found = [value - FIRST_ITEM if value >= FIRST_ITEM else facts.symbols.text(value) for value in values]
        assert found == [plain_facts(heads, *pair)[name] for pair in pairs], name
