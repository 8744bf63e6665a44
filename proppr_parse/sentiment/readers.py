"""Items from a user's JSON, table or three-line file, or from Python."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import replace
from itertools import chain, islice
from os import PathLike
from typing import Any

from proppr_parse.corpus.fields import loose_name, matching_fields
from proppr_parse.corpus.inputs import read_records
from proppr_parse.corpus.json_lines import json_records
from proppr_parse.corpus.kinds import LINE_KINDS, kind_of
from proppr_parse.corpus.lines import line_records
from proppr_parse.corpus.records import Record, Reject, Row, json_text, values_of
from proppr_parse.opinions.aspects import AspectList
from proppr_parse.sentiment.items import Item, item_from, require_labels
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.text.normalize import normalize

Items = Iterable[Item | Mapping[str, object]]
Aspects = AspectList | Mapping[str, Iterable[str]] | Iterable[str]

_PLACEHOLDER = "$T$"
_OTHER_NAMES = {"label": "polarity", "sentiment": "polarity"}


def read_items(path: FilePath, encoding: str | None = None) -> list[Item]:
    """The format follows the extension or else, as for standard input, the first line."""
    items = []
    for record in item_records(path, None, encoding):
        if isinstance(record, Reject):
            raise record.error
        items.append(item_of(record))
    return require_labels(items, display_name(path))


def item_records(
    path: FilePath, kind: str | None, encoding: str | None, lenient: bool = False
) -> Iterator[Record[Row] | Reject]:
    if kind is not None or kind_of(path) not in LINE_KINDS:
        return read_records(path, kind, encoding, lenient)
    lines = line_records(path, encoding, lenient=lenient)
    opening = list(islice(lines, 1))
    first, lines = opening[0].content.strip() if opening else "{", chain(opening, lines)
    if first.startswith('{"') or (_PLACEHOLDER not in first and (lenient or first.startswith("{"))):
        return json_records(lines)
    return _three_line_records(lines)


def item_of(record: Record[Row], labelled: bool = True) -> Item:
    """A cell may hold a number where text is meant."""
    fields = {
        name: str(value) if type(value) in (int, float) else value for name, value in record.value.items()
    }
    return item_from(_item_fields(fields, labelled), record.file, record.line)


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
            items.append(item_from(_item_fields(given, labelled), name))
        else:
            raise InputError(f"{name} is {given!r:.60}; an item is a dict with 'text' and 'aspect'")
    return items


def mentions(text: str, aspects: AspectList, file: str | None = None, line: int | None = None) -> list[Item]:
    """An item for each occurrence of one of `aspects`."""
    return [Item(text, *span, None, file, line) for span in aspects.find(normalize(text))]


def given_mentions(posts: Iterable[object], aspects: Aspects) -> list[Item]:
    """Posts from Python, as text or as dicts. An item's `line` is the number of its post, from 1."""
    if not isinstance(aspects, AspectList):
        listed = [aspects] if isinstance(aspects, str) else aspects
        aspects = AspectList(listed if isinstance(listed, Mapping) else dict.fromkeys(listed, ()))
    items = []
    for number, post in enumerate([posts] if isinstance(posts, Mapping | str) else posts, 1):
        text = usual_names(post).get("text") if isinstance(post, Mapping) else post
        if not isinstance(text, str):
            raise InputError(f"post {number} is {post!r:.60}; a post is text, or a dict with 'text'")
        items += mentions(text, aspects, "post", number)
    return items


def usual_names(fields: Mapping[str, Any]) -> dict[str, Any]:
    """The fields under the names that `item_from` knows. One that has such a name already wins."""
    fields = {str(name): value for name, value in fields.items()}
    loose = {loose_name(name): value for name, value in fields.items()}
    others = {usual: loose[name] for name, usual in _OTHER_NAMES.items() if name in loose}
    texts = matching_fields("text", list(fields)) or matching_fields(None, list(fields))
    return others | loose | ({"text": fields[texts[0]]} if texts else {})


def _item_fields(fields: Mapping[str, Any], labelled: bool) -> dict[str, Any]:
    return {name: value for name, value in usual_names(fields).items() if labelled or name != "polarity"}


def _three_line_records(lines: Iterator[Record[str] | Reject]) -> Iterator[Record[Row]]:
    """The text with `$T$` for the aspect, the aspect, and the polarity. Only the first `$T$` counts."""
    for first in lines:
        if isinstance(first, Reject):
            raise first.error
        template, place = first.value, (first.file, first.line)
        if _PLACEHOLDER not in template:
            cause = f"an item is a JSON object, or a first line with {_PLACEHOLDER} in the aspect's place"
            raise InputError(
                f"{cause}; a table needs the extension .csv or .tsv, and plain posts need --aspect", *place
            )
        if len(rest := list(values_of(islice(lines, 2)))) < 2:
            raise InputError("the file ends inside this item, which needs three lines", *place)
        text, start = template.replace(_PLACEHOLDER, rest[0]), template.index(_PLACEHOLDER)
        row = {"text": text, "aspect": rest[0], "start": start, "polarity": rest[1]}
        yield Record(row, *place, json_text(row))
