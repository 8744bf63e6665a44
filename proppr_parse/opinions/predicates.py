"""What opinion rules are asked, and the built-in predicates of spans. docs/opinions.md describes each.

Nothing here loads Numba, so that rules can be checked quickly.
"""

from __future__ import annotations

from collections.abc import Iterator
from pathlib import Path

from proppr_parse.logic.checker import check_program, visible_relations
from proppr_parse.logic.compiler import Pattern
from proppr_parse.logic.relations import Relation, Relations, Stored
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.warnings import RuleWarning, find_warnings
from proppr_parse.parser.checking import find_rules, load_rules
from proppr_parse.parser.lexicons import lexicon_files, lexicon_relations
from proppr_parse.query.predicates import FINISHED_TREE
from proppr_parse.support import resources
from proppr_parse.support.files import FilePath

CANDIDATE, FORCE = Signature("candidate", 2), Signature("force", 3)
VERDICT, POLARITY, PRODUCT = Signature("verdict", 3), Signature("polarity", 3), Signature("product", 2)
YES, NO, NONE = "yes", "no", "none"

# An argument is given where its pattern has None. `force` and `product` are optional.
QUERIES: dict[Signature, Pattern] = {
    CANDIDATE: (0, None),
    VERDICT: (None, None, 0),
    POLARITY: (None, None, 0),
    PRODUCT: (None, 0),
    FORCE: (0, None, 1),
}
LEARNED = (VERDICT, POLARITY, PRODUCT)
_OPTIONAL = (PRODUCT, FORCE)


def _keyed_by(count: int, weighted: bool = False) -> Stored:
    return Stored(weighted=weighted, is_key=lambda bound: all(bound[:count]))


_OF_ONE_SPAN = (
    *("spantext", "spanlength", "opens", "closes", "charbefore", "charafter", "listed"),
    *("firstword", "lastword", "headword", "wordcuts"),
)
SPANS: dict[Signature, Relation] = {
    **{Signature(name, 2): _keyed_by(1) for name in _OF_ONE_SPAN},
    **{Signature(name, 2): Stored() for name in ("spanchar", "spanword", "wordspan", "likeliest")},
    **{Signature(name, 2): Stored() for name in ("proposed", "named")},
    Signature("tagged", 3): _keyed_by(3, weighted=True),
    Signature("tagtenths", 3): _keyed_by(2),
    Signature("leans", 2): _keyed_by(2, weighted=True),
    Signature("gap", 3): _keyed_by(2),
    Signature("pauses", 3): _keyed_by(2),
    Signature("linked", 2): _keyed_by(2, weighted=True),
    Signature("intervening", 4): _keyed_by(3),
    Signature("behind", 3): _keyed_by(3, weighted=True),
}
BUILT_IN = {**FINISHED_TREE, **SPANS}


def is_opinion_program(program: Program) -> bool:
    """Whether the rules are meant to find opinions, even if they are broken."""
    defined = {signature.name for signature in program.definitions} | program.unreadable
    called = {goal.name for clause in program.clauses for goal in clause.goals}
    return (
        "edge" not in defined
        and VERDICT.name in defined
        and bool(called & {"proposed", "tagged", "spantext"})
    )


def check_rules(program: Program, facts: Relations) -> Relations:
    """Raise `RuleErrors` with all faults, or return the relations that the rules can call."""
    asked = [query for query in QUERIES if query not in _OPTIONAL or query in program.definitions]
    return check_program(program, facts, BUILT_IN, [(query.name, QUERIES[query]) for query in asked])


def load_checked(rules: FilePath | Program, encoding: str | None = None) -> tuple[Program, list[Path]]:
    """The checked rules, and the file of each lexicon that they call."""
    program = rules if isinstance(rules, Program) else load_rules(rules, encoding)
    beside = resources.RULES / "opinions.ppr" if isinstance(rules, Program) else find_rules(rules)
    lexicons = lexicon_files(program, beside, ())
    check_rules(program, lexicon_relations(lexicons, encoding))
    return program, lexicons


def opinion_warnings(program: Program) -> Iterator[RuleWarning]:
    return find_warnings(program, visible_relations(program, {}, BUILT_IN), QUERIES)


def built_ins_used(program: Program) -> set[Signature]:
    reached = {signature for query in QUERIES for signature in program.reachable(query)}
    return reached.intersection(BUILT_IN).difference(program.definitions)


def needs_proposals(program: Program) -> bool:
    """Whether only proposed pairs can be opinions, so that a post without any need not be parsed."""
    return FORCE not in program.definitions and all(
        any(
            getattr(goal, "name", "") == "proposed" and not goal.negated and goal.args == clause.head.args
            for goal in clause.body
        )
        for clause in program.definitions[CANDIDATE]
    )
