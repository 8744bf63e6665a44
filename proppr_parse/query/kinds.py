"""Whether an argument is a token, text or a number, as far as the goals show."""

from __future__ import annotations

from enum import Enum

from proppr_parse.logic import relations as rel
from proppr_parse.logic.syntax import Clause, Program, Signature, Variable
from proppr_parse.parser.predicates import Field
from proppr_parse.query.predicates import TreeField


class Kind(Enum):
    TOKEN = "a token"
    TEXT = "text"
    NUMBER = "a number"


_COLUMN_KINDS: dict[int, Kind] = {
    **dict.fromkeys((Field.ROOT, Field.FIRST_USE, Field.PHRASE_START, Field.PHRASE_END), Kind.TOKEN),
    **dict.fromkeys((Field.LENGTH, Field.POSITION, Field.FROM_END), Kind.NUMBER),
    TreeField.HEAD: Kind.TOKEN,
    TreeField.CONFIDENCE: Kind.NUMBER,
    TreeField.DEPTH: Kind.NUMBER,
}


def kinds_of_relation(relation: rel.Relation, arity: int) -> tuple[Kind | None, ...]:
    token, text, number = Kind
    match relation:
        case rel.Stored():
            return (token,) * relation.items + (None,) * (arity - relation.items)
        case rel.Test():
            return (None, None) if relation.name in ("eq", "neq") else (number, number)
        case rel.Column():
            return token, _COLUMN_KINDS.get(relation.column, text)
        case rel.ColumnAt():
            return token, number, text
        case rel.Gap():
            return (token, token, None)[:arity]
        case rel.Within():
            return token, token, number
        case rel.Between():
            return token, token, token if relation.column is None else text
        case rel.CountBetween():
            return token, token, text, number
        case rel.Nearest():
            return token, text, token


class ArgumentKinds:
    """An argument of a defined predicate has a kind if its clauses agree on one."""

    def __init__(self, program: Program, relations: rel.Relations) -> None:
        self._relations = relations
        self._defined: dict[Signature, list[set[Kind]]] = {
            signature: [set() for _ in range(signature.arity)] for signature in program.definitions
        }
        growing = True
        while growing:
            growing = False
            for clause in program.clauses:
                uses = self._uses(clause)
                for term, kinds in zip(clause.head.args, self._defined[clause.head.signature], strict=True):
                    found = uses.get(term, set()) if isinstance(term, Variable) else {Kind.TEXT, Kind.NUMBER}
                    growing |= not found <= kinds
                    kinds |= found

    def of_arguments(self, signature: Signature) -> tuple[Kind | None, ...]:
        return tuple(map(_agreed, self._possible(signature)))

    def of_variables(self, clause: Clause) -> dict[Variable, Kind | None]:
        return {variable: _agreed(kinds) for variable, kinds in self._uses(clause).items()}

    def _possible(self, signature: Signature) -> list[set[Kind]]:
        if signature not in self._relations:
            return self._defined[signature]
        kinds = kinds_of_relation(self._relations[signature], signature.arity)
        return [{kind} if kind else set() for kind in kinds]

    def _uses(self, clause: Clause) -> dict[Variable, set[Kind]]:
        uses: dict[Variable, set[Kind]] = {}
        for goal in clause.body:
            for term, kinds in zip(goal.args, self._possible(goal.signature), strict=True):
                if isinstance(term, Variable):
                    uses.setdefault(term, set()).update(kinds)
        for goal in clause.body:
            if self._relations.get(goal.signature) == rel.Test("eq") and not goal.negated:
                sides = [uses[term] for term in goal.args if isinstance(term, Variable)]
                for side in sides:
                    side.update(*sides)
        return uses


def _agreed(kinds: set[Kind]) -> Kind | None:
    return next(iter(kinds)) if len(kinds) == 1 else None
