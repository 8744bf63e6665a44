"""PUD, which was labelled much as GSD was, and converted to UD version 2 in another way."""

from __future__ import annotations

from proppr_parse.conventions import clauses, phrases
from proppr_parse.conventions.tree import NOMINAL, Tree

_LABELS = {
    "case:loc": "case",
    "compound": "nmod",
    "fixed": "case",
    "mark:prt": "mark",
    "obl:tmod": "nmod:tmod",
}
_OF_VERBS = ("advcl", "advmod", "aux", "aux:pass", "ccomp", "mark", "nsubj", "obj", "obl", "xcomp")


def convert(tree: Tree) -> None:
    phrases.relabel(tree, _LABELS)
    _tags(tree)
    clauses.first_clause_as_root(tree)
    phrases.dissolve_prepositional_modifiers(tree)
    phrases.classifiers_under_numerals(tree)
    clauses.complements_with_de(tree)
    for word, _ in tree.arcs("case", "flat"):
        if word.form == "等":
            word.upos, word.label = "NOUN", "acl"
        elif word.label == "flat":
            word.label = "flat:foreign"


def _tags(tree: Tree) -> None:
    for word, head in tree.arcs():
        # A noun that was joined from a verb and a suffix kept the verb's tag.
        if word.upos == "VERB" and word.label in ("nsubj", "nsubj:pass", "obj", "obl", "nmod", "appos"):
            if not tree.children(word, *_OF_VERBS):
                word.upos = "NOUN"
        elif word.upos == "ADV" and word.label == "mark":
            word.upos = "SCONJ"
        elif word.form == "丶" and head.upos in NOMINAL:
            word.form = "、"
