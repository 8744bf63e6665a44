"""What the small scorer sees of each word. Each feature is a checksum, so a model holds no word as text."""

from __future__ import annotations

from array import array
from collections.abc import Sequence
from functools import lru_cache
from itertools import pairwise, starmap
from zlib import crc32

import numpy as np

from proppr_parse.parser.sentence_facts import word_of
from proppr_parse.text.word_classes import dictionary_tags
from proppr_parse.trees.sentence import Sentence

SLOTS = 8
WORD_SLOTS = 2  # the first slots, which name the whole word


def feature_keys(sentences: Sequence[Sentence]) -> np.ndarray:
    """A row of `SLOTS` keys for the root of each sentence, and then for each of its words."""
    numbers: dict[tuple[str, str], int] = {("", "root"): 0}
    rows, gaps = [], []
    for sentence in sentences:
        rows += [0, *(numbers.setdefault((t.form, t.kind), len(numbers)) for t in sentence.tokens)]
        gaps += [False, *gaps_before(sentence)]
    words = [word_of(form) if form else "<root>" for form, _ in numbers]
    described = zip(words, (kind for _, kind in numbers), dictionary_tags(words), strict=True)
    keys = np.frombuffer(b"".join(starmap(_packed_keys, described)), np.uint32).reshape(-1, SLOTS - 1)
    return np.column_stack([keys[rows], np.where(gaps, _key("gap"), _key("no gap")).astype(np.uint32)])


def gaps_before(sentence: Sentence) -> list[bool]:
    """Whether a space comes before each word. Where most words have one, it says nothing and none counts."""
    gaps = [(later.start or 0) > (earlier.end or 0) for earlier, later in pairwise(sentence.tokens)]
    if 2 * sum(gaps) > len(gaps):
        gaps = [False] * len(gaps)
    return [False, *gaps][: len(sentence.tokens)]


@lru_cache(maxsize=2**15)
def _packed_keys(word: str, kind: str, word_class: str) -> bytes:
    return array("I", map(_key, _features(word, kind, word_class))).tobytes()


def _features(word: str, kind: str, word_class: str) -> list[str]:
    characters = word[0], word[1:2], word[-2:-1], word[-1]
    return [
        *(f"word {slot} {word}" for slot in range(WORD_SLOTS)),
        *(f"character {character}" for character in characters),
        f"class {kind} {word_class} {min(len(word), 5)}",
    ]


def _key(name: str) -> int:
    return crc32(name.encode(errors="replace"))
