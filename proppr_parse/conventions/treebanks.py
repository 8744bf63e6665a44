"""Which treebanks are converted, by which steps, and how they are split."""

from __future__ import annotations

import re
from collections.abc import Callable
from dataclasses import dataclass, replace

from proppr_parse.conventions import clauses, gsd2016, learners, phrases, pud
from proppr_parse.conventions.punctuation import attach_punctuation
from proppr_parse.conventions.recutting import recut as recut_words
from proppr_parse.conventions.tree import Tree
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import find_dataset, installed_split
from proppr_parse.support.errors import InputError
from proppr_parse.text.normalize import simplified
from proppr_parse.trees.sentence import Sentence


@dataclass(frozen=True)
class Conversion:
    split: str
    """The published file that may be trained on."""
    convert: Callable[[Tree], None] | None = None
    traditional: bool = False
    dev_every: int = 0
    left_out: frozenset[int] = frozenset()


_REPEATS_OF_GSDSIMP = frozenset((
    38, 435, 529, 757, 764, 868, 962, 1002, 1011, 1245, 1287, 1985, 2399, 2400, 2544, 2627, 2635,
    2636, 2646, 2768, 2916, 2962, 3094, 3161, 3291, 3298, 3299, 3470, 3480, 3488, 3662, 3781, 3886, 3899,
))  # fmt: skip
"""The 2016 training trees, counting from 1, that repeat one of GSDSimp's dev or test file, or nearly so:
most differ from it in their numbers alone."""

TREEBANKS = {
    "UD_Chinese-GSDSimp": Conversion("dev", dev_every=5),
    "UD_Chinese-GSD-2016": Conversion("train", gsd2016.convert, True, left_out=_REPEATS_OF_GSDSIMP),
    "UD_Chinese-PUD": Conversion("test", pud.convert, True),
    "UD_Chinese-CFL": Conversion("test", learners.convert_cfl, dev_every=20),
    "UD_Chinese-Beginner": Conversion("test", learners.convert_beginner, dev_every=20),
}

_MARKS = dict(zip(",.()?!:;「」『』・‧•", "，。（）？！：；“”‘’···", strict=True))
_UNRESOLVED = ("dep", "fixed", "reparandum")


def converted(name: str, recut: bool = True, split: str | None = None) -> list[Sentence]:
    """The trees of an installed treebank in the convention. A few that cannot be converted are left out.

    Without `recut`, words keep the treebank's own boundaries. Ids, such as `PUD-12`, are the same either way.
    `split` names another of the published files than the one that is trained on.
    """
    name = find_dataset(name).name
    if name not in TREEBANKS:
        raise InputError(f"{name} is not a Chinese UD treebank: choose {', '.join(TREEBANKS)}")
    treebank = TREEBANKS[name]
    split = split or treebank.split
    if split not in (splits := find_dataset(name).splits):
        raise InputError(f"{name} has no split {split!r}: choose {', '.join(splits)}")
    if (path := installed_split(name, split)) is None:
        raise InputError(f"{name} is not installed; run: proppr-parse data fetch {name}")
    prefix = name.removeprefix("UD_Chinese-") + ("" if split == treebank.split else f"-{split}")
    sentences = []
    for number, sentence in enumerate(read_treebank(path), 1):
        if split != treebank.split or number not in treebank.left_out:
            tree = convert_tree(sentence, treebank, recut)
            if all(word.label not in _UNRESOLVED for word in tree):
                sentences.append(tree.to_sentence(f"{prefix}-{number}"))
    return sentences


def train_and_dev(recut: bool = True) -> tuple[list[Sentence], list[Sentence]]:
    """All five treebanks. Dev is every fifth tree of GSDSimp, and every twentieth of CFL and Beginner."""
    train: list[Sentence] = []
    dev: list[Sentence] = []
    for name, treebank in TREEBANKS.items():
        for sentence in converted(name, recut):
            number = int(re.sub(".*-", "", sentence.id or ""))
            (dev if treebank.dev_every and number % treebank.dev_every == 0 else train).append(sentence)
    return train, dev


def harmonise(sentence: Sentence) -> Sentence:
    """A tree that is nearly in the convention, with its function words brought into it."""
    tree = Tree(sentence)
    _harmonise(tree)
    _finish(tree)
    tokens = [
        replace(
            token,
            head=word.head.place + 1 if word.head else 0,
            deprel=word.label,
            upos=word.upos,
            tag=word.upos,
        )
        for token, word in zip(sentence.tokens, tree, strict=True)
    ]
    return replace(sentence, tokens=tokens)


def convert_tree(sentence: Sentence, treebank: Conversion, recut: bool) -> Tree:
    tree = Tree(sentence)
    if treebank.traditional:
        _simplify(tree)
    if treebank.convert:
        treebank.convert(tree)
    if treebank.convert not in (None, gsd2016.convert):
        _harmonise(tree)
    if recut:
        recut_words(tree)
    _finish(tree)
    attach_punctuation(tree)
    return tree


def _simplify(tree: Tree) -> None:
    for word in tree:
        word.form = _MARKS.get(word.form) or simplified(word.form).replace("牠", "它")
        if word.form.endswith("著") and word.upos not in ("NOUN", "PROPN", "ADJ", "ADV"):
            word.form = word.form[:-1] + "着"


def _harmonise(tree: Tree) -> None:
    phrases.label_modifiers_with_de(tree)
    phrases.label_function_words(tree)


def _finish(tree: Tree) -> None:
    phrases.classifiers_under_determiners(tree)
    clauses.adverbial_clauses(tree)
    phrases.label_particles(tree)
    phrases.label_agents(tree)
    phrases.label_surplus_arguments(tree)
