"""The memory that one thread lends to the proving kernel, which cannot allocate any itself."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine import weight_table

_FIRST_SIZES = {
    at.NODES_FULL: 2**10,
    at.SLOTS_FULL: 2**13,
    at.EDGES_FULL: 2**12,
    at.STEPS_FULL: 2**13,
    at.FEATURES_FULL: 2**13,
    at.RECORDS_FULL: 2**10,
    at.ANSWERS_FULL: 2**16,
    at.WORDS_FULL: 2**20,
    at.NAMES_FULL: 2**18,
}
# One state, with generators that multiply out, can ask for any number of features or records.
_LARGEST_SIZES = {at.FEATURES_FULL: 2**23, at.RECORDS_FULL: 2**23}
_WORDS_PER_RECORD = 8
_LARGEST_SIZE = 2**28
OUTPUTS = (at.ANSWERS_FULL, at.WORDS_FULL, at.NAMES_FULL)


class Buffers:
    def __init__(self) -> None:
        self._sizes = dict(_FIRST_SIZES)
        self._fitted: tuple[at.Code, int] | None = None  # what the scratch was last found to fit
        self._scratch: tuple[tuple[int, ...], at.Scratch] | None = None
        self._outputs: tuple[tuple[int, ...], tuple[np.ndarray, ...]] | None = None

    def grow(self, status: int) -> bool:
        """Enlarge what the kernel found full, unless it is at its limit."""
        if self._sizes[status] >= _LARGEST_SIZES.get(status, _LARGEST_SIZE):
            return False
        self._sizes[status] *= 2
        self._fitted = None
        return True

    def scratch(self, code: at.Code, arity: int) -> at.Scratch:
        if self._scratch and self._fitted and self._fitted[0] is code and self._fitted[1] == arity:
            return self._scratch[1]
        shared, width = code.shared_names.shape
        while self._sizes[at.FEATURES_FULL] < shared:
            self._sizes[at.FEATURES_FULL] *= 2
        nodes, slots, edges, steps, features, records = (
            self._sizes[s] for s in range(at.NODES_FULL, at.RECORDS_FULL + 1)
        )
        # Rounded up, so that code that grows seldom needs new buffers.
        registers, shapes, labels = (
            1 << size.bit_length() for size in (len(code.registers), len(code.entries), shared)
        )
        wanted = (
            registers,
            nodes,
            slots + arity,
            edges,
            steps,
            labels + steps,
            features,
            width,
            shapes,
            records,
        )
        if self._scratch is None or self._scratch[0] != wanted:
            self._scratch = wanted, new_scratch(*wanted)
        self._fitted = code, arity
        return self._scratch[1]

    def results(self, queries: int, arity: int, name_width: int) -> at.Results:
        answers, words, names = wanted = tuple(self._sizes[status] for status in OUTPUTS)
        if self._outputs is None or self._outputs[0] != (*wanted, arity, name_width):
            arrays = _ints(answers, arity), np.empty(answers), _ints(words), np.empty(names, np.uint64)
            self._outputs = (*wanted, arity, name_width), (*arrays, _ints(names, name_width))
        return at.Results(_ints(queries), _ints(queries), np.zeros((queries, 3), np.int64), *self._outputs[1])


def _ints(*shape: int) -> np.ndarray:
    return np.zeros(shape, np.int32)


def new_scratch(
    registers: int,
    nodes: int,
    slots: int,
    edges: int,
    steps: int,
    labels: int,
    features: int,
    width: int,
    shapes: int = 0,
    records: int = 0,
) -> at.Scratch:
    # The padding keeps two threads' busiest values out of each other's cache lines.
    return at.Scratch(
        counts=np.zeros(32, np.int64)[8:20],
        registers=_ints(registers + 32)[16:],
        states=np.zeros(4 * nodes, np.uint64),
        node_cell=_ints(nodes),
        node_shape=_ints(nodes),
        node_slots=_ints(nodes),
        node_edges=_ints(nodes),
        node_edges_end=_ints(nodes),
        node_visits=np.zeros(nodes),
        node_mass=np.zeros(nodes),
        node_residual=np.zeros(nodes),
        node_mark=_ints(nodes),
        node_order=_ints(nodes),
        slots=_ints(slots),
        edge_target=_ints(edges),
        edge_steps=_ints(edges + 1),
        edge_flow=np.zeros(edges),
        step_label=_ints(steps),
        label_features=_ints(labels + 1),
        label_strength=np.zeros(labels),
        label_gate=np.zeros(labels),
        label_number=_ints(labels),
        feature_probe=np.zeros(features + weight_table.AHEAD, np.uint64),
        feature_key=np.zeros(features, np.uint64),
        feature_value=np.zeros(features),
        feature_weight=np.zeros(features),
        feature_name=_ints(features, width),
        feature_number=_ints(features),
        feature_seen=np.zeros(4 * features, np.uint64),
        shape_seen=np.zeros(shapes, np.bool_),
        store=_ints(_WORDS_PER_RECORD * records),
        record_table=np.zeros(4 * records, np.uint64),
        record_cell=_ints(records),
        tasks=_ints(records, 2),
    )
