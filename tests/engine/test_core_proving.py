"""The compiled prover against a naive one."""

import random
from collections import Counter

import numpy as np
import pytest
from reference.naive_prover import RESTART, TRUE_LOOP, TooManyStates, Unbound, Var
from reference.random_programs import Case, distance, random_case

from proppr_parse.engine import buffers, record
from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.settings import Squash
from proppr_parse.engine.weights import EdgeFunction, Weights

X, Y = Var(0), Var(1)
RING = [(f"n{i}", f"n{(i + step) % 5}") for i in range(5) for step in (1, 2)]
RECURSIONS = {
    "right": "path(A,B) :- e(A,B). path(A,B) :- e(A,C), path(C,B) {hop}.",
    "left": "path(A,B) :- e(A,B). path(A,B) :- path(A,C), e(C,B) {hop}.",
    "middle": "path(A,A). path(A,B) :- e(A,C), path(C,D), e(D,B).",
    "mutual": "path(A,B) :- e(A,C), back(C,B). back(A,A). back(A,B) :- e(C,A), path(C,B).",
    "to itself": "path(A,B) :- path(A,B). path(A,B) :- e(A,B).",
}


def random_weights(seed, graphs):
    rng = random.Random(seed)
    squash = list(Squash)[seed % len(Squash)]
    function = EdgeFunction(
        squash, rng.choice([0, 0.5, 1]), rng.choice([0, 0, 0.25]), rng.choice([0, 0, 0.05])
    )
    names = sorted({name for graph in graphs if graph for name in graph.features})
    weights = {name: rng.uniform(-0.25, 1) for name in names if rng.random() < 0.8}
    return weights | {name: rng.choice([-1, 0.5, 1, 1, 2]) for name in (RESTART, TRUE_LOOP)}, function


def graph_or_none(case, query):
    try:
        return case.graph(query, max_states=1000)
    except Unbound:
        return None


@pytest.mark.parametrize(("recursive", "cases"), [(False, 240), (True, 160)])
def test_random_programs_score_as_the_naive_prover_does(recursive, cases):
    tally = Counter()
    for seed in range(cases):
        case = random_case(seed, recursive)
        try:
            graphs = [graph_or_none(case, query) for query in case.queries]
        except TooManyStates:
            continue
        weights, function = random_weights(seed, graphs)
        alpha = (0.1, 0.3)[seed // 8 % 2]
        expected = [graph and graph.scores(weights, function, alpha) for graph in graphs]
        for fold in (True, False):
            for method in ("auto",) if recursive else ("exact", "push"):
                prover = case.prover(fold, prover=method, alpha=alpha, epsilon=1e-13)
                scores, problems = case.answers(prover, Weights.of(weights, function))
                for query, wanted in enumerate(expected):
                    context = f"seed {seed}, fold {fold}, {method}, {case.queries[query]}:\n{case.rules}"
                    if wanted is not None:
                        assert query not in problems, context
                        assert distance(scores[query], wanted) < 1e-9, context
                    elif method == "exact":
                        assert problems[query].failed and not scores[query], context
                        assert "has no value yet" in str(problems[query].error), context
        for wanted in expected:
            found = len([score for score in (wanted or {}).values() if score > 1e-6])
            tally.update(
                queries=1, unbound=int(wanted is None), answered=min(found, 1), several=int(found > 1)
            )
    assert tally["queries"] > cases
    assert tally["answered"] > 0.33 * tally["queries"], tally
    assert tally["several"] > 0.08 * tally["queries"] and tally["unbound"] > 5, tally


@pytest.mark.parametrize("fold", [True, False])
@pytest.mark.parametrize("kind", RECURSIONS)
@pytest.mark.parametrize("query", [("n0", X), (X, "n1"), (X, X), (X, Y)])
def test_recursion_reaches_the_fixed_point(kind, query, fold):
    case = Case.of(RECURSIONS[kind], "path", [query], e=RING)
    (scores,), problems = case.answers(case.prover(fold, epsilon=1e-12))
    expected = case.graph(query, max_depth=22, max_states=10_000).scores({}, EdgeFunction(), 0.1)
    assert not problems and (scores or (kind, query) == ("to itself", (X, X)))
    assert distance(scores, expected) < 1e-8


def test_free_variables_in_answers_are_numbered_and_shared():
    case = Case.of("p(A,A,_). p(A,B,B) :- same(A,B). p(a,_,_). same(A,A).", "p", [(X, Y, Var(2))])
    (scores,), _ = case.answers(case.prover())
    assert set(scores) == {("X1", "X1", "X2"), ("X1", "X1", "X1"), ("a", "X1", "X2")}


@pytest.mark.parametrize(
    ("body", "found"),
    [
        ("w#(A,V), V = 0.5", {"a"}),
        ("w#(A,V), 2 = V", {"b"}),
        ("w#(A,V), V != 2", {"a", "0.5"}),
        ("w#(A,0.5)", {"a"}),
        ("w#(A,V), V >= 1", {"b", "0.5"}),
        ("w(A), A = 0.5", {"0.5"}),
        ("w(A), A != 0.5", {"a", "b"}),
    ],
)
def test_weights_compare_by_value(body, found):
    facts = {("w", 1): [((name,), weight, ("db",)) for name, weight in [("a", 0.5), ("b", 2), ("0.5", 1)]]}
    case = Case(f"p(A) :- {body}.", facts, "p", [(X,)])
    (scores,), _ = case.answers(case.prover())
    assert {answer for (answer,) in scores} == found


@pytest.mark.parametrize(
    "rules",
    ["p(A) :- {f(B) : e(z,B), A != B}.", "p(A) :- {f(A) : e(z,_)}.", "p(A) :- {f : e(z,_); g(A)}."],
)
def test_a_fault_behind_a_generator_without_matches_is_reported(rules):
    case = Case.of(rules, "p", [(X,)], e=RING)
    _, problems = case.answers(case.prover())
    assert problems[0].failed and "A has no value yet" in str(problems[0].error)


def test_a_feature_value_that_is_no_number_fails_only_its_query():
    case = Case.of("p(A) :- {f#(A)}.", "p", [("3",), ("x",), ("4",)])
    scores, problems = case.answers(case.prover())
    assert [len(found) for found in scores] == [1, 0, 1] and list(problems) == [1]
    assert str(problems[1].error) == "<rules>:1:10: the value of f#(A) is not a weight or an integer"


def network(size, seed=0):
    rng = random.Random(seed)
    links = {(f"n{i}", f"n{rng.randrange(size)}") for i in range(size) for _ in range(3)}
    return Case.of(RECURSIONS["right"], "path", [(f"n{i}", X) for i in range(size)][:60], e=sorted(links))


def explored(case, prover, weights):
    """The header and the edges' targets of the first query's graph."""
    (grounding,) = prover.ground(case.encoded(prover, case.queries[:1]), weights)
    return grounding.words, record.unpack(grounding.words).edge_target


EAGER = {RESTART: 0.2}


@pytest.mark.parametrize("fold", [True, False])
def test_push_is_within_its_bound_and_gets_closer_with_epsilon(fold):
    case, weights = network(60), Weights.of(EAGER, EdgeFunction())
    expected = case.graph(case.queries[0]).scores(EAGER, EdgeFunction(), 0.1)
    errors = []
    for epsilon in (1e-2, 1e-3, 1e-4, 1e-5, 1e-7):
        prover = case.prover(fold, epsilon=epsilon)
        errors.append(distance(case.answers(prover, weights)[0][0], expected))
        words, targets = explored(case, prover, weights)
        edges = len(targets) + words[record.INNER] + 2 * np.sum(targets < 0)
        assert 0 < errors[-1] <= 2 * epsilon * edges
    assert errors == sorted(errors, reverse=True)


@pytest.mark.parametrize(("alpha", "epsilon"), [(0.1, 1e-2), (0.3, 1e-3), (0.5, 1e-4)])
def test_push_explores_a_bounded_part_of_a_large_graph(alpha, epsilon):
    case = network(20_000)
    words, _ = explored(case, case.prover(alpha=alpha, epsilon=epsilon), Weights.of(EAGER, EdgeFunction()))
    assert 10 < words[record.INNER] <= 1 + 1 / (2 * alpha**2 * epsilon)


def test_auto_is_exact_on_a_small_graph_and_pushes_on_a_large_one():
    case = network(60)
    case = Case("path(A,B) :- e(A,C), e(C,D), e(D,E), e(E,F), e(F,B).", case.facts, "path", case.queries[:1])

    def scores(method, epsilon):
        return case.answers(case.prover(prover=method, epsilon=epsilon))

    assert scores("auto", 0.1) == scores("push", 0.1) != scores("exact", 0.1)
    assert scores("auto", 0.01) == scores("exact", 0.01) != scores("push", 0.01)


def results_of(case):
    prover = case.prover(epsilon=1e-3)
    groundings, store = list(prover.ground(case.encoded(prover), Weights())), GraphStore(prover.symbols, 1)
    for grounding in groundings:
        store.add(grounding)  # numbers the features in its words
    arrays = [np.concatenate([getattr(g, part) for g in groundings]).tolist() for part in ("words", "names")]
    scores, problems = case.answers(prover)
    return arrays, scores, {query: str(problem.error) for query, problem in problems.items()}


def test_buffers_grow_from_nothing_without_changing_a_result(monkeypatch):
    cases = [network(20), *(random_case(seed, recursive=seed % 2) for seed in range(30))]
    roomy = list(map(results_of, cases))
    monkeypatch.setattr(buffers, "_FIRST_SIZES", dict.fromkeys(buffers._FIRST_SIZES, 1))
    assert list(map(results_of, cases)) == roomy


def test_shapes_compiled_on_demand_agree_for_any_threads_and_order(monkeypatch):
    rules = f"{RECURSIONS['left']} path(A,B) :- e(C,A), path(C,B) {{back(D) : e(A,D)}}."
    case = Case(rules, network(60).facts, "path", network(60).queries)
    expected = case.answers(case.prover())
    monkeypatch.setattr("proppr_parse.engine.prover._SHAPES_COMPILED_AHEAD", 0)
    assert all(expected[0]) and not expected[1]
    for jobs in (1, 2, 4):
        assert case.answers(case.prover(), jobs=jobs) == expected
        assert case.answers(case.prover(), queries=case.queries[::-1], jobs=jobs)[0] == expected[0][::-1]
