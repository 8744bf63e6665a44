"""Counts of short strings in posts, and of their neighbours, in memory that does not grow with the posts.

A string counts only where it starts and ends at the dictionary's own cuts, so 赶快充电 holds no 快充.
Its key is its characters, at 16 bits each.
"""

from __future__ import annotations

import zlib
from collections.abc import Iterable, Iterator
from typing import IO, NamedTuple

import numpy as np

from proppr_parse.text.candidates import Candidates
from proppr_parse.text.hashing import code_points
from proppr_parse.text.normalize import normalize
from proppr_parse.text.scanner import HAN, scan
from proppr_parse.trees.batching import in_batches

LONGEST = 3
EDGE = ord("\n")

_BATCH = 20_000  # characters
_MERGED_EVERY = 1_000_000
_MOST_STRINGS = 2_000_000
_SEEN_SLOTS = 1 << 25
_SHORTEST_REPEAT = 5


class Strings(NamedTuple):
    """Occurrences: each string's key, whether the dictionary cuts it, and the characters on either side."""

    keys: np.ndarray
    is_cut: np.ndarray
    left: np.ndarray
    right: np.ndarray


def spool(posts: Iterable[str], file: IO[bytes]) -> int:
    """Write the posts' Chinese with the dictionary's cuts, and return the number of batches."""
    batches = 0
    for runs in in_batches(_fresh_runs(posts), _BATCH, len):
        candidates = Candidates(runs)
        codes = np.full(candidates.run_starts[-1] + LONGEST, EDGE, np.uint16)
        for start, run in zip(candidates.run_starts.tolist(), runs, strict=False):
            codes[start : start + len(run)] = code_points(run)
        cuts = codes == EDGE
        cuts[candidates.lattice.starts[candidates.on_route]] = True
        np.save(file, codes)
        np.save(file, cuts)
        batches += 1
    return batches


def _fresh_runs(posts: Iterable[str]) -> Iterator[str]:
    """Names after @, links and emoticons are no runs. A repeated run, such as a headline, counts once."""
    seen = bytearray(_SEEN_SLOTS)
    for post in posts:
        for start, end, kind in scan(post):
            if kind == HAN and max(run := normalize(post[start:end])) <= "\uffff":
                slot = zlib.crc32(run.encode()) % _SEEN_SLOTS
                if len(run) < _SHORTEST_REPEAT or not seen[slot]:
                    seen[slot] = True
                    yield run


def occurrences(file: IO[bytes], batches: int) -> Iterator[Strings]:
    file.seek(0)
    for _ in range(batches):
        codes, cuts = np.load(file), np.load(file)
        starts = np.flatnonzero(cuts & (codes != EDGE))
        keys, is_cut = np.zeros(len(starts), np.uint64), np.zeros(len(starts), bool)
        for length in range(1, LONGEST + 1):
            last = codes[starts + length - 1]
            starts, keys, is_cut = (
                column[last != EDGE] for column in (starts, keys << np.uint64(16) | last, is_cut)
            )
            ends = cuts[starts + length]
            yield Strings(keys[ends], is_cut[ends], codes[starts[ends] - 1], codes[starts[ends] + length])
            is_cut = is_cut | ends


class Counts:
    """Past a limit, the rarest strings are forgotten."""

    def __init__(self, found: Iterable[Strings]) -> None:
        self.keys, self.counts = np.zeros(0, np.uint64), np.zeros(0, np.int64)
        self.words = 0
        for batch in in_batches(found, _MERGED_EVERY, lambda strings: len(strings.keys)):
            self.words += sum(int((~strings.is_cut).sum()) for strings in batch)
            self._add(*np.unique(np.concatenate([strings.keys for strings in batch]), return_counts=True))

    def _add(self, keys: np.ndarray, counts: np.ndarray) -> None:
        self.keys, rows = np.unique(np.concatenate([self.keys, keys]), return_inverse=True)
        self.counts = np.bincount(rows, np.concatenate([self.counts, counts])).astype(np.int64)
        if len(self.keys) > _MOST_STRINGS:
            kept = self.counts > np.partition(self.counts, -_MOST_STRINGS)[-_MOST_STRINGS]
            self.keys, self.counts = self.keys[kept], self.counts[kept]

    def of(self, keys: np.ndarray) -> np.ndarray:
        rows = rows_of(self.keys, keys)
        return np.where(rows >= 0, self.counts[rows], 0)


def rows_of(sorted_keys: np.ndarray, keys: np.ndarray) -> np.ndarray:
    """The place of each key, or -1. There must be at least one sorted key."""
    rows = np.searchsorted(sorted_keys, keys) % len(sorted_keys)
    return np.where(sorted_keys[rows] == keys, rows, -1)


def spelling(key: int) -> str:
    return key.to_bytes(2 * LONGEST).decode("utf-16-be").lstrip("\0")
