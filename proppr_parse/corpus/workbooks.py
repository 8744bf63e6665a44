"""Reading and writing Excel's `.xlsx`."""

from __future__ import annotations

import logging
import warnings
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from datetime import datetime
from itertools import chain, islice
from tempfile import TemporaryDirectory
from typing import IO, Any

from proppr_parse.corpus.fields import distinct_names
from proppr_parse.corpus.records import Record, RecordTable, Row, json_text, naming_damage, plain_value
from proppr_parse.corpus.tables import HEADER_WITHIN, is_header, note_titles
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, open_bytes

log = logging.getLogger(__name__)

LARGEST_WORKBOOK = 500_000_000
"""In bytes, once unpacked. Its strings are all held in memory."""

# Excel's own limits.
_MOST_ROWS = 1_048_576
_MOST_COLUMNS = 16_384
_LONGEST_CELL = 32_767
_LARGEST_EXACT = 10**15

_Cells = tuple[int, list[Any]]


def workbook_tables(path: FilePath, text_field: str | None) -> Iterator[RecordTable]:
    """A table for each sheet that is not empty."""
    from openpyxl import load_workbook

    file = display_name(path)
    with open_bytes(path) as stream, naming_damage(path, "an .xlsx workbook"):
        if (size := sum(part.file_size for part in zipfile.ZipFile(stream).infolist())) > LARGEST_WORKBOOK:
            cause = f"the workbook unpacks to {size:,} bytes, and the limit is {LARGEST_WORKBOOK:,}"
            raise InputError(f"{cause}; save it as CSV", file)
        with warnings.catch_warnings(action="ignore"):  # of styles and the like, which we do not read
            sheets = load_workbook(stream, read_only=True, data_only=True, keep_links=False).worksheets
        for sheet in sheets:
            title = sheet.title if len(sheets) > 1 else ""
            place = f"{file}[{title}]" if title else file
            rows = _cells(sheet, path)
            if opening := list(islice(rows, HEADER_WITHIN)):
                yield _table(opening, rows, text_field, place, title)


def _cells(sheet: Any, path: FilePath) -> Iterator[_Cells]:
    from openpyxl.utils.escape import unescape

    sheet.reset_dimensions()  # many programs state them wrongly
    with naming_damage(path, "an .xlsx workbook"):
        for number, row in enumerate(sheet.values, 1):
            if number > _MOST_ROWS:
                raise ValueError(f"a sheet has more than {_MOST_ROWS:,} rows")
            cells = [unescape(cell) if isinstance(cell, str) else plain_value(cell) for cell in row]
            while cells and cells[-1] in (None, ""):
                cells.pop()
            if cells:
                yield number, [str(cell).upper() if isinstance(cell, bool) else cell for cell in cells]


def _table(
    opening: list[_Cells], rest: Iterator[_Cells], text_field: str | None, file: str, title: str
) -> RecordTable:
    texts = [["" if cell is None else str(cell).strip() for cell in cells] for _, cells in opening]
    widths = [sum(map(bool, cells)) for cells in texts]
    headers = (index for index, cells in enumerate(texts) if is_header(cells, widths[:index], text_field))
    index = next(headers, widths.index(max(widths)))
    (line, header), names = opening[index], distinct_names(texts[index])
    if index:
        note_titles(file, line)

    def records() -> Iterator[Record[Row]]:
        for number, cells in chain(opening[index + 1 :], rest):
            if cells != header:
                wider = (
                    distinct_names(names + [""] * (len(cells) - len(names))) if cells[len(names) :] else names
                )
                row = dict.fromkeys(names) | dict(zip(wider, cells, strict=False))
                yield Record(row, file, number, json_text(row))

    return RecordTable(file, records(), title, texts[index], line)


def write_workbook(columns: Sequence[str], rows: Iterable[Sequence[Any]], stream: IO[bytes]) -> None:
    """Rows that do not fit on one sheet go on to the next."""
    from xlsxwriter import Workbook
    from xlsxwriter.exceptions import FileCreateError

    if len(columns) > _MOST_COLUMNS:
        raise InputError(f"a workbook cannot hold {len(columns):,} columns; write JSON Lines or CSV")
    with TemporaryDirectory() as folder:
        book = Workbook(stream, {"constant_memory": True, "tmpdir": folder, "use_zip64": True})
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same rows give the same bytes
        remaining, cut = iter(rows), 0
        first = list(islice(remaining, 1))
        while first or not book.worksheets():
            sheet = book.add_worksheet()
            sheet.freeze_panes(1, 0)
            for number, cells in enumerate(chain([columns], first, islice(remaining, _MOST_ROWS - 2))):
                for column, cell in enumerate(cells):
                    cut += isinstance(cell, str) and len(cell) > _LONGEST_CELL
                    _write_cell(sheet, number, column, cell)
            first = list(islice(remaining, 1))
        try:
            book.close()
        except FileCreateError as error:
            raise error.args[0] from None
    if cut:
        log.warning(
            "Cells cut to Excel's %d characters: %d. Other formats keep them whole.", _LONGEST_CELL, cut
        )


def _write_cell(sheet: Any, row: int, column: int, cell: Any) -> None:
    if isinstance(cell, float | bool) or (isinstance(cell, int) and abs(cell) < _LARGEST_EXACT):
        sheet.write(row, column, cell)
    elif cell is not None and (text := str(cell)[:_LONGEST_CELL]):
        if text.startswith("<r>"):  # XlsxWriter would take it for markup of its own
            sheet.write_rich_string(row, column, "<", "r", text[2:])
        else:
            sheet.write_string(row, column, text)
