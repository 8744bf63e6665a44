"""Steps on noun phrases and function words that several treebanks need."""

from __future__ import annotations

from proppr_parse.conventions import closed_classes as closed
from proppr_parse.conventions.tree import NOMINAL, PREDICATE, Tree, Word


def relabel(tree: Tree, labels: dict[str, str]) -> None:
    for word in tree:
        word.label = labels.get(word.label, word.label)


def classifiers_under_numerals(tree: Tree) -> None:
    """In 一个人 and 2012年5月, the numeral counts the noun and takes the classifier."""
    for word, head in tree.arcs("nmod", "clf"):
        children = tree.children(word)
        is_unit = word.label == "clf" or word.xpos == "NNB" or word.form in closed.DATE_UNITS
        if is_unit and word.precedes_head and [child.label for child in children] == ["nummod"]:
            if head.upos in ("NOUN", "PROPN"):
                children[0].head = head
                word.attach(children[0], "clf")
            else:
                word.label = "nmod" if head.upos in NOMINAL else word.label


def classifiers_under_determiners(tree: Tree) -> None:
    """In 这个人, 这 modifies the noun and takes the classifier. With no noun, the classifier is the head."""
    for word, head in tree.arcs("clf"):
        if head.upos in ("DET", "PRON") and tree.before(word) is head:
            head.upos = "DET"
            if head.label not in ("det", "nmod"):
                tree.move_children(head, word)
                tree.promote(word, "det")
            elif not tree.children(head, "case"):
                head.label = "det"
    for word, head in tree.arcs("clf", "nmod"):
        quantifiers = tree.children(word, "det", "nummod")
        is_bare = word.form in closed.CLASSIFIERS and [c.label for c in tree.children(word)] == ["det"]
        if head.upos == "VERB" and word.label == "clf":
            word.label = "obl"
        elif quantifiers and word.precedes_head and (word.label == "clf" or is_bare):
            for child in tree.children(word):
                child.head = head
            word.attach(quantifiers[-1], "clf")


def dissolve_prepositional_modifiers(tree: Tree) -> None:
    """In 对他的看法, GSDSimp hangs 对, 他 and 的 all on the noun."""
    for word, head in tree.arcs("det", "nmod"):
        if word.upos == "ADP" and word.precedes_head and tree.children(word):
            for child in tree.children(word):
                child.attach(head, "nmod" if child.label == "obj" else child.label)
            word.label = "case"


def label_modifiers_with_de(tree: Tree) -> None:
    """的 is `case` after a noun and `mark:rel` after a verb or an adjective. A pronoun with 的 is `det`."""
    for word, host in tree.arcs("case", "mark", "mark:rel", "dep"):
        if word.form not in ("的", "之") or word.precedes_head or host.upos == "ADP":
            continue
        modifies = host.precedes_head and host.label in ("nmod", "amod", "acl", "acl:relcl", "det", "dep")
        if host.upos in PREDICATE and not modifies and tree.children(host, "cop"):
            word.upos, word.label = "PART", "discourse:sp"
        elif host.upos in PREDICATE or (tree.children(host, "cop") and modifies):
            word.upos, word.label = "SCONJ", "mark:rel"
            if modifies:
                host.label = "amod" if host.upos == "ADJ" and not tree.subjects(host) else "acl:relcl"
        else:
            word.upos, word.label = "PART", "case"
            if modifies:
                host.label = "det" if host.upos in ("PRON", "DET") else "nmod"


def label_function_words(tree: Tree) -> None:
    for word, head in tree.arcs():
        form, label = word.form, word.label
        if label in ("advmod", "mark", "cc", "dep") and word.precedes_head and _is_bare(tree, word):
            _label_connective(tree, word, head)
        elif label == "mark" and form in closed.LOCALISERS and word.upos != "VERB":
            word.upos = "ADP"
        if form == "地" and label in ("case", "mark", "mark:adv", "dep") and not word.precedes_head:
            word.upos, word.label = "SCONJ", "mark:adv"
            if head.precedes_head and head.upos in ("ADJ", "ADV"):
                head.label = "advmod"
        elif label == "mark:adv":
            word.upos = "SCONJ"
        elif form.startswith("第") and label == "amod":
            word.upos, word.label = "NUM", "nummod"
        elif form in ("不", "没") and label == "advmod":
            word.upos = "ADV"


def label_particles(tree: Tree) -> None:
    for word, head in tree.arcs("mark:adv"):
        host = tree.before(word)
        if word.precedes_head and host and host.head is head and host.upos in ("ADJ", "ADV"):
            word.head = host
    for word, head in tree.arcs("discourse", "discourse:sp"):
        if word.form in closed.PARTICLES and not word.precedes_head:
            word.upos, word.label = "PART", "discourse:sp"
        # Where a clause ends in a verb and 了, each treebank has both labels.
        if word.form == "了" and tree.before(word) is head and head.upos == "VERB":
            word.upos, word.label = "AUX", "aux"


def _is_bare(tree: Tree, word: Word) -> bool:
    return all(child.label == "punct" for child in tree.children(word))


def _label_connective(tree: Tree, word: Word, head: Word) -> None:
    if word.label == "cc" and word.form in closed.COORDINATORS:
        word.upos = "CCONJ"
    elif word.form in closed.SUBORDINATORS and word.label == "cc":
        word.label = "mark"
    elif word.form in ("在", "为", "通过") and word.label == "mark":
        word.upos, word.label = "ADP", "case"
    elif word.form in closed.LINKERS and not (word.label == "cc" and head.label == "conj"):
        # 就 or 才 before a number means "only".
        following = tree.after(word)
        if tree.is_predicate(head) and not (following and following.upos == "NUM"):
            word.upos, word.label = "SCONJ", "mark"
    elif word.label == "mark" and word.form in ("来", "去", "以"):
        word.upos = "SCONJ"


def label_agents(tree: Tree) -> None:
    """被 depends on the verb. The subject before it is passive, and the noun after it is the agent."""
    for word, head in tree.arcs("case"):
        if word.form == "被" and head.head and head.head.upos == "VERB":
            word.upos = "AUX"
            word.attach(head.head, "aux:pass")
            head.label = "obl:agent"
        elif word.form in ("把", "将") and head.label == "obl":
            head.label = "obl:patient"
    for word, verb in tree.arcs("aux:pass", "aux"):
        if word.label == "aux" and word.form != "被":
            continue
        word.label = "aux:pass"
        for noun in tree.children(verb, "obj"):
            noun.label = "obl:agent" if word.place < noun.place < verb.place else noun.label
        for subject in tree.children(verb, "nsubj"):
            subject.label = "nsubj:pass" if subject.place < word.place else "obl:agent"


def label_surplus_arguments(tree: Tree) -> None:
    """UD allows a predicate one object, and one subject apart from outer ones."""
    for head in tree:
        for word in tree.children(head, "obj")[:-1]:
            word.label = "dislocated" if word.precedes_head else "iobj"
        subjects = tree.subjects(head)
        nominal = [subject for subject in subjects if subject.label != "csubj"]
        for subject in nominal[:-1] if len(nominal) == len(subjects) else nominal:
            subject.label = "nsubj:outer"
