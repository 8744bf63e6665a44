"""New sentences for the teacher to label: labelled ones with other words in their spans, and joined ones.

The raw posts are mostly about news and moods, so they alone would show the student few reviews.
"""

from __future__ import annotations

import random
import re
from collections.abc import Sequence
from importlib.util import find_spec
from pathlib import Path

from proppr_parse.opinions.opinion import LabelledPost, Span

DEGREES = (
    "很",
    "很",
    "太",
    "挺",
    "非常",
    "特别",
    "有点",
    "比较",
    "超",
    "真",
    "不",
    "不太",
    "不够",
    "也很",
    "还算",
)
JOINTS = ("，", "，", "，", "", " ", "，但是", "，就是", "，而且", "，不过", "。")
OWNERS = ("的", "的", "")


def dictionary_words() -> tuple[list[str], list[str]]:
    """The common nouns and adjectives of jieba's dictionary."""
    source = Path(str(find_spec("jieba").origin)).with_name("dict.txt")  # type: ignore[union-attr]
    rows = [line.split() for line in source.read_text("utf-8").splitlines()]
    nouns = [word for word, uses, tag in rows if tag in ("n", "vn") and 1 < len(word) < 5 and int(uses) >= 60]
    return nouns, [word for word, uses, tag in rows if tag in ("a", "an", "z") and int(uses) >= 20]


def variations(
    frames: Sequence[LabelledPost],
    others: Sequence[LabelledPost],
    raw: Sequence[str],
    sentiment_words: Sequence[str],
    count: int,
    seed: int,
) -> list[str]:
    """`others` lend the words of their spans, and not their sentences."""
    chance = random.Random(seed)
    choice = chance.choice
    nouns, adjectives = dictionary_words()
    sentiment_words = sentiment_words or adjectives
    frames = [post for post in frames if post.opinions and len(post.text) < 70]
    known = [opinion for post in frames for opinion in post.opinions]
    lent = [opinion for post in others for opinion in post.opinions] or known
    clauses = [part for post in raw[:40_000] for part in re.split("[，。！？ ]", post) if 3 < len(part) < 20]

    def aspect() -> str:
        draw = chance.random()
        if draw < 0.7:
            return choice(known if draw < 0.45 else lent).aspect
        return choice(nouns) if draw < 0.9 else choice(nouns) + choice(OWNERS) + choice(lent).aspect

    def opinion() -> str:
        draw = chance.random()
        if draw < 0.55:
            return choice(known if draw < 0.45 else lent).opinion
        return (
            choice(DEGREES) + choice(adjectives)
            if draw < 0.8
            else choice(("", *DEGREES[:4])) + choice(sentiment_words)
        )

    def varied(post: LabelledPost) -> str:
        slots: dict[Span | None, str] = {}
        for each in post.opinions:
            for span, make in (
                (each.aspect_span, aspect),
                (each.opinion_span, opinion),
                (each.product_span, aspect),
            ):
                if span and chance.random() < 0.4:
                    slots[span] = make()
        text, limit = post.text, len(post.text)
        for start, end in sorted(filter(None, slots), reverse=True):
            if end <= limit:
                text, limit = text[:start] + slots[start, end] + text[end:], start
        return text

    def sentence() -> str:
        first, draw = varied(choice(frames)), chance.random()
        if draw < 0.55 or len(first) > 35:
            return first
        second = varied(choice(frames)) if draw < 0.85 else choice(clauses)
        parts = (first, second) if chance.random() < 0.5 else (second, first)
        return parts[0].rstrip("。") + choice(JOINTS) + parts[1]

    return [sentence() for _ in range(count)]
