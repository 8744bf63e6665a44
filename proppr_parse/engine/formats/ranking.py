"""Puts answers in order. Scores that agree in the ten digits that are printed are tied."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine.formats import printing
from proppr_parse.support.jit import inline, kernel

SIGNIFICANT = 10
_DIGIT_BITS, _SCORE_BITS, _EXPONENT_BIAS = 34, 44, 300
_SCORE_MASK = 2**_SCORE_BITS - 1


def rank(starts: np.ndarray, scores: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The rows by query and then by falling score, and a key for each row that is equal for ties.

    Rows `starts[q]:starts[q + 1]` belong to query q, of which there may be half a million.
    """
    keys = np.empty(len(scores), np.int64)
    _make_keys(starts, scores, keys)
    return np.argsort(keys), keys


@kernel
def _make_keys(starts: np.ndarray, scores: np.ndarray, keys: np.ndarray) -> None:
    for query in range(len(starts) - 1):
        for row in range(starts[query], starts[query + 1]):
            exponent, digits = printing.rounded(scores[row], SIGNIFICANT)
            keys[row] = query << _SCORE_BITS | _SCORE_MASK - (
                (exponent + _EXPONENT_BIAS) << _DIGIT_BITS | digits
            )


@inline
def score_in(key: int) -> tuple[int, int]:
    """The `rounded` score that a key was made from."""
    score = _SCORE_MASK - (key & _SCORE_MASK)
    return (score >> _DIGIT_BITS) - _EXPONENT_BIAS, score & (2**_DIGIT_BITS - 1)


@inline
def end_of_tie(order: np.ndarray, keys: np.ndarray, first: int) -> int:
    end = first + 1
    while end < len(order) and keys[order[end]] == keys[order[first]]:
        end += 1
    return end
