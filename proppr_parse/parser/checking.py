"""Loading and checking a parser's rule files. Nothing here loads Numba."""

from __future__ import annotations

from collections.abc import Mapping
from pathlib import Path

from proppr_parse.logic.checker import check_program
from proppr_parse.logic.compiler import Pattern
from proppr_parse.logic.loader import load_program
from proppr_parse.logic.relations import Relations
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.parser import predicates as p
from proppr_parse.parser import registry
from proppr_parse.parser.hard_rules import ACROSS_ARCS, faults_across_arcs
from proppr_parse.parser.lexicons import lexicon_files, lexicon_relations
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError, RuleErrors, did_you_mean
from proppr_parse.support.files import FilePath


def find_rules(path: FilePath) -> Path:
    """The user's file if there is one; else, for a name like rules/full.ppr, the shipped one."""
    given = Path(path)
    if given.exists() or given.parts[:1] != ("rules",):
        return given
    shipped = resources.RULES.joinpath(*given.parts[1:])
    if not shipped.exists():
        names = (f"rules/{file.name}" for file in resources.RULES.glob("*.ppr"))
        raise InputError("no such file" + did_you_mean(given.as_posix(), names), given)
    return shipped


def load_rules(path: FilePath, encoding: str | None = None) -> Program:
    return load_program(find_rules(path), encoding=encoding, fallbacks=[resources.RULES])


def is_parser_program(path: FilePath) -> bool:
    """Whether the rules are meant to parse sentences, even if they are broken."""
    program = load_rules(path)
    called = {goal.signature for clause in program.clauses for goal in clause.goals}
    defined = {signature.name for signature in program.definitions} | program.unreadable
    return p.EDGE.name in defined or len(called.intersection(p.BUILT_IN).difference(program.definitions)) > 1


def check_parser_rules(
    rules_path: FilePath,
    config: FilePath | None = None,
    flags: Mapping[str, object] | None = None,
    encoding: str | None = None,
) -> Program:
    """Raise an `InputError` with the faults of the rules, their settings and their lexicons."""
    from proppr_parse.parser.settings import load_settings

    program = load_rules(rules_path, encoding)
    settings = load_settings(find_rules(rules_path), config, flags, encoding)
    lexicons = lexicon_files(program, find_rules(rules_path), settings.facts)
    check_rules(program, lexicon_relations(lexicons, encoding))
    check_encoder(program, settings.encoder, settings.scorer)
    if faults := faults_across_arcs(program):
        raise RuleErrors(faults)
    return program


def check_rules(program: Program, facts: Relations) -> Relations:
    """Raise `RuleErrors` with all faults, or return the relations that the rules can call."""
    faults = _misplaced_goals(program)
    try:
        relations = check_program(program, facts, {**p.BUILT_IN, **registry.relations()}, queries_of(program))
    except RuleErrors as errors:
        faults += errors.faults
    if faults:
        raise RuleErrors(faults)
    return relations


def check_encoder(program: Program, encoder: str, scorer: str = "") -> None:
    """Rules that read a scorer need an encoder or a trained one, and other rules would only wait for it."""
    used = built_ins_used(program, *p.PASSES, p.FORBID, p.FORCE).intersection(p.ENCODER)
    if used and not (encoder or scorer):
        goal = next(goal for clause in program.clauses for goal in clause.goals if goal.signature in used)
        raise goal.place.fault(
            f"{goal.signature.name} needs an encoder; give one, as in --encoder google-bert/bert-base-chinese"
        )
    if encoder and not used:
        names = ", ".join(signature.name for signature in p.ENCODER)
        raise InputError(
            f"the encoder {encoder} would go unused, as the rules call none of {names}; "
            "leave it out, or start from rules/neural.ppr"
        )


def queries_of(program: Program) -> list[tuple[str, Pattern]]:
    optional = [query for query in (p.DRAFT, p.FORBID, p.FORCE) if query in program.definitions]
    queries = [(query.name, p.HEAD_WANTED) for query in (p.EDGE, *optional)]
    return queries + [(p.RELATION.name, p.LABEL_WANTED)] * (p.RELATION in program.definitions)


def built_ins_used(program: Program, *queries: Signature) -> set[Signature]:
    reached = {signature for query in queries for signature in program.reachable(query)}
    return reached.intersection([*p.BUILT_IN, *registry.REGISTERED]).difference(program.definitions)


def _misplaced_goals(program: Program) -> list[InputError]:
    """Goals that ask about something that does not exist yet when their query is answered."""
    no_tree = "there is no tree yet when {} is proved"
    lacking = {p.DRAFT: dict.fromkeys(p.TREE, no_tree)}
    lacking |= {query: dict.fromkeys(p.TREE, f"{no_tree}: {ACROSS_ARCS}") for query in (p.FORBID, p.FORCE)}
    if p.DRAFT not in program.definitions:
        lacking[p.EDGE] = dict.fromkeys(p.TREE, "{} has no first pass to read; define draft/2")
    faults: list[InputError] = []
    for query, causes in lacking.items():
        used = built_ins_used(program, query)
        for caller in {query, *program.reachable(query)}:
            goals = (goal for clause in program.definitions.get(caller, ()) for goal in clause.goals)
            faults += (
                goal.place.fault(f"cannot call {goal.signature}: {causes[goal.signature].format(query)}")
                for goal in goals
                if goal.signature in causes and goal.signature in used
            )
    return faults
