"""What a learner keeps of each feature between chunks of an endless stream, in bounded memory."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.support.jit import int64, kernel

_KEPT_WHEN_FULL = 0.8


class FeatureMemory:
    """A weight and AdaGrad's sum of squares for each key and column, and a row of `names` if wanted.

    When more than `capacity` features ask for room, the least important are forgotten.
    """

    def __init__(self, capacity: int, columns: int = 1, name_width: int = 0) -> None:
        # Zeros take memory only as they are written.
        self._keys = np.zeros(capacity, np.uint64)
        self._values, self._squares = np.zeros((2, capacity, columns), np.float32)
        self._names = np.zeros((capacity, name_width), np.int32)
        self._count = 0
        self._index()

    def __len__(self) -> int:
        return self._count

    @property
    def keys(self) -> np.ndarray:
        return self._keys[: self._count]

    @property
    def values(self) -> np.ndarray:
        return self._values[: self._count]

    @property
    def squares(self) -> np.ndarray:
        return self._squares[: self._count]

    @property
    def names(self) -> np.ndarray:
        return self._names[: self._count]

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each key, or -1. Keys must be well mixed in their high bits, and not 0."""
        rows = np.empty(len(keys), np.int64)
        _find(self._table, hashing.kernel_array(keys, np.uint64), rows)
        return rows

    def recall(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """Copies of the values and the squares, with zeros for row -1."""
        values, squares, unknown = self._values[rows], self._squares[rows], rows < 0
        values[unknown] = squares[unknown] = 0
        return values, squares

    def update(self, rows: np.ndarray, values: np.ndarray, squares: np.ndarray) -> None:
        known = rows >= 0
        self._values[rows[known]], self._squares[rows[known]] = values[known], squares[known]

    def add(
        self, keys: np.ndarray, values: np.ndarray, squares: np.ndarray, names: np.ndarray | None = None
    ) -> None:
        """Take in new features. Rows that were found before are no longer valid."""
        new = [keys, values, squares, np.zeros((len(keys), 0), np.int32) if names is None else names]
        arrays = [self._keys, self._values, self._squares, self._names]
        is_full = self._count + len(keys) > len(self._keys)
        if is_full:
            ranks = np.concatenate([importance(self.values, self.squares), importance(values, squares)])
            kept = strongest(ranks, int(_KEPT_WHEN_FULL * len(self._keys)))
            old = np.flatnonzero(kept[: self._count])
            new = [part[kept[self._count :]] for part in new]
            for array in arrays:
                array[: len(old)] = array[old]
            self._count = len(old)
        first, self._count = self._count, self._count + len(new[0])
        for array, part in zip(arrays, new, strict=True):
            array[first : self._count] = part
        if is_full or 4 * self._count > len(self._table):
            self._index()
        else:
            _enter(self._table, self.keys, first)

    def _index(self) -> None:
        self._table = hashing.make_table(self.keys, np.arange(self._count))


def importance(values: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """How much the loss would miss each row: a weight counts for more where much has pulled on it.

    This is the saliency of LeCun, Denker and Solla (1989), with squared gradients for the curvature.
    """
    return (values * values * squares).sum(axis=1)


def strongest(ranks: np.ndarray, count: int) -> np.ndarray:
    """A mask of the `count` highest. Of equals, the first are taken."""
    if count >= len(ranks):
        return np.ones(len(ranks), np.bool_)
    least = np.partition(ranks, -count - 1)[-count - 1]
    kept = ranks > least
    kept[np.flatnonzero(ranks == least)[: count - kept.sum()]] = True
    return kept


@kernel
def _find(table: np.ndarray, keys: np.ndarray, rows: np.ndarray) -> None:
    for entry in range(len(keys)):
        hashing.fetch(table, keys[min(entry + 16, len(keys) - 1)])
        cell = hashing.locate(table, keys[entry])
        rows[entry] = int64(table[cell + 1]) if table[cell] else -1


@kernel
def _enter(table: np.ndarray, keys: np.ndarray, first: int) -> None:
    for row in range(first, len(keys)):
        cell = hashing.locate(table, keys[row])
        table[cell], table[cell + 1] = keys[row], row
