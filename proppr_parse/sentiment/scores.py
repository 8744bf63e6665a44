"""Accuracy and macro-F1, from 0 to 100."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

from proppr_parse.sentiment.items import POLARITIES


class Scores(NamedTuple):
    """`f1` has each polarity that is in the labels or the predictions, and `macro_f1` is their mean."""

    accuracy: float
    macro_f1: float
    f1: dict[str, float]
    items: int


def score(gold: Sequence[str | None], predicted: Sequence[str]) -> Scores:
    right = Counter(guess for label, guess in zip(gold, predicted, strict=True) if label == guess)
    named = Counter([*gold, *predicted])
    f1 = {polarity: 200 * right[polarity] / named[polarity] for polarity in POLARITIES if named[polarity]}
    return Scores(100 * right.total() / len(gold), sum(f1.values()) / len(f1), f1, len(gold))
