"""Two parses of the same gold trees: which is better, how surely, and on which arcs."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proppr_parse.trees.bootstrap import paired_difference
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser

DISTANCES = ("root", "1", "2", "3", "4-6", "7-15", "16+")
_FARTHEST = (0, 1, 2, 3, 6, 15)


class ArcKind(NamedTuple):
    """`tags` reads from dependent to head, as in `AD -> VV`. `distance` is one of `DISTANCES`."""

    tags: str
    distance: str


@dataclass(frozen=True)
class ArcGroup:
    """Gold arcs of one kind. B has `fixed` those that only it gets right, and `broken` those only A does."""

    name: str
    arcs: int
    right_a: int
    right_b: int
    fixed: int
    broken: int


@dataclass(frozen=True)
class Comparison:
    """Scores are from 0 to 100. `difference` is B less A, and `interval` its 95% interval."""

    uas_a: float
    uas_b: float
    difference: float
    interval: tuple[float, float]
    p_value: float
    sentences: int
    tokens: int
    fixed: int
    broken: int
    by_tags: list[ArcGroup]
    by_distance: list[ArcGroup]


def arc_kinds(trees: Iterable[Sentence]) -> Iterator[ArcKind]:
    """One for each token."""
    for tree in trees:
        tags = ["root", *(token.tag for token in tree.tokens)]
        for word, head in enumerate(tree.checked_heads(), 1):
            distance = DISTANCES[bisect_left(_FARTHEST, abs(head - word) if head else 0)]
            yield ArcKind(f"{tags[word]} -> {tags[head]}", distance)


def right_arcs(parser: Parser, gold: Sequence[Sentence], jobs: int | None = 1) -> np.ndarray:
    """For each token, whether the parser finds its head from the gold words and tags."""
    found = (head for tree in parser.stream(gold, jobs=jobs) for head in tree.heads)
    wanted = (head for tree in gold for head in tree.checked_heads())
    return np.array([one == other for one, other in zip(found, wanted, strict=True)], bool)


def per_sentence(gold: Sequence[Sentence], right: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The right arcs and the tokens of each sentence, as the bootstrap takes them."""
    lengths = np.array([len(tree.tokens) for tree in gold])
    return np.bincount(np.repeat(np.arange(len(gold)), lengths)[right], minlength=len(gold)), lengths


def compare(gold: Sequence[Sentence], right_a: np.ndarray, right_b: np.ndarray, seed: int = 1) -> Comparison:
    """`right_a` and `right_b` are as `right_arcs` gives them."""
    (counts_a, lengths), (counts_b, _) = per_sentence(gold, right_a), per_sentence(gold, right_b)
    difference = paired_difference(counts_a, counts_b, lengths, seed)
    kinds = list(arc_kinds(gold))
    by_tags = _groups([kind.tags for kind in kinds], right_a, right_b)
    by_distance = _groups([kind.distance for kind in kinds], right_a, right_b)
    return Comparison(
        uas_a=100 * float(right_a.mean()),
        uas_b=100 * float(right_b.mean()),
        difference=difference.points,
        interval=(difference.low, difference.high),
        p_value=difference.p_value,
        sentences=len(gold),
        tokens=len(kinds),
        fixed=int((right_b & ~right_a).sum()),
        broken=int((right_a & ~right_b).sum()),
        by_tags=sorted(by_tags, key=lambda group: (-group.fixed - group.broken, -group.arcs, group.name)),
        by_distance=sorted(by_distance, key=lambda group: DISTANCES.index(group.name)),
    )


def _groups(names: list[str], right_a: np.ndarray, right_b: np.ndarray) -> list[ArcGroup]:
    counts = Counter(zip(names, right_a.tolist(), right_b.tolist(), strict=True))
    groups = []
    for name, arcs in Counter(names).items():
        both, fixed, broken = counts[name, True, True], counts[name, False, True], counts[name, True, False]
        groups.append(ArcGroup(name, arcs, both + broken, both + fixed, fixed, broken))
    return groups
