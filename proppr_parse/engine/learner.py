"""Learns weights from grounded examples, an epoch at a time."""

from __future__ import annotations

import math
from collections.abc import Iterable
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import numpy as np

from proppr_parse.engine import descent, gradient, record
from proppr_parse.engine.graphs import HAS_RIGHT, ONLY_WRONG, GraphStore
from proppr_parse.engine.settings import LOSSES, Learning
from proppr_parse.engine.weights import Weights, encode_names, name_keys, stack_names
from proppr_parse.logic.values import RESTART, TRUE_LOOP, FeatureName
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.threads import thread_count

_EXAMPLES_IN_PROBE = 256
_FIXED = -1.0


class Learner:
    """`start` gives the edge function and the first weights; features that it lacks begin at `initial`.

    Restart and solution loops keep the weight that `start` gives them, or 1. So do `fixed` features.
    The normalized loss passes over examples that prove only wrong answers, unless `keep_wrong_only`.
    """

    def __init__(
        self,
        graphs: GraphStore,
        start: Weights,
        alpha: float,
        learning: Learning,
        *,
        initial: float | None = None,
        fixed: Iterable[FeatureName] = (),
        keep_wrong_only: bool = False,
        jobs: int | None = 1,
    ) -> None:
        self.graphs, self.learning, self.epoch = graphs, learning, 0
        self._threads = int(min(thread_count(jobs), learning.batch))
        self._random = np.random.default_rng(learning.seed)
        self._least_kind = ONLY_WRONG if keep_wrong_only or learning.loss == "posneg" else HAS_RIGHT
        self.examples = int(graphs.kind_counts[self._least_kind :].sum())
        if not self.examples:
            raise TrainingError(
                "the rules prove none of the right answers, so there is nothing to learn from"
            )
        self._start, (restart, loop) = _with_loop_weights(start.over(graphs.symbols))
        function = start.function
        self._initial = function.default_weight if initial is None else initial
        self._state = self._first_state([RESTART, TRUE_LOOP, *fixed])
        self._objective = gradient.Objective(
            *(
                float(alpha),
                int(function.squash),
                float(function.offset),
                float(function.floor),
                restart,
                loop,
            ),
            *(LOSSES.index(learning.loss), math.exp(learning.margin), float(learning.clip)),
        )
        self._workspaces = [_workspace(graphs.largest) for _ in range(self._threads)]
        self._gradients = np.zeros(
            (min(int(learning.batch), self.examples), graphs.largest[record.FEATURES] + 16), "f"
        )
        # Penalties pull a good start back towards the initial weights, and that is no divergence.
        at_rest = self._state.copy()
        at_rest[at_rest[:, descent.SQUARES] != _FIXED, descent.WEIGHT] = self._initial
        self._untrained_loss = max(self._probe_loss(self._state), self._probe_loss(at_rest))

    def run_epoch(self) -> float:
        """One pass over the examples. Returns their mean loss, without the penalties."""
        self.epoch += 1
        learning, adagrad = self.learning, self.learning.optimizer == "adagrad"
        rate = learning.rate if adagrad else learning.rate / self.epoch**2
        penalties = float(learning.l2), float(learning.l1), float(self._initial)
        step, total = descent.Step(float(rate), adagrad, *penalties, int(learning.batch), 0), 0.0
        for words, starts in self.graphs.blocks(self._least_kind, self._random):
            total += float(self._descend(words, starts, step, self._state.ravel()).sum())
            step = step._replace(elapsed=step.elapsed + len(starts))
        descent.settle_penalties(step, self._state.ravel())
        self._stop_if_diverged(total / self.examples)
        return total / self.examples

    def values(self) -> np.ndarray:
        """The current weight of each of `graphs.names`."""
        return self._state[self.graphs.numbers, descent.WEIGHT]

    def squares(self) -> np.ndarray:
        """AdaGrad's sum of squared gradients for each of `graphs.names`; negative for a fixed weight."""
        return self._state[self.graphs.numbers, descent.SQUARES] - np.float32(self.learning.damping)

    def resume(self, features: np.ndarray, values: np.ndarray, squares: np.ndarray) -> None:
        """Go on from what another learner found for some features, given by their rows in `graphs.names`."""
        numbers = self.graphs.numbers[features]
        self._state[numbers, descent.WEIGHT] = values
        self._state[numbers, descent.SQUARES] = squares + np.float32(self.learning.damping)

    def weights(self, values: np.ndarray | None = None) -> Weights:
        """The current weights, or those with the given `values`, and those of `start` that no graph has."""
        values = self.values() if values is None else values
        unused = self._start.select(self.graphs.numbers_of(name_keys(self._start.names)) < 0)
        names = stack_names(unused.names, self.graphs.names)
        return replace(self._start, names=names, values=np.concatenate([unused.values, values]))

    def _first_state(self, fixed: list[FeatureName]) -> np.ndarray:
        graphs = self.graphs
        state = np.zeros((graphs.numbers.max(initial=0) + 1, descent.STATE_SIZE), np.float32)
        state[:, descent.WEIGHT], state[:, descent.SQUARES] = self._initial, self.learning.damping
        given = graphs.numbers_of(name_keys(self._start.names))
        state[given[given >= 0], descent.WEIGHT] = self._start.values[given >= 0]
        held = graphs.numbers_of(name_keys(encode_names(fixed, graphs.symbols)))
        state[held[held >= 0], descent.SQUARES] = _FIXED
        return state

    def _descend(
        self, words: np.ndarray, starts: np.ndarray, step: descent.Step, state: np.ndarray
    ) -> np.ndarray:
        counters = np.zeros((self._threads + 1) * descent.COUNTER_SPACING, np.int64)
        losses = np.zeros(len(starts))

        def work(thread: int) -> None:
            shared = counters, words, starts, self._objective, step, state
            descent.descend(thread, *shared, self._workspaces[thread], self._gradients, losses)

        with ThreadPoolExecutor(self._threads) as pool:
            others = [pool.submit(work, thread) for thread in range(1, self._threads)]
            work(0)
            for other in others:
                other.result()
        return losses

    def _probe_loss(self, state: np.ndarray) -> float:
        """The mean loss of one fixed sample of the examples. The weights stay as they are."""
        standstill = descent.Step(0.0, False, 0.0, 0.0, 0.0, int(self.learning.batch), 0)
        losses: list[float] = []
        for words, starts in self.graphs.blocks(self._least_kind, np.random.default_rng(0)):
            sample = starts[: _EXAMPLES_IN_PROBE - len(losses)]
            losses += self._descend(words, sample, standstill, state.ravel()).tolist()
            if len(losses) == _EXAMPLES_IN_PROBE:
                break
        state[:, descent.PENALISED_UNTIL] = 0
        return float(np.mean(losses))

    def _stop_if_diverged(self, loss: float) -> None:
        """Only the sample's loss is compared with its first: the other examples may be harder all along."""
        probed = self._probe_loss(self._state)
        if not (math.isfinite(loss) and math.isfinite(self._state[:, descent.WEIGHT].sum(dtype=np.float64))):
            why = "the weights are no longer finite"
        elif not probed <= 1.5 * self._untrained_loss + 0.5:
            why = f"the loss rose from {self._untrained_loss:.3g} to {probed:.3g}"
        else:
            return
        raise TrainingError(
            f"training diverged in epoch {self.epoch}: {why}. Try a rate below {self.learning.rate:g}"
        )


def _with_loop_weights(weights: Weights) -> tuple[Weights, list[float]]:
    loops = Weights.of({RESTART: 1.0, TRUE_LOOP: 1.0}, weights.function, weights.symbols)
    keys, loop_keys = name_keys(weights.names), name_keys(loops.names)
    missing = loops.select(~np.isin(loop_keys, keys))
    values = np.concatenate([missing.values, weights.values])
    whole = replace(weights, names=stack_names(missing.names, weights.names), values=values)
    return whole, [float(next(iter(weights.values[keys == key]), 1.0)) for key in loop_keys]


def _workspace(largest: np.ndarray) -> gradient.Workspace:
    nodes = largest[record.INNER] + largest[record.SOLUTIONS]
    sizes = [largest[record.FEATURES], *[largest[record.LABELS]] * 5, largest[record.EDGES], *[nodes] * 5]
    return gradient.Workspace(*(np.zeros(size + 16) for size in sizes))
