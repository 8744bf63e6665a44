"""Where marks and spaces stand among the words of a post, and the clauses and sentences that they part."""

from __future__ import annotations

import unicodedata
from functools import lru_cache
from itertools import pairwise
from typing import NamedTuple

from proppr_parse.text.kinds import WORD_KINDS
from proppr_parse.text.punctuation import opens_phrase
from proppr_parse.text.splitting import FINAL_MARKS, LINE_BREAKS
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.surface import spaced_tokens

# Weakest first. Of several marks between two words, the strongest counts.
MARKS = ("none", "space", "other", "bracket", "topic", "pause", "link", "face", "comma", "stop", "repost")
_NONE, _SPACE, _OTHER, _BRACKET, _TOPIC, _PAUSE, _LINK, _FACE, _COMMA, _STOP, _REPOST = range(len(MARKS))

_MARK_OF_KIND = {"repost": _REPOST, "url": _LINK, "topic": _TOPIC, "symbol": _OTHER}
_MARK_OF_KIND |= dict.fromkeys(("emoticon", "emoji", "kaomoji"), _FACE)
_COMMAS = frozenset("，,；;：:～~—")


class Boundary(NamedTuple):
    """What surrounds a token. `before` and `after` index `MARKS`; clauses and sentences count from 0."""

    before: int
    after: int
    spaced: bool
    clause: int
    sentence: int


def find_boundaries(sentence: Sentence) -> list[Boundary]:
    """One for each token. A mark belongs to the clause that it ends, unless it opens the next."""
    tokens, gaps = sentence.tokens, _gaps_before(sentence)
    words = [index for index, token in enumerate(tokens) if token.kind in WORD_KINDS]
    rows: list[list[int]] = []
    open_marks: set[str] = set()
    clause = number = 0
    for left, right in pairwise([-1, *words, len(tokens)]):
        is_inner = left >= 0 and right < len(tokens)
        if is_inner and right == left + 1 and not gaps[right]:
            rows.append([_NONE, _NONE, False, clause, number])
            continue
        space, between = "".join(gaps[left + 1 : right + 1]), tokens[left + 1 : right]
        of_space = _NONE if not space else _SPACE if LINE_BREAKS.isdisjoint(space) else _STOP
        marks = [_mark_of(token.form, token.kind) for token in between]
        mark = max([of_space, *marks])
        # Chinese has no spaces between its words, so a writer who leaves one means a pause.
        ends_clause = is_inner and (
            mark >= _LINK or (mark == _SPACE and tokens[left].kind == tokens[right].kind == "word")
        )
        if left >= 0:
            rows[left][1] = mark
        following = clause + ends_clause, number + (is_inner and mark >= _STOP)
        strongest = left + 1 + marks.index(mark) if mark in marks else left
        for index, token in enumerate(between, left + 1):
            if opens_phrase(token, open_marks) and index >= strongest:
                clause, number = following
            rows.append([mark, mark, bool(gaps[index]), clause, number])
        clause, number = following
        if right < len(tokens):
            rows.append([mark, _NONE, bool(gaps[right]), clause, number])
    return list(map(Boundary._make, rows))


def _gaps_before(sentence: Sentence) -> list[str]:
    """The whitespace before each token. Where it parts all tokens, they came cut, and it means nothing."""
    tokens, text = sentence.tokens, sentence.text
    gaps = [""] * len(tokens)
    if text is not None and all(token.start is not None for token in tokens):
        gaps[1:] = [text[left.end : right.start] for left, right in pairwise(tokens)]
    elif all(token.columns for token in tokens):
        for _, written, after in spaced_tokens(sentence):
            if written.stop < len(tokens):
                gaps[written.stop] = after
    if all(gaps[1:]):
        return [""] * len(tokens)
    return [gap if gap and any(map(str.isspace, gap)) else "" for gap in gaps]


@lru_cache(maxsize=2**12)
def _mark_of(form: str, kind: str) -> int:
    if kind != "punct":
        return _MARK_OF_KIND[kind]
    first = form[0]
    if first in FINAL_MARKS or first in ".．":
        return _STOP
    if first in _COMMAS:
        return _COMMA
    if first in "\"'＂" or unicodedata.category(first) in ("Ps", "Pe", "Pi", "Pf"):
        return _BRACKET
    return _PAUSE if first == "、" else _OTHER
