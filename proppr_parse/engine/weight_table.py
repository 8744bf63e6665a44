"""The table from feature key to weight, in which proving spends most of its time.

A key belongs to a bucket of four (key, weight) pairs that fills one cache line. All four are compared
at once, since whether a feature is known is a branch that no processor can predict.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing, intrinsics
from proppr_parse.support.jit import inline, kernel

_BUCKET = 8  # words
_INDEX = 0x7FFFFFFF


def make(keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    size = _BUCKET << (len(keys) // 2 + len(keys) // 8).bit_length()
    room = np.zeros(size + _BUCKET, np.uint64)
    table = room[-room.ctypes.data % 64 // 8 :][:size]
    _insert(table, keys, hashing.kernel_array(weights, np.float64).view(np.uint64))
    return table


@inline
def fetch(table: np.ndarray, key: np.uint64) -> None:
    """Start loading the key's bucket, for a `weight_of` that comes soon."""
    intrinsics.prefetch(table, _bucket(table, key))


@inline
def weight_of(table: np.ndarray, key: np.uint64, default: float) -> float:
    first = _bucket(table, key)
    while True:
        cell = (
            first
            + 2 * (table[first + 2] == key)
            + 4 * (table[first + 4] == key)
            + 6 * (table[first + 6] == key)
        )
        found = table[cell] == key
        # Only a full bucket can have passed the key on to the next.
        if not table[first + 6] * np.uint64(1 - found):
            return float(found * np.uint64(table[cell + 1]).view(np.float64) + (1 - found) * default)
        first = (first + _BUCKET) & (len(table) - 1) & _INDEX


@inline
def _bucket(table: np.ndarray, key: np.uint64) -> int:
    return hashing.home(key, len(table)) & -_BUCKET


@kernel
def _insert(table: np.ndarray, keys: np.ndarray, weights: np.ndarray) -> None:
    for entry in range(len(keys)):
        fetch(table, keys[min(entry + 16, len(keys) - 1)])
        position = _bucket(table, keys[entry])
        while table[position] != 0 and table[position] != keys[entry]:
            position = (position + 2) & (len(table) - 1)
        table[position], table[position + 1] = keys[entry], weights[entry]
