"""Trains the small scorer that `distilled.scorer` runs."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import torch
from torch import Tensor, nn

from proppr_parse.distilled.features import WORD_SLOTS, feature_keys
from proppr_parse.distilled.packed import LARGEST, pack
from proppr_parse.distilled.scorer import HIDDEN, LAYERS, SLOT_WIDTH, WIDTH, DistilledWeights, rows_of
from proppr_parse.encoders.device import best_device
from proppr_parse.neural.both_ways import BothWays
from proppr_parse.neural.joint_training import EncodedTrees, fit, repeatably
from proppr_parse.neural.objective import JointNetwork, padded_rows
from proppr_parse.parser.scorer import Corpus, Report, Trained
from proppr_parse.parser.settings import Settings
from proppr_parse.trees.sentence import Sentence

_RATE, _STEPS, _ROOM = 4e-3, 400, 8000
_DROPOUT, _WORD_DROPOUT, _SLOT_DROPOUT = 0.15, 0.2, 0.02
_LEAST_USES, _MOST_FEATURES = 3, 110_000


class RecurrentNetwork(JointNetwork):
    """Its input is a sentence's rows of the embedding, by place and slot."""

    def __init__(self, features: int, tags: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__(2 * HIDDEN, tags, labels)
        self.embedding = nn.Embedding(features + 1, SLOT_WIDTH)
        self.lstm = BothWays(WIDTH, HIDDEN, LAYERS, _DROPOUT)
        nn.init.normal_(self.embedding.weight, std=0.3)

    def states(self, inputs: Sequence[np.ndarray]) -> Tensor:
        rows = padded_rows(inputs, 0, self.device)
        if self.training:  # a hidden word teaches the network to read one that it has never met
            rows[..., :WORD_SLOTS] *= torch.rand(*rows.shape[:2], 1, device=self.device) >= _WORD_DROPOUT
            rows *= torch.rand(rows.shape, device=self.device) >= _SLOT_DROPOUT
        return self.lstm(self.embedding(rows).tanh().flatten(2), [len(each) for each in inputs])

    def packed(self, keys: np.ndarray) -> dict[str, np.ndarray]:
        tensors = {name: weight for name, weight in self.state_dict().items() if not name.startswith("lstm.")}
        tensors |= {f"lstm.{name}": weight for name, weight in self.lstm.as_one_lstm().items()}
        weights = {name: weight.cpu().numpy() for name, weight in tensors.items()}
        embedding = np.rint(np.tanh(weights.pop("embedding.weight")) * LARGEST).astype(np.int8)
        return pack(weights) | {"keys": keys, "embedding": embedding}


def train_distilled(corpus: Corpus, settings: Settings, jobs: int | None, report: Report) -> Trained:
    trees = EncodedTrees(corpus, settings.tags, _keys_of_each)
    keys = _common_keys([tree.input for tree in (*trees.gold, *trees.silver)])
    for tree in (*trees.gold, *trees.dev, *trees.silver):
        tree.input[:] = rows_of(tree.input, keys)
    with repeatably(settings):
        network = RecurrentNetwork(len(keys), trees.tags, trees.labels).to(best_device())
        readings = fit(
            network,
            trees,
            [{"params": network.parameters(), "lr": _RATE}],
            trees.room(_STEPS, _ROOM),
            settings,
            report,
        )
    return Trained(
        DistilledWeights(settings.tags, trees.tags, trees.labels, {}, network.packed(keys)), readings
    )


def _keys_of_each(sentences: list[Sentence]) -> list[np.ndarray]:
    return np.split(feature_keys(sentences), np.cumsum([len(each.tokens) + 1 for each in sentences])[:-1])


def _common_keys(inputs: list[np.ndarray]) -> np.ndarray:
    keys, uses = np.unique(np.concatenate(inputs), return_counts=True)
    commonest = np.argsort(-uses, kind="stable")[:_MOST_FEATURES]
    return np.sort(keys[commonest[uses[commonest] >= _LEAST_USES]])
