"""Choosing the text field and the id field of a crawler's export."""

from __future__ import annotations

import unicodedata
from collections.abc import Sequence
from typing import NamedTuple

from proppr_parse.support.errors import InputError, did_you_mean

# The first of these that a file has is its text field, unless the user names another.
TEXT_FIELDS = (
    "text",
    "content",
    "微博正文",
    "微博内容",
    "正文",
    "内容",
    "文本",
    "评论内容",
    "full_text",
    "text_raw",
    "post",
    "review",
    "sentence",
)


class Record(NamedTuple):
    line: int
    text: str
    id: str | None


class ReadRecord(Record):
    """One with its whole `content`, as the file has it, for the rejects. It still unpacks into three."""

    content: str

    def __new__(cls, line: int, text: str, id: str | None, content: str = "") -> ReadRecord:
        record = super().__new__(cls, line, text, id)
        record.content = content
        return record


def loose_name(name: str) -> str:
    """A field's name without the differences that nobody means: case, width and padding."""
    return unicodedata.normalize("NFKC", name).strip("\ufeff\u200b \t").casefold()


def matching_fields(wanted: str | None, names: Sequence[str]) -> list[str]:
    """The names that answer to `wanted`, or to the likeliest text field if that is None."""
    for candidate in TEXT_FIELDS if wanted is None else (wanted,):
        exact = [name for name in names if name == candidate]
        if found := exact or [name for name in names if loose_name(name) == loose_name(candidate)]:
            return found
    return []


def choose_field(wanted: str | None, names: Sequence[str], option: str, file: str, line: int) -> str:
    found = matching_fields(wanted, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{len(found)} fields are named {found[0]!r}; rename all but one", file, line)
    present = ", ".join(repr(name[:40]) for name in names if name) or "none"
    if wanted is None:
        cause = f"cannot tell which field holds the text; name it with {option}. The fields are {present}"
    else:
        cause = f"no field {wanted!r} for {option}; the fields are {present}{did_you_mean(wanted, names)}"
    raise InputError(cause, file, line)
