"""One tree for each post, whose sentences each have a root."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import replace
from itertools import chain, islice

import numpy as np

from proppr_parse.parser.pipeline import Parser
from proppr_parse.support.cache import cached_value
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence, Token

_COLUMNS = ("form", "tag", "head", "confidence", "start", "end", "kind", "upos", "deprel")
_BATCH_SIZE = 8000


def parse_posts(parser: Parser, posts: Sequence[Sentence]) -> list[Sentence]:
    """The posts are raw text."""
    parsed, _ = parser.parse_batch(posts, decoder="tree", top_heads=0, split=True, roots=None)
    return [replace(post, tokens=_joined(sentences)) for post, sentences in zip(posts, parsed, strict=True)]


def cached_trees(parser: Parser, posts: Sequence[Sentence]) -> list[Sentence]:
    """As `parse_posts`, but kept on disk for the next training run."""

    def parse() -> dict[str, np.ndarray]:
        trees = list(
            chain.from_iterable(parse_posts(parser, batch) for batch in in_batches(posts, _BATCH_SIZE))
        )
        tokens = [token for tree in trees for token in tree.tokens]
        columns = {name: np.array([getattr(token, name) for token in tokens]) for name in _COLUMNS[1:]}
        columns["confidence"] = columns["confidence"].astype(float)
        return columns | {"lengths": np.array([len(tree.tokens) for tree in trees])}

    def read(arrays: Mapping[str, np.ndarray]) -> list[Sentence]:
        rows, trees = zip(*(arrays[name].tolist() for name in _COLUMNS[1:]), strict=True), []
        for post, length in zip(posts, arrays["lengths"].tolist(), strict=True):
            tokens = [Token((post.text or "")[row[3] : row[4]], *row) for row in islice(rows, length)]
            trees.append(replace(post, tokens=tokens))
        return trees

    return cached_value("opinion-trees", [parser.model.signature, [post.text for post in posts]], parse, read)


def _joined(sentences: list[Sentence]) -> list[Token]:
    tokens: list[Token] = []
    origin = 0
    for sentence in sentences:
        for token in sentence.tokens:
            token.start, token.end = (token.start or 0) + origin, (token.end or 0) + origin
            token.head = token.head and token.head + len(tokens)
        tokens += sentence.tokens
        origin += len(sentence.text or "")
    return tokens
