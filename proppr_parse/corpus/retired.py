"""Readers that release 0.1 offered, and that `aliases` keeps at their old paths. Nothing here uses them."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial
from typing import NamedTuple

from proppr_parse.corpus.fields import choose_field, field_text
from proppr_parse.corpus.kinds import tables_of
from proppr_parse.corpus.records import Reject, set_aside
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath


class TextAndId(NamedTuple):
    line: int
    text: str
    id: str | None


class ReadRecord(TextAndId):
    content: str

    def __new__(cls, line: int, text: str, id: str | None, content: str = "") -> ReadRecord:
        record = super().__new__(cls, line, text, id)
        record.content = content
        return record


def _read(
    kind: str,
    path: FilePath,
    encoding: str | None,
    text_field: str | None,
    id_field: str | None,
    lenient: bool = False,
) -> Iterator[ReadRecord | Reject]:
    for table in tables_of(path, kind, encoding, text_field, lenient):
        for row in table.rows:
            try:
                if isinstance(row, Reject):
                    raise row.error
                place = row.file, row.line
                text_field = text_field or choose_field(None, list(row.value), "--text-field", *place)
                text = field_text(row.value, text_field, "--text-field", *place)
                name = id_field and field_text(row.value, id_field, "--id-field", *place)
                yield ReadRecord(row.line, text, name, row.content)
            except InputError as error:
                yield set_aside(row if isinstance(row, Reject) else Reject(error, row.content), lenient)


read_json_lines = partial(_read, "jsonl")
read_table = partial(_read, "csv")


def read_rows(path: FilePath, encoding: str | None = None) -> Iterator[tuple[int, dict[str, str]]]:
    for row in next(tables_of(path, "csv", encoding)).rows:
        if isinstance(row, Reject):
            raise row.error
        yield row.line, row.value
