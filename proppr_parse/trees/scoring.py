"""How well predicted words, tags and trees match the gold ones."""

from __future__ import annotations

from collections.abc import Iterable
from dataclasses import dataclass

from proppr_parse.support.errors import InputError
from proppr_parse.trees.alignment import WordSpans, align
from proppr_parse.trees.sentence import Sentence, Token


@dataclass(frozen=True, slots=True)
class Scores:
    """F1 from 0 to 100, which is accuracy when the words agree. `tokens` counts the gold words."""

    uas: float
    words: float
    tags: float
    tokens: int
    las: float | None = None


PLAIN_LABELS = frozenset({"_", "root", "dep", "punct"})


def is_labelled(trees: Iterable[Sentence]) -> bool:
    """Whether any arc has a label that a parser without `relation` rules would not give."""
    return any(token.deprel not in PLAIN_LABELS for tree in trees for token in tree.tokens)


def same_label(one: str, other: str) -> bool:
    """Subtypes are not scored, so `nsubj:pass` is `nsubj`."""
    return one.partition(":")[0] == other.partition(":")[0]


def score(gold: Iterable[Sentence], predicted: Iterable[Sentence]) -> Scores:
    """Score every word, punctuation too. The two sides may split the text into other words and sentences."""
    truth, guess = WordSpans(gold), WordSpans(predicted)
    if not truth.words:
        raise InputError("there are no gold sentences to score against")
    gold_index = align(truth, guess)

    tagged = attached = labelled = 0
    for predicted_index, index in gold_index.items():
        expected, found = truth.words[index], guess.words[predicted_index]
        tagged += _same_tag(expected.token, found.token)
        if expected.head == (None if found.head is None else gold_index.get(found.head, -1)):
            attached += 1
            labelled += same_label(expected.token.deprel, found.token.deprel)

    def f1(correct: int) -> float:
        return 200 * correct / (len(truth.words) + len(guess.words))

    has_labels = any(word.token.deprel != "_" for word in truth.words)
    return Scores(
        uas=f1(attached),
        words=f1(len(gold_index)),
        tags=f1(tagged),
        tokens=len(truth.words),
        las=f1(labelled) if has_labels else None,
    )


def _same_tag(gold: Token, found: Token) -> bool:
    """A tagger that gives only universal tags is held to the gold UPOS."""
    return found.tag == gold.tag or found.tag == found.upos == gold.upos != "_"
