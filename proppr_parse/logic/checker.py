"""Finds every fault in a program before it runs."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator
from difflib import get_close_matches

from proppr_parse.logic.call_graph import CallGraph
from proppr_parse.logic.compiler import Compiler, Pattern, visible_relations
from proppr_parse.logic.relations import ColumnAt, CountBetween, Relation, Relations, Stored, Test, Within
from proppr_parse.logic.syntax import (
    Atom,
    Clause,
    Program,
    Signature,
    plain_goals,
    positive_goals,
    variables_of,
)
from proppr_parse.logic.values import Symbols, is_integer, number_in
from proppr_parse.support.errors import InputError, RuleErrors

log = logging.getLogger(__name__)

_SHAPES_EXPLORED = 300
_MOST_SUGGESTIONS = 50  # each one searches all the predicates
_INTEGER_ARGUMENT: dict[type, int] = {ColumnAt: 1, Within: 2, CountBetween: 3}


def check_program(
    program: Program,
    facts: Relations | None = None,
    built_in: Relations | None = None,
    queries: Iterable[tuple[str, Pattern]] = (),
    *,
    distinct: bool = False,
) -> Relations:
    """Raise `RuleErrors` with all faults, or return the relations that the rules can call.

    Given the kinds of query that will be asked, this also finds variables that are used before
    they have a value. `distinct` is as for `Compiler.query_shape`.
    """
    relations = visible_relations(program, facts or {}, built_in or {})
    faults = list(program.faults)
    causes: dict[Signature, str] = {}

    def why_unknown(signature: Signature) -> str:
        if signature not in causes:
            known = [*relations, *program.definitions] if len(causes) < _MOST_SUGGESTIONS else []
            causes[signature] = unknown_predicate(signature, known)
        return causes[signature]

    for clause in program.clauses:
        faults += _goal_faults(clause, program, relations, why_unknown)
        faults += _feature_faults(clause)
    faults += _negation_faults(program, relations)
    placed = set(map(_place, faults))
    faults += (
        f for f in _query_faults(program, relations, list(queries), distinct) if _place(f) not in placed
    )
    if faults:
        raise RuleErrors(faults)
    for signature, (clause, *_) in program.definitions.items():
        if signature in relations:
            log.warning("%s: the facts for %s hide its rules", clause.head.place, signature)
        elif signature in (built_in or {}):
            log.warning("%s: these rules replace the built-in %s", clause.head.place, signature)
    return relations


def unknown_predicate(signature: Signature, known: Iterable[Signature]) -> str:
    """Why a predicate cannot be called, and what may have been meant."""
    known = sorted(known)
    arities = " or ".join(str(other.arity) for other in known if other.name == signature.name)
    if arities:
        noun = "argument" if arities == "1" else "arguments"
        return f"wrong arity: {signature.name} takes {arities} {noun}, not {signature.arity}"
    # Of several arities, the one that was used is offered.
    by_name = {other.name.lower(): other for other in sorted(known, key=lambda s: s.arity == signature.arity)}
    nearest = get_close_matches(signature.name.lower(), by_name, n=1)
    return f"unknown predicate {signature}" + (f"; did you mean {by_name[nearest[0]]}?" if nearest else "")


def _place(fault: InputError) -> tuple[str | None, int | None, int | None]:
    return fault.file, fault.line, fault.column


def _goal_faults(
    clause: Clause, program: Program, relations: Relations, why_unknown: Callable[[Signature], str]
) -> Iterator[InputError]:
    for goal in clause.goals:
        relation = relations.get(goal.signature)
        if relation is None and goal.signature not in program.definitions:
            if goal.name not in program.unreadable:
                yield goal.place.fault(why_unknown(goal.signature))
        elif relation is None and goal.weight is not None:
            yield goal.place.fault(f"only facts have weights, but {goal.signature} is defined by rules")
        elif isinstance(relation, Test) and goal.weight is not None:
            yield goal.place.fault(f"only facts have weights, and {goal.signature} is a test")
        elif relation is not None:
            yield from _number_faults(goal, relation)


def _number_faults(goal: Atom, relation: Relation) -> Iterator[InputError]:
    """Constants in the place of a number, with which a goal would just never hold."""
    ordering = isinstance(relation, Test) and relation.name not in ("eq", "neq")
    for term in goal.args if ordering else (goal.weight,):
        if isinstance(term, str) and number_in(term) is None:
            yield goal.place.fault(f"{term} is not a number, which {goal} needs")
    position = _INTEGER_ARGUMENT.get(type(relation))
    if position is not None and isinstance(term := goal.args[position], str) and not is_integer(term):
        yield goal.place.fault(f"{term} is not an integer, which {goal} needs")


def _negation_faults(program: Program, relations: Relations) -> Iterator[InputError]:
    """Features have no say in what is true, so only bodies can make a predicate rest on its own negation."""
    needs = {
        signature: {goal.signature for clause in clauses for goal in plain_goals(clause.body)}
        for signature, clauses in program.definitions.items()
        if signature not in relations
    }
    cycles = CallGraph(needs).cycles
    for clause in program.clauses:
        head, positive = clause.head.signature, set(positive_goals(clause.body))
        for goal in plain_goals(clause.body):
            if goal not in positive and goal.signature in cycles.get(head, ()):
                why = "" if goal.signature == head else f", as {goal.signature} calls {head}"
                yield goal.place.fault(f"a cycle through negation: {head} depends on its own negation{why}")


def _feature_faults(clause: Clause) -> Iterator[InputError]:
    for group in clause.features:
        given = set(variables_of([clause.head, *(goal for goal in group.generator if not goal.negated)]))
        for template in group.templates:
            if isinstance(template.weight, str) and number_in(template.weight) is None:
                yield template.place.fault(f"{template.weight} is not a number, which {template} needs")
            for variable in variables_of([template]):
                if variable not in given:
                    yield (variable.place or template.place).fault(
                        f"unbound variable {variable} in the feature {template}: "
                        "a feature sees only the variables of the head and of its generator"
                    )


def _query_faults(
    program: Program, relations: Relations, queries: list[tuple[str, Pattern]], distinct: bool
) -> Iterator[InputError]:
    # Taking unknown predicates for facts lets the search go on to the faults behind them.
    goals = (goal.signature for clause in program.clauses for goal in clause.goals)
    unknown = {signature: Stored() for signature in goals if signature not in program.definitions}
    compiler = Compiler(program, {**unknown, **relations}, Symbols(), max_depth=1000)
    shapes = []
    for name, pattern in queries:
        query = Signature(name, len(pattern))
        if query in program.definitions or query in relations:
            shapes.append(compiler.query_shape(name, pattern, distinct))
        elif name not in program.unreadable:
            yield InputError(
                f"no rule defines {query}, which is the query", next(iter(program.sources), None)
            )
    compiler.compile(shapes, _SHAPES_EXPLORED * min(len(shapes), 5))
    yield from compiler.binding_faults
