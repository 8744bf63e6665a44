"""Losses, gradients and updates against the naive prover and plain loops."""

import math
import multiprocessing
import random
from dataclasses import replace

import numpy as np
import pytest
from reference import naive_prover
from reference.naive_prover import RESTART, TRUE_LOOP, TooManyStates, Unbound, Var
from reference.random_programs import Case, encode_rows, random_case

from proppr_parse.engine import descent, graphs, hashing, pagerank, record
from proppr_parse.engine.graphs import HAS_RIGHT, GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.settings import Learning, Squash
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.support.errors import InputError, TrainingError

X = Var(0)
ALPHA = 0.15
EXP = EdgeFunction.of_proppr(Squash.EXP)
PLAIN = Learning(optimizer="sgd", rate=2**-6, l2=0, clip=1e9)


def store_of(case, signs, memory_mb=1, jobs=1, fold=True):
    """`signs` has each query's {answer: 1 or -1}."""
    prover = case.prover(fold, alpha=ALPHA, epsilon=1e-14)
    queries = case.encoded(prover)._replace(
        label_starts=np.cumsum([0, *map(len, signs)]),
        label_args=encode_rows(prover, [answer for own in signs for answer in own], len(case.queries[0])),
        label_sign=np.array([sign for own in signs for sign in own.values()], np.int32),
        unlabelled_sign=0,
    )
    store = GraphStore(prover.symbols, memory_mb)
    for grounding in prover.ground(queries, Weights(), jobs=jobs):
        store.add(grounding)
    return store


def reference_loss(graph, signs, weights, function, learning):
    scores = graph.scores(weights, function, ALPHA)
    return naive_prover.loss(scores, signs, learning.loss, learning.margin)


def finite_differences(graph, signs, weights, function, learning):
    def loss_with(name, change):
        return reference_loss(graph, signs, weights | {name: weights[name] + change}, function, learning)

    return {name: (loss_with(name, 1e-5) - loss_with(name, -1e-5)) / 2e-5 for name in graph.features}


def assert_exact_gradient(case, graph, rng, function, learning, fold=True, restart=1.5):
    answers = list(graph.solutions)
    signs = {answer: rng.choice([1, -1, -1]) for answer in answers if rng.random() < 0.85}
    signs |= {answers[0]: 1, answers[-1]: -1}
    weights = {name: rng.randrange(20, 90) / 256 for name in graph.features}
    weights |= {RESTART: restart, TRUE_LOOP: 0.5}
    store = store_of(case, [signs], fold=fold)
    learner = Learner(store, Weights.of(weights, function), ALPHA, learning)
    assert learner.run_epoch() == pytest.approx(reference_loss(graph, signs, weights, function, learning))
    after = dict(learner.weights().items())
    slopes = {name: (weights[name] - after[name]) / learning.rate for name in graph.features}
    assert slopes == pytest.approx(finite_differences(graph, signs, weights, function, learning), abs=1e-4)
    assert (after[RESTART], after[TRUE_LOOP]) == (restart, 0.5)
    return store


# Has a cycle, dead ends, folded steps, valued features and a feature that two steps share.
WANDER = Case(
    """go(A,B) :- w(A,B), A != B, fine(B) {stop, at(A)}.
    go(A,C) :- w(A,B), go(B,C) {v#(B,V) : w#(A,B,V); at(A)}.
    fine(B) :- w(B,c) {at(B)}.""",
    {
        ("w", 2): [
            (tuple(pair), weight, ("db",))
            for pair, weight in {"aa": 1, "ab": 0.5, "bc": 2, "ca": 1, "cd": 1, "ac": 0.25, "cb": 1}.items()
        ]
    },
    "go",
    [("a", X)],
)


@pytest.mark.parametrize("squash", Squash)
@pytest.mark.parametrize(("loss", "margin"), [("normalized", 0), ("normalized", 1.5), ("posneg", 0)])
@pytest.mark.parametrize(("offset", "fold"), [(0, True), (0.625, True), (0, False)])
def test_the_gradient_of_each_edge_function(squash, loss, margin, offset, fold):
    function, learning = EdgeFunction(squash, 0, offset, 0.01), replace(PLAIN, loss=loss, margin=margin)
    store = assert_exact_gradient(WANDER, WANDER.graph(("a", X)), random.Random(1), function, learning, fold)
    assert store.largest[record.CYCLIC] and store.largest[record.VALUES]


@pytest.mark.parametrize("loss", ["normalized", "posneg"])
def test_the_gradient_where_the_restart_and_other_edges_have_no_strength(loss):
    case = replace(WANDER, rules=WANDER.rules + "\ngo(A,B) :- w(A,B), never. never :- w(d,_) {no#(-1)}.")
    learning, graph = replace(PLAIN, loss=loss), case.graph(("a", X))
    assert_exact_gradient(case, graph, random.Random(1), EdgeFunction(Squash.RELU), learning, restart=0.0)


def test_the_gradients_of_random_programs():
    tried = cyclic = 0
    for seed in range(260):
        case = random_case(seed, recursive=seed % 2)
        case = replace(case, queries=case.queries[:1])
        try:
            graph = case.graph(case.queries[0], max_states=120)
        except (Unbound, TooManyStates):
            continue
        if len(graph.solutions) > 1 and len(graph.features) < 25:
            function = EdgeFunction((Squash.EXP, Squash.SIGMOID, Squash.CLIPEXP, Squash.TANH1)[tried % 4])
            learning = replace(PLAIN, loss=("normalized", "posneg")[tried // 4 % 2], margin=tried % 3)
            store = assert_exact_gradient(case, graph, random.Random(seed), function, learning)
            tried, cyclic = tried + 1, cyclic + store.largest[record.CYCLIC]
    assert tried >= 20 and cyclic >= 3


def documents(count, noise=0.0):
    """A classifier, and each document's labels. A word's number says its class."""
    rng, classes, words, signs = random.Random(0), ["c0", "c1", "c2"], [], []
    for number in range(count):
        right = rng.randrange(3)
        words += [(f"d{number}", f"w{3 * n + right}") for n in rng.sample(range(5), 2)]
        right = rng.randrange(3) if rng.random() < noise else right
        signs.append({(f"d{number}", name): 1 if name == classes[right] else -1 for name in classes})
    rules = "p(D,C) :- class(C), fits(D,C) {go}. fits(D,C) :- {f(W,C) : word(D,W)}."
    queries = [(f"d{number}", X) for number in range(count)]
    return Case.of(rules, "p", queries, word=words, **{"class": [(name,) for name in classes]}), signs


@pytest.mark.parametrize("optimizer", ["sgd", "adagrad"])
@pytest.mark.parametrize(("l1", "l2", "batch"), [(0, 0, 1), (0, 0.05, 3), (0.02, 0, 64), (0.01, 0.02, 2)])
def test_updates_and_lazy_penalties_follow_a_plain_loop(optimizer, l1, l2, batch):
    case, signs = documents(7)
    learning = Learning(loss="posneg", optimizer=optimizer, rate=0.25, l1=l1, l2=l2, batch=batch, seed=5)
    references, rest = [case.graph(query) for query in case.queries], 0.125
    names = {name for graph in references for name in graph.features}
    weights = dict.fromkeys(names, rest) | {RESTART: 1, TRUE_LOOP: 1}
    squares, shuffler = dict.fromkeys(names, learning.damping), np.random.default_rng(5)
    learner = Learner(store_of(case, signs), Weights(EXP), ALPHA, learning, initial=rest)

    def update(name, slope, now):
        squares[name] += slope**2
        rate = learning.rate / (math.sqrt(squares[name]) if optimizer == "adagrad" else epoch**2)
        moved, missed = weights[name] - rest - rate * slope, rate * (now - penalised[name])
        weights[name] = rest + math.copysign(max(abs(moved) - missed * l1, 0) / (1 + 2 * missed * l2), moved)
        penalised[name] = now

    for epoch in (1, 2):
        order, penalised, total = shuffler.permutation(7), dict.fromkeys(names, 0), 0
        for first in range(0, 7, batch):
            examples = [
                (references[n], signs[n], weights, EXP, learning) for n in order[first : first + batch]
            ]
            total += sum(reference_loss(*example) for example in examples)
            for now, slopes in enumerate([finite_differences(*example) for example in examples], first + 1):
                for name, slope in slopes.items():
                    update(name, slope, now)
        for name in names:
            update(name, 0, 7)
        assert learner.run_epoch() == pytest.approx(total / 7, rel=1e-5), epoch
        assert dict(learner.weights().items()) == pytest.approx(weights, abs=1e-5)


def trained(jobs=1, memory_mb=1, epochs=3, **learning):
    case, signs = documents(300, noise=0.2)
    store = store_of(case, signs, memory_mb, jobs)
    learner = Learner(store, Weights(EXP), ALPHA, Learning(**learning), jobs=jobs)
    return [learner.run_epoch() for _ in range(epochs)], dict(learner.weights().items())


@pytest.mark.parametrize("memory_mb", [1, 0.01])
@pytest.mark.parametrize("optimizer", ["sgd", "adagrad"])
def test_one_seed_gives_the_same_bits_on_any_number_of_threads(optimizer, memory_mb):
    settings = {"memory_mb": memory_mb, "optimizer": optimizer, "l1": 1e-4, "batch": 7}
    alone = trained(1, **settings)
    assert trained(2, **settings) == alone == trained(4, **settings)
    assert alone[0][-1] < alone[0][0] and trained(1, seed=2, **settings) != alone


@pytest.mark.skipif("fork" not in multiprocessing.get_all_start_methods(), reason="needs fork")
def test_a_forked_process_trains_after_its_parent_has():
    expected = trained(2)
    with multiprocessing.get_context("fork").Pool(1) as pool:
        assert pool.apply_async(trained, (2,)).get(120) == expected


def test_fixed_features_and_unused_weights_stay_as_they_were():
    start = {("f", "w0", "c0"): 0.5, ("f", "w1", "c1"): 0.5, ("elsewhere", "a", "b", "c", "d"): 3.0}
    fixed = [("f", "w0", "c0"), ("f", "w2", "c2")]
    learner = Learner(store_of(*documents(60)), Weights.of(start, EXP), ALPHA, Learning(l2=0.01), fixed=fixed)
    learner.run_epoch()
    weights = dict(learner.weights().items())
    assert [weights[name] for name in fixed] == [0.5, 0] and weights["f", "w1", "c1"] != 0.5
    assert weights["elsewhere", "a", "b", "c", "d"] == 3 and weights[RESTART] == weights[TRUE_LOOP] == 1


@pytest.mark.parametrize(("floor", "revived"), [(0, False), (0.01, True)])
def test_only_a_floor_lets_a_dead_edge_come_back(floor, revived):
    case = Case.of("p(a) :- {good}. p(b) :- {bad}.", "p", [(X,)])
    start = Weights.of({("good",): -1.0}, EdgeFunction(Squash.RELU, 1, 0, floor))
    learner = Learner(store_of(case, [{("a",): 1, ("b",): -1}]), start, ALPHA, Learning())
    assert math.isfinite(learner.run_epoch())
    assert (dict(learner.weights().items())["good",] > -0.95) == revived


@pytest.mark.parametrize(
    ("squash", "rate", "why"),
    [
        (Squash.EXP, 300, "the loss rose from"),
        (Squash.RELU, 300, "the loss rose from"),
        (Squash.EXP, 1e39, "finite"),
    ],
)
def test_divergence_stops_training_with_a_reason(squash, rate, why):
    store, learning = store_of(*documents(100, noise=0.5)), Learning(optimizer="sgd", rate=rate, l2=0)
    learner = Learner(store, Weights(EdgeFunction.of_proppr(squash)), ALPHA, learning)
    with pytest.raises(TrainingError, match=f"training diverged in epoch 1: .*{why}.*Try a rate below"):
        learner.run_epoch()


@pytest.mark.parametrize("squash", Squash)
@pytest.mark.parametrize("loss", ["normalized", "posneg"])
@pytest.mark.parametrize("noise", [0, 1])
def test_healthy_training_runs_on(squash, loss, noise):
    start = Weights(EdgeFunction(squash, 0, 0.5, 0.01))
    learner = Learner(store_of(*documents(120, noise)), start, ALPHA, Learning(loss=loss, rate=0.03))
    losses = [learner.run_epoch() for _ in range(8)]
    assert losses[-1] < losses[0]


def test_penalties_that_undo_a_good_start_are_no_divergence():
    store = store_of(*documents(60))
    good = {("f", f"w{n}", f"c{c}"): 3.0 if n % 3 == c else -3.0 for n in range(15) for c in range(3)}
    learner = Learner(store, Weights.of(good, EXP), ALPHA, Learning(l2=1))
    losses = [learner.run_epoch() for _ in range(3)]
    assert losses[0] < 0.01 and losses[-1] > 0.9


def test_examples_that_were_always_hard_are_no_divergence():
    case, signs = documents(40)
    start = Weights.of({("f", "w0", "c0"): -9.0, ("f", "w1", "c1"): -9.0}, EdgeFunction(Squash.RELU))
    learner = Learner(store_of(case, signs, memory_mb=1e-6), start, ALPHA, Learning(rate=0.01))
    assert learner.run_epoch() > 3


def test_rules_that_prove_no_right_answer_cannot_be_trained():
    case, signs = documents(3)
    store = store_of(case, [dict.fromkeys(own, -1) for own in signs])
    with pytest.raises(TrainingError, match="prove none of the right answers"):
        Learner(store, Weights(), ALPHA, Learning())


@pytest.mark.parametrize("memory_mb", [1e-6, 0.003, 0.02])
def test_a_store_on_disk_gives_each_example_once_an_epoch(memory_mb):
    case, signs = documents(100)
    signs[::10] = [{}] * 10

    def records(store, rng):
        blocks = store.blocks(HAS_RIGHT, rng)
        return [w[s : s + record.size(w[s:])].tolist() for w, starts in blocks for s in starts]

    rng, held, spilled = np.random.default_rng(0), store_of(case, signs), store_of(case, signs, memory_mb)
    expected, first, second = records(held, rng), records(spilled, rng), records(spilled, rng)
    assert spilled.on_disk and not held.on_disk and len(expected) == 90
    assert first != second and sorted(first) == sorted(second) == sorted(expected)


def test_a_store_fills_its_whole_budget_before_it_spills(monkeypatch):
    def words(store):
        ((held, starts),) = store.blocks(HAS_RIGHT, np.random.default_rng(0))
        return held[: starts.max()].tolist()

    expected = words(store_of(*documents(100)))
    monkeypatch.setattr("proppr_parse.engine.graphs._FIRST_WORDS", 500)
    grown = store_of(*documents(100))
    assert not grown.on_disk and words(grown) == expected


def test_a_store_that_cannot_spill_says_where(monkeypatch, tmp_path):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    with pytest.raises(InputError, match=r"absent: cannot keep the graphs .* set TMPDIR"):
        store_of(*documents(10), memory_mb=1e-6)


def test_each_kernel_has_one_signature_however_it_is_called():
    case, signs = documents(5)
    prover = case.prover(alpha=np.float32(0.25), max_edges=1e5)
    args = np.asfortranarray(encode_rows(prover, [next(iter(own)) for own in signs], 2).astype(np.int64))
    args.flags.writeable = False
    store = GraphStore(prover.symbols, 1)
    start = Weights(EdgeFunction(Squash.EXP, 0, 1, 0))
    for grounding in prover.ground(prover.queries("p", (None, 0), args, args), start):
        store.add(grounding)
    learning = Learning(rate=1, l2=0, l1=np.float32(0), clip=5, margin=1, batch=np.int32(2))
    learner = Learner(store, start, np.float32(0.25), learning, initial=0, jobs=np.int16(2))
    learner.run_epoch()
    store.numbers_of(np.arange(6, dtype=np.uint64)[::2])
    for other in (case, WANDER, Case.of("p.", "p", [()])):
        assert other.answers(other.prover(), learner.weights())[0][0]
    kernels = [pagerank.prove, descent.descend, descent.settle_penalties, graphs._look_up]
    kernels += [graphs._number_features, hashing._hash_rows, hashing._insert]
    assert [len(kernel.signatures) for kernel in kernels] == [1] * len(kernels)
