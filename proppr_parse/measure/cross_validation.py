"""Scores on the training trees themselves, each parsed by a model that never saw it."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np

from proppr_parse.measure.comparison import Marks, per_sentence
from proppr_parse.measure.experiment import Experiment
from proppr_parse.measure.overlap import normalized_words
from proppr_parse.parser.training import Watcher
from proppr_parse.parser.training_data import Treebank
from proppr_parse.support.errors import InputError
from proppr_parse.trees.bootstrap import interval
from proppr_parse.trees.sentence import Sentence


@dataclass(frozen=True)
class CrossValidation:
    """`uas` is over all tokens, with its 95% `interval`. `folds` has the UAS of each fold.

    Labelled trees have the same for LAS.
    """

    uas: float
    interval: tuple[float, float]
    folds: list[float]
    sentences: int
    tokens: int
    las: float | None = None
    las_interval: tuple[float, float] | None = None
    las_folds: list[float | None] | None = None


class HeldOutParse(NamedTuple):
    """The trees in the order of their folds, and which of their arcs came out right."""

    scores: CrossValidation
    gold: list[Sentence]
    right: np.ndarray


def split_folds(trees: Sequence[Sentence], count: int) -> list[Treebank]:
    """Each fold as `dev`, with the others as `train`.

    A fold is a run of neighbours, which often come from one post. Copies of a sentence stay together.
    """
    ranks: dict[tuple[str, ...], int] = {}
    rank_of_tree = [ranks.setdefault(normalized_words(tree), len(ranks)) for tree in trees]
    if not 2 <= count <= len(ranks):
        cause = f"cannot split {len(ranks):,} different sentences into {count:,} folds"
        raise InputError(cause, trees[0].file if trees else None)
    folds = [Treebank([], []) for _ in range(count)]
    for tree, rank in zip(trees, rank_of_tree, strict=True):
        for number, fold in enumerate(folds):
            (fold.dev if number == rank * count // len(ranks) else fold.train).append(tree)
    return folds


def cross_validate(
    experiment: Experiment, trees: Sequence[Sentence], count: int = 5, watcher: Watcher | None = None
) -> HeldOutParse:
    scores, gold, marks = mark_folds(experiment, trees, count, watcher)
    return HeldOutParse(scores, gold, marks.heads)


def mark_folds(
    experiment: Experiment, trees: Sequence[Sentence], count: int = 5, watcher: Watcher | None = None
) -> tuple[CrossValidation, list[Sentence], Marks]:
    """As `cross_validate`, with the labels marked too."""
    folds = split_folds(trees, count)
    # Training is given no dev trees, so the fold that is scored does not choose the epoch.
    parts = [
        experiment.marks(Treebank(fold.train, []), fold.dev, f"fold {number}/{count}", watcher)
        for number, fold in enumerate(folds, 1)
    ]
    gold = [tree for fold in folds for tree in fold.dev]
    labelled = [part.labelled for part in parts if part.labelled is not None]
    marks = Marks(
        np.concatenate([part.heads for part in parts]),
        np.concatenate(labelled) if len(labelled) == count else None,
    )
    scores = CrossValidation(
        uas=marks.uas,
        interval=interval(*per_sentence(gold, marks.heads)),
        folds=[part.uas for part in parts],
        sentences=len(gold),
        tokens=len(marks.heads),
    )
    if marks.labelled is not None:
        span = interval(*per_sentence(gold, marks.labelled))
        scores = replace(scores, las=marks.las, las_interval=span, las_folds=[part.las for part in parts])
    return scores, gold, marks
