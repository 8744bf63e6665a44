"""What a reader finds in a corpus: good records, and bad ones that it can read past."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Generic, TypeVar

from proppr_parse.support.errors import InputError

Value = TypeVar("Value")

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
