"""Ranking metrics. Each is its expected value when tied answers are put in a random order."""

from __future__ import annotations

import logging
from dataclasses import dataclass

import numpy as np

from proppr_parse.engine.formats import ranking
from proppr_parse.support.errors import InputError
from proppr_parse.support.jit import inline, kernel

log = logging.getLogger(__name__)


@dataclass(frozen=True)
class Metrics:
    """Means from 0 to 100 over the `queries` that have a right answer; the `unanswered` ones score 0."""

    mrr: float
    map: float
    auc: float
    top1: float
    queries: int
    unanswered: int


def query_metrics(
    starts: np.ndarray, scores: np.ndarray, signs: np.ndarray, right: np.ndarray, wrong: np.ndarray
) -> np.ndarray:
    """For each query: the four metrics, whether it has a right answer, and whether it has no answer.

    `signs` label the answers found. `right` and `wrong` count each query's labels, found or not.
    """
    rows = np.zeros((len(right), 6))
    _measure(starts, *ranking.rank(starts, scores), signs.astype(np.int64), right, wrong, rows)
    return rows


def mean_metrics(parts: list[np.ndarray], file: str | None) -> Metrics:
    rows = np.vstack([np.zeros((0, 6)), *parts])
    *sums, queries, unanswered = rows.sum(axis=0).tolist()
    if not queries:
        raise InputError("no query has an answer labelled +, so there is nothing to measure", file)
    if queries < len(rows):
        log.warning(
            "%s of %s queries have no answer labelled + and are left out",
            f"{len(rows) - int(queries):,}",
            f"{len(rows):,}",
        )
    mrr, mean_precision, auc, top1 = (100 * total / queries for total in sums)
    return Metrics(mrr, mean_precision, auc, top1, int(queries), int(unanswered))


@kernel
def _measure(
    starts: np.ndarray,
    order: np.ndarray,
    keys: np.ndarray,
    signs: np.ndarray,
    right: np.ndarray,
    wrong: np.ndarray,
    rows: np.ndarray,
) -> None:
    for query in range(len(right)):
        if not right[query]:
            continue
        rivals = wrong[query]
        for sign in signs[starts[query] : starts[query + 1]]:
            rivals += sign == 0
        row, first, found = rows[query], starts[query], 0
        while first < starts[query + 1]:
            above, tied, hits = first - starts[query], ranking.end_of_tie(order, keys, first) - first, 0
            for answer in order[first : first + tied]:
                hits += signs[answer] > 0
            if hits and not found:
                row[0] = _reciprocal_rank(above, tied, hits)
                row[3] = 0.0 if above else hits / tied
            if hits:
                row[1] += _precisions(above, found, tied, hits) / right[query]
                beaten = 1 - (above - found + (tied - hits) / 2) / max(rivals, 1)
                row[2] += hits * beaten / right[query]
            first, found = first + tied, found + hits
        row[4], row[5] = 1, starts[query] == starts[query + 1]


@inline
def _reciprocal_rank(above: int, tied: int, hits: int) -> float:
    expected, none_yet = 0.0, 1.0
    for place in range(tied - hits + 1):
        chance = hits / (tied - place)
        expected += none_yet * chance / (above + place + 1)
        none_yet *= 1 - chance
    return expected


@inline
def _precisions(above: int, found: int, tied: int, hits: int) -> float:
    """The expected sum of the precisions at the right answers of one tie."""
    total = 0.0
    for place in range(tied):
        hits_before = found + place * (hits - 1) / max(tied - 1, 1)
        total += hits / tied * (hits_before + 1) / (above + place + 1)
    return total
