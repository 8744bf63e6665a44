"""An item: a post, the span of one aspect in it and, if it is labelled, a polarity."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass

from proppr_parse.corpus.fields import loose_name
from proppr_parse.support.errors import InputError

POLARITIES = ("negative", "neutral", "positive")

_SPELLINGS = {
    spelling: polarity
    for polarity, spellings in {
        "negative": ("negative", "neg", "-1", "负面", "消极"),
        "neutral": ("neutral", "neu", "0", "中性", "中立"),
        "positive": ("positive", "pos", "1", "+1", "正面", "积极"),
    }.items()
    for spelling in spellings
}
# Spreadsheets and pandas write whole numbers as 3.0 once a column has a gap.
_WHOLE_NUMBER = re.compile(r"([+-]?[0-9]{1,12})(?:\.0*)?")
_GAPS = ("", "nan", "<na>", "na")  # an empty cell, as pandas and R give it
_MOST_POSITIONS_SHOWN = 8


@dataclass(frozen=True, slots=True)
class Item:
    """`text[start:end]` is the aspect. `file` and `line` say where the item was read."""

    text: str
    start: int
    end: int
    polarity: str | None = None
    file: str | None = None
    line: int | None = None

    def __post_init__(self) -> None:
        if not 0 <= self.start < self.end <= len(self.text):
            span = f"start {self.start} and end {self.end}"
            raise self.fault(f"{span} mark no aspect in a text of {len(self.text)} characters")
        if self.polarity not in (None, *POLARITIES):
            raise self.fault(f"the polarity {self.polarity!r:.40} is not positive, neutral or negative")

    @property
    def aspect(self) -> str:
        return self.text[self.start : self.end]

    def fault(self, cause: str) -> InputError:
        return InputError(f"{cause}: {_excerpt(self.text)}", self.file, self.line)


def item_from(fields: Mapping[str, object], file: str | None = None, line: int | None = None) -> Item:
    """The item that `text` and `aspect` describe, with `start`, `end` and `polarity` where given."""
    text, aspect = fields.get("text"), fields.get("aspect")
    if not isinstance(text, str):
        raise InputError("the item needs a field 'text' that holds text", file, line)
    try:
        if not isinstance(aspect, str | None):
            raise InputError("the field 'aspect' must hold text")
        if "aspect" not in fields and "end" not in fields:
            raise InputError(f"the item has no field 'aspect', only {', '.join(map(repr, fields)):.100}")
        start, end = _locate(text, aspect or "", _offset(fields, "start"), _offset(fields, "end"))
    except InputError as error:
        raise InputError(f"{error.cause}: {_excerpt(text)}", file, line) from None
    return Item(text, start, end, _polarity(fields.get("polarity")), file, line)


def require_labels(items: list[Item], file: str | None = None) -> list[Item]:
    if not items:
        raise InputError("there are no items", file)
    for item in items:
        if item.polarity is None:
            raise item.fault("the item has no 'polarity'")
    return items


def _locate(text: str, aspect: str, start: int | None, end: int | None) -> tuple[int, int]:
    if not aspect.strip():
        if start is None or end is None:
            raise InputError("the item has no 'aspect', and no 'start' and 'end'")
        return start, end
    if start is None and end is None:
        aspect = aspect.strip()
        places = _occurrences(text, aspect)
        if len(places) == 1:
            return places[0], places[0] + len(aspect)
        raise InputError(f"the aspect {aspect!r:.40} {_whereabouts(places, len(aspect))}")
    if start is None:
        start = (end or 0) - len(aspect)
    if end is None:
        end = start + len(aspect)
    if text[start:end].strip() != aspect.strip():
        found = f"characters {start} to {end} are {text[start:end]!r:.40}, not the aspect {aspect!r:.40}"
        raise InputError(f"{found}, which {_whereabouts(_occurrences(text, aspect), len(aspect))}")
    return start, end


def _occurrences(text: str, aspect: str) -> list[int]:
    """Whole words come first, so that "rice" is not ambiguous beside "price"."""
    literal = re.escape(aspect)
    before = "(?<![A-Za-z])" if re.match("[A-Za-z]", aspect[0]) else ""
    after = "(?![A-Za-z])" if re.match("[A-Za-z]", aspect[-1]) else ""
    whole = [match.start() for match in re.finditer(f"{before}(?={literal}{after})", text)]
    return whole or [match.start() for match in re.finditer(f"(?={literal})", text)]


def _whereabouts(places: list[int], length: int) -> str:
    if not places:
        return "is not in the text"
    spans = ", ".join(f"{place}-{place + length}" for place in places[:_MOST_POSITIONS_SHOWN])
    if len(places) == 1:
        return f"is at {spans}"
    return f"occurs {len(places)} times, at {spans}; choose one with 'start' and 'end'"


def _offset(fields: Mapping[str, object], name: str) -> int | None:
    value = fields.get(name)
    if value is None or (spelling := loose_name(str(value))) in _GAPS:
        return None
    if not (number := _WHOLE_NUMBER.fullmatch(spelling)):
        raise InputError(f"{name!r} must be a whole number, not {value!r:.40}")
    return int(number[1])


def _polarity(value: object) -> str | None:
    if value is None or (spelling := loose_name(str(value)).replace("−", "-")) in _GAPS:
        return None
    number = _WHOLE_NUMBER.fullmatch(spelling)
    return _SPELLINGS.get(number[1] if number else spelling, str(value))


def _excerpt(text: str) -> str:
    return repr(text if len(text) <= 40 else f"{text[:40]}…")
