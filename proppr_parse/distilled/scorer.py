"""The distilled scorer without PyTorch. `neural.recurrent` is its twin in PyTorch, which trains it."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from proppr_parse.distilled.features import SLOTS, feature_keys
from proppr_parse.distilled.lstm import ArrayBiLstm
from proppr_parse.distilled.packed import PackedWeights, require
from proppr_parse.distilled.product import Product
from proppr_parse.distilled.readout import read_out, readout_shapes
from proppr_parse.parser.batches import BATCH_SIZE
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

LAYERS, HIDDEN, SLOT_WIDTH = 3, 128, 48
WIDTH = SLOTS * SLOT_WIDTH

_TOKENS_AT_ONCE = 2000  # bounds memory


class DistilledWeights(PackedWeights):
    kind, format_version = "distilled", 1

    def load(self) -> DistilledScorer:
        return DistilledScorer(self)


def rows_of(keys: np.ndarray, known: np.ndarray) -> np.ndarray:
    """Each key's row of the embedding, where row 0 serves all that the sorted `known` lack."""
    places = np.minimum(known.searchsorted(keys), len(known) - 1)
    return np.where(known[places] == keys, places + 1, 0)


class DistilledScorer:
    batch_size = BATCH_SIZE

    def __init__(self, weights: DistilledWeights) -> None:
        self._tags = weights.tags
        count = np.size(weights.packed.get("keys", ()))
        self._keys = weights.array("keys", np.uint32, (count,))
        require(count > 0, "vocabulary")
        self._embedding = weights.array("embedding", np.int8, (count + 1, SLOT_WIDTH))
        self._lstm = ArrayBiLstm(weights, WIDTH, HIDDEN, LAYERS)
        shapes = readout_shapes(2 * HIDDEN, len(weights.tags), len(weights.labels))
        self._roles = Product([weights.matrix("roles.weight", shapes.pop("roles.weight"))])
        self._readout = {name: weights.floats(name, shape) for name, shape in shapes.items()}

    def read(self, sentences: Sequence[Sentence], tagset: str) -> ScorerReading:
        batches = in_batches(sentences, _TOKENS_AT_ONCE)
        return read_out((own for batch in batches for own in self.roles(batch)), self._readout, self._tags)

    def roles(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        sizes = np.array([len(sentence.tokens) + 1 for sentence in sentences])
        states = self._embedding[rows_of(feature_keys(sentences), self._keys)].reshape(-1, WIDTH)
        states = self._lstm.run(states, sizes)
        roles = self._roles.of(states)[0] + self._readout["roles.bias"]
        return np.split(roles, np.cumsum(sizes)[:-1])
