import pickle

import pytest

from proppr_parse.logic.checker import check_program
from proppr_parse.logic.loader import parse_program, program_from_sources
from proppr_parse.logic.relations import Column, ColumnAt, Stored, Within
from proppr_parse.logic.syntax import Signature
from proppr_parse.support.errors import RuleErrors

BUILT_IN = {
    Signature("adjacent", 2): Stored(),
    Signature("haspos", 2): Column(0),
    Signature("posat", 3): ColumnAt(0),
    Signature("within", 3): Within(),
}


def errors_of(program):
    with pytest.raises(RuleErrors) as caught:
        check_program(program, built_in=BUILT_IN, queries=[("edge", (None, 0))])
    return caught.value


@pytest.mark.parametrize(
    ("body", "message"),
    [
        ("adjacnet(D,H)", "14: unknown predicate adjacnet/2; did you mean adjacent/2?"),
        ("hasPOS(D,H)", "14: unknown predicate hasPOS/2; did you mean haspos/2?"),
        ("zzz", "14: unknown predicate zzz/0"),
        ("adjacent(D)", "14: wrong arity: adjacent takes 2 arguments, not 1"),
        ("rule(D,H)", "14: wrong arity: rule takes 1 argument, not 2"),
        ("adjacent(D,H), not edge(H,D)", "33: a cycle through negation: edge/2 depends on its own negation"),
        ("adjacent(D,H), not (rule(D), edge(H,_))", "43: a cycle through negation"),
        ("(adjacent(D,H) ; adjacnet(D,H))", "31: unknown predicate adjacnet/2"),
        ("not rule(H)", "18: H has no value yet when not rule(H) is reached"),
        ("{f(P) : (haspos(D,P) ; rule(D))}", "37: this alternative gives P no value, but P is used later"),
        ("rule#(D,V)", "14: only facts have weights, but rule/1 is defined by rules"),
        ("neq#(D,D,V)", "14: only facts have weights, and neq/2 is a test"),
        ("haspos(D,P) {f(P)}", "29: unbound variable P in the feature f(P)"),
        ("{f(P) : not haspos(D,P)}", "17: unbound variable P in the feature f(P)"),
        ("adjacent(D,H) {f(H)}", "31: H has no value yet when the feature f(H) is made"),
        ("D != H, adjacent(D,H)", "14: H has no value yet when neq(D,H) is reached"),
        (
            "not adjacent(D,H)",
            "18: H has no value yet when not adjacent(D,H) is reached; move that goal later",
        ),
        ("within(D,H,N)", "14: N has no value yet when within(D,H,N) is reached"),
        ("D < three", "14: three is not a number, which lt(D,three) needs"),
        ("adjacent#(D,H,big)", "14: big is not a number, which adjacent#(D,H,big) needs"),
        ("{f#(big)}", "15: big is not a number, which f#(big) needs"),
        ("posat(D,next,H)", "14: next is not an integer, which posat(D,next,H) needs"),
        ("within(D,H,1.5)", "14: 1.5 is not an integer, which within(D,H,1.5) needs"),
    ],
)
def test_a_fault_is_reported_at_its_place(body, message):
    faults = errors_of(parse_program(f"edge(D,H) :- {body}.\nrule(_).")).faults
    assert any(str(fault).startswith(f"<rules>:1:{message}") for fault in faults), faults
    assert len(faults) == 1 or "not haspos" in body


def test_faults_of_all_kinds_and_files_come_together_in_order():
    sources = {
        "a.ppr": "edge(D,H) :- nope(D), bad(D), pick(H).\n:- include('b.ppr').\nbad(X) :- (.\nq {f(Z)}.",
        "b.ppr": ":- include('c.ppr').\npick(H) :- haspos(H) {f(H)}.",
    }
    program = program_from_sources(sources)
    places = [line.split(": ")[0] for line in str(errors_of(program)).splitlines()]
    assert places == ["a.ppr:1:14", "a.ppr:3:12", "a.ppr:4:6", "b.ppr:1:4", "b.ppr:2:12", "b.ppr:2:25"]


def test_errors_survive_the_trip_to_another_process():
    errors = errors_of(parse_program("edge(D,H) :- a, b."))
    assert str(pickle.loads(pickle.dumps(errors))) == str(errors)


def test_the_query_must_be_defined():
    assert str(errors_of(parse_program("% empty"))) == "<rules>: no rule defines edge/2, which is the query"


def test_hiding_is_announced(caplog):
    program = parse_program("haspos(a,b).\nknown(a).")
    relations = check_program(program, {Signature("known", 1): Stored()}, BUILT_IN)
    assert Signature("known", 1) in relations and Signature("haspos", 2) not in relations
    assert caplog.messages == [
        "<rules>:1: these rules replace the built-in haspos/2",
        "<rules>:2: the facts for known/1 hide its rules",
    ]


def test_only_predicates_on_a_cycle_are_recursive():
    program = parse_program("top :- a. a :- b, leaf. b :- a. self :- self, top. leaf.")
    assert {signature.name for signature in program.recursive} == {"a", "b", "self"}


def test_a_cycle_through_negation_is_reported_at_the_negated_goal():
    (fault,) = errors_of(
        parse_program("edge(D,_) :- a(D).\na(X) :- not b(X).\nb(X) :- c(X).\nc(X) :- a(X).")
    ).faults
    assert (
        str(fault)
        == "<rules>:2:13: a cycle through negation: a/1 depends on its own negation, as b/1 calls a/1"
    )


def test_a_helper_must_find_the_values_that_are_asked_of_it():
    (fault,) = errors_of(parse_program("edge(D,H) :- {f(K) : kind(D,K)}.\nkind(D,K) :- haspos(D,_).")).faults
    assert str(fault).startswith("<rules>:2:1: this clause gives K no value")
