"""64-bit keys for tuples of values, and hash tables from such keys to 64-bit payloads.

Equal keys are taken for equal tuples. Among a million tuples, two collide with odds of 1 in 10**7.
A table is a flat uint64 array of (key, payload) pairs, a power of two in number; key 0 marks a gap.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import intrinsics
from proppr_parse.support.jit import inline, int64, kernel

SEED = np.uint64(0x243F6A8885A308D3)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


@inline
def fold(key: np.uint64, value: int) -> np.uint64:
    mixed = (key ^ np.uint64(np.uint32(value))) * _MULTIPLIER
    return mixed ^ (mixed >> np.uint64(32))


@inline
def finish(key: np.uint64) -> np.uint64:
    return key | np.uint64(1)


@inline
def home(key: np.uint64, cells: int) -> int:
    """The first cell to try, in a table whose number of cells is a power of two."""
    return int64(key >> np.uint64(33)) & (cells - 1) & 0x7FFFFFFF


@inline
def locate(table: np.ndarray, key: np.uint64) -> int:
    """The position of the key in a table, or of the gap where it belongs."""
    cells = len(table) >> 1
    cell = home(key, cells)
    while table[2 * cell] != key and table[2 * cell] != 0:
        cell = (cell + 1) & (cells - 1) & 0x7FFFFFFF
    return 2 * cell


@inline
def fetch(table: np.ndarray, key: np.uint64) -> None:
    """Start loading the key's part of a table, for a `locate` that comes soon."""
    intrinsics.prefetch(table, 2 * home(key, len(table) >> 1))


@inline
def cells_for(entries: int) -> int:
    cells = 2
    while cells < 2 * entries:
        cells *= 2
    return cells


@kernel
def _hash_rows(rows: np.ndarray, lengths: np.ndarray, keys: np.ndarray) -> None:
    for row in range(len(rows)):
        key = SEED
        for column in range(lengths[row]):
            key = fold(key, rows[row, column])
        keys[row] = finish(key)


@kernel
def _insert(table: np.ndarray, keys: np.ndarray, payloads: np.ndarray) -> None:
    for entry in range(len(keys)):
        fetch(table, keys[min(entry + 16, len(keys) - 1)])
        position = locate(table, keys[entry])
        table[position] = keys[entry]
        table[position + 1] = payloads[entry]


def row_keys(rows: np.ndarray, lengths: np.ndarray | None = None) -> np.ndarray:
    """The key of each row, or of its first `lengths` values."""
    keys = np.empty(len(rows), np.uint64)
    lengths = np.full(len(rows), rows.shape[1]) if lengths is None else lengths
    _hash_rows(kernel_array(rows, np.int32), kernel_array(lengths, np.int32), keys)
    return keys


def make_table(keys: np.ndarray, payloads: np.ndarray, room: int = 0) -> np.ndarray:
    """A table that is at most half full, even when it has grown to `room` entries."""
    table = np.zeros(2 << (2 * max(len(keys), room)).bit_length(), np.uint64)
    _insert(table, kernel_array(keys, np.uint64), kernel_array(payloads.view(np.uint64), np.uint64))
    return table


def kernel_array(array: np.typing.ArrayLike, dtype: type) -> np.ndarray:
    """The array in the one layout that kernels are compiled for; any other would be compiled anew."""
    if type(array) is np.ndarray and array.dtype == dtype and array.flags.carray:
        return array  # the usual case, which `require` is slow to see
    return np.require(array, dtype, ["C", "W", "A", "E"])
