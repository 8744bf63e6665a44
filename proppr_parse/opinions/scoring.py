"""Precision, recall and F1 of triples: aspect, opinion and polarity."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

from proppr_parse.opinions.opinion import LabelledPost, Opinion, Span, occurrences, overlap


class OpinionScores(NamedTuple):
    """From 0 to 100. The overlap scores take any spans that share a character with the right ones."""

    precision: float
    recall: float
    f1: float
    overlap_precision: float
    overlap_recall: float
    overlap_f1: float
    posts: int
    gold: int
    found: int


class Mistakes(NamedTuple):
    """The labelled opinions of a post that were not found, and those found that are not labelled."""

    post: LabelledPost
    missed: list[Opinion]
    wrong: list[Opinion]


def score(posts: Sequence[LabelledPost], found: Sequence[Sequence[Opinion]]) -> OpinionScores:
    gold_count = found_count = exact = near = 0
    for post, opinions in zip(posts, found, strict=True):
        gold, ours = _by_key(post, post.opinions), _by_key(post, opinions)
        matched = len(gold.keys() & ours.keys())
        gold_count, found_count, exact = gold_count + len(gold), found_count + len(ours), exact + matched
        near += matched + _near_matches(mistakes(post, opinions))
    rates = (*_rates(exact, found_count, gold_count), *_rates(near, found_count, gold_count))
    return OpinionScores(*rates, len(posts), gold_count, found_count)


def mistakes(post: LabelledPost, found: Sequence[Opinion]) -> Mistakes:
    gold, ours = _by_key(post, post.opinions), _by_key(post, found)
    missed = [opinion for key, opinion in gold.items() if key not in ours]
    return Mistakes(post, missed, [opinion for key, opinion in ours.items() if key not in gold])


def at_least(found: Sequence[Sequence[Opinion]], confidence: float) -> list[list[Opinion]]:
    return [[each for each in opinions if (each.confidence or 0) >= confidence] for opinions in found]


def best_threshold(sets: Sequence[tuple[Sequence[LabelledPost], Sequence[Sequence[Opinion]]]]) -> float:
    """The confidence that gives the best F1 over the sets, averaged with its neighbours' as dev is small."""
    levels = [step / 40 for step in range(2, 33)]
    f1 = [sum(score(posts, at_least(found, level)).f1 for posts, found in sets) for level in levels]
    return levels[max(range(2, len(levels) - 2), key=lambda n: (sum(f1[n - 2 : n + 3]), -abs(n - 12)))]


def _by_key(post: LabelledPost, opinions: Sequence[Opinion]) -> dict[object, Opinion]:
    """Spans are compared where the labels give them all, and else words."""
    key: Callable[[Opinion], object] = (
        (lambda each: (each.aspect_span, each.opinion_span, each.polarity))
        if all(each.aspect_span and each.opinion_span for each in post.opinions)
        else (lambda each: (each.aspect, each.opinion, each.polarity))
    )
    return {key(opinion): opinion for opinion in opinions}


def _near_matches(errors: Mistakes) -> int:
    """Each labelled opinion is matched at most once."""

    def touches(span: Span | None, words: str, gold_span: Span | None) -> bool:
        places = [gold_span] if gold_span else occurrences(errors.post.text, words)
        return span is not None and any(overlap(span, place) for place in places)

    unmatched = list(errors.missed)
    for ours in errors.wrong:
        for gold in unmatched:
            if (
                ours.polarity == gold.polarity
                and touches(ours.aspect_span, gold.aspect, gold.aspect_span)
                and touches(ours.opinion_span, gold.opinion, gold.opinion_span)
            ):
                unmatched.remove(gold)
                break
    return len(errors.missed) - len(unmatched)


def _rates(right: int, found: int, gold: int) -> tuple[float, float, float]:
    return 100 * right / max(found, 1), 100 * right / max(gold, 1), 200 * right / max(found + gold, 1)
