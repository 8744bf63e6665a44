"""The weights of a linear model, looked up by feature key."""

from __future__ import annotations

from functools import cached_property

import numpy as np

from proppr_parse.engine.intrinsics import prefetch
from proppr_parse.support.jit import kernel
from proppr_parse.text.hashing import KeyIndex
from proppr_parse.text.stored import Arrays, checked

# Smaller weights change next to no decision, and zeros cost next to nothing in a compressed file.
_NEGLIGIBLE = 0.01


class Weights:
    """A row of weights for each feature, with a column for each label."""

    def __init__(self, keys: np.ndarray, values: np.ndarray) -> None:
        self._keys, self._given = keys, values

    @cached_property
    def _table(self) -> tuple[KeyIndex, np.ndarray]:
        """Made on first use: given words need no segmenter, and a scorer may do the tagger's work."""
        return KeyIndex(self._keys), self._given.astype(np.float32)

    @classmethod
    def pruned(cls, keys: np.ndarray, values: np.ndarray) -> Weights:
        """Trained weights at the precision of the model file, so that saving them changes no result."""
        values = np.where(np.abs(values) < _NEGLIGIBLE, 0, values).astype(np.float16)
        kept = values.any(axis=1)
        return cls(keys[kept], values[kept])

    def scores(self, features: np.ndarray) -> np.ndarray:
        """For each row of feature keys, the score of each label."""
        index, values = self._table
        return sum_rows(values, index.find(features))

    def to_arrays(self, name: str) -> dict[str, np.ndarray]:
        return {f"{name}_keys": self._keys.copy(), f"{name}_weights": self._given.astype(np.float16)}

    @classmethod
    def from_arrays(cls, arrays: Arrays, name: str, labels: int) -> Weights:
        keys = checked(arrays, f"{name}_keys", np.int32, None)
        return cls(keys, checked(arrays, f"{name}_weights", np.float16, len(keys), labels))


def sum_rows(values: np.ndarray, rows: np.ndarray) -> np.ndarray:
    """For each item, the sum of the `rows` of `values` that it names. Row -1 adds nothing."""
    sums = np.zeros((len(rows), values.shape[1]), np.float32)
    if values.size:
        _sum_rows(values, rows, sums)
    return sums


@kernel
def _sum_rows(values: np.ndarray, rows: np.ndarray, sums: np.ndarray) -> None:
    labels = values.shape[1]
    for item in range(len(rows)):
        total = np.float32(0)
        for template in range(rows.shape[1]):
            row = rows[item, template]
            if labels == 1:
                total += values[row, 0] * np.float32(row >= 0)  # a branch here could not be guessed
                continue
            coming = max(rows[min(item + 2, len(rows) - 1), template], 0) * labels
            prefetch(values, coming)
            prefetch(values, coming + labels // 2)
            prefetch(values, coming + labels - 1)
            if row >= 0:
                for label in range(labels):
                    sums[item, label] += values[row, label]
        sums[item, 0] += total
