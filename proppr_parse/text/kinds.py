"""The kinds of token, and the kind of a word that comes already segmented."""

from __future__ import annotations

import re
from functools import lru_cache

from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.scanner import HAN, scan

WORD_KINDS = frozenset({"word", "number", "latin", "mention"})
ASIDE_KINDS = frozenset({"punct", "symbol", "topic", "repost", "emoticon", "emoji", "kaomoji", "url"})
KINDS = WORD_KINDS | ASIDE_KINDS

# A given word may hold several pieces (`5G手机`, `'s`, `:-))`). The first of these that it holds decides.
_PRECEDENCE = (
    *("repost", "url", "word", "latin", "number", "mention"),
    *("emoticon", "kaomoji", "emoji", "symbol", "punct", "topic"),
)
_PLAIN_HAN = re.compile("[\u4e00-\u9fa5]+")


@lru_cache(maxsize=1 << 16)
def kind_of(form: str) -> str:
    """The kind that the tokenizer gives to a token spelt `form`."""
    if _PLAIN_HAN.fullmatch(form):
        return "word"
    return leading_kind({"word" if kind == HAN else kind for _, _, kind in scan(skeleton(form)[0])})


def leading_kind(held: set[str]) -> str:
    return next((kind for kind in _PRECEDENCE if kind in held), "symbol")
