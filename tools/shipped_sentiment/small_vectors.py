"""A table of static vectors that is small enough to ship."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable

import numpy as np

from proppr_parse.sentiment.vectors import (
    StaticVectors,
    characters_of,
    load_vectors,
    plain_word,
    standardized,
)

_ROWS, _FROM_FILE = 23_000, 100_000
_SIZE_OF_EACH = 96


def small_vectors(
    trained_on: Iterable[str], met_later: Iterable[str], file: str, encoder: str
) -> StaticVectors:
    """For the commonest words and characters: principal components of the file's vector and the encoder's."""
    counts = Counter(map(plain_word, met_later))
    counts.update(dict.fromkeys(map(plain_word, trained_on), 3))
    for word, count in list(counts.items()):
        counts.update(dict.fromkeys(characters_of(word), count))
    words = shippable(word for word, _ in counts.most_common())[:_ROWS]
    sources = load_vectors(file, words, _FROM_FILE), load_vectors(encoder, (), 0)
    return StaticVectors(np.hstack([_components(source, words) for source in sources]), words)


def shippable(words: Iterable[str]) -> list[str]:
    """Users' names, links and long numbers stay out of the model."""
    return [word for word in words if not re.search(r"@.|//|www\.|\.c(om|n)|\d{6}", word)]


def _components(source: StaticVectors, words: list[str]) -> np.ndarray:
    rows = [source.rows(word) for word in words]
    known = np.array(list(map(bool, rows)))
    table = np.stack([source.table[each].astype(np.float32).mean(0) for each in rows if each])
    table -= table.mean(0)
    reduced = np.zeros((len(words), _SIZE_OF_EACH), np.float16)
    reduced[known] = standardized(table @ np.linalg.eigh(table.T @ table)[1][:, -_SIZE_OF_EACH:])
    return reduced
