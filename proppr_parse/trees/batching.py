"""Sentences in batches of about one size."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator

from proppr_parse.trees.sentence import Sentence


def size_of(sentence: Sentence) -> int:
    return 1 + (len(sentence.tokens) or len(sentence.text or ""))


def in_batches(
    sentences: Iterable[Sentence], batch_size: int, measure: Callable[[Sentence], int] = size_of
) -> Iterator[list[Sentence]]:
    batch, size = [], 0
    for sentence in sentences:
        batch.append(sentence)
        size += measure(sentence)
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch
