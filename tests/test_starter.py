"""The starter treebank is large enough, well formed and marked as model-labelled."""

from itertools import combinations
from pathlib import Path
from typing import NamedTuple

import pytest

STARTER = Path(__file__).resolve().parents[1] / "treebank" / "starter.conllu"


class Tree(NamedTuple):
    comments: dict[str, str]
    forms: list[str]
    heads: list[int]
    relations: list[str]

    @property
    def name(self):
        return self.comments["sent_id"]


@pytest.fixture(scope="module")
def trees():
    found = []
    for block in STARTER.read_text(encoding="utf-8").strip().split("\n\n"):
        lines = block.splitlines()
        comments = dict(line[2:].split(" = ", 1) for line in lines if line.startswith("#"))
        rows = [line.split("\t") for line in lines if not line.startswith("#")]
        found.append(Tree(comments, [r[1] for r in rows], [int(r[6]) for r in rows], [r[7] for r in rows]))
    return found


def test_holds_at_least_220_sentences_numbered_in_order(trees):
    assert len(trees) >= 220
    assert [tree.name for tree in trees] == [f"starter-{n:03}" for n in range(1, len(trees) + 1)]


def test_sentences_are_distinct(trees):
    assert len({"".join(tree.forms) for tree in trees}) == len(trees)


def test_text_matches_the_words(trees):
    for tree in trees:
        assert tree.comments["text"].replace(" ", "") == "".join(tree.forms), tree.name


def test_every_tree_has_one_root(trees):
    for tree in trees:
        assert tree.heads.count(0) == 1, tree.name
        assert tree.relations == ["dep" if head else "root" for head in tree.heads], tree.name


def test_every_word_reaches_the_root(trees):
    for tree in trees:
        assert all(0 <= head <= len(tree.heads) for head in tree.heads), tree.name
        ancestors = tree.heads
        for _ in tree.heads:
            ancestors = [tree.heads[word - 1] if word else 0 for word in ancestors]
        assert not any(ancestors), tree.name


def test_every_tree_is_projective(trees):
    for tree in trees:
        # The root's arc from position 0 is included, so no arc may pass over the root.
        arcs = sorted(sorted(arc) for arc in enumerate(tree.heads, 1))
        assert not any(a < c < b < d for (a, b), (c, d) in combinations(arcs, 2)), tree.name


def test_is_marked_as_model_labelled(trees):
    assert "model-written and model-labelled" in trees[0].comments["note"]
