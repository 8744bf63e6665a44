"""Clauses as the planner sees them: for one way of calling, with its constants passed into the body."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass
from enum import Enum
from functools import cached_property
from itertools import count
from typing import NamedTuple

from proppr_parse.logic.relations import TESTS, Relation, Relations
from proppr_parse.logic.syntax import Atom, Clause, Program, Signature, Term, Variable, variables_of
from proppr_parse.query.kinds import ArgumentKinds, Kind
from proppr_parse.query.predicates import DEP, OF_SEARCH, TOKEN
from proppr_parse.text.normalize import normalize

HIDDEN = "\r"
"""Ends the name under which the shipped rules call a predicate that the user's own has replaced."""

_HASWORD = Signature("hasword", 2)


class Given(Enum):
    """What a call has at one argument, if not a constant."""

    KNOWN = 0
    UNKNOWN = 1


class Mode(NamedTuple):
    """One way to call a predicate."""

    signature: Signature
    given: tuple[Given | str, ...]


@dataclass(frozen=True, eq=False)
class _Goal:
    written: Atom
    args: tuple[Term, ...]

    @cached_property
    def variables(self) -> frozenset[Variable]:
        return frozenset(term for term in self.args if isinstance(term, Variable))


@dataclass(frozen=True, eq=False)
class FactLookup(_Goal):
    """A built-in predicate or a lexicon. A fact's weight, if it is asked for, is the last argument."""

    signature: Signature
    relation: Relation


@dataclass(frozen=True, eq=False)
class RuleCall(_Goal):
    """A predicate that clauses define."""

    def mode(self, known: frozenset[Variable]) -> Mode:
        given = (t if isinstance(t, str) else Given.KNOWN if t in known else Given.UNKNOWN for t in self.args)
        return Mode(self.written.signature, tuple(given))


@dataclass(frozen=True, eq=False)
class Negation(_Goal):
    """`args` are the variables that it shares with the rest of the clause. Any others mean "any"."""

    goals: tuple[Goal, ...]


Goal = FactLookup | RuleCall | Negation


class Body(NamedTuple):
    """A clause, for one mode. `parameters` take the arguments that are not constants."""

    head: Atom
    parameters: dict[Variable, Given]
    goals: tuple[Goal, ...]
    tokens: frozenset[Variable]


def built_in(written: Atom, name: str, *args: Term) -> FactLookup:
    signature = Signature(name, len(args))
    return FactLookup(written, args, signature, OF_SEARCH.get(signature) or TESTS[signature])


class Bodies(dict[Mode, list[Body]]):
    """The clauses of a checked program without brackets, for each mode, made when first asked for."""

    def __init__(self, program: Program, relations: Relations) -> None:
        self._program, self._relations = program, relations
        self.kinds = ArgumentKinds(program, relations)
        self._serials = count(1)

    def __missing__(self, mode: Mode) -> list[Body]:
        clauses = self._program.definitions[mode.signature]
        bodies = [body for clause in clauses if (body := self._body(clause, mode))]
        return self.setdefault(mode, bodies or [self._failing(clauses[0].head, mode)])

    def fresh(self) -> Variable:
        return Variable("_", -next(self._serials))

    def _failing(self, head: Atom, mode: Mode) -> Body:
        """Where the constants fit no clause, this keeps the predicate defined."""
        parameters = {self.fresh(): given for given in mode.given if isinstance(given, Given)}
        return Body(head, parameters, (built_in(head, "neq", "", ""),), frozenset())

    def _body(self, clause: Clause, mode: Mode) -> Body | None:
        constants: dict[Term, Term] = {}
        for term, given in zip(clause.head.args, mode.given, strict=True):
            if isinstance(given, str):
                held = constants.setdefault(term, given) if isinstance(term, Variable) else term
                if held != given:
                    return None
        goals: list[Goal] = []
        parameters: dict[Variable, Given] = {}
        for written, given in zip(clause.head.args, mode.given, strict=True):
            if isinstance(given, Given):
                term = constants.get(written, written)
                parameter = term if isinstance(term, Variable) and term not in parameters else self.fresh()
                parameters[parameter] = given
                if parameter != term:
                    goals.append(built_in(clause.head, "eq", parameter, term))
        shared = set(variables_of([clause.head, *(atom for atom in clause.body if not atom.negated)]))
        for atom in clause.body:
            own = {variable: self.fresh() for variable in variables_of([atom]) if variable not in shared}
            args = tuple((constants | own).get(term, term) for term in atom.terms)
            parts = tuple(self._goals(atom, args))
            goals += [Negation(atom, tuple(a for a in args if a in shared), parts)] if atom.negated else parts
        tokens = frozenset(v for v, kind in self.kinds.of_variables(clause).items() if kind is Kind.TOKEN)
        return Body(clause.head, parameters, tuple(goals), tokens)

    def _goals(self, atom: Atom, terms: tuple[Term, ...]) -> Iterator[Goal]:
        """A word in the place of a token stands for some token that has this word."""
        args, relation = list(terms), self._relations.get(atom.signature)
        signature = Signature(atom.name.removesuffix(HIDDEN), len(atom.args))
        for position, kind in enumerate(self.kinds.of_arguments(atom.signature)):
            if isinstance(word := args[position], str) and kind is Kind.TOKEN:
                args[position] = self.fresh()
                yield built_in(atom, "hasword", args[position], normalize(word))
        if relation is None:
            yield RuleCall(atom, tuple(args))
        elif signature == _HASWORD and isinstance(args[1], str):
            yield built_in(atom, "hasword", args[0], normalize(args[1]))
        elif signature == TOKEN:
            yield built_in(atom, "position", args[0], self.fresh())
        elif signature == DEP:
            # Only a written label covers its subtypes, or the matches would depend on the order of the goals.
            dependent, head, label = args[:3]
            is_base = isinstance(label, str) and ":" not in label
            yield built_in(atom, "head", dependent, head)
            yield built_in(atom, "baselabel" if is_base else "label", dependent, label)
        else:
            yield FactLookup(atom, tuple(args), signature, relation)
