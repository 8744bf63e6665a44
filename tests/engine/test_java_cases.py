"""Answers that Java ProPPR gave, on the programs in the shared folder."""

import json

import pytest

from proppr_parse.engine import Engine, Learning, Params, Walk, evaluate_solutions, learn_grounded
from proppr_parse.engine.formats.solutions import read_solutions

SQUASHES = ["LReLU", "ReLU", "clipExp", "exp", "linear", "sigmoid", "tanh"]
CASES = [
    *("builtin_neq", "feature_args", "feature_generator", "left_recursion", "no_answers", "no_feature"),
    *("nonrecursive", "quoted_constants", "recursion_cycle", "trained", "unnormalized", "weighted_facts"),
    *(f"squash_{name}" for name in SQUASHES),
]


@pytest.fixture
def cases(shared):
    return shared / "proppr" / "cases"


def settings_of(case):
    return json.loads((case / "settings.json").read_text())


def engine_for(case, prover="auto", program=None, epsilon=None):
    settings = settings_of(case)
    walk = Walk(settings["alpha"], epsilon or settings["epsilon"], prover)
    return Engine(program or case / "program.ppr", [case / name for name in settings["facts"]], walk=walk)


def scores_in(path):
    return {
        (query.number, query.query, goal): score
        for query in read_solutions(path)
        for goal, score in [(None, 0), *zip(query.goals, query.scores.tolist(), strict=True)]
    }


def our_scores(case, tmp_path, prover="auto", epsilon=None):
    settings = settings_of(case)
    params = settings["params"] and Params.load(case / settings["params"], settings["squashing"])
    output = tmp_path / "solutions.txt"
    engine_for(case, prover, epsilon=epsilon).write_solutions(
        case / "queries.examples", output, params, normalized=settings["normalized"]
    )
    return scores_in(output)


def test_every_case_without_a_quirk_is_listed(cases):
    assert sorted(CASES) == sorted(
        case.name for case in cases.iterdir() if case.is_dir() and not settings_of(case)["java_quirk"]
    )


@pytest.mark.parametrize("prover", ["auto", "push"])
@pytest.mark.parametrize("name", CASES)
def test_answers_agree_with_java(cases, name, prover, tmp_path):
    expected = scores_in(cases / name / "expected.solutions.txt")
    assert our_scores(cases / name, tmp_path, prover) == pytest.approx(expected, abs=1e-7, rel=0)


def test_a_loose_epsilon_does_not_bring_in_javas_push_order(cases, tmp_path):
    case = cases / "quirk_loose_epsilon"
    ours, java = our_scores(case, tmp_path), scores_in(case / "expected.solutions.txt")
    fixed_point = our_scores(case, tmp_path, epsilon=1e-12)
    our_error, java_error = (
        sum(abs(found.get(key, 0) - fixed_point[key]) for key in fixed_point) for found in (ours, java)
    )
    assert our_error < java_error / 2


def test_parallel_edges_keep_their_own_features(cases, tmp_path):
    case = cases / "quirk_parallel_edges"
    ours, java = our_scores(case, tmp_path), scores_in(case / "expected.solutions.txt")
    assert max(abs(ours[key] - java[key]) for key in java) > 1e-3
    # Java's answers depend on which of the two clauses comes last.
    reordered = tmp_path / "reordered.ppr"
    reordered.write_text("\n".join(reversed((case / "program.ppr").read_text().splitlines())))
    params, output = Params.load(case / "params.wts"), tmp_path / "reordered.txt"
    engine_for(case, program=reordered).write_solutions(
        case / "queries.examples", output, params, normalized=False
    )
    assert scores_in(output) == pytest.approx(ours, abs=1e-9)


def test_javas_graphs_teach_what_ours_do(cases):
    case = cases / "trained"
    options = {"initial": Params.load(case / "init.params", "clipExp"), "learning": Learning(loss="posneg")}
    from_java = learn_grounded(case / "train.grounded", **options)
    assert dict(from_java) == pytest.approx(
        dict(engine_for(case).learn(case / "train.examples", **options)), abs=1e-5
    )
    assert from_java["cue(oven,cooking)"] > 0.1


def test_our_graphs_have_javas_counts_and_features(cases, tmp_path):
    case = cases / "trained"
    engine_for(case).ground(case / "train.examples", tmp_path / "train.grounded")

    def outline(folder):
        lines = [line.split("\t") for line in (folder / "train.grounded").read_text().splitlines()]
        features = (folder / "train.grounded.features").read_text().splitlines()
        return [(*fields[:2], *fields[4:7], len(fields)) for fields in lines], sorted(features)

    assert outline(tmp_path) == outline(case)


def test_javas_solutions_can_be_scored(cases):
    examples = ["shelve(b1,S)\t+shelve(b1,cooking)", "shelve(b2,S)\t+shelve(b2,cooking)", "shelve(b4,S)"]
    metrics = evaluate_solutions(cases / "trained" / "expected.solutions.txt", examples)
    assert (metrics.top1, metrics.mrr, metrics.queries) == (50, 75, 2)


def test_the_benchmark_is_learned_at_least_as_well_as_java_does(shared, tmp_path):
    bench = shared / "bench"
    engine = Engine(bench / "program.ppr", bench / "facts.cfacts")
    engine.learn(bench / "train.examples", squash="exp", learning=Learning(epochs=10)).save(
        tmp_path / "params"
    )
    metrics = engine.evaluate(bench / "test.examples", Params.load(tmp_path / "params"))
    assert metrics.queries == 2613
    assert metrics.top1 >= 57.3
