"""The tab-separated lines that most of ProPPR's files consist of, read many at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import numpy as np

from proppr_parse.errors import InputError
from proppr_parse.files import FilePath, display_name, read_lines

_LINES_AT_ONCE = 2**14
_TAB, _NEWLINE, _SPACE, _HASH = b"\t\n #"
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9.]*,[0-9]+")


@dataclass
class Lines:
    """`fields[starts[k]:starts[k + 1]]` are the fields of line `numbers[k]`."""

    file: str
    numbers: np.ndarray
    starts: np.ndarray
    fields: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    def column(self, column: int | np.ndarray, rows: np.ndarray | slice = slice(None)) -> list[str]:
        return self.fields[self.starts[:-1][rows] + column].tolist()

    def fault(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(cause, self.file, int(self.numbers[row]))

    def require(self, holds: np.ndarray, cause: str) -> None:
        if not holds.all():
            raise self.fault(holds.argmin(), cause)

    def decimals(self, column: int, rows: np.ndarray, what: str) -> np.ndarray:
        """One column of some rows, as finite numbers."""
        texts = self.column(column, rows)
        try:
            values = np.fromiter(map(float, texts), np.float64, len(texts))
        except ValueError:
            values = np.array(list(map(_number_or_nan, texts)))
        if not (finite := np.isfinite(values)).all():
            text = texts[finite.argmin()]
            hint = "; write it with a decimal point and no commas" if _DECIMAL_COMMA.fullmatch(text) else ""
            raise self.fault(rows[finite.argmin()], f"{what} must be a number, not {text!r}{hint}")
        return values


def read_fields(
    path: FilePath, encoding: str | None = None, on_comment: Callable[[int, str], None] | None = None
) -> Iterator[Lines]:
    """Without blank lines, comments, tabs at the ends of a line, or spaces around a field."""
    numbered, first = read_lines(path, encoding), 1
    while lines := list(map(itemgetter(1), islice(numbered, _LINES_AT_ONCE))):
        numbers = np.arange(first, first + len(lines))
        first += len(lines)
        text = "\n".join(lines)
        starts, untidy = _survey(text)
        for row in untidy:
            line = lines[row].strip(" \t")
            if line.startswith("#") and on_comment:
                on_comment(int(numbers[row]), line)
            lines[row] = "" if line.startswith("#") else "\t".join(f.strip(" ") for f in line.split("\t"))
        if untidy:
            numbers = numbers[np.fromiter(map(bool, lines), bool)]
            text = "\n".join(filter(None, lines))
            starts, _ = _survey(text)
        if text:
            fields = text.replace("\n", "\t").split("\t")
            yield Lines(display_name(path), numbers, starts, np.fromiter(fields, object, len(fields)))


def _survey(text: str) -> tuple[np.ndarray, list[int]]:
    """The number of each line's first field, and the lines that need more than splitting."""
    data = np.frombuffer(f"\n{text}\n".encode(), np.uint8)
    cuts = np.flatnonzero((data == _TAB) | (data == _NEWLINE))
    opens_line = data[cuts] == _NEWLINE
    first, last = data[cuts[:-1] + 1], data[cuts[1:] - 1]
    untidy = (first <= _SPACE) | (last == _SPACE) | (opens_line[:-1] & (first == _HASH))
    starts = np.flatnonzero(opens_line)
    return starts, np.flatnonzero(np.logical_or.reduceat(untidy, starts[:-1])).tolist()


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
