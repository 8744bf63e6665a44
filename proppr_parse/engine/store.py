"""Runs the instructions on one query's records and tasks, which serve frames and tabled subgoals.

A record is a run of words in `Scratch.store`, and is known by its address. Records of equal content are one.
"""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.engine import layout as at
from proppr_parse.logic import opcodes as op
from proppr_parse.support.jit import inline, int64

_LINK, _TAG, _VALUES = range(3)
_NO_RECORD = 0


@inline
def clear(graph: at.Scratch) -> None:
    for cell in graph.record_cell[: graph.counts[at.RECORDS]]:
        graph.record_table[cell] = 0


@inline
def run(words: np.ndarray, pc: int, graph: at.Scratch) -> int:
    """Run one instruction. Returns the next address, or else a status with its sign changed."""
    opcode, registers, store, counts = words[pc], graph.registers, graph.store, graph.counts

    if opcode == op.MOVE:
        for pair in range(words[pc + 1]):
            registers[words[pc + 2 + 2 * pair]] = registers[words[pc + 3 + 2 * pair]]
        return pc + 2 + 2 * int64(words[pc + 1])

    if opcode == op.STORE:
        return _store(words, pc, graph)

    if opcode == op.READ:
        first = registers[words[pc + 1]] + _VALUES
        for value in range(words[pc + 2]):
            registers[words[pc + 3 + value]] = store[first + value]
        return pc + 3 + int64(words[pc + 2])

    if opcode == op.CHECK_DEPTH:
        depth = store[registers[words[pc + 2]] + _VALUES] + int64(words[pc + 3])
        registers[words[pc + 1]] = depth
        return pc + 5 if depth < words[pc + 4] else -at.TOO_DEEP

    if opcode == op.LINK:
        head, record = registers[words[pc + 1]], registers[words[pc + 2]]
        store[record + _LINK], store[head + _LINK] = store[head + _LINK], record
        return pc + 3

    if opcode == op.NEXT_RECORD:
        counts[at.SEARCH_LEFT] -= 1
        if counts[at.SEARCH_LEFT] < 0:
            return -at.TOO_SLOW
        record = registers[words[pc + 1]] = store[registers[words[pc + 1]] + _LINK]
        return pc + 3 if record != _NO_RECORD else int64(words[pc + 2])

    # A task is a record and an argument. With no record, the argument is the address to return to.
    top, tasks = counts[at.TASKS], graph.tasks
    if opcode == op.NEXT_TASK:
        counts[at.TASKS] = top - 1
        record, argument = tasks[top - 1, 0], tasks[top - 1, 1]
        return int64(argument) if record == _NO_RECORD else _enter(record, argument, words, graph)

    if top == len(tasks):
        return -at.RECORDS_FULL
    counts[at.TASKS] = top + 1
    if opcode == op.CALL:
        tasks[top, 0], tasks[top, 1] = _NO_RECORD, pc + 2
        return _enter(registers[words[pc + 1]], _NO_RECORD, words, graph)
    tasks[top, 0], tasks[top, 1] = registers[words[pc + 1]], registers[words[pc + 2]]
    return pc + 3


@inline
def _enter(record: int, argument: int, words: np.ndarray, graph: at.Scratch) -> int:
    pc = int64(graph.store[record + _TAG])
    graph.registers[words[pc]], graph.registers[words[pc + 1]] = record, argument
    return pc + 2


@inline
def _store(words: np.ndarray, pc: int, graph: at.Scratch) -> int:
    registers, counts, length = graph.registers, graph.counts, int64(words[pc + 4])
    key = hashing.fold(hashing.SEED, words[pc + 3])
    for value in range(length):
        key = hashing.fold(key, registers[words[pc + 5 + value]])
    key = hashing.finish(key)
    cell = hashing.locate(graph.record_table, key)
    if graph.record_table[cell] == key:
        registers[words[pc + 1]] = graph.record_table[cell + 1]
        return int64(words[pc + 2])
    record = max(counts[at.STORE_END], _NO_RECORD + 1)
    if counts[at.RECORDS] == len(graph.record_cell) or record + _VALUES + length > len(graph.store):
        return -at.RECORDS_FULL
    graph.record_table[cell], graph.record_table[cell + 1] = key, record
    graph.record_cell[counts[at.RECORDS]] = cell
    graph.store[record + _LINK], graph.store[record + _TAG] = _NO_RECORD, words[pc + 3]
    for value in range(length):
        graph.store[record + _VALUES + value] = registers[words[pc + 5 + value]]
    counts[at.RECORDS] += 1
    counts[at.STORE_END] = record + _VALUES + length
    registers[words[pc + 1]] = record
    return pc + 5 + length
