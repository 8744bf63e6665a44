import json
import math

import pytest
from typer.testing import CliRunner

import proppr_parse as pp
from proppr_parse.cli.main import app
from proppr_parse.explain.explainer import explain

WORDS = ["我", "很", "喜欢", "西瓜"]
RULES = """\
edge(D, H) :- near(D, H) {pair(A, B, Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.
near(D, H) :- within(D, H, 3).
near(D, H) :- root(D, H).
relation(D, H, L) :- relationname(L), neq(L, advcl), by_tag(D, H, L).
by_tag(D, H, L) :- {label(L, T, Dir) : haspos(D, T), direction(D, H, Dir);
    children(L, N) : leftchildren(D, N)}.
forbid(D, H) :- hasword(D, 我), root(D, H).
"""


@pytest.fixture(scope="module")
def parser(tmp_path_factory, few_labelled_trees):
    rules = tmp_path_factory.mktemp("labels") / "rules.ppr"
    rules.write_text(RULES, "utf-8")
    return pp.train(rules, few_labelled_trees, few_labelled_trees, jobs=1, epochs=3, squash="exp")


@pytest.mark.parametrize("decoder", ["tree", "greedy"])
@pytest.mark.parametrize("token", [1, 2, 3, 4])
def test_the_best_allowed_label_is_the_parsers_and_its_parts_compose(parser, token, decoder):
    found = explain(parser, WORDS, token, label=True, decoder=decoder)
    best = next(each for each in found.candidates if each.allowed)
    assert best.label == found.label == parser.parse([WORDS], decoder=decoder)[0].tokens[token - 1].deprel
    assert sum(each.score for each in found.candidates) == pytest.approx(1)
    for each in found.candidates:
        (proof,) = each.proofs
        assert math.prod(step.chance for step in proof.steps) / found.total == pytest.approx(each.score)


def test_why_not_another_label_names_the_features_that_differ(parser):
    found = explain(parser, WORDS, 1, label="obj")
    (difference,) = found.contrast.differences
    assert (found.contrast.winner, found.contrast.loser, difference.line) == ("nsubj", "obj", 5)
    assert "label(nsubj,PN,right)" in [feature.name for feature in difference.winner_features]
    assert "1:我 has the label nsubj under" in found.to_text()
    assert "Why nsubj scores" in found.to_html() and ">obj</text>" in found.to_html()


def test_a_label_without_a_proof_names_the_goal_that_failed(parser):
    found = explain(parser, WORDS, 1, label="advcl")
    assert [failure.goal for failure in found.failures] == ["neq(advcl,advcl)"]
    assert "No proof for advcl" in found.to_text()


def test_only_the_root_may_be_labelled_root(parser):
    assert [note.kind for note in explain(parser, WORDS, 1, label="root").notes] == ["root"]


def test_the_arc_that_joins_a_repost_chain_is_said_to_have_no_rule(parser):
    found = explain(parser, ["很", "甜", "//@小王:", "好"], 4, label=True)
    assert ([note.kind for note in found.notes], found.candidates) == (["repost"], ())


def test_the_explanation_of_a_head_shows_the_labels(parser):
    found = explain(parser, WORDS, 1)
    assert "(nsubj), with score" in found.to_text()
    assert found.to_text().splitlines()[4].split()[:2] == ["label", "nsubj"]


def test_bad_questions_about_labels_are_refused(parser):
    with pytest.raises(pp.InputError, match="no label nsbj; did you mean nsubj"):
        explain(parser, WORDS, 1, label="nsbj")
    with pytest.raises(pp.InputError, match="without a head"):
        explain(parser, WORDS, 1, 2, label=True)
    with pytest.raises(pp.InputError, match="gives no labels"):
        explain(pp.load(), WORDS, 1, label=True)


@pytest.mark.parametrize(("option", "asked"), [(["--labels"], None), (["--label", "obj"], "obj")])
def test_the_command_explains_labels(parser, tmp_path, option, asked):
    parser.save(tmp_path / "m.model")
    arguments = ["explain", " ".join(WORDS), "--input", "tokens", "--token", "1", "--json", *option]
    printed = json.loads(CliRunner().invoke(app, [*arguments, "-m", str(tmp_path / "m.model")]).stdout)
    assert (printed["query"], printed["label"], printed["asked_label"]) == ("relation", "nsubj", asked)


def test_written_labels_name_their_clause_and_what_overruled_another(tmp_path, few_trees):
    (tmp_path / "rules.ppr").write_text(
        "edge(D, H) :- hasword(H, 喜欢), neq(D, H).\n"
        "edge(D, H) :- root(D, H).\n"
        "relation(D, _, advmod) :- haspos(D, 'AD').\n"
        "relation(D, H, nsubj) :- before(D, H).\n"
        "atmostone(nsubj).\n"
        "force(D, H) :- before(D, H), hasword(H, 喜欢).\n",
        "utf-8",
    )
    parser, words = pp.train(tmp_path / "rules.ppr", few_trees, jobs=1, epochs=1), ["我", "我", "很", "喜欢"]
    assert [token.deprel for token in parser.parse([words])[0].tokens] == ["dep", "nsubj", "advmod", "root"]
    assert "rules.ppr:3 gives advmod" in explain(parser, words, 3, label=True).notes[0].text
    assert (
        "rules.ppr:4 gives nsubj, but atmostone leaves it to 2:我"
        in explain(parser, words, 1, label="nsubj").to_text()
    )
    assert explain(parser, words, 2, label="advmod").failures[0].goal == "haspos(2:我,AD)"


def test_a_learned_label_that_atmostone_overruled_is_named(tmp_path, few_labelled_trees):
    (tmp_path / "rules.ppr").write_text(
        RULES + "atmostone(nsubj).\nforce(D, H) :- hasword(D, 我), hasword(H, 喜欢).", "utf-8"
    )
    parser = pp.train(tmp_path / "rules.ppr", few_labelled_trees, jobs=1, epochs=3, squash="exp")
    notes = [
        note.text
        for token in (1, 2)
        for note in explain(parser, ["我", "我", "喜欢"], token, label=True).notes
    ]
    assert [note.partition(" to ")[0] for note in notes] == ["nsubj scores highest, but atmostone leaves it"]
