"""Treebank sentences made to look like posts: run together, with spaces for some commas and stops."""

from __future__ import annotations

import random
from collections.abc import Iterator, Sequence
from dataclasses import replace

from proppr_parse.trees.sentence import Sentence, Token

_LONGEST = 20  # words of a sentence that could be part of a post
_DROPPED_SHARE = 0.4


def post_like(trees: Sequence[Sentence], seed: int = 0) -> Iterator[Sentence]:
    chance = random.Random(seed)
    short = [tree for tree in trees if len(tree.tokens) <= _LONGEST and tree.tokens[-1].form in "。！？"]
    chance.shuffle(short)
    while short:
        count = chance.randint(1, 4)
        yield _with_fewer_marks(_joined(short[-count:]), chance)
        del short[-count:]


def _joined(trees: Sequence[Sentence]) -> list[Token]:
    """Later sentences hang on the root of the first."""
    tokens: list[Token] = []
    root = trees[0].heads.index(0) + 1
    for tree in trees:
        offset = len(tokens)
        for token in tree.tokens:
            later_root = offset and not token.head
            head = token.head + offset if token.head else root if later_root else 0
            tokens.append(replace(token, head=head, deprel="parataxis" if later_root else token.deprel))
    return tokens


def _with_fewer_marks(tokens: list[Token], chance: random.Random) -> Sentence:
    heads = {token.head for token in tokens}
    text, kept, numbers = "", [], {0: 0}
    for number, token in enumerate(tokens, 1):
        if token.form in ("，", "。") and number not in heads and chance.random() < _DROPPED_SHARE:
            text += chance.choice(["", " ", " "])
            continue
        kept.append(replace(token, start=len(text), end=len(text) + len(token.form), columns=None))
        numbers[number] = len(kept)
        text += token.form
    return Sentence([replace(token, head=numbers[token.head]) for token in kept], text.rstrip())
