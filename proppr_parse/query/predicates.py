"""The built-in predicates through which rules see a finished tree. docs/query.md describes each.

Nothing here loads Numba, so that rules can be checked quickly.
"""

from __future__ import annotations

from enum import IntEnum

from proppr_parse.logic.relations import Column, Relation, Stored
from proppr_parse.logic.syntax import Signature
from proppr_parse.parser import registry
from proppr_parse.parser.predicates import SENTENCE, Field


class TreeField(IntEnum):
    """The columns that a token of a finished tree has after those of `Field`."""

    FORM = len(Field)
    LEMMA = FORM + 1
    UPOS = FORM + 2
    HEAD = FORM + 3
    LABEL = FORM + 4
    CONFIDENCE = FORM + 5
    DEPTH = FORM + 6
    PHRASE = FORM + 7
    BASE_LABEL = FORM + 8


TOKEN, DEP, FEAT = Signature("token", 1), Signature("dep", 3), Signature("feat", 3)
ANCESTOR, PHRASE, HASCHAR = Signature("ancestor", 2), Signature("phrase", 2), Signature("haschar", 2)

# The columns that follow from a token's spelling alone.
SPELLING = (
    *(Field.WORD, Field.FIRST_CHAR, Field.LAST_CHAR, Field.SUFFIX),
    *(Field.LENGTH, Field.SHAPE, Field.DICTIONARY_POS),
)
# The parser's other columns tell of its tagger, or of the marks that it sets aside.
_KEPT = {None, *SPELLING, Field.POS, Field.KIND, Field.POSITION, Field.FROM_END, Field.ROOT, Field.FIRST_USE}

FINISHED_TREE: dict[Signature, Relation] = {
    **{name: relation for name, relation in SENTENCE.items() if getattr(relation, "column", None) in _KEPT},
    TOKEN: Stored(items=1),
    DEP: Stored(items=2, is_key=lambda bound: bound[0]),
    ANCESTOR: Stored(items=2),
    FEAT: Stored(items=1),
    PHRASE: Column(TreeField.PHRASE),
    Signature("form", 2): Column(TreeField.FORM),
    Signature("lemma", 2): Column(TreeField.LEMMA),
    Signature("upos", 2): Column(TreeField.UPOS),
    Signature("xpos", 2): Column(Field.POS),
    Signature("head", 2): Column(TreeField.HEAD),
    Signature("label", 2): Column(TreeField.LABEL),
    Signature("baselabel", 2): Column(TreeField.BASE_LABEL),
    Signature("confidence", 2): Column(TreeField.CONFIDENCE),
    Signature("depth", 2): Column(TreeField.DEPTH),
    Signature("phrasestart", 2): Column(Field.PHRASE_START),
    Signature("phraseend", 2): Column(Field.PHRASE_END),
}

MATCHES = Signature("matches", 2)
# A search has `ancestor` from the shipped rules, which follow only the arcs that it asks about.
OF_SEARCH = {name: each for name, each in {**FINISHED_TREE, MATCHES: Stored()}.items() if name != ANCESTOR}


def offered_to_search() -> dict[Signature, Relation]:
    """With the predicates that the user has written in Python."""
    return {**registry.relations(), **OF_SEARCH}


def base_label(label: str) -> str:
    """`nsubj` for `nsubj:pass`."""
    return label.partition(":")[0]
