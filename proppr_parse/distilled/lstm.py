"""A BiLSTM over whole numbers up to 127, with the weights of one that PyTorch trained.

A sentence gets the same numbers in any batch.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.distilled.packed import LARGEST, PackedArrays
from proppr_parse.distilled.product import Product, multiply, whole_tiles
from proppr_parse.support.jit import inline, kernel
from proppr_parse.trees.batching import in_batches

_SIDES = ("", "_reverse")
_ROWS_AT_ONCE = 500  # whose gates stay in the processor's cache

_ONE, _HALF, _HALF_RANGE = np.float32(1), np.float32(0.5), np.float32(LARGEST / 2)
# Lambert's continued fraction for tanh, cut after nine terms. It reaches 1 just beyond `_FLAT`.
_ABOVE = tuple(map(np.float32, (990, 135135, 4729725, 34459425)))
_BELOW = tuple(map(np.float32, (45, 13860, 945945, 16216200, 34459425)))
_FLAT = np.float32(6.29)


class ArrayBiLstm:
    """Its inputs have `width` numbers, and each direction's state has `size`."""

    def __init__(self, weights: PackedArrays, width: int, size: int, layers: int) -> None:
        self._size = size
        self._layers = [_Layer(weights, n, 2 * size if n else width, size) for n in range(layers)]

    def run(self, states: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """`states` has the rows of sequences of these sizes, end to end."""
        outputs, starts = np.empty((len(states), 2 * self._size), np.int16), np.cumsum(sizes) - sizes
        longest_first = np.argsort(-sizes, kind="stable").tolist()
        for group in in_batches(longest_first, _ROWS_AT_ONCE, sizes.tolist().__getitem__):
            ends = np.cumsum(sizes[group], dtype=np.int64)
            rows = np.arange(ends[-1]) + (starts[group] + sizes[group] - ends).repeat(sizes[group])
            own = whole_tiles(len(rows), states.shape[1], np.int16)
            own[: len(rows)] = states[rows]
            for layer in self._layers:
                own = layer.run(own, np.concatenate([[0], ends]))
            outputs[rows] = own[: len(rows)]
        return outputs


class _Layer:
    def __init__(self, weights: PackedArrays, number: int, width: int, size: int) -> None:
        # sigmoid(x) is (1 + tanh(x / 2)) / 2, so one tanh serves all gates. Their order is PyTorch's.
        factors = np.repeat(np.array([0.5, 0.5, 1, 0.5], np.float32), size)

        def product(name: str, width: int) -> Product:
            names = (f"lstm.weight_{name}_l{number}{side}" for side in _SIDES)
            return Product([weights.matrix(each, (4 * size, width)) for each in names], factors)

        def bias(name: str) -> np.ndarray:
            return np.stack([weights.floats(f"lstm.bias_{name}_l{number}{s}", (4 * size,)) for s in _SIDES])

        self._size = size
        self._input, self._recurrent = product("ih", width), product("hh", size)
        self._bias = (bias("ih") + bias("hh")) * factors

    def run(self, states: np.ndarray, edges: np.ndarray) -> np.ndarray:
        """Sequence `s` has the rows `edges[s]:edges[s + 1]`, and the longest comes first."""
        size, count, columns = self._size, len(edges) - 1, self._input.scales.shape[1]
        outputs, given = (
            whole_tiles(len(states), 2 * size, np.int16),
            whole_tiles(len(states), columns, np.float32),
        )
        gates = whole_tiles(count, columns, np.float32)
        for side, bias in enumerate(self._bias):
            multiply(states, len(states), self._input.panels[side], self._input.scales[side], given)
            hidden, cells = np.zeros((len(gates), size), np.int16), np.zeros((count, size), np.float32)
            recurrent = self._recurrent.panels[side], self._recurrent.scales[side]
            _recur(given, edges, side, *recurrent, bias, hidden, cells, gates, outputs)
        return outputs


@inline
def _tanh(x: np.float32) -> np.float32:
    """Within 0.00001. Unlike the library's, it is compiled to vector instructions."""
    x = min(max(x, -_FLAT), _FLAT)
    square = x * x
    above = (((square + _ABOVE[0]) * square + _ABOVE[1]) * square + _ABOVE[2]) * square + _ABOVE[3]
    below = (((_BELOW[0] * square + _BELOW[1]) * square + _BELOW[2]) * square + _BELOW[3]) * square + _BELOW[
        4
    ]
    return x * above / below


@kernel
def _recur(
    given: np.ndarray,
    edges: np.ndarray,
    side: int,
    panels: np.ndarray,
    scales: np.ndarray,
    bias: np.ndarray,
    hidden: np.ndarray,
    cells: np.ndarray,
    gates: np.ndarray,
    outputs: np.ndarray,
) -> None:
    """One direction. A step takes one place of every sequence that is long enough."""
    active, size = len(cells), np.uint64(cells.shape[1])
    for step in range(edges[1]):
        while edges[active] - edges[active - 1] <= step:
            active -= 1
        multiply(hidden, active, panels, scales, gates)
        for own in range(active):
            row = edges[own + 1] - 1 - step if side else edges[own] + step
            for gate in range(len(bias)):
                gates[own, gate] = _tanh(gates[own, gate] + given[row, gate] + bias[gate])
            for unit in range(size):
                entering, kept = gates[own, unit] + _ONE, gates[own, unit + size] + _ONE
                new, shown = gates[own, unit + size + size], gates[own, unit + size + size + size] + _ONE
                cells[own, unit] = cell = (cells[own, unit] * kept + new * entering) * _HALF
                hidden[own, unit] = np.int32(np.rint(_tanh(cell) * shown * _HALF_RANGE))
            for unit in range(size):
                outputs[row, unit + size * np.uint64(side)] = hidden[own, unit]
