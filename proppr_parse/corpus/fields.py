"""Finding the text, the id and other fields in the records of a crawler's export."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from proppr_parse.corpus.records import json_text
from proppr_parse.support.errors import InputError, did_you_mean

# The first of these that a file has is its text field, unless the user names another. Weibo's API has
# HTML in `text` and none in `text_raw`, and a table of comments repeats their post beside each.
TEXT_FIELDS = (
    "text_raw",
    "text",
    "content",
    "评论内容",
    "微博正文",
    "微博内容",
    "正文",
    "内容",
    "文本",
    "full_text",
    "post",
    "review",
    "sentence",
    "content_text",
)
# Beside one of these, MediaCrawler's `desc` is a post. Elsewhere it is a user's profile.
_IDS_OF_DESCRIBED_POSTS = {"note_id", "aweme_id", "video_id"}


class NoPosts(InputError):
    """A file or a sheet that holds something other than posts, such as a list of users."""


def loose_name(name: str) -> str:
    """A field's name without the differences that nobody means: case, width and padding."""
    return unicodedata.normalize("NFKC", name).strip("\ufeff\u200b \t").casefold()


def matching_fields(wanted: str | None, names: Sequence[str]) -> list[str]:
    """The names that answer to `wanted`, or to the likeliest text field if that is None."""
    if wanted is None:
        return next((matching_fields(name, names) for name in text_fields([names])), [])
    exact = [name for name in names if name == wanted]
    return exact or [name for name in names if loose_name(name) == loose_name(wanted)]


def text_fields(headers: Iterable[Sequence[str]]) -> list[str]:
    """The fields that may hold the text: those that most records have come first, then the likeliest."""
    votes: Counter[str] = Counter()
    for names in headers:
        spelled = {loose_name(name): name for name in names}
        known = (*TEXT_FIELDS, "desc") if _IDS_OF_DESCRIBED_POSTS & spelled.keys() else TEXT_FIELDS
        votes.update(name if name in names else spelled[name] for name in known if name in spelled)
    return [name for name, _ in votes.most_common()]


def choose_field(wanted: str | None, names: Sequence[str], option: str, file: str, line: int) -> str:
    found = matching_fields(wanted, names)
    if len(found) == 1:
        return found[0]
    if found:
        raise InputError(f"{len(found)} fields are named {found[0]!r}; rename all but one", file, line)
    present = ", ".join(repr(name[:40]) for name in names[:60] if name) or "none"
    if wanted is None:
        cause = f"cannot tell which field holds the text; name it with {option}. The fields are {present}"
    else:
        cause = f"no field {wanted!r} for {option}; the fields are {present}{did_you_mean(wanted, names)}"
    raise (NoPosts if option == "--text-field" else InputError)(cause, file, line)


def field_value(fields: Mapping[str, Any], name: str, option: str, file: str, line: int) -> Any:
    """`user.name` reaches into an object."""
    if name not in fields:
        outer, dot, inner = name.partition(".")
        if dot and isinstance(fields.get(outer), dict):
            return field_value(fields[outer], inner, option, file, line)
        name = choose_field(name, list(fields), option, file, line)
    return fields[name]


def field_text(fields: Mapping[str, Any], name: str, option: str, file: str, line: int) -> str:
    value = field_value(fields, name, option, file, line)
    if isinstance(value, bool | list | dict):
        raise InputError(f"the field {name!r} holds {json_text(value)[:40]}, not text", file, line)
    return "" if value is None else str(value)


def distinct_names(header: Sequence[str]) -> list[str]:
    """A name for every column, so that none is lost in a mapping."""
    names: dict[str, None] = {}
    for number, given in enumerate(header, 1):
        name = given or f"column_{number}"
        while name in names:
            name += f"_{number}"
        names[name] = None
    return list(names)
