"""Records from JSON Lines."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator
from typing import Any

from proppr_parse.corpus.lines import line_records
from proppr_parse.corpus.records import Record, RecordTable, Reject, Row
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

DEEPEST = 100
TOO_DEEP = f"the JSON is nested too deeply; the limit is {DEEPEST} levels"


def _number(spelling: str) -> int | float | str:
    """One that is too large for a float stays as it is spelled."""
    if not math.isfinite(value := float(spelling)):
        return spelling
    return int(spelling) if spelling.lstrip("-").isdigit() else value


_SPELLING = json.JSONDecoder(parse_int=str, parse_float=str, parse_constant=lambda _: None, strict=False)
_TYPED = json.JSONDecoder(parse_int=_number, parse_float=_number, parse_constant=lambda _: None, strict=False)


def json_lines_table(path: FilePath, encoding: str | None, lenient: bool) -> RecordTable:
    return RecordTable(display_name(path), json_records(line_records(path, encoding, lenient=lenient)))


def json_records(lines: Iterable[Record[str] | Reject]) -> Iterator[Record[Row] | Reject]:
    for line in lines:
        if isinstance(line, Reject):
            yield line
            continue
        try:
            fields = json_object(line.value, line.file, line.line, typed=True)
        except InputError as error:
            yield Reject(error, line.content)
        else:
            yield Record(fields, line.file, line.line, line.content)


def json_object(line: str, file: str, number: int, typed: bool = False) -> dict[str, Any]:
    """Unless `typed`, numbers come as text."""
    hint = "JSON Lines has one whole object on each line, and --input json reads other JSON"
    try:
        value = (_TYPED if typed else _SPELLING).decode(line)
    except json.JSONDecodeError as error:
        raise InputError(f"not valid JSON ({error.msg}); {hint}", file, number, error.colno) from None
    except RecursionError:
        raise InputError(TOO_DEEP, file, number) from None
    if not isinstance(value, dict):
        raise InputError(f"this line is not a JSON object; {hint}", file, number)
    if line.count("[") + line.count("{") > DEEPEST and _is_deeper(value, DEEPEST):
        raise InputError(TOO_DEEP, file, number)
    return value


def _is_deeper(value: object, levels: int) -> bool:
    if not isinstance(value, dict | list):
        return False
    parts = value.values() if isinstance(value, dict) else value
    return not levels or any(_is_deeper(part, levels - 1) for part in parts)
