"""Counts, in grounded proof graphs, how often each clause is tried, fires and helps to prove a gold arc.

Graphs do not say which clause made a step. So a copy of the program is grounded in which each
clause has one more feature, its mark, and every feature's name starts with its clause's number.
"""

from __future__ import annotations

from dataclasses import replace

import numpy as np

from proppr_parse.engine import record
from proppr_parse.logic.syntax import Atom, Clause, FeatureGroup, Program
from proppr_parse.logic.values import Symbols
from proppr_parse.support.jit import inline, kernel

TRIED, FIRED, GOLD, LOOKUPS, _LAST_GOLD_GRAPH = range(5)
COLUMNS = 5
NO_CLAUSE = -1
_DEAD, _ANSWERS, _ANSWERS_RIGHT = range(3)


def marked(program: Program) -> Program:
    return Program([_marked(clause, n) for n, clause in enumerate(program.clauses)], program.sources)


def owners(marked_program: Program, symbols: Symbols) -> np.ndarray:
    """For each symbol, the number of the clause whose feature it names, or else `NO_CLAUSE`."""
    clauses = {
        symbols[template.name]: number
        for number, clause in enumerate(marked_program.clauses)
        for group in clause.features
        for template in group.templates
    }
    owner = np.full(len(symbols.names), NO_CLAUSE, np.int32)
    owner[list(clauses)] = list(clauses.values())
    return owner


def _marked(clause: Clause, number: int) -> Clause:
    place = clause.head.place
    groups = [
        replace(
            group, templates=tuple(replace(each, name=f"{number} {each.name}") for each in group.templates)
        )
        for group in clause.features or (FeatureGroup((Atom("clause", (), place),)),)
    ]
    return replace(clause, features=(*groups, FeatureGroup((Atom(f"<mark {number}>", (), place),))))


@kernel
def count_steps(
    words: np.ndarray, starts: np.ndarray, owner: np.ndarray, reach: np.ndarray, counts: np.ndarray
) -> int:
    """Add the records at `starts` to each clause's row of `counts`. Returns how many prove their label.

    `owner` has the clause of each feature of the records in turn, and `reach` room for any graph's nodes.
    """
    counts[:, _LAST_GOLD_GRAPH] = -1
    first_feature = proved = 0
    for number in range(len(starts)):
        graph = record.unpack(words[starts[number] :])
        _find_reach(graph, reach)
        proved += reach[0] == _ANSWERS_RIGHT
        for edge in range(len(graph.edge_target)):
            target = graph.edge_target[edge]
            outcome = reach[target] if target >= 0 else _DEAD
            for label in graph.step_label[graph.edge_steps[edge] : graph.edge_steps[edge + 1]]:
                uses = graph.use_feature[graph.label_uses[label] : graph.label_uses[label + 1]]
                clause = owner[first_feature + uses[0]] if len(uses) else NO_CLAUSE
                if clause == NO_CLAUSE:
                    continue
                row = counts[clause]
                row[TRIED] += 1
                row[LOOKUPS] += len(uses) - 1
                if outcome != _DEAD and len(uses) > 1:
                    row[FIRED] += 1
                    if outcome == _ANSWERS_RIGHT and row[_LAST_GOLD_GRAPH] != number:
                        row[GOLD] += 1
                        row[_LAST_GOLD_GRAPH] = number
        first_feature += len(graph.features)
    return proved


@inline
def _find_reach(graph: record.Graph, reach: np.ndarray) -> None:
    """The best that each node leads to. Edges lead forward, so one sweep finds it unless there is a cycle."""
    inner = len(graph.node_edges) - 1
    reach[:inner] = _DEAD
    for solution in range(len(graph.signs)):
        reach[inner + solution] = _ANSWERS_RIGHT if graph.signs[solution] > 0 else _ANSWERS
    changed = True
    while changed:
        changed = False
        for node in range(inner - 1, -1, -1):
            for target in graph.edge_target[graph.node_edges[node] : graph.node_edges[node + 1]]:
                if target >= 0 and reach[target] > reach[node]:
                    reach[node], changed = reach[target], True
