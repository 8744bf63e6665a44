"""A linear-chain CRF (Lafferty, McCallum and Pereira 2001) over a batch of sequences.

Sequence `s` has the items `firsts[s]:firsts[s + 1]`. `transitions[a, b]` scores label `b` after `a`.
"""

from __future__ import annotations

import math

import numpy as np

from proppr_parse.support.jit import inline, kernel

_EPOCHS = 8
_RATE = 0.05
_DAMPING = 0.3
# Skipping the updates of labels that are plainly wrong keeps the weights sparse.
_SMALLEST_ERROR = 0.02


def best_labels(scores: np.ndarray, transitions: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The label of each item on its sequence's best path. `scores` is items by labels."""
    labels = np.empty(len(scores), np.int64)
    _viterbi(scores.astype(np.float32), transitions, firsts, labels)
    return labels


def forward_backward(scores: np.ndarray, links: np.ndarray, firsts: np.ndarray) -> np.ndarray:
    """The scaled potentials, forward values and backward values; the product of the last two is a marginal.

    `links` is `exp(transitions)`.
    """
    tables = np.zeros((3, *scores.shape))
    tables[0] = scores
    _each_forward_backward(np.ascontiguousarray(links, np.float64), firsts, *tables)
    return tables


def train_chain(
    rows: np.ndarray, priors: np.ndarray, gold: np.ndarray, firsts: np.ndarray, seed: int
) -> tuple[np.ndarray, np.ndarray]:
    """Feature weights and transitions, by AdaGrad on the conditional likelihood.

    `rows` numbers each item's features, and `priors` adds a fixed score to each of its labels.
    """
    labels = priors.shape[1]
    weights, squares = np.zeros((2, int(rows.max()) + 1, labels), np.float32)
    transitions = np.zeros((4, labels, labels))
    random = np.random.default_rng(seed)
    for _ in range(_EPOCHS):
        order = random.permutation(len(firsts) - 1)
        continue_chain(rows, priors, gold, firsts, weights, squares, transitions, order)
    return weights, transitions[0]


def continue_chain(
    rows: np.ndarray,
    priors: np.ndarray,
    gold: np.ndarray,
    firsts: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    transitions: np.ndarray,
    order: np.ndarray | None = None,
) -> None:
    """One epoch, in place. `transitions` is four tables: the weights, their squares, and two to work in."""
    order = np.arange(len(firsts) - 1) if order is None else order
    buffers = np.empty((3, int(np.diff(firsts).max()), priors.shape[1]))
    _train_epoch(rows, priors, gold, firsts, order, weights, squares, *transitions, *buffers)


@kernel
def _viterbi(best: np.ndarray, transitions: np.ndarray, firsts: np.ndarray, labels: np.ndarray) -> None:
    count = best.shape[1]
    for sequence in range(len(firsts) - 1):
        first, last = firsts[sequence], firsts[sequence + 1] - 1
        for item in range(last - 1, first - 1, -1):
            for label in range(count):
                top = transitions[label, 0] + best[item + 1, 0]
                for following in range(1, count):
                    top = max(top, transitions[label, following] + best[item + 1, following])
                best[item, label] += top
        for item in range(first, last + 1):
            labels[item] = 0
            for label in range(count):
                if item > first:
                    best[item, label] += transitions[labels[item - 1], label]
                if best[item, label] > best[item, labels[item]]:
                    labels[item] = label


@kernel
def _forward_backward(
    scores: np.ndarray, links: np.ndarray, forward: np.ndarray, backward: np.ndarray, length: int
) -> None:
    """Rabiner's scaled recursions. `scores` become the scaled potentials; `links` is `exp(transitions)`."""
    count = scores.shape[1]
    for item in range(length):
        top = -np.inf
        for label in range(count):
            top = max(top, scores[item, label])
            forward[item, label] = 1.0 if item == 0 else 0.0
        for previous in range(count if item else 0):
            for label in range(count):
                forward[item, label] += forward[item - 1, previous] * links[previous, label]
        total = 0.0
        for label in range(count):
            scores[item, label] = math.exp(scores[item, label] - top)
            total += forward[item, label] * scores[item, label]
        for label in range(count):
            scores[item, label] /= total
            forward[item, label] *= scores[item, label]
    for item in range(length - 1, -1, -1):
        for label in range(count):
            total = 1.0 if item == length - 1 else 0.0
            for following in range(count if item < length - 1 else 0):
                total += links[label, following] * scores[item + 1, following] * backward[item + 1, following]
            backward[item, label] = total


@kernel
def _each_forward_backward(
    links: np.ndarray, firsts: np.ndarray, scores: np.ndarray, forward: np.ndarray, backward: np.ndarray
) -> None:
    for sequence in range(len(firsts) - 1):
        first, end = firsts[sequence], firsts[sequence + 1]
        _forward_backward(scores[first:end], links, forward[first:end], backward[first:end], end - first)


@kernel
def _train_epoch(
    rows: np.ndarray,
    priors: np.ndarray,
    gold: np.ndarray,
    firsts: np.ndarray,
    order: np.ndarray,
    weights: np.ndarray,
    squares: np.ndarray,
    transitions: np.ndarray,
    transition_squares: np.ndarray,
    transition_errors: np.ndarray,
    links: np.ndarray,
    scores: np.ndarray,
    forward: np.ndarray,
    backward: np.ndarray,
) -> None:
    count = priors.shape[1]
    for sequence in order:
        first, length = firsts[sequence], firsts[sequence + 1] - firsts[sequence]
        for item in range(length):
            for label in range(count):
                scores[item, label] = priors[first + item, label]
            for row in rows[first + item]:
                for label in range(count):
                    scores[item, label] += weights[row, label]
        for previous in range(count):
            for label in range(count):
                links[previous, label] = math.exp(transitions[previous, label])
                transition_errors[previous, label] = 0.0
        _forward_backward(scores, links, forward, backward, length)

        for item in range(length):
            for label in range(count):
                error = forward[item, label] * backward[item, label] - (label == gold[first + item])
                if abs(error) >= _SMALLEST_ERROR:
                    for row in rows[first + item]:
                        _descend(weights, squares, row, label, error)
        for item in range(1, length):
            transition_errors[gold[first + item - 1], gold[first + item]] -= 1.0
            for previous in range(count):
                for label in range(count):
                    after = scores[item, label] * backward[item, label]
                    before = forward[item - 1, previous]
                    transition_errors[previous, label] += before * links[previous, label] * after
        for previous in range(count):
            for label in range(count):
                _descend(transitions, transition_squares, previous, label, transition_errors[previous, label])


@inline
def _descend(weights: np.ndarray, squares: np.ndarray, row: int, label: int, error: float) -> None:
    squares[row, label] += error * error
    weights[row, label] -= _RATE * error / (math.sqrt(squares[row, label]) + _DAMPING)
