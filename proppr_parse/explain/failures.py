"""Whether one arc can be proved at all, and if not, at which goals its proofs stop."""

from __future__ import annotations

from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.explain.explanation import Failure
from proppr_parse.explain.proofs import Proofs
from proppr_parse.explain.tracing import ParsedPost, Trace
from proppr_parse.logic import opcodes as op
from proppr_parse.logic.states import Bound
from proppr_parse.logic.syntax import Atom, Place, Signature
from proppr_parse.parser import predicates as p

_MOST_EDGES = 20_000
_MOST_FAILURES = 6
_MOST_PROOFS_SEARCHED = 100
_EVEN_WEIGHTS = Weights(EdgeFunction(default_weight=0.0, offset=1.0))


class Attempt(NamedTuple):
    """`failures` has one entry for each goal of the rules, those that were reached latest first."""

    proved: bool
    exhausted: bool
    failures: dict[Atom, Failure]

    @property
    def furthest(self) -> tuple[Failure, ...]:
        return tuple(self.failures.values())[:_MOST_FAILURES]


def attempt_arc(
    parsed: ParsedPost, query: Signature, place: int, head: int, label: str | None = None
) -> Attempt:
    """With the answer given and every state a node, a node that leads nowhere is a goal that failed."""
    walk = replace(parsed.parser.passes.prover.walk, prover="exact", max_edges=_MOST_EDGES)
    trace = Trace(parsed, query, place, _EVEN_WEIGHTS, head=head, label=label, walk=walk, fold=False)
    graph, (sources, targets) = trace.graph, trace.edge_ends()
    nodes = int(graph.counts[at.NODES])
    if (graph.node_shape[:nodes] == op.SOLUTION_SHAPE).any():
        return Attempt(proved=True, exhausted=True, failures={})

    depths = {0: 0}
    for source, target in zip(sources.tolist(), targets.tolist(), strict=True):
        depths.setdefault(target, depths[source] + 1)
    expanded = np.flatnonzero(graph.node_edges_end[:nodes] != at.UNEXPANDED)
    failures: dict[Atom, Failure] = {}
    for node in sorted(np.setdiff1d(expanded, sources[targets >= 0]).tolist(), key=lambda n: -depths[n]):
        call = next(filter(None, trace.compiler.shapes[graph.node_shape[node]].calls))
        if call.goal not in failures:
            slots = graph.slots[graph.node_slots[node] :]
            values = (int(slots[arg.number]) for arg in call.args if isinstance(arg, Bound))
            failures[call.goal] = Failure(trace.goal_text(call, values), *call.goal.place[:2])
    return Attempt(proved=False, exhausted=len(expanded) == nodes, failures=failures)


def clause_behind(parsed: ParsedPost, constraint: Signature, place: int, head: int) -> Place:
    """The clause of `forbid` or `force` that holds for this arc."""
    proofs, _ = Proofs(Trace(parsed, constraint, place, _EVEN_WEIGHTS, head=head), place).of(head, 1)
    first_clause = parsed.parser.passes.program.definitions[constraint][0].head.place
    return Place(proofs[0].steps[0].file, proofs[0].steps[0].line, 1) if proofs else first_clause


def clause_giving(parsed: ParsedPost, place: int, head: int, label: str) -> str | None:
    """The place of the first clause of `relation` that proves this label, if any does."""
    trace = Trace(parsed, p.RELATION, place, _EVEN_WEIGHTS, head=head, label=label)
    proofs, _ = Proofs(trace, place).of(label, _MOST_PROOFS_SEARCHED)
    proving = {(proof.steps[0].file, proof.steps[0].line) for proof in proofs}
    places = (clause.head.place[:2] for clause in parsed.parser.passes.program.definitions[p.RELATION])
    return next((f"{file}:{line}" for file, line in places if (file, line) in proving), None)
