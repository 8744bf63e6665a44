"""Split a tokenized post into sentences."""

from __future__ import annotations

import unicodedata
from dataclasses import replace
from itertools import pairwise

from proppr_parse.text.kinds import WORD_KINDS
from proppr_parse.trees.sentence import Sentence, Token

_FINAL_MARKS = frozenset("。｡！？!?…")
_LINE_BREAKS = frozenset("\n\r\x85\u2028\u2029")
_LONGEST_TOPIC = 200  # tokens


def split_sentences(sentence: Sentence) -> list[Sentence]:
    """The sentences of a post that is not parsed yet. Their texts add up to the post's.

    A post of one sentence is returned as it is; otherwise the ids get `-1`, `-2` and so on.
    """
    firsts = _first_tokens(sentence)
    if len(firsts) == 1:
        return [sentence]
    tokens, text = sentence.tokens, sentence.text
    pieces = []
    for number, (first, stop) in enumerate(pairwise([*firsts, len(tokens)]), 1):
        start = (tokens[first].start or 0) if first else 0
        end = tokens[stop].start if stop < len(tokens) else None
        pieces.append(
            replace(
                sentence,
                tokens=[_moved(token, start) for token in tokens[first:stop]],
                text=None if text is None or tokens[first].start is None else text[start:end],
                id=None if sentence.id is None else f"{sentence.id}-{number}",
            )
        )
    return pieces


def _first_tokens(sentence: Sentence) -> list[int]:
    """Where sentences start. Each holds a word, and keeps the closing marks and emoji that trail it."""
    tokens, text = sentence.tokens, sentence.text or ""
    last_word = max((index for index, token in enumerate(tokens) if token.kind in WORD_KINDS), default=-1)
    topic_ends = _topic_ends(tokens)
    firsts = [0]
    has_word = ended = quoted = False
    topic_end = -1
    for index, token in enumerate(tokens[: last_word + 1]):
        gap = text[tokens[index - 1].end : token.start] if index and token.start is not None else ""
        ended = ended or token.kind == "repost" or not _LINE_BREAKS.isdisjoint(gap)
        quoted ^= token.form == '"'
        opens = index in topic_ends or (quoted and token.form == '"') or _can_start(token)
        if has_word and ended and opens and index > topic_end:
            firsts.append(index)
            has_word = False
        topic_end = topic_ends.get(index, topic_end)
        if token.kind in WORD_KINDS:
            has_word, ended = True, False
        elif index > topic_end and _is_final(token, text):
            ended = True
    return firsts


def _topic_ends(tokens: list[Token]) -> dict[int, int]:
    """A stray mark must not make the rest of a long post one topic."""
    ends, opening = {}, None
    for index, token in enumerate(tokens):
        if token.kind != "topic":
            continue
        if opening is not None and index - opening <= _LONGEST_TOPIC:
            ends[opening], opening = index, None
        else:
            opening = index
    return ends


def _can_start(token: Token) -> bool:
    if token.kind == "punct":
        return unicodedata.category(token.form[0]) in ("Ps", "Pi")
    return token.kind in WORD_KINDS or token.kind == "repost"


def _is_final(token: Token, text: str) -> bool:
    if token.form == ".":
        return token.end is None or text[token.end : token.end + 1].isspace()
    return token.kind == "punct" and token.form[0] in _FINAL_MARKS


def _moved(token: Token, origin: int) -> Token:
    if token.start is None or token.end is None:
        return replace(token)
    return replace(token, start=token.start - origin, end=token.end - origin)
