"""The kinds of input file, and the tables in those that have fields."""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import PurePath

from proppr_parse.corpus.json_documents import is_json_lines, json_tables
from proppr_parse.corpus.json_lines import json_lines_table
from proppr_parse.corpus.parquet import parquet_table
from proppr_parse.corpus.records import RecordTable
from proppr_parse.corpus.tables import delimited_table
from proppr_parse.corpus.weibo_spider import is_weibo_spider_text, weibo_spider_table
from proppr_parse.corpus.workbooks import workbook_tables
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import FilePath

LINE_KINDS = ("text", "tokens", "conll")
KINDS = (*LINE_KINDS, "jsonl", "json", "csv", "tsv", "xlsx", "parquet", "weibospider")

_KIND_OF_EXTENSION = {
    ".conll": "conll",
    ".conllu": "conll",
    ".conllx": "conll",
    ".csv": "csv",
    ".json": "json",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".parquet": "parquet",
    ".tok": "tokens",
    ".tokens": "tokens",
    ".tsv": "tsv",
    ".xlsm": "xlsx",
    ".xlsx": "xlsx",
}


def extension_of(path: FilePath) -> str:
    """Also behind `.gz`."""
    return PurePath(PurePath(path).name.lower().removesuffix(".gz")).suffix


def kind_of(path: FilePath) -> str:
    """The kind that a file's extension suggests."""
    return _KIND_OF_EXTENSION.get(extension_of(path), "text")


def choose_kind(path: FilePath, kind: str | None, encoding: str | None) -> str:
    if kind is None:
        return (
            "weibospider"
            if extension_of(path) == ".txt" and is_weibo_spider_text(path, encoding)
            else kind_of(path)
        )
    if kind not in KINDS:
        raise InputError(f"unknown input kind {kind!r}: choose {', '.join(KINDS)}{did_you_mean(kind, KINDS)}")
    return kind


def tables_of(
    path: FilePath,
    kind: str,
    encoding: str | None = None,
    text_field: str | None = None,
    lenient: bool = False,
) -> Iterator[RecordTable]:
    """`text_field` helps to find a header. Each table is to be read before the next is asked for."""
    if kind in ("csv", "tsv"):
        yield delimited_table(path, encoding, text_field, lenient)
    elif kind == "xlsx":
        yield from workbook_tables(path, text_field)
    elif kind == "parquet":
        yield parquet_table(path)
    elif kind == "weibospider":
        yield weibo_spider_table(path, encoding, lenient)
    elif kind == "json" and not is_json_lines(path, encoding, text_field):
        yield from json_tables(path, encoding)
    else:
        yield json_lines_table(path, encoding, lenient)
