"""The user's goals, the user's rules and the shipped ones, checked and joined into one program."""

from __future__ import annotations

from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from functools import cache
from itertools import count

from proppr_parse.logic.checker import check_program
from proppr_parse.logic.loader import load_program
from proppr_parse.logic.reader import Unreadable, read_statements
from proppr_parse.logic.relations import TESTS, Relations, Stored
from proppr_parse.logic.syntax import (
    Atom,
    Clause,
    Either,
    Program,
    Signature,
    Variable,
    positive_goals,
    variables_of,
)
from proppr_parse.query.goals import HIDDEN
from proppr_parse.query.predicates import OF_SEARCH, offered_to_search
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError, RuleErrors

GOALS = "<goals>"
READY_RULES = resources.RULES / "queries.ppr"

_OPENING = "'the query' :- "
_SENTENCE = Variable("<sentence>")


def read_goals(goals: str) -> Clause:
    """A clause whose head has the sentence, and then the variables that a match shows."""
    text = goals.rstrip().removesuffix(".")
    if not text.strip():
        raise InputError("the goals are empty; write some, such as \"dep(S, V, nsubj), upos(V, 'VERB')\"")
    clause, *others = read_statements(f"{_OPENING}{text}\n.", GOALS)
    if isinstance(clause, Unreadable):
        if (clause.fault.line or 0) > text.count("\n") + 1:
            raise InputError("the goals end too soon; is a bracket or an argument missing?", GOALS)
        raise clause.fault
    assert isinstance(clause, Clause)
    if others or clause.features:
        raise InputError("give goals joined by commas; clauses go in a file, for --rules", GOALS)
    shown = (variable for variable in variables_of(positive_goals(clause.body)) if variable.name[0] != "_")
    return Clause(replace(clause.head, args=(_SENTENCE, *dict.fromkeys(shown))), clause.body, ())


@contextmanager
def placing_faults() -> Iterator[None]:
    """Count the columns of faults in the goals from the start of what the user typed."""

    def placed(fault: InputError) -> InputError:
        if (fault.file, fault.line) != (GOALS, 1) or fault.column is None:
            return fault
        return InputError(fault.cause, GOALS, 1, max(fault.column - len(_OPENING), 1))

    try:
        yield
    except RuleErrors as errors:
        raise RuleErrors(map(placed, errors.faults)) from None
    except InputError as error:
        raise (error if error.file != GOALS else placed(error)) from None


def check_rules(own: Program, lexicons: Relations) -> Relations:
    """Raise `RuleErrors` with all faults, or return what the rules can call. Ready rules pass as facts."""
    ready = dict.fromkeys(ready_rules().definitions.keys() - own.definitions.keys(), Stored())
    return check_program(own, lexicons, {**ready, **offered_to_search()})


def join_rules(own: Program, lexicons: Relations) -> tuple[Program, Relations]:
    """Check `own`, and add the shipped rules. The result has no brackets and no features.

    A predicate of the user's replaces a shipped one for the user's goals only, so it breaks no shipped rule.
    """
    ready = ready_rules()
    offered = check_rules(own, lexicons)
    taken = {*own.definitions, *lexicons, *ready.definitions.keys() & offered_to_search()}
    relations = {
        name: each for name, each in offered.items() if name in taken or name not in ready.definitions
    }
    relations |= {
        _hidden(name, taken): each for name, each in {**TESTS, **OF_SEARCH}.items() if name in taken
    }
    numbers = count(1)
    clauses = [part for clause in own.clauses for part in _without_brackets(clause, numbers)]
    for clause in (part for whole in ready.clauses for part in _without_brackets(whole, numbers)):
        head, *body = (replace(a, name=_hidden(a.signature, taken).name) for a in (clause.head, *clause.body))
        clauses.append(Clause(head, tuple(body), ()))
    return Program(clauses), relations


@cache
def ready_rules() -> Program:
    return load_program(READY_RULES)


def _hidden(signature: Signature, taken: Collection[Signature]) -> Signature:
    return Signature(signature.name + HIDDEN * (signature in taken), signature.arity)


def _without_brackets(clause: Clause, numbers: Iterator[int]) -> Iterator[Clause]:
    """Goals in brackets become a predicate of the variables that they share with the rest of the clause."""
    body = []
    for goal in clause.body:
        if isinstance(goal, Either):
            others = positive_goals(other for other in clause.body if other is not goal)
            outside = set(variables_of([clause.head, *others]))
            head = Atom(f"(goals {next(numbers)})", tuple(v for v in goal.args if v in outside), goal.place)
            for branch in goal.branches:
                yield from _without_brackets(Clause(head, branch, ()), numbers)
            goal = replace(head, negated=goal.negated)
        body.append(goal)
    yield Clause(clause.head, tuple(body), ())
