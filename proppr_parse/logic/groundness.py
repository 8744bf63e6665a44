"""Whether a call of a rule is sure to give all its arguments values."""

from __future__ import annotations

from collections.abc import Iterable

from proppr_parse.logic.relations import Relations
from proppr_parse.logic.syntax import Atom, Clause, Either, Program, Signature, Term, Variable

# A predicate, and which of its arguments are given.
_Mode = tuple[Signature, tuple[bool, ...]]
_MOST_MODES = 50_000  # a predicate has exponentially many


class Groundness:
    """Takes every call to bind its arguments, and then strikes out those whose clauses show otherwise."""

    def __init__(self, program: Program, relations: Relations) -> None:
        self._program, self._relations = program, relations
        self._callers: dict[_Mode, set[_Mode]] = {}
        self._unsure: set[_Mode] = set()
        self._waiting: list[_Mode] = []

    def binds_all(self, signature: Signature, given: tuple[bool, ...]) -> bool:
        self._meet((signature, given))
        while self._waiting:
            mode = self._waiting.pop()
            clauses = self._program.definitions.get(mode[0], ())
            if mode not in self._unsure and not all(self._binds_head(clause, mode) for clause in clauses):
                self._unsure.add(mode)
                self._waiting += self._callers[mode]
        return (signature, given) not in self._unsure

    def _meet(self, mode: _Mode) -> set[_Mode]:
        if mode not in self._callers:
            self._callers[mode] = set()
            if len(self._callers) > _MOST_MODES:
                self._unsure.add(mode)
            self._waiting.append(mode)
        return self._callers[mode]

    def _binds_head(self, clause: Clause, mode: _Mode) -> bool:
        given = {term for term, known in zip(clause.head.args, mode[1], strict=True) if known}
        return all(_known(clause.head, self._bound_after(clause.body, given, mode)))

    def _bound_after(self, goals: Iterable[Atom], before: set[Term], caller: _Mode) -> set[Term]:
        bound = set(before)
        for goal in (goal for goal in goals if not goal.negated):
            if isinstance(goal, Either):
                bound = set.intersection(*(self._bound_after(each, bound, caller) for each in goal.branches))
                continue
            mode = goal.signature, _known(goal, bound)
            if goal.signature not in self._relations:
                self._meet(mode).add(caller)
            if mode not in self._unsure:
                bound.update(goal.terms)
        return bound


def _known(atom: Atom, bound: set[Term]) -> tuple[bool, ...]:
    return tuple(not isinstance(term, Variable) or term in bound for term in atom.args)
