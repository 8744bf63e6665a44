"""The gold trees of the `ud` convention: the starter, and the converted treebanks if they are installed."""

from __future__ import annotations

import logging

from proppr_parse.conventions import TREEBANKS, train_and_dev
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.support import resources
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

NAME = "ud"
STARTER = resources.TREEBANK / "starter-ud.conllu"
_DEV_EVERY = 10


def ud_trees() -> tuple[list[Sentence], list[Sentence]]:
    """The training trees and the dev trees. Every tenth tree of the starter is for dev."""
    starter = read_treebank(STARTER)
    train, dev = [], starter[_DEV_EVERY - 1 :: _DEV_EVERY]
    if missing := missing_treebanks():
        log.warning(
            "A Chinese UD treebank is not installed, so this trains on the small, model-labelled starter.\n"
            f"Its scores say little about real posts. To get it: proppr-parse data fetch {missing[0]}"
        )
    else:
        train, public_dev = train_and_dev()
        dev = public_dev + dev
    return train + [tree for number, tree in enumerate(starter, 1) if number % _DEV_EVERY], dev


def missing_treebanks() -> list[str]:
    return [name for name, treebank in TREEBANKS.items() if not installed_split(name, treebank.split)]
