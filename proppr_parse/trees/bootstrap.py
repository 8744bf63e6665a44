"""How far a score would move on another sample of sentences. Scores are from 0 to 100.

Whole sentences are resampled, because the errors within one are not independent.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

SAMPLES = 10_000
_PERCENTILES = (2.5, 97.5)
_DRAWS_AT_ONCE = 1_000_000


class Difference(NamedTuple):
    """The second system's score less the first's, with its 95% interval and a two-sided p-value."""

    points: float
    low: float
    high: float
    p_value: float


def interval(
    right_per_sentence: ArrayLike, tokens_per_sentence: ArrayLike, seed: int = 1, samples: int = SAMPLES
) -> tuple[float, float]:
    """The 95% percentile interval of one system's score."""
    scores = _resampled_scores(right_per_sentence, tokens_per_sentence, seed, samples)
    low, high = np.percentile(scores, _PERCENTILES).tolist()
    return low, high


def paired_difference(
    right_of_first: ArrayLike,
    right_of_second: ArrayLike,
    tokens_per_sentence: ArrayLike,
    seed: int = 1,
    samples: int = SAMPLES,
) -> Difference:
    """Compare two systems on the same sentences. Each resample is the same for both."""
    first, second = np.asarray(right_of_first, np.int64), np.asarray(right_of_second, np.int64)
    if first.shape != second.shape:
        raise ValueError("the two systems must have a count for the same sentences")
    gains = _resampled_scores(second - first, tokens_per_sentence, seed, samples)
    low, high = np.percentile(gains, _PERCENTILES).tolist()
    # The added one keeps a finite number of samples from claiming p = 0.
    tail = (1 + min(int((gains <= 0).sum()), int((gains >= 0).sum()))) / (1 + samples)
    points = 100 * int((second - first).sum()) / int(np.sum(tokens_per_sentence))
    return Difference(points, low, high, min(1.0, 2 * tail))


def _resampled_scores(counts: ArrayLike, sizes: ArrayLike, seed: int, samples: int) -> np.ndarray:
    right, tokens = np.asarray(counts, np.int64), np.asarray(sizes, np.int64)
    if right.ndim != 1 or right.shape != tokens.shape:
        raise ValueError("there must be one count and one length for each sentence")
    right, tokens = right[tokens > 0], tokens[tokens > 0]
    if not len(tokens):
        raise ValueError("there are no tokens to resample")
    random, step = np.random.default_rng(seed), max(1, _DRAWS_AT_ONCE // len(tokens))
    scores = []
    for done in range(0, samples, step):
        drawn = random.integers(len(tokens), size=(min(step, samples - done), len(tokens)))
        scores.append(100 * right[drawn].sum(axis=1) / tokens[drawn].sum(axis=1))
    return np.concatenate(scores)
