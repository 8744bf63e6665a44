"""Warnings about a parser's rules: those for any program, and constants that no sentence can match."""

from __future__ import annotations

from collections.abc import Collection, Iterator

from proppr_parse.logic import relations as rel
from proppr_parse.logic.compiler import visible_relations
from proppr_parse.logic.syntax import Atom, Program, Signature
from proppr_parse.logic.warnings import RuleWarning, find_warnings
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import queries_of
from proppr_parse.support.errors import did_you_mean
from proppr_parse.text.normalize import normalize

_VALUE_ARGUMENT: dict[type, int] = {
    rel.Column: 1,
    rel.Nearest: 1,
    rel.ColumnAt: 2,
    rel.Between: 2,
    rel.CountBetween: 2,
}
_SPELLED = (p.Field.WORD, p.Field.FIRST_CHAR, p.Field.LAST_CHAR, p.Field.SUFFIX)
_NOT_A_TOKEN = (p.ROOT, rel.BEFORE_FIRST, rel.AFTER_LAST)


def parser_warnings(program: Program, tags: Collection[str] | None = None) -> Iterator[RuleWarning]:
    """`tags` are those of the training trees, if they are known."""
    relations = visible_relations(program, {}, p.BUILT_IN)
    queries = [Signature(name, len(pattern)) for name, pattern in queries_of(program)]
    yield from find_warnings(program, relations, queries)
    for goal in (goal for clause in program.clauses for goal in clause.goals):
        field, value = _compared_constant(goal, relations.get(goal.signature))
        if field in _SPELLED and normalize(value) != value:
            cause = f"rules see words in simplified, lower-case, half-width form; write {normalize(value)!r}"
            yield RuleWarning("impossible-value", goal.place, f"{value} never matches: {cause}")
        elif field == p.Field.POS and tags is not None and value not in (*tags, *_NOT_A_TOKEN):
            cause = f"no training token has the tag {value}{did_you_mean(value.upper(), sorted(tags))}"
            yield RuleWarning("unknown-tag", goal.place, cause)


def _compared_constant(goal: Atom, relation: rel.Relation | None) -> tuple[int | None, str]:
    position = _VALUE_ARGUMENT.get(type(relation))
    if position is not None and isinstance(value := goal.args[position], str):
        return getattr(relation, "column", None), value
    return None, ""
