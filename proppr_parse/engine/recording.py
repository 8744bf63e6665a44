"""Packs the graph that was just explored into a training record."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing, interpreter, record
from proppr_parse.engine import layout as at
from proppr_parse.logic import opcodes as op
from proppr_parse.support.jit import inline, int64

_UNUSED = -1


@inline
def write_graph(
    query: int,
    queries: at.Queries,
    graph: at.Scratch,
    ordered: int,
    results: at.Results,
    ends: tuple[int, int, int],
) -> tuple[int, int, int]:
    """Returns a status and the new ends of `words` and `names`. The features' numbers are left to fill in."""
    first_word, first_name = ends[at.WORDS_END], ends[at.NAMES_END]
    words = results.words[first_word:]
    if len(words) < record.HEADER:
        return at.WORDS_FULL, first_word, first_name
    words[: record.HEADER] = 0
    words[record.CYCLIC] = ordered == 0
    _number_nodes(graph, words)
    seen = graph.feature_seen[: 2 * hashing.cells_for(graph.counts[at.FEATURES])]
    _number_labels(graph, seen, words)
    if record.size(words) > len(words):
        return at.WORDS_FULL, first_word, first_name
    if first_name + words[record.FEATURES] > len(results.keys):
        return at.NAMES_FULL, first_word, first_name
    packed = record.unpack(words)
    _write_edges(graph, packed)
    _write_labels(graph, seen, words, packed, results, first_name)
    _write_signs(query, queries, graph, words[record.INNER], packed.signs)
    return at.DONE, first_word + record.size(words), first_name + words[record.FEATURES]


@inline
def _number_nodes(graph: at.Scratch, header: np.ndarray) -> None:
    """Put each node's number in the record into `node_mark`. Unexplored nodes become dead ends."""
    nodes = graph.counts[at.NODES]
    inner = 0
    for position in range(nodes):
        if header[record.CYCLIC]:
            graph.node_order[position] = position
        node = graph.node_order[position]
        explored = graph.node_edges_end[node] != at.UNEXPANDED or node == 0
        graph.node_mark[node] = inner if explored else at.DEAD_END
        inner += explored
    for node in range(nodes):
        if graph.node_shape[node] == op.SOLUTION_SHAPE:
            graph.node_mark[node] = inner + header[record.SOLUTIONS]
            header[record.SOLUTIONS] += 1
    header[record.INNER] = inner
    header[record.EDGES], header[record.STEPS] = graph.counts[at.EDGES], graph.counts[at.STEPS]


@inline
def _number_labels(graph: at.Scratch, seen: np.ndarray, header: np.ndarray) -> None:
    """Number the labels in use, and count the distinct features in each lane.

    Labels of the same one feature share a number. Leaves `seen` a table of the features, in which
    `feature_number` has each one's position; a payload is the number of its own label, plus 1.
    """
    labels = graph.counts[at.LABELS]
    graph.label_number[:labels] = _UNUSED
    for label in graph.step_label[: graph.counts[at.STEPS]]:
        graph.label_number[label] = 0
    seen[:] = 0
    count = uses = distinct = 0
    valued = False
    for label in range(labels):
        if graph.label_number[label] == _UNUSED:
            continue
        first, end = graph.label_features[label], graph.label_features[label + 1]
        cell = 0
        for feature in range(first, end):
            key = graph.feature_key[feature]
            cell = graph.feature_number[feature] = hashing.locate(seen, key)
            header[record.LANE_STARTS + 1 + record.lane_of(key)] += seen[cell] == 0
            distinct += seen[cell] == 0
            seen[cell] = key
            valued |= graph.feature_value[feature] != 1
        if end - first == 1 and graph.feature_value[first] == 1:
            if seen[cell + 1]:
                graph.label_number[label] = int64(seen[cell + 1]) - 1
                continue
            seen[cell + 1] = count + 1
        graph.label_number[label] = count
        count += 1
        uses += end - first
    header[record.LABELS], header[record.USES], header[record.FEATURES] = count, uses, distinct
    header[record.VALUES] = uses if valued else 0


@inline
def _write_edges(graph: at.Scratch, packed: record.Graph) -> None:
    inner = edges = steps = 0
    packed.node_edges[0] = packed.edge_steps[0] = 0
    for node in graph.node_order[: graph.counts[at.NODES]]:
        if not 0 <= graph.node_mark[node] < len(packed.node_edges) - 1:
            continue
        for edge in range(graph.node_edges[node], graph.node_edges_end[node]):
            target = graph.edge_target[edge]
            packed.edge_target[edges] = graph.node_mark[target] if target >= 0 else at.DEAD_END
            for label in graph.step_label[graph.edge_steps[edge] : graph.edge_steps[edge + 1]]:
                packed.step_label[steps] = graph.label_number[label]
                steps += 1
            edges += 1
            packed.edge_steps[edges] = steps
        inner += 1
        packed.node_edges[inner] = edges


@inline
def _write_labels(
    graph: at.Scratch,
    seen: np.ndarray,
    header: np.ndarray,
    packed: record.Graph,
    results: at.Results,
    base: int,
) -> None:
    # Each lane's count becomes its start here, and grows back into its end as features are placed.
    next_in_lane = header[record.LANE_STARTS + 1 : record.HEADER]
    start = 0
    for lane in range(record.LANES):
        start, next_in_lane[lane] = start + next_in_lane[lane], start
    count = uses = 0
    packed.label_uses[0] = 0
    for label in range(graph.counts[at.LABELS]):
        if graph.label_number[label] != count:
            continue
        for feature in range(graph.label_features[label], graph.label_features[label + 1]):
            cell, key = graph.feature_number[feature], graph.feature_key[feature]
            if seen[cell]:
                place = next_in_lane[record.lane_of(key)]
                next_in_lane[record.lane_of(key)] += 1
                seen[cell], seen[cell + 1] = 0, place
                results.keys[base + place] = key
                for column in range(results.names.shape[1]):
                    results.names[base + place, column] = graph.feature_name[feature, column]
            packed.use_feature[uses] = seen[cell + 1]
            if len(packed.use_value):
                packed.use_value[uses] = graph.feature_value[feature]
            uses += 1
        count += 1
        packed.label_uses[count] = uses


@inline
def _write_signs(query: int, queries: at.Queries, graph: at.Scratch, inner: int, signs: np.ndarray) -> None:
    signs[:] = queries.unlabelled_sign
    for label in range(queries.label_starts[query], queries.label_starts[query + 1]):
        key = interpreter.state_key(op.SOLUTION_SHAPE, queries.label_args[label], 0, queries.arity[query])
        cell = hashing.locate(graph.states, key)
        if graph.states[cell]:
            signs[graph.node_mark[graph.states[cell + 1]] - inner] = queries.label_sign[label]
