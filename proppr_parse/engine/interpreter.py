"""Runs the bytecode of one proof state, which adds that state's edges to the graph."""

from __future__ import annotations

import math

import numpy as np

from proppr_parse.engine import hashing, store, weight_table
from proppr_parse.engine import layout as at
from proppr_parse.engine.intrinsics import array_at, rarely
from proppr_parse.logic import opcodes as op
from proppr_parse.logic import values
from proppr_parse.support.jit import inline, int64

# Masking an index tells the compiler that it is not negative, which spares a test at each use.
_INDEX = 0x7FFFFFFF
_FEATURE_SIZE = 2 + op.FIRST_ARGUMENTS


@inline
def expand(
    node: int,
    scope: tuple[int, int],
    code: at.Code,
    database: at.Database,
    recording: bool,
    graph: at.Scratch,
) -> int:
    """Returns a status from `layout`. `scope` is the range of items in the query's sequence."""
    words, registers, items, counts = code.words, graph.registers, database.items, graph.counts
    edges, steps = counts[at.EDGES], counts[at.STEPS]
    labels, features = counts[at.LABELS], counts[at.FEATURES]
    first_edge = edges
    any_missed = False  # until a lookup fails, no shared result needs a test
    graph.edge_steps[edges] = steps
    pc = int64(code.entries[graph.node_shape[node]])
    while True:
        pc &= _INDEX
        opcode = words[pc]

        if opcode == op.COLUMN:
            item = registers[words[pc + 3]] - values.FIRST_ITEM
            value = items[item, at.FIRST_COLUMN + words[pc + 4]] if item >= 0 else values.MISSING
            pc, any_missed = _deliver(value, words, registers, pc, 5, any_missed)

        elif opcode == op.PRESENT or opcode == op.FEATURES:
            # Most steps are a PRESENT, a FEATURES and an END_STEP, which run here in one turn.
            if opcode == op.PRESENT:
                if rarely(any_missed) and not _are_present(words, registers, pc):
                    pc = words[pc + 1]
                    continue
                pc += 3 + words[pc + 2]
                if rarely(words[pc] != op.FEATURES):
                    continue
            features &= _INDEX
            end = features + words[pc + 1]
            if rarely(end > len(graph.feature_key)):
                return _stop(at.FEATURES_FULL, pc, counts)
            pc = (pc + 2) & _INDEX
            while features != end:
                _add_feature(words, registers, pc, features, recording, graph)
                pc, features = pc + _FEATURE_SIZE, (features + 1) & _INDEX
            if words[pc] == op.END_STEP and not words[pc + 1] and steps < len(graph.step_label):
                graph.step_label[steps & _INDEX] = labels
                steps, labels, pc = steps + 1, labels + 1, pc + 2
                graph.label_features[labels & _INDEX] = features

        elif opcode == op.ABSENT:
            registers[words[pc + 1]], any_missed = values.MISSING, True
            pc += 2

        elif opcode == op.SHARED_STEP:
            if steps == len(graph.step_label):
                return _stop(at.STEPS_FULL, pc, counts)
            graph.step_label[steps & _INDEX] = words[pc + 1]
            steps += 1
            pc += 2

        elif opcode == op.END_STEP or opcode == op.FACT_STEP:
            if steps == len(graph.step_label):
                return _stop(at.STEPS_FULL, pc, counts)
            if opcode == op.FACT_STEP:
                if features == len(graph.feature_key):
                    return _stop(at.FEATURES_FULL, pc, counts)
                _copy_feature(graph, words[pc + 1] + registers[words[pc + 2]], features, recording)
                graph.feature_value[features] = number(registers[words[pc + 3]])
                features += 1
                pc += 4
            else:
                if words[pc + 1]:
                    features = _drop_repeats(graph, graph.label_features[labels], features, recording)
                pc += 2
            if features == graph.label_features[labels & _INDEX]:
                graph.step_label[steps] = op.NO_FEATURES_FEATURE
            else:
                graph.step_label[steps & _INDEX] = labels
                labels += 1
                graph.label_features[labels & _INDEX] = features
            steps += 1

        elif opcode == op.REACH or opcode == op.DEAD_END:
            if edges == len(graph.edge_target):
                return _stop(at.EDGES_FULL, pc, counts)
            target = at.DEAD_END
            if opcode == op.REACH:
                length, free = words[pc + 3], counts[at.SLOTS] & _INDEX
                if counts[at.NODES] == len(graph.node_shape):
                    return _stop(at.NODES_FULL, pc, counts)
                if free + length > len(graph.slots):
                    return _stop(at.SLOTS_FULL, pc, counts)
                for slot in range(length):
                    graph.slots[free + slot] = registers[words[pc + 4 + slot]]
                target = node_for_state(graph, words[pc + 2], length)
            graph.edge_target[edges & _INDEX] = target
            edges += 1
            graph.edge_steps[edges & _INDEX] = steps
            pc = words[pc + 1]

        elif opcode == op.COLUMN_AT:
            item = registers[words[pc + 3]] - values.FIRST_ITEM
            offset = registers[words[pc + 5]]
            value = values.MISSING
            if item >= 0 and values.FIRST_INTEGER <= offset < values.FIRST_ITEM:
                anchor = items[item, at.ANCHOR]
                other = item + offset - values.ZERO
                if item == anchor:
                    value = items[item, at.FIRST_COLUMN + words[pc + 4]]
                elif other <= anchor:
                    value = registers[words[pc + 6]]
                elif other >= items[item, at.SEQUENCE_END]:
                    value = registers[words[pc + 7]]
                else:
                    value = items[other & _INDEX, at.FIRST_COLUMN + words[pc + 4]]
            pc, any_missed = _deliver(value, words, registers, pc, 8, any_missed)

        elif opcode == op.GAP:
            a, b = _pair(items, registers[words[pc + 3]], registers[words[pc + 4]])
            radius = int64(words[pc + 6])
            value = values.MISSING
            if a >= 0:
                entry = radius + (
                    radius + 1 if b == items[b, at.ANCHOR] else min(max(b - a, -radius), radius)
                )
                value = words[(words[pc + 5] + entry) & _INDEX]
            pc, any_missed = _deliver(value, words, registers, pc, 7, any_missed)

        elif opcode == op.NEXT_ITEM:
            cursor = registers[words[pc + 1]]
            if cursor < registers[words[pc + 2]]:
                registers[words[pc + 1]] = cursor + 1
                registers[words[pc + 4]] = values.FIRST_ITEM + cursor
                pc += 5
            else:
                pc = words[pc + 3]

        elif opcode == op.NEXT_ROW:
            cursor = registers[words[pc + 1]]
            if cursor < registers[words[pc + 2]]:
                index, length = words[pc + 4], words[pc + 5]
                rows = array_at(database.indexes[index, 2], database.indexes[index, 3], np.int32)
                registers[words[pc + 1]] = cursor + length
                for column in range(length):
                    registers[words[pc + 6 + column]] = rows[(cursor + column) & _INDEX]
                pc += 6 + length
            else:
                pc = words[pc + 3]

        elif opcode == op.OPEN_INDEX:
            index, length = words[pc + 3], words[pc + 4]
            key = hashing.SEED
            for argument in range(length):
                key = hashing.fold(key, registers[words[pc + 5 + argument]])
            table = array_at(database.indexes[index, 0], database.indexes[index, 1], np.uint64)
            matches = int64(table[hashing.locate(table, hashing.finish(key)) + 1])
            if not _open(matches >> 32, matches & _INDEX, words, graph, pc):
                return _stop(at.TOO_SLOW, pc, counts)
            pc += 5 + length

        elif opcode == op.OPEN_NEAR:
            item = registers[words[pc + 3]] - values.FIRST_ITEM
            reach = number(registers[words[pc + 4]])
            start = end = 0
            if item >= 0 and reach >= 0:
                radius = int64(min(reach, _INDEX))
                start = max(item - radius, items[item, at.ANCHOR])
                end = min(item + radius + 1, items[item, at.SEQUENCE_END])
            if not _open(start, end, words, graph, pc):
                return _stop(at.TOO_SLOW, pc, counts)
            pc += 5

        elif opcode == op.OPEN_BETWEEN:
            start, end = _between(items, registers[words[pc + 3]], registers[words[pc + 4]])
            if not _open(start, end, words, graph, pc):
                return _stop(at.TOO_SLOW, pc, counts)
            pc += 5

        elif opcode == op.OPEN_SEQUENCE:
            if not _open(scope[0], scope[1], words, graph, pc):
                return _stop(at.TOO_SLOW, pc, counts)
            pc += 3

        elif opcode == op.WITHIN:
            a, b = _pair(items, registers[words[pc + 1]], registers[words[pc + 2]])
            near = a >= 0 and b != items[b, at.ANCHOR] and 0 < abs(b - a) <= number(registers[words[pc + 3]])
            pc = pc + 5 if near else words[pc + 4]

        elif opcode == op.LAST_WITH_VALUE:
            item, column = registers[words[pc + 1]] - values.FIRST_ITEM, at.FIRST_COLUMN + words[pc + 3]
            later = _count(items, item + 1, registers[words[pc + 2]], column, items[item, column], 1)
            pc = words[pc + 4] if later else pc + 5

        elif opcode == op.COUNT_BETWEEN:
            first, second = registers[words[pc + 3]], registers[words[pc + 4]]
            value = values.MISSING
            if _pair(items, first, second)[0] >= 0:
                start, end = _between(items, first, second)
                column = at.FIRST_COLUMN + words[pc + 5]
                value = values.ZERO + _count(
                    items, start, end, column, registers[words[pc + 6]], words[pc + 7]
                )
            pc, any_missed = _deliver(value, words, registers, pc, 8, any_missed)

        elif opcode == op.NEAREST:
            item, column = registers[words[pc + 3]] - values.FIRST_ITEM, at.FIRST_COLUMN + words[pc + 4]
            value = _nearest(items, item, column, registers[words[pc + 5]], 1 if words[pc + 6] else -1)
            pc, any_missed = _deliver(value, words, registers, pc, 7, any_missed)

        elif opcode == op.SAME:
            pc = pc + 4 if registers[words[pc + 1]] == registers[words[pc + 2]] else words[pc + 3]

        elif opcode == op.DIFFERENT:
            pc = pc + 4 if registers[words[pc + 1]] != registers[words[pc + 2]] else words[pc + 3]

        elif opcode == op.LESS:
            holds = number(registers[words[pc + 1]]) < number(registers[words[pc + 2]])
            pc = pc + 4 if holds else words[pc + 3]

        elif opcode == op.AT_MOST:
            holds = number(registers[words[pc + 1]]) <= number(registers[words[pc + 2]])
            pc = pc + 4 if holds else words[pc + 3]

        elif opcode == op.MORE_ARGUMENTS:
            _add_arguments(words, registers, pc, features - 1, recording, graph)
            pc += 2 + words[pc + 1]

        elif opcode == op.SET_VALUE:
            graph.feature_value[features - 1] = number(registers[words[pc + 1]])
            if math.isnan(graph.feature_value[features - 1]):
                counts[at.DETAIL] = words[pc + 2]
                return at.FAULT
            pc += 3

        elif opcode == op.JUMP:
            pc = words[pc + 1]

        elif opcode == op.LOAD:
            length, first_slot = words[pc + 1], graph.node_slots[node] & _INDEX
            for slot in range(length):
                registers[words[pc + 2 + slot]] = graph.slots[first_slot + slot]
            pc += 2 + length

        elif opcode == op.RETURN:
            graph.node_edges[node], graph.node_edges_end[node] = first_edge, edges
            counts[at.EDGES], counts[at.STEPS] = edges, steps
            counts[at.LABELS], counts[at.FEATURES] = labels, features
            return at.DONE

        elif opcode == op.FAULT:
            counts[at.DETAIL] = words[pc + 1]
            return at.FAULT

        elif opcode >= op.MOVE:
            following = store.run(words, pc, graph)
            if following < 0:
                return at.TOO_DEEP if following == -at.TOO_DEEP else _stop(-following, pc, counts)
            pc = following

        else:
            return at.TOO_DEEP if opcode == op.TOO_DEEP else at.UNCOMPILED


@inline
def _stop(status: int, pc: int, counts: np.ndarray) -> int:
    counts[at.DETAIL] = pc
    return status


@inline
def state_key(shape: int, slots: np.ndarray, first: int, length: int) -> np.uint64:
    """Also the key of a feature, given its functor and its arguments."""
    key = hashing.fold(hashing.SEED, shape)
    for slot in range(length):
        key = hashing.fold(key, slots[(first + slot) & _INDEX])
    return hashing.finish(key)


@inline
def node_for_state(graph: at.Scratch, shape: int, length: int) -> int:
    """The node, old or new, of the state whose slots were just written past the used ones."""
    counts = graph.counts
    key = state_key(shape, graph.slots, counts[at.SLOTS], length)
    cell = hashing.locate(graph.states, key)
    if graph.states[cell] == key:
        return int64(graph.states[cell + 1])
    node = counts[at.NODES] & _INDEX
    graph.states[cell], graph.states[cell + 1] = key, node
    graph.node_cell[node], graph.node_shape[node], graph.node_slots[node] = cell, shape, counts[at.SLOTS]
    graph.node_edges[node], graph.node_edges_end[node] = 0, at.UNEXPANDED
    graph.node_mass[node] = graph.node_residual[node] = graph.node_mark[node] = 0
    counts[at.NODES] += 1
    counts[at.SLOTS] += length
    return node


@inline
def number(value: int) -> float:
    """The number that a value stands for, or NaN."""
    if value < 0:
        return np.float64(np.uint32(value << 1).view(np.float32))
    return np.float64(value - values.ZERO) if values.FIRST_INTEGER <= value < values.FIRST_ITEM else math.nan


@inline
def _deliver(
    value: int, words: np.ndarray, registers: np.ndarray, pc: int, size: int, any_missed: bool
) -> tuple[int, bool]:
    registers[words[pc + 1]] = value
    if rarely(value == values.MISSING):
        return int64(words[pc + 2]), True
    return pc + size, any_missed


@inline
def _open(start: int, end: int, words: np.ndarray, graph: at.Scratch, pc: int) -> bool:
    """Begin a loop, if the query can afford it. Loops in a generator multiply without making any edge."""
    graph.registers[words[pc + 1]], graph.registers[words[pc + 2]] = start, end
    graph.counts[at.SEARCH_LEFT] -= end - start
    return graph.counts[at.SEARCH_LEFT] >= 0


@inline
def _pair(items: np.ndarray, first: int, second: int) -> tuple[int, int]:
    """Two values as items of one sequence, the first of them not its anchor; or else -1 twice."""
    a, b = first - values.FIRST_ITEM, second - values.FIRST_ITEM
    if a >= 0 and b >= 0 and items[a, at.ANCHOR] == items[b, at.ANCHOR] and a != items[a, at.ANCHOR]:
        return a, b
    return -1, -1


@inline
def _between(items: np.ndarray, first: int, second: int) -> tuple[int, int]:
    a, b = _pair(items, first, second)
    if a < 0 or b == items[b, at.ANCHOR]:
        return 0, 0
    return min(a, b) + 1, max(a, b)


@inline
def _count(items: np.ndarray, start: int, end: int, column: int, value: int, most: int) -> int:
    count = 0
    for item in range(start, end):
        count += items[item & _INDEX, column] == value
        if count == most:
            break
    return count


@inline
def _nearest(items: np.ndarray, item: int, column: int, value: int, step: int) -> int:
    if item >= 0 and item != items[item, at.ANCHOR]:
        for other in range(item + step, items[item, at.SEQUENCE_END if step > 0 else at.ANCHOR], step):
            if items[other & _INDEX, column] == value:
                return values.FIRST_ITEM + other
    return values.MISSING


@inline
def _are_present(words: np.ndarray, registers: np.ndarray, pc: int) -> bool:
    for result in range(words[pc + 2]):
        if registers[words[(pc + 3 + result) & _INDEX]] == values.MISSING:
            return False
    return True


@inline
def _add_feature(
    words: np.ndarray, registers: np.ndarray, pc: int, feature: int, recording: bool, graph: at.Scratch
) -> None:
    a, b = registers[words[pc + 2]], registers[words[pc + 3]]
    probe = weight_table.probe(words[pc + 1], a, b, registers[words[pc + 4]], registers[words[pc + 5]])
    graph.feature_probe[feature], graph.feature_value[feature] = probe, 1.0
    if recording:
        name = graph.feature_name[feature]
        name[0], name[1] = words[pc], words[pc + 1]
        for column in range(2, len(name)):
            name[column] = registers[words[pc + column]] if column <= words[pc] else 0
        graph.feature_key[feature] = state_key(name[1], name, 2, name[0] - 1)


@inline
def _add_arguments(
    words: np.ndarray, registers: np.ndarray, pc: int, feature: int, recording: bool, graph: at.Scratch
) -> None:
    name = graph.feature_name[feature]
    for argument in range(words[pc + 1]):
        value = registers[words[pc + 2 + argument]]
        graph.feature_probe[feature] = weight_table.longer_probe(graph.feature_probe[feature], value)
        if recording:
            name[0] += 1
            name[name[0]] = value
    if recording:
        graph.feature_key[feature] = state_key(name[1], name, 2, name[0] - 1)


@inline
def _copy_feature(graph: at.Scratch, source: int, target: int, recording: bool) -> None:
    graph.feature_probe[target] = graph.feature_probe[source]
    graph.feature_value[target] = graph.feature_value[source]
    if recording:
        graph.feature_key[target] = graph.feature_key[source]
        for column in range(graph.feature_name.shape[1]):
            graph.feature_name[target, column] = graph.feature_name[source, column]


@inline
def _drop_repeats(graph: at.Scratch, first: int, end: int, recording: bool) -> int:
    """A label's features are a set. Keeps the first of each, and returns their new end."""
    seen = graph.feature_seen[: 2 * hashing.cells_for(end - first)]
    for cell in range(len(seen)):
        seen[cell] = 0
    kept = first
    for feature in range(first, end):
        cell = hashing.locate(seen, graph.feature_probe[feature])
        if seen[cell] == 0:
            seen[cell] = graph.feature_probe[feature]
            if kept != feature:
                _copy_feature(graph, feature, kept, recording)
            kept += 1
    return kept
