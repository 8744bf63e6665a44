"""Steps on clauses that several treebanks need."""

from __future__ import annotations

from proppr_parse.conventions import closed_classes as closed
from proppr_parse.conventions.tree import Tree, Word

_SENTENCE_ENDS = frozenset("。！？；!?;")


def first_clause_as_root(tree: Tree) -> None:
    """GSD's version 1 and PUD hang independent clauses on the last one, as `dep`."""
    last = tree.root
    if earlier := [word for word in tree.children(last, "dep") if word.precedes_head]:
        first = earlier[0]
        tree.promote(first, "parataxis")
        for clause in tree.children(last, "dep"):
            clause.attach(first, "parataxis")
    for word, _ in tree.arcs("dep"):
        word.label = "advcl" if word.precedes_head else "parataxis"


def promote_to_verb(tree: Tree, word: Word) -> None:
    """Make a word such as a copula the head, and the predicate its complement."""
    predicate = word.head
    assert predicate is not None
    tree.promote(word, "xcomp")
    tree.move_children(predicate, word, "parataxis", "discourse:sp")
    word.upos = "VERB"
    if tree.subjects(predicate):
        predicate.label = "ccomp"


def shi_heads_verbs(tree: Tree) -> None:
    """是 is a copula only before a noun or an adjective."""
    for word, head in tree.arcs("cop"):
        if head.upos == "VERB" and word.precedes_head:
            promote_to_verb(tree, word)


def chain_verbs(tree: Tree, first: Word, second: Word) -> None:
    """Of verbs that share a subject, the last is the head and takes the subject."""
    shared = [
        word
        for word in tree.children(first)
        if word.precedes_head and _is_shared(word, tree.subjects(first), second, tree)
    ]
    tree.promote(second, "advcl")
    tree.move_children(first, second, "advcl")
    for word in shared:
        word.head = second


def _is_shared(word: Word, subjects: list[Word], second: Word, tree: Tree) -> bool:
    """What stands before the subject is shared. So is all else, if no comma parts the verbs."""
    assert word.head is not None
    if subjects and word.place <= subjects[-1].place:
        return True
    return word.label != "obl" and all(other.upos != "PUNCT" for other in tree.between(word.head, second))


def uncoordinate_clauses(tree: Tree) -> None:
    """Clauses are `conj` only with a word such as 和, or in a question such as 去不去."""
    for word, head in tree.arcs("conj"):
        if not (tree.is_predicate(word) and tree.is_predicate(head)) or word.precedes_head:
            continue
        gap = {other.form for other in tree.between(head, word)}
        links = tree.children(word, "cc")
        if word.form == head.form or "、" in gap or any(link.form in closed.COORDINATORS for link in links):
            continue
        if word.upos == head.upos == "ADJ" and "，" not in gap:
            continue
        for link in links:
            link.upos, link.label = ("SCONJ", "mark") if link.upos == "SCONJ" else ("ADV", "advmod")
        if tree.subjects(word) or gap & _SENTENCE_ENDS or word.upos != "VERB" or head.upos != "VERB":
            word.label = "parataxis"
        else:
            chain_verbs(tree, head, word)


def adverbial_clauses(tree: Tree) -> None:
    """GSDSimp has 如果 as `case`, and its clause as a complement. Here they are `mark` and `advcl`."""
    for word, clause in tree.arcs("case", "mark"):
        if word.form in closed.SUBORDINATORS and word.precedes_head and word.upos != "VERB":
            if clause.label in ("ccomp", "xcomp") and clause.precedes_head:
                clause.label = "advcl"
            if clause.label == "advcl" or tree.is_predicate(clause):
                word.upos, word.label = "SCONJ", "mark"


def flatten_parataxis(tree: Tree) -> None:
    for word, head in tree.arcs("parataxis"):
        if head.label == "parataxis" and not word.precedes_head and not head.precedes_head:
            word.head = head.head


def causee_as_subject(tree: Tree) -> None:
    """In 让他走, 他 is the subject of 走."""
    for word, head in tree.arcs("xcomp", "ccomp"):
        objects = [other for other in tree.children(head, "obj") if head.place < other.place < word.place]
        if objects and not tree.subjects(word) and head.form in closed.CAUSATIVES | {"有"}:
            objects[-1].attach(word, "nsubj")
            word.label = "ccomp"


def prepositions_as_verbs(tree: Tree) -> None:
    """In 住在北京, 在 marks the verb and 北京 is its object. In 给他写信, 给 is a verb."""
    for word, noun in tree.arcs("case"):
        verb = noun.head
        if not (verb and verb.upos == "VERB" and noun.label == "obl" and word.precedes_head):
            continue
        if tree.before(word) is verb and word.form in ("在", "给", "到", "自", "于", "向", "成", "为"):
            word.upos = "VERB"
            word.attach(verb, "mark")
            noun.label = "obj"
        elif word.form in closed.VERBAL_PREPOSITIONS and noun.precedes_head:
            word.upos = "VERB"
            tree.promote(word, "obj")
            word.label = "advcl"


def complements_with_de(tree: Tree) -> None:
    """In 跑得快, 得 and 快 both depend on 跑."""
    for word, head in tree.arcs("case", "mark", "compound:ext"):
        verb = tree.before(word)
        if word.form != "得" or verb is None or verb not in (head, head.head):
            continue
        if verb is not head and word.precedes_head:
            head.label = "ccomp" if tree.subjects(head) else "xcomp"
        word.upos = "PART"
        word.attach(verb, "compound:ext")


def negation_under_main_verb(tree: Tree) -> None:
    """In 看不懂, 不 depends on 看."""
    for word, head in tree.arcs("advmod"):
        if head.label == "mark" and head.upos == "VERB":
            word.head = head.head
