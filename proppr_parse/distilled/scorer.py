"""A BiLSTM in NumPy. `neural.recurrent` is its twin in PyTorch, which trains it.

Weights and activations are whole numbers up to 127, so each sum of their products is exact in 32-bit floats.
A sentence therefore gets the same numbers in any batch, however the matrix library orders its sums.
"""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from proppr_parse.distilled.features import SLOTS, feature_keys
from proppr_parse.distilled.packed import LARGEST, PackedWeights, require
from proppr_parse.distilled.readout import read_out, readout_shapes
from proppr_parse.parser.batches import BATCH_SIZE
from proppr_parse.parser.scorer import Reading
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

LAYERS, WIDTH = 3, 384
HIDDEN, SLOT_WIDTH = WIDTH // 2, WIDTH // SLOTS

_SIDES = ("", "_reverse")
_TOKENS_AT_ONCE = 4000  # bounds memory
# sigmoid(x) is (1 + tanh(x / 2)) / 2, so one tanh serves all gates. Their order is PyTorch's.
_GATE_FACTORS = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), HIDDEN)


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
        self._layers = [_Layer(weights, number) for number in range(LAYERS)]
        shapes = readout_shapes(WIDTH, len(weights.tags), len(weights.labels))
        self._roles = _Product([weights.matrix("roles.weight", shapes.pop("roles.weight"))])
        self._readout = {name: weights.floats(name, shape) for name, shape in shapes.items()}

    def read(self, sentences: Sequence[Sentence], tagset: str) -> Reading:
        batches = in_batches(sentences, _TOKENS_AT_ONCE)
        return read_out((own for batch in batches for own in self.roles(batch)), self._readout, self._tags)

    def roles(self, sentences: Sequence[Sentence]) -> list[np.ndarray]:
        sizes = np.array([len(sentence.tokens) + 1 for sentence in sentences])
        states = self._embedding[rows_of(feature_keys(sentences), self._keys)].reshape(-1, WIDTH)
        states, steps = states.astype(np.float32), _steps(sizes)
        for layer in self._layers:
            states = layer.run(states, *steps)
        roles = self._roles.of(states)[0] + self._readout["roles.bias"]
        return np.split(roles, np.cumsum(sizes)[:-1])


def _steps(sizes: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The rows in the order that each direction reads them, and where each step's rows start.

    A step takes one place of every sentence that is long enough, the longest first.
    """
    longest_first = np.argsort(-sizes, kind="stable")
    steps, ranks = np.nonzero(np.arange(sizes.max())[:, None] < sizes[longest_first])
    ends = np.cumsum(sizes)[longest_first[ranks]]
    order = np.stack([ends - sizes[longest_first[ranks]] + steps, ends - 1 - steps])
    return order, steps.searchsorted(np.arange(sizes.max() + 1)).tolist()


class _Product:
    """Some matrices, side by side in a first dimension."""

    def __init__(self, matrices: list[tuple[np.ndarray, np.ndarray]], factors: np.ndarray | int = 1) -> None:
        self._integers = np.ascontiguousarray([integers.T for integers, _ in matrices], np.float32)
        self._scales = np.stack([scales * factors / LARGEST for _, scales in matrices])[:, None]

    def of(self, rows: np.ndarray) -> np.ndarray:
        product = rows @ self._integers
        product *= self._scales
        return product


class _Layer:
    def __init__(self, weights: DistilledWeights, number: int) -> None:
        def product(name: str, width: int) -> _Product:
            names = (f"lstm.weight_{name}_l{number}{side}" for side in _SIDES)
            return _Product([weights.matrix(each, (4 * HIDDEN, width)) for each in names], _GATE_FACTORS)

        def bias(name: str) -> np.ndarray:
            return np.stack([weights.floats(f"lstm.bias_{name}_l{number}{s}", (4 * HIDDEN,)) for s in _SIDES])

        self._input, self._recurrent = product("ih", WIDTH), product("hh", HIDDEN)
        self._bias = ((bias("ih") + bias("hh")) * _GATE_FACTORS)[:, None]

    def run(self, states: np.ndarray, order: np.ndarray, starts: list[int]) -> np.ndarray:
        """Both directions at once, as the first dimension of each array."""
        all_gates = self._input.of(states[order])
        outputs = np.empty((2, len(states), HIDDEN), np.float32)
        hidden, cells = np.zeros((2, 2, starts[1], HIDDEN), np.float32)
        for start, stop in pairwise(starts):
            gates = self._recurrent.of(hidden[:, : stop - start])
            gates += all_gates[:, start:stop]
            gates += self._bias
            np.tanh(gates, out=gates)
            entering, kept, new, shown = (gates[..., at : at + HIDDEN] for at in range(0, 4 * HIDDEN, HIDDEN))
            cells = (cells[:, : stop - start] * (kept + 1) + new * (entering + 1)) / 2
            hidden = np.rint(np.tanh(cells) * (shown + 1) * (LARGEST / 2), out=outputs[:, start:stop])
        joined = np.empty_like(states)
        joined[order[0], :HIDDEN], joined[order[1], HIDDEN:] = outputs
        return joined
