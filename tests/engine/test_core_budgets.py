"""Programs that would never end are stopped, with a message that names the rule."""

import random

import pytest
from reference.naive_prover import RESTART, Var
from reference.random_programs import Case, distance

from proppr_parse.engine import buffers, pagerank
from proppr_parse.engine import layout as at
from proppr_parse.engine.prover import Prover
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.support.errors import InputError

X = Var(0)
CHAIN = [(f"n{i}", f"n{i + 1}") for i in range(30)]
NEAR = "near(A,B) :- e(A,B).\nnear(A,C) :- near(A,B), near(B,C)."
# The last clause may leave its argument without a value, so the waiting goals cannot go into frames.
UNFOLDING = "p(A) :- p(B), e(A,B). p(A) :- p(B), e(B,A). p(n0). p(_) :- e(z,z)."


def only_problem(case, weights=None, **walk):
    (scores,), problems = case.answers(case.prover(**walk), weights)
    return scores, problems[0].failed, str(problems[0].error)


def test_transitive_rules_are_cut_at_the_depth_budget():
    case = Case.of(NEAR, "near", [("n0", X)], e=CHAIN)
    scores, failed, message = only_problem(case, max_depth=5, epsilon=1e-9)
    assert ("n0", "n3") in scores and not failed
    assert message == "<rules>:2:14: proofs were cut short at near(A,B): more than 5 goals wait (max_depth)"


def test_a_state_past_the_depth_budget_counts_as_a_dead_end():
    case = Case.of(NEAR, "near", [("n0", X)], e=CHAIN)
    scores, _, _ = only_problem(case, fold=False, max_depth=4, epsilon=1e-13)
    assert distance(scores, case.graph(("n0", X), max_depth=4).scores({}, EdgeFunction(), 0.1)) < 1e-10


def test_transitive_rules_end_under_the_default_settings():
    case = Case.of(NEAR, "near", [("n0", X)], e=CHAIN)
    (scores,), problems = case.answers(case.prover())
    assert max(scores, key=scores.get) == ("n0", "n1") and not problems
    _, _, message = only_problem(case, prover="exact")
    assert message.startswith("<rules>:2:") and "near(" in message


def test_a_graph_is_cut_at_the_edge_budget():
    case = Case.of(NEAR, "near", [("n0", X)], e=CHAIN)
    scores, failed, message = only_problem(case, max_edges=40, epsilon=1e-9)
    assert scores and not failed
    assert message.startswith("<rules>:") and message.endswith("the graph has 40 edges (max_edges)")


def test_the_exact_prover_refuses_a_cycle():
    case = Case.of("p(A,A).\np(A,C) :- e(A,B), p(B,C).", "p", [("a", X)], e=["ab", "ba"])
    scores, failed, message = only_problem(case, prover="exact")
    assert failed and not scores
    assert message.startswith("<rules>:2:19: proofs run in a circle through p(B,C)")


def test_a_generator_that_searches_in_vain_fails_its_query():
    goals = ", ".join(f"e(A{n},B{n})" for n in range(12))
    case = Case.of(f"p(X) :- {{f : {goals}, e(X,X)}}.", "p", [("n0",)], e=CHAIN)
    scores, failed, message = only_problem(case, max_edges=100_000)
    assert failed and not scores
    assert message.startswith("<rules>:1:126: proving e(A11,B11) looks through more than 10,000,000 values")


def test_a_generator_that_makes_too_many_features_fails_only_its_query(monkeypatch):
    monkeypatch.setitem(buffers._LARGEST_SIZES, at.FEATURES_FULL, 2**14)
    rules = "p(X) :- {f(A,B,C) : e(X,_), e(A,_), e(B,_), e(C,_)}."
    case = Case.of(rules, "p", [("z",), ("n0",), ("y",)], e=CHAIN)
    scores, problems = case.answers(case.prover())
    assert [len(found) for found in scores] == [1, 0, 1] and list(problems) == [1]
    assert str(problems[1].error) == "<rules>:1:10: f(A,B,C) makes more features or steps than fit in memory"


def test_rules_that_double_at_each_level_are_cut_short(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 100_000)
    rules = "".join(f"p{n} :- p{n + 1}, p{n + 1}.\n" for n in range(40)) + "p40."
    scores, failed, message = only_problem(Case.of(rules, "p0", [()]))
    assert not scores and not failed
    assert message.startswith("<rules>:") and message.endswith(
        "the rules unfold into too many kinds of state"
    )


def test_recursion_that_never_repeats_a_state_is_cut_short(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 100_000)
    case = Case.of(UNFOLDING, "p", [(X,)], e=CHAIN)
    weights = Weights.of({RESTART: 0.01}, EdgeFunction())
    scores, _, message = only_problem(case, weights, epsilon=1e-12)
    assert ("n2",) in scores and message.endswith("the rules unfold into too many kinds of state")


def test_the_exact_prover_ends_on_endless_recursion(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 100_000)
    case = Case.of(UNFOLDING, "p", [(X,)], e=CHAIN)
    scores, failed, message = only_problem(case, prover="exact")
    assert ("n2",) in scores and not failed and message.endswith("too many kinds of state")


def test_a_word_list_written_as_thousands_of_clauses_fits_the_budgets():
    rules = "p(A) :- word(A), A != w7.\n" + "".join(f"word(w{n}).\n" for n in range(3000))
    case = Case.of(rules, "p", [(X,)])
    (scores,), problems = case.answers(case.prover())
    assert len(scores) == 2999 and not problems


def inference_rules(relations=12):
    """Rules as they are learned from a knowledge base: each relation is a path through any of the others."""
    rng = random.Random(0)
    rules = [f"r{n}(A,B) :- e(A,B)." for n in range(relations)]
    for n in [*range(relations)] * 3:
        first, second, third = (f"r{rng.randrange(relations)}" for _ in range(3))
        rules.append(f"r{n}(A,D) :- {first}(A,B), {second}(B,C), {third}(C,D).")
    return "\n".join(rules)


def test_the_code_of_recursive_rules_does_not_grow_with_the_goals_that_wait(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 0)
    case = Case.of(inference_rules(), "r0", [(f"n{n}", X) for n in range(10)], e=CHAIN)
    prover = case.prover(epsilon=1e-6)
    scores, problems = case.answers(prover)
    assert not problems and all((f"n{n}", f"n{n + 5}") in scores[n] for n in range(10))
    assert len(prover.compiler.shapes) < 3 * len(case.program.clauses)


def test_answers_do_not_depend_on_what_other_queries_had_compiled(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 30_000)
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT_PER_ATOM", 0)
    rules = "q(K,A) :- K = cheap, e(n0,B), e(B,A). q(K,A) :- K = costly, p(A). q(K,A) :- K = other, r(A).\n"
    rules += UNFOLDING + UNFOLDING.replace("p(", "r(")
    case = Case.of(rules, "q", [("costly", X), ("other", X), ("cheap", X)], e=CHAIN)

    def outcomes(queries, jobs=1):
        scores, problems = case.answers(case.prover(prover="exact"), queries=queries, jobs=jobs)
        return {
            query: (scores[n], n in problems and str(problems[n].error)) for n, query in enumerate(queries)
        }

    alone = {query: outcomes([query])[query] for query in case.queries}
    assert [bool(cut) for _, cut in alone.values()] == [True, True, False]
    assert all(scores for scores, _ in alone.values())
    assert outcomes(case.queries) == outcomes(case.queries[::-1]) == outcomes(case.queries * 12, 2) == alone


def test_a_strict_prover_stops_at_the_first_query_that_fails(monkeypatch):
    case = Case.of("p(A) :- {f#(A)}.", "p", [("3",), *[("x",)] * 50])
    prover, calls, prove = Prover(case.program, strict=True), [], pagerank.prove
    monkeypatch.setattr(pagerank, "prove", lambda *args: calls.append(1) or prove(*args))
    with pytest.raises(InputError, match="the value of f#"):
        case.answers(prover)
    assert len(calls) == 1
