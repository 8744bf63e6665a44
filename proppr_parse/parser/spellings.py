"""What the rules see of a word's form, kept from one batch to the next."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from proppr_parse.logic.values import FIRST_INTEGER, FIRST_UNSEEN, BatchSymbols, Symbols
from proppr_parse.parser.predicates import Field
from proppr_parse.text.normalize import normalize, plain_english
from proppr_parse.text.word_classes import dictionary_tags

_MOST_KEPT = 2**16
_LONGEST_KEPT = 64  # characters
_OF_WORD: dict[Field, Callable[[str], str]] = {
    Field.WORD: str,
    Field.FIRST_CHAR: lambda word: word[:1],
    Field.LAST_CHAR: lambda word: word[-1:],
    Field.SUFFIX: lambda word: word[-3:],
    Field.LENGTH: lambda word: str(min(len(word), 5)),
}
_LINK = re.compile(r"https?:|www\.|//[\w-]+\.\w|^url\d+$")
_MENTION = re.compile(r"@\w")


class Spellings:
    """Serves one table of symbols, and the `BatchSymbols` over it. Threads can share one."""

    def __init__(self, wanted: Collection[Field | None]) -> None:
        needed = {*wanted, Field.WORD} if Field.FIRST_USE in wanted else wanted
        self.fields = [field for field in (*_OF_WORD, Field.SHAPE, Field.DICTIONARY_POS) if field in needed]
        # A form's values; or its texts, if one of them gets a new value in each batch.
        self._kept: dict[str, bytes | tuple[str, ...]] = {}

    def describe(self, forms: Sequence[str], symbols: Symbols) -> np.ndarray:
        """A row for each form, with a value for each of `fields`."""
        if len(self._kept) > _MOST_KEPT:
            self._kept = {}
        rows: dict[str, Any] = {form: self._kept.get(form) for form in dict.fromkeys(forms)}
        if unsettled := [form for form, row in rows.items() if not isinstance(row, bytes)]:
            new = [form for form in unsettled if rows[form] is None]
            rows.update(zip(new, self._texts(new), strict=False))
            texts = [rows[form] or () for form in unsettled]
            values = encode((text for column in zip(*texts, strict=True) for text in column), symbols)
            values = values.reshape(len(self.fields), len(unsettled)).T
            passing = np.any((values >= FIRST_UNSEEN) & (values < FIRST_INTEGER), axis=1).tolist()
            for form, own, row, passes in zip(unsettled, texts, values, passing, strict=True):
                rows[form] = packed = row.tobytes()
                if len(form) <= _LONGEST_KEPT:
                    self._kept[form] = own if passes else packed
        joined = b"".join(map(rows.__getitem__, forms))
        return np.frombuffer(joined, np.int32).reshape(len(forms), len(self.fields))

    def _texts(self, forms: list[str]) -> Iterable[tuple[str, ...]]:
        words = list(map(word_of, forms))
        columns: list[Iterable[str]] = [
            map(_OF_WORD[field], words) for field in self.fields if field in _OF_WORD
        ]
        if Field.SHAPE in self.fields:
            columns.append(map(_shape, forms))
        if Field.DICTIONARY_POS in self.fields and words:
            columns.append(dictionary_tags(words))
        return zip(*columns, strict=True)


def encode(texts: Iterable[str], symbols: Symbols) -> np.ndarray:
    # Most words are the model's own, and reading those there spares a call in Python for each.
    known = (symbols.known if isinstance(symbols, BatchSymbols) else symbols).get
    return np.array([known(text) or symbols[text] for text in texts], np.int32)


@lru_cache(maxsize=2**16)
def word_of(form: str) -> str:
    """Names and links all look alike to the rules, which also keeps them out of models."""
    word = plain_english(normalize(form))
    return "<url>" if _LINK.search(word) else "<mention>" if _MENTION.search(word) else word


def _shape(form: str) -> str:
    if _LINK.search(form.lower()) or _MENTION.search(form):
        return "plain"
    if form[:1].isupper():
        return "upper" if form.isupper() else "title"
    if form[:1].islower():
        return "lower"
    if any(map(str.isdigit, form)):
        return "digits"
    return "plain" if normalize(form) == form else "variant"
