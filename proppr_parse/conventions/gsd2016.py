"""GSD's trees of 2016, in UD version 1, changed as the treebank itself has been since."""

from __future__ import annotations

from proppr_parse.conventions import clauses, phrases
from proppr_parse.conventions import closed_classes as closed
from proppr_parse.conventions.tree import NOMINAL, PREDICATE, Tree, Word

_LABELS = {
    "auxpass": "aux:pass",
    "case:aspect": "aux",
    "case:dec": "case",
    "case:pref": "case",
    "case:suff": "compound",
    "csubjpass": "csubj",
    "dobj": "obj",
    "foreign": "flat:foreign",
    "neg": "advmod",
    "nsubjpass": "nsubj:pass",
    "remnant": "orphan",
}
_UPOS_OF_LABEL = {"aux": "AUX", "aux:pass": "AUX", "cc": "CCONJ", "cop": "AUX", "punct": "PUNCT"}
_PLACES = closed.words("中国 美国 英国 法国 德国 日本 俄罗斯 意大利 义大利 加拿大 台湾 香港 上海 北京 伦敦")


def convert(tree: Tree) -> None:
    phrases.relabel(tree, _LABELS)
    _particles(tree)
    _copulas(tree)
    clauses.first_clause_as_root(tree)
    phrases.dissolve_prepositional_modifiers(tree)
    _modifiers(tree)
    _patients(tree)
    phrases.classifiers_under_numerals(tree)
    _conjunctions(tree)
    _names(tree)
    _appositions(tree)
    clauses.complements_with_de(tree)
    clauses.negation_under_main_verb(tree)
    for word in tree:
        word.upos = _UPOS_OF_LABEL.get(word.label, "CCONJ" if word.upos == "CONJ" else word.upos)


def _particles(tree: Tree) -> None:
    for word, _ in tree.arcs():
        if word.xpos == "DEC" and word.label == "acl:relcl":
            word.upos, word.label = "SCONJ", "mark:rel"
        elif word.xpos == "DEV" and word.label == "mark" and word.form != "得":
            word.upos, word.label = "SCONJ", "mark:adv"
        elif word.upos == "ADV" and word.label == "mark":
            word.upos = "SCONJ"
        elif word.form == "$":
            word.label = "nmod"
        elif word.xpos == "UH":
            word.upos = "PART"


def _copulas(tree: Tree) -> None:
    """Version 1 had a verb such as the 跑 of 跑得快 as a copula too."""
    for word, head in tree.arcs("cop"):
        if word.xpos != "VC" or word.form[-1] not in "是为":
            marks = [mark for mark in tree.children(head, "mark") if mark.xpos == "DEV"]
            clauses.promote_to_verb(tree, word)
            for mark in marks:
                if tree.before(mark) is word:
                    mark.upos = "PART"
                    mark.attach(word, "compound:ext")


def _modifiers(tree: Tree) -> None:
    for word, head in tree.arcs("acl", "advmod", "det", "nmod"):
        if word.label == "acl" and word.upos == "ADP" and not word.precedes_head and head.upos != "VERB":
            word.label = "case"
        elif word.label == "acl" and head.upos in PREDICATE:
            word.label = "advcl"
        elif word.label == "advmod" and word.upos in ("NOUN", "PROPN", "PRON", "NUM"):
            word.label = "obl"
        elif word.label == "advmod" and word.upos == "VERB":
            word.label = "advcl"
        elif word.label == "advmod" and word.upos in ("ADP", "X"):
            word.upos = "ADV"
        elif word.label == "det" and word.upos not in ("DET", "PRON"):
            word.label = {"ADJ": "amod", "NUM": "nummod"}.get(word.upos, "nmod")
        elif word.label == "nmod" and head.upos == "VERB":
            word.label = "obl"


def _patients(tree: Tree) -> None:
    for word, verb in tree.arcs("aux:caus"):
        nouns = [
            other for other in tree.children(verb, "obj", "nsubj") if word.place < other.place < verb.place
        ]
        word.upos, word.label = "ADP", "case"
        if nouns:
            word.head = nouns[0]
            if nouns[0].label == "obj":
                nouns[0].label = "obl:patient"


def _conjunctions(tree: Tree) -> None:
    for word, head in tree.arcs("cc"):
        later = [other for other in tree.children(head, "conj") if other.place > word.place]
        if later and not word.precedes_head:
            word.head = later[0]


def _names(tree: Tree) -> None:
    """The first part of a person's name is its head."""
    for last in reversed(tree.words):
        is_done = last.label == "flat:name" or tree.children(last, "flat:name")
        if last.upos == "PROPN" and not is_done and (parts := _earlier_parts(tree, last)):
            first = parts.pop()
            first.attach(last.head, last.label)
            tree.move_children(last, first)
            for part in (last, *parts):
                part.attach(first, "flat:name")


def _earlier_parts(tree: Tree, last: Word) -> list[Word]:
    parts: list[Word] = []
    word = last
    while previous := tree.before(word):
        dotted = previous.form == "·"
        part = tree.before(previous) if dotted else previous
        if not (part and part.upos == "PROPN" and part.label == "nmod" and part.head in (last, word)):
            break
        if not dotted and (part.form in _PLACES or min(len(part.form), len(word.form)) > 2):
            break
        parts.append(part)
        word = part
        if not dotted and len(part.form) == 1:
            break
    return parts


def _appositions(tree: Tree) -> None:
    """The first of two nouns in apposition is the head."""
    for word, head in tree.arcs("appos"):
        if word.precedes_head:
            tree.promote(word, "appos")
            if word.upos in NOMINAL:
                tree.move_children(head, word, "case")
