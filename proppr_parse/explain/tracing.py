"""Runs one query of a parse again, on the facts of that parse, and keeps the engine's whole graph."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine.facts import Facts
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.settings import Walk
from proppr_parse.engine.weights import Weights, encode_names, name_keys, stack_names
from proppr_parse.explain.explanation import HeadOrLabel
from proppr_parse.explain.marking import HAS_FEATURES, MarkingCompiler
from proppr_parse.logic.states import Bound, Call
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, FIRST_UNSEEN, MISSING, NO_FEATURES, Symbols
from proppr_parse.parser.passes import Batch
from proppr_parse.parser.pipeline import Parser


class ParsedPost(NamedTuple):
    """A parsed batch of one sentence. `names` has what to call the root, and then each parsed word."""

    parser: Parser
    batch: Batch
    names: Sequence[str]


class Trace(Prover):
    """The graph of `query` for the word at `place` and, if one is given, for a single `head`.

    `relation` needs the head, and may be held to a single `label`.
    """

    compiler: MarkingCompiler

    def __init__(
        self,
        parsed: ParsedPost,
        query: Signature,
        place: int,
        weights: Weights,
        *,
        head: int | None = None,
        label: str | None = None,
        walk: Walk | None = None,
        fold: bool = True,
    ) -> None:
        passes = parsed.parser.passes
        # A copy, because compiling adds symbols while other threads may be parsing.
        facts = Facts(Symbols(passes.prover.symbols.names))
        facts.tables = parsed.parser.model.lexicons.tables
        walk, checked = walk or passes.prover.walk, passes.prover.relations
        super().__init__(passes.program, facts, walk, fold=fold, checked=checked, compiler=MarkingCompiler)
        self.parsed = parsed
        self.name_width += max(
            len(goal.terms) for c in self.program.clauses for goal in (c.head, *c.goals, *c.body)
        )
        self.weights = _with_opposite_of_no_features(replace(weights, symbols=self.symbols))
        self.arity = query.arity
        args = [
            FIRST_ITEM + place,
            MISSING if head is None else FIRST_ITEM + head,
            MISSING if label is None else parsed.batch.facts.symbols[label],
        ][: query.arity]
        pattern = tuple(0 if arg == MISSING else None for arg in args)
        queries = self.queries(query.name, pattern, np.array([args]))
        self.graph, self.problems = self.graph_of(queries, self.weights, parsed.batch.facts)

    def edge_ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The node that each edge leaves, and the one it reaches, which is negative for a dead end."""
        graph = self.graph
        sources = np.zeros(graph.counts[at.EDGES], np.int64)
        for node in range(graph.counts[at.NODES]):
            sources[graph.node_edges[node] : max(graph.node_edges_end[node], 0)] = node
        return sources, graph.edge_target[: len(sources)]

    def text(self, value: int) -> str:
        if value >= FIRST_ITEM:
            return self.parsed.names[value - FIRST_ITEM]
        return (self.symbols if value < FIRST_UNSEEN else self.parsed.batch.facts.symbols).text(value)

    def answer_at(self, solution: int) -> HeadOrLabel:
        """The last argument of the query at a node that solves it. A head is given as its place."""
        value = int(self.graph.slots[self.graph.node_slots[solution] + self.arity - 1])
        return value - FIRST_ITEM if value >= FIRST_ITEM else self.text(value)

    def goal_text(self, call: Call, values: Iterable[int]) -> str:
        """The goal, with `values` in the place of its bound arguments."""
        texts = map(self.text, values)
        terms = [
            next(texts) if isinstance(arg, Bound) else arg if isinstance(arg, str) else str(term)
            for arg, term in zip(call.args, call.goal.terms, strict=True)
        ]
        return str(replace(call.goal, args=tuple(terms[: len(call.goal.args)]), weight=_weight(call, terms)))


def _weight(call: Call, terms: list[str]) -> str | None:
    return None if call.goal.weight is None else terms[-1]


def _with_opposite_of_no_features(weights: Weights) -> Weights:
    lacking, having = encode_names([NO_FEATURES, (HAS_FEATURES,)], weights.symbols)[:, None]
    weight = weights.values[name_keys(weights.names) == name_keys(lacking)].sum()
    return replace(weights, names=stack_names(weights.names, having), values=np.r_[weights.values, -weight])
