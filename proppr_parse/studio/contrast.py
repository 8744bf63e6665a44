"""What sets two candidates apart: the steps of their best proofs, side by side."""

from __future__ import annotations

import math
from collections import Counter

from proppr_parse.studio.explanation import Candidate, Contrast, Difference, Feature, Proof, Step

_SAME = 1e-12


def contrast(first: Candidate, second: Candidate) -> Contrast:
    winner, loser = (first, second) if first.score >= second.score else (second, first)
    won, lost = winner.proofs[0], loser.proofs[0]
    ours, theirs = _keyed_steps(won), _keyed_steps(lost)
    differences = [_difference(ours.get(key), theirs.get(key)) for key in ours | theirs]
    differences += [
        Difference("their other proofs", None, None, (winner.score / won.score) / (loser.score / lost.score)),
        Difference("how far push followed each", None, None, won.followed / lost.followed),
    ]
    telling = (each for each in differences if abs(math.log(each.ratio)) > _SAME)
    ranked = sorted(telling, key=lambda each: -abs(math.log(each.ratio)))
    return Contrast(winner.head, loser.head, winner.score / loser.score, tuple(ranked))


def _keyed_steps(proof: Proof) -> dict[tuple[str, int], Step]:
    """Keyed by predicate, so that two clauses for one goal face each other."""
    seen: Counter[str] = Counter()
    keyed = {}
    for step in proof.steps:
        seen[_predicate(step)] += 1
        keyed[_predicate(step), seen[_predicate(step)]] = step
    return keyed


def _predicate(step: Step) -> str:
    return step.goal.partition("(")[0]


def _difference(ours: Step | None, theirs: Step | None) -> Difference:
    step = ours or theirs
    assert step is not None
    ratio = (ours.chance if ours else 1.0) / (theirs.chance if theirs else 1.0)
    rule = _predicate(step) if ours and theirs else step.goal
    return Difference(rule, step.file, step.line, ratio, _only_in(ours, theirs), _only_in(theirs, ours))


def _only_in(step: Step | None, other: Step | None) -> tuple[Feature, ...]:
    # A fact's own feature is the same for every fact, and tells something only through its value.
    if step is None or (other is None and step.kind != "clause"):
        return ()
    shared = {(feature.name, feature.value) for feature in other.features} if other else set()
    own = (feature for feature in step.features if (feature.name, feature.value) not in shared)
    return tuple(sorted(own, key=lambda feature: -abs(feature.effect)))
