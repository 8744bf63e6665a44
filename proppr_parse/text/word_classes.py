"""The class that jieba's dictionary gives each word, by name."""

from __future__ import annotations

from collections.abc import Sequence
from functools import cache
from string import ascii_lowercase

from proppr_parse.text.dictionary import load_dictionary, tag_code
from proppr_parse.text.hashing import word_keys

UNLISTED = "unlisted"
NAME_TAGS = ("nr", "nrt", "nrfg")


def dictionary_tags(words: Sequence[str]) -> list[str]:
    """jieba's tag for each normalised word, or `UNLISTED`."""
    dictionary, names = load_dictionary(), _tag_names()
    rows = dictionary.find(word_keys(words))
    return [names.get(code, UNLISTED) for code in dictionary.tags[rows].tolist()]


@cache
def _tag_names() -> dict[int, str]:
    short = (first + second for first in ascii_lowercase for second in ("", *ascii_lowercase))
    return {tag_code(name): name for name in (*short, "nrt", "nrfg")}
