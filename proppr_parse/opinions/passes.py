"""Asks opinion rules about a batch of posts: for candidates, verdicts, polarities and products."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout
from proppr_parse.engine.facts import Facts
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.settings import Squash, Walk
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import MISSING, BatchSymbols, Symbols
from proppr_parse.opinions import predicates as p
from proppr_parse.opinions.facts import FIRST_SPAN, SpanFacts
from proppr_parse.opinions.opinion import POLARITIES
from proppr_parse.opinions.proposals import Proposals
from proppr_parse.trees.sentence import Sentence

# Weights start at 0, so a feature that was never seen changes nothing.
EDGE_FUNCTION = EdgeFunction(Squash.EXP, 0.0)


class Judged(NamedTuple):
    """Each row of `pairs` is the numbers of an aspect and an opinion, with a row in each other array."""

    pairs: np.ndarray
    verdicts: np.ndarray  # the probability of yes
    polarities: np.ndarray  # that of each polarity
    forced: np.ndarray


def lexicon_facts(lexicons: Mapping[str, Sequence[Sequence[str]]], symbols: Sequence[str] = ()) -> Facts:
    facts = Facts(Symbols(symbols))
    for name, rows in lexicons.items():
        facts.add(name, rows, source=("db", "lexicon"))
    return facts


class OpinionPasses:
    def __init__(self, program: Program, lexicons: Facts) -> None:
        self.program = program
        checked = p.check_rules(program, lexicons.relations)
        self.prover = Prover(program, lexicons, Walk(), checked=checked, strict=True)
        self.needs_proposals = p.needs_proposals(program)
        self._wanted = p.built_ins_used(program)
        self._plain = Weights(symbols=lexicons.symbols)

    def facts(self, proposals: Proposals, trees: Sequence[Sentence], *, learning: bool = False) -> SpanFacts:
        """Words that the model has not met are remembered only when `learning`."""
        symbols = self.prover.symbols if learning else BatchSymbols(self.prover.symbols)
        return SpanFacts(proposals, trees, self._wanted, symbols)

    def candidates(self, facts: SpanFacts, also: np.ndarray | None = None) -> np.ndarray:
        """The pairs that the rules admit, and `also` these. The facts then describe them all."""
        opinions = np.unique(facts.proposed[:, 1]) if self.needs_proposals else np.arange(len(facts.spans))
        pairs = self._spans_in(p.CANDIDATE, self._all_answers(p.CANDIDATE, facts, opinions), facts)
        pairs = np.unique(np.vstack([pairs, pairs[:0] if also is None else also]), axis=0)
        if not self.needs_proposals:
            facts.describe_pairs(np.unique(np.vstack([pairs, facts.proposed]), axis=0))
        return pairs

    def judge(self, facts: SpanFacts, weights: Mapping[str, Weights]) -> Judged:
        forced = np.zeros((0, 3), np.int64)
        if p.FORCE in self.program.definitions:
            forced = self._all_answers(p.FORCE, facts, np.arange(len(facts.spans)))
        forced_pairs = self._spans_in(p.FORCE, forced[:, :2], facts)
        pairs = self.candidates(facts, forced_pairs)
        verdicts = self._shares(p.VERDICT, facts, pairs, weights, (p.NO, p.YES))[:, 1]
        polarities = self._shares(p.POLARITY, facts, pairs, weights, POLARITIES)
        rows = (pairs @ [2**32, 1]).searchsorted(forced_pairs @ [2**32, 1])
        verdicts[rows] = 1
        polarities[rows] = np.eye(len(POLARITIES))[self._choices(p.FORCE, forced[:, 2], POLARITIES, facts)]
        return Judged(pairs, verdicts, polarities, np.isin(np.arange(len(pairs)), rows))

    def products(
        self, facts: SpanFacts, aspects: np.ndarray, weights: Mapping[str, Weights]
    ) -> dict[int, int]:
        """The product of each aspect for which one is likelier than all other answers together."""
        if p.PRODUCT.name not in weights:
            return {}
        _, args, shares = self._answers(
            self.queries(p.PRODUCT, aspects[:, None]), facts, weights[p.PRODUCT.name]
        )
        chosen = args[(shares > 0.5) & (args[:, 1] != facts.symbols[p.NONE])]
        return dict(self._spans_in(p.PRODUCT, chosen, facts).tolist())

    def queries(
        self, query: Signature, spans: np.ndarray, right: np.ndarray | None = None, distinct: bool = False
    ) -> layout.Queries:
        """Each row of `spans` has the given arguments. `right` has each query's right last argument."""
        pattern = p.QUERIES[query]
        args = np.full((len(spans), query.arity), MISSING, np.int64)
        args[:, [place for place, variable in enumerate(pattern) if variable is None]] = FIRST_SPAN + spans
        labels = None if right is None else np.column_stack([args[:, :-1], right])
        return self.prover.queries(query.name, pattern, args, labels, distinct=distinct)

    def _all_answers(self, query: Signature, facts: SpanFacts, opinions: np.ndarray) -> np.ndarray:
        return self._answers(self.queries(query, opinions[:, None], distinct=True), facts, self._plain)[1]

    def _shares(
        self,
        query: Signature,
        facts: SpanFacts,
        pairs: np.ndarray,
        weights: Mapping[str, Weights],
        names: Sequence[str],
    ) -> np.ndarray:
        rows, args, shares = self._answers(self.queries(query, pairs), facts, weights[query.name])
        table = np.zeros((len(pairs), len(names)))
        table[rows, self._choices(query, args[:, -1], names, facts)] = shares
        return table

    def _answers(
        self, queries: layout.Queries, facts: SpanFacts, weights: Weights
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """For each answer: the number of its query, its arguments, and its share of that query's scores."""
        parts = list(self.prover.answer(queries, weights, facts))
        return (
            np.concatenate([np.zeros(0, np.int64), *(part.query_of_row for part in parts)]),
            np.vstack([queries.args[:0].astype(np.int64), *(part.args for part in parts)]),
            np.concatenate([[], *(part.normalized() for part in parts)]),
        )

    def _choices(
        self, query: Signature, values: np.ndarray, names: Sequence[str], facts: SpanFacts
    ) -> np.ndarray:
        matches = values[:, None] == facts.encode(names)
        self._require(query, matches.any(axis=1), values, f"end in {' or '.join(names)}", facts)
        return matches.argmax(axis=1)

    def _spans_in(self, query: Signature, values: np.ndarray, facts: SpanFacts) -> np.ndarray:
        spans = values - FIRST_SPAN
        self._require(
            query, (spans >= 0) & (spans < len(facts.spans)), values, "give spans (see wordspan)", facts
        )
        posts = facts.text.posts[facts.spans[spans, 0]]
        return spans[posts[:, 0] == posts[:, 1]]

    def _require(
        self, query: Signature, holds: np.ndarray, values: np.ndarray, duty: str, facts: SpanFacts
    ) -> None:
        if not holds.all():
            given = facts.symbols.text(int(values[~holds][0]))
            raise self.program.definitions[query][0].head.place.fault(
                f"{query} must {duty}, but a proof gives {'a token' if given.startswith('<item') else given}"
            )
