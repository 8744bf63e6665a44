"""A batch of finished trees, as columns."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from operator import attrgetter
from typing import Protocol

import numpy as np

from proppr_parse.text.kinds import kind_of
from proppr_parse.trees.sentence import Sentence, Token

Texts = tuple[list[str], np.ndarray]
"""The distinct texts of a column, and the number of each token's text among them."""


class Trees(Protocol):
    """`lengths` has an entry for each sentence. `heads` has one for each token."""

    lengths: np.ndarray
    heads: np.ndarray

    def texts(self, column: str) -> Texts:
        """`column` is form, lemma, upos, tag, feats, deprel or kind."""

    def confidences(self) -> np.ndarray:
        """To the four decimals that a file has, or NaN."""

    def sentence(self, number: int) -> Sentence: ...

    def sent_id(self, number: int) -> str | None: ...


_READERS: dict[str, Callable[[Token], str]] = {
    "lemma": lambda token: token.columns[2] if token.columns else "_",
    "feats": lambda token: token.columns[5] if token.columns else "_",
    "kind": lambda token: kind_of(token.form) if token.columns else token.kind,
}


class SentenceTrees:
    def __init__(self, sentences: Sequence[Sentence]) -> None:
        self._sentences = sentences
        self._tokens = [token for sentence in sentences for token in sentence.tokens]
        self.lengths = np.array([len(sentence.tokens) for sentence in sentences], np.int64)
        self.heads = np.array([head for sentence in sentences for head in sentence.checked_heads()], np.int32)

    def texts(self, column: str) -> Texts:
        numbers: dict[str, int] = {}
        texts = map(_READERS.get(column) or attrgetter(column), self._tokens)
        of_token = np.array([numbers.setdefault(text, len(numbers)) for text in texts], np.int64)
        return list(numbers), of_token

    def confidences(self) -> np.ndarray:
        return np.array([token.confidence for token in self._tokens], np.float64).round(4)

    def sentence(self, number: int) -> Sentence:
        return self._sentences[number]

    def sent_id(self, number: int) -> str | None:
        return self._sentences[number].id
