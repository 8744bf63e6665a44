import json
import math
import subprocess
import sys
from dataclasses import asdict
from html.parser import HTMLParser
from pathlib import Path

import numpy as np
import pytest
from rich.cells import cell_len

import proppr_parse as pp
from proppr_parse.explain.explainer import explain

WORDS = ["我", "觉得", "这", "家", "店", "的", "西瓜", "很", "甜"]
EVIDENCE = """\
tags(D, H) :-
    {pair(A, B, Z), zone(Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.
words(D, H) :- {word(W, Dir) : hasword(D, W), direction(D, H, Dir)}.
over(D, H) :- {over(T) : posbetween(D, H, T)}.
near(D, H) :- within(D, H, 3) {near}.
near(D, H) :- root(D, H) {top}.
"""
PROGRAMS = {
    "chain": "edge(D, H) :- near(D, H), tags(D, H), words(D, H), over(D, H).",
    "alternatives": """
        edge(D, H) :- near(D, H), either(D, H), either(D, H), either(D, H).
        either(D, H) :- tags(D, H).
        either(D, H) :- not haspos(H, 'AD'), words(D, H).""",
    "recursive": """
        edge(D, H) :- reach(D, H), neq(D, H), tags(D, H).
        edge(D, H) :- root(D, H), tags(D, H).
        reach(A, B) :- adjacent(A, B) {stop}.
        reach(A, C) :- adjacent(A, B), reach(B, C) {on(T) : haspos(A, T)}.""",
    "helpers": """
        edge(D, H) :- near(D, H), (tags(D, H) ; not verb(H), words(D, H)), later(D, H).
        later(D, H) :- {later(K) : after(D, X), not after(H, X), (verb(X), K = verb ; K = any)}.
        verb(X) :- haspos(X, 'VV') ; haspos(X, 'VA').
        after(A, C) :- next(A, C) ; after(A, B), next(B, C).""",
    "frames": """
        edge(D, H) :- root(D, H), tags(D, H) ; next(D, M), (H = M ; edge(M, H)), neq(D, H), words(D, H).""",
    "lexicon": """
        edge(D, H) :- near(D, H), tags(D, H) {strong#(V) : hasword(D, W), degree#(W, V)}.
        edge(D, H) :- hasword(D, W), degree#(W, V), next(D, H).""",
    "two passes": """
        draft(D, H) :- near(D, H), tags(D, H).
        edge(D, H) :- shortlist(D, H), words(D, H), ranked(D, H).
        ranked(D, H) :- {rank(R) : draftrank(D, H, R)}.""",
}


@pytest.fixture
def trained(tmp_path, few_trees):
    def train(rules, **settings):
        (tmp_path / "rules.ppr").write_text(EVIDENCE + rules, "utf-8")
        (tmp_path / "degree.cfacts").write_text("degree#\t很\t2.5\ndegree#\t太\t0.5\n", "utf-8")
        settings = {"epochs": 2, "facts": [str(tmp_path / "degree.cfacts")], **settings}
        return pp.train(tmp_path / "rules.ppr", few_trees, few_trees, jobs=1, **settings)

    return train


def close(value):
    return pytest.approx(value, rel=1e-9, abs=0)


def kinds(explanation):
    return {note.kind: note.text for note in explanation.notes}


def assert_composes(parser, explanation, scores):
    settings = parser.model.settings
    squash = {"tanh": math.tanh, "exp": math.exp, "relu": float}[settings.squash]
    assert {candidate.head: candidate.score for candidate in explanation.candidates} == scores
    for candidate in explanation.candidates:
        assert sum(proof.score for proof in candidate.proofs) + candidate.unlisted == close(candidate.score)
        for proof in candidate.proofs:
            walked = math.prod(step.chance for step in proof.steps) * proof.followed
            assert walked / explanation.total == close(proof.score)
            for step in proof.steps:
                total = settings.offset + sum(feature.weight * feature.value for feature in step.features)
                assert step.strength == close(max(squash(total), settings.floor))
    if contrast := explanation.contrast:
        ratio = math.prod(difference.ratio for difference in contrast.differences)
        assert ratio == close(scores[contrast.winner] / scores[contrast.loser])


@pytest.mark.parametrize("squash", ["tanh", "relu", "exp"])
@pytest.mark.parametrize("program", PROGRAMS)
def test_the_parts_compose_to_the_scores_of_the_parse(trained, program, squash):
    parser = trained(PROGRAMS[program], squash=squash)
    (sentence,) = parser.parse([WORDS], top_heads=99)
    for number in (1, 6, 8):
        explanation = explain(parser, WORDS, number)
        assert explanation.head == sentence.heads[number - 1]
        assert explanation.candidates
        assert_composes(parser, explanation, dict(sentence.tokens[number - 1].top_heads))


def test_the_shipped_model_composes_around_punctuation():
    parser, post = pp.load(), "“西瓜”很甜，下次还来！"
    (sentence,) = parser.parse([post], top_heads=99)
    assert_composes(parser, explain(parser, post, 4), dict(sentence.tokens[3].top_heads))


def test_a_lone_proof_leaves_nothing_unlisted_and_many_are_listed_best_first(trained):
    lone = explain(trained(PROGRAMS["chain"]), WORDS, 8).candidates
    assert {(len(candidate.proofs), candidate.unlisted) for candidate in lone} == {(1, 0)}
    explanation = explain(trained(PROGRAMS["alternatives"]), WORDS, 8)
    candidate = next(each for each in explanation.candidates if each.head == 9)
    scores = [proof.score for proof in candidate.proofs]
    assert scores == pytest.approx(sorted(scores, reverse=True))
    assert 0 < candidate.unlisted <= 3 * scores[-1] * (1 + 1e-9)  # three of its eight proofs
    assert "The other proofs of 9:甜 give" in explanation.to_text(proofs=True)


def test_push_says_how_much_it_followed(trained):
    explanation = explain(trained(PROGRAMS["recursive"]), WORDS, 5)
    assert any(proof.followed < 1 for candidate in explanation.candidates for proof in candidate.proofs)
    assert "the share that push followed" in explanation.to_text(proofs=True)
    assert "Proof graph" in explanation.to_html()


def test_features_have_the_models_weights_and_their_own_lines(trained):
    parser = trained(PROGRAMS["chain"])
    proof = next(each for each in explain(parser, WORDS, 8).candidates if each.head == 9).proofs[0]
    step = next(step for step in proof.steps if step.goal == "tags(8:很,9:甜)")
    zone = step.features[1]
    assert (step.line, zone.name, zone.file, zone.line) == (1, "zone(right1)", "rules.ppr", 2)
    assert zone.weight == dict(parser.model.weights["edge"].items())["zone", "right1"] != 0
    assert [feature.name for feature in proof.steps[-1].features] == ["_no_features_"]


def test_why_not_shows_only_what_differs(trained):
    contrast = explain(trained(PROGRAMS["chain"]), WORDS, 8, head=7).contrast
    assert (contrast.winner, contrast.loser) == (9, 7)
    assert "edge" not in [difference.rule for difference in contrast.differences]
    for difference in contrast.differences:
        assert not set(difference.winner_features) & set(difference.loser_features)


def test_why_not_names_the_goals_that_failed_furthest_first(trained):
    parser = trained("edge(D, H) :- near(D, H),\n  before(H, D).\nedge(D, H) :- root(D, H).")
    explanation = explain(parser, ["西瓜", "很", "甜"], 2, head=3)
    assert [(failure.goal, failure.line) for failure in explanation.failures] == [
        ("before(3:甜,2:很)", 8),
        ("root(2:很,3:甜)", 6),
        ("root(2:很,3:甜)", 9),
    ]
    assert "No proof for 3:甜" in explanation.to_text()


def test_a_proof_that_push_never_reached_is_not_called_a_failure(trained):
    explanation = explain(trained(PROGRAMS["recursive"], epsilon=0.01), WORDS, 1, head=9)
    assert "9:甜 has a proof" in kinds(explanation)["unreached"]
    assert not explanation.failures


def test_the_first_pass_can_be_explained_when_it_kept_a_head_off_the_shortlist(trained):
    parser = trained(PROGRAMS["two passes"], shortlist=0.3)
    draft = explain(parser, WORDS, 8, draft=True)
    worst = draft.candidates[-1]
    assert draft.query == "draft"
    assert_composes(parser, draft, {candidate.head: candidate.score for candidate in draft.candidates})
    final = explain(parser, WORDS, 8, head=worst.head)
    assert f"its score, {worst.score:.2g}, is below 0.3" in kinds(final)["shortlist"]
    assert final.failures[0].goal.startswith("shortlist(8:很,")


def test_a_shorter_list_for_parsing_leaves_the_weights_as_they_were(trained):
    usual, short = (
        trained(PROGRAMS["two passes"], epochs=1, shortlist=0, parse_shortlist=least) for least in (0, 1)
    )
    assert np.array_equal(usual.weights["edge"].values, short.weights["edge"].values)
    assert ["unrivalled" in kinds(explain(each, WORDS, 8)) for each in (usual, short)] == [False, True]


@pytest.mark.parametrize(("least", "alone"), [(1, True), (0, False)])
def test_it_says_when_the_first_pass_left_no_choice(trained, least, alone):
    explanation = explain(trained(PROGRAMS["two passes"], shortlist=least), WORDS, 8)
    assert ("unrivalled" in kinds(explanation)) == alone


def test_it_says_exactly_when_the_decoder_overruled_the_greedy_choice(trained):
    parser = trained("edge(D, H) :- near(D, H), tags(D, H).")
    words = ["饿", "了", "想", "吃", "面", "不", "想", "动"]
    tree, greedy = (parser.parse([words], decoder=name)[0].tokens for name in ("tree", "greedy"))
    overruled = [a.confidence < b.confidence for a, b in zip(tree, greedy, strict=True)]
    assert any(overruled)
    assert ["decoder" in kinds(explain(parser, words, number)) for number in range(1, 9)] == overruled


@pytest.mark.parametrize(
    ("constraint", "said"),
    [
        ("forbid(D, H) :- hasword(D, 很), next(D, H).", "rules.ppr:8 forbids it"),
        ("force(D, H) :- hasword(D, 很), previous(D, H).", "rules.ppr:8 forces 7:西瓜"),
    ],
)
def test_it_names_the_constraint_that_overruled_the_best_head(trained, constraint, said):
    explanation = explain(trained(f"{PROGRAMS['chain']}\n{constraint}"), WORDS, 8)
    assert kinds(explanation)["constraint"] == f"9:甜 scores highest, but the rule at {said}."
    assert not explanation.candidates[0].allowed


def test_an_arc_without_a_proof_is_said_to_have_none(trained):
    explanation = explain(trained("edge(D, H) :- next(D, H), tags(D, H)."), WORDS, 9)
    assert "No rule proves the arc to ROOT" in kinds(explanation)["unproved"]
    assert [failure.goal for failure in explanation.failures] == ["next(9:甜,ROOT)"]
    assert "next(9:甜,ROOT)" in explanation.to_html()


def test_punctuation_is_attached_by_its_own_rule(trained):
    parser, words = trained(PROGRAMS["chain"]), ["很", "甜", "！"]
    assert "punctuation rule" in kinds(explain(parser, words, 3))["aside"]
    assert "3:！ is set aside" in kinds(explain(parser, words, 1, head=3))["aside"]
    assert explain(parser, ["！"], 1).candidates == ()


@pytest.mark.parametrize(
    ("post", "arguments", "message"),
    [
        (["很", "甜"], {"token": 3}, "from 1 to 2, not 3: 1:很 2:甜"),
        (["很", "甜"], {"token": 1, "head": -1}, "the head must be 0 for the root"),
        (["很", "甜"], {"token": 1, "head": 1}, "its own head"),
        (["很", "甜"], {"token": 1, "draft": True}, "no first pass"),
        ("  ", {"token": 1}, "no tokens"),
    ],
)
def test_bad_questions_are_refused(trained, post, arguments, message):
    with pytest.raises(pp.InputError, match=message):
        explain(trained(PROGRAMS["chain"]), post, **arguments)


def test_columns_line_up_under_chinese_words(trained):
    text = explain(trained(PROGRAMS["chain"]), WORDS, 8, head=7).to_text()
    numbers, words = text.splitlines()[:2]
    assert cell_len(words[: words.index("甜")]) == numbers.index("9")
    placed = [line for line in text.splitlines() if "rules.ppr:" in line]
    assert len({cell_len(line[: line.index("rules.ppr:")]) for line in placed}) == 1


def test_markup_in_a_post_or_rule_stays_text_and_the_page_loads_nothing(trained):
    parser = trained("edge(D, H) :- near(D, H), tags(D, H), words(D, H) {'<script>'}.")
    explanation = explain(parser, ["<script>a</script>", "很\x1b[2J", "甜"], 1, head=2)
    tags, texts, reader = [], [], HTMLParser()
    reader.handle_starttag = lambda tag, attributes: tags.extend([tag, *dict(attributes)])
    reader.handle_data = texts.append
    reader.feed(explanation.to_html())
    assert tags.count("svg") == 2
    assert not {"script", "src", "href"} & set(tags)
    assert {"<script>a</script>", "<script>"} <= set(texts)
    assert "<script" not in explanation._repr_html_()
    assert "\x1b" not in explanation.to_text()


def test_the_command_prints_json_and_writes_a_page(trained, tmp_path):
    trained(PROGRAMS["chain"]).save(tmp_path / "m.model")
    arguments = "explain - --input tokens --token 2 --head 1 -m m.model --json --html why.html"
    done = subprocess.run(
        [sys.executable, "-m", "proppr_parse", *arguments.split()],
        input="西瓜 很 甜\n".encode(),
        cwd=tmp_path,
        capture_output=True,
        check=True,
    )
    printed = json.loads(done.stdout)
    assert (printed["token"], printed["head"], printed["asked"]) == (2, 3, 1)
    assert printed["candidates"][0]["score"] == printed["tokens"][1]["confidence"]
    assert "2:很 depends on 3:甜" in Path(tmp_path, "why.html").read_text("utf-8")


def test_alternatives_and_negations_are_shown_with_their_words(trained):
    rules = """
        edge(D, H) :- (near(D, H) ; samesent(D, H)), not verb(H).
        verb(X) :- hasword(X, 觉得)."""
    parser = trained(rules)
    shown = json.dumps(asdict(explain(parser, WORDS, 1, head=2)), ensure_ascii=False)
    assert "(near(1:我,H) ; samesent(1:我,H))" in shown and "not verb(2:觉得)" in shown
