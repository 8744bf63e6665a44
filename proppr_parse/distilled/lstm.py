"""A BiLSTM in NumPy, with the weights of one that PyTorch trained.

Weights and activations are whole numbers up to 127, so each sum of their products is exact in 32-bit floats.
A sentence therefore gets the same numbers in any batch, however the matrix library orders its sums.
"""

from __future__ import annotations

from itertools import pairwise

import numpy as np

from proppr_parse.distilled.packed import LARGEST, PackedArrays

_SIDES = ("", "_reverse")


class ArrayBiLstm:
    """Its inputs have `width` numbers, and each direction's state has `size`."""

    def __init__(self, weights: PackedArrays, width: int, size: int, layers: int) -> None:
        self._layers = [_Layer(weights, n, 2 * size if n else width, size) for n in range(layers)]

    def run(self, states: np.ndarray, sizes: np.ndarray) -> np.ndarray:
        """`states` has the rows of sequences of these sizes, end to end."""
        steps = _steps(sizes)
        for layer in self._layers:
            states = layer.run(states, *steps)
        return states


def _steps(sizes: np.ndarray) -> tuple[np.ndarray, list[int]]:
    """The rows in the order that each direction reads them, and where each step's rows start.

    A step takes one place of every sentence that is long enough, the longest first.
    """
    longest_first = np.argsort(-sizes, kind="stable")
    steps, ranks = np.nonzero(np.arange(sizes.max())[:, None] < sizes[longest_first])
    ends = np.cumsum(sizes)[longest_first[ranks]]
    order = np.stack([ends - sizes[longest_first[ranks]] + steps, ends - 1 - steps])
    return order, steps.searchsorted(np.arange(sizes.max() + 1)).tolist()


class Product:
    """Some matrices, side by side in a first dimension."""

    def __init__(self, matrices: list[tuple[np.ndarray, np.ndarray]], factors: np.ndarray | int = 1) -> None:
        self._integers = np.ascontiguousarray([integers.T for integers, _ in matrices], np.float32)
        self._scales = np.stack([scales * factors / LARGEST for _, scales in matrices])[:, None]

    def of(self, rows: np.ndarray) -> np.ndarray:
        product = rows @ self._integers
        product *= self._scales
        return product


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
        self._bias = ((bias("ih") + bias("hh")) * factors)[:, None]

    def run(self, states: np.ndarray, order: np.ndarray, starts: list[int]) -> np.ndarray:
        """Both directions at once, as the first dimension of each array."""
        size, all_gates = self._size, self._input.of(states[order])
        outputs = np.empty((2, len(states), size), np.float32)
        hidden, cells = np.zeros((2, 2, starts[1], size), np.float32)
        for start, stop in pairwise(starts):
            gates = self._recurrent.of(hidden[:, : stop - start])
            gates += all_gates[:, start:stop]
            gates += self._bias
            np.tanh(gates, out=gates)
            entering, kept, new, shown = (gates[..., at : at + size] for at in range(0, 4 * size, size))
            cells = (cells[:, : stop - start] * (kept + 1) + new * (entering + 1)) / 2
            hidden = np.rint(np.tanh(cells) * (shown + 1) * (LARGEST / 2), out=outputs[:, start:stop])
        joined = np.empty((len(states), 2 * size), np.float32)
        joined[order[0], :size], joined[order[1], size:] = outputs
        return joined
