"""An opinion, and a post whose opinions are known."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

POLARITIES = ("negative", "neutral", "positive")

_MOST_OCCURRENCES = 300  # each pair of them is compared

Span = tuple[int, int]
"""Characters count from 0, and the end is left out."""


@dataclass(frozen=True, slots=True)
class Opinion:
    """What is said of one aspect. Only labelled data may lack spans.

    `aspect_group` is the name under which the user listed the aspect. `quoted` opinions lie in a repost.
    """

    aspect: str
    aspect_span: Span | None
    opinion: str
    opinion_span: Span | None
    polarity: str
    confidence: float | None = None
    product: str | None = None
    product_span: Span | None = None
    aspect_group: str | None = None
    quoted: bool = False

    @classmethod
    def at(
        cls, text: str, aspect: Span, opinion: Span, polarity: str, product: Span | None = None, **more: Any
    ) -> Opinion:
        more |= {"product": text[slice(*product)], "product_span": product} if product else {}
        return cls(text[slice(*aspect)], aspect, text[slice(*opinion)], opinion, polarity, **more)

    def as_json(self) -> dict[str, Any]:
        values = ((name, getattr(self, name)) for name in self.__slots__)
        return {name: list(value) if isinstance(value, tuple) else value for name, value in values}


@dataclass(frozen=True, slots=True)
class LabelledPost:
    """`source` is the public data set that it is from, if any."""

    text: str
    opinions: tuple[Opinion, ...]
    id: str | None = None
    file: str | None = None
    line: int | None = None
    source: str | None = None


def overlap(one: Span, other: Span) -> bool:
    return one[0] < other[1] and other[0] < one[1]


def occurrences(text: str, part: str) -> list[Span]:
    spans: list[Span] = []
    start = text.find(part) if part else -1
    while start >= 0 and len(spans) < _MOST_OCCURRENCES:
        spans.append((start, start + len(part)))
        start = text.find(part, start + 1)
    return spans


def located(opinion: Opinion, text: str) -> Opinion | None:
    """The opinion with spans: where it gives none, the nearest occurrences of its words, if there are any."""
    aspects = [opinion.aspect_span] if opinion.aspect_span else occurrences(text, opinion.aspect)
    words = [opinion.opinion_span] if opinion.opinion_span else occurrences(text, opinion.opinion)
    pairs = [(aspect, word) for aspect in aspects for word in words]
    if not pairs:
        return None
    aspect, word = min(pairs, key=lambda pair: (overlap(*pair), abs(pair[0][1] - pair[1][0])))
    products = [opinion.product_span] if opinion.product_span else occurrences(text, opinion.product or "")
    product = min(products, key=lambda span: abs(span[1] - aspect[0]), default=None)
    return Opinion.at(text, aspect, word, opinion.polarity, product)
