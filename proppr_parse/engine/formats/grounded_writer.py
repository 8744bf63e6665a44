"""Writes proof graphs as ProPPR's `.grounded` and `.features` files.

Records leave out what every graph has, so restart edges and solution loops are added here. All of a
graph's dead ends and unexplored states become one last node, from which the walk restarts.
"""

from __future__ import annotations

from typing import IO

import numpy as np

from proppr_parse.engine import record
from proppr_parse.engine.formats import printing
from proppr_parse.engine.formats.printing import Speller, Texts
from proppr_parse.engine.prover import Grounding
from proppr_parse.engine.weights import encode_names, name_keys
from proppr_parse.logic.values import RESTART, TRUE_LOOP, Symbols
from proppr_parse.support.jit import inline, kernel

_RESTART_ID, _LOOP_ID = 1, 2
_SIGNIFICANT = 7
_GREATER, _COLON, _AT = b">:@"


class GroundedWriter:
    """Takes unfolded graphs. `written` counts those with a labelled answer; the others are left out."""

    def __init__(self, graphs: IO[bytes], features: IO[bytes], symbols: Symbols, speller: Speller) -> None:
        self.written = 0
        self._graphs, self._features, self._speller = graphs, features, speller
        loops = encode_names([RESTART, TRUE_LOOP], symbols)
        self._ids = dict(zip(name_keys(loops).tolist(), (_RESTART_ID, _LOOP_ID), strict=True))
        features.write(speller.spell(loops).data.data)

    def add(self, grounding: Grounding, queries: Texts) -> None:
        ids = self._feature_ids(grounding)
        seen_at = np.zeros(len(ids), np.int64)
        size = len(queries.data) + 12 * len(grounding.words)
        text = printing.render(_write, size, grounding.words, grounding.starts, ids, queries, seen_at)
        self.written += int(np.count_nonzero(text == printing.NEWLINE))
        self._graphs.write(text.data)

    def _feature_ids(self, grounding: Grounding) -> np.ndarray:
        """Numbers features as they first occur, so that the files do not depend on the thread count."""
        keys, firsts, places = np.unique(grounding.keys, return_index=True, return_inverse=True)
        order, known, ids = np.argsort(firsts), len(self._ids), np.empty(len(keys), np.int64)
        ids[order] = [self._ids.setdefault(key, len(self._ids) + 1) for key in keys[order].tolist()]
        new = firsts[order][ids[order] > known]
        self._features.write(self._speller.spell(grounding.names[new]).data.data)
        return ids[places]


@kernel
def _write(
    out: np.ndarray,
    words: np.ndarray,
    starts: np.ndarray,
    ids: np.ndarray,
    queries: Texts,
    seen_at: np.ndarray,
) -> int:
    at = first_feature = 0
    for query in range(len(starts) - 1):
        if starts[query] == starts[query + 1]:
            continue
        graph = record.unpack(words[starts[query] :])
        labelled = False
        for sign in graph.signs:
            labelled |= sign != 0
        if labelled:
            at = printing.write_byte(out, printing.write_text(out, at, queries, query), printing.POINT)
            at = _write_graph(out, at, graph, ids[first_feature:], seen_at)
        first_feature += len(graph.features)
    return at


@inline
def _write_graph(out: np.ndarray, at: int, graph: record.Graph, ids: np.ndarray, seen_at: np.ndarray) -> int:
    inner, solutions = len(graph.node_edges) - 1, len(graph.signs)
    nodes = inner + solutions
    for target in graph.edge_target:
        if target < 0:
            nodes = inner + solutions + 1
    at = _write_field(out, at, 1)
    for sign in (1, -1):
        at = start = printing.write_byte(out, at, printing.TAB)
        for solution in range(solutions):
            if graph.signs[solution] == sign:
                at = printing.write_byte(out, at, printing.COMMA) if at > start else at
                at = printing.write_integer(out, at, inner + solution + 1)
    room = _allocation(graph, seen_at) + 4 * solutions + (nodes - inner - solutions)
    for number in (nodes, len(graph.edge_target) + nodes + solutions, room):
        at = _write_field(out, at, number)
    for node in range(nodes):
        if node < inner:
            for edge in range(graph.node_edges[node], graph.node_edges[node + 1]):
                target = graph.edge_target[edge]
                at = _write_ends(out, at, node + 1, target + 1 if target >= 0 else nodes)
                at = _write_label(out, at, graph, graph.step_label[graph.edge_steps[edge]], ids)
        elif node < inner + solutions:
            at = _write_feature(out, _write_ends(out, at, node + 1, node + 1), _LOOP_ID, 1.0)
        at = _write_feature(out, _write_ends(out, at, node + 1, 1), _RESTART_ID, 1.0)
    return printing.write_byte(out, at, printing.NEWLINE)


@inline
def _allocation(graph: record.Graph, seen_at: np.ndarray) -> int:
    """Over the inner nodes, the sum of out-degree times distinct features, counting the restart edge."""
    seen_at[: len(graph.features)] = -1
    total = 0
    for node in range(len(graph.node_edges) - 1):
        distinct = 1
        for edge in range(graph.node_edges[node], graph.node_edges[node + 1]):
            label = graph.step_label[graph.edge_steps[edge]]
            for feature in graph.use_feature[graph.label_uses[label] : graph.label_uses[label + 1]]:
                distinct += seen_at[feature] != node
                seen_at[feature] = node
        total += distinct * (graph.node_edges[node + 1] - graph.node_edges[node] + 1)
    return total


@inline
def _write_field(out: np.ndarray, at: int, number: int) -> int:
    return printing.write_integer(out, printing.write_byte(out, at, printing.TAB), number)


@inline
def _write_ends(out: np.ndarray, at: int, source: int, target: int) -> int:
    at = printing.write_byte(out, _write_field(out, at, source), printing.MINUS)
    at = printing.write_integer(out, printing.write_byte(out, at, _GREATER), target)
    return printing.write_byte(out, at, _COLON)


@inline
def _write_label(out: np.ndarray, at: int, graph: record.Graph, label: int, ids: np.ndarray) -> int:
    for use in range(graph.label_uses[label], graph.label_uses[label + 1]):
        if use > graph.label_uses[label]:
            at = printing.write_byte(out, at, printing.COMMA)
        value = np.float64(graph.use_value[use]) if len(graph.use_value) else 1.0
        at = _write_feature(out, at, ids[graph.use_feature[use]], value)
    return at


@inline
def _write_feature(out: np.ndarray, at: int, feature: int, value: float) -> int:
    at = printing.write_byte(out, printing.write_integer(out, at, feature), _AT)
    if value < 0:
        at = printing.write_byte(out, at, printing.MINUS)
    if value == 1:
        return printing.write_decimal(out, at, 0, 1, 1)
    exponent, digits = printing.rounded(abs(value), _SIGNIFICANT)
    return printing.write_decimal(out, at, exponent, digits, _SIGNIFICANT)
