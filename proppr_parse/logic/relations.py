"""The kinds of predicate that rules call but do not define.

Besides stored facts and tests, there are predicates computed from *sequences* of *items*. Each
sequence starts with an *anchor*, an item that has column values but no position.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import dataclass

from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FeatureName

SEQUENCE_SOURCE: FeatureName = ("db", "sequence")
BEFORE_FIRST, AFTER_LAST = "<start>", "<end>"


@dataclass(frozen=True)
class Stored:
    """Rows in a table. `is_key` says whether the bound arguments match at most one row.

    The first `items` arguments are items. If none of them is bound, only the query's sequence is searched.
    `few` says that those items have few rows, which it is cheaper to look through than to index further.
    """

    sources: tuple[FeatureName, ...] = (SEQUENCE_SOURCE,)
    weighted: bool = False
    is_key: Callable[[tuple[bool, ...]], bool] = all
    items: int = 0
    few: bool = False

    @property
    def varied(self) -> bool:
        """Whether rows differ in the feature, or its value, that their edges carry."""
        return self.weighted or len(self.sources) > 1


@dataclass(frozen=True)
class Test:
    """A comparison of two bound values."""

    name: str


@dataclass(frozen=True)
class Column:
    """`p(Item, Value)`."""

    column: int


@dataclass(frozen=True)
class ColumnAt:
    """`p(Item, Offset, Value)`: the value of the item that lies Offset places on."""

    column: int


@dataclass(frozen=True)
class Gap:
    """`p(A, B)` or `p(A, B, Value)`, decided by how many places B lies after A.

    `values` has a value, or None for failure, for each gap from -r to r; the outermost two also
    cover all wider gaps. `to_anchor` is the value when B is the anchor. Given a `column` of items,
    the gap is that between A's and B's items there, and the outermost values must not be None.
    """

    values: tuple[str | None, ...]
    to_anchor: str | None = None
    column: int | None = None

    @property
    def radius(self) -> int:
        return len(self.values) // 2

    @property
    def bounded(self) -> bool:
        return self.values[0] is None and self.values[-1] is None and self.to_anchor is None

    @property
    def single(self) -> bool:
        return self.bounded and sum(value is not None for value in self.values) == 1


@dataclass(frozen=True)
class Within:
    """`p(A, B, N)`: B is another item at most N places from A."""


@dataclass(frozen=True)
class Between:
    """`p(A, B, X)`: X is an item between A and B or, given a column, a value of one. Each comes once."""

    column: int | None = None


@dataclass(frozen=True)
class CountBetween:
    """`p(A, B, Value, N)`: N items between A and B have this value, counting no further than `most`."""

    column: int
    most: int


@dataclass(frozen=True)
class Nearest:
    """`p(A, Value, B)`: B is the first item with this value on one side of A (`step` is 1 or -1)."""

    column: int
    step: int


Relation = Stored | Test | Column | ColumnAt | Gap | Within | Between | CountBetween | Nearest
Relations = Mapping[Signature, Relation]

TESTS: Relations = {Signature(name, 2): Test(name) for name in ("neq", "eq", "lt", "le", "gt", "ge")}
