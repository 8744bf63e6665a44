"""Words and features as 64-bit keys that are the same in every process and on every platform."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate

import numpy as np

from proppr_parse.engine.intrinsics import prefetch
from proppr_parse.support.jit import inline, int64, kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(32)
_AHEAD = 24  # keys whose slots are on their way to the cache


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The key of each `codes[start:end]`."""
    keys = np.empty(len(starts), np.int64)
    _hash_spans(codes, np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(ends, np.int64), keys)
    return keys


def word_keys(words: Sequence[str]) -> np.ndarray:
    edges = np.fromiter(accumulate(map(len, words), initial=0), np.int64, len(words) + 1)
    return span_keys(code_points("".join(words)), edges[:-1], edges[1:])


def feature_keys(templates: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """A 32-bit key for each item (row) and template (column). A template is a tuple of integer columns."""
    keys = np.empty((len(templates), len(templates[0][0])), np.int64)
    for number, columns in enumerate(templates):
        keys[number] = (number + 1) << 40
        for column in columns:
            _mix_column(keys[number], np.ascontiguousarray(column, np.int64))
    return np.ascontiguousarray((keys >> 32).astype(np.int32).T)


class KeyIndex:
    """Finds the places of many keys at once. Of equal keys, the first is found.

    A slot holds a key's low half above its place, so most searches read nothing else. An empty one is -1.
    """

    def __init__(self, keys: np.ndarray) -> None:
        self._narrow = keys.dtype == np.int32
        self.keys = keys.astype(np.int64)
        self.slots = np.full(1 << (2 * len(keys) + 1).bit_length(), -1, np.int64)
        _fill_slots(self.keys, self.slots)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key, or -1, in an array of the same shape."""
        places = np.empty(keys.shape, np.int32)
        wide = not (self._narrow and keys.dtype == np.int32)
        _find_keys(self.keys, self.slots, wide, keys.astype(np.int64, order="C").ravel(), places.ravel())
        return places


@inline
def mix(key: int, value: int) -> np.int64:
    mixed = (np.uint64(key) + np.uint64(value) + np.uint64(1)) * _MULTIPLIER
    mixed = (mixed ^ (mixed >> _SHIFT)) * _MULTIPLIER
    return np.int64(mixed ^ (mixed >> _SHIFT))


@inline
def place_of(key: int, keys: np.ndarray, slots: np.ndarray) -> int:
    """`KeyIndex.find` for kernels."""
    return int64(np.int32(slots[_slot_of(key, keys, slots, True)]))


@inline
def _first_slot(key: int, slots: np.ndarray) -> int:
    return int64(np.uint64(key) * _MULTIPLIER >> _SHIFT) & (len(slots) - 1)


@inline
def _slot_of(key: int, keys: np.ndarray, slots: np.ndarray, wide: bool) -> int:
    slot = _first_slot(key, slots)
    while True:
        entry = slots[np.uint64(slot)]
        # One test for both endings, since the processor cannot guess which it will be.
        settled = min(np.uint64(entry + 1), np.uint64((entry >> 32) ^ np.int32(key))) == 0
        if settled and (not wide or entry == -1 or keys[np.uint32(entry)] == key):
            return slot
        slot = (slot + 1) & (len(slots) - 1)


@kernel
def _hash_spans(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    for span in range(len(starts)):
        keys[span] = 0
        for position in range(starts[span], ends[span]):
            keys[span] = mix(keys[span], codes[position])


@kernel
def _mix_column(keys: np.ndarray, column: np.ndarray) -> None:
    for item in range(len(keys)):
        keys[item] = mix(keys[item], column[item])


@kernel
def _fill_slots(keys: np.ndarray, slots: np.ndarray) -> None:
    for place in range(len(keys)):
        prefetch(slots, _first_slot(keys[min(place + _AHEAD, len(keys) - 1)], slots))
        slot = _slot_of(keys[place], keys, slots, True)
        if slots[slot] == -1:
            slots[slot] = keys[place] << 32 | place


@kernel
def _find_keys(
    keys: np.ndarray, slots: np.ndarray, wide: bool, wanted: np.ndarray, places: np.ndarray
) -> None:
    for item in range(len(wanted)):
        if item + _AHEAD < len(wanted):
            prefetch(slots, _first_slot(wanted[np.uint64(item + _AHEAD)], slots))
        places[item] = np.int32(slots[np.uint64(_slot_of(wanted[item], keys, slots, wide))])
