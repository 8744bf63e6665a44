"""What a search needs, checked, in a form that can travel to a worker. Only a lexicon loads Numba."""

from __future__ import annotations

import re
from collections import Counter
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from proppr_parse.logic.relations import TESTS
from proppr_parse.logic.syntax import Clause, Program, Signature, Variable, variables_of
from proppr_parse.parser.checking import load_rules
from proppr_parse.parser.lexicons import digest_of, lexicon_files, read_lexicons
from proppr_parse.query import spelling
from proppr_parse.query.goals import Bodies, FactLookup, Given, Mode
from proppr_parse.query.kinds import Kind
from proppr_parse.query.planner import Planner
from proppr_parse.query.predicates import MATCHES, OF_SEARCH, PHRASE, TOKEN
from proppr_parse.query.program import GOALS, join_rules, placing_faults, read_goals, ready_rules
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath

if TYPE_CHECKING:
    from proppr_parse.engine.facts import Facts


@dataclass(frozen=True)
class Plan:
    """`query` takes a sentence's root and gives the `variables`. Those in `phrases` give a phrase's head.

    `digest` covers the rules and the lexicons.
    """

    goals: str
    digest: str
    program: Program = field(repr=False)
    query: Signature = field(repr=False)
    variables: dict[str, Kind | None] = field(repr=False)
    phrases: frozenset[str] = field(repr=False)
    patterns: tuple[str, ...] = field(repr=False)
    written_values: tuple[spelling.WrittenValue, ...] = field(repr=False)
    lexicons: Facts | None = field(repr=False)


def make_plan(goals: str, rules: FilePath | None = None, facts: Iterable[FilePath] = ()) -> Plan:
    """Raises an `InputError` with the faults of the goals, the rules and the lexicons."""
    with placing_faults():
        query = read_goals(goals)
        given = Program() if rules is None else load_rules(rules)
        own = Program([*given.clauses, query], given.sources, given.faults, given.unreadable)
        files = lexicon_files(own, Path(rules or GOALS), facts)
        phrases: frozenset[str] = frozenset()
        if own.definitions.keys().isdisjoint((PHRASE, TOKEN, *TESTS)):
            query, phrases = _defer_phrases(query)
        own = replace(own, clauses=[*given.clauses, query])
        try:
            return _planned(goals, own, phrases, files)
        except RecursionError:
            raise InputError("predicates call each other too deeply for a search", rules) from None


def _planned(goals: str, own: Program, phrases: frozenset[str], files: list[Path]) -> Plan:
    lexicons = read_lexicons(files) if files else None
    stored = lexicons.relations if lexicons else {}
    if clashes := OF_SEARCH.keys() & stored:
        raise InputError(f"{min(clashes)} is a built-in predicate; give that lexicon another name")
    program, relations = join_rules(own, stored)
    head = own.clauses[-1].head
    bodies = Bodies(program, relations)
    _refuse_mixed_kinds(program, bodies)
    planner = Planner(bodies)
    planned = planner.program(Mode(head.signature, (Given.KNOWN, *[Given.UNKNOWN] * len(head.args[1:]))))
    return Plan(
        goals,
        digest_of([*own.sources.values(), *ready_rules().sources.values()], files),
        planned,
        head.signature,
        dict(zip(map(str, head.args[1:]), bodies.kinds.of_arguments(head.signature)[1:], strict=True)),
        phrases,
        tuple(dict.fromkeys(_pattern(goal) for goal in planner.lookups if goal.signature == MATCHES)),
        spelling.written_values(planner.lookups),
        lexicons,
    )


def _defer_phrases(query: Clause) -> tuple[Clause, frozenset[str]]:
    """The text of every phrase is costly. One that is only to be shown can wait until there is a match."""
    uses = Counter(variables_of(query.goals))
    body, phrases = [], set()
    for goal in query.body:
        if goal.signature == PHRASE and goal.weight is None and not goal.negated:
            token, text = goal.args
            if isinstance(token, Variable) and isinstance(text, Variable) and uses[text] == 1:
                phrases.add(text.name)
                body.append(replace(goal, name="token", args=(token,)))
                goal = replace(goal, name="eq")
        body.append(goal)
    return replace(query, body=tuple(body)), frozenset(phrases)


def _refuse_mixed_kinds(program: Program, bodies: Bodies) -> None:
    """A variable that is a token in one goal and text in another could never match."""
    for clause in program.clauses:
        first: dict[Variable, Kind] = {}
        for goal in clause.body:
            for term, kind in zip(goal.args, bodies.kinds.of_arguments(goal.signature), strict=True):
                if isinstance(term, Variable) and kind:
                    other = first.setdefault(term, kind)
                    if other is not kind and Kind.TOKEN in (kind, other):
                        advice = "hasword(T, W) gives a token's word, and before(A, B) orders tokens"
                        raise goal.place.fault(
                            f"{term} is {kind.value} here but {other.value} before; {advice}"
                        )


def _pattern(goal: FactLookup) -> str:
    pattern = goal.args[1]
    if isinstance(pattern, Variable):
        raise goal.written.place.fault("the pattern of matches must be written out, in quotes")
    try:
        re.compile(pattern)
    except (re.error, OverflowError) as error:
        raise goal.written.place.fault(f"{pattern!r} is no regular expression: {error}") from None
    return pattern
