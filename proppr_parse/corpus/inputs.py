"""Users' files as a stream of posts, or of records."""

from __future__ import annotations

import os
from collections.abc import Iterator, Sequence

from proppr_parse.corpus.folders import find_sources
from proppr_parse.corpus.kinds import KINDS, LINE_KINDS, choose_kind, kind_of, tables_of
from proppr_parse.corpus.outputs import unguarded
from proppr_parse.corpus.posts import Post, Reading
from proppr_parse.corpus.records import Record, Reject, Row, values_of
from proppr_parse.corpus.sources import Source, input_labels
from proppr_parse.support.files import FilePath
from proppr_parse.trees.sentence import Sentence

__all__ = [
    "KINDS",
    "Reading",
    "input_labels",
    "input_records",
    "kind_of",
    "read_input",
    "read_inputs",
    "read_posts",
    "read_records",
]


def read_posts(paths: FilePath | Sequence[FilePath], reading: Reading | None = None) -> Iterator[Sentence]:
    """The posts of files, folders and globs, or of standard input for `-`, each with an id of its own."""
    reading = reading or Reading()
    arguments = [paths] if isinstance(paths, str | os.PathLike) else paths
    for source in find_sources([os.fspath(path) for path in arguments], reading):
        yield from values_of(reading.records(source))


def read_records(
    path: FilePath, kind: str | None = None, encoding: str | None = None, lenient: bool = False
) -> Iterator[Record[Row] | Reject]:
    """Every field of every record, also of a table that `write_rows` made. The default kind is JSON Lines."""
    kind = choose_kind(path, kind, encoding)
    for table in tables_of(path, "jsonl" if kind in LINE_KINDS else kind, encoding, lenient=lenient):
        for row in table.rows:
            if kind in ("csv", "tsv") and isinstance(row, Record):
                row.value = {unguarded(name): unguarded(cell) for name, cell in row.value.items()}
            yield row


def read_input(
    path: FilePath,
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[Sentence]:
    """The sentences of one file. Only `tokens` and `conll` come with tokens."""
    return values_of(input_records(path, kind, encoding=encoding, text_field=text_field, id_field=id_field))


def input_records(
    path: FilePath,
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    label: str | None = None,
    lenient: bool = False,
) -> Iterator[Post]:
    """As `read_input`, but if `lenient` it reads on past a bad record. Line numbers as ids get `label`."""
    return Reading(kind, encoding, text_field, id_field).records(Source(os.fspath(path), label, lenient))


def read_inputs(
    paths: Sequence[FilePath],
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[Sentence]:
    return read_posts(paths, Reading(kind, encoding, text_field, id_field))
