"""Pairing the words of two analyses of one text, by the method of the CoNLL 2018 shared task."""

from __future__ import annotations

import unicodedata
from bisect import bisect_right
from collections.abc import Iterable, Iterator
from typing import NamedTuple

from proppr_parse.support.errors import InputError
from proppr_parse.trees.sentence import Sentence, Token
from proppr_parse.trees.surface import surface_tokens


class WordSpan(NamedTuple):
    """A word's span in the whole text. The words of a multiword token all have that token's span."""

    start: int
    end: int
    in_range: bool
    head: int | None  # an index among all the words; None for a root
    token: Token
    sentence: Sentence


class WordSpans:
    """The words of many sentences, over their text with the gaps taken out."""

    def __init__(self, sentences: Iterable[Sentence]) -> None:
        self.words: list[WordSpan] = []
        pieces, end = [], 0
        for sentence in sentences:
            heads = [len(self.words) + head - 1 if head else None for head in sentence.checked_heads()]
            for written in surface_tokens(sentence):
                pieces.append(visible_part(written.form))
                start, end = end, end + len(pieces[-1])
                self.words += (
                    WordSpan(start, end, written.is_range, heads[index], sentence.tokens[index], sentence)
                    for index in range(written.first, written.stop)
                )
        self.text = "".join(pieces)

    def place(self, offset: int) -> tuple[str | None, int | None]:
        """The file and line of the word at `offset`, or of the last word."""
        if not self.words:
            return None, None
        word = self.words[
            min(bisect_right(self.words, offset, key=lambda word: word.end), len(self.words) - 1)
        ]
        return word.sentence.file, word.token.line or word.sentence.line


def visible_part(form: str) -> str:
    """Tools differ on whether spaces and zero-width characters belong to a word or to the gap beside it."""
    if form.isprintable():
        return form.replace(" ", "")
    return "".join(c for c in form if not c.isspace() and unicodedata.category(c) not in ("Cc", "Cf"))


def align(gold: WordSpans, predicted: WordSpans) -> dict[int, int]:
    """For each predicted word that is also a gold word, the index of that gold word."""
    _require_same_text(gold, predicted)
    return {p: g for g, p in _pairs(gold.words, predicted.words)}


def _require_same_text(gold: WordSpans, predicted: WordSpans) -> None:
    if gold.text == predicted.text:
        return
    differences = (i for i, (a, b) in enumerate(zip(gold.text, predicted.text, strict=False)) if a != b)
    offset = next(differences, min(len(gold.text), len(predicted.text)))
    ours, theirs = (
        f"has {text[offset : offset + 15]!r}" if offset < len(text) else "ends"
        for text in (predicted.text, gold.text)
    )
    gold_place = ":".join(str(part) for part in gold.place(offset) if part is not None) or "the gold text"
    raise InputError(f"the texts differ: this {ours} where {gold_place} {theirs}", *predicted.place(offset))


def _pairs(gold: list[WordSpan], predicted: list[WordSpan]) -> Iterator[tuple[int, int]]:
    g = p = 0
    while g < len(gold) and p < len(predicted):
        left, right = gold[g], predicted[p]
        if left.in_range or right.in_range:
            gold_run, predicted_run = _runs_around_range(gold, predicted, g, p)
            yield from _common_forms(gold, predicted, gold_run, predicted_run)
            g, p = gold_run.stop, predicted_run.stop
        elif (left.start, left.end) == (right.start, right.end):
            yield g, p
            g, p = g + 1, p + 1
        elif left.start <= right.start < right.end:
            g += 1
        else:
            p += 1


def _runs_around_range(
    gold: list[WordSpan], predicted: list[WordSpan], g: int, p: int
) -> tuple[range, range]:
    """The shortest runs of words that hold the multiword token at hand and every one that overlaps it."""
    sides, firsts = (gold, predicted), [g, p]
    leader = 0 if gold[g].in_range else 1
    opening, facing = sides[leader][firsts[leader]], sides[1 - leader][firsts[1 - leader]]
    if not facing.in_range and facing.start < opening.start:
        firsts[1 - leader] += 1
    stops, end = firsts.copy(), opening.end
    while True:
        waiting = [(sides[side][stops[side]], side) for side in (0, 1) if stops[side] < len(sides[side])]
        if not any(
            word is opening or (word.start < end if word.in_range else word.end <= end) for word, _ in waiting
        ):
            return range(firsts[0], stops[0]), range(firsts[1], stops[1])
        word, side = min(waiting, key=lambda entry: entry[0].start)
        stops[side] += 1
        if word.in_range:
            end = max(end, word.end)


def _common_forms(
    gold: list[WordSpan], predicted: list[WordSpan], gold_run: range, predicted_run: range
) -> Iterator[tuple[int, int]]:
    """A longest common subsequence of the two runs' forms, whatever their case."""
    left = [_comparable(gold[index]) for index in gold_run]
    right = [_comparable(predicted[index]) for index in predicted_run]
    longest = [[0] * (len(right) + 1) for _ in range(len(left) + 1)]
    for i in reversed(range(len(left))):
        for j in reversed(range(len(right))):
            same = left[i] == right[j]
            longest[i][j] = longest[i + 1][j + 1] + 1 if same else max(longest[i + 1][j], longest[i][j + 1])
    i = j = 0
    while i < len(left) and j < len(right):
        if left[i] == right[j]:
            yield gold_run[i], predicted_run[j]
            i, j = i + 1, j + 1
        elif longest[i][j] == longest[i + 1][j]:
            i += 1
        else:
            j += 1


def _comparable(word: WordSpan) -> str:
    return (word.token.form if word.in_range else visible_part(word.token.form)).lower()
