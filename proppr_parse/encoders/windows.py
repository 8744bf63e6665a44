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


def deepest_windows(windows: Sequence[range]) -> np.ndarray:
    """For each word, the number of the first window that it lies deepest in."""
    words = np.arange(windows[-1].stop)
    return np.argmax([np.minimum(words - window.start, window.stop - 1 - words) for window in windows], 0)


def join_windows(windows: Sequence[range], scores: Sequence[np.ndarray]) -> np.ndarray:
    """One matrix of words by heads. A word's row comes from the window that it is deepest in."""
    joined = np.full((windows[-1].stop, windows[-1].stop + 1), -np.inf)
    for word, number in enumerate(deepest_windows(windows).tolist()):
        window = windows[number]
        row = scores[number][word - window.start]
        joined[word, 0], joined[word, window.start + 1 : window.stop + 1] = row[0], row[1:]
    return joined
