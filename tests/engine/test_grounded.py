"""Writing and reading `.grounded` files."""

from pathlib import Path

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.engine import Engine, Learning, Params, Walk, learn_grounded
from proppr_parse.engine.formats import grounded_reader
from proppr_parse.engine.formats.edge_lists import parse_edges
from proppr_parse.support.errors import InputError

OWNERS = Path(__file__).parents[2] / "examples" / "owners"
RULES = """
near(X,Y) :- link(X,Y), neq(Y,c) {stop, at#(X,2)}.
near(X,Y) :- link(X,Z), near(Z,Y) {go}.
"""
EXAMPLES = ["near(a,Y)\t+near(a,b)\t-near(a,d)", "near(z,Y)\t+near(z,a)", "near(b,Y)\t+near(b,a)\t-near(b,b)"]


@pytest.fixture
def engine():
    engine = Engine.from_text(RULES, walk=Walk(epsilon=1e-10))
    engine.add_facts("link", [["a", "b"], ["a", "c"], ["b", "a"], ["c", "d"]], [0.5, 12, 1, 1e-4])
    return engine


def test_a_written_graph_has_the_engines_scores_as_its_fixed_point(engine, tmp_path):
    assert engine.ground(EXAMPLES, tmp_path / "g") == 2
    query, start, right, wrong, nodes, count, room, *edges = (
        (tmp_path / "g").read_text().splitlines()[0].split("\t")
    )
    strengths = np.zeros((int(nodes), int(nodes)))
    features = [[] for _ in strengths]
    for edge in edges:
        ends, uses = edge.split(":")
        source, target = (int(node) - 1 for node in ends.split("->"))
        strengths[source, target] += sum(float(use.split("@")[1]) for use in uses.split(","))
        features[source].append({use.split("@")[0] for use in uses.split(",")})
    walk = strengths / strengths.sum(axis=1, keepdims=True)
    rank = np.linalg.solve(np.eye(len(walk)) - 0.9 * walk.T, 0.1 * np.eye(len(walk))[0])
    scores = {a.args[1]: a.score for a in engine.answer(EXAMPLES[:1], normalized=False)[0].answers}
    assert (query, start, int(count)) == ("near(a,X1).", "1", len(edges))
    assert int(room) == sum(len(out) * len(set().union(*out)) for out in features)
    assert rank[[int(right) - 1, int(wrong) - 1]] == pytest.approx([scores["b"], scores["d"]], rel=1e-4)


@pytest.mark.parametrize("loss", ["normalized", "posneg"])
def test_learning_from_the_file_is_learning_from_the_program(engine, loss, tmp_path, monkeypatch):
    monkeypatch.setattr(grounded_reader, "_TEXT_AT_ONCE", 1)
    engine.ground(EXAMPLES[::2] * 3, tmp_path / "g")
    options = {
        "learning": Learning(loss=loss, rate=0.05),
        "initial": Params({"go": 0.3, "at(a)": -0.2}, "sigmoid"),
    }
    expected = dict(engine.learn(EXAMPLES[::2] * 3, **options))
    assert dict(learn_grounded(tmp_path / "g", **options)) == pytest.approx(expected, abs=1e-4)


def test_the_files_do_not_depend_on_the_thread_count(tmp_path):
    examples = (OWNERS / "train.examples").read_text().splitlines() * 20
    for jobs in (1, 3):
        Engine(OWNERS / "owner.ppr", OWNERS / "code.graph", jobs=jobs).ground(examples, tmp_path / str(jobs))
    for suffix in ("", ".features"):
        assert (tmp_path / f"1{suffix}").read_text() == (tmp_path / f"3{suffix}").read_text()


numbers = st.integers(0, 10**9 - 1)
uses = st.lists(st.tuples(numbers, st.floats(-1e30, 1e30)), min_size=1, max_size=3)


@given(st.lists(st.lists(st.tuples(numbers, numbers, uses), max_size=3), min_size=1, max_size=3))
def test_edges_are_parsed_as_python_would(lines):
    def written(source, target, uses):
        return f"{source}->{target}:" + ",".join(f"{feature}@{value!r}" for feature, value in uses)

    parsed = parse_edges(["\t".join(written(*edge) for edge in line) for line in lines])
    edges = [edge for line in lines for edge in line]
    assert np.diff(parsed.starts).tolist() == list(map(len, lines))
    assert list(zip(parsed.source, parsed.target, np.diff(parsed.uses), strict=True)) == [
        (a, b, len(c)) for a, b, c in edges
    ]
    assert parsed.feature.tolist() == [feature for edge in edges for feature, _ in edge[2]]
    assert parsed.value.tolist() == pytest.approx([value for edge in edges for _, value in edge[2]])


GOOD = "q.\t1\t2\t3\t3\t2\t4\t1->2:1@1.0\t1->3:2@1.0"


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("q(X)\t+q(a)", "a graph is the query"),
        (GOOD[:-4], "cannot read the edge '1->3:2'"),
        (GOOD + "x", "cannot read the edge"),
        (GOOD.rpartition("\t")[0], "has 1 edges, but says it has 2"),
        (GOOD.replace("->3", "->4"), "names a node"),
        (GOOD.replace(":2@", ":3@"), "not a line of"),
        (GOOD.replace(":2@1.0", ":2@1e99"), "a value is not between"),
        (GOOD.replace("1->3", "2->3"), "from a node that is an answer"),
        (GOOD.replace("\t2\t3", "\t9\t3"), "labelled node"),
        (GOOD.replace("\t3\t3", "\t3\t999999"), "cannot have"),
    ],
)
def test_a_bad_graph_is_placed(tmp_path, line, cause):
    (tmp_path / "g").write_text(f"{GOOD}\n\n{line}\n")
    (tmp_path / "g.features").write_text("f\ng\n")
    with pytest.raises(InputError, match=f"g:3: .*{cause}"):
        learn_grounded(tmp_path / "g")


def test_graphs_need_their_features(tmp_path):
    (tmp_path / "g").write_text(GOOD)
    with pytest.raises(InputError, match=r"g\.features: no such file"):
        learn_grounded(tmp_path / "g")
