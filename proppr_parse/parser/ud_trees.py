"""The gold trees of the `ud` convention: the starter, and the converted treebanks if they are installed."""

from __future__ import annotations

import logging

from proppr_parse.conventions import TREEBANKS, train_and_dev
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.support import resources
from proppr_parse.support.folds import hold_out
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

NAME = "ud"
STARTER = resources.TREEBANK / "starter-ud.conllu"


def ud_trees() -> tuple[list[Sentence], list[Sentence]]:
    """The training trees and the dev trees. Every tenth tree of the starter is for dev."""
    train, dev = hold_out(read_treebank(STARTER))
    if missing := missing_treebanks():
        log.warning(
            "A Chinese UD treebank is not installed, so this trains on the small, model-labelled starter.\n"
            f"Its scores say little about real posts. To get it: proppr-parse data fetch {missing[0]}"
        )
    else:
        public_train, public_dev = train_and_dev()
        train, dev = public_train + train, public_dev + dev
    return train, dev


def missing_treebanks() -> list[str]:
    return [name for name, treebank in TREEBANKS.items() if not installed_split(name, treebank.split)]
