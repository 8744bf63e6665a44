"""`proppr-parse check` for a file of predicates that queries call."""

from __future__ import annotations

from pathlib import Path

from proppr_parse.logic.syntax import Program
from proppr_parse.logic.warnings import RuleWarning, find_warnings
from proppr_parse.parser import predicates as parser
from proppr_parse.parser.lexicons import lexicon_files, lexicon_relations
from proppr_parse.query.predicates import OF_SEARCH
from proppr_parse.query.program import check_rules, ready_rules


def is_search_program(program: Program) -> bool:
    """Whether the rules call something that only a query offers, and are not a parser's."""
    called = {goal.signature for clause in program.clauses for goal in clause.goals}
    offered = {*OF_SEARCH, *ready_rules().definitions} - {*parser.BUILT_IN, *program.definitions}
    return parser.EDGE not in program.definitions and not called.isdisjoint(offered)


def search_warnings(program: Program, path: Path) -> list[RuleWarning]:
    """Raises `RuleErrors` if there are faults. A search does not mind left recursion."""
    relations = check_rules(program, lexicon_relations(lexicon_files(program, path, ())))
    return [warning for warning in find_warnings(program, relations) if warning.name != "left-recursion"]
