import random
import re

import pytest

from proppr_parse.logic.checker import check_program
from proppr_parse.logic.loader import parse_program
from proppr_parse.logic.relations import Stored
from proppr_parse.logic.syntax import Signature, Variable
from proppr_parse.support.errors import RuleErrors


def spelled(clause):
    def listed(atoms):
        return ", ".join(map(str, atoms))

    groups = (
        listed(g.templates) + (f" : {listed(g.generator)}" if g.generator else "") for g in clause.features
    )
    return f"{clause.head} :- {listed(clause.body)} {{{'; '.join(groups)}}}"


def read(text):
    program = parse_program(text)
    assert not program.faults
    return list(map(spelled, program.clauses))


def faults(text):
    return [str(fault).removeprefix("<rules>:") for fault in parse_program(text).faults]


@pytest.mark.parametrize(
    ("meaning", "spellings"),
    [
        ("p(X) :-  {}", ["p(X).", "p(X) :- .", "p(X):-{}.", "\ufeffp( X )\r\n."]),
        (
            "p :- q {}",
            ["p:-q.", "p() :- q().", "p :- % why. 'so\n q.", "p :- % why\r q.", "p :-\n# why\n q."],
        ),
        ("p(X) :-  {f(X)}", ["p(X) :- # f(X).", "p(X) :- #f(X).", "p(X) :- {f(X)}.", "p(X) {f(X)}."]),
        (
            "p(X) :- q(X) {f, g(X)}",
            [
                "p(X) :- q(X) {f, g(X)}.",
                "p(X) :- q(X)#f,g(X).",
                "p(X) :-\n\tq(X)\n\t# f,\n\tg(X).",
                "p(X) :- q(X)\n#f, g(X). % note",
                "p(X) :- q(X)\n# a note. And another\n{f, g(X)}.",
            ],
        ),
        ("p :- q, s {}", ["p :- q,\n# r.\n s.", "p :- q,\n#r,\n s."]),
        ("p(X) :-  {f(W) : w(X,W); g}", ["p(X) :- {f(W) : w(X,W); g}.", "p(X) :- # f(W):w(X,W);g."]),
        ("p :-  {f#(A,V) : w#(A,V)}", ["p :- {f#(A,V) : w#(A,V)}.", "p :- #f#(A,V) : w#(A,V)."]),
        ("p :- not q(X), notable {}", ["p :- not q(X), notable.", "p :- \\+q(X), notable."]),
        (
            "p :- neq(X,1), le(X,2.5) {}",
            ["p :- X != 1, X =< 2.5.", "p :- X\\=+1,X<=2.5.", "p :- neq(X,1), le(X,2.5)."],
        ),
        ("p :- lt(X,-1), gt(X,0), ge(X,Y), eq(X,3) {}", ["p :- X<-1, X>0, X>=Y, X=3."]),
    ],
)
def test_spellings_of_one_clause(meaning, spellings):
    assert [read(text) for text in spellings] == [[meaning]] * len(spellings)


def test_constants_and_variables():
    text = r"""p(的, '。', 'NN', "it's", 'a\'b\\', 'a.b % #c', '_', '', 3个, a/b@c, #tag, '\t', '+1')."""
    text += "q(X, _Y, _, _)."
    constants, (x, y, blank, other) = (clause.head.args for clause in parse_program(text).clauses)
    assert constants[:6] == ("的", "。", "NN", "it's", "a'b\\", "a.b % #c")
    assert constants[6:] == ("_", "", "3个", "a/b@c", "#tag", "\t", "+1")
    assert (x, y) == (Variable("X"), Variable("_Y")) and blank != other


OLD_STYLE = """\
# which words go together
link(T,U) :-
  beside(T,U),tag(T,A),
  tag(U,B),pair(A,B) #nearTags.

  # an indented remark
pair(A,B) :- # both(A,B).
# words that behave alike
link(T,U) :- twin(T,S),link(S,U)
    #borrow.
twin(T,S) :- tag(T,A),tag(S,A)
#sameTag.
twin(T,T) :- .
pair(A,A) :-
#equal(A).
pair(A,的) :- {left(A)}.
"""


def test_a_program_in_the_style_of_the_papers():
    assert read(OLD_STYLE) == [
        "link(T,U) :- beside(T,U), tag(T,A), tag(U,B), pair(A,B) {nearTags}",
        "pair(A,B) :-  {both(A,B)}",
        "link(T,U) :- twin(T,S), link(S,U) {borrow}",
        "twin(T,S) :- tag(T,A), tag(S,A) {sameTag}",
        "twin(T,T) :-  {}",
        "pair(A,A) :-  {equal(A)}",
        "pair(A,的) :-  {left(A)}",
    ]


def test_places_count_characters_from_one():
    first, second, third = parse_program("% c\n\n p(猫) :- q,\n   r. s :- t\n#f(X).\nu.").clauses
    atoms = [first.head, *first.body, second.head, *second.features[0].templates, third.head]
    assert [atom.place[1:] for atom in atoms] == [(3, 2), (3, 10), (4, 4), (4, 7), (5, 2), (6, 1)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (
            "p :- q(X)\nr :- s.",
            "2:1: unexpected 'r'; expected '.' or ','; does the clause before this line lack its",
        ),
        ("p :- q", "1:6: the file ends inside this clause"),
        ("p :- q(X.", "1:9: unexpected '.'; expected ',' or ')'"),
        ("p :- q,.", "1:8: unexpected '.'; expected a name"),
        ("p :- {f.", "1:8: unexpected '.'; expected ',' or '}'"),
        ("p(f(X)).", "1:4: unexpected '('; expected ',' or ')'; an argument cannot have arguments"),
        ("p :- (q; r.", "1:11: unexpected '.'; expected ',' or ')'"),
        ("p(a，b).", "1:4: '，' is a full-width mark; type ','"),
        ("p(a)。", "1:5: '。' is a full-width mark; type '.'"),
        ("p(‘的’).", "1:3: '‘' is a full-width mark; type \"'\""),
        ("p('a).", "1:3: this quote is not closed on its line"),
        ("p(a$).", "1:4: unexpected character '$'"),
        ("p. # note", "1:4: a comment after a clause starts with %, not #"),
        ("p :-\n#f.\nq.", "2:1: this line may be a comment or the clause's features"),
        ("p#(A,V).", "1:1: only facts have weights, so a rule cannot define p#"),
        (":- q.", "1:4: a clause needs a head"),
        (":- include('').", "1:4: '' cannot name a file"),
        (":- include('a\0').", "1:4: 'a\\x00' cannot name a file"),
    ],
)
def test_syntax_errors(text, message):
    (fault,) = faults(text)
    assert fault.startswith(message)


def test_reading_goes_on_after_an_error():
    text = "a :- (.\nb.\nc(.\n\nd. e :- ,. f."
    assert [fault.split(": ")[0] for fault in faults(text)] == ["1:7", "3:3", "5:9"]
    assert [clause.head.name for clause in parse_program(text).clauses] == ["b", "d", "f"]


MODERN = """\
link(T,U) :- beside(T,U), not tag(U,'PU'), score(T,U) {rule}. % a remark
score(T,U) :- pair(T,U), T != U {f(A,B), g#(A,V) : tag#(T,A,V), tag(U,B), V > 0.5; h}.
pair(_,_).
"""
FACTS = {Signature("beside", 2): Stored(), Signature("tag", 2): Stored()}
PIECES = [
    *"().,:;{}#%'\"\\\n _=<X1的，\0\r",
    ":-",
    "\n#",
    "not ",
    "#(",
    "pair",
    "link(T,U)",
    ":- include(a).",
]


def mutated(rng):
    text = rng.choice([OLD_STYLE, MODERN])
    for _ in range(rng.randint(1, 3)):
        at = rng.randrange(len(text))
        text = text[:at] + rng.choice(["", rng.choice(PIECES)]) + text[at + rng.choice([0, 1, 1, 7]) :]
    return text


def test_damaged_programs_are_read_whole_or_refused_at_a_place():
    rng, refused = random.Random(0), 0
    for _ in range(800):
        text = mutated(rng)
        program, lines = parse_program(text), re.split("\r\n|\r|\n", text)
        try:
            check_program(program, FACTS, queries=[("link", (None, 0))])
        except RuleErrors as errors:
            refused += 1
            for fault in errors.faults:
                assert fault.line or "which is the query" in fault.cause, text
                assert not fault.line or 1 <= fault.column <= len(lines[fault.line - 1]), text
                assert not fault.cause.endswith("expected "), text
        if not program.faults:
            code = " ".join(line.partition("%")[0] for line in lines if not line.lstrip().startswith("#"))
            kept = " ".join(map(spelled, program.clauses))
            assert all(word in kept for word in re.findall(r"[a-z]{3,}", code) if "\\" not in code), text
    assert 400 < refused < 760


def test_long_files_and_long_clauses():
    chain = "".join(f"p{n} :- p{n + 1}.\n" for n in range(3000)) + "p3000."
    wide = "p0 :- " + ",\n#x.\n".join(["p1"] * 3) + ", p1" * 3000 + "."
    program = parse_program("% note\n" * 100_000 + chain + wide)
    check_program(program, queries=[("p0", ())])
    assert len(program.clauses[-1].body) == 3003 and program.clauses[0].head.place.line == 100_001
    assert not program.recursive


@pytest.mark.parametrize(
    ("body", "read"),
    [
        ("a, b ; c", "(a, b ; c)"),
        ("a, (b, (c))", "a, b, c"),
        ("a ; b # f; g", "(a ; b)"),
        ("not (a(X))", "not a(X)"),
        ("not(X = 1, b)", "not (eq(X,1), b)"),
        ("\\+ (a, b)", "not (a, b)"),
        ("not(a, '(')", "not(a,()"),
        ("not (X)", "not(X)"),
    ],
)
def test_goals_in_brackets(body, read):
    (clause,) = parse_program(f"p :- {body}.").clauses
    assert ", ".join(map(str, clause.body)) == read


def test_brackets_nest_only_so_deep():
    (fault,) = faults("p :- " + "(a ; " * 2000 + "b" + ")" * 2000 + ".")
    assert "nested more than 20 deep" in fault
