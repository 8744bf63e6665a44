"""Products of whole numbers up to 127. Their sums are exact, so a row gets the same result in any batch."""

from __future__ import annotations

import math

import numpy as np

from proppr_parse.distilled import tiles
from proppr_parse.distilled.packed import LARGEST
from proppr_parse.support.jit import kernel


class Product:
    """Some matrices of an even width, side by side in a first dimension."""

    def __init__(self, matrices: list[tuple[np.ndarray, np.ndarray]], factors: np.ndarray | int = 1) -> None:
        self._outputs, self._width = matrices[0][0].shape
        padding = -self._outputs % tiles.COLUMNS
        integers = np.pad([integers for integers, _ in matrices], ((0, 0), (0, padding), (0, 0)))
        panels = integers.reshape(len(matrices), -1, tiles.COLUMNS, self._width // 2, 2).swapaxes(2, 3)
        self.panels = _aligned(panels.shape, np.int16)
        self.panels[:] = panels
        scales = [scales * factors / LARGEST for _, scales in matrices]
        self.scales = np.pad(scales, ((0, 0), (0, padding))).astype(np.float32)

    def of(self, rows: np.ndarray) -> np.ndarray:
        padded = whole_tiles(len(rows), self._width, np.int16)
        padded[: len(rows)] = rows
        products = _aligned((len(self.panels), len(padded), self.scales.shape[1]), np.float32)
        for panels, scales, own in zip(self.panels, self.scales, products, strict=True):
            multiply(padded, len(rows), panels, scales, own)
        return products[:, : len(rows), : self._outputs]


def whole_tiles(rows: int, columns: int, dtype: type) -> np.ndarray:
    """An empty matrix with the spare rows that `multiply` reads or writes."""
    return _aligned((rows + -rows % tiles.ROWS, columns), dtype)


def _aligned(shape: tuple[int, ...], dtype: type) -> np.ndarray:
    """A vector that straddles two cache lines takes twice as long to read."""
    size = math.prod(shape) * np.dtype(dtype).itemsize
    room = np.empty(size + 64, np.uint8)
    start = -room.ctypes.data % 64
    return room[start : start + size].view(dtype).reshape(shape)


@kernel
def multiply(
    rows: np.ndarray, count: int, panels: np.ndarray, scales: np.ndarray, products: np.ndarray
) -> None:
    for panel in range(len(panels)):
        for row in range(0, count, tiles.ROWS):
            tiles.multiply_tile(rows, panels[panel], scales, products, row, panel * tiles.COLUMNS)
