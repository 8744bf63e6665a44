"""Word boundaries, made the same in every treebank."""

from __future__ import annotations

import re

from proppr_parse.conventions import closed_classes as closed
from proppr_parse.conventions import phrases
from proppr_parse.conventions.tree import Tree, Word
from proppr_parse.text.dictionary import load_dictionary

_QUANTIFIED = re.compile(r"([0-9]+|[一二两三四五六七八九十几]+|[这那哪每该此各])(.)")
_WITH_ASPECT = closed.words("睡着 意味着 接着 随着 执着 沿着 本着 朝着 为了 除了 少不了 不得了 受不了")
_COMMON_NOUN_SUFFIXES = frozenset("人语文军们式队裔族话币")
_FIXED = {
    whole: upos
    for upos, words in {
        "ADJ": "一些 好吃 好看 好玩 好听 好喝 难看 难吃 怎么样",
        "ADV": "为什么 不再 有点",
        "DET": "这些 那些 哪些 某些 各种",
        "NOUN": "每天 每年 那天 这天 那年",
        "NUM": "很多",
        "PRON": "这样 那样 这边 那边",
        "SCONJ": "因此",
    }.items()
    for whole in words.split()
}
_LONGEST_SUFFIXED = 6
_LEAST_COUNT = 100
"""How often jieba's dictionary has met two characters, for them to be one word."""


def recut(tree: Tree) -> None:
    _join_affixes(tree)
    _join_names(tree)
    _join_dictionary_words(tree)
    for word in tree:
        _split_adverb(tree, word)
        _split_particle(tree, word)
        _split_classifier(tree, word)
    phrases.classifiers_under_numerals(tree)


def _join_affixes(tree: Tree) -> None:
    """GSD cuts 电视机 and 副总统 in two, and the other treebanks do not."""
    for word, head in tree.arcs("case"):
        if word.upos == "PART" and word.precedes_head and word.form not in ("的", "之"):
            if tree.after(word) is head and len(head.form) <= 2:
                tree.join(word)
            else:
                word.upos, word.label = "ADJ", "amod"
    for word, head in tree.arcs():
        if word.form in ("们", "儿") and tree.before(word) is head:
            tree.join(word)
        elif word.label == "compound" and head.upos == "PART":
            is_name = word.upos == "PROPN" and head.form not in _COMMON_NOUN_SUFFIXES
            fits = len(word.form + head.form) <= _LONGEST_SUFFIXED
            if tree.after(word) is head and fits and not tree.children(word):
                tree.join(word)
                head.upos = "PROPN" if is_name else "VERB" if tree.children(head, "obj", "aux") else "NOUN"
            else:
                word.label, head.upos = "nmod", "NOUN"


def _join_names(tree: Tree) -> None:
    for word, head in tree.arcs("flat:name"):
        if tree.before(word) is head and len(head.form) <= 2 and len(word.form) <= 2:
            tree.join(word)


def _join_dictionary_words(tree: Tree) -> None:
    """Such as 成/为, 看/到, 上/班, 因/此, 美/元 and 这/些."""
    dictionary = load_dictionary()
    for word, noun in tree.arcs("case"):
        if word.form == "自" and (verb := noun.head) and verb.form == "来" and tree.before(word) is verb:
            word.upos, noun.label = "VERB", "obj"
            word.attach(verb, "mark")
    for word, head in tree.arcs():
        if abs(word.place - head.place) != 1:
            continue
        first, second = (word, head) if word.precedes_head else (head, word)
        whole = first.form + second.form
        if whole in _FIXED and not tree.children(word):
            _retag_joined(tree.join(word))
        elif not tree.children(word) and len(second.form) == 1 and _may_join(word, head):
            if dictionary.count(whole) >= _LEAST_COUNT and (len(whole) == 2 or word.label == "nmod"):
                tree.join(word)
        elif not tree.children(word) and first.upos == second.upos == "NUM":
            tree.join(word)


def _may_join(word: Word, head: Word) -> bool:
    if head.upos == "VERB" and not word.precedes_head:
        if word.label == "mark":
            return word.upos == "VERB" and word.form not in ("在", "给", "不")
        return word.label == "obj" and word.upos in ("NOUN", "VERB") and head.form not in ("有", "在", "是")
    is_modifier = word.label in ("nmod", "amod") and word.precedes_head and word.upos != "PRON"
    return is_modifier and head.upos == "NOUN" and head.form not in closed.CLASSIFIERS


def _retag_joined(word: Word) -> None:
    word.upos = _FIXED[word.form]
    modifies_noun = word.label in ("amod", "clf", "det", "nummod")
    if modifies_noun and word.upos in ("ADJ", "DET", "NUM"):
        word.label = {"ADJ": "amod", "DET": "det", "NUM": "nummod"}[word.upos]
    elif modifies_noun and word.upos == "NOUN":
        word.label = "nmod"
    elif word.upos == "DET":
        word.upos = "PRON"
    elif word.upos in ("ADV", "SCONJ") and word.label in ("nmod", "obl"):
        word.label = "advmod" if word.upos == "ADV" else "mark"


def _split_adverb(tree: Tree, word: Word) -> None:
    """Such as 很/好, 不/会 and 也/是."""
    first, rest = word.form[0], word.form[1:]
    degree = first in closed.DEGREE_ADVERBS and word.upos in ("ADJ", "ADV") and len(rest) in (1, 2)
    negated = first in "不没" and (
        (word.upos in ("VERB", "ADJ") and rest in closed.FREELY_NEGATED) or word.upos == "AUX"
    )
    copular = first in closed.BEFORE_COPULA and rest == "是" and word.upos in ("AUX", "VERB")
    if not rest or word.form in closed.WITH_DEGREE_ADVERB | {"不得", "没有"}:
        return
    if degree or negated or copular:
        adverb = Word(first, "SCONJ", "mark") if first in closed.LINKERS else Word(first, "ADV", "advmod")
        adverb.head = word.head if word.label in ("aux", "cop") else word
        word.form = rest
        word.upos = "ADJ" if degree and rest != "常" else word.upos
        tree.insert(adverb, word.place)


def _split_particle(tree: Tree, word: Word) -> None:
    """Such as 有/着 and 变/得."""
    if word.upos != "VERB" or len(word.form) < 2 or word.form in _WITH_ASPECT or word.label == "mark":
        return
    if word.form[-1] in "了着":
        particle = Word(word.form[-1], "AUX", "aux", word)
    elif word.form in ("变得", "长得", "看得"):
        particle = Word("得", "PART", "compound:ext", word)
    else:
        return
    word.form = word.form[:-1]
    tree.insert(particle, word.place + 1)


def _split_classifier(tree: Tree, word: Word) -> None:
    """Such as 一/个, 这/种 and 2012/年."""
    found = _QUANTIFIED.fullmatch(word.form)
    if not found or word.upos not in ("DET", "NOUN", "NUM", "PRON", "INTJ"):
        return
    first, unit = found.groups()
    is_number = first not in "这那哪每该此各"
    if (unit in closed.CLASSIFIERS and word.form != "各种") or (
        unit in closed.DATE_UNITS and first.isdigit()
    ):
        if word.label in ("det", "nummod"):
            word.label = "clf"
        word.form, word.upos = unit, "NOUN"
        quantifier = Word(first, "NUM", "nummod", word) if is_number else Word(first, "DET", "det", word)
        tree.insert(quantifier, word.place)
