"""The names, numbers and headings that the terminal and the page share."""

from __future__ import annotations

import math

from proppr_parse.explain.explanation import (
    Candidate,
    Contrast,
    Explanation,
    Feature,
    HeadOrLabel,
    StepDifference,
)
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.svg import printable


def token_name(sentence: Sentence, number: int) -> str:
    return f"{number}:{printable(sentence.tokens[number - 1].form)}" if number else "ROOT"


def answer_name(sentence: Sentence, answer: HeadOrLabel) -> str:
    return printable(answer) if isinstance(answer, str) else token_name(sentence, answer)


def score_text(score: float) -> str:
    return f"{score:.4f}" if score >= 0.0001 or not score else f"{score:.0e}"


def times(ratio: float) -> str:
    """How many times the larger of two numbers is the smaller."""
    ratio = max(ratio, 1 / ratio)
    return f"{ratio:.2f}" if ratio < 10 else f"{ratio:,.0f}" if ratio < 1e6 else f"{ratio:.0e}"


def weight_text(feature: Feature) -> str:
    return f"{feature.weight:+.3f}" + ("" if feature.value == 1 else f" * {feature.value:.3g}")


def headline(explanation: Explanation) -> str:
    sentence, token = explanation.sentence, explanation.token
    arc = f"depends on {token_name(sentence, explanation.head)}" if explanation.head else "is the root"
    score = sentence.tokens[token - 1].confidence
    label = printable(explanation.label or "")
    if explanation.is_about_label:
        score = next((each.score for each in explanation.candidates if each.label == explanation.label), None)
        arc = f"has the label {label} under {token_name(sentence, explanation.head)}"
    elif label and explanation.head:
        arc += f" ({label})"
    scored = "" if score is None else f", with score {score_text(score)}"
    return f"{'In the draft, ' * (explanation.query == 'draft')}{token_name(sentence, token)} {arc}{scored}"


def contrast_heading(sentence: Sentence, contrast: Contrast) -> str:
    winner, loser = answer_name(sentence, contrast.winner), answer_name(sentence, contrast.loser)
    if math.isclose(contrast.ratio, 1):
        return f"{winner} and {loser} score the same"
    return f"Why {winner} scores {times(contrast.ratio)} times as much as {loser}"


def failure_heading(explanation: Explanation) -> str:
    doubted = explanation.chosen_answer if explanation.asked_answer is None else explanation.asked_answer
    return f"No proof for {answer_name(explanation.sentence, doubted)}. The goals that failed, furthest first"


def favoured(contrast: Contrast, difference: StepDifference) -> HeadOrLabel:
    return contrast.winner if difference.ratio > 1 else contrast.loser


def remainder(contrast: Contrast, shown: int) -> StepDifference | None:
    """All differences after the first few, as one."""
    rest = contrast.differences[shown:]
    return StepDifference(f"{len(rest)} more", None, None, math.prod(d.ratio for d in rest)) if rest else None


def roles(explanation: Explanation, candidate: Candidate) -> list[str]:
    holds = {
        "chosen": candidate.answer == explanation.chosen_answer,
        "asked": candidate.answer == explanation.asked_answer,
        "ruled out": not candidate.allowed,
    }
    return [role for role in holds if holds[role]]


def leading_candidates(explanation: Explanation, count: int) -> list[Candidate]:
    """The best few, and the chosen and the asked one wherever they rank."""
    wanted = (explanation.chosen_answer, explanation.asked_answer)
    return [each for rank, each in enumerate(explanation.candidates) if rank < count or each.answer in wanted]
