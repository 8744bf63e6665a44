"""Posts from CSV and TSV, as crawlers write them and spreadsheets save them."""

from __future__ import annotations

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from proppr_parse.corpus.fields import ReadRecord, choose_field, matching_fields
from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.corpus.records import LONGEST_LINE, Reject, set_aside
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

log = logging.getLogger(__name__)

_DELIMITERS = ",\t;|"
# Decoded text never holds a lone surrogate, so with this delimiter a row is one cell.
_NO_DELIMITER = "\ud800"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_HEADER_WITHIN = 20
_LONGEST_CELL = _HEADER_WITHIN * LONGEST_LINE  # so that `csv` leaves the limit to us

_Line = tuple[int, str]


class _Layout(NamedTuple):
    header_index: int
    delimiter: str
    padded: bool


class _Row(NamedTuple):
    line: int
    cells: list[str]
    content: str


def read_table(
    path: FilePath, encoding: str | None, text_field: str | None, id_field: str | None, lenient: bool = False
) -> Iterator[ReadRecord | Reject]:
    file = display_name(path)
    header_line, names, rows = _open_table(path, encoding, text_field, lenient)
    if not names:
        return
    text_column = names.index(choose_field(text_field, names, "--text-field", file, header_line))
    id_column = None
    if id_field is not None:
        id_column = names.index(choose_field(id_field, names, "--id-field", file, header_line))
    last_needed = max(text_column, id_column or 0)
    for row in rows:
        if isinstance(row, Reject):
            yield set_aside(row, lenient)
        elif len(row.cells) <= last_needed:
            cause = f"the row ends before the field {names[last_needed]!r}"
            error = InputError(f"{cause}; a cell with a line break needs double quotes", file, row.line)
            yield set_aside(Reject(error, row.content), lenient)
        else:
            name = None if id_column is None else row.cells[id_column]
            yield ReadRecord(row.line, row.cells[text_column], name, row.content)


def read_rows(path: FilePath, encoding: str | None = None) -> Iterator[tuple[int, dict[str, str]]]:
    """Each row's line, and its cells by the names in the header. A short row lacks the last names."""
    _, names, rows = _open_table(path, encoding, None, lenient=False)
    for row in rows:
        if isinstance(row, Reject):
            raise row.error
        yield row.line, dict(zip(names, row.cells, strict=False))


def _open_table(
    path: FilePath, encoding: str | None, text_field: str | None, lenient: bool
) -> tuple[int, list[str], Iterator[_Row | Reject]]:
    """The header's line, its names, and the rows under it."""
    file = display_name(path)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = corpus_lines(path, encoding, keep_ends=True, lenient=lenient)
    opening, delimiters = list(islice(lines, _HEADER_WITHIN)), _DELIMITERS
    if opening and (declared := _SEP_LINE.fullmatch(opening[0][1])):
        opening, delimiters = opening[1:], declared[1]
    layout = _find_layout(opening, delimiters, text_field)
    rows = _rows(chain(opening[layout.header_index :], lines), layout, file)
    header = next(rows, _Row(0, [], ""))
    if isinstance(header, Reject):
        raise header.error
    if any(line.strip(delimiters + ' "\r\n') for _, line in opening[: layout.header_index]):
        log.warning("%s:%d: taking this line as the header and passing over those above", file, header.line)
    names = [name.strip() for name in header.cells]
    return header.line, names, _under_header(rows, header.cells, layout.delimiter, file)


def _under_header(
    rows: Iterable[_Row | Reject], header: list[str], delimiter: str, file: str
) -> Iterator[_Row | Reject]:
    for row in rows:
        if isinstance(row, Reject):
            yield row
        elif [row.cells[0].lstrip("\ufeff"), *row.cells[1:]] == header:
            log.warning("%s:%d: passing over a repeat of the header", file, row.line)
        elif any(cell.strip() for cell in row.cells[len(header) :]):
            cause = f"the row has {len(row.cells)} cells and the header has {len(header)}"
            error = InputError(f"{cause}; a cell with {delimiter!r} needs double quotes", file, row.line)
            yield Reject(error, row.content)
        else:
            yield row


def _find_layout(opening: list[_Line], delimiters: str, text_field: str | None) -> _Layout:
    """The header is the first line that names the text field. It shows the delimiter; posts would mislead."""
    widest = []
    for index, (_, line) in enumerate(opening):
        following = [later for _, later in opening[index:]]  # a header's cell may hold a line break
        splits = {
            mark: next(csv.reader(following, delimiter=mark, skipinitialspace=True)) for mark in delimiters
        }
        for mark, cells in sorted(splits.items(), key=lambda split: -len(split[1])):
            layout = _Layout(index, mark if len(cells) > 1 else _NO_DELIMITER, f"{mark} " in line)
            # A title is narrower than the header. A row that merely holds the word "text" is not.
            outgrows_titles = all(_width(above, mark) < len(cells) for _, above in opening[:index])
            if matching_fields(text_field, cells) and (text_field is not None or outgrows_titles):
                return layout
            if any(cells):
                widest.append((len(cells) > 1, layout))
    # No line names the field. The likeliest header lets the error list the fields that there are.
    return max(widest, key=lambda found: found[0])[1] if widest else _Layout(0, delimiters[0], False)


def _width(line: str, delimiter: str) -> int:
    return sum(bool(cell.strip()) for cell in next(csv.reader([line], delimiter=delimiter)))


def _rows(lines: Iterable[_Line], layout: _Layout, file: str) -> Iterator[_Row | Reject]:
    """Each row that is not blank. Of one whose quotes do not close, only the first line is given up."""
    remaining = iter(lines)
    taken: list[_Line] = []
    put_back: deque[_Line] = deque()
    length = 0

    def next_line() -> str | None:
        nonlocal length
        line = put_back.popleft() if put_back else next(remaining, None)
        if line is None:
            return None
        length = (length if taken else 0) + len(line[1])
        taken.append(line)
        if (length > LONGEST_LINE and len(taken) > 1) or (isinstance(line[1], BadLine) and line[1].truncated):
            raise csv.Error(f"no end within {LONGEST_LINE:,} characters")
        return line[1]

    while True:
        source = iter(next_line, None)
        try:
            for cells in csv.reader(
                source, delimiter=layout.delimiter, skipinitialspace=layout.padded, strict=True
            ):
                if any(cell.strip("\x1a \t\r\n") for cell in cells):
                    yield _row(taken, cells, file)
                taken.clear()
            return
        except csv.Error as error:
            cause = f"a quoted cell is not closed properly ({error}); a quote inside one is written twice"
        number, line = taken[0][0], taken[0][1].rstrip("\r\n")
        if layout.delimiter == "\t" or isinstance(taken[0][1], BadLine):
            # Many crawlers never quote tab-separated cells, so a post's own opening quote is just text.
            yield _row(taken[:1], line.split("\t"), file)
        else:
            yield Reject(InputError(cause, file, number), line)
        put_back.extendleft(reversed(taken[1:]))
        taken.clear()


def _row(lines: list[_Line], cells: list[str], file: str) -> _Row | Reject:
    content = "".join(line for _, line in lines).rstrip("\r\n")
    for number, line in lines:
        if isinstance(line, BadLine):
            return line.reject(file, number, content)
    return _Row(lines[0][0], cells, content)
