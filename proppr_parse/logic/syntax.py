"""What a rule file says: terms, goals, clauses and programs."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

from proppr_parse.logic.call_graph import CallGraph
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


@dataclass(frozen=True, eq=False)
class Either(Atom):
    """`(a, b ; c)`, or a negated `(a, b)`: a call of a nameless predicate that has a clause for each branch.

    Its arguments are all its variables.
    """

    branches: tuple[tuple[Atom, ...], ...] = ()

    @classmethod
    def of(cls, branches: Iterable[tuple[Atom, ...]], place: Place, negated: bool = False) -> Either:
        branches = tuple(branches)
        # No rule or fact can have this name, since a name cannot hold a carriage return.
        return cls("\ror", _distinct_variables(branches), place, None, negated, branches)

    @cached_property
    def clauses(self) -> list[Clause]:
        head = Atom(self.name, self.args, self.place)
        return [Clause(head, branch, ()) for branch in self.branches]

    @cached_property
    def depth(self) -> int:
        inner = (goal.depth for branch in self.branches for goal in branch if isinstance(goal, Either))
        return 1 + max(inner, default=0)

    def __str__(self) -> str:
        """A copy with other arguments shows them in the place of the variables."""
        values = dict(zip(_distinct_variables(self.branches), self.args, strict=True))

        def show(goal: Atom) -> str:
            args = tuple(values.get(term, term) for term in goal.args)
            return str(replace(goal, args=args, weight=goal.weight and values.get(goal.weight, goal.weight)))

        return "not " * self.negated + f"({' ; '.join(', '.join(map(show, each)) for each in self.branches)})"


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
        """The goals of the generators and of the body, with an `Either` replaced by those inside it."""
        return (
            *(goal for group in self.features for goal in plain_goals(group.generator)),
            *plain_goals(self.body),
        )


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
        return CallGraph(self.callees).reachable(start)

    @cached_property
    def walk(self) -> CallGraph[Signature]:
        """The calls that the walk follows: not those of generators, nor those under a negation."""
        return CallGraph(
            {
                signature: {goal.signature for clause in clauses for goal in positive_goals(clause.body)}
                for signature, clauses in self.definitions.items()
            }
        )

    @cached_property
    def recursive(self) -> set[Signature]:
        return set(self.walk.cycles)

    def walks_in_circles(self, query: Signature) -> bool:
        return not self.recursive.isdisjoint(self.walk.reachable(query))

    def clauses_for(self, goal: Atom) -> list[Clause]:
        return goal.clauses if isinstance(goal, Either) else self.definitions.get(goal.signature, [])

    def templates(self) -> Iterator[Atom]:
        return (
            template for clause in self.clauses for group in clause.features for template in group.templates
        )


def variables_of(atoms: Iterable[Atom]) -> list[Variable]:
    return [term for atom in atoms for term in atom.terms if isinstance(term, Variable)]


def plain_goals(goals: Iterable[Atom]) -> Iterator[Atom]:
    for goal in goals:
        if isinstance(goal, Either):
            for branch in goal.branches:
                yield from plain_goals(branch)
        else:
            yield goal


def positive_goals(goals: Iterable[Atom]) -> Iterator[Atom]:
    """The plain goals that are under no negation."""
    for goal in (goal for goal in goals if not goal.negated):
        if isinstance(goal, Either):
            for branch in goal.branches:
                yield from positive_goals(branch)
        else:
            yield goal


def _distinct_variables(branches: Iterable[Iterable[Atom]]) -> tuple[Term, ...]:
    return tuple(dict.fromkeys(variable for branch in branches for variable in variables_of(branch)))
