"""Choosing words among overlapping spans: a semi-Markov CRF (Sarawagi and Cohen 2004) with one label."""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from proppr_parse.support.jit import inline, kernel

_RATE = 0.05
_DAMPING = 0.3
_SMALLEST_ERROR = 0.01


class Lattice(NamedTuple):
    """Spans sorted by start. Run `r` has the spans `firsts[r]:firsts[r + 1]`, with every single unit."""

    starts: np.ndarray
    ends: np.ndarray
    firsts: np.ndarray


def best_spans(lattice: Lattice, scores: np.ndarray) -> np.ndarray:
    """A mask of the spans that cover each run with the highest total. Ties go to the longer first word."""
    size = _positions(lattice)
    chosen = np.zeros(len(scores), np.bool_)
    _choose(*lattice, scores.astype(np.float64), np.empty(size), np.empty(size, np.int64), chosen)
    return chosen


def span_marginals(lattice: Lattice, scores: np.ndarray) -> np.ndarray:
    """The probability that each span is a word, when a segmentation weighs `exp` of its total score."""
    size = _positions(lattice)
    marginals = np.empty(len(scores))
    _marginals(*lattice, scores.astype(np.float64), np.empty(size), np.empty(size), marginals)
    return marginals


def _positions(lattice: Lattice) -> int:
    return int(lattice.ends[-1]) + 1 if len(lattice.ends) else 1


def continue_lattice(
    lattice: Lattice,
    cut_rows: np.ndarray,
    span_rows: np.ndarray,
    priors: np.ndarray,
    gold: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
) -> None:
    """One step of AdaGrad on each run's conditional likelihood, in place.

    A span has the features of its row of `span_rows`, and of its start's row of `cut_rows`; -1 is none.
    """
    by_position, by_span = np.empty((2, len(cut_rows) + 1)), np.empty((2, len(gold)))
    given = cut_rows, span_rows, priors.astype(np.float64), gold
    _train_runs(*lattice, *given, weights, squares, *by_position, *by_span)


@kernel
def _choose(
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
    scores: np.ndarray,
    best: np.ndarray,
    best_span: np.ndarray,
    chosen: np.ndarray,
) -> None:
    for run in range(len(firsts) - 1):
        first, last = firsts[run], firsts[run + 1] - 1
        for position in range(starts[first], ends[last]):
            best[position] = -np.inf
        best[ends[last]] = 0.0
        for span in range(last, first - 1, -1):
            total = scores[span] + best[ends[span]]
            if total > best[starts[span]]:
                best[starts[span]], best_span[starts[span]] = total, span
        position = starts[first]
        while position < ends[last]:
            chosen[best_span[position]] = True
            position = ends[best_span[position]]


@inline
def _log_add(left: float, right: float) -> float:
    high, low = max(left, right), min(left, right)
    return high if low == -np.inf else high + math.log1p(math.exp(low - high))


@kernel
def _marginals(
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
    scores: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    marginals: np.ndarray,
) -> None:
    for run in range(len(firsts) - 1):
        first, last = firsts[run], firsts[run + 1] - 1
        for position in range(starts[first], ends[last] + 1):
            forward[position] = backward[position] = -np.inf
        forward[starts[first]] = backward[ends[last]] = 0.0
        for span in range(first, last + 1):
            forward[ends[span]] = _log_add(forward[ends[span]], forward[starts[span]] + scores[span])
        for span in range(last, first - 1, -1):
            after = scores[span] + backward[ends[span]]
            backward[starts[span]] = _log_add(backward[starts[span]], after)
            marginals[span] = math.exp(forward[starts[span]] + after - forward[ends[last]])


@kernel
def _train_runs(
    starts: np.ndarray,
    ends: np.ndarray,
    firsts: np.ndarray,
    cut_rows: np.ndarray,
    span_rows: np.ndarray,
    priors: np.ndarray,
    gold: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
    scores: np.ndarray,
    marginals: np.ndarray,
) -> None:
    for run in range(len(firsts) - 1):
        first, stop = firsts[run], firsts[run + 1]
        of_cut = 0.0
        for span in range(first, stop):
            if span == first or starts[span] != starts[span - 1]:
                of_cut = _sum_of(weights, cut_rows[starts[span]])
            scores[span] = priors[span] + of_cut + _sum_of(weights, span_rows[span])
        _marginals(starts, ends, firsts[run : run + 2], scores, forward, backward, marginals)
        cut_error = 0.0
        for span in range(first, stop):
            error = marginals[span] - gold[span]
            _descend(weights, squares, span_rows[span], error)
            cut_error += error
            if span + 1 == stop or starts[span + 1] != starts[span]:
                _descend(weights, squares, cut_rows[starts[span]], cut_error)
                cut_error = 0.0


@inline
def _sum_of(weights: np.ndarray, rows: np.ndarray) -> float:
    total = 0.0
    for row in rows:
        total += weights[row] if row >= 0 else 0.0
    return total


@inline
def _descend(weights: np.ndarray, squares: np.ndarray, rows: np.ndarray, error: float) -> None:
    if abs(error) >= _SMALLEST_ERROR:
        for row in rows:
            if row >= 0:
                squares[row] += error * error
                weights[row] -= _RATE * error / (math.sqrt(squares[row]) + _DAMPING)
