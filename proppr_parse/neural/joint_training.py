"""The training that tuned and distilled scorers share."""

from __future__ import annotations

import logging
import math
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NamedTuple

import numpy as np
import torch
from torch import Tensor

from proppr_parse.encoders.batches import batches_within
from proppr_parse.encoders.device import has_bfloat16, seeded
from proppr_parse.encoders.threads import one_thread
from proppr_parse.neural.objective import UNKNOWN, JointNetwork
from proppr_parse.neural.scorer import tags_of
from proppr_parse.parser.examples import gold_label
from proppr_parse.parser.scorer import Corpus, Report, ScorerReading
from proppr_parse.parser.settings import Settings
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.folds import hold_out
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_WARM_UP = 0.05
_CLOSING = 0.2  # the last share of the epochs, which also learn from the held-out trees
_LEAST_GOLD_SHARE = 0.12  # gold trees are repeated until they are this much of an epoch
_MOST_REPEATS = 10
_LEAST_ROOM = 100
_READING_BATCH = 20_000


class TrainingTree(NamedTuple):
    input: Any
    answers: np.ndarray


class EncodedTrees:
    """A corpus as a network's inputs. Silver sentences are not kept."""

    def __init__(self, corpus: Corpus, tagset: str, prepare: Callable[[list[Sentence]], list[Any]]) -> None:
        tokens = [token for sentence in corpus.train for token in sentence.tokens]
        tags = {tag for sentence in corpus.train for tag in tags_of(sentence, tagset)} - {"_"}
        self.tags, self.labels = tuple(sorted(tags)), tuple(sorted(set(map(gold_label, tokens)) - {"_"}))
        if len(corpus.train) < 2 or not tags:
            raise TrainingError("an encoder needs at least two training trees, with tags")
        self._tagset, self._prepare = tagset, prepare
        self.gold, self.dev, self.silver = map(self._trees, (corpus.train, corpus.dev, corpus.silver))
        # A tree may be listed twice to count more, and must then be held out both times.
        texts = [tuple(token.form for token in sentence.tokens) for sentence in corpus.train]
        distinct = list(dict.fromkeys(texts))
        held = set(hold_out(distinct)[1] or distinct[-1:])
        self.is_held_out = [text in held for text in texts]

    def room(self, steps: int, most: int) -> int:
        """The words of a batch, for about this many steps in an epoch."""
        return min(max(_words(self.gold + self.silver) // steps, _LEAST_ROOM), most)

    def _trees(self, sentences: Iterable[Sentence]) -> list[TrainingTree]:
        tags, labels = ({name: n for n, name in enumerate(names)} for names in (self.tags, self.labels))
        trees = []
        for batch in in_batches((sentence for sentence in sentences if sentence.tokens), _READING_BATCH):
            for sentence, prepared in zip(batch, self._prepare(batch), strict=True):
                answers = (
                    sentence.checked_heads(),
                    [labels.get(gold_label(token), UNKNOWN) for token in sentence.tokens],
                    [tags.get(tag, UNKNOWN) for tag in tags_of(sentence, self._tagset)],
                )
                trees.append(TrainingTree(prepared, np.array(answers, np.int32).T))
        return trees


@contextmanager
def repeatably(settings: Settings) -> Iterator[None]:
    with seeded(settings.learning.seed), one_thread():
        yield


def fit(
    network: JointNetwork,
    trees: EncodedTrees,
    groups: list[dict[str, Any]],
    room: int,
    settings: Settings,
    report: Report,
    side_loss: Callable[[int, np.random.Generator], Tensor] | None = None,
) -> list[ScorerReading | None]:
    """Train, and give the readings that `Trained` wants. `groups` are the optimizer's, with their top rates.

    `room` is the most words of a batch. `side_loss` is of another task, on a batch of a given size.
    """
    held = [tree for tree, is_held in zip(trees.gold, trees.is_held_out, strict=True) if is_held]
    seen = [tree for tree, is_held in zip(trees.gold, trees.is_held_out, strict=True) if not is_held]
    silver_words, gold_words = _words(trees.silver), _words(trees.gold)
    repeats = min(max(round(_LEAST_GOLD_SHARE * silver_words / gold_words), 1), _MOST_REPEATS)
    epochs, chance = settings.encoder_epochs, np.random.default_rng(settings.learning.seed)
    first_closing = epochs - math.floor(_CLOSING * epochs)
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.02, fused=True)
    top_rates, device = [group["lr"] for group in optimizer.param_groups], network.device
    unseen: Iterator[ScorerReading] = iter(())
    for epoch in range(epochs):
        # The held-out trees come twice, as they have fewer epochs to be learned in.
        due = trees.silver + (seen + held * 2 * (epoch >= first_closing)) * repeats
        batches = batches_within([len(tree.answers) for tree in due], room, chance)
        network.train()
        for number, batch in enumerate(batches):
            done = (epoch + (number + 0.5) / len(batches)) / epochs
            for group, rate in zip(optimizer.param_groups, top_rates, strict=True):
                group["lr"] = rate * min(done / _WARM_UP, (1 - done) / (1 - _WARM_UP))
            with torch.autocast(device.type, torch.bfloat16, enabled=has_bfloat16(device)):
                loss = network.loss(
                    [due[each].input for each in batch], [due[each].answers for each in batch]
                )
                loss = loss + side_loss(room, chance) if side_loss else loss
            optimizer.zero_grad()
            loss.backward()
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0)
            optimizer.step()
            report("scorer", epoch * len(batches) + number + 1, epochs * len(batches))
        network.eval()
        if epoch + 1 == first_closing:
            unseen = iter(_readings(network, held, room))
        dev = _readings(network, trees.dev, room)
        if dev:
            log.info(f"scorer, epoch {epoch + 1}: {_best_head_accuracy(trees.dev, dev):.2f}% of dev heads")
    return [next(unseen) if is_held else None for is_held in trees.is_held_out] + [*dev]


def _readings(network: JointNetwork, trees: Sequence[TrainingTree], room: int) -> list[ScorerReading]:
    lengths = [len(tree.answers) for tree in trees]
    return list(network.read([tree.input for tree in trees], lengths, room).split(np.array(lengths, int)))


def _best_head_accuracy(trees: Sequence[TrainingTree], readings: Sequence[ScorerReading]) -> float:
    arcs = ScorerReading.join(readings).arcs
    right = arcs.score_of(np.concatenate([tree.answers[:, 0] for tree in trees]))
    return 100 * float(np.mean(right == np.maximum.reduceat(arcs.scores, arcs.starts[:-1])))


def _words(trees: Sequence[TrainingTree]) -> int:
    return sum(len(tree.answers) for tree in trees)
