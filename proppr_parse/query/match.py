"""One match of a search, as a row or as a line of text."""

from __future__ import annotations

import re
from dataclasses import dataclass, field

from proppr_parse.query.trees import Trees
from proppr_parse.trees.escapes import escape
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.surface import text_and_spans

Value = str | int | float | None

_CONTEXT = 20  # characters on each side
_CONTROL = re.compile("[\0-\x1f\x7f-\x9f\u2028\u2029]")


@dataclass(slots=True)
class Match:
    """`values` has each variable's word as typed, or its value, or None if the goals left it open.

    `positions` has, for each variable that is a token, its number from 1, or 0 for the root.
    """

    sent_id: str | None
    values: dict[str, Value]
    positions: dict[str, int]
    trees: Trees = field(repr=False, compare=False)
    number: int = field(repr=False, compare=False)

    def __getitem__(self, variable: str) -> Value:
        return self.values[variable]

    @property
    def sentence(self) -> Sentence:
        return self.trees.sentence(self.number)

    def row(self) -> dict[str, Value]:
        return {"sent_id": self.sent_id, **self.values}

    def in_context(self, colour: bool = False) -> str:
        """The text round the match, with each token marked as `[S 我]`, and then the other values."""
        text, spans = text_and_spans(self.sentence)
        names: dict[tuple[int, int], list[str]] = {}
        for name, position in self.positions.items():
            if position:
                names.setdefault(spans[position - 1], []).append(name)
        marked = sorted(names)
        shown = max(marked[0][0] - _CONTEXT, 0) if marked else 0
        pieces = ["…" * (shown > 0)]
        for start, end in marked:
            word, label = printable(text[start:end]), ",".join(names[start, end])
            mark = f"\x1b[2m[{label} \x1b[0;1;31m{word}\x1b[0;2m]\x1b[0m" if colour else f"[{label} {word}]"
            pieces += printable(text[shown:start]), mark
            shown = end
        rest = text[shown:].rstrip()
        room = _CONTEXT if marked else 3 * _CONTEXT
        pieces += printable(rest[:room]), "…" * (len(rest) > room)
        others = ((name, value) for name, value in self.values.items() if not self.positions.get(name))
        return "".join(pieces) + "".join(f"  {name}={printable(v)}" for name, v in others if v is not None)


def printable(value: Value) -> str:
    """Users' text cannot break a line, or command the terminal."""
    return "" if value is None else _CONTROL.sub(lambda found: escape(found[0]), str(value))
