"""Posts as the taggers see them: plain characters end to end, each with a label."""

from __future__ import annotations

import re
from collections.abc import Iterator, Sequence

import numpy as np

from proppr_parse.opinions.opinion import LabelledPost, Span
from proppr_parse.text.hashing import code_points
from proppr_parse.text.normalize import normalize

ROLES = ("aspect", "opinion", "product")
ASPECT, OPINION, PRODUCT = range(3)
# Label 0 is outside every span. Each role then has these four.
FIRST, INSIDE, LAST, ALONE = range(4)
LABELS = 1 + 4 * len(ROLES)
LONGEST_SPAN = 20
LONGEST_PASSAGE = 128

_BLANK = re.compile("[\\s\u200b\ufeff]")
_PAUSE = re.compile("(?<![a-z0-9]) | (?![a-z0-9])")
_CUTS = (re.compile("(?s).*[。!?;]"), re.compile("(?s).*,"))


class Characters:
    """Post `n` has the characters `firsts[n]:firsts[n + 1]`."""

    def __init__(self, texts: Sequence[str]) -> None:
        self.texts = [plain(text) for text in texts]
        self.joined = "".join(self.texts)
        self.codes = code_points(self.joined)
        self.firsts = np.cumsum([0, *map(len, self.texts)])
        self.posts = np.repeat(np.arange(len(texts)), np.diff(self.firsts))

    def __len__(self) -> int:
        return len(self.codes)

    def passages(self) -> np.ndarray:
        """The start and end of each stretch that a network reads at once."""
        spans = [
            (first + start, first + end)
            for text, first in zip(self.texts, self.firsts.tolist(), strict=False)
            for start, end in _passages(text)
        ]
        return np.array(spans, np.int64).reshape(-1, 2)

    def shifted(self, values: np.ndarray, offset: int) -> np.ndarray:
        """For each character, the value of the one `offset` places on, or -1 outside its post."""
        places = np.arange(len(self)) + offset
        inside = (places >= self.firsts[self.posts]) & (places < self.firsts[self.posts + 1])
        return np.where(inside, values[np.where(inside, places, 0)], -1)


def plain(text: str) -> str:
    """Normalised, a character for each of its own. A space between Chinese words serves as a comma."""
    return _PAUSE.sub(",", _BLANK.sub(" ", normalize(text)))


def label(role: int, place: int) -> int:
    return 1 + 4 * role + place


def span_labels(role: int, length: int) -> list[int]:
    places = [ALONE] if length == 1 else [FIRST, *[INSIDE] * (length - 2), LAST]
    return [label(role, place) for place in places]


def gold_labels(post: LabelledPost) -> np.ndarray:
    """Of spans that overlap, an opinion wins over an aspect and that over a product, and then the shorter."""
    labels = np.zeros(len(post.text), np.int64)
    for role in (OPINION, ASPECT, PRODUCT):
        spans = {span for opinion in post.opinions if (span := getattr(opinion, f"{ROLES[role]}_span"))}
        for start, end in sorted(spans, key=lambda span: (span[1] - span[0], span)):
            if not labels[start:end].any():
                labels[start:end] = span_labels(role, end - start)
    return labels


def _passages(text: str) -> Iterator[Span]:
    start = 0
    while start < len(text):
        end = min(start + LONGEST_PASSAGE, len(text))
        if end < len(text):
            cuts = (cut.match(text, start + LONGEST_PASSAGE // 3, end) for cut in _CUTS)
            end = next((found.end() for found in cuts if found), end)
        yield start, end
        start = end
