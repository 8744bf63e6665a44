"""Records from CSV and TSV, as crawlers write them and spreadsheets save them."""

from __future__ import annotations

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice
from typing import NamedTuple

from proppr_parse.corpus.fields import distinct_names, matching_fields
from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.corpus.records import LONGEST_LINE, Record, RecordTable, Reject, Row
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

log = logging.getLogger(__name__)

_DELIMITERS = ",\t;|"
# Decoded text never holds a lone surrogate, so with this delimiter a row is one cell.
_NO_DELIMITER = "\ud800"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
HEADER_WITHIN = 20
_LONGEST_CELL = HEADER_WITHIN * LONGEST_LINE  # so that `csv` leaves the limit to us

_Line = tuple[int, str]


class _Layout(NamedTuple):
    header_index: int
    delimiter: str
    padded: bool


class _Row(NamedTuple):
    line: int
    cells: list[str]
    content: str


def delimited_table(
    path: FilePath, encoding: str | None, text_field: str | None, lenient: bool
) -> RecordTable:
    """A short row lacks the last names."""
    file = display_name(path)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = corpus_lines(path, encoding, keep_ends=True, lenient=lenient)
    opening, delimiters = list(islice(lines, HEADER_WITHIN)), _DELIMITERS
    if opening and (declared := _SEP_LINE.fullmatch(opening[0][1])):
        opening, delimiters = opening[1:], declared[1]
    layout = _find_layout(opening, delimiters, text_field)
    rows = _rows(chain(opening[layout.header_index :], lines), layout, file)
    header = next(rows, _Row(0, [], ""))
    if isinstance(header, Reject):
        raise header.error
    if any(line.strip(delimiters + ' "\r\n') for _, line in opening[: layout.header_index]):
        note_titles(file, header.line)
    names = [name.strip() for name in header.cells]
    return RecordTable(
        file, _under_header(rows, header.cells, layout.delimiter, file), "", names, header.line
    )


def is_header(cells: Sequence[str], widths_above: Iterable[int], text_field: str | None) -> bool:
    """A title is narrower than the header, or one cell. A row that merely holds the word "text" is not."""
    outgrows_titles = all(width < max(len(cells), 2) for width in widths_above)
    return (text_field is not None or outgrows_titles) and bool(matching_fields(text_field, cells))


def note_titles(file: str, header_line: int) -> None:
    log.warning("%s:%d: taking this line as the header and passing over those above", file, header_line)


def _under_header(
    rows: Iterable[_Row | Reject], header: list[str], delimiter: str, file: str
) -> Iterator[Record[Row] | Reject]:
    names = distinct_names([name.strip() for name in header])
    unnamed = [name for name, given in zip(names, header, strict=True) if not given.strip()]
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
            # A tab after a long number keeps Excel from rounding it, and is no part of it.
            cells = (cell[:-1] if cell[-1:] == "\t" and cell[:-1].isdigit() else cell for cell in row.cells)
            fields = dict(zip(names, cells, strict=False))
            for name in unnamed:
                if not fields.get(name, "").strip():
                    fields.pop(name, None)
            yield Record(fields, file, row.line, row.content)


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
            marks = mark if len(cells) > 1 else delimiters
            widths = (_width(above, each) for _, above in opening[:index] for each in marks)
            if is_header(cells, widths, text_field):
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
    length = width = 0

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
                if len(taken) > 1 and width > 1 and _are_rows(taken, layout.delimiter, width, file):
                    raise csv.Error
                width = width or len(cells)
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


def _are_rows(lines: list[_Line], delimiter: str, width: int, file: str) -> bool:
    """Whether a quoted cell of several lines is in truth rows, two of which happen to have a quote.

    Posts seldom hold tabs, so those decide. Commas are common in posts, and only earn a notice.
    """
    rows = [line.split(delimiter) for _, line in lines if line.strip("\r\n")]
    if any(len(cells) != width or not cells[0].strip() for cells in rows):
        return False
    place, last = f"{file}:{lines[0][0]}", lines[-1][0]
    if delimiter == "\t":
        log.warning("%s: taking the quote as text, since the lines up to %d are whole rows", place, last)
    elif all(cells[0].isdigit() for cells in rows):
        log.warning(
            "%s: a quote joins the lines up to %d into one row, though each looks like a row", place, last
        )
    return delimiter == "\t"


def _row(lines: list[_Line], cells: list[str], file: str) -> _Row | Reject:
    content = "".join(line for _, line in lines).rstrip("\r\n")
    for number, line in lines:
        if isinstance(line, BadLine):
            return line.reject(file, number, content)
    return _Row(lines[0][0], cells, content)
