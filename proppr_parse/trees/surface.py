"""The written text behind a sentence's CoNLL-U rows."""

from __future__ import annotations

from collections.abc import Iterator
from typing import TYPE_CHECKING, NamedTuple

from proppr_parse.trees.escapes import unescape

if TYPE_CHECKING:
    from proppr_parse.trees.sentence import Sentence


class SurfaceToken(NamedTuple):
    """A token as written, which covers `tokens[first:stop]`: one word, or those of a multiword range."""

    form: str
    first: int
    stop: int
    misc: str
    is_range: bool


def surface_tokens(sentence: Sentence) -> Iterator[SurfaceToken]:
    ranges = {before: row for before, row in sentence.extra_rows if "-" in row[0]}
    stop = 0
    for index, token in enumerate(sentence.tokens):
        if row := ranges.get(index):
            stop = int(row[0].partition("-")[2])
            yield SurfaceToken(row[1], index, stop, row[9], True)
        elif index >= stop:
            yield SurfaceToken(
                token.form, index, index + 1, token.columns[9] if token.columns else "_", False
            )


def misc_values(misc: str) -> dict[str, str]:
    return {key: value for key, _, value in (item.partition("=") for item in misc.split("|"))}


def spaced_tokens(sentence: Sentence) -> Iterator[tuple[str, SurfaceToken, str]]:
    """Each token between the gaps that MISC gives it. Where MISC is silent, one space parts two tokens."""
    for token in surface_tokens(sentence):
        values = misc_values(token.misc)
        unspaced = values.get("SpaceAfter") == "No" or token.stop == len(sentence.tokens)
        after = unescape(values.get("SpacesAfter", "" if unspaced else " "))
        yield unescape(values.get("SpacesBefore", "")), token, after


def rebuild_text(sentence: Sentence) -> str:
    """The text of a sentence read from CoNLL-U, from FORM and MISC alone. For our output it is exact."""
    return "".join(before + token.form + after for before, token, after in spaced_tokens(sentence))


def text_and_spans(sentence: Sentence) -> tuple[str, list[tuple[int, int]]]:
    """The sentence as typed, and where each token lies in it. Words of a multiword token share its span."""
    spans = [(t.start, t.end) for t in sentence.tokens if t.start is not None and t.end is not None]
    if sentence.text is not None and len(spans) == len(sentence.tokens):
        return sentence.text, spans
    pieces: list[str] = []
    spans, end = [], 0
    for before, token, after in spaced_tokens(sentence):
        start = end + len(before)
        spans += [(start, start + len(token.form))] * (token.stop - token.first)
        pieces += (before, token.form, after)
        end = start + len(token.form) + len(after)
    return "".join(pieces), spans
