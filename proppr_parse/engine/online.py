"""Learns from a stream of grounded examples that is too long to keep: each chunk once, in turn."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.feature_memory import FeatureMemory, importance
from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.settings import Learning
from proppr_parse.engine.weights import Weights, stack_names
from proppr_parse.logic.values import FeatureName

# Without AdaGrad, and for fixed weights, there are no squares. Such weights rank by size alone.
_LEAST_SQUARES = 1e-3


class RankedWeights(NamedTuple):
    """Weights, and how much the loss would miss each."""

    weights: Weights
    importance: np.ndarray

    def select(self, kept: np.ndarray) -> RankedWeights:
        return RankedWeights(self.weights.select(kept), self.importance[kept])


class OnlineLearner:
    """`start` holds the weights of the `fixed` features, and all others begin at 0.

    At most `capacity` weights are kept between chunks, and no new one that is nearer to 0 than `smallest`.
    """

    def __init__(
        self,
        start: Weights,
        alpha: float,
        learning: Learning,
        fixed: Sequence[FeatureName],
        name_width: int,
        capacity: int,
        smallest: float,
        jobs: int | None,
    ) -> None:
        self._start, self._alpha, self._learning, self._fixed = start, alpha, learning, fixed
        self._smallest, self._jobs = smallest, jobs
        self._memory = FeatureMemory(capacity, name_width=name_width)

    def __len__(self) -> int:
        return len(self._memory)

    def learn(self, graphs: GraphStore, may_keep: Callable[[np.ndarray], np.ndarray]) -> float:
        """One pass over a chunk; returns its mean loss. `may_keep` gives a mask for rows of names."""
        rows = self._memory.find(graphs.keys)
        learner = self._resumed(graphs, rows)
        loss = learner.run_epoch()
        values, squares = learner.values()[:, None], learner.squares()[:, None]
        self._memory.update(rows, values, squares)
        new = np.flatnonzero((rows < 0) & (squares[:, 0] >= 0) & (np.abs(values[:, 0]) > self._smallest))
        new = new[may_keep(graphs.names[new])]
        self._memory.add(graphs.keys[new], values[new], squares[new], graphs.names[new])
        return loss

    def learner_for(self, graphs: GraphStore) -> Learner:
        """A learner that goes on from the stream's weights. What it learns is not kept here."""
        return self._resumed(graphs, self._memory.find(graphs.keys))

    def weights(self, smallest: float, learner: Learner | None = None) -> RankedWeights:
        """Those at least `smallest` from 0: the stream's, or those of a `learner_for` on top of them."""
        memory, start = self._memory, self._start
        kept = np.abs(memory.values[:, 0]) >= smallest
        parts = [(start.names, start.values, np.full(len(start), np.inf))]
        if learner:
            rows, values, squares = memory.find(learner.graphs.keys), learner.values(), learner.squares()
            kept[rows[rows >= 0]] = False
            own = (np.abs(values) >= smallest) & (squares >= 0)
            parts.append((learner.graphs.names[own], values[own], _ranks(values[own], squares[own])))
        values = memory.values[kept, 0]
        parts.append((memory.names[kept], values, _ranks(values, memory.squares[kept, 0])))
        names, all_values, ranks = zip(*parts, strict=True)
        stored = np.concatenate(all_values).astype(np.float32).astype(np.float64)
        return RankedWeights(replace(start, names=stack_names(*names), values=stored), np.concatenate(ranks))

    def _resumed(self, graphs: GraphStore, rows: np.ndarray) -> Learner:
        learner = Learner(
            graphs, self._start, self._alpha, self._learning, fixed=self._fixed, jobs=self._jobs
        )
        known = np.flatnonzero(rows >= 0)
        learner.resume(known, self._memory.values[rows[known], 0], self._memory.squares[rows[known], 0])
        return learner


def _ranks(values: np.ndarray, squares: np.ndarray) -> np.ndarray:
    return importance(values[:, None], squares[:, None] + _LEAST_SQUARES)
