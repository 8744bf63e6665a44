"""How likely each arc is, summed over all projective trees with one root."""

from __future__ import annotations

import math

import numpy as np
from scipy.special import softmax

from proppr_parse.support.jit import inline, kernel

# The planes of a chart. `span[h, e]` is h with all its dependents out to e; `arc[h, d]` is the same with
# d as the last one; `meeting[l, r]` is the spans of l and r that lie back to back between them.
_SPAN, _ARC, _MEETING = range(3)


def head_probabilities(scores: np.ndarray, projective: bool) -> np.ndarray:
    """Where arcs may cross, each word chooses its head alone."""
    return tree_marginals(scores) if projective else softmax(scores, axis=1)


def tree_marginals(scores: np.ndarray) -> np.ndarray:
    """`scores[d, h]` is for word d + 1 under head h, where 0 is the root; -inf rules an arc out.

    A tree is as likely as the exponential of its summed scores, and one must be possible. The result has
    the shape of `scores`, and rows that sum to 1. This is inside-outside over Eisner's chart (1996), in
    time n^2 times the longest arc.
    """
    words = len(scores)
    dependents, heads = np.nonzero(scores[:, 1:] > -math.inf)
    reach = int(np.abs(dependents - heads).max(initial=0))
    inside, shares = np.full((3, words, words), -math.inf), np.zeros((3, words, words))
    root_scores = scores[:, 0].astype(np.float64)
    _inside(np.ascontiguousarray(scores[:, 1:].T, np.float64), reach, inside)
    rooted = root_scores + inside[_SPAN, :, 0] + inside[_SPAN, :, -1]
    rooted = np.exp(rooted - np.logaddexp.reduce(rooted))
    shares[_SPAN, :, 0] += rooted
    shares[_SPAN, :, -1] += rooted
    _outside(reach, inside, shares)
    return np.column_stack([rooted, shares[_ARC].T])


@kernel
def _inside(scores: np.ndarray, reach: int, inside: np.ndarray) -> None:
    span, arc, meeting = inside[_SPAN], inside[_ARC], inside[_MEETING]
    for word in range(len(scores)):
        span[word, word] = 0
    for width in range(1, len(scores)):
        for left in range(len(scores) - width):
            right = left + width
            if width <= reach:
                meeting[left, right] = _log_dot(span[left, left:right], span[right, left + 1 : right + 1])
                arc[left, right] = meeting[left, right] + scores[left, right]
                arc[right, left] = meeting[left, right] + scores[right, left]
            for head, end in ((left, right), (right, left)):
                first, stop = _last_dependents(head, end, reach)
                span[head, end] = _log_dot(arc[head, first:stop], span[first:stop, end])


@kernel
def _outside(reach: int, inside: np.ndarray, shares: np.ndarray) -> None:
    """Each item hands its probability down to the pairs of items that make it."""
    span, arc, meeting = inside[_SPAN], inside[_ARC], inside[_MEETING]
    for width in range(len(span) - 1, 0, -1):
        for left in range(len(span) - width):
            right = left + width
            for head, end in ((left, right), (right, left)):
                first, stop = _last_dependents(head, end, reach)
                whole = shares[_SPAN, head, end]
                for last in range(first, stop if whole > 0 else first):
                    share = whole * math.exp(arc[head, last] + span[last, end] - span[head, end])
                    shares[_ARC, head, last] += share
                    shares[_SPAN, last, end] += share
            whole = shares[_ARC, left, right] + shares[_ARC, right, left]
            for split in range(left, right if whole > 0 else left):
                share = whole * math.exp(span[left, split] + span[right, split + 1] - meeting[left, right])
                shares[_SPAN, left, split] += share
                shares[_SPAN, right, split + 1] += share


@inline
def _last_dependents(head: int, end: int, reach: int) -> tuple[int, int]:
    return (head + 1, min(end, head + reach) + 1) if end > head else (max(end, head - reach), head)


@inline
def _log_dot(first: np.ndarray, second: np.ndarray) -> float:
    largest, total = -math.inf, 0.0
    for place in range(len(first)):
        largest = max(largest, first[place] + second[place])
    if largest == -math.inf:
        return largest
    for place in range(len(first)):
        total += math.exp(first[place] + second[place] - largest)
    return largest + math.log(total)
