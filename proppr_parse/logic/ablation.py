"""A program with some of its rules taken out.

Clauses of one predicate add their evidence, so one of them is taken out by dropping it. A whole
predicate is a factor in the bodies that call it, so it is taken out by dropping those calls. A group of
features goes with any predicate that its generator needs.
"""

from __future__ import annotations

import re
from collections.abc import Iterable
from dataclasses import replace

from proppr_parse.logic.loader import program_from_sources
from proppr_parse.logic.reader import Unreadable, read_statements
from proppr_parse.logic.syntax import Atom, Clause, Either, Place, Program, Signature, plain_goals
from proppr_parse.logic.writer import write_statement
from proppr_parse.support.errors import InputError, RuleErrors, did_you_mean

_RULE_NAME = re.compile(r"(?P<name>.+?)(?:/(?P<arity>[0-9]{1,6}))?(?::(?P<ordinal>[0-9]{1,6}))?", re.DOTALL)


def without(program: Program, predicate_names: Iterable[str]) -> Program:
    """A new program. A name is `fits` or `fits/2` for a predicate, or `fits:2` for its second clause.

    Its `sources` load to the same program, and each clause still starts on its old line.
    """
    if program.faults:
        raise RuleErrors(program.faults)
    program = program_from_sources(program.sources)  # so that places name the keys of `sources`
    dropped = {clause for name in predicate_names for clause in clauses_named(program, name)}
    while True:
        gone = {name for name, clauses in program.definitions.items() if dropped.issuperset(clauses)}
        idle = {clause for clause in program.clauses if _is_left_idle(clause, gone, program)}
        if idle <= dropped:
            break
        dropped |= idle

    changes: dict[Place, Clause | None] = {}
    for clause in program.clauses:
        if clause in dropped:
            changes[clause.head.place] = None
        elif any(goal.signature in gone for goal in clause.goals):
            features = tuple(
                replace(group, generator=_remaining(group.generator, gone))
                for group in clause.features
                if all(goal.negated or _remaining([goal], gone) for goal in group.generator)
            )
            changes[clause.head.place] = Clause(clause.head, _remaining(clause.body, gone), features)
    files = {place.file for place in changes}
    sources = program.sources.items()
    return program_from_sources(
        {name: _rewritten(text, name, changes) if name in files else text for name, text in sources}
    )


def clauses_named(program: Program, name: str) -> list[Clause]:
    parts = _RULE_NAME.fullmatch(name)
    clauses = [
        clause
        for clause in program.clauses
        if parts
        and clause.head.name == parts["name"]
        and parts["arity"] in (None, str(len(clause.head.args)))
    ]
    main_file = next(iter(program.sources), None)
    if not parts or not clauses:
        known = (signature.name for signature in program.definitions)
        raise InputError(f"no rule defines {name!r}{did_you_mean(name, known)}", main_file)
    if parts["ordinal"] is None:
        return clauses
    if chosen := [clause for clause in clauses if program.ordinals[clause] == int(parts["ordinal"])]:
        return chosen
    last = max(program.ordinals[clause] for clause in clauses)
    raise InputError(f"there is no {name}: the last clause is {parts['name']}:{last}", main_file)


def rule_name(program: Program, clause: Clause) -> str:
    """The name by which `without` takes out this clause and no other."""
    name = predicate_name(program, clause.head.signature)
    return (
        f"{name}:{program.ordinals[clause]}" if len(program.definitions[clause.head.signature]) > 1 else name
    )


def predicate_name(program: Program, signature: Signature) -> str:
    shared = sum(other.name == signature.name for other in program.definitions) > 1
    return str(signature) if shared else signature.name


def _remaining(goals: Iterable[Atom], gone: set[Signature]) -> tuple[Atom, ...]:
    kept: list[Atom] = []
    for goal in goals:
        if not isinstance(goal, Either):
            kept += [goal] * (goal.signature not in gone)
        elif branches := [left for branch in goal.branches if (left := _remaining(branch, gone))]:
            kept.append(Either.of(branches, goal.place, goal.negated))
    return tuple(kept)


def _is_left_idle(clause: Clause, gone: set[Signature], program: Program) -> bool:
    """Whether the clause only led to what is gone. As an alternative it would now prove anything."""
    emptied = bool(clause.body) and all(goal.signature in gone for goal in plain_goals(clause.body))
    return emptied and (len(program.definitions[clause.head.signature]) > 1 or not clause.features)


def _rewritten(text: str, file: str, changes: dict[Place, Clause | None]) -> str:
    lines: list[list[str]] = [[] for _ in range(text.count("\n") + text.count("\r") + 1)]
    for statement in read_statements(text, file):
        assert not isinstance(statement, Unreadable)
        place = statement.head.place if isinstance(statement, Clause) else statement.place
        if kept := changes.get(place, statement):
            lines[place.line - 1].append(write_statement(kept))
    return "\n".join(map(" ".join, lines)).rstrip() + "\n"
