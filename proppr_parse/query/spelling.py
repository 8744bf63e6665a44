"""Labels and tags in the goals that are probably misspelt. A corpus may use any set of them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Collection, Iterable, Iterator
from difflib import get_close_matches
from typing import NamedTuple

from proppr_parse.logic.syntax import Variable
from proppr_parse.query.goals import FactLookup
from proppr_parse.query.predicates import base_label
from proppr_parse.query.program import READY_RULES
from proppr_parse.support.files import display_name
from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)

_UNIVERSAL = {
    "upos": "ADJ ADP ADV AUX CCONJ DET INTJ NOUN NUM PART PRON PROPN PUNCT SCONJ SYM VERB X",
    "deprel": "acl advcl advmod amod appos aux case cc ccomp clf compound conj cop csubj dep det discourse "
    "dislocated expl fixed flat goeswith iobj list mark nmod nsubj nummod obj obl orphan parataxis punct "
    "reparandum root vocative xcomp",
}
_COLUMN_OF = {"label": "deprel", "baselabel": "deprel", "upos": "upos", "haskind": "kind"}
_COLUMN_OF |= dict.fromkeys(("xpos", "haspos"), "tag")
_NOUN = {"deprel": "label", "upos": "UPOS", "tag": "tag", "kind": "kind"}
_MOST_LISTED = 60


class WrittenValue(NamedTuple):
    """What a goal has in the place of a label or a tag: a constant, or a variable's name."""

    column: str
    text: str
    is_variable: bool = False


def written_values(lookups: Iterable[FactLookup]) -> tuple[WrittenValue, ...]:
    """Refuses a universal tag without its quotes, and warns at once of what is nearly a universal name."""
    values: dict[WrittenValue, None] = {}
    for goal in lookups:
        column, place = _COLUMN_OF.get(goal.signature.name), goal.written.place
        if column is None or goal.signature.arity != 2 or place.file == display_name(READY_RULES):
            continue
        text, universal = str(goal.args[1]), _UNIVERSAL.get(column, "").split()
        if isinstance(goal.args[1], Variable):
            if len(text) > 1 and text in universal:
                raise place.fault(_unquoted(text))
            if len(text) > 1 and column == "tag":
                values[WrittenValue(column, text, is_variable=True)] = None
        elif base_label(text) not in universal and (nearest := _nearest(text, universal, cutoff=0.75)):
            log.warning(f"{text} is no {_NOUN[column]} of Universal Dependencies; did you mean {nearest}?")
        else:
            values[WrittenValue(column, text)] = None
    return tuple(values)


def note_values(values: Iterable[WrittenValue], texts: Callable[[str], list[str]], tally: Tally) -> None:
    """Note what a batch has in the columns that the goals ask about."""
    for column in {value.column for value in values}:
        for text in texts(column):
            tally.note(f"{column}={text}")


def notices(values: Iterable[WrittenValue], tally: Tally) -> Iterator[str]:
    for column, text, is_variable in values:
        seen = {key.removeprefix(f"{column}=") for key in tally.counts if key.startswith(f"{column}=")}
        if is_variable:
            yield from [_unquoted(text)] * (text in seen)
        elif seen and text not in seen and text not in map(base_label, seen):
            is_universal = text in _UNIVERSAL.get(column, "").split()
            nearest = None if is_universal else _nearest(text, seen)
            listed = " ".join(sorted(seen)[:_MOST_LISTED]) + " ..." * (len(seen) > _MOST_LISTED)
            advice = f"did you mean {nearest}?" if nearest else f"these trees have: {listed}"
            yield f"No token has the {_NOUN[column]} {text}; {advice}"


def _unquoted(tag: str) -> str:
    return f"{tag} is a variable, which matches every tag; write '{tag}' in quotes"


def _nearest(text: str, choices: Collection[str], cutoff: float = 0.6) -> str | None:
    """As it is written in a rule."""
    by_letters = {choice.lower(): choice for choice in sorted(choices)}
    for found in map(by_letters.__getitem__, get_close_matches(text.lower(), by_letters, 1, cutoff)):
        return found if found.isalpha() and found.islower() else f"'{found}'"
    return None
