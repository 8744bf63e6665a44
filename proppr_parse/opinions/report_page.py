"""Extracted opinions as one web page that needs no other file, and runs no script."""

from __future__ import annotations

import logging
from collections import Counter
from collections.abc import Mapping
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import Any

import yaml
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from proppr_parse.opinions.model_file import find_models, read_model_file, signature_of, unpack_model
from proppr_parse.opinions.summary import AspectCounts, QuotedOpinion, Summary, summarize
from proppr_parse.opinions.times import period_of, periods
from proppr_parse.support.archives import blaming
from proppr_parse.support.checks import require, require_choice
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.os_names import as_text

log = logging.getLogger(__name__)

_TEMPLATES = Path(__file__).with_name("templates")
_ORDER = ("positive", "neutral", "negative")
_MOST_WORDS, _MOST_NAMES, _MOST_EXAMPLES, _MOST_OTHERS = 6, 5, 3, 60
_CONTEXT = 36  # characters on either side of an example's spans
_FEWEST_FOR_TREND = 10


def make_report(
    file: FilePath,
    *,
    model: FilePath | None = None,
    language: str = "en",
    title: str | None = None,
    time_field: str | None = None,
    top: int = 20,
    quoted: bool = False,
    encoding: str | None = None,
) -> str:
    wordings = yaml.safe_load((_TEMPLATES / "wording.yaml").read_text("utf-8"))
    require_choice("--language", language, tuple(wordings))
    require("--top", top, top > 0, "above 0")
    summary = summarize(file, time_field, quoted, encoding)
    ranked = sorted(summary.aspects.values(), key=lambda aspect: (-aspect.polarities.total(), aspect.name))
    polarities: Counter[str] = Counter()
    hours: Counter[tuple[datetime, str]] = Counter()
    for aspect in ranked:
        polarities.update(aspect.polarities)
        hours.update(aspect.hours)
    unit, labels = periods(hour for hour, _ in hours) if hours else ("day", [])
    if time_field and not hours and ranked:
        log.warning(
            "No time in %s could be read, so there is no trend; write them as 2024-05-31 14:30", time_field
        )
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    return templates.get_template("report.html").render(
        say=wordings[language],
        order=_ORDER,
        title=title or wordings[language]["title"],
        source=as_text(Path(display_name(file)).name),
        summary=summary,
        polarities=polarities,
        scores=_measured_scores(summary, model),
        aspects=[_aspect_view(aspect, unit, labels) for aspect in ranked[:top]],
        others=[aspect for aspect in ranked[top : top + _MOST_OTHERS] if aspect.polarities.total() > 1],
        unit=unit,
        trend=_trend(hours, unit, labels),
    )


def _measured_scores(summary: Summary, model: FilePath | None) -> dict[str, Any]:
    """By dev set. There are none if the opinions came from another model than this one."""
    path, _ = find_models(model)
    content = read_model_file(path)
    if summary.models - {signature_of(content)}:
        log.warning(
            "Another model found these opinions. Name it with -m, and the page will state its precision."
        )
        return {}
    with blaming(path):
        scores = unpack_model(content)[0]["about"]["dev"]
        keys = "precision", "overlap_precision", "recall", "posts"
        return {name: {key: round(each[key]) for key in keys} for name, each in scores.items()}


def _aspect_view(aspect: AspectCounts, unit: str, labels: list[str]) -> dict[str, Any]:
    words = {
        polarity: [(word, n) for (word, own), n in aspect.words.most_common() if own == polarity][
            :_MOST_WORDS
        ]
        for polarity in _ORDER
    }
    # One example of each polarity, the commonest first, before a second of any.
    turns = sorted(
        ((turn, -aspect.polarities[polarity], polarity), example)
        for polarity, examples in aspect.examples.items()
        for turn, example in enumerate(examples)
    )
    return {
        "name": aspect.name,
        "polarities": aspect.polarities,
        "spellings": [each for each, _ in aspect.spellings.most_common(_MOST_NAMES) if each != aspect.name],
        "products": aspect.products.most_common(_MOST_NAMES),
        "words": words,
        "examples": [(example, _marked(example)) for _, example in turns[:_MOST_EXAMPLES]],
        "trend": _trend(aspect.hours, unit, labels) if aspect.hours.total() >= _FEWEST_FOR_TREND else {},
    }


def _trend(
    hours: Mapping[tuple[datetime, str], int], unit: str, labels: list[str]
) -> dict[str, Counter[str]]:
    """The polarities of each period. One period alone is no trend."""
    counts: dict[str, Counter[str]] = {label: Counter() for label in labels}
    for (hour, polarity), count in hours.items():
        counts[period_of(hour, unit)][polarity] += count
    return counts if len(counts) > 1 else {}


def _marked(example: QuotedOpinion) -> list[tuple[str, str]]:
    """The text around the spans, in pieces that each have a role or none."""
    text, opinion = example.text, example.opinion
    spans = {
        role: span
        for role, span in (("aspect", opinion.aspect_span), ("opinion", opinion.opinion_span))
        if span
    }
    edges = sorted({edge for span in spans.values() for edge in span}) or [0]
    start, end = max(edges[0] - _CONTEXT, 0), min(edges[-1] + _CONTEXT, len(text))
    pieces = [
        (text[first:last], next((role for role, span in spans.items() if span[0] <= first < span[1]), ""))
        for first, last in pairwise(sorted({start, *edges, end}))
    ]
    return [("…" * (start > 0), ""), *pieces, ("…" * (end < len(text)), "")]
