"""The limits of docs/rules.md, and text that once took a time out of all proportion to its size."""

import pytest

from proppr_parse.engine import Engine, Params
from proppr_parse.logic.checker import check_program
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.warnings import find_warnings
from proppr_parse.support.errors import RuleErrors


def listed(pattern, count, between=", "):
    return between.join(pattern.format(n, n + 1, n + 2) for n in range(count))


def faults(text):
    with pytest.raises(RuleErrors) as caught:
        check_program(parse_program(text, "r.ppr"))
    return [str(fault) for fault in caught.value.faults]


def answers(text, params=None):
    engine = Engine.from_text(text)
    engine.add_facts("e", [("a", "a")])
    (result,) = engine.answer(["p(X)"], params)
    return [answer.goal for answer in result.answers]


def test_goals_in_a_list():
    assert answers(f"p(X) :- e(X, X) {{f : {listed('e(a, a)', 10_000)}}}.") == ["p(a)"]
    for clause, column in (("p :- {}.", 6), ("p :- {{f : {}}}.", 11)):
        assert faults(clause.format(listed("p", 10_001))) == [
            f"r.ppr:1:{column}: this list has 10,001 goals, and the limit is 10,000"
        ]


def test_arguments():
    assert answers(f"p(X) :- q({listed('X', 1000)}). q({listed('a', 1000)}).") == ["p(a)"]
    assert faults(f"p({listed('a', 1001)}).") == ["r.ppr:1:1: p has 1,001 arguments, and the limit is 1,000"]


def test_characters_in_a_clause():
    assert not parse_program(f"p('{'a' * 999_994}').").faults
    assert faults(f"q :- p.\np :- {'p, ' * 400_000} p.") == [
        "r.ppr:2:1: this clause has more than 1,000,000 characters, which is the limit"
    ]


def test_calls_nest_deeper_than_python_can():
    chain = listed("p{}(X) :- p{}(X).", 1100, "\n")
    seldom_restart = Params({"id(restart)": 0.001}, "linear")
    assert answers(f"p(X) :- p0(X).\n{chain}\np1100(X) :- e(X, X).", seldom_restart) == ["p(a)"]


def test_reading_stops_after_many_faults():
    found = faults("q :- p.\n" + "not a rule!.\n" * 100_000 + "p.")
    assert len(found) == 1001 and found[-1].startswith("r.ppr:1002:1: reading stops here, after 1,000 faults")


def test_only_the_first_unknown_predicates_get_a_suggestion():
    found = faults(listed("rule{0} :- rules{0}.", 60, "\n"))
    assert ["did you mean" in fault for fault in found] == [True] * 50 + [False] * 10


def test_a_long_line_of_open_quotes():
    assert faults("p :- '" + "\\'" * 400_000) == ["r.ppr:1:6: this quote is not closed on its line"]


def test_features_at_the_end_of_a_long_generator_are_compared():
    steps = listed("e(A{}, A{}, A{})", 999)
    program = parse_program(f"p(A0) :- {{f(A999) : {steps}; f(A999) : {steps}; f(A998) : {steps}}}.")
    shared = [each.cause for each in find_warnings(program, {}) if each.name == "shared-feature"]
    assert len(shared) == 1 and shared[0].startswith("f(A998) shares its weights")
