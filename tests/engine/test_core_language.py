"""Negated rules, rules in generators and "or"."""

import random
import re
from collections import Counter
from dataclasses import replace
from pathlib import Path

import pytest
from reference.naive_prover import TooManyStates, Var, true_answers
from reference.random_programs import Case, distance, read_answers
from reference.stratified_programs import stratified_case

from proppr_parse.engine import Engine, Example, buffers
from proppr_parse.engine import layout as at
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.relations import Stored
from proppr_parse.logic.syntax import Signature
from proppr_parse.parser.checking import check_rules
from proppr_parse.support.errors import InputError

X, Y = Var(0), Var(1)
CHAIN = [(f"n{i}", f"n{i + 1}") for i in range(400)]
REACH = {
    "right": "reach(A,B) :- e(A,B). reach(A,C) :- e(A,B), reach(B,C).",
    "left": "reach(A,B) :- e(A,B). reach(A,C) :- reach(A,B), e(B,C).",
    "or": "reach(A,C) :- e(A,B), (C = B ; reach(B,C)).",
}


def answers_of(case, **walk):
    (scores,), problems = case.answers(case.prover(**walk))
    assert not problems
    return set(scores)


@pytest.mark.parametrize(("recursive", "cases"), [(False, 30), (True, 20)])
def test_random_programs_score_as_the_naive_prover_does(recursive, cases):
    tally, depth = Counter(), 4 if recursive else 200
    for seed in range(cases):
        case, rng = stratified_case(seed, recursive), random.Random(seed)
        try:
            graph = case.graph(case.queries[0], max_depth=depth, max_states=200)
        except TooManyStates:
            continue
        weights = {name: rng.uniform(0.2, 2) for name in graph.features}
        expected = graph.scores(weights, EdgeFunction(), 0.1)
        # Depth is tested at nodes, so only an unfolded graph is cut just where the naive one is.
        for fold in (False,) if recursive else (True, False):
            prover = case.prover(fold, epsilon=1e-13, max_depth=depth)
            (scores,), problems = case.answers(prover, Weights.of(weights, EdgeFunction()))
            assert not any(problem.failed for problem in problems.values()), case.rules
            assert distance(scores, expected) < 1e-9, f"seed {seed}, fold {fold}:\n{case.rules}"
        generated = any(name[0] == "f" for name in weights)
        tally.update(cases=1, answered=bool(expected), generated=generated)
    assert tally["answered"] > cases / 3 and tally["generated"] > cases / 3, tally


def test_distinct_answers_of_random_programs_are_those_of_the_naive_fixed_point():
    sizes = Counter()
    for seed in range(20):
        whole = stratified_case(seed, recursive_walk=True)
        prover, predicates = whole.prover(), whole.program.definitions
        queries = [(name, args[:arity]) for name, arity in predicates for args in [(X, Y), ("a", X)]]
        for (name, args), expected in zip(
            queries, true_answers(whole.program, whole.facts, queries), strict=True
        ):
            asked = replace(whole, name=name).encoded(prover, [args], distinct=True)
            (scores,), problems = read_answers(prover, prover.answer(asked, Weights()))
            assert not problems and set(scores) == expected, f"{name}{args}, seed {seed}:\n{whole.rules}"
            sizes[min(len(expected), 2)] += 1
    assert min(sizes.values()) > 25, sizes


@pytest.mark.parametrize("kind", REACH)
def test_a_negation_sees_proofs_far_too_long_for_the_walk(kind):
    rules = f"p(A) :- node(A), not reach(n0,A). {REACH[kind]}"
    case = Case.of(rules, "p", [(X,)], e=[*CHAIN, ("n400", "n399")], node=[("n0",), ("n400",), ("z",)])
    assert answers_of(case, prover="push", epsilon=0.01, max_depth=3) == {("n0",), ("z",)}


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("(e(A,b) ; e(c,A))", "ad"),
        ("e(A,b) ; u(A), e(A,d)", "ac"),
        ("u(A), not (e(A,B), e(B,_))", "cd"),
        ("u(A), not(e(A,b) ; e(A,c))", "cd"),
        ("u(A), not (not e(A,_))", "abc"),
        ("u(A), not linked(A,_)", "d"),
        ("u(B), (e(B,A) ; not e(B,_), A = z)", "bcdz"),
    ],
)
def test_goals_in_brackets(body, found):
    case = Case.of(f"p(A) :- {body}. linked(A,B) :- e(A,B).", "p", [(X,)], e=["ab", "bc", "cd"], u="abcd")
    assert answers_of(case) == {(letter,) for letter in found}


def test_a_feature_comes_once_however_many_proofs_a_helper_has():
    case = Case.of("p :- {f(B) : next(_,B)}. next(A,B) :- e(A,B) ; e(A,B).", "p", [()], e=["ac", "bc"])
    plain = replace(case, rules="p :- {f(c)}.")
    weights = Weights.of({("f", "c"): 3.0}, EdgeFunction())
    assert case.answers(case.prover(), weights) == plain.answers(plain.prover(), weights)


def test_weights_are_learned_through_helpers():
    engine = Engine.from_text(f"""
        kind(D,K) :- (K = fruit ; K = tool), not banned(D,K), fits(D,K).
        fits(D,K) :- {{cue(W,K) : reach(D,W), not reach(W,_)}}.
        banned(D,tool) :- reach(D,soft).
        {REACH["left"]}""")
    engine.add_facts("e", [["1", "x"], ["x", "ripe"], ("2", "steel"), ("3", "2"), ("4", "3"), ("4", "soft")])
    params = engine.learn(
        [
            Example("kind(1,K)", ["kind(1,fruit)"], ["kind(1,tool)"]),
            Example("kind(2,K)", ["kind(2,tool)"], ["kind(2,fruit)"]),
        ]
    )
    assert params["cue(steel,tool)"] > 0 and "cue(x,fruit)" not in params
    third, fourth = engine.answer(["kind(3,K)", "kind(4,K)"], params)
    assert [answer.args[1] for answer in (*third.answers, *fourth.answers)] == ["tool", "fruit", "fruit"]


def test_a_negation_that_cannot_be_decided_fails_its_query_and_no_other(monkeypatch):
    monkeypatch.setitem(buffers._LARGEST_SIZES, at.RECORDS_FULL, 2**11)
    rules = f"p(A) :- not (reach(A,B), e(B,B)).\n{REACH['right']}"
    case = Case.of(rules, "p", [("n399",), ("n0",), ("n398",)], e=CHAIN)
    scores, problems = case.answers(case.prover())
    assert [len(found) for found in scores] == [1, 0, 1] and problems[1].failed
    assert problems[1].error.line == 2 and "more solutions than fit in memory" in str(problems[1].error)


def test_a_helper_that_shuffles_its_arguments_without_end_is_refused(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.tabling._MOST_ROUTINES_AT_ONCE", 20)
    rules = "p :- not h(a,b,c,d,e). h(A,B,C,D,E) :- h(B,A,C,D,E). h(A,B,C,D,E) :- h(B,C,D,E,A)."
    with pytest.raises(InputError, match="too many different patterns of arguments"):
        Engine.from_text(rules).check(["p"])


def test_the_manuals_rules_have_no_faults():
    page = (Path(__file__).parents[2] / "docs" / "rules.md").read_text("utf-8")
    program = parse_program("".join(re.findall(r"```prolog\n(.*?)```", page, re.DOTALL)))
    check_rules(program, {Signature("tfidf", 2): Stored(weighted=True)})
    assert ("verb", 1) in program.reachable(Signature("edge", 2))
