"""Splits `name(a,b)` into its parts. ProPPR's files quote nothing, so a comma may lie inside a constant."""

from __future__ import annotations

import re
from collections import defaultdict
from collections.abc import Callable, Iterable, Sequence
from itertools import combinations, count, islice
from typing import NamedTuple

import numpy as np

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
        text = ("\n".join(written) + "\n").replace(").\n", ")\n")
        self.plain, self.lengths = _survey(text)
        if not self.plain.all():
            lines = zip(text.split("\n"), self.plain.tolist(), strict=False)
            text = "".join([f"{line}\n" if plain else "\n" for line, plain in lines])
            self.lengths[~self.plain] = 1
        parts = text.replace(")", "").replace("(", ",").replace("\n", ",").split(",")[:-1]
        self.ids = np.zeros((len(written), self.lengths.max()), np.int32)
        self.ids[self.used] = np.fromiter(map(self._numbering.__getitem__, parts), np.int32, len(parts))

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


def _survey(text: str) -> tuple[np.ndarray, np.ndarray]:
    """For each line: whether cutting at its marks is all that it needs, and how many parts that gives."""
    data = np.frombuffer(f"\n{text}".encode(), np.uint8)
    places = np.flatnonzero((data <= ord(",")) | (data == ord("\\")))
    places = places[_MARK[data[places]] > 0]
    marks, filled = _MARK[data[places]], np.diff(places) > 1
    first, last = data[places[:-1] + 1], data[places[1:] - 1]
    bare = (first != ord(" ")) & (last != ord(" ")) & (first != ord("'")) & (first != ord('"'))
    is_part = _MAY_FOLLOW[marks[:-1], marks[1:]] & filled & bare
    closes = (marks[:-1] == _CLOSE) & (marks[1:] == _END) & ~filled
    lines = np.flatnonzero(marks[:-1] == _END)
    return np.logical_and.reduceat(is_part | closes, lines), np.add.reduceat(is_part, lines, dtype=np.int32)
