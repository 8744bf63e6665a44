"""One pass of stochastic gradient descent, by any number of threads with the same result.

Each batch has two phases. First the examples' gradients are found, all against the same weights.
Then they are applied in the examples' order, with each lane of features in the hands of one thread.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import gradient, intrinsics, record
from proppr_parse.support.jit import inline, kernel

# A feature's row in the optimiser's state. A negative SQUARES fixes the weight.
WEIGHT, SQUARES, PENALISED_UNTIL, STATE_SIZE = 0, 1, 2, 4
# Counters that threads share lie this far apart, each in a cache line of its own.
COUNTER_SPACING = 16

_INDEX = 0x7FFFFFFF
_SPINS_BEFORE_YIELDING = 2000
_AHEAD = 2  # examples
_MOST_FETCHED = 64  # features of an example; a larger one gives the processor time to look ahead itself


class Step(NamedTuple):
    rate: float
    adagrad: bool
    l2: float
    l1: float
    rest: float  # the weight that the penalties pull towards
    batch: int
    elapsed: int  # examples of this epoch that came before


@kernel
def descend(
    thread: int,
    counters: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    objective: gradient.Objective,
    step: Step,
    state: np.ndarray,
    work: gradient.Workspace,
    gradients: np.ndarray,
    losses: np.ndarray,
) -> None:
    """Learn from the records at `starts`, in that order. All threads share the arguments but `work`.

    A phase has a part for each thread. A thread takes its own part and then any that is still
    unclaimed, so the pass ends even if the other threads get no core.
    """
    parts = len(counters) // COUNTER_SPACING - 1
    phases = 2 * ((len(starts) + step.batch - 1) // step.batch)
    phase = 0
    while phase < phases:
        first = phase // 2 * step.batch
        batch = starts[first : first + step.batch]
        for turn in range(parts):
            part = (thread + turn) % parts
            claim = (part + 1) * COUNTER_SPACING
            if intrinsics.atomic_read(counters, claim) > phase:
                continue
            if intrinsics.atomic_max(counters, claim, phase + 1) > phase:
                continue
            if phase % 2 == 0:
                for example in range(part * len(batch) // parts, (part + 1) * len(batch) // parts):
                    _fetch_ahead(words, starts, first + example + 2)
                    if example + 1 < len(batch):
                        _fetch_weights(words[batch[example + 1] :], (0, record.LANES), state, False)
                    _fetch_row(gradients[example], True)
                    graph = words[batch[example] :]
                    _gather(graph, state, work.weight)
                    loss = gradient.loss_and_gradient(graph, objective, work, gradients[example])
                    losses[first + example] = loss
            else:
                lanes = (part * record.LANES // parts, (part + 1) * record.LANES // parts)
                # Half of what follows lies in another core's cache, so all of it is asked for early.
                for example in range(len(batch)):
                    _fetch_row(words[batch[example] :], False)
                    _fetch_row(gradients[example], False)
                for example in range(len(batch)):
                    if example + _AHEAD < len(batch):
                        _fetch_weights(words[batch[example + _AHEAD] :], lanes, state, True)
                    now = step.elapsed + first + example + 1
                    _apply(words[batch[example] :], lanes, gradients[example], step, now, state)
            intrinsics.atomic_add(counters, 0, 1)
        phase = _wait_for_phase(counters, parts, phase + 1)


@kernel
def settle_penalties(step: Step, state: np.ndarray) -> None:
    """End an epoch of `step.elapsed` examples: every weight takes the penalties that it has missed."""
    for row in range(0, len(state), STATE_SIZE):
        _update(state, row, 0.0, step, step.elapsed)
        state[row + PENALISED_UNTIL] = 0


@inline
def _wait_for_phase(counters: np.ndarray, parts: int, phase: int) -> int:
    spins = 0
    while intrinsics.atomic_read(counters, 0) < phase * parts:
        spins += 1
        if spins > _SPINS_BEFORE_YIELDING:
            intrinsics.yield_core()
    return intrinsics.atomic_read(counters, 0) // parts


@inline
def _fetch_ahead(words: np.ndarray, starts: np.ndarray, example: int) -> None:
    if example < len(starts):
        for line in range(24):
            intrinsics.prefetch(words, starts[example] + 16 * line)


@inline
def _fetch_row(row: np.ndarray, to_write: bool) -> None:
    for position in range(0, min(len(row), _MOST_FETCHED), 16):
        _fetch(row, position, to_write)


@inline
def _fetch_weights(graph: np.ndarray, lanes: tuple[int, int], state: np.ndarray, to_write: bool) -> None:
    first = graph[record.LANE_STARTS + lanes[0]] & _INDEX
    for feature in range(first, min(graph[record.LANE_STARTS + lanes[1]], first + _MOST_FETCHED)):
        _fetch(state, STATE_SIZE * graph[record.HEADER + feature], to_write)


@inline
def _fetch(array: np.ndarray, position: int, to_write: bool) -> None:
    if to_write:
        intrinsics.prefetch_to_write(array, position)
    else:
        intrinsics.prefetch(array, position)


@inline
def _gather(graph: np.ndarray, state: np.ndarray, weights: np.ndarray) -> None:
    for feature in range(graph[record.FEATURES]):
        weights[feature] = state[STATE_SIZE * (graph[record.HEADER + feature] & _INDEX) + WEIGHT]


@inline
def _apply(
    graph: np.ndarray, lanes: tuple[int, int], slopes: np.ndarray, step: Step, now: int, state: np.ndarray
) -> None:
    for feature in range(graph[record.LANE_STARTS + lanes[0]] & _INDEX, graph[record.LANE_STARTS + lanes[1]]):
        _update(state, STATE_SIZE * (graph[record.HEADER + feature] & _INDEX), slopes[feature], step, now)


@inline
def _update(state: np.ndarray, row: int, slope: float, step: Step, now: int) -> None:
    """Take one gradient step, and the penalties of all the examples since this weight's last."""
    squares = state[row + SQUARES]
    if squares < 0:
        return
    rate = np.float32(step.rate)
    if step.adagrad:
        squares += np.float32(slope * slope)
        state[row + SQUARES] = squares
        rate /= np.float32(math.sqrt(squares))
    missed = rate * (np.float32(now) - state[row + PENALISED_UNTIL])
    state[row + PENALISED_UNTIL] = now
    moved = state[row + WEIGHT] - np.float32(step.rest) - rate * np.float32(slope)
    size = max(abs(moved) - missed * np.float32(step.l1), np.float32(0))
    size /= np.float32(1) + missed * np.float32(2 * step.l2)
    state[row + WEIGHT] = np.float32(step.rest) + math.copysign(size, moved)
