"""A model's strongest features by name, each with the rule that makes it."""

from __future__ import annotations

from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.weights import Weights, decode_names
from proppr_parse.logic.ablation import clauses_named, rule_name
from proppr_parse.logic.loader import program_from_sources
from proppr_parse.logic.syntax import Atom, Clause, Program, Signature, positive_goals
from proppr_parse.logic.values import FeatureName, format_atom
from proppr_parse.parser.model import Model
from proppr_parse.support.checks import require_choice
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.text.normalize import normalize

SIGNS = ("both", "for", "against")
_DECODED_AT_ONCE = 4096


@dataclass(frozen=True)
class LearnedFeature:
    """A positive `weight` speaks for the proofs that have it. `query` is the pass that learned it."""

    name: str
    weight: float
    query: str
    template: str
    rule: str
    file: str
    line: int


class _FeatureSource(NamedTuple):
    template: Atom
    clause: Clause


def strongest_features(
    model: Model,
    count: int | None = 20,
    *,
    query: str = "edge",
    rules: Sequence[str] = (),
    templates: Sequence[str] = (),
    values: Sequence[str] = (),
    sign: str = "both",
) -> list[LearnedFeature]:
    """Largest weights first, whatever their sign.

    A feature must come from one of `rules` or what they call, have one of the names `templates`,
    and have all the `values` among its arguments.
    """
    require_choice("the pass", query, model.weights)
    require_choice("the sign", sign, SIGNS)
    program, weights = program_from_sources(model.sources), model.weights[query]
    makers = _makers(program, query, rules, templates)
    kept = {"both": weights.values != 0, "for": weights.values > 0, "against": weights.values < 0}[sign]
    kept &= np.isin(weights.names[:, 1], [weights.symbols.get(name, -1) for name, _ in makers])
    wanted = [{value, normalize(value)} for value in values]
    found = (
        LearnedFeature(
            format_atom(name),
            weight,
            query,
            str(maker.template),
            rule_name(program, maker.clause),
            *maker.template.place[:2],
        )
        for name, weight in _by_strength(weights.select(kept))
        if all(spellings.intersection(name[1:]) for spellings in wanted)
        and (maker := _maker_of(name, makers.get(Signature(name[0], len(name) - 1), ())))
    )
    return list(islice(found, count))


def _makers(
    program: Program, query: str, rules: Sequence[str], templates: Sequence[str]
) -> dict[Signature, list[_FeatureSource]]:
    clauses = _with_callees(program, clauses_named(program, query))
    if rules:
        clauses &= _with_callees(program, [c for rule in rules for c in clauses_named(program, rule)])
    known = {"clause", *(template.name for template in program.templates())}
    for name in templates:
        if name not in known:
            raise InputError(f"the model's rules have no feature {name}{did_you_mean(name, known)}")
    makers: dict[Signature, list[_FeatureSource]] = {}
    for clause in filter(clauses.__contains__, program.clauses):
        head = clause.head
        default = Atom("clause", (head.name, str(len(head.args)), str(program.ordinals[clause])), head.place)
        for template in [each for group in clause.features for each in group.templates] or [default]:
            if not templates or template.name in templates:
                makers.setdefault(template.signature, []).append(_FeatureSource(template, clause))
    return makers


def _with_callees(program: Program, clauses: list[Clause]) -> set[Clause]:
    called = {goal.signature for clause in clauses for goal in positive_goals(clause.body)}
    called = called.union(*map(program.walk.reachable, called))
    return {*clauses, *(clause for name in called for clause in program.definitions.get(name, ()))}


def _maker_of(name: FeatureName, makers: Iterable[_FeatureSource]) -> _FeatureSource | None:
    for maker in makers:
        pairs = zip(maker.template.args, name[1:], strict=True)
        if all(term == value for term, value in pairs if isinstance(term, str)):
            return maker
    return None


def _by_strength(weights: Weights) -> Iterator[tuple[FeatureName, float]]:
    order = np.argsort(-np.abs(weights.values), kind="stable")
    for first in range(0, len(order), _DECODED_AT_ONCE):
        rows = order[first : first + _DECODED_AT_ONCE]
        yield from zip(
            decode_names(weights.names[rows], weights.symbols), weights.values[rows].tolist(), strict=True
        )
