"""Items from a user's JSON Lines, CSV or three-line file, or from Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from os import PathLike
from pathlib import Path
from typing import Any

from proppr_parse.corpus.fields import loose_name, matching_fields
from proppr_parse.corpus.json_lines import json_object
from proppr_parse.corpus.lines import line_records
from proppr_parse.corpus.records import Reject
from proppr_parse.corpus.tables import read_rows
from proppr_parse.sentiment.items import Item, item_from, require_labels
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

Items = Iterable[Item | Mapping[str, object]]

_PLACEHOLDER = "$T$"
_OTHER_NAMES = {"label": "polarity", "sentiment": "polarity"}
_KINDS = {".jsonl": "json", ".ndjson": "json", ".json": "json", ".csv": "table", ".tsv": "table"}


def read_items(path: FilePath, encoding: str | None = None) -> list[Item]:
    """The format follows the extension or else, as for standard input, the first line."""
    file = display_name(path)
    kind = _KINDS.get(Path(file.lower().removesuffix(".gz")).suffix)
    if kind == "table":
        items = [item_from(usual_names(row), file, line) for line, row in read_rows(path, encoding)]
        return require_labels(items, file)
    lines = []
    for record in line_records(path, encoding):
        if isinstance(record, Reject):
            raise record.error
        lines.append((record.line, record.value))
    if kind == "json" or (lines and lines[0][1].startswith("{") and _PLACEHOLDER not in lines[0][1]):
        items = [item_from(usual_names(json_object(text, file, line)), file, line) for line, text in lines]
        return require_labels(items, file)
    return require_labels(list(_three_line_items(iter(lines), file)), file)


def labelled_items(source: FilePath | Items, encoding: str | None = None) -> list[Item]:
    if isinstance(source, str | PathLike):
        return read_items(source, encoding)
    return require_labels(given_items(source))


def given_items(source: Items, labelled: bool = True) -> list[Item]:
    """Items from Python, which errors name by their number."""
    items = []
    for number, given in enumerate([source] if isinstance(source, Item | Mapping | str) else source, 1):
        name = f"item {number}"
        if isinstance(given, Item):
            items.append(given if given.file else replace(given, file=name))
        elif isinstance(given, Mapping):
            items.append(item_from(usual_names(given) | ({} if labelled else {"polarity": None}), name))
        else:
            raise InputError(f"{name} is {given!r:.60}; an item is a dict with 'text' and 'aspect'")
    return items


def usual_names(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under the names that `item_from` knows. One that has such a name already wins."""
    fields = {str(name): value for name, value in fields.items()}
    loose = {loose_name(name): value for name, value in fields.items()}
    others = {usual: loose[name] for name, usual in _OTHER_NAMES.items() if name in loose}
    texts = matching_fields(None, list(fields))
    return others | loose | ({"text": fields[texts[0]]} if texts else {})


def _three_line_items(lines: Iterator[tuple[int, str]], file: str) -> Iterator[Item]:
    """The text with `$T$` for the aspect, the aspect, and the polarity. Only the first `$T$` counts."""
    for number, template in lines:
        if _PLACEHOLDER not in template:
            cause = f"an item's first line must have {_PLACEHOLDER} in the aspect's place"
            raise InputError(f"{cause}; a table needs the extension .csv or .tsv", file, number)
        (_, aspect), (_, polarity) = next(lines, (0, "")), next(lines, (0, ""))
        if not polarity:
            raise InputError("the file ends inside this item, which needs three lines", file, number)
        text, start = template.replace(_PLACEHOLDER, aspect), template.index(_PLACEHOLDER)
        yield item_from({"text": text, "aspect": aspect, "start": start, "polarity": polarity}, file, number)
