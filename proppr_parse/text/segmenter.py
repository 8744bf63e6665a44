"""Chinese word segmentation: jieba's dictionary as evidence, weighed to match a treebank."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import accumulate, pairwise

import numpy as np

from proppr_parse.text.candidates import Candidates
from proppr_parse.text.hashing import KeyIndex
from proppr_parse.text.lattice import best_spans, span_marginals
from proppr_parse.text.stored import Arrays
from proppr_parse.text.weights import Weights, sum_rows

# Chosen by cross-validation on the Weibo training split, where the score is flat around them.
_STEPS = 40
_RATE = 0.05
_MOMENTUM = 0.7
_DAMPING = 3.0
_L2 = 0.3


@dataclass(frozen=True)
class Segmenter:
    cut_weights: Weights
    span_weights: Weights

    def cut(self, runs: Sequence[str]) -> list[list[int]]:
        """Where the words of each run end."""
        if not runs:
            return []
        candidates = Candidates(runs)
        starts, ends, firsts = candidates.lattice
        cut_features, span_features = candidates.features()
        scores = self.cut_weights.scores(cut_features)[starts] + self.span_weights.scores(span_features)
        (chosen,) = best_spans(candidates.lattice, candidates.prior_scores() + scores[:, 0]).nonzero()
        bounds = chosen.searchsorted(firsts)
        word_ends = (ends[chosen] - candidates.run_starts[:-1].repeat(bounds[1:] - bounds[:-1])).tolist()
        return [word_ends[first:stop] for first, stop in pairwise(bounds.tolist())]

    @classmethod
    def train(cls, runs: Sequence[Sequence[str]]) -> Segmenter:
        """Learn from runs given as their words, by full-batch AdaGrad on the conditional likelihood."""
        runs = reachable_stretches(runs) if runs else runs
        if not runs:
            nothing = Weights.pruned(np.zeros(0, np.int32), np.zeros((0, 1)))
            return cls(nothing, nothing)
        candidates = Candidates(["".join(words) for words in runs])
        lattice, prior = candidates.lattice, candidates.prior_scores()
        gold = gold_spans(candidates, runs)
        cut_features, span_features = candidates.features()
        cuts = _Learner(cut_features, cut_features)
        # Most spans are nonsense that never comes again, so their own features are not worth keeping.
        spans = _Learner(span_features, span_features[gold | candidates.in_dictionary])
        for _ in range(_STEPS):
            errors = span_marginals(lattice, prior + cuts.scores()[lattice.starts] + spans.scores()) - gold
            cuts.step(np.bincount(lattice.starts, errors, len(cut_features)))
            spans.step(errors)
        return cls(cuts.weights(), spans.weights())

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self.cut_weights.to_arrays("cut") | self.span_weights.to_arrays("span")

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Segmenter:
        return cls(Weights.from_arrays(arrays, "cut", 1), Weights.from_arrays(arrays, "span", 1))


class _Learner:
    """The weights of the `learned` features, fitted to the items that `features` describes."""

    def __init__(self, features: np.ndarray, learned: np.ndarray) -> None:
        self._keys = np.unique(learned)
        self._rows = KeyIndex(self._keys).find(features)
        self._items, _ = np.nonzero(self._rows >= 0)
        self._item_rows = self._rows[self._rows >= 0].astype(np.intp)
        self._values, self._squares, self._velocity = np.zeros((3, len(self._keys)), np.float32)

    def scores(self) -> np.ndarray:
        return sum_rows(self._values.reshape(-1, 1), self._rows)[:, 0]

    def step(self, errors: np.ndarray) -> None:
        gradient = np.bincount(self._item_rows, errors[self._items], len(self._keys)) + _L2 * self._values
        self._squares += gradient**2
        self._velocity = _MOMENTUM * self._velocity + gradient / (np.sqrt(self._squares) + _DAMPING)
        self._values -= _RATE * self._velocity

    def weights(self) -> Weights:
        return Weights.pruned(self._keys, self._values.reshape(-1, 1))


def gold_spans(candidates: Candidates, runs: Sequence[Sequence[str]]) -> np.ndarray:
    gold_end = np.zeros(candidates.run_starts[-1], np.int64)
    for origin, words in zip(candidates.run_starts, runs, strict=False):
        edges = list(accumulate(map(len, words), initial=origin))
        gold_end[edges[:-1]] = edges[1:]
    return gold_end[candidates.lattice.starts] == candidates.lattice.ends


def reachable_stretches(runs: Sequence[Sequence[str]]) -> list[list[str]]:
    """The runs, broken at each word that is not a candidate, since no weights could produce it."""
    candidates = Candidates(["".join(words) for words in runs])
    reachable = set(candidates.lattice.starts[gold_spans(candidates, runs)].tolist())
    stretches: list[list[str]] = []
    for origin, words in zip(candidates.run_starts.tolist(), runs, strict=False):
        stretches.append([])
        for start, word in zip(accumulate(map(len, words), initial=origin), words, strict=False):
            if start in reachable:
                stretches[-1].append(word)
            else:
                stretches.append([])
    return [words for words in stretches if words]
