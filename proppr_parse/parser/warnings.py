"""Warnings about a parser's rules: those for any program, and constants that no sentence can match."""

from __future__ import annotations

from collections.abc import Collection, Iterator, Sequence

from proppr_parse.logic import relations as rel
from proppr_parse.logic.compiler import visible_relations
from proppr_parse.logic.syntax import Atom, Program, Signature
from proppr_parse.logic.warnings import RuleWarning, find_warnings
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import queries_of
from proppr_parse.parser.hard_rules import AT_MOST_ONE, single_labels
from proppr_parse.support.errors import did_you_mean
from proppr_parse.text.boundaries import MARKS
from proppr_parse.text.kinds import ASIDE_KINDS, KINDS, kind_of
from proppr_parse.text.normalize import normalize
from proppr_parse.text.punctuation import annotated_kinds
from proppr_parse.trees.sentence import Sentence

_VALUE_ARGUMENT: dict[type, int] = {
    rel.Column: 1,
    rel.Nearest: 1,
    rel.ColumnAt: 2,
    rel.Between: 2,
    rel.CountBetween: 2,
}
_SPELLED = (p.Field.WORD, p.Field.FIRST_CHAR, p.Field.LAST_CHAR, p.Field.SUFFIX)
_NOT_A_TOKEN = (p.ROOT, rel.BEFORE_FIRST, rel.AFTER_LAST)
_KIND_OF_TAG = {"PU": "punct", "PUNCT": "punct", "EM": "emoticon", "URL": "url"}
_VALUES: dict[int | None, Collection[str]] = {
    p.Field.KIND: KINDS,
    p.Field.MARK_BEFORE: MARKS,
    p.Field.MARK_AFTER: MARKS,
    p.Field.SPACE_BEFORE: ("yes", "no"),
}


def parser_warnings(
    program: Program, tags: Collection[str] | None = None, hidden: Collection[str] = ()
) -> Iterator[RuleWarning]:
    """`tags` are those of the training trees, if known, and `hidden` the kinds that they set aside."""
    relations = visible_relations(program, {}, p.BUILT_IN)
    queries = [Signature(name, len(pattern)) for name, pattern in queries_of(program)]
    yield from find_warnings(
        program, relations, [*queries, AT_MOST_ONE] if single_labels(program) else queries
    )
    for goal in (goal for clause in program.clauses for goal in clause.goals):
        field, value = _compared_constant(goal, relations.get(goal.signature))
        if (kind := _kind_tested(field, value)) in hidden:
            cause = (
                f"{goal} looks for a token of the kind {kind}, which the treebank sets aside and the rules "
                "never see; markbefore, markafter and clausebreaks tell where such tokens stood"
            )
            yield RuleWarning("hidden-token", goal.place, cause)
        elif field in _VALUES and value not in (*_VALUES[field], p.ROOT):
            cause = f"{goal.signature} never gives {value}{did_you_mean(value, sorted(_VALUES[field]))}"
            yield RuleWarning("impossible-value", goal.place, cause)
        elif field in _SPELLED and normalize(value) != value:
            cause = f"rules see words in simplified, lower-case, half-width form; write {normalize(value)!r}"
            yield RuleWarning("impossible-value", goal.place, f"{value} never matches: {cause}")
        elif field == p.Field.POS and tags is not None and value not in (*tags, *_NOT_A_TOKEN):
            cause = f"no training token has the tag {value}{did_you_mean(value.upper(), sorted(tags))}"
            yield RuleWarning("unknown-tag", goal.place, cause)


def hidden_kinds(treebank: str, trees: Sequence[Sentence] = ()) -> frozenset[str]:
    """The kinds that these trees set aside or, without any, the data set that the settings name."""
    if trees:
        from proppr_parse.text.languages import language_of  # loads Numba

        return ASIDE_KINDS - annotated_kinds(trees, language_of(trees).kind_of)
    return ASIDE_KINDS if treebank == "weibo" else frozenset()


def _kind_tested(field: int | None, value: str) -> str | None:
    if field in _SPELLED and value not in _NOT_A_TOKEN:
        return "url" if value == "<url>" else kind_of(value)
    if field in (p.Field.POS, p.Field.GUESSED_POS):
        return _KIND_OF_TAG.get(value)
    return value if field == p.Field.KIND else None


def _compared_constant(goal: Atom, relation: rel.Relation | None) -> tuple[int | None, str]:
    position = _VALUE_ARGUMENT.get(type(relation))
    if position is not None and isinstance(value := goal.args[position], str):
        return getattr(relation, "column", None), value
    return None, ""
