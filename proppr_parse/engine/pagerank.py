"""The proving kernel: explores each query's graph and scores its solutions.

The scores solve p = alpha * start + (1 - alpha) * p M, where M includes each state's restart edge.
Every restart begins the same walk again, so p is proportional to the expected visits of one walk
that ends at its first restart. That is what `node_mass` holds; dividing by all visits gives p.

Push stops when no node holds more than alpha * epsilon * visits for each of its edges, counting the
restart edge, and two edges for a node not yet expanded. What a node holds can lead to 1 / alpha times
as many visits at most, so if the graph reached has D such edges, the errors of all scores sum to at
most 2 * epsilon * D. A push ends a share alpha of what it moves, so there are at most
1 / (2 * alpha**2 * epsilon) pushes after the first, however large the graph is.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import interpreter, recording, store, strength, weight_table
from proppr_parse.engine import layout as at
from proppr_parse.logic import opcodes as op
from proppr_parse.logic import values
from proppr_parse.support.jit import inline, int64, kernel

_INDEX = 0x7FFFFFFF
# Enough to keep many weights on their way from memory, and few enough to stay in the cache.
_FEATURES_WEIGHED_AT_ONCE = 1024


@kernel
def prove(
    code: at.Code,
    database: at.Database,
    weights: np.ndarray,
    options: at.Options,
    queries: at.Queries,
    graph: at.Scratch,
    results: at.Results,
) -> int:
    """Answer queries until one fails or needs the caller's help. Returns how many came before it."""
    _load_code(code, weights, options, graph)
    end = 0
    for query in range(len(queries.shape)):
        status, pushed, ordered = _explore(query, code, database, weights, options, queries, False, graph)
        if status < at.FAULT:
            if not pushed:
                _spread_in_order(graph, ordered)
            full, end = _write_answers(queries.arity[query], options, graph, results, end)
            status = max(status, full)
        results.status[query], results.detail[query] = status, graph.counts[at.DETAIL]
        results.ends[query, at.ANSWERS_END] = end
        if status >= at.FAULT:
            return query
    return len(queries.shape)


@kernel
def ground(
    code: at.Code,
    database: at.Database,
    weights: np.ndarray,
    options: at.Options,
    queries: at.Queries,
    graph: at.Scratch,
    results: at.Results,
) -> int:
    """As `prove`, but records each graph. It is a kernel of its own so that parsing need not compile it."""
    _load_code(code, weights, options, graph)
    words_end = names_end = 0
    for query in range(len(queries.shape)):
        status, _, ordered = _explore(query, code, database, weights, options, queries, True, graph)
        if status < at.FAULT:
            ends = (0, words_end, names_end)
            full, words_end, names_end = recording.write_graph(query, queries, graph, ordered, results, ends)
            status = max(status, full)
        results.status[query], results.detail[query] = status, graph.counts[at.DETAIL]
        results.ends[query, at.WORDS_END], results.ends[query, at.NAMES_END] = words_end, names_end
        if status >= at.FAULT:
            return query
    return len(queries.shape)


@inline
def _load_code(code: at.Code, weights: np.ndarray, options: at.Options, graph: at.Scratch) -> None:
    for register in range(len(code.registers)):
        graph.registers[register] = code.registers[register]
    # Shared feature k is also label k, for as long as the kernel runs.
    for feature in range(len(code.shared_keys)):
        graph.feature_key[feature], graph.feature_value[feature] = code.shared_keys[feature], 1.0
        graph.feature_probe[feature], graph.label_features[feature + 1] = (
            code.shared_probes[feature],
            feature + 1,
        )
        for column in range(code.shared_names.shape[1]):
            graph.feature_name[feature, column] = code.shared_names[feature, column]
    _weigh_labels(0, len(code.shared_keys), weights, options, graph)


@inline
def _explore(
    query: int,
    code: at.Code,
    database: at.Database,
    weights: np.ndarray,
    options: at.Options,
    queries: at.Queries,
    recorded: bool,
    graph: at.Scratch,
) -> tuple[int, bool, int]:
    """Returns a status, whether mass was pushed, and how many nodes `node_order` has in order (0: none).

    A shape that is not compiled is passed over, so that one try finds many. The result is then void.
    """
    counts, shared = graph.counts, len(code.shared_keys)
    mode = int64(queries.mode[query])
    scope = _begin(query, shared, database, options, queries, graph)
    status, cut_at, lacks_code = at.DONE, 0, False
    # Past the work that push is allowed, exploring the whole graph is no longer the cheaper way.
    most_edges = min(options.max_edges, 1 / (options.alpha * options.epsilon))
    visits, head, tail, unweighed = 1.0, 0, 1, 0
    while head < (tail if mode == at.PUSH else counts[at.NODES]):
        node = (graph.node_order[head & (len(graph.node_order) - 1)] if mode == at.PUSH else head) & _INDEX
        head += 1
        first_label = counts[at.LABELS] if recorded else shared
        is_new = graph.node_edges_end[node] == at.UNEXPANDED and graph.node_shape[node] != op.SOLUTION_SHAPE
        if is_new:
            if mode == at.EXACT_IF_SMALL and counts[at.EDGES] >= most_edges:
                if lacks_code:
                    break
                mode, head, status = at.PUSH, 0, at.DONE
                _begin(query, shared, database, options, queries, graph)
                continue
            outcome = _admit(graph.node_shape[node], code, options, graph)
            if outcome == at.DONE:
                outcome = interpreter.expand(node, scope, code, database, recorded, graph)
            if outcome == at.UNCOMPILED:
                lacks_code = True
                continue
            if outcome >= at.FAULT:
                return at.UNCOMPILED if lacks_code else outcome, False, 0
            if outcome != at.DONE:
                status, cut_at = outcome, graph.node_shape[node]
                if mode == at.PUSH:
                    continue
        # Only push needs a node's flows before it goes on.
        if mode == at.PUSH:
            is_due, unweighed = is_new, node
        else:
            has_many = max(counts[at.FEATURES] - shared, counts[at.STEPS]) >= _FEATURES_WEIGHED_AT_ONCE
            is_due = not recorded and (has_many or head == counts[at.NODES])
        if is_due:
            _weigh_labels(first_label, counts[at.LABELS], weights, options, graph)
            for waiting in range(unweighed & _INDEX, node + 1):
                if graph.node_edges_end[waiting] != at.UNEXPANDED:
                    _weigh_edges(waiting, options.alpha, graph)
            unweighed = node + 1
            if not recorded:
                counts[at.STEPS], counts[at.LABELS], counts[at.FEATURES] = 0, shared, shared
        if mode == at.PUSH:
            visits += graph.node_residual[node] * graph.node_visits[node] - (head == 1)
            tail = _push(node, options.alpha * options.epsilon * visits, tail, graph)
    if lacks_code:
        return at.UNCOMPILED, False, 0
    counts[at.DETAIL] = cut_at
    ordered = sort_nodes(graph) if mode != at.PUSH or recorded else 0
    if mode != at.PUSH and ordered == 0:
        counts[at.DETAIL] = _shape_behind_cycle(graph)
        return at.CYCLIC, False, 0
    return status, mode == at.PUSH, ordered


@inline
def _admit(shape: int, code: at.Code, options: at.Options, graph: at.Scratch) -> int:
    """Whether the budgets allow one more node of this shape to be expanded.

    A query is charged for each shape that it uses, even if another query had it compiled. So its
    answers do not depend on the others.
    """
    counts = graph.counts
    if counts[at.EDGES] >= options.max_edges:
        return at.TOO_LARGE
    if not graph.shape_seen[shape]:
        if counts[at.EFFORT_LEFT] < 0:
            return at.TOO_VARIED
        counts[at.EFFORT_LEFT] -= code.efforts[shape]
        graph.shape_seen[shape] = True
    return at.DONE


@inline
def _begin(
    query: int,
    shared: int,
    database: at.Database,
    options: at.Options,
    queries: at.Queries,
    graph: at.Scratch,
) -> tuple[int, int]:
    """Leave the query's first state alone in the graph. Returns the items of its sequence, or all items."""
    counts = graph.counts
    for node in range(counts[at.NODES]):
        graph.states[graph.node_cell[node]] = 0
        graph.shape_seen[graph.node_shape[node]] = False
    store.clear(graph)
    for entry in range(len(counts)):
        counts[entry] = 0
    counts[at.LABELS] = counts[at.FEATURES] = shared
    counts[at.SEARCH_LEFT], counts[at.EFFORT_LEFT] = options.max_search, options.max_effort
    scope, length = (0, len(database.items)), 0
    for column in range(queries.arity[query]):
        value = queries.args[query, column]
        if value != values.MISSING:
            graph.slots[length] = value
            length += 1
        if value >= values.FIRST_ITEM:
            item = value - values.FIRST_ITEM
            scope = (int64(database.items[item, at.ANCHOR]), int64(database.items[item, at.SEQUENCE_END]))
    interpreter.node_for_state(graph, queries.shape[query], length)
    graph.node_residual[0], graph.node_order[0], graph.node_mark[0] = 1.0, 0, 1
    return scope


@inline
def _weigh_labels(first: int, end: int, weights: np.ndarray, options: at.Options, graph: at.Scratch) -> None:
    """Each stage has a loop of its own, which lets the processor work on several turns at once."""
    starts, found = graph.label_features[first:], graph.feature_weight
    strengths, gates = graph.label_strength[first:end], graph.label_gate[first:end]
    feature = starts[0] & _INDEX
    wanted = found[feature : graph.label_features[end]]
    weight_table.look_up(
        weights, graph.feature_probe[feature:], options.default_weight, wanted, graph.feature_number
    )
    for label in range(len(strengths)):
        total = options.offset
        while feature != starts[label + 1]:
            total += found[feature] * graph.feature_value[feature]
            feature = _after(feature)
        strengths[label] = total
    strength.to_strengths(options.squash, strengths, options.floor)
    restart, onward = graph.label_strength[op.RESTART_FEATURE], 1 - options.alpha
    for label in range(len(strengths)):
        gates[label] = onward * strength.share(strengths[label], strengths[label] + restart)


@inline
def _after(index: int) -> int:
    """For loops of a few turns, which the mask keeps from being unrolled at a loss."""
    return (index + 1) & _INDEX


@inline
def _weigh_edges(node: int, alpha: float, graph: at.Scratch) -> None:
    first, end = graph.node_edges[node] & _INDEX, graph.node_edges_end[node]
    total = graph.label_strength[op.RESTART_FEATURE]
    edge = first
    while edge != end:
        total += graph.label_strength[graph.step_label[graph.edge_steps[edge] & _INDEX] & _INDEX]
        edge = _after(edge)
    scale, visits = strength.share(1 - alpha, total), 1.0
    for edge in range(first, end):
        edge &= _INDEX
        step = graph.edge_steps[edge] & _INDEX
        flow = scale * graph.label_strength[graph.step_label[step] & _INDEX]
        step = _after(step)
        while step < graph.edge_steps[edge + 1]:
            visits += flow
            flow *= graph.label_gate[graph.step_label[step] & _INDEX]
            step = _after(step)
        graph.edge_flow[edge] = flow
        if graph.edge_target[edge] == at.DEAD_END:
            visits += flow
    graph.node_visits[node] = visits


@inline
def _pass_on(node: int, graph: at.Scratch) -> None:
    mass = graph.node_residual[node]
    graph.node_residual[node] = 0
    graph.node_mass[node] += mass
    for edge in range(graph.node_edges[node] & _INDEX, graph.node_edges_end[node]):
        if graph.edge_target[edge] >= 0:
            graph.node_residual[graph.edge_target[edge]] += mass * graph.edge_flow[edge]


@inline
def _push(node: int, threshold: float, tail: int, graph: at.Scratch) -> int:
    """Pass a node's residual on, and queue the nodes that now hold more than `threshold` for each edge."""
    _pass_on(node, graph)
    graph.node_mark[node] = 0
    for edge in range(graph.node_edges[node] & _INDEX, graph.node_edges_end[node]):
        target = graph.edge_target[edge]
        if target >= 0 and not graph.node_mark[target] and graph.node_shape[target] != op.SOLUTION_SHAPE:
            degree = max(graph.node_edges_end[target] - graph.node_edges[target], 1) + 1
            if graph.node_residual[target] > threshold * degree:
                graph.node_order[tail & (len(graph.node_order) - 1)] = target
                graph.node_mark[target] = 1
                tail += 1
    return tail


@inline
def sort_nodes(graph: at.Scratch) -> int:
    """Fill `node_order` so that edges lead forward. Returns the number of nodes, or 0 if there is a cycle."""
    nodes, arrivals = graph.counts[at.NODES], graph.node_mark
    for node in range(nodes):
        arrivals[node] = 0
    for edge in range(graph.counts[at.EDGES]):
        target = graph.edge_target[edge]
        if target >= 0:
            arrivals[target] += 1
    graph.node_order[0] = 0
    done, found = 0, 0 if arrivals[0] else 1
    while done < found:
        node = graph.node_order[done & _INDEX] & _INDEX
        done += 1
        for edge in range(graph.node_edges[node] & _INDEX, graph.node_edges_end[node]):
            target = graph.edge_target[edge]
            if target >= 0:
                arrivals[target] -= 1
                if arrivals[target] == 0:
                    graph.node_order[found & _INDEX] = target
                    found += 1
    return nodes if found == nodes else 0


@inline
def _shape_behind_cycle(graph: at.Scratch) -> int:
    """After a sort that failed: the shape of the first node that could not be placed."""
    node = 0
    while graph.node_mark[node] == 0 or graph.node_shape[node] == op.SOLUTION_SHAPE:
        node += 1
    return graph.node_shape[node]


@inline
def _spread_in_order(graph: at.Scratch, nodes: int) -> None:
    for turn in range(nodes):
        node = graph.node_order[turn] & _INDEX
        if graph.node_edges_end[node] != at.UNEXPANDED:
            _pass_on(node, graph)


@inline
def _write_answers(
    arity: int, options: at.Options, graph: at.Scratch, results: at.Results, first: int
) -> tuple[int, int]:
    """Mass that was not passed on counts as one visit to a dead end, except where it loops on a solution."""
    stay = 1 / (1 - graph.label_gate[op.TRUE_LOOP_FEATURE])
    visits, end = 0.0, first
    for node in range(graph.counts[at.NODES]):
        left = graph.node_residual[node]
        if graph.node_shape[node] != op.SOLUTION_SHAPE:
            visits += left + (
                graph.node_mass[node] * graph.node_visits[node] if graph.node_mass[node] else 0.0
            )
        elif left > 0:
            if end == len(results.answer_score):
                return at.ANSWERS_FULL, first
            visits += left * stay
            results.answer_score[end] = left * stay
            for column in range(results.answer_args.shape[1]):
                given = column < arity
                results.answer_args[end, column] = (
                    graph.slots[graph.node_slots[node] + column] if given else 0
                )
            end += 1
    # Restart edges of no strength return nothing, which leaves only the teleport to start walks.
    scale = 1 / visits if graph.label_strength[op.RESTART_FEATURE] > 0 else options.alpha
    for answer in range(first, end):
        results.answer_score[answer] *= scale
    return at.DONE, end
