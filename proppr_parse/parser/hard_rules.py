"""Checks on the rules that are obeyed and not learned. Nothing here loads Numba."""

from __future__ import annotations

from proppr_parse.logic.syntax import Clause, Program, Signature
from proppr_parse.parser import predicates as p
from proppr_parse.support.errors import InputError

AT_MOST_ONE = Signature("atmostone", 1)
WRITTEN_LABELS = "written_labels"  # in a model's record of training: `relation` is obeyed, not learned
CONSTRAINTS = (p.FORBID, p.FORCE, p.RELATION, AT_MOST_ONE)
ACROSS_ARCS = (
    "forbid and force judge each arc alone, before any is chosen; "
    "for at most one subject under a head, write atmostone(nsubj)."
)


def single_labels(program: Program) -> frozenset[str]:
    return frozenset(str(clause.head.args[0]) for clause in _limits(program) if _is_fact(clause))


def _limits(program: Program) -> list[Clause]:
    """Where a rule calls a predicate named `atmostone`, that is only the user's helper."""
    is_helper = any(AT_MOST_ONE in called for called in program.callees.values())
    return [] if is_helper else program.definitions.get(AT_MOST_ONE, [])


def _is_fact(clause: Clause) -> bool:
    return not clause.body and isinstance(clause.head.args[0], str)


def writes_labels(program: Program) -> bool:
    """Whether `relation` has a clause that can give a label without a treebank's list of them."""
    clauses = program.definitions.get(p.RELATION, ())
    return any(all(goal.signature not in p.RELATION_NAMES for goal in clause.goals) for clause in clauses)


def faults_across_arcs(program: Program) -> list[InputError]:
    """Constraints across arcs that cannot work. A goal such as `edge` holds for every possible arc."""
    callers = {each for query in (p.FORBID, p.FORCE) for each in (query, *program.reachable(query))}
    in_passes = {each for query in p.PASSES for each in (query, *program.reachable(query))}
    faults = [
        goal.place.fault(f"cannot ask {goal.signature} about another arc: {ACROSS_ARCS}")
        for caller in callers - in_passes
        for clause in program.definitions.get(caller, ())
        for goal in clause.goals
        if goal.signature in p.PASSES and (goal.args[0],) != clause.head.args[:1]
    ]
    cause = "atmostone takes a label and no goals, as in atmostone(nsubj)."
    return faults + [clause.head.place.fault(cause) for clause in _limits(program) if not _is_fact(clause)]
