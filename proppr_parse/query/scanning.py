"""CoNLL-U from bytes to columns, with no object for any token.

The kernel takes only sentences in the plainest form. Any other, valid or not, is for the ordinary reader.
"""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.query.trees import Texts
from proppr_parse.support.jit import inline, kernel
from proppr_parse.text.kinds import kind_of
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.corpus.written_trees import WrittenTree

_COLUMNS = {"form": 1, "lemma": 2, "upos": 3, "tag": 4, "feats": 5, "deprel": 7}
_HEAD, _MISC = 6, 9
_TAB, _NEWLINE, _SPACE, _HASH, _ZERO, _BAR, _BLANK = b"\t\n #0|_"
_SHORTEST_ROW = 20
_CONFIDENCE = np.frombuffer(b"Confidence=", np.uint8)


class ScannedTrees:
    """A sentence that is not `plain` has no tokens here."""

    def __init__(self, written: Sequence[WrittenTree]) -> None:
        self._written, self._read = written, dict[int, Sentence]()
        self._bytes = b"\n\n".join([*(tree.content for tree in written), b""])
        self._data = np.frombuffer(self._bytes, np.uint8)
        room = len(self._bytes) // _SHORTEST_ROW + 1
        self.lengths = np.zeros(len(written), np.int64)
        starts, heads = np.empty((room, 11), np.int32), np.empty(room, np.int32)
        escaped = np.array([b"Escaped=Yes" in tree.content for tree in written], bool)
        tokens = _scan(self._data, escaped, self.lengths, starts, heads, np.empty(room, np.int32))
        self._starts, self.heads, self.plain = starts[:tokens], heads[:tokens], self.lengths > 0

    def texts(self, column: str) -> Texts:
        if column == "kind":
            forms, numbers = self.texts("form")
            kinds, of_form = np.unique(np.array(list(map(kind_of, forms)), str), return_inverse=True)
            return kinds.tolist(), of_form[numbers]
        starts, ends = self._cells(_COLUMNS[column])
        if column == "tag":
            blank = (ends - starts == 1) & (self._data[starts] == _BLANK)
            starts, ends = np.where(blank, self._cells(_COLUMNS["upos"]), (starts, ends))
        return self._numbered(starts, ends)

    def confidences(self) -> np.ndarray:
        starts, ends = self._cells(_MISC)
        _narrow_to_confidence(self._data, starts, ends)
        texts, numbers = self._numbered(starts, ends)
        return np.array(list(map(_number, texts))).round(4)[numbers]

    def sentence(self, number: int) -> Sentence:
        if number not in self._read:
            self._read[number] = self._written[number].read()
        return self._read[number]

    def sent_id(self, number: int) -> str | None:
        return self._written[number].id

    def _cells(self, column: int) -> tuple[np.ndarray, np.ndarray]:
        return self._starts[:, column].copy(), self._starts[:, column + 1] - np.int32(1)

    def _numbered(self, starts: np.ndarray, ends: np.ndarray) -> Texts:
        numbers = np.empty(len(starts), np.int32)
        cells = np.full(2 << len(starts).bit_length(), -1, np.int32)
        distinct = np.empty(len(self._data), np.uint8)
        size = _number_texts(self._data, starts, ends, cells, numbers, distinct)
        return distinct[:size].tobytes().decode().split("\n")[:-1], numbers


def _number(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan


@kernel
def _scan(
    data: np.ndarray,
    escaped: np.ndarray,
    lengths: np.ndarray,
    starts: np.ndarray,
    heads: np.ndarray,
    visits: np.ndarray,
) -> int:
    """Each sentence ends with an empty line. `starts` gets the start of each cell, and of the next line."""
    at = tokens = 0
    for sentence in range(len(lengths)):
        count, plain = 0, not escaped[sentence]
        while data[at] != _NEWLINE:
            if plain and (count or data[at] != _HASH):
                row = starts[tokens + count]
                plain = _split_row(data, at, row) and _integer(data, row[0], row[1] - 1) == count + 1
                if plain:
                    heads[tokens + count] = _integer(data, row[_HEAD], row[_HEAD + 1] - 1)
                    plain = data[at] != _ZERO
                    at, count = row[_MISC + 1], count + 1
                    continue
            while data[np.uint64(at)] != _NEWLINE:
                at += 1
            at += 1
        at += 1
        if plain and _is_tree(heads[tokens : tokens + count], visits):
            lengths[sentence] = count
            tokens += count
    return tokens


@inline
def _split_row(data: np.ndarray, at: int, starts: np.ndarray) -> bool:
    """Whether the line has ten cells, none empty or padded."""
    for column in range(10):
        starts[column] = at
        while data[np.uint64(at)] > _NEWLINE:  # unsigned, so that Numba need not test for a negative index
            at += 1
        if at == starts[column] or data[at] != (_TAB if column < _MISC else _NEWLINE):
            return False
        if data[starts[column]] == _SPACE or data[at - 1] == _SPACE:
            return False
        at += 1
    starts[10] = at
    return True


@inline
def _integer(data: np.ndarray, start: int, end: int) -> int:
    """-1 for anything but up to nine digits."""
    value = 0
    for at in range(start, end):
        if not _ZERO <= data[at] <= _ZERO + 9 or end - start > 9:
            return -1
        value = 10 * value + (data[at] - _ZERO)
    return value


@inline
def _find(data: np.ndarray, start: int, end: int, wanted: np.ndarray) -> int:
    for at in range(start, end - len(wanted) + 1):
        same = 0
        while same < len(wanted) and data[at + same] == wanted[same]:
            same += 1
        if same == len(wanted):
            return at
    return -1


@inline
def _is_tree(heads: np.ndarray, visits: np.ndarray) -> bool:
    """Whether all heads are in range and lead to the root."""
    for word in range(len(heads)):
        if not 0 <= heads[word] <= len(heads):
            return False
        visits[word] = -1
    for start in range(len(heads)):
        word = start
        while word >= 0 and visits[word] < 0:
            visits[word] = start
            word = heads[word] - 1
        if word >= 0 and visits[word] == start:
            return False
    return True


@kernel
def _narrow_to_confidence(data: np.ndarray, starts: np.ndarray, ends: np.ndarray) -> None:
    """From each cell of MISC to the value of its last `Confidence`, or to nothing."""
    for token in range(len(starts)):
        item, end = starts[token], ends[token]
        starts[token] = end
        for at in range(item, end + 1):
            if at == end or data[at] == _BAR:
                if _find(data, item, min(item + len(_CONFIDENCE), at), _CONFIDENCE) >= 0:
                    starts[token], ends[token] = item + len(_CONFIDENCE), at
                item = at + 1


@kernel
def _number_texts(
    data: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    cells: np.ndarray,
    numbers: np.ndarray,
    distinct: np.ndarray,
) -> int:
    """Number the texts as they first come, and copy each once to `distinct` as a line. Returns its size."""
    count = size = 0
    for token in range(len(starts)):
        text = data[starts[token] : ends[token]]
        key = hashing.SEED
        for byte in text:
            key = hashing.fold(key, byte)
        cell = hashing.home(key, len(cells))
        while cells[cell] >= 0:
            start, end = starts[cells[cell]], ends[cells[cell]]
            if end - start == len(text) and _find(data, start, end, text) >= 0:
                break
            cell = (cell + 1) & (len(cells) - 1)
        if cells[cell] >= 0:
            numbers[token] = numbers[cells[cell]]
            continue
        cells[cell], numbers[token] = token, count
        for at in range(len(text)):
            distinct[size + at] = text[at]
        distinct[size + len(text)] = _NEWLINE
        count, size = count + 1, size + len(text) + 1
    return size
