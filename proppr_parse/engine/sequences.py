"""Sequences of items: the facts that belong to one batch of queries."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine.facts import Table
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, MISSING


class Sequences:
    """Each sequence is an anchor followed by `length` items. Items are numbered straight through.

    Fill the columns that the program's `Column` relations read, and put the rows of its built-in
    `Stored` relations into `tables`.
    """

    def __init__(self, lengths: Sequence[int] | np.ndarray = (), columns: int = 0) -> None:
        sizes = np.asarray(lengths, np.int64) + 1
        ends = sizes.cumsum()
        self.anchors = ends - sizes
        anchors = self.anchors.repeat(sizes)
        self.items = np.full((len(anchors), at.FIRST_COLUMN + columns), MISSING, np.int32)
        self.items[:, at.ANCHOR], self.items[:, at.SEQUENCE_END] = anchors, ends.repeat(sizes)
        (self.members,) = (anchors != np.arange(len(anchors))).nonzero()
        self.tables: Mapping[Signature, Table] = {}

    def column(self, number: int) -> np.ndarray:
        return self.items[:, at.FIRST_COLUMN + number]

    def anchor_of(self, items: np.ndarray) -> np.ndarray:
        return self.items[items, at.ANCHOR]


def item_values(items: np.ndarray) -> np.ndarray:
    """Item numbers as arguments of facts and queries."""
    return (items + FIRST_ITEM).astype(np.int32)
