"""The tokens that are set aside while the words are parsed, and the rule that attaches them afterwards."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from itertools import compress, count
from typing import Any

from proppr_parse.text.kinds import ASIDE_KINDS, kind_of
from proppr_parse.trees.sentence import Sentence, Token

__all__ = ["ASIDE_KINDS", "annotated_kinds", "attach_asides", "opens_phrase"]

# A kind in a smaller share of the trees was left in by accident, and is too rare to learn.
_ANNOTATED_SHARE = 0.05
# A treebank that keeps its commas left nothing in by accident, so a few trees will do.
_ANNOTATED_TREES = 5
_PAIRED_MARKS = frozenset('#＃"＂')


def annotated_kinds(sentences: Iterable[Sentence], kind_of: Callable[[str], str] = kind_of) -> frozenset[str]:
    """The aside kinds that a treebank annotates, so that a model trained on it learns their arcs."""
    held = [{kind_of(token.form) for token in sentence.tokens} & ASIDE_KINDS for sentence in sentences]
    trees_with = Counter(kind for kinds in held for kind in kinds)
    annotated = {kind for kind, trees in trees_with.items() if trees >= _ANNOTATED_SHARE * len(held)}
    if "punct" in annotated:
        annotated |= {"symbol", *(kind for kind, trees in trees_with.items() if trees >= _ANNOTATED_TREES)}
    return frozenset(annotated)


def attach_asides(tokens: Sequence[Token], parsed: Sequence[bool]) -> None:
    """Set `head` and `deprel` on the tokens that were not parsed, given the heads of those that were.

    An opening mark goes to the largest phrase that starts after it, and any other token to the
    largest phrase that ends before it. Neither arc can cross another in a projective tree.
    """
    words = list(compress(count(1), parsed))
    if not words:
        _attach_without_words(tokens)
        return
    heads = {word: tokens[word - 1].head for word in words}
    last_dependents = dict(zip(heads.values(), words, strict=True))
    first_dependents = dict(zip(reversed(heads.values()), reversed(words), strict=True))
    open_marks: set[str] = set()
    opened, stood = False, -1
    for asides, index in enumerate([index for index, is_word in enumerate(parsed) if not is_word]):
        token, passed = tokens[index], index - asides
        # All that follows an opening mark goes right with it, or their arcs would cross.
        opened = opens_phrase(token, open_marks) or (opened and passed == stood)
        if passed == 0 or (opened and passed < len(words)):
            token.head = _phrase_head(words[passed], heads, first_dependents, -1)
        else:
            token.head = _phrase_head(words[passed - 1], heads, last_dependents, 1)
        token.deprel, stood = _relation(token), passed


def _phrase_head(word: int, heads: dict[int, Any], last_dependents: dict[Any, int], direction: int) -> int:
    """The head of the largest phrase that ends with `word`, reading rightwards (1) or leftwards (-1)."""
    # A word with a dependent still to come ends no phrase, and takes the mark itself.
    if (last_dependents.get(word, word) - word) * direction <= 0:
        while (
            (head := heads[word]) in heads and (word - head) * direction > 0 and last_dependents[head] == word
        ):
            word = head
    return word


def opens_phrase(token: Token, open_marks: set[str]) -> bool:
    """`open_marks` keeps track of the marks that open and close by turns."""
    mark = token.form[-1] if token.kind == "topic" else token.form
    if mark in _PAIRED_MARKS:
        open_marks ^= {mark}
        return mark in open_marks
    return token.kind == "repost" or (
        len(token.form) == 1 and unicodedata.category(token.form) in ("Ps", "Pi")
    )


def _attach_without_words(tokens: Sequence[Token]) -> None:
    root = next((number for number, token in enumerate(tokens, 1) if _relation(token) != "punct"), 1)
    for number, token in enumerate(tokens, 1):
        token.head, token.deprel = (0, "root") if number == root else (root, _relation(token))


def _relation(token: Token) -> str:
    return "punct" if token.kind in ("punct", "topic") else "dep"
