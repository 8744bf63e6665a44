"""A file of constraints, checked, in a form that can travel to a worker. Only a lexicon loads Numba."""

from __future__ import annotations

from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.syntax import Program
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import check_rules, load_rules
from proppr_parse.parser.hard_rules import ACROSS_ARCS, CONSTRAINTS, faults_across_arcs
from proppr_parse.parser.lexicons import digest_of, lexicon_files, read_lexicons
from proppr_parse.support.errors import InputError, RuleErrors
from proppr_parse.support.files import FilePath

if TYPE_CHECKING:
    from proppr_parse.engine.facts import Facts

_NEVER_ASKED = "edge(D, H) :- root(D, H)."  # makes the constraints a whole parser's rules


@dataclass(frozen=True)
class ConstraintRules:
    digest: str
    program: Program = field(repr=False)
    lexicons: Facts | None = field(repr=False)


def are_constraints(program: Program) -> bool:
    learned = {p.EDGE.name, p.DRAFT.name} & {
        *(each.name for each in program.definitions),
        *program.unreadable,
    }
    return not learned and any(query in program.definitions for query in CONSTRAINTS)


def load_constraints(path: FilePath, encoding: str | None = None) -> ConstraintRules:
    given = load_rules(path, encoding)
    if not are_constraints(given) and not given.faults:
        wanted = ", ".join(map(str, CONSTRAINTS))
        raise InputError(f"constraints define some of {wanted}, and neither edge nor draft", path)
    if faults := _out_of_reach(given) or faults_across_arcs(given):
        raise RuleErrors(faults)
    program = replace(given, clauses=[*given.clauses, *parse_program(_NEVER_ASKED).clauses])
    files = lexicon_files(program, Path(path), ())
    lexicons = read_lexicons(files, encoding) if files else None
    check_rules(program, lexicons.relations if lexicons else {})
    return ConstraintRules(digest_of(given.sources.values(), files), program, lexicons)


def _out_of_reach(program: Program) -> list[InputError]:
    causes = dict.fromkeys((p.GUESSPOS, *p.ENCODER, *p.RELATION_NAMES), "only a model's own rules can see it")
    causes = {signature: cause for signature, cause in causes.items() if signature not in program.definitions}
    causes |= dict.fromkeys((p.EDGE, p.DRAFT), ACROSS_ARCS)
    goals = (goal for clause in program.clauses for goal in clause.goals if goal.signature in causes)
    return [goal.place.fault(f"cannot call {goal.signature}: {causes[goal.signature]}") for goal in goals]
