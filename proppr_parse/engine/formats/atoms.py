"""Splits `name(a,b)` into its parts. ProPPR's files quote nothing, so a comma may lie inside a constant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.formats.spans import distinct_spans, padded_bytes

_MOST_SPLITS = 2000
_ATOM = re.compile(r"([^(]*)\((.*)\)\s*\.?", re.DOTALL)

_END, _OPEN, _COMMA, _CLOSE, _BACKSLASH = range(1, 6)
_MARK = np.zeros(256, np.uint8)
_MARK[list(b"\n(,)\\")] = _END, _OPEN, _COMMA, _CLOSE, _BACKSLASH
_MAY_FOLLOW = np.zeros((6, 6), bool)
_MAY_FOLLOW[_END, [_END, _OPEN]] = _MAY_FOLLOW[_OPEN:_CLOSE, _COMMA:_BACKSLASH] = True


class Constant(NamedTuple):
    """A part that is a constant even if it looks like a variable."""

    text: str


Part = str | Constant


class Atoms:
    """Many atoms, split at once. Those that are not `plain` are left for the caller to `put`.

    `ids[k, :lengths[k]]` are the name and the arguments of atom k, as positions in `parts`.
    """

    def __init__(self, written: Sequence[str]) -> None:
        self._numbering: dict[Part, int] = defaultdict(count(1).__next__, {"": 0})
        data = padded_bytes("\n".join([*written, ""]))
        self.plain, self.lengths, starts, ends = _survey(data)
        texts, places = distinct_spans(data, starts, ends)
        self.ids = np.zeros((len(written), max(self.lengths.max(), 1)), np.int32)
        self.ids[self.used] = np.fromiter(map(self._numbering.__getitem__, texts), np.int32)[places]

    @property
    def parts(self) -> list[Part]:
        return list(self._numbering)

    @property
    def used(self) -> np.ndarray:
        return np.arange(self.ids.shape[1]) < self.lengths[:, None]

    def put(self, row: int, parts: Sequence[Part]) -> None:
        if len(parts) > self.ids.shape[1]:
            self.ids = np.pad(self.ids, ((0, 0), (0, len(parts) - self.ids.shape[1])))
        self.lengths[row], self.ids[row] = len(parts), 0
        self.ids[row, : len(parts)] = [self._numbering[part] for part in parts]


def name_and_arguments(atom: str) -> tuple[str, str | None] | None:
    """The name and all that is between the outer parentheses, or None if those do not close."""
    if match := _ATOM.fullmatch(atom):
        return match[1], match[2]
    return None if "(" in atom or ")" in atom else (atom, None)


def likeliest_arguments(
    pieces: Sequence[str], arities: Iterable[int], is_known: Callable[[str], bool]
) -> list[list[str]]:
    """The ways to join comma-separated pieces into arguments that leave the fewest of them unknown."""
    ways = [
        [",".join(pieces[start:end]) for start, end in zip((0, *cuts), (*cuts, len(pieces)), strict=True)]
        for arity in sorted(arities, reverse=True)
        if arity
        for cuts in islice(combinations(range(1, len(pieces)), arity - 1), _MOST_SPLITS)
    ]
    doubts = [sum(1 + argument.count(",") for argument in way if not is_known(argument)) for way in ways]
    least = min(doubts, default=0)
    return [way for way, doubt in zip(ways, doubts, strict=True) if doubt == least]


def group_rows(rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The first row of each group of equal rows, and the group of each row."""
    groups, first = np.zeros(len(rows), np.int64), np.zeros(min(len(rows), 1), np.int64)
    for column in rows.T:
        if (column != column[:1]).any():
            keys = groups << 32 | column.astype(np.uint32)
            _, first, groups = np.unique(keys, return_index=True, return_inverse=True)
    return first, groups


def _survey(data: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray]:
    """Which lines need only cutting at their marks, how many parts those have, and where the parts lie."""
    places = np.flatnonzero((data <= ord(",")) | (data == ord("\\")))
    places = places[_MARK[data[places]] > 0]
    starts, ends, marks = places[:-1] + 1, places[1:], _MARK[data[places]]
    first, last = data[starts], data[ends - 1]
    bare = (first != ord(" ")) & (last != ord(" ")) & (first != ord("'")) & (first != ord('"'))
    is_part = _MAY_FOLLOW[marks[:-1], marks[1:]] & (ends > starts) & bare
    closes = (marks[:-1] == _CLOSE) & (marks[1:] == _END) & (ends == starts + (first == ord(".")))
    line_of = np.cumsum(marks[:-1] == _END) - 1
    plain = np.ones(line_of[-1] + 1, bool)
    plain[line_of[~(is_part | closes)]] = False
    kept = np.flatnonzero(is_part & plain[line_of])
    return plain, np.bincount(line_of[kept], minlength=len(plain)).astype(np.int32), starts[kept], ends[kept]
