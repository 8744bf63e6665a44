"""Words and features as 64-bit keys that are the same in every process and on every platform."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from proppr_parse.support.jit import inline, kernel

_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)
_SHIFT = np.uint64(32)


def code_points(text: str) -> np.ndarray:
    return np.frombuffer(text.encode("utf-32-le", "surrogatepass"), "<u4").astype(np.int64)


def span_keys(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
    """The key of each `codes[start:end]`."""
    keys = np.empty(len(starts), np.int64)
    _hash_spans(codes, np.ascontiguousarray(starts, np.int64), np.ascontiguousarray(ends, np.int64), keys)
    return keys


def feature_keys(templates: Sequence[Sequence[np.ndarray]]) -> np.ndarray:
    """A 32-bit key for each item (row) and template (column). A template is a tuple of integer columns."""
    keys = np.empty((len(templates), len(templates[0][0])), np.int64)
    for number, columns in enumerate(templates):
        keys[number] = (number + 1) << 40
        for column in columns:
            _mix_column(keys[number], np.ascontiguousarray(column, np.int64))
    return np.ascontiguousarray((keys >> 32).astype(np.int32).T)


class KeyIndex:
    """Finds the places of many keys at once. Of equal keys, the first is found."""

    def __init__(self, keys: np.ndarray) -> None:
        self._keys = keys.astype(np.int64)
        self._slots = np.full(1 << (2 * len(keys) + 1).bit_length(), -1, np.int32)
        _fill_slots(self._keys, self._slots)

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The place of each key, or -1, in an array of the same shape."""
        places = np.empty(keys.size, np.int32)
        _find_keys(self._keys, self._slots, keys.astype(np.int64).ravel(), places)
        return places.reshape(keys.shape)


@inline
def _mix(key: int, value: int) -> np.int64:
    mixed = (np.uint64(key) + np.uint64(value) + np.uint64(1)) * _MULTIPLIER
    mixed = (mixed ^ (mixed >> _SHIFT)) * _MULTIPLIER
    return np.int64(mixed ^ (mixed >> _SHIFT))


@inline
def _slot_of(key: int, keys: np.ndarray, slots: np.ndarray) -> np.int64:
    mask = len(slots) - 1
    slot = _mix(key, 0) & mask
    while slots[slot] >= 0 and keys[slots[slot]] != key:
        slot = (slot + 1) & mask
    return slot


@kernel
def _hash_spans(codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, keys: np.ndarray) -> None:
    for span in range(len(starts)):
        keys[span] = 0
        for position in range(starts[span], ends[span]):
            keys[span] = _mix(keys[span], codes[position])


@kernel
def _mix_column(keys: np.ndarray, column: np.ndarray) -> None:
    for item in range(len(keys)):
        keys[item] = _mix(keys[item], column[item])


@kernel
def _fill_slots(keys: np.ndarray, slots: np.ndarray) -> None:
    for place in range(len(keys)):
        slot = _slot_of(keys[place], keys, slots)
        if slots[slot] < 0:
            slots[slot] = place


@kernel
def _find_keys(keys: np.ndarray, slots: np.ndarray, wanted: np.ndarray, places: np.ndarray) -> None:
    for item in range(len(wanted)):
        places[item] = slots[_slot_of(wanted[item], keys, slots)]
