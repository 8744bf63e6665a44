"""What differs between the languages whose raw text can be read, and which one a treebank is in."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import NamedTuple

import regex

from proppr_parse.text.english_features import EnglishWords
from proppr_parse.text.english_scanner import english_kind
from proppr_parse.text.kinds import kind_of
from proppr_parse.text.tag_features import Words
from proppr_parse.trees.sentence import Sentence, Token

_HAN = regex.compile(r"\p{Han}")
# Chinese posts are full of Latin words, but English ones have next to no Chinese.
_CHINESE_SHARE = 0.1


class Language(NamedTuple):
    name: str
    kind_of: Callable[[str], str]
    describe: Callable[[Sequence[Sequence[Token]]], Words | EnglishWords]


CHINESE = Language("chinese", kind_of, Words)
ENGLISH = Language("english", english_kind, EnglishWords)
LANGUAGES = {language.name: language for language in (CHINESE, ENGLISH)}


def language_of(sentences: Sequence[Sentence]) -> Language:
    """Any treebank that is not Chinese is read as English, which at least cuts at spaces and marks."""
    chinese = [bool(_HAN.search(token.form)) for sentence in sentences for token in sentence.tokens]
    return CHINESE if sum(chinese) >= _CHINESE_SHARE * len(chinese) else ENGLISH
