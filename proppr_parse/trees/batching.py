"""Sentences in batches of about one size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from typing import Any, TypeVar

from proppr_parse.trees.sentence import Sentence

Item = TypeVar("Item")


def size_of(sentence: Sentence) -> int:
    return 1 + (len(sentence.tokens) or len(sentence.text or ""))


def in_batches(
    sentences: Iterable[Item], batch_size: int, measure: Callable[[Any], int] = size_of
) -> Iterator[list[Item]]:
    batch, size = [], 0
    for sentence in sentences:
        batch.append(sentence)
        size += measure(sentence)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
