"""Words that the dictionary lacks, kept whole after any segmenter has cut the text."""

from __future__ import annotations

import re
from bisect import bisect_right
from collections.abc import Sequence
from functools import lru_cache

from proppr_parse.text.dictionary import load_dictionary
from proppr_parse.text.normalize import normalize
from proppr_parse.text.tokenizer import Cutter

_HAS_UNIT = re.compile("[0-9a-z_]")


class NewWordCutter:
    """Joins the pieces of each new word. It never cuts into a dictionary word or shortens a longer word."""

    def __init__(self, segmenter: Cutter, words: frozenset[str]) -> None:
        self._segmenter, self._words, self._lengths = segmenter, words, _lengths_by_opening(words)

    def cut(self, runs: Sequence[str]) -> list[list[int]]:
        cuts = zip(runs, self._segmenter.cut(runs), strict=True)
        return [self._mend(normalize(run), ends) for run, ends in cuts]

    def _mend(self, run: str, ends: list[int]) -> list[int]:
        """Of overlapping new words the leftmost wins, and then the longest."""
        edges, reached = [0, *ends], 0
        for start in range(len(run) - 1):
            for length in self._lengths.get(run[start : start + 2], ()) if start >= reached else ():
                end = start + length
                if end <= len(run) and run[start:end] in self._words and self._fits(run, edges, start, end):
                    edges = sorted({start, end, *(edge for edge in edges if not start < edge < end)})
                    reached = end
                    break
        return edges[1:]

    def _fits(self, run: str, edges: list[int], start: int, end: int) -> bool:
        first, last = bisect_right(edges, start), bisect_right(edges, end - 1)
        if first == last:
            return (edges[first - 1], edges[first]) == (start, end)
        broken = [
            run[edges[word - 1] : edges[word]]
            for word, is_broken in ((first, edges[first - 1] < start), (last, edges[last] > end))
            if is_broken
        ]
        return not any(
            word in self._words or _HAS_UNIT.search(word) or load_dictionary().count(word) for word in broken
        )


@lru_cache(maxsize=4)
def _lengths_by_opening(words: frozenset[str]) -> dict[str, list[int]]:
    lengths: dict[str, list[int]] = {}
    for opening, length in sorted({(word[:2], len(word)) for word in words}, reverse=True):
        lengths.setdefault(opening, []).append(length)
    return lengths
