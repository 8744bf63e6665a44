"""Posts from JSON Lines."""

from __future__ import annotations

import json
from collections import Counter
from collections.abc import Iterator
from itertools import chain, islice
from typing import Any

from proppr_parse.corpus import records
from proppr_parse.corpus.fields import ReadRecord, choose_field
from proppr_parse.corpus.lines import line_records
from proppr_parse.corpus.records import Reject, set_aside
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath

_OPENING = 100
# Numbers stay as they are spelled, so that long ids lose no digits.
_DECODER = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)


def read_json_lines(
    path: FilePath, encoding: str | None, text_field: str | None, id_field: str | None, lenient: bool = False
) -> Iterator[ReadRecord | Reject]:
    lines = line_records(path, encoding, lenient=lenient)
    if lenient:
        opening = list(islice(lines, _OPENING))
        text_field, lines = _agreed_field(opening, text_field, id_field), chain(opening, lines)
    for line in lines:
        if isinstance(line, Reject):
            yield set_aside(line, lenient)
            continue
        file, number = line.file, line.line
        try:
            fields = json_object(line.value, file, number)
            if text_field is None:  # the first record decides for the whole file
                text_field = choose_field(None, list(fields), "--text-field", file, number)
            text = _value(fields, text_field, "--text-field", file, number)
            name = None if id_field is None else _value(fields, id_field, "--id-field", file, number)
        except InputError as error:
            yield set_aside(Reject(error, line.content), lenient)
        else:
            yield ReadRecord(number, text, name, line.content)


def _agreed_field(
    opening: list[records.Record[str] | Reject], text_field: str | None, id_field: str | None
) -> str | None:
    """The text field of most opening records. Fields that none has are a mistake, not a corpus of rejects."""
    votes: Counter[str] = Counter()
    faults = []
    for line in opening:
        if isinstance(line, Reject):
            continue
        place = line.file, line.line
        try:
            fields = json_object(line.value, *place)
        except InputError:
            continue
        try:
            name = text_field or choose_field(None, list(fields), "--text-field", *place)
            _field(fields, name, "--text-field", *place)
            if id_field is not None:
                _field(fields, id_field, "--id-field", *place)
            votes[name] += 1
        except InputError as error:
            faults.append(error)
    if faults and not votes:
        raise faults[0]
    return votes.most_common(1)[0][0] if votes else text_field


def json_object(line: str, file: str, number: int) -> dict[str, Any]:
    """Numbers come as text."""
    hint = "JSON Lines has one whole object on each line"
    try:
        value = _DECODER.decode(line)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON ({error.msg}); {hint}", file, number, error.colno) from None
    except RecursionError:
        raise InputError("the JSON is nested too deeply", file, number) from None
    if not isinstance(value, dict):
        raise InputError(f"this line is not a JSON object; {hint}", file, number)
    return value


def _field(fields: dict[str, Any], name: str, option: str, file: str, number: int) -> tuple[str, Any]:
    if name not in fields:
        outer, dot, inner = name.partition(".")
        if dot and isinstance(fields.get(outer), dict):
            return _field(fields[outer], inner, option, file, number)
        name = choose_field(name, list(fields), option, file, number)
    return name, fields[name]


def _value(fields: dict[str, Any], name: str, option: str, file: str, number: int) -> str:
    name, value = _field(fields, name, option, file, number)
    if value is not None and not isinstance(value, str):
        raise InputError(f"the field {name!r} holds {json.dumps(value)[:40]}, not text", file, number)
    return value or ""
