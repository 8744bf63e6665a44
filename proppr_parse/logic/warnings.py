"""What is allowed in a program, but is probably not what its author meant."""

from __future__ import annotations

from collections import Counter
from collections.abc import Collection, Hashable, Iterable, Iterator, Sequence
from typing import NamedTuple

from proppr_parse.logic.relations import Gap, Relations
from proppr_parse.logic.syntax import (
    Atom,
    Clause,
    Either,
    Place,
    Program,
    Signature,
    Term,
    plain_goals,
    variables_of,
)
from proppr_parse.support.errors import InputError, did_you_mean

# docs/workbench.md describes each. Those in the last row need a treebank.
NAMES = (
    *("single-use-variable", "unreachable-rule", "duplicate-clause", "duplicate-goal", "shared-feature"),
    *("no-base-case", "left-recursion", "multiplying-goals", "impossible-value", "hidden-token"),
    "unknown-waiver",
    *("unknown-tag", "never-fires", "cut-short", "dev-overlap"),
)


class RuleWarning(NamedTuple):
    name: str
    place: Place
    cause: str

    @classmethod
    def of_fault(cls, name: str, fault: InputError, cause: str) -> RuleWarning:
        return cls(name, Place(fault.file or "", fault.line or 1, fault.column or 1), cause)

    def __str__(self) -> str:
        return f"{self.place}:{self.place.column}: warning: {self.cause} [{self.name}]"


def find_warnings(
    program: Program, relations: Relations, queries: Collection[Signature] = ()
) -> Iterator[RuleWarning]:
    """For a program without faults. Without `queries`, any predicate may be asked, so none is unreachable."""
    for clause in program.clauses:
        yield from _single_uses(clause)
        yield from _duplicate_goals(clause)
        yield from _impossible_values(clause, relations)
        yield from _multiplying_goals(clause)
    yield from _duplicate_clauses(program)
    yield from _shared_features(program)
    yield from _endless_recursion(program, relations)
    if queries:
        yield from _unreachable(program, queries)


def _single_uses(clause: Clause) -> Iterator[RuleWarning]:
    """The body and each group of features have variables of their own, and share only the head's."""
    in_head = variables_of([clause.head])
    scopes = [variables_of(plain_goals(clause.body))]
    scopes += [variables_of([*group.templates, *plain_goals(group.generator)]) for group in clause.features]
    everywhere = Counter([*in_head, *(variable for scope in scopes for variable in scope)])
    lone = [variable for variable in in_head if everywhere[variable] == 1]
    for scope in scopes:
        lone += [
            variable for variable, uses in Counter(scope).items() if uses == 1 and variable not in in_head
        ]
    for variable in lone:
        if variable.name.startswith("_"):
            continue
        if everywhere[variable] > 1:
            advice = "the body and each generator share only the variables of the head"
        elif variable not in in_head and len(variable.name) > 1 and variable.name.isupper():
            advice = f"write '{variable}' for the constant, or _ for any value"
        else:
            advice = "write _ if any value will do"
        cause = f"{variable} is used only once here; {advice}"
        yield RuleWarning("single-use-variable", variable.place or clause.head.place, cause)


def _duplicate_goals(clause: Clause) -> Iterator[RuleWarning]:
    lists = [clause.body, *(part for group in clause.features for part in (group.templates, group.generator))]
    for atoms in lists:
        first: dict[Hashable, Atom] = {}
        for atom in atoms:
            if isinstance(atom, Either):
                lists += atom.branches
            elif first.setdefault((atom.signature, atom.terms, atom.negated), atom) is not atom:
                yield RuleWarning("duplicate-goal", atom.place, f"{atom} is in this list twice")


def _impossible_values(clause: Clause, relations: Relations) -> Iterator[RuleWarning]:
    for goal in clause.goals:
        relation = relations.get(goal.signature)
        if isinstance(relation, Gap) and len(goal.args) == 3 and isinstance(value := goal.args[2], str):
            possible = set(filter(None, (*relation.values, relation.to_anchor)))
            if value not in possible:
                cause = f"{goal.signature} never gives {value}{did_you_mean(value, sorted(possible))}"
                yield RuleWarning("impossible-value", goal.place, cause)


def _multiplying_goals(clause: Clause) -> Iterator[RuleWarning]:
    """Goals of a generator that share no variable with the head, nor with the goals before them."""
    for group in clause.features:
        known, loose = set(variables_of([clause.head])), []
        for goal in (goal for goal in group.generator if not goal.negated):
            variables = variables_of([goal])
            if variables and known.isdisjoint(variables) and goal.name != "eq":
                loose.append(goal)
            known.update(variables)
        if len(loose) > 1:
            cause = f"neither {loose[0]} nor {loose[1]} shares a variable with the head or an earlier goal, "
            yield RuleWarning("multiplying-goals", loose[1].place, cause + "so all their pairs are tried")


def _duplicate_clauses(program: Program) -> Iterator[RuleWarning]:
    first: dict[Hashable, Clause] = {}
    for clause in program.clauses:
        if (original := first.setdefault(_pattern(clause), clause)) is not clause:
            cause = f"this clause repeats the one at {original.head.place}, so its proofs count twice"
            yield RuleWarning("duplicate-clause", clause.head.place, cause)


def _pattern(clause: Clause) -> Hashable:
    """Equal for clauses that differ only in the names of their variables."""
    numbers: dict[Term, int] = {}

    def pattern(atoms: Iterable[Atom]) -> Hashable:
        return tuple(
            (
                atom.signature,
                atom.negated,
                isinstance(atom, Either) and tuple(map(pattern, atom.branches)),
                *(
                    term if isinstance(term, str) else numbers.setdefault(term, len(numbers))
                    for term in atom.terms
                ),
            )
            for atom in atoms
        )

    parts = (part for group in clause.features for part in (group.templates, group.generator))
    return tuple(map(pattern, ([clause.head], clause.body, *parts)))


def _shared_features(program: Program) -> Iterator[RuleWarning]:
    """One name for features of different things, such as the dependent's tag and the head's."""
    first: dict[Hashable, tuple[Atom, Hashable]] = {}
    ways: dict[Hashable, int] = {}
    for clause in program.clauses:
        for group in clause.features:
            origins = _origins(clause.head, group.generator, ways)
            for template in group.templates:
                if any(variable in clause.head.args for variable in variables_of([template])):
                    continue  # only the caller knows what these are
                constants = tuple(term if isinstance(term, str) else None for term in template.args)
                meaning = tuple(_origin(term, origins) for term in template.args)
                other, other_meaning = first.setdefault((template.name, constants), (template, meaning))
                if meaning != other_meaning:
                    cause = f"{template} shares its weights with {other} at {other.place}, "
                    yield RuleWarning("shared-feature", template.place, cause + "which has other values")


def _origins(head: Atom, generator: Sequence[Atom], ways: dict[Hashable, int]) -> dict[Term, int]:
    """How a generator finds each value, whatever its variables are called, as a number in `ways`."""
    origins: dict[Term, int] = {}
    for position, term in enumerate(head.args):
        origins.setdefault(term, ways.setdefault(position, len(ways)))
    for goal in (goal for goal in generator if not goal.negated):
        inputs = [_origin(term, origins) for term in goal.terms]
        lookup = ways.setdefault((goal.signature, *inputs), len(ways))
        for position, term in enumerate(goal.terms):
            origins.setdefault(term, ways.setdefault((lookup, position), len(ways)))
    return origins


def _origin(term: Term, origins: dict[Term, int]) -> Hashable:
    return term if isinstance(term, str) else origins.get(term)


def _endless_recursion(program: Program, relations: Relations) -> Iterator[RuleWarning]:
    unproved = program.recursive - set(relations)
    while provable := {
        signature
        for signature in unproved
        for clause in program.definitions[signature]
        if not _needs_any(clause.body, unproved)
    }:
        unproved -= provable
    # Left recursion does no harm in a predicate that is only negated or used in generators.
    called = {callee for signature, callees in program.callees.items() for callee in callees - {signature}}
    walked = {
        callee for signature, callees in program.walk.callees.items() for callee in callees - {signature}
    }
    for signature in program.recursive - set(relations):
        clauses = program.definitions[signature]
        if signature in unproved:
            cause = f"{signature} can never be proved: each of its clauses needs a recursion that has no end"
            yield RuleWarning("no-base-case", clauses[0].head.place, cause)
            continue
        for clause in clauses if signature in walked or signature not in called else ():
            if len(clause.body) > 1 and clause.body[0].signature == signature:
                cause = f"{signature} starts by calling itself, which piles up goals; start with a fact"
                yield RuleWarning("left-recursion", clause.body[0].place, cause)


def _needs_any(goals: Iterable[Atom], predicates: set[Signature]) -> bool:
    return any(
        all(_needs_any(branch, predicates) for branch in goal.branches)
        if isinstance(goal, Either)
        else goal.signature in predicates
        for goal in goals
        if not goal.negated
    )


def _unreachable(program: Program, queries: Collection[Signature]) -> Iterator[RuleWarning]:
    """Names only the tops of what is unused: calling those would reach the rest."""
    unused = set(program.definitions).difference(queries, *map(program.reachable, queries))
    called = {signature: program.reachable(signature) for signature in unused}
    for signature in unused:
        if all(other in called[signature] for other in unused if signature in called[other]):
            askers = " or ".join(sorted({query.name for query in queries if query in program.definitions}))
            cause = f"no proof of {askers} calls {signature}"
            yield RuleWarning("unreachable-rule", program.definitions[signature][0].head.place, cause)
