"""Stored facts, indexed on whichever arguments the rules bind."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from itertools import chain
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.logic.relations import SEQUENCE_SOURCE, Stored
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import LARGEST_WEIGHT, FeatureName, Symbols
from proppr_parse.support.errors import InputError
from proppr_parse.support.jit import kernel


class TableIndex(NamedTuple):
    table: np.ndarray  # from the key of the bound arguments to the start and the end of their rows
    rows: np.ndarray  # flat: the unbound arguments, then the source and the weight if those vary
    is_key: bool

    def places(self) -> tuple[int, int, int, int]:
        """A row of `Database.indexes`."""
        return self.table.ctypes.data, len(self.table), self.rows.ctypes.data, len(self.rows)


@dataclass
class Table:
    """The distinct rows of one predicate. A row's edge has the feature `sources[row_source]`."""

    rows: np.ndarray
    weights: np.ndarray | None = None
    sources: tuple[FeatureName, ...] = (SEQUENCE_SOURCE,)
    row_source: np.ndarray | None = None
    _indexes: dict[tuple[bool, ...], TableIndex] = field(default_factory=dict, init=False, repr=False)

    @property
    def relation(self) -> Stored:
        return Stored(self.sources, self.weights is not None, lambda bound: self.index(bound).is_key)

    def index(self, bound: tuple[bool, ...]) -> TableIndex:
        if bound not in self._indexes:
            # If two threads build it, the second must not free the one that a kernel is reading.
            self._indexes.setdefault(bound, self._build_index(bound))
        return self._indexes[bound]

    def _build_index(self, bound: tuple[bool, ...]) -> TableIndex:
        """Rows that come grouped by their key, as a batch's do, need no sorting."""
        index = self._index_in_order(bound, slice(None))
        if index is None:
            keys = hashing.row_keys(self.rows[:, np.array(bound, bool)])
            index = self._index_in_order(bound, np.argsort(keys, kind="stable"))
        assert index is not None
        return index

    def _index_in_order(self, bound: tuple[bool, ...], order: np.ndarray | slice) -> TableIndex | None:
        """None if the rows of some key are not together."""
        count, varied = len(self.rows), self.relation.varied
        # A row of no width could not be counted.
        rows = np.zeros((count, max(bound.count(False) + 2 * varied, 1)), np.int32)
        if varied:
            rows[:, -2] = 0 if self.row_source is None else self.row_source[order]
            rows[:, -1] = encode_weights(np.ones(1) if self.weights is None else self.weights[order])
        keys, spans = np.empty((2, count), np.uint64)
        given = hashing.kernel_array(self.rows[order], np.int32)
        runs = _find_runs(given, np.array(bound, bool), rows, keys, spans)
        table = hashing.make_table(keys[:runs], spans[:runs])
        return (
            TableIndex(table, rows.ravel(), runs == count) if np.count_nonzero(table[::2]) == runs else None
        )


@kernel
def _find_runs(
    rows: np.ndarray, bound: np.ndarray, unbound: np.ndarray, keys: np.ndarray, spans: np.ndarray
) -> int:
    """Copy the unbound columns. Counts the runs of rows with one key, and notes the span of each."""
    runs, start, width = 0, 0, unbound.shape[1]
    for row in range(len(rows)):
        key, copied = hashing.SEED, 0
        for column in range(len(bound)):
            if bound[column]:
                key = hashing.fold(key, rows[row, column])
            else:
                unbound[row, copied] = rows[row, column]
                copied += 1
        key = hashing.finish(key)
        if runs == 0 or keys[runs - 1] != key:
            runs, start = runs + 1, row * width
        keys[runs - 1], spans[runs - 1] = key, start << 32 | (row + 1) * width
    return runs


class Facts:
    """A fact base, and the symbols that it shares with the queries and weights used on it."""

    def __init__(self, symbols: Symbols | None = None) -> None:
        self.symbols = Symbols() if symbols is None else symbols
        self.tables: dict[Signature, Table] = {}

    def add(
        self,
        name: str,
        rows: Iterable[Sequence[object]],
        weights: Iterable[float] | None = None,
        *,
        arity: int | None = None,
        source: FeatureName = ("db", "python"),
    ) -> Facts:
        """Add a fact for each row. `arity` is needed only to declare a predicate that has no rows."""
        rows = [(row,) if isinstance(row, str) else row for row in rows]
        arities = {len(row) for row in rows} | ({arity} if arity is not None else set())
        if len(arities) != 1:
            raise InputError(f"the facts for {name} need one arity, but have {sorted(arities) or 'no rows'}")
        values = self.encode(map(str, chain.from_iterable(rows))).reshape(len(rows), arities.pop())
        self.add_encoded(
            name, values, None if weights is None else np.array(list(weights), np.float64), source
        )
        return self

    def copy(self) -> Facts:
        """The same facts, to which more facts and symbols can be added without changing these."""
        other = Facts(Symbols(self.symbols.names))
        other.tables = dict(self.tables)
        return other

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.symbols.__getitem__, texts), np.int32)

    def add_encoded(
        self, name: str, rows: np.ndarray, weights: np.ndarray | None, source: FeatureName
    ) -> None:
        """As `add`, for rows of values. Of repeated rows, the first is kept."""
        if weights is not None and len(weights) != len(rows):
            raise InputError(f"{name} has {len(rows)} facts but {len(weights)} weights")
        if weights is not None and not (np.abs(weights) <= LARGEST_WEIGHT).all():
            raise InputError(f"a weight of {name} is not a number between -1e38 and 1e38")
        signature = Signature(name, rows.shape[1])
        weights = np.ones(len(rows)) if weights is None else weights
        sources: tuple[FeatureName, ...] = (source,)
        row_source = np.zeros(len(rows), np.int32)
        if old := self.tables.get(signature):
            sources = tuple(dict.fromkeys((*old.sources, source)))
            row_source = np.r_[_or_filled(old.row_source, old.rows, 0), row_source + sources.index(source)]
            weights = np.r_[_or_filled(old.weights, old.rows, 1), weights]
            rows = np.vstack([old.rows, rows])
        kept = _first_of_each(hashing.row_keys(rows))
        varied_weights = None if (weights == 1).all() else weights[kept]
        self.tables[signature] = Table(rows[kept], varied_weights, sources, row_source[kept])

    @property
    def relations(self) -> dict[Signature, Stored]:
        return {signature: table.relation for signature, table in self.tables.items()}


def _or_filled(column: np.ndarray | None, rows: np.ndarray, value: int) -> np.ndarray:
    return np.full(len(rows), value) if column is None else column


def _first_of_each(keys: np.ndarray) -> np.ndarray | slice:
    ordered = np.sort(keys)
    if (ordered[1:] != ordered[:-1]).all():
        return slice(None)
    return np.sort(np.unique(keys, return_index=True)[1])


def encode_weights(weights: np.ndarray) -> np.ndarray:
    """`values.encode_weight` for a whole array."""
    bits = weights.astype(np.float32).view(np.uint32)
    return ((bits + 1) >> 1 | np.uint32(2**31)).view(np.int32)
