"""Two parses of the same gold trees: which is better, how surely, and on which arcs."""

from __future__ import annotations

from bisect import bisect_left
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from typing import TYPE_CHECKING, NamedTuple

import numpy as np

from proppr_parse.trees.bootstrap import paired_difference
from proppr_parse.trees.scoring import is_labelled, same_label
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
    """Scores are from 0 to 100. `difference` is B less A, and `interval` its 95% interval.

    Labelled trees have the same for LAS, and `by_label` counts the arcs with both head and label right.
    """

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
    las_a: float | None = None
    las_b: float | None = None
    las_difference: float | None = None
    las_interval: tuple[float, float] | None = None
    las_p_value: float | None = None
    by_label: list[ArcGroup] = field(default_factory=list)


class Marks(NamedTuple):
    """For each token, whether its head is right, and whether its label is too. That needs labelled trees."""

    heads: np.ndarray
    labelled: np.ndarray | None

    @property
    def uas(self) -> float:
        return 100 * float(self.heads.mean())

    @property
    def las(self) -> float | None:
        return None if self.labelled is None else 100 * float(self.labelled.mean())


def arc_kinds(trees: Iterable[Sentence]) -> Iterator[ArcKind]:
    """One for each token."""
    for tree in trees:
        tags = ["root", *(token.tag for token in tree.tokens)]
        for word, head in enumerate(tree.checked_heads(), 1):
            distance = DISTANCES[bisect_left(_FARTHEST, abs(head - word) if head else 0)]
            yield ArcKind(f"{tags[word]} -> {tags[head]}", distance)


def mark(gold: Sequence[Sentence], predicted: Iterable[Sentence]) -> Marks:
    """`predicted` has the same words as `gold`."""
    right = [
        (found.head == head, same_label(found.deprel, wanted.deprel))
        for tree, parse in zip(gold, predicted, strict=True)
        for head, wanted, found in zip(tree.checked_heads(), tree.tokens, parse.tokens, strict=True)
    ]
    heads, labels = np.array(right, bool).reshape(-1, 2).T
    return Marks(heads, heads & labels if is_labelled(gold) else None)


def right_arcs(parser: Parser, gold: Sequence[Sentence], jobs: int | None = 1) -> np.ndarray:
    """For each token, whether the parser finds its head from the gold words and tags."""
    return mark(gold, parser.stream(gold, jobs=jobs)).heads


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
        by_tags=sorted(by_tags, key=_most_changed),
        by_distance=sorted(by_distance, key=lambda group: DISTANCES.index(group.name)),
    )


def compare_marks(gold: Sequence[Sentence], a: Marks, b: Marks, seed: int = 1) -> Comparison:
    """As `compare`, with LAS too where the trees have labels."""
    found = compare(gold, a.heads, b.heads, seed)
    if a.labelled is None or b.labelled is None:
        return found
    (counts_a, lengths), (counts_b, _) = per_sentence(gold, a.labelled), per_sentence(gold, b.labelled)
    difference = paired_difference(counts_a, counts_b, lengths, seed)
    labels = [token.deprel.partition(":")[0] for tree in gold for token in tree.tokens]
    return replace(
        found,
        las_a=a.las,
        las_b=b.las,
        las_difference=difference.points,
        las_interval=(difference.low, difference.high),
        las_p_value=difference.p_value,
        by_label=sorted(_groups(labels, a.labelled, b.labelled), key=_most_changed),
    )


def _most_changed(group: ArcGroup) -> tuple[int, int, str]:
    return -group.fixed - group.broken, -group.arcs, group.name


def _groups(names: list[str], right_a: np.ndarray, right_b: np.ndarray) -> list[ArcGroup]:
    counts = Counter(zip(names, right_a.tolist(), right_b.tolist(), strict=True))
    groups = []
    for name, arcs in Counter(names).items():
        both, fixed, broken = counts[name, True, True], counts[name, False, True], counts[name, True, False]
        groups.append(ArcGroup(name, arcs, both + broken, both + fixed, fixed, broken))
    return groups
