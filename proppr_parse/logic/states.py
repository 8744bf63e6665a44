"""Proof states as the compiler sees them.

Terms are flat and facts are ground, so which arguments are bound at each point is known before
any query runs. A *shape* is a state with its bound values taken out into numbered slots. At run
time a state is a shape number and a few integers, and nothing is left to unify.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import NamedTuple

from proppr_parse.logic.syntax import Atom, Term, Variable


# Tuples, because the compiler spends its time hashing them. Their lengths keep them from being equal.
class Free(NamedTuple):
    number: int


class Bound(NamedTuple):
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
    """If `framed`, more goals wait in the frame `answer[0]`, which the rest of `answer` goes back to."""

    answer: tuple[Value, ...]
    calls: tuple[Call | None, ...]
    framed: bool = False

    def values(self) -> Iterator[Value]:
        yield from self.answer
        for call in filter(None, self.calls):
            yield from call.args

    def then(self, calls: tuple[Call | None, ...]) -> State:
        """This state with other goals."""
        return State(self.answer, calls, self.framed)

    def past_joins(self) -> State:
        calls = self.calls
        while calls and calls[0] is JOIN:
            calls = calls[1:]
        return self.then(calls)

    def waiting(self) -> int:
        return len(self.calls) - self.calls.count(JOIN)

    def bind(self, bindings: Bindings) -> State:
        return self.renamed({free: resolve(free, bindings) for free in bindings}) if bindings else self

    def renamed(self, names: Mapping[Value, Value]) -> State:
        name = names.get
        calls = [call and Call(call.goal, tuple(map(name, call.args, call.args))) for call in self.calls]
        return State(tuple(map(name, self.answer, self.answer)), tuple(calls), self.framed)

    def slots(self) -> list[Bound]:
        return [value for value in dict.fromkeys(self.values()) if isinstance(value, Bound)]

    def free(self) -> list[Free]:
        return [value for value in dict.fromkeys(self.values()) if isinstance(value, Free)]

    def shape(self, keep_choices: bool = True) -> State:
        """This state with its slots and variables numbered in order of appearance."""
        slots: dict[Value, Value] = {}
        variables: dict[Value, Value] = {}
        for value in dict.fromkeys(self.values()):
            if isinstance(value, Bound):
                slots[value] = Bound(len(slots), keep_choices and value.chosen)
            elif isinstance(value, Free):
                variables[value] = Free(len(variables))
        return self.renamed(slots | variables)


class Instance:
    """One use of a clause. Its variables take their numbers from `numbers`."""

    def __init__(self, numbers: Iterator[int]) -> None:
        self.bindings: Bindings = {}
        self._numbers = numbers
        self._variables: dict[Variable, Free] = {}

    def call(self, atom: Atom) -> Call:
        return Call(atom, tuple(map(self._value, atom.terms)))

    def unify_head(
        self, args: Iterable[Value], head: Atom, hold: Callable[[str], Value] = str
    ) -> list[tuple[Bound | str, Bound | str]]:
        """Returns the pairs to compare at run time. A constant reaches the caller through `hold`."""
        pairs = []
        for arg, term in zip(args, head.args, strict=False):
            given, own = resolve(arg, self.bindings), self._value(term)
            if given == own:
                continue
            if isinstance(own, Free):
                self.bindings[own] = given
            elif isinstance(given, Free):
                self.bindings[given] = hold(own) if isinstance(own, str) else own
            else:
                pairs.append((given, own))
        return pairs

    def _value(self, term: Term) -> Value:
        if isinstance(term, str):
            return term
        free = self._variables.get(term) or self._variables.setdefault(term, Free(next(self._numbers)))
        return resolve(free, self.bindings)


def may_match(args: Iterable[Value], head: Atom) -> bool:
    pairs = zip(args, head.args, strict=False)
    return not any(isinstance(arg, str) and isinstance(term, str) and arg != term for arg, term in pairs)


def chosen_in(values: Iterable[Value]) -> set[Bound]:
    return {value for value in values if isinstance(value, Bound) and value.chosen}
