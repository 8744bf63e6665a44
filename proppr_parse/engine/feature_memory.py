"""What a learner keeps of each feature between chunks of an endless stream, in bounded memory."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.support.jit import int64, kernel

_KEPT_WHEN_FULL = 0.7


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

    def update(self, rows: np.ndarray, values: np.ndarray, squares: np.ndarray) -> None:
        known = rows >= 0
        self._values[rows[known]], self._squares[rows[known]] = values[known], squares[known]

    def add(self, keys: np.ndarray, values: np.ndarray, squares: np.ndarray, names: np.ndarray) -> None:
        """Take in features that were learned elsewhere. Rows that were found before are no longer valid."""
        if self._count + len(keys) > len(self._keys):
            ranks = np.concatenate([importance(self.values, self.squares), importance(values, squares)])
            old, new = np.split(strongest(ranks, int(_KEPT_WHEN_FULL * len(self._keys))), [self._count])
            self._keep(old)
            keys, values, squares, names = keys[new], values[new], squares[new], names[new]
        rows = self._append(keys)
        self._values[rows], self._squares[rows], self._names[rows] = values, squares, names

    def admit(self, keys: np.ndarray) -> None:
        """Give each key a row, of zeros if it is new. Keys may repeat; the distinct ones must fit."""
        rows = self.find(keys)
        new = np.unique(keys[rows < 0])
        if self._count + len(new) > len(self._keys):
            ranks = importance(self.values, self.squares)
            ranks[rows[rows >= 0]] = np.inf
            self._keep(
                strongest(
                    ranks, max(int(_KEPT_WHEN_FULL * len(self._keys)) - len(new), np.isinf(ranks).sum())
                )
            )
        added = self._append(new)
        self._values[added] = self._squares[added] = 0

    def _keep(self, kept: np.ndarray) -> None:
        rows = np.flatnonzero(kept)
        for array in (self._keys, self._values, self._squares, self._names):
            array[: len(rows)] = array[rows]
        self._count = len(rows)
        self._index()

    def _append(self, keys: np.ndarray) -> slice:
        rows = slice(self._count, self._count + len(keys))
        self._keys[rows], self._count = keys, rows.stop
        if 4 * self._count > len(self._table):
            self._index()
        else:
            _enter(self._table, self.keys, rows.start)
        return rows

    def _index(self) -> None:
        self._table = hashing.make_table(self.keys, np.arange(self._count))


def importance(values: np.ndarray, squares: np.ndarray) -> np.ndarray:
    """How much the loss would miss each row: a weight counts for more where much has pulled on it.

    This is the saliency of LeCun, Denker and Solla (1989), with squared gradients for the curvature.
    """
    return np.einsum("ij,ij,ij->i", values, values, squares)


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
