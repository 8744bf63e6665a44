"""A batch's trees, and the arcs that they were chosen from, as facts for a later pass."""

from __future__ import annotations

from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.sequences import item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO
from proppr_parse.parser.predicates import SHORTLIST, Field
from proppr_parse.parser.sentence_facts import SentenceFacts
from proppr_parse.support.jit import inline, kernel
from proppr_parse.trees.arcs import Arcs

KINSHIPS = ("other", "head", "grandparent", "ancestor", "sibling", "child", "descendant")
_OTHER, _HEAD, _GRANDPARENT, _ANCESTOR, _SIBLING, _CHILD, _DESCENDANT = range(len(KINSHIPS))
_MOST_COUNTED = 3
_CHILD_OF = Signature("draftchild", 2)
_GRADE_LIMITS = np.array([0.003, 0.01, 0.03, 0.07, 0.15, 0.3, 0.5, 0.7, 0.9])


class _WordFacts(NamedTuple):
    left_children: np.ndarray
    right_children: np.ndarray
    phrase_start: np.ndarray
    phrase_end: np.ndarray


class _ArcFacts(NamedTuple):
    rank: np.ndarray
    inner_sibling: np.ndarray
    outer_sibling: np.ndarray
    crossings: np.ndarray
    kinship: np.ndarray


def grades(scores: np.ndarray) -> np.ndarray:
    """Scores as the integers 0 to 9, so that they can name features."""
    return ZERO + _GRADE_LIMITS.searchsorted(scores)


def add_tree(facts: SentenceFacts, heads: np.ndarray, shortlist: Arcs) -> None:
    """`heads` must make trees. The predicates of two tokens hold for the arcs of `shortlist`."""
    of_word = _WordFacts(*np.zeros((4, len(heads)), np.int32))
    of_arc = _ArcFacts(*np.zeros((5, len(shortlist.heads)), np.int32))
    _describe(facts.lengths, heads.astype(np.int32), shortlist, of_word, of_arc)

    facts.fill_with_tokens(Field.DRAFT_HEAD, heads)
    facts.fill_with_tokens(Field.PHRASE_START, of_word.phrase_start)
    facts.fill_with_tokens(Field.PHRASE_END, of_word.phrase_end)
    facts.fill(Field.LEFT_CHILDREN, ZERO + np.minimum(of_word.left_children, _MOST_COUNTED))
    facts.fill(Field.RIGHT_CHILDREN, ZERO + np.minimum(of_word.right_children, _MOST_COUNTED))
    members, words = item_values(facts.members), shortlist.words
    facts.add_table(_CHILD_OF, facts.head_items(slice(None), heads), members)

    pairs = members[words], facts.head_items(words, shortlist.heads)
    facts.add_table(SHORTLIST, *pairs)
    values: dict[str, Callable[[], np.ndarray]] = {
        "draftscore": lambda: grades(shortlist.scores),
        "draftrank": lambda: ZERO + np.minimum(of_arc.rank, _MOST_COUNTED + 1),
        "innersibling": lambda: facts.head_items(words, of_arc.inner_sibling),
        "outersibling": lambda: facts.head_items(words, of_arc.outer_sibling),
        "crossings": lambda: ZERO + np.minimum(of_arc.crossings, _MOST_COUNTED),
        "kinship": lambda: kinships[of_arc.kinship],
    }
    kinships = facts.encode(KINSHIPS)
    for name, make in values.items():
        if Signature(name, 3) in facts.wanted:
            facts.add_table(Signature(name, 3), *pairs, make())


@kernel
def _describe(
    lengths: np.ndarray, heads: np.ndarray, arcs: Arcs, of_word: _WordFacts, of_arc: _ArcFacts
) -> None:
    first = 0
    for length in lengths:
        tree = heads[first : first + length]
        _describe_words(tree, first, of_word)
        for word in range(1, length + 1):
            own = range(arcs.starts[first + word - 1], arcs.starts[first + word])
            for arc in own:
                of_arc.rank[arc] = 1
                for rival in own:
                    of_arc.rank[arc] += arcs.scores[rival] > arcs.scores[arc]
                _describe_arc(tree, word, arcs.heads[arc], arc, of_arc)
        first += length


@inline
def _describe_words(tree: np.ndarray, first: int, facts: _WordFacts) -> None:
    for word in range(1, len(tree) + 1):
        head = tree[word - 1]
        if head:
            facts.left_children[first + head - 1] += word < head
            facts.right_children[first + head - 1] += word > head
        above = word
        while above:
            if facts.phrase_start[first + above - 1] == 0:
                facts.phrase_start[first + above - 1] = word
            facts.phrase_end[first + above - 1] = word
            above = tree[above - 1]


@inline
def _describe_arc(tree: np.ndarray, word: int, head: int, arc: int, facts: _ArcFacts) -> None:
    """How an arc would sit in the tree, in place of the word's own. A missing sibling is the root."""
    left, right = min(word, head), max(word, head)
    inner = outer = crossings = 0
    for other in range(1, len(tree) + 1):
        above = tree[other - 1]
        if other == word:
            continue
        if above == head and left < other < right:
            inner = other if head < word or not inner else inner
        elif above == head and (other > head) == (word > head):
            outer = other if head > word or not outer else outer
        crossings += (left < other < right and not left <= above <= right) or (
            left < above < right and not left <= other <= right
        )
    facts.inner_sibling[arc], facts.outer_sibling[arc], facts.crossings[arc] = inner, outer, crossings
    facts.kinship[arc] = _kinship(tree, word, head)


@inline
def _kinship(tree: np.ndarray, word: int, head: int) -> int:
    up = _steps_up(tree, word, head)
    if up:
        return _HEAD if up == 1 else _GRANDPARENT if up == 2 else _ANCESTOR
    down = _steps_up(tree, head, word)
    if down:
        return _CHILD if down == 1 else _DESCENDANT
    return _SIBLING if tree[word - 1] == tree[head - 1] else _OTHER


@inline
def _steps_up(tree: np.ndarray, start: int, goal: int) -> int:
    """How many arcs lead from `start` up to `goal`; 0 if it is not above."""
    steps = 0
    while start:
        start, steps = tree[start - 1], steps + 1
        if start == goal:
            return steps
    return 0
