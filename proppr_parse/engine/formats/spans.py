"""Finds the distinct strings among many spans of one text, making a Python string only for each of those.

As elsewhere in the engine, strings with equal 64-bit keys are taken for equal.
"""

from __future__ import annotations

import numpy as np

_WORD = 8
_LONGEST_HASHED = 128
_MASKS = np.array([2 ** (8 * size) - 1 for size in range(_WORD + 1)], np.uint64)
_MULTIPLIER = np.uint64(0x9E3779B97F4A7C15)


def padded_bytes(text: str) -> np.ndarray:
    """UTF-8 after one newline, with room to read a whole word at any position of the text."""
    return np.frombuffer(f"\n{text}{'.' * _WORD}".encode(errors="surrogatepass"), np.uint8)


def distinct_spans(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> tuple[list[str], np.ndarray]:
    """Strings in order of first use, and each span's place among them. Rarely, one is listed twice."""
    if not len(starts):
        return [], np.zeros(0, np.int64)
    keys = _keys(data, starts, ends - starts)
    # Sorting keys that carry their own position is several times faster than argsort.
    position_bits = np.uint64(2 ** len(keys).bit_length() - 1)
    order = (np.sort(keys & ~position_bits | np.arange(len(keys), dtype=np.uint64)) & position_bits).view(
        np.int64
    )
    keys = keys[order]
    runs = np.flatnonzero(np.concatenate([[True], keys[1:] != keys[:-1]]))
    firsts = np.sort(order[runs])
    places = np.empty(len(keys), np.int64)
    places[firsts] = np.arange(len(firsts))
    places[order] = np.repeat(places[order[runs]], np.diff(runs, append=len(keys)))
    return span_strings(data, starts[firsts], ends[firsts]), places


def span_strings(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> list[str]:
    """The spans, which hold no newline, as strings."""
    sizes = ends - starts + 1
    joined_ends = np.cumsum(sizes)
    joined = data[np.arange(sizes.sum()) + np.repeat(ends + 1 - joined_ends, sizes)]
    joined[joined_ends - 1] = ord("\n")
    return joined.tobytes().decode(errors="surrogatepass").split("\n")[:-1]


def _keys(data: np.ndarray, starts: np.ndarray, sizes: np.ndarray) -> np.ndarray:
    words = np.ndarray(len(data) - _WORD + 1, "<u8", data.data, strides=1)
    keys = sizes.astype(np.uint64) * _MULTIPLIER
    unfinished: np.ndarray | slice = slice(None)
    for offset in range(0, min(sizes.max(), _LONGEST_HASHED), _WORD):
        word = words[starts[unfinished] + offset] & _MASKS[np.minimum(sizes[unfinished] - offset, _WORD)]
        mixed = (keys[unfinished] ^ word) * _MULTIPLIER
        keys[unfinished] = (mixed ^ mixed >> np.uint64(32)) * _MULTIPLIER
        unfinished = np.flatnonzero(sizes > offset + _WORD)
    too_long = np.flatnonzero(sizes > _LONGEST_HASHED)
    keys[too_long] += starts[too_long].astype(np.uint64) * _MULTIPLIER  # each counts as new
    return keys
