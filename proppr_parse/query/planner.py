"""Rewrites a program so that the engine, which takes goals from left to right, can run them in any order.

Each way of calling a predicate gets clauses of its own. In each, the next goal is the one with the
fewest matches, among those that have the values that they need.
"""

from __future__ import annotations

from collections.abc import Iterator
from enum import IntEnum
from math import prod
from typing import NamedTuple

from proppr_parse.logic import relations as rel
from proppr_parse.logic.syntax import Atom, Clause, Either, Program, Term, Variable
from proppr_parse.logic.values import number_in
from proppr_parse.parser.predicates import Field
from proppr_parse.query.goals import Bodies, Body, FactLookup, Given, Goal, Mode, Negation, RuleCall, built_in
from proppr_parse.query.predicates import MATCHES, TreeField
from proppr_parse.support.errors import InputError

NO_VALUE = "\0"
"""What a clause gives for an argument that its goals leave open."""

_TOKENS = 25.0  # in a sentence
_LEXICON_ROWS = 1e4
_NEEDED_ARGUMENT: dict[type, int] = {rel.ColumnAt: 1, rel.Nearest: 1, rel.Within: 2, rel.CountBetween: 2}
_TOKENS_WITH_A_VALUE: dict[int, float] = {
    **dict.fromkeys((Field.WORD, TreeField.FORM, TreeField.LEMMA), 0.3),
    **dict.fromkeys((TreeField.HEAD, TreeField.LABEL, TreeField.BASE_LABEL), 2),
}


class Readiness(IntEnum):
    """A goal waits while any other is readier."""

    READY = 0
    GUESSING = 1  # it tries every token for a variable that it only tests
    PARTIAL = 2  # it may leave a variable without a value
    BLOCKED = 3


class Estimate(NamedTuple):
    """`matches` is a guess at how many matches a goal has each time that it is reached."""

    readiness: Readiness
    matches: float
    fault: InputError | None = None


class _Step(NamedTuple):
    goal: Goal
    known: frozenset[Variable]
    estimate: Estimate


class Planner:
    def __init__(self, bodies: Bodies) -> None:
        self._bodies = bodies
        self._estimates: dict[Mode, Estimate] = {}
        self._modes: list[Mode] = []
        self.lookups: list[FactLookup] = []

    def program(self, query: Mode) -> Program:
        """The query keeps its name. Raises an `InputError` for a goal that no order gives its values."""
        self._modes.append(query)
        return Program([self._clause(mode, body) for mode in self._modes for body in self._bodies[mode]])

    def _name(self, mode: Mode) -> str:
        if mode not in self._modes:
            self._modes.append(mode)
        number = self._modes.index(mode)
        return f"{mode.signature.name}~{number}" if number else mode.signature.name

    def _clause(self, mode: Mode, body: Body) -> Clause:
        steps = list(self._steps(body.goals, _inputs(body), body.tokens))
        place = body.head.place
        padding = (Atom("eq", (variable, NO_VALUE), place) for variable in _left_open(body))
        head = Atom(self._name(mode), tuple(body.parameters), place)
        return Clause(head, (*map(self._atom, steps), *padding), ())

    def _atom(self, step: _Step) -> Atom:
        goal, place = step.goal, step.goal.written.place
        if step.estimate.fault:
            raise step.estimate.fault
        if isinstance(goal, RuleCall):
            variables = tuple(term for term in goal.args if isinstance(term, Variable))
            return Atom(self._name(goal.mode(step.known)), variables, place)
        if isinstance(goal, Negation):
            inner = tuple(map(self._atom, self._steps(goal.goals, step.known)))
            return Either.of([inner], place, negated=True)
        self.lookups.append(goal)
        name, arity = goal.signature
        return Atom(name, goal.args[:arity], place, goal.args[-1] if goal.args[arity:] else None)

    def _steps(
        self, goals: tuple[Goal, ...], known: frozenset[Variable], tokens: frozenset[Variable] = frozenset()
    ) -> Iterator[_Step]:
        """If all goals wait, a variable among `tokens` that one of them needs ranges over the sentence."""
        waiting = list(goals)
        while waiting:
            options = (_Step(goal, known, self._estimate(goal, known)) for goal in waiting)
            step = min(options, key=lambda option: option.estimate[:2])
            needed = (term for goal in waiting for term in goal.args if term in tokens and term not in known)
            if step.estimate.fault and (token := next(needed, None)):
                ranging = built_in(step.goal.written, "position", token, self._bodies.fresh())
                step = _Step(ranging, known, Estimate(Readiness.GUESSING, _TOKENS))
            else:
                waiting.remove(step.goal)
            yield step
            known |= step.goal.variables

    def _of_mode(self, mode: Mode) -> Estimate:
        if mode not in self._estimates:
            self._estimates[mode] = Estimate(Readiness.READY, _TOKENS)  # for its own recursive calls
            estimates = list(map(self._of_body, self._bodies[mode]))
            worst = max(estimates, key=lambda each: each.readiness)
            self._estimates[mode] = worst._replace(matches=sum(each.matches for each in estimates))
        return self._estimates[mode]

    def _of_body(self, body: Body) -> Estimate:
        estimates = [step.estimate for step in self._steps(body.goals, _inputs(body), body.tokens)]
        estimates.append(Estimate(Readiness.PARTIAL if _left_open(body) else Readiness.READY, 1))
        worst = max(estimates, key=lambda each: each.readiness)
        return worst._replace(matches=prod(each.matches for each in estimates))

    def _estimate(self, goal: Goal, known: frozenset[Variable]) -> Estimate:
        unknown = [term for term in goal.args if isinstance(term, Variable) and term not in known]
        if isinstance(goal, RuleCall):
            estimate = self._of_mode(goal.mode(known))
            return estimate if unknown else estimate._replace(matches=min(estimate.matches, 0.8))
        if isinstance(goal, Negation):
            return _blocked(goal, unknown[0]) if unknown else Estimate(Readiness.READY, 0.9)
        if goal.relation == rel.Test("eq") and len(unknown) == 1:
            # A written number also equals a weight, so it is better compared with a value than given as one.
            numeric = any(isinstance(term, str) and number_in(term) is not None for term in goal.args)
            return Estimate(Readiness.GUESSING if numeric else Readiness.READY, 1)
        if unknown and (isinstance(goal.relation, rel.Test) or goal.signature == MATCHES):
            return _blocked(goal, unknown[0])
        needed = _NEEDED_ARGUMENT.get(type(goal.relation))
        if needed is not None and goal.args[needed] in unknown:
            return _blocked(goal, goal.args[needed])
        return Estimate(Readiness.READY, _matches(goal.relation, [term not in unknown for term in goal.args]))


def _inputs(body: Body) -> frozenset[Variable]:
    return frozenset(variable for variable, given in body.parameters.items() if given is Given.KNOWN)


def _left_open(body: Body) -> list[Variable]:
    found = _inputs(body).union(*(goal.variables for goal in body.goals))
    return [variable for variable in body.parameters if variable not in found]


def _matches(relation: rel.Relation, given: list[bool]) -> float:
    if all(given):
        return 0.2 if isinstance(relation, rel.Column | rel.Stored) else 0.5
    match relation:
        case rel.Column():
            return 1 if given[0] else _TOKENS_WITH_A_VALUE.get(relation.column, 4) if given[1] else _TOKENS
        case rel.ColumnAt() | rel.Nearest():
            return 1 if given[0] else _TOKENS
        case rel.Stored(items=0):
            return 1 if any(given) else _LEXICON_ROWS
        case rel.Stored():
            return 3 if any(given) else 3 * _TOKENS
    reach = 2 if isinstance(relation, rel.Gap) and relation.bounded else _TOKENS
    pairs = 1 if all(given[:2]) else reach if any(given[:2]) else reach * _TOKENS
    return pairs * (4 if isinstance(relation, rel.Between) else 1)


def _blocked(goal: Goal, variable: Term) -> Estimate:
    named = variable if variable in goal.written.terms else "an argument"
    fault = goal.written.place.fault(f"no goal finds a value for {named}, which this goal needs")
    return Estimate(Readiness.BLOCKED, 0, fault)
