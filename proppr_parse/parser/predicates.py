"""The built-in predicates through which rules see a sentence. docs/predicates.md describes each.

Nothing here loads Numba, so that rules can be checked quickly.
"""

from __future__ import annotations

from collections.abc import Callable
from enum import IntEnum

from proppr_parse.logic.compiler import Pattern
from proppr_parse.logic.relations import (
    Between,
    Column,
    ColumnAt,
    CountBetween,
    Gap,
    Nearest,
    Relation,
    Stored,
    Within,
)
from proppr_parse.logic.syntax import Signature

ROOT = "<root>"
MOST_WORDS = 2500

# The queries that a rule file can answer. Only `edge` is required.
EDGE, DRAFT, FORBID, FORCE = (Signature(name, 2) for name in ("edge", "draft", "forbid", "force"))
RELATION = Signature("relation", 3)
PASSES = (DRAFT, EDGE, RELATION)  # those that are learned, in the order that they run
GUESSPOS, SHORTLIST = Signature("guesspos", 2), Signature("shortlist", 2)
HEAD_WANTED: Pattern = (None, 0)
LABEL_WANTED: Pattern = (None, None, 0)


class Field(IntEnum):
    """The columns of a token."""

    WORD = 0
    POS = 1
    KIND = 2
    FIRST_CHAR = 3
    LAST_CHAR = 4
    SUFFIX = 5
    LENGTH = 6
    SHAPE = 7
    DICTIONARY_POS = 8
    POSITION = 9
    FROM_END = 10
    ROOT = 11
    DRAFT_HEAD = 12
    LEFT_CHILDREN = 13
    RIGHT_CHILDREN = 14
    PHRASE_START = 15
    PHRASE_END = 16
    FIRST_USE = 17
    GUESSED_POS = 18
    MARK_BEFORE = 19
    MARK_AFTER = 20
    SPACE_BEFORE = 21
    CLAUSE = 22
    SENTENCE = 23


def _gap(radius: int, value: Callable[[int], object], to_root: str | None = None) -> Gap:
    """A predicate of two different tokens. `value` maps the gap to a value, to True, or to False."""
    values = (gap != 0 and value(gap) for gap in range(-radius, radius + 1))
    return Gap(tuple(None if value is False else str(value) for value in values), to_root)


def _breaks(field: Field) -> Gap:
    """The column gives each token of the Nth clause or sentence the Nth token, so a gap counts breaks."""
    return Gap(tuple(str(abs(gap)) for gap in range(-3, 4)), "root", field)


def _side(gap: int) -> str:
    return "right" if gap > 0 else "left"


def _zone(gap: int) -> str:
    distance = abs(gap)
    return f"{_side(gap)}{distance if distance < 6 else 6 if distance < 9 else 9 if distance < 14 else 14}"


def _keyed_by(count: int, weighted: bool = False) -> Stored:
    return Stored(weighted=weighted, is_key=lambda bound: all(bound[:count]), items=count)


def _named(relations: dict[str, Relation]) -> dict[Signature, Relation]:
    return {Signature(name[:-2], int(name[-1])): relation for name, relation in relations.items()}


SENTENCE = _named(
    {
        "hasword/2": Column(Field.WORD),
        "haspos/2": Column(Field.POS),
        "guesspos/2": Column(Field.GUESSED_POS),
        "haskind/2": Column(Field.KIND),
        "firstchar/2": Column(Field.FIRST_CHAR),
        "lastchar/2": Column(Field.LAST_CHAR),
        "suffix/2": Column(Field.SUFFIX),
        "wordlength/2": Column(Field.LENGTH),
        "wordshape/2": Column(Field.SHAPE),
        "dictpos/2": Column(Field.DICTIONARY_POS),
        "haschar/2": Stored(items=1),
        "position/2": Column(Field.POSITION),
        "fromend/2": Column(Field.FROM_END),
        "root/2": Column(Field.ROOT),
        "firstuse/2": Column(Field.FIRST_USE),
        "wordat/3": ColumnAt(Field.WORD),
        "posat/3": ColumnAt(Field.POS),
        "adjacent/2": _gap(2, lambda gap: abs(gap) == 1),
        "skipone/2": _gap(3, lambda gap: abs(gap) == 2),
        "skiptwo/2": _gap(4, lambda gap: abs(gap) == 3),
        "samesent/2": _gap(1, lambda gap: True),
        "next/2": _gap(2, lambda gap: gap == 1),
        "previous/2": _gap(2, lambda gap: gap == -1),
        "before/2": _gap(1, lambda gap: gap > 0),
        "within/3": Within(),
        "direction/3": _gap(1, _side, "root"),
        "distance/3": _gap(MOST_WORDS, abs, "root"),
        "zone/3": _gap(14, _zone, "root"),
        "nextpos/3": Nearest(Field.POS, 1),
        "previouspos/3": Nearest(Field.POS, -1),
        "between/3": Between(),
        "posbetween/3": Between(Field.POS),
        "wordbetween/3": Between(Field.WORD),
        "countbetween/4": CountBetween(Field.POS, most=3),
    }
)

# Where marks and spaces stand, whether they are parsed or set aside.
BOUNDARIES = _named(
    {
        "markbefore/2": Column(Field.MARK_BEFORE),
        "markafter/2": Column(Field.MARK_AFTER),
        "spacebefore/2": Column(Field.SPACE_BEFORE),
        "clausebreaks/3": _breaks(Field.CLAUSE),
        "sentencebreaks/3": _breaks(Field.SENTENCE),
    }
)

# What `edge` can see of the tree that `draft` gave, and `relation` of the tree that `edge` gave.
TREE = _named(
    {
        "drafthead/2": Column(Field.DRAFT_HEAD),
        "leftchildren/2": Column(Field.LEFT_CHILDREN),
        "rightchildren/2": Column(Field.RIGHT_CHILDREN),
        "phrasestart/2": Column(Field.PHRASE_START),
        "phraseend/2": Column(Field.PHRASE_END),
        "draftchild/2": Stored(items=2),
        "shortlist/2": Stored(items=2),
        "draftscore/3": _keyed_by(2),
        "draftrank/3": _keyed_by(2),
        "innersibling/3": _keyed_by(2),
        "outersibling/3": _keyed_by(2),
        "crossings/3": _keyed_by(2),
        "kinship/3": _keyed_by(2),
    }
)

# What a scorer makes of the arcs that it finds likely.
ENCODER = _named(
    {
        "neural/2": _keyed_by(2, weighted=True),
        "neurallog/2": _keyed_by(2, weighted=True),
        "neuralscore/3": _keyed_by(2),
        "neuralrank/3": _keyed_by(2),
        "neurallabel/3": Stored(items=2, few=True),
        "neurallabellog/3": Stored(weighted=True, items=2, few=True),
    }
)
RELATION_NAMES = _named({"relationname/1": Stored()})

BUILT_IN = {**SENTENCE, **BOUNDARIES, **TREE, **ENCODER, **RELATION_NAMES}
# A lexicon may not take these names. It hides any other built-in, so that a new one breaks no lexicon.
RESERVED = BUILT_IN.keys() - {*BOUNDARIES, Signature("neurallabel", 3)}
