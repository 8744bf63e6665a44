import pytest

from proppr_parse.logic.loader import load_program, parse_program
from proppr_parse.logic.waivers import unwaived
from proppr_parse.logic.warnings import NAMES, find_warnings
from proppr_parse.opinions.predicates import is_opinion_program, opinion_warnings
from proppr_parse.parser.checking import load_rules
from proppr_parse.parser.warnings import parser_warnings
from proppr_parse.query.checking import is_search_program, search_warnings
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError

EDGE = "edge(D, H) :- adjacent(D, H)"


def warned(text, allowed=(), tags=None):
    program = parse_program(text)
    return unwaived(program, parser_warnings(program, tags), allowed)


@pytest.mark.parametrize(
    ("text", "name", "line", "cause"),
    [
        (f"{EDGE},\nhaspos(H, NN).", "single-use-variable", 2, "write 'NN' for the constant"),
        (f"{EDGE}, t(D, H).\nt(D, H) :- haspos(D, 'P').", "single-use-variable", 2, "H is used only once"),
        (f"{EDGE},\nhaspos(H, T) {{f(T) : haspos(D, T)}}.", "single-use-variable", 2, "share only"),
        (f"{EDGE}.\na(x) :- b(x).\nb(x).", "unreachable-rule", 2, "no proof of edge calls a/1"),
        (f"{EDGE}.\nedge(A, B) :- adjacent(A, B).", "duplicate-clause", 2, "<rules>:1"),
        (f"{EDGE},\nadjacent(D, H).", "duplicate-goal", 2, "adjacent(D,H) is in this list twice"),
        (f"{EDGE} {{f(T) : haspos(D, T);\nf(T) : hasword(D, T)}}.", "shared-feature", 2, "<rules>:1"),
        (f"{EDGE} {{f(T) : haspos(D, T);\nf(T) : posat(D, 1, T)}}.", "shared-feature", 2, "shares its"),
        (f"{EDGE}, up(H).\nup(A) :- next(A, B), up(B).", "no-base-case", 2, "up/1 can never be proved"),
        (f"{EDGE}.\nedge(D, H) :- edge(D, M), next(M, H).", "left-recursion", 2, "start with a fact"),
        (f"{EDGE},\ndirection(D, H, rigth).", "impossible-value", 2, "did you mean right?"),
        (f"{EDGE},\nhasword(H, 說).", "impossible-value", 2, "write '说'"),
        (f"{EDGE},\nwordat(H, 1, 'WiFi').", "impossible-value", 2, "write 'wifi'"),
        (f"{EDGE},\nnot posat(H, 1, vv).", "unknown-tag", 2, "did you mean VV?"),
        (f"{EDGE}, (root(H, D) ;\nhaspos(H, NN)).", "single-use-variable", 2, "write 'NN'"),
        (f"{EDGE}, (root(H, D) ; next(D, H),\nnext(D, H)).", "duplicate-goal", 2, "twice"),
        (f"{EDGE} {{f(A, B) : hasword(_, A),\nhaspos(_, B)}}.", "multiplying-goals", 2, "all their pairs"),
        (f"{EDGE}.\n% allow: left-recursoin", "unknown-waiver", 2, "did you mean left-recursion?"),
    ],
)
def test_a_likely_mistake_gets_one_warning(text, name, line, cause):
    (warning,) = warned(text, tags={"VV", "P"})
    assert (warning.name, warning.place.line) == (name, line)
    assert cause in warning.cause
    assert warned(text, [name], {"VV", "P"}) == []


@pytest.mark.parametrize(
    "text",
    [
        f"{EDGE}, haspos(H, _), hasword(H, _Word), not haschar(D, _).",
        f"{EDGE}.\nedge(D, H) :- adjacent(H, D).",
        f"{EDGE}, (next(D, H) ; root(D, H)).\n{EDGE}, (next(D, H) ; samesent(D, H)).",
        f"{EDGE}, not up(D, H).\nup(A, B) :- next(A, B).\nup(A, C) :- up(A, B), next(B, C).",
        f"{EDGE}, up(D, H).\nup(A, C) :- next(A, B), (B = C ; up(B, C)).",
        f"{EDGE} {{f(T) : haspos(D, T)}}.\nedge(A, B) :- root(A, B) {{f(U) : haspos(A, U)}}.",
        f"{EDGE} {{f(a, T) : haspos(D, T); f(b, T) : haspos(H, T)}}.",
        f"{EDGE}.\nedge(D, H) :- next(D, M), edge(M, H).",
        f"{EDGE}, distance(D, H, 1), zone(D, H, left1), posat(H, 1, '<end>'), wordlength(D, 2).",
        f"{EDGE}.\nforbid(D, H) :- no(D, H).\nno(D, H) :- next(D, H).",
    ],
)
def test_sound_rules_get_none(text):
    assert warned(text, tags={"VV"}) == []


def test_without_queries_no_rule_is_unreachable():
    assert list(find_warnings(parse_program("a(x) :- b(x). b(x). c(x)."), {})) == []


def test_an_unused_cycle_is_unreachable():
    found = warned(f"{EDGE}.\na(x) :- b(x).\na(y).\nb(x) :- a(x).")
    assert [(w.name, w.place.line) for w in found] == [("unreachable-rule", 2), ("unreachable-rule", 4)]


@pytest.mark.parametrize(
    ("text", "lines"),
    [
        ("% allow: unreachable-rule\n% A remark.\na(x).\nb(x).", [5]),
        ("a(x). % allow: duplicate-goal, unreachable-rule (kept for later)\nb(x).", [3]),
        ("a(x) :-\n  % allow: unreachable-rule\n  eq(x, x).\nb(x).", [5]),
        ("a(x).\nb(x).\n% allow-file: unreachable-rule", []),
        ("a(x). % allow: duplicate-goal", [2]),
        ("a('% allow: unreachable-rule').", [2]),
    ],
)
def test_a_comment_waives_a_warning_for_its_clause_or_file(text, lines):
    assert [warning.place.line for warning in warned(f"{EDGE}.\n{text}")] == lines


def test_a_waiver_stays_in_its_own_file(tmp_path):
    (tmp_path / "main.ppr").write_text(f":- include('part.ppr').\n{EDGE}.\na(x).")
    (tmp_path / "part.ppr").write_text("% allow-file: unreachable-rule\n\nb(x).")
    program = load_program(tmp_path / "main.ppr")
    (warning,) = unwaived(program, parser_warnings(program))
    assert (
        str(warning) == f"{tmp_path / 'main.ppr'}:3:1: warning: no proof of edge calls a/1 [unreachable-rule]"
    )


def test_an_unknown_name_cannot_be_allowed():
    with pytest.raises(InputError, match="did you mean unreachable-rule"):
        warned(f"{EDGE}.", ["unreachable"])


@pytest.mark.parametrize("file", sorted(resources.RULES.glob("*.ppr")), ids=lambda file: file.name)
def test_the_shipped_rules_are_clean(file):
    program = load_rules(file)
    if is_opinion_program(program):
        warnings = opinion_warnings(program)
    else:
        warnings = search_warnings(program, file) if is_search_program(program) else parser_warnings(program)
    assert list(map(str, unwaived(program, warnings))) == []


def test_every_warning_is_documented(pytestconfig):
    page = (pytestconfig.rootpath / "docs" / "workbench.md").read_text(encoding="utf-8")
    assert [name for name in NAMES if f"| `{name}` |" not in page] == []
