"""Statements as text that the reader reads back to the same statements."""

from __future__ import annotations

import re
from collections.abc import Iterable

from proppr_parse.logic.syntax import Atom, Clause, Either, FeatureGroup, Include, Term, Variable

_BARE = re.compile(r"(?!not$)[a-z\u4e00-\u9fff]\w*|-?[0-9]+")
_ESCAPES = str.maketrans({"\\": "\\\\", "'": "\\'", "\n": "\\n", "\t": "\\t"})


def write_statement(statement: Clause | Include) -> str:
    """On one line."""
    if isinstance(statement, Include):
        return f":- include({_term(statement.name)})."
    features = "{" + "; ".join(map(_group, statement.features)) + "}" if statement.features else ""
    right = " ".join(filter(None, (_atoms(statement.body), features)))
    return write_atom(statement.head) + (f" :- {right}." if right else ".")


def write_atom(atom: Atom) -> str:
    if isinstance(atom, Either):
        # Not the word: in not (a, b) it would name a predicate.
        return "\\+ " * atom.negated + f"({' ; '.join(map(_atoms, atom.branches))})"
    name = _term(atom.name) if atom.weight is None else f"{atom.name}#"
    arguments = f"({', '.join(map(_term, atom.terms))})" if atom.terms else ""
    return "not " * atom.negated + name + arguments


def _group(group: FeatureGroup) -> str:
    return " : ".join(filter(None, (_atoms(group.templates), _atoms(group.generator))))


def _atoms(atoms: Iterable[Atom]) -> str:
    return ", ".join(map(write_atom, atoms))


def _term(term: Term) -> str:
    if isinstance(term, Variable) or _BARE.fullmatch(term):
        return str(term)
    return f"'{term.translate(_ESCAPES)}'"
