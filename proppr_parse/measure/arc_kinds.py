"""The groups in which reports count arcs."""

from __future__ import annotations

from bisect import bisect_left
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proppr_parse.trees.sentence import Sentence

DISTANCES = ("root", "1", "2", "3", "4-6", "7-15", "16+")
_FARTHEST = (0, 1, 2, 3, 6, 15)


class ArcKind(NamedTuple):
    """`tags` reads from dependent to head, as in `AD -> VV`. `distance` is one of `DISTANCES`."""

    tags: str
    distance: str


def arc_kinds(trees: Iterable[Sentence]) -> Iterator[ArcKind]:
    """One for each token."""
    for tree in trees:
        tags = ["root", *(token.tag for token in tree.tokens)]
        for word, head in enumerate(tree.checked_heads(), 1):
            distance = DISTANCES[bisect_left(_FARTHEST, abs(head - word) if head else 0)]
            yield ArcKind(f"{tags[word]} -> {tags[head]}", distance)
