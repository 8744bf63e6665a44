"""Gradient descent for one network."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.encoders.threads import one_thread
from proppr_parse.neural.network import ArcNetwork, Window, padded
from proppr_parse.trees.marginals import head_probabilities

_BATCH = 16
_DECAY = 0.3
_MARGIN = 1.0
_WARM_UP = 0.06


class WindowTree(NamedTuple):
    """`heads` are places in the window, with -1 for a head outside it."""

    window: Window
    heads: np.ndarray
    is_projective_tree: bool


class ArcLearner:
    def __init__(self, network: ArcNetwork, seed: int) -> None:
        self.network = network
        self._random = np.random.default_rng(seed)
        self._optimizer = torch.optim.AdamW(
            network.parameters(), betas=(0.9, 0.95), weight_decay=_DECAY, fused=True
        )

    def run_epoch(self, examples: Sequence[WindowTree], epoch: int, epochs: int, rate: float) -> None:
        """Over the epochs, which count from 0, the step size climbs quickly to `rate` and falls to 0."""
        batches = batches_by_size([len(each.heads) for each in examples], _BATCH, self._random, jitter=0.15)
        self.network.train()
        with one_thread():
            for number, batch in enumerate(batches):
                done = (epoch + (number + 0.5) / len(batches)) / epochs
                self._optimizer.param_groups[0]["lr"] = rate * min(done / _WARM_UP, 1 - done)
                self._step([examples[index] for index in batch])
        self.network.eval()

    def _step(self, batch: list[WindowTree]) -> None:
        scores = self.network(padded([example.window for example in batch]))
        gradients = np.zeros(scores.shape, np.float32)
        for example, own, gradient in zip(batch, scores.detach().numpy(), gradients, strict=True):
            arcs = np.s_[: len(example.heads), : len(example.heads) + 1]
            gradient[arcs] = _gradient(own[arcs].copy(), example)
        self._optimizer.zero_grad()
        scores.backward(torch.from_numpy(gradients) / (20 * _BATCH))
        torch.nn.utils.clip_grad_norm_(self.network.parameters(), 1.0)
        self._optimizer.step()


def _gradient(scores: np.ndarray, example: WindowTree) -> np.ndarray:
    """Of the negative log probability of the right heads, which must win by a margin."""
    inside = example.heads >= 0
    right = np.flatnonzero(inside), example.heads[inside]
    scores[right] -= _MARGIN
    gradient = head_probabilities(scores, example.is_projective_tree)
    gradient[right] -= 1
    return gradient * inside[:, None]
