"""What a reader finds in a corpus: good records, and bad ones that it can read past."""

from __future__ import annotations

import json
import math
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, Generic, NamedTuple, TypeVar

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

Value = TypeVar("Value")
Row = dict[str, Any]
"""Fields by name, with values that JSON can hold."""

LONGEST_POST = 200_000
LONGEST_LINE = 10_000_000
"""In characters. Also of a table's row or a CoNLL sentence, which may have several lines."""


@dataclass(slots=True)
class Record(Generic[Value]):
    """`content` is the record as the file has it, in case it turns out bad later."""

    value: Value
    file: str
    line: int
    content: str


@dataclass(slots=True)
class Reject:
    """A bad record. One that is too long to hold is `truncated`: its content is just its start."""

    error: InputError
    content: str
    truncated: bool = False


class RecordTable(NamedTuple):
    """A file's records, or those of one of its sheets or lists, which `title` names.

    `header` is on `line`. Where records may share a line, their position tells them apart.
    """

    file: str
    rows: Iterator[Record[Row] | Reject]
    title: str = ""
    header: Sequence[str] = ()
    line: int = 0
    shares_lines: bool = False


def post_too_long(length: int) -> str:
    return f"the post has {length:,} characters, and the limit is {LONGEST_POST:,}; split it"


def set_aside(reject: Reject, lenient: bool) -> Reject:
    """Unless `lenient`, a bad record is an error."""
    if not lenient:
        raise reject.error from None
    return reject


def values_of(records: Iterable[Record[Value] | Reject]) -> Iterator[Value]:
    """Stops at the first bad record, with its error."""
    for record in records:
        if isinstance(record, Reject):
            raise record.error
        yield record.value


json_text = json.JSONEncoder(ensure_ascii=False).encode


def cell_text(value: object) -> str:
    return value if isinstance(value, str) else "" if value is None else json_text(value)


def plain_value(value: Any) -> Any:
    """A cell of a workbook or of Parquet, as JSON can hold it."""
    if isinstance(value, float):
        return value if math.isfinite(value) else None
    if isinstance(value, str | int | None):
        return value
    if isinstance(value, dict):
        return {name: plain_value(part) for name, part in value.items()}
    if isinstance(value, list | tuple):
        return list(map(plain_value, value))
    return value.decode(errors="backslashreplace") if isinstance(value, bytes) else str(value)


@contextmanager
def naming_damage(path: FilePath, what: str) -> Iterator[None]:
    """Around a library that meets a damaged file with whatever exception comes first."""
    try:
        yield
    except (InputError, MemoryError):
        raise
    except Exception as error:
        raise InputError(f"this is damaged, or is not {what} ({error!s:.100})", display_name(path)) from None
