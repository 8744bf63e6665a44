"""Proof states as the compiler sees them.

Terms are flat and facts are ground, so which arguments are bound at each point is known before
any query runs. A *shape* is a state with its bound values taken out into numbered slots. At run
time a state is a shape number and a few integers, and nothing is left to unify.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass
from typing import NamedTuple

from proppr_parse.logic.syntax import Atom


@dataclass(frozen=True, slots=True)
class Free:
    number: int


@dataclass(frozen=True, slots=True)
class Bound:
    """A value held in a register or, in a shape, in a slot. `chosen` marks one of several matches."""

    number: int
    chosen: bool = False


# A `str` is a constant written in the rule.
Value = Free | Bound | str
Bindings = dict[Free, Value]


def resolve(value: Value, bindings: Mapping[Free, Value]) -> Value:
    while isinstance(value, Free) and value in bindings:
        value = bindings[value]
    return value


class Call(NamedTuple):
    """A goal still to prove. `args` has a value for each of `goal.terms`."""

    goal: Atom
    args: tuple[Value, ...]

    def bind(self, bindings: Bindings) -> Call:
        return Call(self.goal, tuple(resolve(arg, bindings) for arg in self.args))


# Stands in the goal list where the clauses of one predicate meet again.
JOIN = None


class State(NamedTuple):
    answer: tuple[Value, ...]
    calls: tuple[Call | None, ...]

    def values(self) -> Iterator[Value]:
        yield from self.answer
        for call in filter(None, self.calls):
            yield from call.args

    def bind(self, bindings: Bindings) -> State:
        if not bindings:
            return self
        answer = tuple(resolve(value, bindings) for value in self.answer)
        return State(answer, tuple(call and call.bind(bindings) for call in self.calls))

    def renamed(self, names: Mapping[Value, Value]) -> State:
        def rename(values: Iterable[Value]) -> tuple[Value, ...]:
            return tuple(names.get(value, value) for value in values)

        return State(
            rename(self.answer), tuple(call and Call(call.goal, rename(call.args)) for call in self.calls)
        )

    def slots(self) -> list[Bound]:
        return [value for value in dict.fromkeys(self.values()) if isinstance(value, Bound)]

    def free(self) -> list[Free]:
        return [value for value in dict.fromkeys(self.values()) if isinstance(value, Free)]

    def shape(self) -> State:
        """This state with its slots and variables numbered in order of appearance."""
        names: dict[Value, Value] = {slot: Bound(n, slot.chosen) for n, slot in enumerate(self.slots())}
        names.update({variable: Free(n) for n, variable in enumerate(self.free())})
        return self.renamed(names)


def chosen_in(values: Iterable[Value]) -> set[Bound]:
    return {value for value in values if isinstance(value, Bound) and value.chosen}
