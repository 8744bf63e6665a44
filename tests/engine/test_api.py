"""The Python interface, and the worked examples."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

import proppr_parse.engine
from proppr_parse.engine import Engine, Example, Learning, Params, Walk, evaluate_solutions, learn_grounded
from proppr_parse.engine.formats import examples as examples_module
from proppr_parse.engine.settings import Squash
from proppr_parse.support.errors import InputError, RuleErrors

ROOT = Path(__file__).parents[2]
TICKETS, OWNERS = ROOT / "examples" / "tickets", ROOT / "examples" / "owners"
WORKED = {
    "tickets": (TICKETS / "route.ppr", TICKETS / "tickets.cfacts"),
    "owners": (OWNERS / "owner.ppr", OWNERS / "code.graph"),
}


def small_engine(**options):
    engine = Engine.from_text("p(X,Y) :- e(X,Y) {f}.\nlate(X) :- e(a,X) {g(X)}.", **options)
    engine.add_facts("e", [("a", "b"), ("a", 7), ("a", "c")], [1, 2, 1])
    return engine


def test_every_exported_name_exists_and_settings_need_no_numba():
    assert all(getattr(proppr_parse.engine, name).__name__ == name for name in proppr_parse.engine.__all__)
    code = "import sys; from proppr_parse.engine import Walk, Params, Example; print('numba' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "False\n"


def test_the_manuals_example_prints_what_it_says(capsys):
    code = re.search(r"```python\n(.*?)```", (ROOT / "docs" / "engine.md").read_text(), re.DOTALL)[1]
    exec(code, {})
    assert capsys.readouterr().out.splitlines() == re.findall(r"print\(.*# (.*)", code)


def test_answers_come_best_first_and_sum_to_one():
    (result,) = small_engine().answer([("p", "a", None)])
    assert (result.query, result.error, result.cut) == ("p(a,X1)", None, None)
    assert [(answer.goal, answer.args) for answer in result.answers] == [
        ("p(a,7)", ("a", "7")),
        ("p(a,b)", ("a", "b")),
        ("p(a,c)", ("a", "c")),
    ]
    assert [answer.score for answer in result.answers] == pytest.approx([0.5, 0.25, 0.25])


def test_facts_can_be_added_between_queries():
    engine = small_engine()
    assert engine.answer(["p(z,Y)"])[0].answers == []
    engine.add_facts("e", [("z", "y")])
    assert [answer.goal for answer in engine.answer(["p(z,Y)"])[0].answers] == ["p(z,y)"]


@pytest.mark.parametrize("jobs", [1, 3])
@pytest.mark.parametrize("at_once", [1, 7, 1000])
def test_failed_queries_keep_their_places(jobs, at_once, monkeypatch, tmp_path):
    monkeypatch.setattr(examples_module, "_EXAMPLES_AT_ONCE", at_once)
    failures = []
    engine = small_engine(jobs=jobs, on_failure=failures.append)
    queries = ["pp(a,Y)", "p(a,Y)", "late(X)", "p(a)", "p(a,b)", "late(b)", "nope"] * 15
    results = engine.answer(queries)
    assert [len(result.answers) for result in results] == [0, 3, 0, 0, 1, 1, 0] * 15
    assert [result.error for result in results if result.error] == failures
    assert [error.line for error in failures] == [n for n in range(1, 106) if n % 7 in (0, 1, 3, 4)]
    assert "did you mean p/2" in failures[0].cause
    assert "<rules>:2" in failures[1].cause
    engine.write_solutions(queries, tmp_path / "s")
    headers = re.findall(r"# proved (\d+)\t(\S+)\.", (tmp_path / "s").read_text())
    assert headers == [(str(number), result.query) for number, result in enumerate(results, 1)]


def test_a_cut_query_names_the_rule_and_keeps_its_answers(caplog):
    engine = Engine.from_text("n(X) :- e(X).\nn(X) :- n(X), e(X).", walk=Walk(epsilon=1e-9, max_depth=3))
    engine.add_facts("e", ["a"])
    results = engine.answer(["n(X)"] * 12)
    assert all(result.answers and not result.error for result in results)
    assert re.search(r"<queries>:12: .*<rules>:2:.*max_depth", str(results[-1].cut))
    assert caplog.messages[-1] == "2 more queries were cut short"


def test_failed_and_unanswered_queries_count_as_wrong(tmp_path):
    examples = ["p(a,Y)\t+p(a,7)", "p(a,Y)\t+p(a,b)\t-p(a,c)", "p(z,Y)\t+p(z,b)", "nope\t+nope", "p(a,Y)"]
    engine = small_engine()
    metrics = engine.evaluate(examples)
    assert (metrics.top1, metrics.queries, metrics.unanswered) == (25, 4, 2)
    assert metrics.mrr == pytest.approx(100 * (1 + (1 / 2 + 1 / 3) / 2) / 4)
    engine.write_solutions(examples, tmp_path / "s")
    assert evaluate_solutions(tmp_path / "s", examples) == metrics


def test_check_finds_what_these_queries_would_run_into():
    engine = small_engine()
    engine.check(["late(b)"])
    with pytest.raises(RuleErrors) as caught:
        engine.check(["late(X)", "pp(a,Y)"])
    assert [(fault.file, fault.line) for fault in caught.value.faults] == [("<queries>", 2), ("<rules>", 2)]


@pytest.mark.parametrize(
    ("action", "cause"),
    [
        (lambda engine: engine.answer("p(a,Y)"), "put it in a list"),
        (lambda engine: engine.answer([("p(a,Y)", ["p(a,b)"])]), "Example"),
        (lambda engine: engine.evaluate(["p(a,Y)"]), "nothing to measure"),
        (lambda engine: engine.learn(["p(a,Y)"]), "nothing to learn"),
        (lambda engine: engine.learn([], squash="exp", initial=Params({}, "relu")), "for relu, not exp"),
    ],
)
def test_misuse_is_explained(action, cause):
    with pytest.raises(InputError, match=cause):
        action(small_engine())


@pytest.mark.parametrize("squash", [squash.option for squash in Squash])
@pytest.mark.parametrize("name", WORKED)
def test_the_examples_learn_under_every_function_with_default_settings(name, squash, tmp_path):
    engine, folder = Engine(*WORKED[name]), WORKED[name][0].parent
    engine.learn(folder / "train.examples", squash=squash).save(tmp_path / "w")
    assert engine.evaluate(folder / "test.examples").top1 < 34
    metrics = engine.evaluate(folder / "test.examples", Params.load(tmp_path / "w"))
    assert metrics.top1 > (66 if squash == "sigmoid" else 90)
    assert metrics.unanswered == 0


def test_only_a_weight_that_is_alone_on_its_edges_is_raised_to_the_floor():
    engine = Engine.from_text("p(a) :- {good}.\np(b) :- {bad}.\np(c) :- {shared, other}.")
    initial = Params({"bad": -5, "shared": -5, "other": -5}, "relu")
    params = engine.learn(["p(X)\t+p(a)\t-p(b)\t-p(c)"], initial=initial)
    assert params["bad"] == pytest.approx(0.001)
    assert params["shared"] < -4


def test_right_answers_alone_are_enough_to_learn_from(caplog, tmp_path):
    engine = Engine(*WORKED["tickets"])
    examples = [
        Example(*line.split("\t")[:1], line.split("\t")[1][1:])
        for line in (TICKETS / "train.examples").read_text().splitlines()
    ]
    assert engine.evaluate(TICKETS / "test.examples", engine.learn(examples)).top1 > 75
    assert "posneg" in caplog.text
    engine.ground(examples, tmp_path / "g")
    assert engine.evaluate(TICKETS / "test.examples", learn_grounded(tmp_path / "g")).top1 > 75


def test_graphs_beyond_the_memory_budget_are_streamed_and_teach_the_same(caplog):
    caplog.set_level("INFO", "proppr_parse")
    engine, examples = Engine(*WORKED["tickets"]), (TICKETS / "train.examples").read_text().splitlines()
    learning = Learning(rate=0.05, batch=1, epochs=10)
    held = engine.learn(iter(examples * 4), learning=learning)
    assert "disk" not in caplog.text
    streamed = engine.learn(iter(examples * 4), learning=learning, memory_mb=0.01)
    assert "streamed from disk" in caplog.text
    assert dict(streamed) == pytest.approx(dict(held), abs=0.05)


def test_threads_do_not_change_the_weights():
    examples = (OWNERS / "train.examples").read_text().splitlines() * 20
    one, three = (dict(Engine(*WORKED["owners"], jobs=jobs).learn(examples)) for jobs in (1, 3))
    assert one == three


@pytest.mark.parametrize("loss", ["normalized", "posneg"])
def test_an_example_with_only_wrong_answers_is_learned_from(loss, caplog):
    """d3 has no label, but may not be of both kinds. That alone ties "rust" to what "steel" means."""
    engine = Engine.from_text("""
        kind(D,K) :- class(K), fits(D,K).
        both(D) :- fits(D,fruit), fits(D,tool).
        fits(D,K) :- {cue(W,K) : has(D,W)}.""")
    engine.add_facts("class", ["fruit", "tool"])
    engine.add_facts(
        "has", [("d1", "ripe"), ("d2", "steel"), ("d3", "steel"), ("d3", "rust"), ("d4", "rust")]
    )
    examples = [
        Example("kind(d1,K)", ["kind(d1,fruit)"], ["kind(d1,tool)"]),
        Example("kind(d2,K)", ["kind(d2,tool)"], ["kind(d2,fruit)"]),
        Example("both(d3)", wrong=["both(d3)"]),
    ]
    params = engine.learn(examples, learning=Learning(loss=loss, batch=1))
    assert params["cue(rust,fruit)"] < params["cue(rust,tool)"] < 0
    assert engine.answer(["kind(d4,K)"], params)[0].answers[0].args == ("d4", "tool")
    assert "left out" not in caplog.text


@pytest.mark.parametrize(
    ("program", "facts", "wanted"),
    [
        ("a.wam", "a.cfacts", r"a\.wam: .*give the \.ppr"),
        ("a.ppr", "a.wam", r"a\.wam: .*give the \.ppr"),
        ("a.ppr", "a.sparse", r"a\.sparse: .*give the \.cfacts or \.graph"),
    ],
)
def test_files_that_only_java_reads_are_refused_with_what_to_give(tmp_path, program, facts, wanted):
    for name, text in {
        "a.ppr": "p :- e.",
        "a.cfacts": "e",
        "a.wam": "0\tcomment\tp\n1\tp/0\treturnp",
    }.items():
        (tmp_path / name).write_text(text)
    (tmp_path / "a.sparse").mkdir()
    with pytest.raises(InputError, match=wanted):
        Engine(tmp_path / program, tmp_path / facts)


def test_a_lack_of_memory_names_the_rule_that_makes_most_features(monkeypatch):
    engine = Engine.from_text("p(X) :- q(X) {one(A) : e(A)}.\nq(_) :- {pair(A,B) : e(A), e(B)}.")
    engine.add_facts("e", [(n,) for n in range(80)])

    def no_room(*_):
        raise MemoryError

    monkeypatch.setattr("proppr_parse.engine.graphs.GraphStore._make_room", no_room)
    with pytest.raises(
        InputError, match=r"^<rules>:2:10: memory ran out; the costliest rule makes pair\(A,B\)"
    ):
        engine.learn([Example("p(a)", ["p(a)"])])
