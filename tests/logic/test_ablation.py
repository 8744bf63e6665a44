import pytest

from proppr_parse.logic.ablation import rule_name, without
from proppr_parse.logic.loader import load_program, parse_program, program_from_sources
from proppr_parse.logic.writer import write_statement
from proppr_parse.support.errors import InputError

RULES = """\
edge(D, H) :- near(D, H), fits(D, H), long(D).
near(D, H) :- adjacent(D, H) {close}.
near(D, H) :- root(D, H).
fits(D, H) :- tags(D, H) {bytags}.
fits(D, H) :- words(D, H).
tags(D, H) :- {t(A, B) : haspos(D, A), haspos(H, B)}.
words(D, H) :- {w(A) : hasword(H, A)}.
long(D) :- size(D).
size(D) :- {n(N) : wordlength(D, N)}.
"""
SHORTER_EDGE = "edge(D, H) :- near(D, H), {}."


def written(program):
    return {clause.head.place.line: write_statement(clause) for clause in program.clauses}


@pytest.mark.parametrize(
    ("names", "dropped", "edge"),
    [
        ([], [], None),
        (["near:2"], [3], None),
        (["near/2:1"], [2], None),
        (["tags"], [4, 6], None),
        (["fits"], [4, 5], "long(D)"),
        (["fits:1", "fits:2"], [4, 5], "long(D)"),
        (["tags", "words/2"], [4, 5, 6, 7], "long(D)"),
        (["size"], [8, 9], "fits(D, H)"),
    ],
)
def test_alternatives_are_dropped_and_factors_lose_their_calls(names, dropped, edge):
    expected = {n: line for n, line in enumerate(RULES.splitlines(), 1) if n not in dropped}
    expected[1] = SHORTER_EDGE.format(edge) if edge else expected[1]
    assert written(without(parse_program(RULES), names)) == expected


def test_a_sole_clause_keeps_its_own_features():
    program = parse_program("top(X) :- mid(X).\nmid(X) :- low(X) {f(X)}.\nlow(a).")
    assert written(without(program, ["low"])) == {1: "top(X) :- mid(X).", 2: "mid(X) :- {f(X)}."}


def test_sources_reload_and_other_files_keep_their_text(tmp_path):
    (tmp_path / "parts").mkdir()
    (tmp_path / "main.ppr").write_text(":- include('parts/a.ppr').\n% note\ntop(X) :-\n  a(X),\n  b(X).\n")
    (tmp_path / "parts/a.ppr").write_text(":- include('b.ppr'). a(x).\n")
    (tmp_path / "parts/b.ppr").write_text("% kept\nb(x).\n")
    original = load_program(tmp_path / "main.ppr")
    ablated = without(original, ["a"])
    assert ablated.sources["parts/b.ppr"] == "% kept\nb(x).\n"
    assert written(program_from_sources(ablated.sources)) == {2: "b(x).", 3: "top(X) :- b(X)."}
    assert len(original.clauses) == 3


def test_awkward_clauses_are_written_to_read_the_same():
    text = r"""
    'P q'('NN', 'it\'s', "a\\b\n", '。', 的, -1, '+1', 0.5, _, _, 'not', '', #x) :-
        \+ 'not'(X), X >= 2, 'p#'(X)
        {f#(W, V), g : t#(X, W, V), not u(W); bias}.
    """

    def parts(clause):
        atoms = [clause.head, *clause.goals, *(t for group in clause.features for t in group.templates)]
        return [(atom.name, atom.args, atom.weight, atom.negated) for atom in atoms]

    (clause,) = parse_program(text).clauses
    (again,) = parse_program(write_statement(clause)).clauses
    assert parts(again) == parts(clause)


def test_each_rule_has_a_name_of_its_own():
    program = parse_program("a(x). a(y). a(x, y). b. b. c.")
    assert [rule_name(program, c) for c in program.clauses] == ["a/1:1", "a/1:2", "a/2", "b:1", "b:2", "c"]


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("tgas", "no rule defines 'tgas'; did you mean tags"),
        ("tags/3", "no rule defines 'tags/3'"),
        ("", "no rule defines ''"),
        ("near:3", "there is no near:3: the last clause is near:2"),
    ],
)
def test_an_unknown_rule_is_refused(name, message):
    with pytest.raises(InputError, match=message):
        without(parse_program(RULES), [name])


@pytest.mark.parametrize(
    ("rules", "left"),
    [
        ("p(X) :- u(X), not h(X).", "p(X) :- u(X)."),
        ("p(X) :- h(X) ; u(X), h(X) ; v(X).", "p(X) :- (u(X) ; v(X))."),
        ("p(X) :- u(X), not (e(X,Y), h(Y), u(Y)).", "p(X) :- u(X), \\+ (e(X, Y), u(Y))."),
        ("p(X) :- {f(Y) : h(Y); g(Y) : e(X,Y), not h(Y)}.", "p(X) :- {g(Y) : e(X, Y)}."),
    ],
)
def test_a_helper_is_taken_out_of_negations_alternatives_and_generators(rules, left):
    smaller = without(parse_program(f"{rules}\nh(X) :- u(X)."), ["h"])
    assert smaller.sources == {"<rules>": left + "\n"} and not smaller.faults
