"""The facts of the predicates that users write in Python."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from dataclasses import replace

import numpy as np

from proppr_parse.engine.facts import Table
from proppr_parse.logic.values import FIRST_ITEM, Symbols
from proppr_parse.parser.registry import PythonPredicate
from proppr_parse.trees.sentence import Sentence


def table_of(
    predicate: PythonPredicate,
    sentences: Iterable[Sentence],
    symbols: Symbols,
    kinds: Collection[str] | None = None,
) -> Table:
    """The function sees every token. Given `kinds`, only those tokens are items, and have facts."""
    rows, item, tokens = [], FIRST_ITEM, predicate.tokens
    for sentence in sentences:
        places = [n for n, token in enumerate(sentence.tokens) if kinds is None or token.kind in kinds]
        items = {place: item + number for number, place in enumerate(places, 1)}
        item += len(places) + 1
        for row in predicate.rows(sentence) if places else ():
            if all(place in items for place in row[:tokens]):
                rows.append([*map(items.__getitem__, row[:tokens]), *map(symbols.__getitem__, row[tokens:])])
    return Table(np.array(rows, np.int32).reshape(-1, predicate.signature.arity))


def without_trees(sentences: Sequence[Sentence]) -> list[Sentence]:
    """A parser's predicate must not see, in training, the heads that it is to help find."""
    return [
        replace(s, tokens=[replace(token, head=None, deprel="_", columns=None) for token in s.tokens])
        for s in sentences
    ]
