import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
import torch

import proppr_parse as pp
from proppr_parse.neural.encoder import FrozenEncoder
from proppr_parse.neural.network import ArcNetwork, padded, windows_of
from proppr_parse.neural.scorer import FrozenScorer
from proppr_parse.neural.training import train_scorer
from proppr_parse.parser.settings import settings_from
from proppr_parse.parser.training import train_model
from proppr_parse.trees.arcs import Arcs

RULES = "rules/neural.ppr"


def scorer_for(trees, settings, projective=True, jobs=1):
    return train_scorer(trees, [], settings_from(settings), projective, jobs, lambda *step: None)


def belief_in(trees, arcs):
    return arcs.score_of(np.concatenate([tree.heads for tree in trees])).mean()


def tasks_of(treebank, flags):
    steps = []
    train_model(RULES, [treebank], flags=flags, jobs=1, watcher=steps.append)
    return {step.task for step in steps}


def test_one_seed_gives_one_scorer_on_any_number_of_threads(trees, quick, tmp_path, monkeypatch):
    def weights(seed, jobs):
        monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path / f"{seed}-{jobs}"))
        arrays = scorer_for(trees[:8], quick | {"seed": seed}, jobs=jobs).stored.arrays()
        return b"".join(array.tobytes() for array in arrays.values())

    assert weights(seed=1, jobs=1) == weights(seed=1, jobs=2) != weights(seed=2, jobs=2)


def test_a_second_run_reads_the_cache_and_gives_the_same_model(parser, treebank, quick):
    assert not tasks_of(treebank, quick) & {"encoding", "arc scorer"}
    assert train_model(RULES, [treebank], flags=quick, jobs=1).content == parser.model.content


def test_a_new_seed_trains_a_new_scorer_on_the_old_encodings(parser, treebank, quick):
    assert tasks_of(treebank, quick | {"seed": 7}) & {"encoding", "arc scorer"} == {"arc scorer"}


def test_a_damaged_cache_is_made_again(trees, quick, tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    before = scorer_for(trees[:4], quick)
    assert list(tmp_path.iterdir())
    for file in tmp_path.iterdir():
        file.write_bytes(file.read_bytes()[:-100])
    np.testing.assert_equal(scorer_for(trees[:4], quick).arcs, before.arcs)


@pytest.mark.parametrize(
    ("kind", "name", "change"),
    [
        ("scorer", "heads", lambda heads: heads + 1000),
        ("scorer", "starts", lambda starts: starts[::-1]),
        ("scorer", "scores", lambda scores: -scores),
        ("scorer", "scorer/0/bilinear", lambda weights: weights[1:]),
        ("encodings", "windows", lambda windows: windows[:-1]),
        ("encodings", "attention/0", lambda attention: attention[1:]),
    ],
)
def test_a_well_formed_cache_with_wrong_arrays_is_made_again(
    trees, quick, tmp_path, monkeypatch, kind, name, change
):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    before = scorer_for(trees[:3], quick)
    file = max(tmp_path.glob(f"{kind}-*"), key=lambda file: file.stat().st_size)
    with np.load(file) as stored:
        arrays = dict(stored)
    if kind == "encodings":
        next(tmp_path.glob("scorer-*")).unlink()
    np.savez(file, **arrays | {name: change(arrays[name])})
    np.testing.assert_equal(scorer_for(trees[:3], quick).arcs, before.arcs)
    with np.load(file) as stored:
        np.testing.assert_equal(stored[name], arrays[name])


def test_the_rules_learn_from_arcs_of_networks_that_had_not_seen_the_tree(trees, quick):
    def with_first_as(heads):
        tokens = [replace(token, head=head) for token, head in zip(trees[0].tokens, heads, strict=True)]
        return scorer_for([replace(trees[0], tokens=tokens), *trees[1:4]], quick).arcs

    right, chained = with_first_as(trees[0].heads), with_first_as(range(len(trees[0].tokens)))
    np.testing.assert_equal(right[0], chained[0])
    assert not np.array_equal(right[1].scores, chained[1].scores)


@pytest.mark.parametrize(("projective", "positions"), [(True, 512), (False, 512), (True, 14)])
def test_the_scorer_learns_its_trees(trees, quick, make_encoder, projective, positions):
    folder, few = make_encoder(positions=positions), trees[:4]
    trained = scorer_for(few, quick | {"encoder": folder, "encoder_epochs": 20}, projective)
    arcs = FrozenScorer(trained.stored, FrozenEncoder(str(folder))).arcs(few, "xpos")
    assert belief_in(few, arcs) > belief_in(few, Arcs.join(trained.arcs)) + 0.1


def test_padding_changes_no_score(encoder):
    encode, network = FrozenEncoder(str(encoder)).encode, ArcNetwork(16, 4, tags=0, seed=0).eval()
    short, long = (windows_of(encode(words), words, [])[0] for words in ("我很好", "我们今天都很好"))
    torch.testing.assert_close(network(padded([short, long]))[0, :3, :4], network(padded([short]))[0])


def test_rules_that_call_the_scorer_need_an_encoder(treebank):
    with pytest.raises(pp.InputError, match=r"neural\.ppr:\d+:\d+: neural\w* needs an encoder"):
        pp.train(RULES, treebank, encoder="")


def test_an_encoder_needs_rules_that_call_it(treebank, encoder):
    with pytest.raises(pp.InputError, match="would go unused"):
        pp.train("rules/bipos.ppr", treebank, encoder=encoder)


def test_one_tree_is_too_few(trees, quick):
    with pytest.raises(pp.InputError, match="at least two training trees"):
        scorer_for(trees[:1], quick)


def test_without_the_extra_the_message_says_how_to_install_it(treebank, quick, monkeypatch):
    monkeypatch.setitem(sys.modules, "transformers", None)
    with pytest.raises(pp.InputError, match=r"needs transformers; .*pip install '\.\[neural\]'"):
        pp.train(RULES, treebank, **quick)


def test_the_core_never_imports_torch(treebank):
    script = (
        "import sys, proppr_parse, proppr_parse.cli.main;"
        "proppr_parse.train('rules/bipos.ppr', sys.argv[1], epochs=1).parse('你好');"
        "print({'torch', 'transformers'} & set(sys.modules))"
    )
    run = subprocess.run([sys.executable, "-c", script, treebank], capture_output=True, text=True, check=True)
    assert run.stdout == "set()\n"
