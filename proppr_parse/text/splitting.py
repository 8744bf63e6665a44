"""Split a tokenized post into sentences."""

from __future__ import annotations

import re
import unicodedata
from dataclasses import replace
from itertools import pairwise

from proppr_parse.text.kinds import WORD_KINDS
from proppr_parse.trees.sentence import Sentence, Token

FINAL_MARKS = frozenset("。｡！？!?…")
LINE_BREAKS = frozenset("\n\r\x85\u2028\u2029")
_LONGEST_ENCLOSED = 200  # tokens
_CLOSING_MARKS = dict(zip('（(【[〔《〈“‘「『"', '）)】]〕》〉”’」』"', strict=True))
_QUOTES = frozenset('“‘「『"')
_BEFORE_SPEECH = (*"：:，,说道问喊答", "——", "said", "says")
_CONTINUING = frozenset("，,、；;：:的地")
_LIST_NUMBER = re.compile(r"\d{1,2}|[A-Za-z]|[一二三四五六七八九十]")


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
                starts_post=sentence.starts_post and not first,
                ends_post=sentence.ends_post and stop == len(tokens),
            )
        )
    return pieces


def _first_tokens(sentence: Sentence) -> list[int]:
    """Where sentences start. Each holds a word, and keeps the closing marks and emoji that trail it."""
    tokens, text = sentence.tokens, sentence.text or ""
    last_word = max((index for index, token in enumerate(tokens) if token.kind in WORD_KINDS), default=-1)
    breaks = _hard_breaks(tokens, text)
    topic_ends, closers = _topic_ends(tokens), _closers(tokens, breaks)
    firsts = [0]
    has_word = ended = False
    kept_to = -1
    for index, token in enumerate(tokens[: last_word + 1]):
        ended = ended or index in breaks
        opens = index in topic_ends or index in closers or _can_start(token)
        if has_word and ended and opens and index > kept_to:
            firsts.append(index)
            has_word = False
        if index in closers and index > kept_to and index - firsts[-1] < _LONGEST_ENCLOSED:
            # The last mark of what is a sentence in itself does end one.
            stands_alone = _stands_alone(tokens, index, closers[index], has_word)
            kept_to = _last_word(tokens, index, closers[index]) if stands_alone else closers[index]
        kept_to = max(kept_to, topic_ends.get(index, -1))
        if token.kind in WORD_KINDS:
            has_word, ended = True, False
        elif index > kept_to and _is_final(token, text) and not _ends_list_number(tokens, index, breaks):
            ended = True
    return firsts


def _hard_breaks(tokens: list[Token], text: str) -> set[int]:
    """The tokens that start a line or a repost."""
    return {
        index
        for index, (previous, token) in enumerate(pairwise(tokens), 1)
        if token.kind == "repost"
        or (token.start is not None and not LINE_BREAKS.isdisjoint(text[previous.end : token.start]))
    }


def _closers(tokens: list[Token], breaks: set[int]) -> dict[int, int]:
    """Where each bracket or quotation mark is closed, if that is soon and on the same line."""
    closers: dict[int, int] = {}
    unclosed: dict[str, list[int]] = {}
    for index, token in enumerate(tokens):
        if index in breaks:
            unclosed = {}
        if openers := unclosed.get(token.form):
            if index - (opener := openers.pop()) <= _LONGEST_ENCLOSED:
                closers[opener] = index
        elif token.form in _CLOSING_MARKS:
            unclosed.setdefault(_CLOSING_MARKS[token.form], []).append(index)
    return closers


def _stands_alone(tokens: list[Token], opener: int, closer: int, follows_word: bool) -> bool:
    """Whether what is enclosed is a headline, an aside or reported speech, and no part of a clause."""
    following = tokens[closer + 1].form if closer + 1 < len(tokens) else ""
    if tokens[opener].form in "《〈" or following in _CONTINUING:
        return False
    is_set_off = not following or tokens[closer].end != tokens[closer + 1].start
    if (
        tokens[opener].form == "【"
        or tokens[closer - 1].form == "。"
        or (is_set_off and not following.isascii())
    ):
        return True
    if tokens[opener].form not in _QUOTES:
        return not follows_word
    introduced = not follows_word or tokens[opener - 1].form.lower().endswith(_BEFORE_SPEECH)
    return introduced or following in _QUOTES or following[:1].isupper()


def _last_word(tokens: list[Token], first: int, stop: int) -> int:
    return max((index for index in range(first, stop) if tokens[index].kind in WORD_KINDS), default=first)


def _ends_list_number(tokens: list[Token], index: int, breaks: set[int]) -> bool:
    if tokens[index].form != "." or not index or not _LIST_NUMBER.fullmatch(tokens[index - 1].form):
        return False
    if index == 1 or index - 1 in breaks:
        return True
    before, number = tokens[index - 2], tokens[index - 1]
    if before.kind not in WORD_KINDS:
        return before.kind != "symbol" and before.form not in ("-", "/", ",")
    return before.end != number.start and not before.form.isascii()


def _topic_ends(tokens: list[Token]) -> dict[int, int]:
    """A stray mark must not make the rest of a long post one topic."""
    ends, opening = {}, None
    for index, token in enumerate(tokens):
        if token.kind != "topic":
            continue
        if opening is not None and index - opening <= _LONGEST_ENCLOSED:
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
    return token.kind == "punct" and token.form[0] in FINAL_MARKS


def _moved(token: Token, origin: int) -> Token:
    if token.start is None or token.end is None:
        return replace(token)
    return replace(token, start=token.start - origin, end=token.end - origin)
