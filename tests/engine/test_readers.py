"""Facts, examples, params and solutions files."""

import gzip

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.engine import Engine, Example, Params, evaluate_solutions
from proppr_parse.engine.formats import fields
from proppr_parse.engine.formats.atoms import Atoms
from proppr_parse.engine.formats.examples import read_examples
from proppr_parse.engine.formats.facts import read_facts
from proppr_parse.engine.formats.spans import distinct_spans, padded_bytes
from proppr_parse.engine.weights import decode_names
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import Symbols
from proppr_parse.support.errors import InputError


@pytest.fixture
def saved(tmp_path):
    def save(name, text, encoding="utf-8"):
        (tmp_path / name).write_bytes(text.encode(encoding))
        return tmp_path / name

    return save


def rows_of(facts):
    return {
        str(name): [tuple(map(facts.symbols.text, row)) for row in table.rows.tolist()]
        for name, table in facts.tables.items()
    }


def fault_of(action):
    with pytest.raises(InputError) as caught:
        action()
    return caught.value.line, caught.value.cause


@given(st.lists(st.text("ab\0好", max_size=20) | st.sampled_from(["x" * 200, "x" * 199 + "y"]), max_size=40))
def test_spans_give_back_their_strings(strings):
    data = padded_bytes("".join(f"{string}\n" for string in strings))
    cuts = np.flatnonzero(data == 10)
    distinct, places = distinct_spans(data, cuts[:-1] + 1, cuts[1:])
    assert [distinct[place] for place in places] == strings
    assert [s for s in distinct if len(s) < 99] == [s for s in dict.fromkeys(strings) if len(s) < 99]


@given(st.lists(st.text("ab(,). '", max_size=8), min_size=1, max_size=8))
def test_a_plain_atom_is_its_parts_put_together(written):
    atoms = Atoms([*written, "p(a,b c)."])
    assert atoms.plain[-1]
    for text, plain, ids, length in zip(written, atoms.plain, atoms.ids, atoms.lengths, strict=False):
        if plain:
            name, *args = (atoms.parts[part] for part in ids[:length])
            assert text in ([f"{name}({','.join(args)}){end}" for end in ("", ".")] if args else [name])


FACTS = "likes\tAnn Lee\t咖啡\nlikes\tbo\ttea, green\nopen\nlikes\tAnn Lee\t咖啡\n"


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (FACTS, "utf-8"),
        (FACTS.replace("\n", "\r\n"), "utf-8-sig"),
        (FACTS, "utf-16"),
        (FACTS, "gbk"),
        ("# note\n\n" + FACTS.replace("\n", "\t\t\n \n").replace("\tbo\t", "\t bo \t").rstrip(), "utf-8"),
    ],
)
def test_facts_read_alike_however_saved(saved, text, encoding):
    expected = {"likes/2": [("Ann Lee", "咖啡"), ("bo", "tea, green")], "open/0": [()]}
    assert rows_of(read_facts(saved("a.cfacts", text, encoding))) == expected


def test_facts_keep_their_weights_order_and_file(saved, tmp_path, monkeypatch):
    monkeypatch.setattr(fields, "_LINES_AT_ONCE", 3)
    (tmp_path / "b.graph.gz").write_bytes(gzip.compress(b"e\tx\ty\t4\ne\ty\tz\n"))
    facts = read_facts(
        [saved("a.cfacts", "e#\ta\tb\t2.5\ne\tb\tc\ne#\tc\td\t-1e-1\ne\td\te\n"), tmp_path / "b.graph.gz"]
    )
    table = facts.tables[Signature("e", 2)]
    assert [row[0] for row in rows_of(facts)["e/2"]] == list("abcdxy")
    assert table.weights.tolist() == [2.5, 1, -0.1, 1, 4, 1]
    assert table.sources == (
        ("db", "FactsPlugin", "a.cfacts"),
        ("db", "LightweightGraphPlugin", "b.graph.gz"),
    )


@pytest.mark.parametrize(
    ("name", "line", "cause"),
    [
        ("a.cfacts", "p a b", "with tabs between"),
        ("a.cfacts", "p(a,b).", "with tabs between"),
        ("a.cfacts", "p\ta\t\tb", "field 3 is empty"),
        ("a.cfacts", "p#\ta\theavy", "must be a number, not 'heavy'"),
        ("a.cfacts", "p#\ta\t0,5", "decimal point"),
        ("a.cfacts", "p#\ta\tnan", "must be a number"),
        ("a.cfacts", "p#", "needs a weight"),
        ("a.graph", "p\ta", "not 2 fields"),
        ("a.graph", "p\ta\tb\t0", "above 0"),
    ],
)
def test_a_bad_fact_is_placed(saved, name, line, cause):
    found = fault_of(lambda: read_facts(saved(name, f"# note\np\ta\tb\n\n{line}\n")))
    assert found[0] == 4
    assert cause in found[1]


def read_all(source, known=()):
    symbols = Symbols(known)
    (batch,) = read_examples(source, symbols, [Signature("p", 2), Signature("q", 3), Signature("r", 0)])
    labels = decode_names(batch.with_arguments(batch.label_query, batch.label_args), symbols)
    kinds = [batch.kinds[kind] for kind in batch.kind_of_query]
    return (
        decode_names(batch.goals, symbols),
        kinds,
        dict(zip(labels, batch.label_sign.tolist(), strict=True)),
    )


def test_queries_of_mixed_kinds(saved):
    goals, kinds, labels = read_all(saved("q", "p(a,Y)\t+p(a,B)\t\t-p(a,c).\nq(Z, Z ,W).\nq(_,_,7)\nr\t+r\n"))
    assert goals == [("p", "a", "X1"), ("q", "X1", "X1", "X2"), ("q", "X1", "X2", "7"), ("r",)]
    assert kinds == [("p", (None, 0)), ("q", (0, 0, 1)), ("q", (0, 1, None)), ("r", ())]
    assert labels == {("p", "a", "B"): 1, ("p", "a", "c"): -1, ("r",): 1}


@pytest.mark.parametrize(
    ("written", "constant"),
    [
        *((text, text) for text in ["tea, green", "f(x)", ":)", "Main Square", "st. mary's", "'tis'", ","]),
        ("'Paris'", "Paris"),
        ("'new, too'", "new, too"),
    ],
)
def test_constants_may_hold_any_mark(saved, written, constant):
    known = ["tea, green", ":)", "'tis'", ",", "b"]
    goals, _, labels = read_all(saved("q", f"p({written},X)\t+p({written},b)\n"), known)
    assert (goals, labels) == ([("p", constant, "X1")], {("p", constant, "b"): 1})


def test_examples_from_memory_need_no_quoting():
    goals, _, labels = read_all([Example(("p", "A,(", None), [("p", "A,(", 3)], "p('A,(',b)"), "r"])
    assert goals == [("p", "A,(", "X1"), ("r",)]
    assert labels == {("p", "A,(", "3"): 1, ("p", "A,(", "b"): -1}


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("p(a,X", "cannot read"),
        ("p(a,X) +p(a,b)", "more than one goal"),
        ("p(a,X),p(X,Y)", "more than one goal"),
        ("p(a,)", "empty argument"),
        ("+p(a,b)", "starts with a query"),
        ("p(a,X)\tp(a,b)", "must start with + or -"),
        ("p(a,X)\t+s(a,b)", "name and the number of arguments"),
        ("p(a,X)\t+p(a)", "name and the number of arguments"),
    ],
)
def test_a_bad_example_is_placed(saved, line, cause):
    found = fault_of(lambda: read_all(saved("q", f"p(a,X)\t+p(a,b)\n\n{line}\n")))
    assert found[0] == 3
    assert cause in found[1]


@pytest.mark.parametrize(
    ("line", "notice"),
    [
        ("p(Paris,X)", "write 'Paris'"),
        ("p(a,X)\t+p(b,c)", "can never be an answer"),
        ("p(a,X)\t-p(a,c)\t+p(a,c)", "both + and -"),
    ],
)
def test_a_doubtful_example_gets_a_notice(saved, caplog, line, notice):
    read_all(saved("q", f"r\n{line}\n"), ["Paris"])
    assert "q:2: " in caplog.text
    assert notice in caplog.text


def test_params_are_written_as_java_reads_them(tmp_path):
    Params({"f(a b,100%)": 1.23456789, "g": -2e-7}, "clipExp").save(tmp_path / "w")
    assert (
        tmp_path / "w"
    ).read_text() == "#! squashingFunction=clipped exponential\nf(a b,100%)\t1.23457\ng\t-2e-07\n"
    params = Params.load(tmp_path / "w")
    assert (params.squash, dict(params)) == ("clipexp", {"f(a b,100%)": 1.23457, "g": -2e-7})


@pytest.mark.parametrize(
    ("text", "squash", "line", "cause"),
    [
        ("f\t1\n", None, None, "--squash"),
        ("#! squashingFunction=ReLU\nf\t1\n", "exp", 1, "for relu, not exp"),
        ("#! squashingFunction=tanh\nf\t1\n", "relu", 1, "for tanh, not relu"),
        ("#! squashingFunction=cubic\n", None, 1, "unknown edge function"),
        ("f\t1\ng 2\n", "exp", 2, "one tab"),
        ("f\t1\ng\tNaN\n", "exp", 2, "must be a number"),
        ("f\t1e300\n", "exp", 1, "between -1e38 and 1e38"),
    ],
)
def test_bad_params_are_placed(saved, text, squash, line, cause):
    found = fault_of(lambda: Params.load(saved("w", text), squash))
    assert found[0] == line
    assert cause in found[1]


def test_a_repeated_weight_is_replaced_with_a_notice(saved, caplog):
    params = Params.load(saved("w", "f\t1\nf\t3\n"), "linear")
    (result,) = Engine.from_text("p(a) :- {f}.\np(b) :- {g}.").answer(["p(X)"], params)
    assert result.answers[0].score == pytest.approx(0.75)
    assert "w:1: f gets another weight" in caplog.text


@pytest.mark.parametrize("word", ["a,b", ",", "(", "x)", " pad ", "a\tb", "12", "好"])
def test_weights_of_odd_constants_survive_a_file(word, tmp_path, caplog):
    engine = Engine.from_text("p(T,C) :- class(C), q(T,C) {pick}.\nq(T,C) :- {w(W,C) : has(T,W)}.")
    engine.add_facts("class", ["yes", "no, never"])
    engine.add_facts("has", [("t", word)])
    examples = [Example(("p", "t", None), [("p", "t", "no, never")], [("p", "t", "yes")])]
    learned = engine.learn(examples)
    before = engine.answer(examples, learned)[0].answers[0]
    learned.save(tmp_path / "w")
    after = engine.answer(examples, Params.load(tmp_path / "w"))[0].answers[0]
    assert after.score == pytest.approx(before.score, abs=1e-5)
    assert before.score > 0.7
    assert "cannot be used" not in caplog.text


def test_a_weight_as_the_argument_of_a_feature_is_found_again():
    engine = Engine.from_text("p(A) :- item(A), q(A) {pick}.\nq(A) :- {size(V) : item#(A,V)}.")
    engine.add_facts("item", ["a", "b"], [0.5, 0.25])
    (result,) = engine.answer(["p(X)"], Params({"size(0.5)": 0}, "linear"))
    assert [answer.goal for answer in result.answers] == ["p(b)"]


@pytest.mark.parametrize(
    ("feature", "notice"),
    [
        ("id(p,1,12)", "code address"),
        ("db(FactsPlugin,old.cfacts)", "db(FactsPlugin,a.cfacts)"),
        ("wrod(a,x)", "did you mean word?"),
        ("word(a)", "only word(_,x)"),
        ("word(a,y)", "only word(_,x)"),
        ("word(a,b,x)", "only word(_,x)"),
        ("clause(p,1,1)", "only clause(p,1,2)"),
    ],
)
def test_a_weight_that_no_edge_can_carry_gets_a_notice(saved, caplog, feature, notice):
    engine = Engine.from_text("p(X) :- {word(X,x)}.\np(X) :- q(X).", saved("a.cfacts", "q\ta\n"))
    usable = "id(restart)\t1\nword(new,x)\t1\nclause(p,1,2)\t1\ndb(FactsPlugin,a.cfacts)\t1\n"
    engine.answer(["p(a)"], Params.load(saved("w", f"{usable}{feature}\t2\n"), "exp"))
    (message,) = (message for message in caplog.messages if "cannot be used" in message)
    assert f"w:5: the weight of {feature} " in message
    assert notice in message


@pytest.mark.parametrize(
    ("text", "line", "cause"),
    [
        ("1\t0.5\tp(a).\n", 1, "before any"),
        ("# proved 1\tp(X1).\t0 msec\n1\tp(a).\n", 2, "a rank, a score and a goal"),
        ("# proved one\n", 1, "a header is"),
        ("# proved 1\tq(X1).\t0 msec\n", 1, "asks p(X1)"),
        ("# proved 2\tp(X1).\t0 msec\n", 1, "no query number 2"),
        ("# proved 1\tp(X1).\n# proved 1\tp(X1).\n", 2, "twice"),
        ("", None, "not a solutions file"),
    ],
)
def test_bad_solutions_are_placed(saved, text, line, cause):
    found = fault_of(lambda: evaluate_solutions(saved("s", text), ["p(X)\t+p(a)"]))
    assert found[0] == line
    assert cause in found[1]
