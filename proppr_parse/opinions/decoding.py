"""From the rules' judgement of each pair to a post's opinions."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from proppr_parse.engine.weights import Weights
from proppr_parse.opinions.facts import SpanFacts
from proppr_parse.opinions.opinion import POLARITIES, Opinion
from proppr_parse.opinions.passes import Judged, OpinionPasses


def confidences(judged: Judged) -> np.ndarray:
    """That a pair is an opinion and has its likeliest polarity."""
    return (judged.verdicts * judged.polarities.max(axis=1)).round(3)


def chosen_pairs(facts: SpanFacts, judged: Judged, threshold: float) -> list[int]:
    """The surest first. Two opinions may share a span, but a span may not cut across one already taken."""
    scores, spans, chosen = confidences(judged), facts.spans.tolist(), []
    owners = np.full(len(facts.text), -1)  # of each character: twice its span, plus 1 in an opinion
    for row in np.lexsort((-scores, ~judged.forced)).tolist():
        if scores[row] < threshold or not scores[row]:
            break
        claims = [
            (slice(*spans[span]), 2 * span + role) for role, span in enumerate(judged.pairs[row].tolist())
        ]
        if judged.forced[row] or all(set(owners[place].tolist()) <= {-1, claim} for place, claim in claims):
            chosen.append(row)
            for place, claim in claims:
                owners[place] = claim
    return chosen


def find_opinions(
    texts: Sequence[str],
    facts: SpanFacts,
    passes: OpinionPasses,
    weights: Mapping[str, Weights],
    threshold: float,
) -> list[list[Opinion]]:
    """Those of each post, in the order of its text."""
    judged = passes.judge(facts, weights)
    rows, scores = sorted(chosen_pairs(facts, judged, threshold)), confidences(judged).tolist()
    products = passes.products(facts, np.unique(judged.pairs[rows, 0]), weights)
    listed = facts.proposals.aspects
    found: list[list[Opinion]] = [[] for _ in texts]
    for row in rows:
        aspect, opinion = judged.pairs[row].tolist()
        post, span = facts.post_of(aspect), facts.offsets(aspect)
        found[post].append(
            Opinion.at(
                texts[post],
                span,
                facts.offsets(opinion),
                POLARITIES[judged.polarities[row].argmax()],
                facts.offsets(products[aspect]) if aspect in products else None,
                confidence=scores[row],
                aspect_group=listed.name_of(texts[post][slice(*span)]) if listed else None,
                quoted=facts.proposals.is_quoted(facts.spans[opinion, 0]),
            )
        )
    return found
