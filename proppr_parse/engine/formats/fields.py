"""The tab-separated lines that most of ProPPR's files consist of, read many at a time."""

from __future__ import annotations

import math
import re
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from itertools import islice
from operator import itemgetter

import numpy as np

from proppr_parse.engine.formats.spans import distinct_spans, padded_bytes, span_strings
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines

_LINES_AT_ONCE = 2**14
_TAB, _NEWLINE, _SPACE, _HASH = b"\t\n #"
_DECIMAL_COMMA = re.compile(r"[-+]?[0-9.]*,[0-9]+")


@dataclass
class Lines:
    """Line `numbers[k]` has fields `starts[k]:starts[k + 1]`. Field f lies between `cuts[f]` and the next."""

    file: str
    numbers: np.ndarray
    starts: np.ndarray
    data: np.ndarray
    cuts: np.ndarray

    @property
    def widths(self) -> np.ndarray:
        return np.diff(self.starts)

    def strings(self, fields: np.ndarray) -> list[str]:
        return span_strings(self.data, self.cuts[fields] + 1, self.cuts[fields + 1])

    def distinct(self, fields: np.ndarray) -> tuple[list[str], np.ndarray]:
        """As `strings`, for fields that repeat: some strings, and each field's place among them."""
        return distinct_spans(self.data, self.cuts[fields] + 1, self.cuts[fields + 1])

    def all_strings(self) -> list[str]:
        text = self.data[1 : self.cuts[-1]].tobytes().decode(errors="surrogatepass")
        return text.replace("\n", "\t").split("\t")

    def fault(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(cause, self.file, int(self.numbers[row]))

    def require(self, holds: np.ndarray, cause: str) -> None:
        if not holds.all():
            raise self.fault(holds.argmin(), cause)

    def decimals(self, texts: list[str], rows: np.ndarray | range, what: str) -> np.ndarray:
        """One field of each of these rows, as finite numbers."""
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
        found, untidy = _survey(lines, display_name(path), numbers)
        for row in untidy:
            line = lines[row].strip(" \t")
            if line.startswith("#") and on_comment:
                on_comment(int(numbers[row]), line)
            lines[row] = "" if line.startswith("#") else "\t".join(f.strip(" ") for f in line.split("\t"))
        if not untidy:
            yield found
        elif any(lines):
            yield _survey([*filter(None, lines)], found.file, numbers[np.fromiter(map(bool, lines), bool)])[0]


def _survey(lines: list[str], file: str, numbers: np.ndarray) -> tuple[Lines, list[int]]:
    """The lines cut at their tabs, and those of them that need more than that."""
    data = padded_bytes("\n".join([*lines, ""]))
    cuts = np.flatnonzero((data == _TAB) | (data == _NEWLINE))
    opens_line = data[cuts] == _NEWLINE
    first, last = data[cuts[:-1] + 1], data[cuts[1:] - 1]
    untidy = (first <= _SPACE) | (last == _SPACE) | (opens_line[:-1] & (first == _HASH))
    starts = np.flatnonzero(opens_line)
    rows = np.searchsorted(starts, np.flatnonzero(untidy), "right") - 1
    return Lines(file, numbers, starts, data, cuts), list(dict.fromkeys(rows.tolist()))


def _number_or_nan(text: str) -> float:
    try:
        return float(text)
    except ValueError:
        return math.nan
