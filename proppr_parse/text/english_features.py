"""What the tagger knows of each English word: its spelling, its neighbours, and the tags listed for it."""

from __future__ import annotations

import zlib
from collections.abc import Mapping, Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import regex

from proppr_parse.text.english_words import listed_tags
from proppr_parse.text.hashing import feature_keys
from proppr_parse.text.normalize import normalize, plain_english
from proppr_parse.text.tagsets import TAGS_OF_KIND
from proppr_parse.trees.sentence import Token

# Names, links and faces say nothing by their spelling, and a model must not hold the first two.
_PLACEHOLDERS = {"mention": "@", "url": "://", "emoji": ":)", "kaomoji": ":)"}
_DIGITS = regex.compile(r"\d+")
_STRETCHED = regex.compile(r"(.)\1{2,}")
_REPEATED = regex.compile(r"(.)\1+")
# The listed tags start ahead, which matters for the words that the treebank lacks.
_LISTED_LEAD = 1.5


class _Spelling(NamedTuple):
    word: str
    shape: str
    listed: tuple[str, ...]


class EnglishWords:
    """The tokens of some sequences, as columns."""

    def __init__(self, sequences: Sequence[Sequence[Token]]) -> None:
        self.firsts = np.cumsum([0, *map(len, sequences)])
        numbers: dict[_Spelling, int] = {}
        spellings = (_spelling(token.form, token.kind) for sequence in sequences for token in sequence)
        self._rows = np.array([numbers.setdefault(each, len(numbers)) for each in spellings], np.int64)
        self._spellings = list(numbers)

    def guesses(self) -> list[str]:
        """A universal tag for each word, where there was no treebank to learn from."""
        tags = [
            listed[0] if listed else "PROPN" if shape[0] == "X" else "NOUN"
            for _, shape, listed in self._spellings
        ]
        return [tags[row] for row in self._rows.tolist()]

    def priors(self, upos_of: Mapping[str, str]) -> np.ndarray:
        listed = [[upos in each.listed for upos in upos_of.values()] for each in self._spellings]
        return (_LISTED_LEAD * np.array(listed, np.float32))[self._rows]

    def features(self, learning: bool) -> np.ndarray:
        sizes = np.diff(self.firsts)
        sequence = np.repeat(np.arange(len(sizes)), sizes)
        behind = np.arange(len(sequence)) - self.firsts[sequence]
        ahead = sizes[sequence] - behind - 1

        def at(column: np.ndarray, step: int) -> np.ndarray:
            return np.where((behind >= -step) & (ahead >= step), np.roll(column, -step), -1)

        columns = np.array([_columns(each) for each in self._spellings])[self._rows].T
        word, shape, listed, squeezed, capital, *affixes = columns
        last, last_two, last_three = affixes[:3]
        # A capital says little where most words have one, as in a headline.
        headline = 3 * np.bincount(sequence, capital)[sequence] // sizes[sequence]
        return feature_keys(
            [
                (word,),
                (squeezed,),
                (shape,),
                (word, capital),
                *((affix,) for affix in affixes),
                (listed,),
                (listed, shape),
                (listed, last),
                (listed, last_two),
                (last_three, capital),
                (shape, headline, behind == 0),
                (listed, capital, headline, behind == 0),
                *((at(word, step),) for step in (-2, -1, 1, 2)),
                *((at(listed, step),) for step in (-2, -1, 1, 2)),
                (at(word, -1), word),
                (word, at(word, 1)),
                (at(last_three, -1),),
                (at(last_three, 1),),
                (at(shape, -1), shape),
                (shape, at(shape, 1)),
                (at(shape, -1), shape, at(shape, 1)),
                (at(listed, -1), listed),
                (listed, at(listed, 1)),
                (at(listed, -1), word),
                (word, at(listed, 1)),
                (at(word, -1), listed),
                (listed, at(word, 1)),
                (at(word, -1), last_two),
                (at(listed, 1), at(listed, 2)),
                (at(listed, -2), at(listed, -1)),
            ]
        )


@lru_cache(maxsize=1 << 16)
def _spelling(form: str, kind: str) -> _Spelling:
    if kind in _PLACEHOLDERS:
        return _Spelling(_PLACEHOLDERS[kind], kind, (TAGS_OF_KIND[kind][1],))
    word = _STRETCHED.sub(r"\1\1", _DIGITS.sub("0", plain_english(normalize(form)))) or "_"
    if kind not in ("word", "latin"):
        return _Spelling(word, kind, listed_tags(word) or (TAGS_OF_KIND[kind][1],))
    letters = "".join("X" if c.isupper() else "x" if c.isalpha() else "0" if c.isdigit() else c for c in form)
    return _Spelling(word, _REPEATED.sub(r"\1\1", letters)[:5] or "_", listed_tags(word.lstrip("#")))


@lru_cache(maxsize=1 << 16)
def _columns(spelling: _Spelling) -> tuple[int, ...]:
    word, shape, listed = spelling
    whole = word, shape, " ".join(listed), _REPEATED.sub(r"\1", word)
    affixes = *(word[-size:] for size in (1, 2, 3, 4)), *(word[:size] for size in (1, 2, 3))
    return *map(_code, whole), shape[0] == "X", *map(_code, affixes)


def _code(text: str) -> int:
    return zlib.crc32(text.encode(errors="surrogatepass"))
