"""Overlapping windows over a sentence that is too long for the encoder."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

# Attention between words takes memory by the square of this.
MOST_WORDS = 128


def cut_windows(subwords: Sequence[int], room: int) -> list[range]:
    """Runs of words with at most `room` subwords, of which no word may have more than a quarter.

    Windows overlap by at least two words, so that each word is in one with both its neighbours.
    """
    ends = np.cumsum([0, *subwords])
    windows, start, stop = [], 0, 0
    while stop < len(subwords):
        stop = min(int(np.searchsorted(ends, ends[start] + room, "right")) - 1, start + MOST_WORDS)
        windows.append(range(start, stop))
        start = (start + stop) // 2
    return windows


def join_windows(windows: Sequence[range], scores: Sequence[np.ndarray]) -> np.ndarray:
    """One matrix of words by heads. A word's row comes from the window that it is deepest in."""
    words = windows[-1].stop
    joined, deepest = np.full((words, words + 1), -np.inf), np.full(words, -1)
    for window, rows in zip(windows, scores, strict=True):
        for word, row in zip(window, rows, strict=True):
            depth = min(word - window.start, window.stop - 1 - word)
            if depth > deepest[word]:
                deepest[word] = depth
                joined[word] = -np.inf
                joined[word, 0], joined[word, window.start + 1 : window.stop + 1] = row[0], row[1:]
    return joined
