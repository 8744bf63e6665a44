"""The grounded examples that training passes over. Past a memory budget they are kept on disk."""

from __future__ import annotations

import tempfile
import weakref
from collections.abc import Iterator
from dataclasses import dataclass
from io import BufferedRandom

import numpy as np

from proppr_parse.engine import hashing, record
from proppr_parse.engine.prover import Grounding, Problem
from proppr_parse.logic.values import Symbols
from proppr_parse.support.checks import require
from proppr_parse.support.errors import InputError
from proppr_parse.support.jit import int64, kernel

# Features are numbered in runs of this many from one lane, so that no two lanes share a cache line.
_RUN = 16
_FIRST_WORDS = 2**26
NO_LABEL, ONLY_WRONG, HAS_RIGHT = range(3)


@dataclass
class _Block:
    position: int  # in the file
    size: int
    starts: np.ndarray
    kinds: np.ndarray


class GraphStore:
    """Records, with one numbering of their features. `names[k]` is the feature numbered `numbers[k]`."""

    def __init__(self, symbols: Symbols, memory_mb: float = 1024) -> None:
        require("the memory budget", memory_mb, 0 < memory_mb < 2**20, "above 0 and below a terabyte")
        self.symbols = symbols
        self.problems: list[Problem] = []
        self.queries = 0
        self.kind_counts = np.zeros(3, np.int64)
        self.largest = np.zeros(record.HEADER, np.int32)
        # It takes memory only as it is filled, but a limit on address space counts all of it.
        self._most_words = int(memory_mb * 2**18)
        self._words = np.empty(min(self._most_words, _FIRST_WORDS), np.int32)
        self._used = 0
        self._starts: list[np.ndarray] = []
        self._kinds: list[np.ndarray] = []
        self._blocks: list[_Block] = []
        self._file: BufferedRandom | None = None
        self._count = 0
        self._names = np.zeros((0, 2), np.int32)
        self._keys = np.zeros(0, np.uint64)
        self._numbers = np.zeros(0, np.int64)
        self._table = hashing.make_table(self._keys, self._numbers)
        self._lane_sizes = np.zeros(record.LANES, np.int64)

    @property
    def names(self) -> np.ndarray:
        return self._names[: self._count]

    @property
    def keys(self) -> np.ndarray:
        return self._keys[: self._count]

    @property
    def numbers(self) -> np.ndarray:
        return self._numbers[: self._count]

    @property
    def on_disk(self) -> bool:
        return self._file is not None

    def numbers_of(self, keys: np.ndarray) -> np.ndarray:
        """The number of each feature, or -1 for one that no graph has."""
        numbers = np.empty(len(keys), np.int64)
        _look_up(self._table, hashing.kernel_array(keys, np.uint64), numbers)
        return numbers

    def add(self, grounding: Grounding) -> None:
        self.problems += grounding.problems
        self.queries += len(grounding.starts) - 1
        bounds = np.unique(grounding.starts)  # a query that failed has no record
        kinds = np.empty(len(bounds) - 1, np.int32)
        self._make_room(grounding.names)
        numbering = self._table, self._lane_sizes, self._keys, self._names, self._numbers
        arrays = grounding.words, bounds, grounding.keys, grounding.names, kinds, self.largest
        self._count = _number_features(*arrays, numbering, self._count)
        self.kind_counts += np.bincount(kinds, minlength=3)
        while len(kinds):
            fitting = int(np.searchsorted(bounds, bounds[0] + len(self._words) - self._used, "right")) - 1
            if not fitting and len(self._words) < self._most_words:
                self._words = _enlarged(self._words[: self._used], self._most_words)
            elif not fitting and self._used:
                self._spill()
            elif not fitting:
                self._words = np.empty(bounds[1] - bounds[0], np.int32)
            else:
                self._append(grounding.words[bounds[0] : bounds[fitting]], bounds[:fitting] - bounds[0])
                self._kinds.append(kinds[:fitting])
                bounds, kinds = bounds[fitting:], kinds[fitting:]

    def blocks(self, least_kind: int, random: np.random.Generator) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Words, and the starts of the records in them, all shuffled. A block is good until the next."""
        if self._file is None:
            block = self._current_block()
            yield self._words, random.permutation(block.starts[block.kinds >= least_kind])
            return
        if self._used:
            self._spill()
        for number in random.permutation(len(self._blocks)):
            block = self._blocks[number]
            self._file.seek(block.position)
            self._file.readinto(self._words[: block.size].data)
            yield self._words, random.permutation(block.starts[block.kinds >= least_kind])

    def _append(self, words: np.ndarray, starts: np.ndarray) -> None:
        self._words[self._used : self._used + len(words)] = words
        self._starts.append(self._used + starts)
        self._used += len(words)

    def _current_block(self, position: int = 0) -> _Block:
        starts, kinds = (
            np.concatenate([np.zeros(0, np.int64), *parts]) for parts in (self._starts, self._kinds)
        )
        return _Block(position, self._used, starts, kinds)

    def _spill(self) -> None:
        try:
            if self._file is None:
                self._file = tempfile.TemporaryFile()  # noqa: SIM115 (lives as long as the store)
                weakref.finalize(self, self._file.close)
            self._blocks.append(self._current_block(self._file.seek(0, 2)))
            self._file.write(self._words[: self._used].data)
            self._file.flush()
        except OSError as error:
            cause = (
                f"cannot keep the graphs that exceed the memory budget here ({error.strerror}); set TMPDIR"
            )
            raise InputError(cause, tempfile.gettempdir()) from None
        self._used, self._starts, self._kinds = 0, [], []

    def _make_room(self, names: np.ndarray) -> None:
        count = self._count
        width = max(names.shape[1], self._names.shape[1])
        if count + len(names) > len(self._keys) or width > self._names.shape[1]:
            size = 2 ** (count + len(names)).bit_length()
            old_names, self._names = self.names, np.zeros((size, width), np.int32)
            self._names[:count, : old_names.shape[1]] = old_names
            self._keys, self._numbers = (
                _enlarged(array[:count], size) for array in (self._keys, self._numbers)
            )
            self._table = hashing.make_table(self.keys, self.numbers, size - 1)


def _enlarged(array: np.ndarray, size: int) -> np.ndarray:
    larger = np.zeros(size, array.dtype)
    larger[: len(array)] = array
    return larger


@kernel
def _look_up(table: np.ndarray, keys: np.ndarray, numbers: np.ndarray) -> None:
    for entry in range(len(keys)):
        cell = hashing.locate(table, keys[entry])
        numbers[entry] = int64(table[cell + 1]) if table[cell] else -1


@kernel
def _number_features(
    words: np.ndarray,
    bounds: np.ndarray,
    keys: np.ndarray,
    names: np.ndarray,
    kinds: np.ndarray,
    largest: np.ndarray,
    numbering: tuple[np.ndarray, np.ndarray, np.ndarray, np.ndarray, np.ndarray],
    count: int,
) -> int:
    """Write each feature's number into its records, numbering new ones. Returns how many there now are."""
    table, lane_sizes, known_keys, known_names, known_numbers = numbering
    entry = 0
    for example in range(len(kinds)):
        header = words[bounds[example] :]
        graph = record.unpack(header)
        for field in range(record.HEADER):
            largest[field] = max(largest[field], header[field])
        kinds[example] = NO_LABEL
        for sign in graph.signs:
            if sign:
                kinds[example] = max(kinds[example], HAS_RIGHT if sign > 0 else ONLY_WRONG)
        for feature in range(len(graph.features)):
            hashing.fetch(table, keys[min(entry + 16, len(keys) - 1)])
            cell = hashing.locate(table, keys[entry])
            if table[cell] == 0:
                lane = record.lane_of(keys[entry])
                run, place = divmod(lane_sizes[lane], _RUN)
                lane_sizes[lane] += 1
                known_keys[count], known_numbers[count] = (
                    keys[entry],
                    (run * record.LANES + lane) * _RUN + place,
                )
                for column in range(names.shape[1]):
                    known_names[count, column] = names[entry, column]
                table[cell], table[cell + 1] = keys[entry], known_numbers[count]
                count += 1
            graph.features[feature] = table[cell + 1]
            entry += 1
    return count
