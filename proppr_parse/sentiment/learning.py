"""Epochs of gradient descent, with weight averaging, early stopping and a checkpoint after each."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor, nn

from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.encoders.device import sent_to
from proppr_parse.sentiment.archive import read_checkpoint, write_checkpoint
from proppr_parse.sentiment.bilstm import BiLstm
from proppr_parse.sentiment.inference import infer, score_predictions
from proppr_parse.sentiment.items import POLARITIES
from proppr_parse.sentiment.network import Input, Network
from proppr_parse.support.errors import TrainingError

log = logging.getLogger(__name__)

_WARM_UP = 0.1
_LARGEST_GRADIENT = 1.0
_LARGEST_KUMA_RATE = 3e-4
_LEAST_STEPS = 100  # on a small file, the first epochs are all alike

Watcher = Callable[[str, int, int], None]  # the task, its steps done, and all its steps
Probe = Callable[[Network], None]  # sees the network as each epoch leaves it


class Epoch(NamedTuple):
    loss: float
    dev_loss: float
    accuracy: float
    macro_f1: float


def best_epoch(history: Sequence[Epoch]) -> int:
    """Counted from 1. A small dev split often ties, and then the loss decides."""
    merits = [(epoch.accuracy + epoch.macro_f1, -epoch.dev_loss) for epoch in history]
    return merits.index(max(merits)) + 1


class GcnLearner:
    def __init__(self, network: Network, train: Sequence[Input], dev: Sequence[Input]) -> None:
        self.network, self.train, self.dev = network, train, dev
        self.settings = settings = network.settings
        self.history: list[Epoch] = []
        named = [(name, weight) for name, weight in network.named_parameters() if weight.requires_grad]
        self._weights = [weight for _, weight in named]
        self._best = [weight.detach().clone() for weight in self._weights]
        self._averages = [weight.detach().clone() for weight in self._weights] if settings.averaging else []
        self._steps = math.ceil(len(train) / settings.batch_size)

        tuned = [weight for name, weight in named if name.startswith("encoder.tuned.")]
        # The latent graph's gradients are so faint that L2 would wear it down to a uniform one.
        latent = [weight for name, weight in named if name.startswith("latent.")]
        others = [weight for name, weight in named if not name.startswith(("encoder.tuned.", "latent."))]
        groups: list[dict[str, Any]] = [
            {"params": others, "weight_decay": settings.l2},
            {"params": latent},
            {"params": tuned},
        ]
        self._optimizer = torch.optim.Adam(groups, fused=True)

        device = self._weights[0].device
        polarities = [each.example.item.polarity or "" for each in train]
        labels = torch.tensor([POLARITIES.index(polarity) for polarity in polarities])
        rarity = labels.bincount(minlength=len(POLARITIES)).clamp_min(1) ** -float(settings.balance)
        self._class_weights = (rarity / rarity[labels].mean()).to(device)
        self._labels = labels

    def learn(
        self, checkpoint: Path | None = None, watcher: Watcher | None = None, probe: Probe | None = None
    ) -> None:
        """Leave the network with the weights of its best epoch."""
        if checkpoint is not None and checkpoint.exists():
            self._restore(checkpoint)
            log.info("Resuming after epoch %d, from %s", len(self.history), checkpoint)
        while not self._finished():
            self._record(self.run_epoch(watcher), probe)
            if checkpoint is not None and not self._finished():
                write_checkpoint(checkpoint, self._state(), self.history)
        _copy(self._best, self._weights)

    def run_epoch(self, watcher: Watcher | None = None) -> float:
        """Chance depends only on the seed and the epoch, so a resumed run goes as an unbroken one."""
        number, total = len(self.history) + 1, 0.0
        chance = np.random.default_rng([self.settings.seed, number])
        torch.manual_seed(int(chance.integers(2**63)))
        self.network.train()
        batches = batches_by_size([each.size for each in self.train], self.settings.batch_size, chance)
        for done, batch in enumerate(batches, 1):
            total += self._step(batch, (number - 1) * self._steps + done) * len(batch)
            if watcher:
                watcher(f"epoch {number}", done, len(batches))
        return total / len(self.train)

    def loss(self, batch: list[int], logits: Tensor) -> Tensor:
        labels = sent_to(logits.device, self._labels[batch])
        return nn.functional.cross_entropy(logits, labels, self._class_weights, reduction="none").mean()

    def _step(self, batch: list[int], step: int) -> float:
        settings, pace = self.settings, 1.0
        if settings.pretrained:
            last = settings.epochs * self._steps
            pace = min(step / (_WARM_UP * last), (last + 1 - step) / ((1 - _WARM_UP) * last), 1)
        rate = settings.learning_rate
        rates = (
            rate,
            min(rate, _LARGEST_KUMA_RATE) if settings.arch == "kuma" else rate,
            settings.encoder_rate,
        )
        for group, full_rate in zip(self._optimizer.param_groups, rates, strict=True):
            group["lr"] = full_rate * pace

        self._optimizer.zero_grad()
        loss = backpropagate(self.network, [self.train[index] for index in batch], partial(self.loss, batch))
        if not nn.utils.clip_grad_norm_(self._weights, _LARGEST_GRADIENT, foreach=True).isfinite():
            raise TrainingError("training diverged; try a smaller learning_rate")
        self._optimizer.step()
        if self._averages:
            share = 1 / max(min(step / 2, settings.averaging * self._steps), 1)
            for average, weight in zip(self._averages, self._weights, strict=True):
                average.lerp_(weight.detach(), share)
        return loss

    def _record(self, loss: float, probe: Probe | None = None) -> None:
        with self._averaged():
            if probe:
                probe(self.network)
            predictions = infer(self.network, self.dev)
            shares = [each.probabilities[each.example.item.polarity or ""] for each in predictions]
            dev_loss = float(-np.log(np.maximum(shares, 1e-12)).mean())
            accuracy, macro_f1, *_ = score_predictions(predictions)
            self.history.append(Epoch(loss, dev_loss, accuracy, macro_f1))
            if best_epoch(self.history) == len(self.history):
                _copy(self._weights, self._best)
        log.info(
            "epoch %d/%d  loss %.4f  dev loss %.4f  accuracy %.2f  macro-F1 %.2f",
            *(len(self.history), self.settings.epochs, *self.history[-1]),
        )

    def _finished(self) -> bool:
        done = len(self.history)
        stale = done - best_epoch(self.history) if done else 0
        has_begun = done * self._steps >= _LEAST_STEPS
        return done >= self.settings.epochs or (stale >= self.settings.patience and has_begun)

    @contextmanager
    def _averaged(self) -> Iterator[None]:
        current = [weight.detach().clone() for weight in self._weights] if self._averages else []
        _copy(self._averages, self._weights)
        yield
        _copy(current, self._weights)

    def _state(self) -> list[Tensor]:
        """Every tensor that learning changes, in a fixed order."""
        moments = []
        for weight in self._weights:
            state = self._optimizer.state[weight]
            if not state:
                state["step"] = weight.new_zeros(())
                state["exp_avg"], state["exp_avg_sq"] = torch.zeros_like(weight), torch.zeros_like(weight)
            moments += [state["step"], state["exp_avg"], state["exp_avg_sq"]]
        return [*self._weights, *self._best, *self._averages, *moments]

    def _restore(self, checkpoint: Path) -> None:
        state = self._state()
        saved, history = read_checkpoint(checkpoint, state)
        _copy(saved, state)
        self.history = [Epoch(*epoch) for epoch in history]


def backpropagate(network: Network, inputs: Sequence[Input], loss_of: Callable[[Tensor], Tensor]) -> float:
    """Adds the gradients of the loss, which it returns, and of the loss under the worst small shift.

    That is adversarial training on word vectors (Miyato, Dai and Goodfellow 2017).
    """
    sizes, length, shift = [each.size for each in inputs], network.settings.adversary, None
    if length and isinstance(network.encoder, BiLstm):
        shift = network.classifier.weight.new_zeros(sum(sizes), network.encoder.vector_size).requires_grad_()
    output = network(inputs, shift)
    loss = loss_of(output.logits)
    loss.backward()
    if shift is not None and shift.grad is not None:
        # A new latent graph would cost more than all the rest of the second pass.
        latent = None if output.latent is None else output.latent.detach()
        loss_of(network(inputs, worst_shift(shift.grad, sizes, length), latent).logits).backward()
    return loss.item()


def worst_shift(gradient: Tensor, sizes: list[int], length: float) -> Tensor:
    """The gradient by each post's word vectors, scaled to `length`. The posts lie end to end."""
    posts = sent_to(gradient.device, torch.from_numpy(np.repeat(np.arange(len(sizes)), sizes)))
    norms = gradient.new_zeros(len(sizes)).index_add_(0, posts, gradient.square().sum(1)).sqrt()
    return gradient * (length / norms.clamp_min(1e-12))[posts, None]


def _copy(sources: Sequence[Tensor], targets: Sequence[Tensor]) -> None:
    for source, target in zip(sources, targets, strict=False):
        target.detach().copy_(source.detach())
