"""Many words in one string. A million of them as Python's own objects take seconds to make."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping, Sequence
from functools import cached_property
from itertools import compress
from typing import Any

import numpy as np

from proppr_parse.text.hashing import KeyIndex, code_points, span_keys, word_keys


def as_lines(words: Iterable[str]) -> str:
    return "".join(f"{word}\n" for word in words)


class WordTable:
    """`text` has a word on each line. A word's place is the number of its first line, from 0."""

    def __init__(self, text: str) -> None:
        self.text, codes = text, code_points(text)
        ends = np.flatnonzero(codes == ord("\n"))
        starts = np.concatenate([[0], ends + 1])[:-1]
        self.index = KeyIndex(span_keys(codes, starts, ends))
        self.lengths: dict[str, list[int]] = {}
        """Of the words that start with each character, the longest first."""
        pairs = np.sort(codes[starts] << 32 | ends - starts)
        for pair in pairs[np.diff(pairs, prepend=-1) > 0][::-1].tolist():
            self.lengths.setdefault(chr(pair >> 32), []).append(pair & 0xFFFFFFFF)
        self.lengths.pop("\n", None)

    def __reduce__(self) -> tuple[Any, ...]:
        return WordTable, (self.text,)

    def words(self) -> list[str]:
        return self.text.split("\n")[:-1]


class WordTags(Mapping[str, str]):
    """The tags of a table's words. Each line has a number in `tags`, and the last that is not blank wins."""

    def __init__(self, table: WordTable, numbers: np.ndarray, tags: Sequence[str]) -> None:
        self._table, self._tags = table, ["", *tags]
        tagged = np.flatnonzero(np.array([bool(tag) for tag in tags])[numbers])
        self._numbers = np.zeros(len(numbers) + 1, np.int32)  # the last serves the words that are not there
        self._numbers[table.index.find(table.index.keys[tagged])] = numbers[tagged] + 1
        self._count = np.count_nonzero(self._numbers)

    def among(self, words: Sequence[str]) -> dict[str, str]:
        return self._tagged(words, self._numbers[self._table.index.find(word_keys(words))])

    def _tagged(self, words: Sequence[str], numbers: np.ndarray) -> dict[str, str]:
        tags = [self._tags[number] for number in numbers.tolist()]
        return dict(compress(zip(words, tags, strict=True), tags))

    @cached_property
    def _all(self) -> dict[str, str]:
        return self._tagged(self._table.words(), self._numbers[:-1])

    def __getitem__(self, word: str) -> str:
        return self._all[word]

    def __iter__(self) -> Iterator[str]:
        return iter(self._all)

    def __len__(self) -> int:
        return int(self._count)
