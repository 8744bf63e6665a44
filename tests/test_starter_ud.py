"""The UD starter trees are valid, cut as the scanner cuts, and marked as model-labelled."""

import subprocess
import sys
from pathlib import Path

import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.text.scanner import scan
from proppr_parse.trees.arcs import is_projective

STARTER = Path(__file__).resolve().parents[1] / "treebank" / "starter-ud.conllu"
ANALYSES = {
    "emoticon": {("SYM", "discourse")},
    "emoji": {("SYM", "discourse")},
    "kaomoji": {("SYM", "discourse")},
    "url": {("SYM", "parataxis"), ("SYM", "obj")},
    "repost": {("SYM", "vocative"), ("SYM", "parataxis"), ("SYM", "root")},
    "topic": {("PUNCT", "punct")},
    "punct": {("PUNCT", "punct")},
}


@pytest.fixture(scope="module")
def trees():
    return list(read_treebank(STARTER))


def test_holds_at_least_750_distinct_posts_numbered_in_order(trees):
    assert len({tree.text for tree in trees}) == len(trees) >= 750
    assert [tree.id for tree in trees] == [f"starter-ud-{n:03}" for n in range(1, len(trees) + 1)]


def test_every_tree_is_projective(trees):
    assert [tree.id for tree in trees if not is_projective(tree.checked_heads())] == []


def test_passes_the_official_validator_at_level_3():
    validator = [sys.executable, "-m", "udtools.cli", "--lang", "zh", "--level", "3", STARTER]
    report = subprocess.run(validator, capture_output=True, encoding="utf-8").stderr
    assert "*** PASSED ***" in report, report[:2000]


def test_the_scanners_special_tokens_are_whole_and_analysed_alike(trees):
    seen = set()
    for tree in trees:
        tokens, end = {}, 0
        for token in tree.tokens:
            start = tree.text.index(token.form, end)
            end = start + len(token.form)
            tokens[start, end] = token
        for start, end, kind in scan(tree.text):
            seen.add(kind)
            if kind == "mention":
                assert tokens[start, end].upos == "PROPN", tree.id
            elif kind in ANALYSES:
                assert (tokens[start, end].upos, tokens[start, end].deprel) in ANALYSES[kind], tree.id
    assert seen >= {"mention", *ANALYSES}


def test_each_part_of_a_repost_chain_hangs_on_the_root_by_one_arc(trees):
    for tree in trees:
        starts = [n for n, token in enumerate(tree.tokens) if token.form.startswith("//@")]
        for start, end in zip(starts, [*starts[1:], len(tree.tokens)], strict=False):
            leaving = [token for token in tree.tokens[start:end] if not start < token.head <= end]
            arcs = [(token.head, token.deprel) for token in leaving]
            assert arcs == [(tree.heads.index(0) + 1, "parataxis") if start else (0, "root")], tree.id


def test_is_marked_as_model_labelled(trees):
    assert "model-written and model-labelled" in trees[0].comments[0]
