"""The table from feature to weight, in which proving spends most of its time.

A key belongs to a bucket of four keys and their weights, which fills one cache line. All four are
compared at once, since whether a feature is known is a branch that no processor can predict.

The table has *probes* for keys, which are cheaper to make than those of `hashing`: sums of products.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.engine.intrinsics import match_of_four, prefetch
from proppr_parse.logic import opcodes as op
from proppr_parse.logic import values
from proppr_parse.support.jit import inline, kernel

_KEYS = 4
_BUCKET = 2 * _KEYS  # words
AHEAD = 32  # keys whose buckets are on their way from memory
_INDEX = 0x7FFFFFFF
_MULTIPLIERS = tuple(
    map(
        np.uint64,
        (0xE7037ED1A0B428DB, 0x8EBC6AF09C88C6E3, 0x9E3779B97F4A7C15, 0xC2B2AE3D27D4EB4F, 0xD6E8FEB86659FD93),
    )
)


def make(keys: np.ndarray, weights: np.ndarray) -> np.ndarray:
    size = _BUCKET << (len(keys) // 2 + len(keys) // 8).bit_length()
    room = np.zeros(size + _BUCKET, np.uint64)
    table = room[-room.ctypes.data % 64 // 8 :][:size]
    _insert(table, keys, hashing.kernel_array(weights, np.float64).view(np.uint64))
    return table


def probes_of(names: np.ndarray) -> np.ndarray:
    probes = np.empty(len(names), np.uint64)
    _probe_names(hashing.kernel_array(names, np.int32), probes)
    return probes


@inline
def probe(functor: int, a: int, b: int, c: int, d: int) -> np.uint64:
    """Of a feature with up to four arguments, and MISSING for the rest. `longer_probe` adds any more."""
    m = _MULTIPLIERS
    total = _wide(functor) * m[0] + _wide(a) * m[1] + _wide(b) * m[2] + _wide(c) * m[3] + _wide(d) * m[4]
    return hashing.finish(total)


@inline
def longer_probe(shorter: np.uint64, argument: int) -> np.uint64:
    return hashing.finish(hashing.fold(hashing.fold(shorter, 0), argument))


@inline
def _wide(value: int) -> np.uint64:
    return np.uint64(np.uint32(value))


@kernel
def _probe_names(names: np.ndarray, probes: np.ndarray) -> None:
    for row in range(len(names)):
        a, b = _argument(names, row, 0), _argument(names, row, 1)
        key = probe(names[row, 1], a, b, _argument(names, row, 2), _argument(names, row, 3))
        for argument in range(op.FIRST_ARGUMENTS, names[row, 0] - 1):
            key = longer_probe(key, names[row, 2 + argument])
        probes[row] = key


@inline
def _argument(names: np.ndarray, row: int, argument: int) -> int:
    return names[row, 2 + argument] if 1 + argument < names[row, 0] else values.MISSING


@inline
def fetch(table: np.ndarray, key: np.uint64) -> None:
    prefetch(table, _bucket(table, key))


@inline
def look_up(
    table: np.ndarray, keys: np.ndarray, default: float, weights: np.ndarray, spare: np.ndarray
) -> None:
    """Fill `weights`. There must be `AHEAD` more keys than that, of any value.

    Only a full bucket can have passed a key on to the next. Such keys wait in `spare`, which saves a branch.
    """
    waiting = 0
    for entry in range(min(AHEAD, len(weights))):
        fetch(table, keys[entry])
    for entry in range(len(weights)):
        fetch(table, keys[entry + AHEAD])
        weights[entry], is_settled = match_of_four(table, _bucket(table, keys[entry]), keys[entry], default)
        spare[waiting & _INDEX] = entry
        waiting += not is_settled
    for turn in range(waiting):
        entry = spare[turn] & _INDEX
        weights[entry] = weight_of(table, keys[entry], default)


@inline
def weight_of(table: np.ndarray, key: np.uint64, default: float) -> float:
    bucket = _bucket(table, key)
    while True:
        weight, is_settled = match_of_four(table, bucket, key, default)
        if is_settled:
            return float(weight)
        bucket = _next_bucket(table, bucket)


@inline
def _next_bucket(table: np.ndarray, bucket: int) -> int:
    return (bucket + _BUCKET) & (len(table) - 1) & _INDEX


@inline
def _bucket(table: np.ndarray, key: np.uint64) -> int:
    return hashing.home(key, len(table)) & -_BUCKET


@kernel
def _insert(table: np.ndarray, keys: np.ndarray, weights: np.ndarray) -> None:
    for entry in range(len(keys)):
        fetch(table, keys[min(entry + 16, len(keys) - 1)])
        position = _bucket(table, keys[entry])
        while table[position] != 0 and table[position] != keys[entry]:
            position += 1
            if position % _BUCKET == _KEYS:
                position = _next_bucket(table, position - _KEYS)
        table[position], table[position + _KEYS] = keys[entry], weights[entry]
