"""The tokens that are set aside while the words are parsed, and the rule that attaches them afterwards."""

from __future__ import annotations

import unicodedata
from collections import Counter
from collections.abc import Callable, Iterable, Sequence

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
    annotated = {kind for kind, count in trees_with.items() if count >= _ANNOTATED_SHARE * len(held)}
    if "punct" in annotated:
        annotated |= {"symbol", *(kind for kind, count in trees_with.items() if count >= _ANNOTATED_TREES)}
    return frozenset(annotated)


def attach_asides(tokens: Sequence[Token], parsed: Sequence[bool]) -> None:
    """Set `head` and `deprel` on the tokens that were not parsed, given the heads of those that were.

    An opening mark goes to the largest phrase that starts after it, and any other token to the
    largest phrase that ends before it. Neither arc can cross another in a projective tree.
    """
    words = [number for number, is_word in enumerate(parsed, 1) if is_word]
    if not words:
        _attach_without_words(tokens)
        return
    ending_at = _phrase_heads(tokens, words)
    starting_at = _phrase_heads(tokens, words[::-1])
    open_marks: set[str] = set()
    passed = 0
    opened = False
    for token, is_word in zip(tokens, parsed, strict=True):
        if is_word:
            passed, opened = passed + 1, False
            continue
        # All that follows an opening mark goes right with it, or their arcs would cross.
        opened = opens_phrase(token, open_marks) or opened
        goes_right = passed == 0 or (opened and passed < len(words))
        token.head = starting_at[words[passed]] if goes_right else ending_at[words[passed - 1]]
        token.deprel = _relation(token)


def _phrase_heads(tokens: Sequence[Token], words: list[int]) -> dict[int, int]:
    """For each word, the head of the largest phrase that ends with it when read in the order of `words`."""
    rank = {word: place for place, word in enumerate(words)}
    last_dependent = {tokens[word - 1].head: word for word in words}
    top: dict[int, int] = {}
    for word in words:
        head = tokens[word - 1].head
        ends_its_head = head is not None and head in top and last_dependent[head] == word
        top[word] = top[head] if head is not None and ends_its_head else word
    # A word with a dependent still to come ends no phrase, and takes the mark itself.
    return {word: word if rank[last_dependent.get(word, word)] > rank[word] else top[word] for word in words}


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
