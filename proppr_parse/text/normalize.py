"""The spelling that features see. Output always keeps the text as it was typed."""

from __future__ import annotations

import unicodedata
from functools import cache

import opencc

_BRACKETS = {"-lrb-": "(", "-rrb-": ")", "-lsb-": "[", "-rsb-": "]", "-lcb-": "{", "-rcb-": "}"}
_PENN_MARKS = _BRACKETS | {"``": '"', "''": '"'}
# OpenCC's releases disagree on these. They are fixed as in 1.4.2, so that a model parses alike on all.
_DISPUTED = str.maketrans(
    "劄幷扞拚搧擡牴甦甯礆箚舖袷谿貍逕遶坏陞𠼤𰻞", "札并捍拼扇抬抵甦甯礆札铺夹溪狸径绕坏升𫪄𰻝"
)


def normalize(form: str) -> str:
    """`form` in half-width, lower-case, simplified characters, one for each of its own."""
    return form.translate(_PLAIN_CHARACTERS)


def simplified(word: str) -> str:
    """A whole word in simplified characters, which may depend on their neighbours."""
    return _simplifier().convert(word)


def plain_english(word: str) -> str:
    """A normalised word with straight apostrophes, and without the Penn Treebank's names for marks."""
    return _PENN_MARKS.get(word) or (word.replace("’", "'") if len(word) > 1 else word)


class _PlainCharacters(dict[int, str]):
    """A table for `str.translate` that is filled as characters are met, so it costs nothing to load."""

    def __missing__(self, code: int) -> str:
        character = chr(code)
        character = _if_single(unicodedata.normalize("NFKC", character), character)
        character = _if_single(character.lower(), character)
        if ord(character) in _DISPUTED:
            character = character.translate(_DISPUTED)
        elif unicodedata.name(character, "").startswith("CJK UNIFIED"):
            character = _if_single(_simplifier().convert(character), character)
        self[code] = character
        return character


def _if_single(replacement: str, character: str) -> str:
    return replacement if len(replacement) == 1 else character


@cache
def _simplifier() -> opencc.OpenCC:
    return opencc.OpenCC("t2s")


_PLAIN_CHARACTERS = _PlainCharacters()
