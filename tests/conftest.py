import os
from pathlib import Path

import pytest
from hypothesis import HealthCheck, settings

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.resources import TREEBANK

settings.register_profile(
    "seeded", derandomize=True, deadline=None, database=None, suppress_health_check=[HealthCheck.too_slow]
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder of real data and reference answers."""
    folder = os.environ.get("PROPPR_PARSE_SHARED")
    if not folder:
        pytest.skip("needs the real data: set PROPPR_PARSE_SHARED to the folder that holds data/ and proppr/")
    assert Path(folder, "data").is_dir(), f"PROPPR_PARSE_SHARED={folder} has no data folder"
    return Path(folder).resolve()


@pytest.fixture(scope="session")
def few_trees(tmp_path_factory):
    """The first 60 trees of the starter treebank."""
    path = tmp_path_factory.mktemp("trees") / "few.conllu"
    trees = (TREEBANK / "starter.conllu").read_text("utf-8").split("\n\n")
    path.write_text("\n\n".join(trees[:60]) + "\n\n", "utf-8")
    return path


@pytest.fixture(scope="session")
def few_labelled_trees(few_trees):
    """The same trees, with labels made from each word's tag and side."""
    trees = read_treebank(few_trees)
    for tree in trees:
        for number, token in enumerate(tree.tokens, 1):
            nominal = "nsubj" if number < token.head else "obj"
            by_tag = {"NOUN": nominal, "PRON": nominal, "ADV": "advmod", "PART": "mark:rel"}
            token.deprel = by_tag.get(token.upos, "conj" if number % 2 else "advcl") if token.head else "root"
    path = few_trees.with_name("labelled.conllu")
    path.write_text("".join(tree.to_conllu() for tree in trees), "utf-8")
    return path


@pytest.fixture(scope="session", autouse=True)
def private_folders(tmp_path_factory):
    """Keep the tests away from the user's own data sets and caches."""
    with pytest.MonkeyPatch.context() as patch:
        patch.setenv("PROPPR_PARSE_DATA", str(tmp_path_factory.mktemp("data")))
        patch.setenv("PROPPR_PARSE_CACHE", str(tmp_path_factory.mktemp("cache")))
        yield
