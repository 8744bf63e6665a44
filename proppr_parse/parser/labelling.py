"""Labels that rules give outright, and labels that a head may give to only one dependent."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.sequences import item_values
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.syntax import Clause, Program
from proppr_parse.logic.values import FIRST_ITEM, ZERO
from proppr_parse.parser import predicates as p
from proppr_parse.parser.passes import Batch, Passes

_NUMBERED = "numbered relation"


class Choice(NamedTuple):
    """A label that a word may have. The lower `rank` wins."""

    rank: tuple[int, float]
    word: int
    label: str


class WrittenLabels:
    """`relation` with nothing learned: any proof counts, and an earlier clause wins over a later one."""

    def __init__(self, passes: Passes, lexicons: Facts) -> None:
        self._clauses = clauses = passes.program.definitions[p.RELATION]
        numbered = (
            Clause(replace(each.head, name=_NUMBERED, args=(*each.head.args, str(number))), each.body, ())
            for number, each in enumerate(clauses)
        )
        program = Program([*passes.program.clauses, *numbered])
        self._prover = Prover(program, lexicons, checked=passes.prover.relations, strict=True)
        self._weights = Weights(symbols=lexicons.symbols)

    def choices(self, batch: Batch, heads: np.ndarray, precedence: int) -> Iterator[Choice]:
        """The batch must have been shown its tree."""
        facts = batch.facts
        args = np.column_stack([item_values(facts.members), facts.head_items(slice(None), heads)] * 2)
        queries = self._prover.queries(_NUMBERED, (None, None, 0, 1), args, distinct=True)
        for part in self._prover.answer(queries, self._weights, facts):
            for word, (value, number) in zip(
                part.query_of_row.tolist(), part.args[:, 2:].tolist(), strict=True
            ):
                label = facts.symbols.text(value)
                if value >= FIRST_ITEM or label.split() != [label]:
                    given = "a token" if value >= FIRST_ITEM else repr(label)
                    cause = f"{p.RELATION} must give a label as its third argument, but a proof gives {given}"
                    raise self._clauses[number - ZERO].head.place.fault(cause)
                yield Choice((precedence, number), word, label)


def learned_choices(
    passes: Passes, batch: Batch, heads: np.ndarray, weights: Weights, precedence: int
) -> Iterator[Choice]:
    words, values, scores = passes.label_scores(batch, heads, weights)
    shares = scores / np.bincount(words, scores)[words]
    for word, value, share in zip(words.tolist(), values.tolist(), shares.tolist(), strict=True):
        yield Choice((precedence, -share), word, batch.facts.symbols.text(value))


def choose_labels(
    batch: Batch, heads: np.ndarray, choices: Iterable[Choice], single: Collection[str]
) -> dict[int, str]:
    """Each word's best label that is still free, where it has one. Roots, and only they, are `root`.

    A `single` label covers its subtypes. Of equal claims to it, that of the word nearer to the head wins.
    """
    owners, distances = (batch.facts.roots + heads).tolist(), np.abs(batch.facts.places - heads).tolist()
    labels: dict[int, str] = {}
    taken: set[tuple[int, str]] = set()
    for _, word, label in sorted(choices, key=lambda each: (each.rank, distances[each.word], each)):
        if word not in labels and heads[word] and label != "root":
            claims = {(owners[word], name) for name in (label, label.partition(":")[0]) if name in single}
            if taken.isdisjoint(claims):
                labels[word] = label
                taken |= claims
    return labels
