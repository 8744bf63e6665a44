"""The arrays that the proving kernels work on."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from proppr_parse.support.inlining import plainly_indexed

Array = np.ndarray

# How a query ended.
DONE, TOO_DEEP, TOO_LARGE, TOO_VARIED, FAULT, CYCLIC, TOO_SLOW = range(7)
# Why a kernel stopped short. The caller mends the cause and calls it again.
UNCOMPILED, NODES_FULL, SLOTS_FULL, EDGES_FULL, STEPS_FULL, FEATURES_FULL, RECORDS_FULL = range(7, 14)
ANSWERS_FULL, WORDS_FULL, NAMES_FULL = range(14, 17)

# How a query is explored.
EXACT, PUSH, EXACT_IF_SMALL = range(3)

# Entries of `Scratch.counts`. DETAIL is what a status is about: a fault, the address of the instruction
# that ran out of time or room, or else a shape. SEARCH_LEFT is how many more items, values in rows and
# records the query may look through, and EFFORT_LEFT how much compiling it may still ask for.
NODES, SLOTS, EDGES, STEPS, LABELS, FEATURES, DETAIL, SEARCH_LEFT = range(8)
EFFORT_LEFT, RECORDS, STORE_END, TASKS = range(8, 12)

UNEXPANDED = -1  # in `node_edges_end`
DEAD_END = -1  # in `edge_target`

# The first columns of `Database.items`.
ANCHOR, SEQUENCE_END, FIRST_COLUMN = range(3)


@plainly_indexed
class Code(NamedTuple):
    words: Array  # uint32
    entries: Array  # int32: the address of each shape's routine
    registers: Array  # int32: their first values
    shared_names: Array  # int32 [feature, name]; a name is its length, its functor and its arguments
    shared_keys: Array  # uint64
    shared_probes: Array  # uint64
    efforts: Array  # int64: the work of compiling each shape


@plainly_indexed
class Database(NamedTuple):
    items: Array  # int32 [item, column]
    indexes: Array  # int64 [index, 4]: the address and length of a `TableIndex`'s table, then of its rows


class Options(NamedTuple):
    alpha: float
    epsilon: float
    max_edges: int
    max_search: int
    max_effort: int
    squash: int
    default_weight: float
    offset: float
    floor: float


@plainly_indexed
class Queries(NamedTuple):
    shape: Array  # int32
    mode: Array  # int32
    arity: Array  # int32
    args: Array  # int32 [query, argument]; MISSING for a variable
    label_starts: Array  # int64: each query's part of the next two
    label_args: Array  # int32 [label, argument]
    label_sign: Array  # int32: 1 or -1
    unlabelled_sign: int


@plainly_indexed
class Scratch(NamedTuple):
    """One query's proof graph. An edge is a run of steps; a step has a label; a label has features."""

    counts: Array
    registers: Array
    states: Array  # a hash table from state to node
    node_cell: Array  # the node's position in `states`
    node_shape: Array
    node_slots: Array
    node_edges: Array
    node_edges_end: Array
    node_visits: Array  # states visited for each visit to the node: itself, and those inside its edges
    node_mass: Array
    node_residual: Array
    node_mark: Array
    node_order: Array
    slots: Array
    edge_target: Array
    edge_steps: Array
    edge_flow: Array  # the chance of walking the whole edge
    step_label: Array
    label_features: Array
    label_strength: Array
    label_gate: Array  # the chance of taking a step whose only rival is the restart edge
    label_number: Array
    feature_probe: Array  # see `weight_table`
    feature_key: Array  # with `feature_name`, only where the graph is recorded
    feature_value: Array
    feature_weight: Array
    feature_name: Array
    feature_number: Array
    feature_seen: Array
    shape_seen: Array  # whether the query has come to expand a node of this shape
    store: Array  # the words of the records
    record_table: Array  # a hash table from a record's content to its address
    record_cell: Array  # each record's position in that
    tasks: Array


@plainly_indexed
class Results(NamedTuple):
    """`ends[q]` says how far query q's answers, graph words and graph features reach."""

    status: Array
    detail: Array
    ends: Array
    answer_args: Array
    answer_score: Array
    words: Array
    keys: Array
    names: Array


ANSWERS_END, WORDS_END, NAMES_END = range(3)
