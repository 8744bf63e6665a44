"""CFL and Beginner, which follow UD's guidelines for Chinese more closely than GSD does."""

from __future__ import annotations

from proppr_parse.conventions import clauses, phrases
from proppr_parse.conventions import closed_classes as closed
from proppr_parse.conventions.tree import NOMINAL, PREDICATE, Tree, Word

_LABELS = {
    "advmod:df": "advmod",
    "case:loc": "case",
    "compound": "nmod",
    "compound:dir": "mark",
    "compound:vo": "obj",
    "compound:vv": "mark",
    "obl:arg": "obl",
    "obl:lmod": "obl",
    "obl:tmod": "nmod:tmod",
}
_DIRECTIONS = closed.words("来 去 起 出 下 上 过 回 进 起来")


def convert_cfl(tree: Tree) -> None:
    _convert_common(tree)
    for word, _ in tree.arcs("det", "flat"):
        if word.label == "flat":
            word.label = "appos"
        elif word.form in ("很多", "许多", "几"):
            word.upos, word.label = "NUM", "nummod"
        elif word.form == "一些":
            word.upos, word.label = "ADJ", "amod"


def convert_beginner(tree: Tree) -> None:
    _join_numbers(tree)
    _resolve_unlabelled(tree)
    for word, head in tree.arcs("flat", "compound:svc", "ccomp", "advcl"):
        if word.label == "flat":
            word.label = "parataxis"
        elif word.label == "compound:svc" and head.form in ("有", "没"):
            word.label = "xcomp"
        elif word.label == "compound:svc" or (word.label == "ccomp" and head.form in ("来", "去")):
            clauses.chain_verbs(tree, head, word)
        elif word.label == "ccomp" and head.form == "别":
            tree.move_children(head, word)
            tree.promote(word, "advmod")
            head.upos = "ADV"
        elif word.label == "ccomp" and not tree.subjects(word):
            word.label = "ccomp" if head.form in closed.SAYING_AND_THINKING else "xcomp"
        elif word.label == "advcl" and not word.precedes_head and tree.children(word, "mark", "cc"):
            word.label = "conj" if tree.children(word, "mark", "cc")[0].form != "得" else word.label
        elif word.label == "advcl" and word.upos == "ADJ" and word.precedes_head and not tree.subjects(word):
            word.label = "advmod" if head.place - word.place <= 2 else word.label
    _convert_common(tree)


def _convert_common(tree: Tree) -> None:
    phrases.relabel(tree, _LABELS)
    _localisers(tree)
    _adjuncts(tree)
    _negated_past(tree)
    for word, head in tree.arcs("obj", "discourse"):
        if word.label == "obj" and tree.subjects(word):
            word.label = "ccomp"
        elif word.form == "请" and word.precedes_head and head.upos == "VERB":
            clauses.promote_to_verb(tree, word)
    phrases.label_modifiers_with_de(tree)
    clauses.complements_with_de(tree)
    clauses.causee_as_subject(tree)
    clauses.shi_heads_verbs(tree)
    clauses.prepositions_as_verbs(tree)
    clauses.uncoordinate_clauses(tree)
    clauses.flatten_parataxis(tree)
    for word, head in tree.arcs("mark"):
        if word.upos in PREDICATE:
            word.upos = "VERB"
            if head.label == "mark":
                word.head = head.head
            assert word.head is not None
            tree.move_children(word, word.head)


def _join_numbers(tree: Tree) -> None:
    """Beginner has each digit as a word."""
    for word, head in tree.arcs("flat"):
        if word.upos == head.upos == "NUM" and tree.before(word) is head:
            tree.join(word)


def _resolve_unlabelled(tree: Tree) -> None:
    """Beginner's `dep` stands for a few regular things. What is left of it drops the tree."""
    for word in tree:
        if word.form in closed.PRO_FORMS:
            word.upos = "PRON"
    for word, head in tree.arcs("dep"):
        if word.upos == "VERB" and not word.precedes_head:
            _resolve_verb(tree, word, head)
        elif word.upos == "NUM":
            word.label = "nummod"
        elif word.upos == "ADP":
            word.label = "case"
        elif word.upos == "SCONJ":
            word.label = "mark"
        elif word.upos in ("DET", "PRON") and not tree.is_predicate(head):
            word.label = "det" if word.upos == "DET" else "nmod"
        elif word.upos in ("DET", "PRON") and not tree.children(word, "clf"):
            word.upos = "PRON"
            word.label = "obj" if not word.precedes_head else "obl" if tree.subjects(head) else "nsubj"


def _resolve_verb(tree: Tree, word: Word, head: Word) -> None:
    following = tree.children(word, "compound:svc", "ccomp")
    if word.form not in _DIRECTIONS:
        word.label = "compound:svc"
    elif head.upos == "VERB" and not tree.children(head, "obj"):
        word.label = "mark"
        for verb in following:
            verb.attach(head, "compound:svc")
        if head.form in _DIRECTIONS and tree.before(word) is head:
            tree.join(word)
    else:
        word.label = "compound:svc"


def _localisers(tree: Tree) -> None:
    """Beginner has the 上 of 桌子上 as a noun, and as the head."""
    for word, head in tree.arcs("nmod", "advcl"):
        if head.form in closed.LOCALISERS and tree.after(word) is head and word.upos in NOMINAL:
            tree.move_children(head, word)
            tree.promote(word, "case")
            head.upos = "ADP"
    for word, head in tree.arcs("obl"):
        if word.upos == "ADP" and (nouns := tree.children(word, "obl")) and head.upos in PREDICATE:
            tree.promote(nouns[0], "case")


def _adjuncts(tree: Tree) -> None:
    for word, head in tree.arcs("nmod:tmod", "obl", "advmod"):
        marked = bool(tree.children(word, "case"))
        if word.form in closed.QUESTION_ADVERBS:
            word.upos, word.label = "ADV", "advmod"
        elif word.form in closed.TIME_NOUNS and not marked and word.precedes_head and tree.is_predicate(head):
            word.upos, word.label = "NOUN", "nmod:tmod"
        elif word.label != "advmod" and word.upos == "VERB" and word.precedes_head:
            word.label = "advcl"
        elif word.label != "advmod" and word.upos == "ADV" and not marked:
            word.label = "advmod"
        elif word.label == "nmod:tmod" and marked:
            word.label = "obl"
        elif word.form in ("一起", "一下"):
            word.upos, word.label = "NOUN", "obl"


def _negated_past(tree: Tree) -> None:
    """没有 is one word, and the head of a verb after it."""
    for word, head in tree.arcs("advmod"):
        following = tree.after(word)
        if following and word.form + following.form == "没有" and head in (following, following.head):
            word.head = following
            tree.join(word)
    for word, head in tree.arcs("advmod", "aux"):
        if word.form == "没有" and word.precedes_head and head.upos == "VERB":
            clauses.promote_to_verb(tree, word)
