"""Extracted opinions, counted by aspect. The posts stream past, and only a few examples are kept."""

from __future__ import annotations

import math
from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace
from datetime import datetime
from pathlib import Path
from typing import Any, NamedTuple

from proppr_parse.corpus.fields import choose_field
from proppr_parse.corpus.inputs import read_records
from proppr_parse.corpus.records import Record, Reject, Row, cell_text
from proppr_parse.opinions.labelled import post_from
from proppr_parse.opinions.opinion import Opinion, located
from proppr_parse.opinions.times import hour_of, time_fields
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath
from proppr_parse.text.normalize import normalize

_EXAMPLES_OF_EACH_POLARITY = 3
_ID_FIELDS = ("id", "ID", "mid", "微博id", "sent_id")
_TABLE_COLUMNS = {"text", "aspect", "opinion", "polarity"}


class QuotedOpinion(NamedTuple):
    opinion: Opinion
    text: str
    id: str


@dataclass
class AspectCounts:
    """`words` and `hours` are counted together with their polarity."""

    spellings: Counter[str] = field(default_factory=Counter)
    polarities: Counter[str] = field(default_factory=Counter)
    words: Counter[tuple[str, str]] = field(default_factory=Counter)
    products: Counter[str] = field(default_factory=Counter)
    hours: Counter[tuple[datetime, str]] = field(default_factory=Counter)
    examples: dict[str, list[QuotedOpinion]] = field(default_factory=dict)
    group: str | None = None

    @property
    def name(self) -> str:
        return self.group or self.spellings.most_common(1)[0][0]

    def add(self, example: QuotedOpinion, hour: datetime | None) -> None:
        opinion = example.opinion
        self.group = self.group or opinion.aspect_group
        self.spellings[opinion.aspect] += 1
        self.polarities[opinion.polarity] += 1
        self.words[opinion.opinion, opinion.polarity] += 1
        self.products.update([opinion.product] if opinion.product else [])
        self.hours.update([(hour, opinion.polarity)] if hour else [])
        kept = self.examples.setdefault(opinion.polarity, [])
        if all(example.text != other.text for other in kept):
            kept.append(example)
            kept.sort(key=lambda each: -(each.opinion.confidence or 0))
            del kept[_EXAMPLES_OF_EACH_POLARITY:]


@dataclass
class Summary:
    """`silent_posts` have no opinion that is counted. A table lists those only on request."""

    aspects: dict[str, AspectCounts] = field(default_factory=lambda: defaultdict(AspectCounts))
    posts: int = 0
    silent_posts: int = 0
    lists_all_posts: bool = False
    quoted: int = 0
    undated: int = 0
    time_field: str | None = None
    models: set[str] = field(default_factory=set)


def summarize(path: FilePath, time_field: str | None, with_quoted: bool, encoding: str | None) -> Summary:
    summary, last_post, counted = Summary(), None, False
    for record in _records(path, encoding):
        row = record.value
        if time_field is not None and summary.time_field is None:
            summary.time_field = choose_field(time_field, list(row), "--time-field", record.file, record.line)
        dated = (name for name in time_fields(row) if hour_of(row[name]))
        summary.time_field = summary.time_field or next(dated, None)
        hour = hour_of(row.get(summary.time_field or ""))
        summary.models.update(
            [cell_text(row["model"])] if cell_text(row.get("model")).startswith("opinions-") else []
        )
        name = next((cell_text(row[field]).strip() for field in _ID_FIELDS if row.get(field)), "")
        post = cell_text(row.get("sent_id")), name, cell_text(row.get("text"))
        if _is_whole_post(row) or post != last_post:  # in a table, a post's rows follow one another
            summary.silent_posts, last_post, counted = summary.silent_posts + 1, post, False
        opinions = list(_opinions(record))
        summary.lists_all_posts |= not opinions
        for opinion in opinions:
            if opinion.quoted and not with_quoted:
                summary.quoted += 1
                continue
            if not counted:
                summary.posts, summary.silent_posts, counted = (
                    summary.posts + 1,
                    summary.silent_posts - 1,
                    True,
                )
            summary.undated += hour is None
            summary.aspects[normalize(opinion.aspect_group or opinion.aspect)].add(
                QuotedOpinion(opinion, post[-1], name), hour
            )
    return summary


def _records(path: FilePath, encoding: str | None) -> Iterator[Record[Row]]:
    files = sorted(Path(path).glob("part-*")) if Path(path).is_dir() else [path]
    if not files:
        raise InputError("this folder holds no shards of `proppr-parse opinions extract`", path)
    for file in files:
        for record in read_records(file, None, encoding):
            if isinstance(record, Reject):
                raise record.error
            yield record


def _is_whole_post(row: Row) -> bool:
    """A table may have a column of the user's own that is named `opinions`."""
    return isinstance(row.get("opinions"), list)


def _opinions(record: Record[Row]) -> Iterator[Opinion]:
    row = record.value
    if _is_whole_post(row):
        listed = row["opinions"]
    elif row.keys() >= _TABLE_COLUMNS:
        listed = [row] if cell_text(row["opinion"]) else []
    else:
        cause = "there are no opinions here; make the file with `proppr-parse opinions extract`"
        raise InputError(cause, record.file, record.line)
    text = cell_text(row.get("text"))
    listed = [_typed(each, text) if isinstance(each, Mapping) else each for each in listed]
    checked = post_from({"text": text, "opinions": listed}, record.file, record.line).opinions
    for fields, opinion in zip(listed, checked, strict=True):
        yield replace(
            located(opinion, text) or opinion,
            product=opinion.product,
            confidence=_number(fields.get("confidence")),
            aspect_group=cell_text(fields.get("aspect_group")) or None,
            quoted=cell_text(fields.get("quoted")).lower() in ("true", "1"),
        )


def _typed(fields: Mapping[str, Any], text: str) -> dict[str, Any]:
    """Cells may have become text or numbers, and a user may have mended the words and not their offsets."""
    typed = {**fields, "product_span": None}
    for name in ("aspect", "opinion", "product"):
        typed[name] = cell_text(fields.get(name))
    for name in ("aspect", "opinion"):
        given = fields.get(f"{name}_span") or [fields.get(f"{name}_start"), fields.get(f"{name}_end")]
        span = [int(_number(edge) or 0) for edge in given] if isinstance(given, list) else []
        fits = (
            len(span) == 2 and 0 <= span[0] < span[1] <= len(text) and text[span[0] : span[1]] == typed[name]
        )
        typed[f"{name}_span"] = span if fits else None
    return typed


def _number(value: Any) -> float | None:
    try:
        return float(value) if math.isfinite(float(value)) else None
    except (TypeError, ValueError, OverflowError):
        return None
