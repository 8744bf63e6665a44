"""Rows written as JSON Lines or as a table, by the output's extension."""

from __future__ import annotations

import codecs
import csv
import gzip
import json
import os
import re
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain
from tempfile import TemporaryFile
from types import SimpleNamespace
from typing import IO, Any

from proppr_parse.corpus.kinds import extension_of
from proppr_parse.corpus.parquet import require_parquet, write_parquet
from proppr_parse.corpus.records import Row, cell_text, json_text
from proppr_parse.corpus.workbooks import write_workbook
from proppr_parse.support.checks import require_choice
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output

__all__ = ["ROW_FORMATS", "Row", "json_lines", "open_output", "output_format", "with_fields", "write_rows"]

TABLE_FORMATS = ("csv", "tsv", "xlsx", "parquet")
ROW_FORMATS = ("jsonl", *TABLE_FORMATS)

_BINARY_FORMATS = ("xlsx", "parquet")
_FORMAT_OF_EXTENSION = {f".{name}": name for name in (*ROW_FORMATS, "conllu", "xls")}
_FORMAT_OF_EXTENSION |= {".json": "jsonl", ".ndjson": "jsonl"}
# What a spreadsheet would run as a formula. A lone sign and a negative number are safe.
_FORMULA = re.compile(r"(?!-[0-9]+(?:\.[0-9]+)?\Z)'*\s*[=+\-@].", re.DOTALL)
_LONG_NUMBER = re.compile(r"[0-9]{16,}")


def output_format(output: FilePath, named: str | None = None, choices: Sequence[str] = ROW_FORMATS) -> str:
    """The format that is named, else that of the extension, else the first choice."""
    extension = "" if str(output).endswith(("/", os.sep)) else extension_of(output)
    chosen = _FORMAT_OF_EXTENSION.get(extension, choices[0]) if named is None else named
    if named is None and chosen not in choices:
        raise InputError(
            f"cannot write {extension}; choose {', '.join(f'.{name}' for name in choices)}", output
        )
    require_choice("--format", chosen, tuple(choices))
    if chosen == "parquet":
        require_parquet()
    return chosen


def with_fields(fields: Mapping[str, Any], row: Row) -> Row:
    """The user's fields and then the row. A field whose name the row needs becomes `input_NAME`."""
    kept = {}
    for name, value in fields.items():
        free = name
        while free in row or (free != name and free in fields):
            free = f"input_{free}"
        kept[free] = value
    return kept | row


def json_lines(rows: Iterable[Row]) -> str:
    return "".join(f"{json_text(row)}\n" for row in rows)


def write_rows(
    rows: Iterable[Row], output: FilePath = "-", format: str | None = None, columns: Sequence[str] = ()
) -> None:
    """A table has a column for every key of any row, and for each of `columns`."""
    with open_output(output, output_format(output, format), columns) as stream:
        for row in rows:
            stream.write(json_lines([row]).encode(errors="backslashreplace"))


@contextmanager
def open_output(output: FilePath, format: str, columns: Sequence[str] = ()) -> Iterator[IO[bytes]]:
    """As `atomic_output`. For a table it takes JSON Lines, which wait on disk until all columns are known."""
    with ExitStack() as stack:
        stream: Any = stack.enter_context(atomic_output(output, binary=True))
        if format in _BINARY_FORMATS and stream.isatty():
            raise InputError(f"a terminal cannot show {format}; give -o a file")
        if str(output).lower().endswith(".gz") and format not in _BINARY_FORMATS:
            stream = stack.enter_context(gzip.GzipFile("", "wb", 6, stream, mtime=0))
        if format not in TABLE_FORMATS:
            yield stream
            return
        waiting = stack.enter_context(TemporaryFile())
        yield waiting
        types = _column_types(_rows_in(waiting), columns)
        names = list(map(_cell, types))
        rows = ([_cell(row.get(name)) for name in types] for row in _rows_in(waiting))
        if format == "xlsx":
            write_workbook(names, rows, stream)
        elif format == "parquet":
            write_parquet(dict(zip(names, types.values(), strict=True)), rows, stream)
        else:
            _write_delimited(chain([names] if names else [], rows), format, stream)


def unguarded(cell: str) -> str:
    """A cell of CSV or TSV without the apostrophe that kept it from being a formula."""
    return cell[1:] if cell.startswith("'") and _FORMULA.match(cell, 1) else cell


def _rows_in(waiting: IO[bytes]) -> Iterator[Row]:
    waiting.seek(0)
    decoder = json.JSONDecoder(parse_constant=lambda _: None, strict=False)
    return (decoder.decode(line.decode()) for line in waiting)


def _column_types(rows: Iterable[Row], columns: Sequence[str]) -> dict[str, set[str]]:
    types: dict[str, set[str]] = {}
    for row in chain(rows, [dict.fromkeys(columns)]):
        for name, value in row.items():
            found = types.setdefault(name, set())
            if value is not None:
                found.add(_column_type(value))
    return types


def _column_type(value: object) -> str:
    """A float holds an integer exactly up to 53 bits, and Parquet's integers have 63."""
    if type(value) is int and value.bit_length() > 53:
        return "long" if value.bit_length() <= 63 else "str"
    return type(value).__name__


def _cell(value: Any) -> Any:
    """Half an emoji, which no table can hold, comes out as its JSON escape."""
    if isinstance(value, str | list | dict):
        return cell_text(value).encode(errors="backslashreplace").decode()
    return value


def _write_delimited(rows: Iterable[Sequence[Any]], format: str, stream: IO[bytes]) -> None:
    """Excel needs the byte order mark to read UTF-8, and rounds a long number unless a tab follows it."""
    for_excel = format == "csv"

    def guarded(cell: Any) -> str:
        text = cell_text(cell)
        if isinstance(cell, str) and _FORMULA.match(text):
            return f"'{text}"
        return f"{text}\t" if for_excel and _LONG_NUMBER.fullmatch(text) else text

    def write(line: str) -> None:
        """`csv` quotes a cell with a lone CR only if its rows end in CRLF."""
        stream.write(line.removesuffix("\r\n").encode() + b"\n")

    stream.write(codecs.BOM_UTF8 if for_excel else b"")
    writer = csv.writer(SimpleNamespace(write=write), "excel" if for_excel else "excel-tab")
    writer.writerows(map(guarded, row) for row in rows)
