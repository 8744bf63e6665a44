import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.parser.training_data import STARTER

TAG_RULES = """
edge(D, H) :- candidate(D, H), tags(D, H).
candidate(D, H) :- samesent(D, H) {inside}.
candidate(D, H) :- root(D, H) {outside}.
tags(D, H) :- {pair(A, B, Z), zone(Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.
"""


@pytest.fixture(scope="session")
def starter():
    return read_treebank(STARTER)


@pytest.fixture
def tag_rules():
    return TAG_RULES


@pytest.fixture
def train_text(tmp_path):
    """Trains rules, given as text, on the starter treebank."""

    def train(text, **settings):
        (tmp_path / "mine.ppr").write_text(text, "utf-8")
        return pp.train(tmp_path / "mine.ppr", STARTER, **{"squash": "exp", "epochs": 2, **settings})

    return train


@pytest.fixture(scope="session")
def shipped():
    return pp.load()
