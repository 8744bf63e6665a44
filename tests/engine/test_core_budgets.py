"""Programs that would never end are stopped, with a message that names the rule."""

from reference.naive_prover import RESTART, Var
from reference.random_programs import Case, distance

from proppr_parse.engine import buffers
from proppr_parse.engine import layout as at
from proppr_parse.engine.weights import EdgeFunction, Weights

X = Var(0)
CHAIN = [(f"n{i}", f"n{i + 1}") for i in range(30)]
NEAR = "near(A,B) :- e(A,B).\nnear(A,C) :- near(A,B), near(B,C)."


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
    assert message.startswith("<rules>:1:1: proving p(X) looks through more than 10,000,000 values")


def test_a_generator_that_makes_too_many_features_fails_only_its_query(monkeypatch):
    monkeypatch.setitem(buffers._LARGEST_SIZES, at.FEATURES_FULL, 2**14)
    rules = "p(X) :- {f(A,B,C) : e(X,_), e(A,_), e(B,_), e(C,_)}."
    case = Case.of(rules, "p", [("z",), ("n0",), ("y",)], e=CHAIN)
    scores, problems = case.answers(case.prover())
    assert [len(found) for found in scores] == [1, 0, 1] and list(problems) == [1]
    assert (
        str(problems[1].error) == "<rules>:1:1: proving p(X) makes more features or steps than fit in memory"
    )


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
    case = Case.of("p(A) :- p(B), e(A,B). p(A) :- p(B), e(B,A). p(n0).", "p", [(X,)], e=CHAIN)
    weights = Weights.of({RESTART: 0.01}, EdgeFunction())
    scores, _, message = only_problem(case, weights, epsilon=1e-12)
    assert ("n2",) in scores and message.endswith("the rules unfold into too many kinds of state")


def test_the_exact_prover_ends_on_endless_recursion(monkeypatch):
    monkeypatch.setattr("proppr_parse.logic.compiler._EFFORT", 100_000)
    case = Case.of("p(A) :- p(B), e(A,B). p(A) :- p(B), e(B,A). p(n0).", "p", [(X,)], e=CHAIN)
    scores, failed, message = only_problem(case, prover="exact")
    assert ("n2",) in scores and not failed and message.endswith("too many kinds of state")


def test_a_word_list_written_as_thousands_of_clauses_fits_the_budgets():
    rules = "p(A) :- word(A), A != w7.\n" + "".join(f"word(w{n}).\n" for n in range(3000))
    case = Case.of(rules, "p", [(X,)])
    (scores,), problems = case.answers(case.prover())
    assert len(scores) == 2999 and not problems
