"""What a rule file says: terms, goals, clauses and programs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, field
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import NamedTuple

from proppr_parse.support.errors import InputError


class Place(NamedTuple):
    file: str
    line: int
    column: int

    def fault(self, cause: str) -> InputError:
        return InputError(cause, *self)

    def __str__(self) -> str:
        return f"{self.file}:{self.line}"


class Signature(NamedTuple):
    name: str
    arity: int

    def __str__(self) -> str:
        return f"{self.name}/{self.arity}"


@dataclass(frozen=True)
class Variable:
    """`serial` tells the occurrences of `_` apart; every other variable has 0."""

    name: str
    serial: int = 0
    place: Place | None = field(default=None, compare=False)

    def __str__(self) -> str:
        return self.name


Term = Variable | str


@dataclass(frozen=True, eq=False)
class Atom:
    """A head, a goal or a feature. `p#(A,V)` has the one argument A, and V as its `weight`."""

    name: str
    args: tuple[Term, ...]
    place: Place
    weight: Term | None = None
    negated: bool = False

    @cached_property
    def signature(self) -> Signature:
        return Signature(self.name, len(self.args))

    @property
    def terms(self) -> tuple[Term, ...]:
        return self.args if self.weight is None else (*self.args, self.weight)

    def __str__(self) -> str:
        name = ("not " if self.negated else "") + self.name + ("" if self.weight is None else "#")
        return f"{name}({','.join(map(str, self.terms))})" if self.terms else name


@dataclass(frozen=True)
class FeatureGroup:
    """Feature templates, made once for each solution of `generator` (just once if that is empty)."""

    templates: tuple[Atom, ...]
    generator: tuple[Atom, ...] = ()


@dataclass(frozen=True, eq=False)
class Clause:
    head: Atom
    body: tuple[Atom, ...]
    features: tuple[FeatureGroup, ...]

    @property
    def goals(self) -> tuple[Atom, ...]:
        """The goals of the generators and of the body."""
        return (*(goal for group in self.features for goal in group.generator), *self.body)


@dataclass(frozen=True)
class Include:
    name: str
    place: Place


@dataclass
class Program:
    """The clauses of a rule file and of the files that it includes, in reading order.

    `sources` has the text of each file by its name relative to the first. `faults` are the syntax
    errors, and `unreadable` the predicates whose clauses they hit; `check_program` reports them.
    """

    clauses: list[Clause] = field(default_factory=list)
    sources: dict[str, str] = field(default_factory=dict)
    faults: list[InputError] = field(default_factory=list)
    unreadable: set[str] = field(default_factory=set)

    @cached_property
    def definitions(self) -> dict[Signature, list[Clause]]:
        definitions: dict[Signature, list[Clause]] = {}
        for clause in self.clauses:
            definitions.setdefault(clause.head.signature, []).append(clause)
        return definitions

    @cached_property
    def ordinals(self) -> dict[Clause, int]:
        """Each clause's number among those of its predicate, from 1."""
        return {clause: n for clauses in self.definitions.values() for n, clause in enumerate(clauses, 1)}

    @cached_property
    def callees(self) -> dict[Signature, set[Signature]]:
        return {
            signature: {goal.signature for clause in clauses for goal in clause.goals}
            for signature, clauses in self.definitions.items()
        }

    def reachable(self, start: Signature) -> set[Signature]:
        """The predicates that a proof of `start` may call; `start` itself only if it is recursive."""
        reached: set[Signature] = set()
        waiting = [start]
        while waiting:
            called = self.callees.get(waiting.pop(), set())
            waiting += called - reached
            reached |= called
        return reached

    @cached_property
    def recursive(self) -> set[Signature]:
        # What sorts is on no cycle. That is nearly everything, which spares a search from each predicate.
        sorter, suspects = TopologicalSorter(self.callees), set(self.definitions)
        with suppress(CycleError):
            sorter.prepare()
        while ready := sorter.get_ready():
            suspects.difference_update(ready)
            sorter.done(*ready)
        return {signature for signature in suspects if signature in self.reachable(signature)}

    def templates(self) -> Iterator[Atom]:
        return (
            template for clause in self.clauses for group in clause.features for template in group.templates
        )


def variables_of(atoms: Iterable[Atom]) -> list[Variable]:
    return [term for atom in atoms for term in atom.terms if isinstance(term, Variable)]
