"""Posts from CSV and TSV, as crawlers write them and spreadsheets save them."""

from __future__ import annotations

import csv
import logging
import re
from collections import deque
from collections.abc import Iterable, Iterator
from itertools import chain, islice
from typing import NamedTuple

from proppr_parse.corpus.fields import Record, choose_field, matching_fields
from proppr_parse.errors import InputError
from proppr_parse.files import FilePath, display_name, read_lines

log = logging.getLogger(__name__)

_DELIMITERS = ",\t;|"
# Decoded text never holds a lone surrogate, so with this delimiter a row is one cell.
_NO_DELIMITER = "\ud800"
_SEP_LINE = re.compile(r'"?sep=(.)"?[,;\t]*\s*', re.IGNORECASE)
_HEADER_WITHIN = 20
_LONGEST_CELL = 1 << 24

_Line = tuple[int, str]


class _Layout(NamedTuple):
    header_index: int
    delimiter: str
    padded: bool


def read_table(
    path: FilePath, encoding: str | None, text_field: str | None, id_field: str | None
) -> Iterator[Record]:
    file = display_name(path)
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    lines = read_lines(path, encoding, keep_ends=True)
    opening, delimiters = list(islice(lines, _HEADER_WITHIN)), _DELIMITERS
    if opening and (declared := _SEP_LINE.fullmatch(opening[0][1])):
        opening, delimiters = opening[1:], declared[1]
    layout = _find_layout(opening, delimiters, text_field)
    rows = _rows(chain(opening[layout.header_index :], lines), layout, file)
    header_line, header = next(rows, (0, []))
    if not header:
        return
    names = [name.strip() for name in header]
    text_column = names.index(choose_field(text_field, names, "--text-field", file, header_line))
    id_column = None
    if id_field is not None:
        id_column = names.index(choose_field(id_field, names, "--id-field", file, header_line))
    if any(line.strip(delimiters + ' "\r\n') for _, line in opening[: layout.header_index]):
        log.warning("%s:%d: taking this line as the header and passing over those above", file, header_line)

    last_needed = max(text_column, id_column or 0)
    for number, cells in rows:
        if [cells[0].lstrip("\ufeff"), *cells[1:]] == header:
            log.warning("%s:%d: passing over a repeat of the header", file, number)
        elif len(cells) <= last_needed:
            cause = f"the row ends before the field {names[last_needed]!r}"
            raise InputError(f"{cause}; a cell with a line break needs double quotes", file, number)
        elif any(cell.strip() for cell in cells[len(names) :]):
            cause = f"the row has {len(cells)} cells and the header has {len(names)}"
            raise InputError(f"{cause}; a cell with {layout.delimiter!r} needs double quotes", file, number)
        else:
            yield Record(number, cells[text_column], None if id_column is None else cells[id_column])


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


def _rows(lines: Iterable[_Line], layout: _Layout, file: str) -> Iterator[tuple[int, list[str]]]:
    """Each row that is not blank, with the line that it starts on."""
    remaining = iter(lines)
    taken: list[_Line] = []
    put_back: deque[_Line] = deque()

    def next_line() -> str | None:
        line = put_back.popleft() if put_back else next(remaining, None)
        if line is None:
            return None
        taken.append(line)
        return line[1]

    while True:
        source = iter(next_line, None)
        try:
            for cells in csv.reader(
                source, delimiter=layout.delimiter, skipinitialspace=layout.padded, strict=True
            ):
                if any(cell.strip("\x1a \t\r\n") for cell in cells):
                    yield taken[0][0], cells
                taken.clear()
            return
        except csv.Error as error:
            number, line = taken[0]
            if layout.delimiter != "\t":
                cause = f"a quoted cell is not closed properly ({error}); a quote inside one is written twice"
                raise InputError(cause, file, number) from None
        # Many crawlers never quote tab-separated cells, so a post's own opening quote is just text.
        yield number, line.rstrip("\r\n").split("\t")
        put_back.extendleft(reversed(taken[1:]))
        taken.clear()
