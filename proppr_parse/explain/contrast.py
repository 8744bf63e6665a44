"""What sets two candidates apart: the steps of their best proofs, side by side."""

from __future__ import annotations

import math
from collections import Counter

from proppr_parse.explain.explanation import (
    Candidate,
    Contrast,
    Feature,
    HeadOrLabel,
    Proof,
    ProofStep,
    StepDifference,
)

_SAME = 1e-12
_Steps = dict[tuple[str, int], ProofStep]


def main_contrast(
    candidates: tuple[Candidate, ...], chosen: HeadOrLabel, asked: HeadOrLabel | None
) -> Contrast | None:
    """The chosen answer against the asked one, or else against its best rival."""
    proved = {each.answer: each for each in candidates if each.proofs and each.proofs[0].score > 0}
    rival = next((each for each in proved if each != chosen), None) if asked in (None, chosen) else asked
    if rival is None or rival not in proved or chosen not in proved:
        return None
    return contrast(proved[chosen], proved[rival])


def contrast(first: Candidate, second: Candidate) -> Contrast:
    winner, loser = (first, second) if first.score >= second.score else (second, first)
    won, lost = winner.proofs[0], loser.proofs[0]
    ours, theirs = _keyed_steps(won), _keyed_steps(lost)
    lookups = [_take_own_lookups(ours, theirs), _take_own_lookups(theirs, ours)]
    differences = [_difference(ours.get(key), theirs.get(key)) for key in ours | theirs]
    differences += [_lookup_difference(*lookups)] if any(lookups) else []
    differences += [
        StepDifference(
            "their other proofs", None, None, (winner.score / won.score) / (loser.score / lost.score)
        ),
        StepDifference("how far push followed each", None, None, won.followed / lost.followed),
    ]
    telling = (each for each in differences if abs(math.log(each.ratio)) > _SAME)
    ranked = sorted(telling, key=lambda each: -abs(math.log(each.ratio)))
    return Contrast(winner.answer, loser.answer, winner.score / loser.score, tuple(ranked))


def _keyed_steps(proof: Proof) -> _Steps:
    """Keyed by predicate, so that two clauses for one goal face each other."""
    seen: Counter[str] = Counter()
    keyed = {}
    for step in proof.steps:
        seen[_predicate(step)] += 1
        keyed[_predicate(step), seen[_predicate(step)]] = step
    return keyed


def _take_own_lookups(steps: _Steps, others: _Steps) -> list[ProofStep]:
    """Remove the plain facts and tests that only this proof has. One by one, their ratios would mislead."""
    own = [key for key, step in steps.items() if key not in others and step.kind != "clause"]
    return [steps.pop(key) for key in own if all(feature.value == 1 for feature in steps[key].features)]


def _lookup_difference(ours: list[ProofStep], theirs: list[ProofStep]) -> StepDifference:
    sides = (", ".join(dict.fromkeys(map(_predicate, steps))) or "nothing" for steps in (ours, theirs))
    ratio = math.prod(step.chance for step in ours) / math.prod(step.chance for step in theirs)
    first = (ours or theirs)[0]
    return StepDifference("matching " + " against ".join(sides), first.file, first.line, ratio)


def _predicate(step: ProofStep) -> str:
    return step.goal.partition("(")[0]


def _difference(ours: ProofStep | None, theirs: ProofStep | None) -> StepDifference:
    step = ours or theirs
    assert step is not None
    ratio = (ours.chance if ours else 1.0) / (theirs.chance if theirs else 1.0)
    rule = _predicate(step) if ours and theirs else step.goal
    return StepDifference(rule, step.file, step.line, ratio, _only_in(ours, theirs), _only_in(theirs, ours))


def _only_in(step: ProofStep | None, other: ProofStep | None) -> tuple[Feature, ...]:
    if step is None:
        return ()
    shared = {(feature.name, feature.value) for feature in other.features} if other else set()
    own = (feature for feature in step.features if (feature.name, feature.value) not in shared)
    return tuple(sorted(own, key=lambda feature: -abs(feature.effect)))
