"""Each kernel against a plain, slow statement of what it computes."""

from itertools import pairwise, product

import numpy as np
import pytest
from hypothesis import example, given, settings
from hypothesis import strategies as st
from reference.plain_candidates import PlainCandidates

from proppr_parse.text import chain
from proppr_parse.text.candidates import Candidates
from proppr_parse.text.hashing import KeyIndex, code_points, feature_keys, span_keys
from proppr_parse.text.lattice import Lattice, best_spans, span_marginals
from proppr_parse.text.templates import Templates
from proppr_parse.text.weights import sum_rows


@pytest.fixture(params=range(5))
def random(request):
    return np.random.default_rng(request.param)


def plain_hash(key, values):
    for value in values:
        key += int(value) + 1
        for _ in range(2):
            key = key * 0x9E3779B97F4A7C15 % 2**64
            key ^= key >> 32
    return key - 2**64 * (key >= 2**63)


def test_keys_are_plain_integer_arithmetic():
    keys = span_keys(code_points("a猫😂"), np.array([0, 1]), np.array([3, 2]))
    assert keys.tolist() == [plain_hash(0, map(ord, "a猫😂")), plain_hash(0, [ord("猫")])]
    features = feature_keys([(np.array([-5]),), (np.array([True]), np.array([7.0]))])
    assert features.tolist() == [[plain_hash(1 << 40, [-5]) >> 32, plain_hash(2 << 40, [1, 7]) >> 32]]


def test_templates(random):
    items, places = random.integers(1, 8, (151, 2)), random.integers(-9, 9, (9, 3))
    templates = Templates(["a", "a[-2] at a[+1]", "z[at] y[at-1] x[at+1]"], ["a", "at"], ["x", "y", "z"])
    a, at = items[:-1].T
    expected = [
        (a,),
        (np.roll(items[:, 0], 2)[:-1], at, items[1:, 0]),
        (places[at, 2], places[at - 1, 1], places[at + 1, 0]),
    ]
    assert templates.keys(items, 150, places).tolist() == feature_keys(expected).tolist()


@pytest.mark.parametrize("size", [0, 1, 300])
@pytest.mark.parametrize(("step", "dtype"), [(1, np.int32), (1, np.int64), (1 << 31, np.int64)])
def test_key_index(random, size, step, dtype):
    keys, wanted = (random.integers(-200, 200, size) * step).tolist(), range(-200 * step, 200 * step, step)
    expected = [keys.index(key) if key in keys else -1 for key in wanted]
    assert KeyIndex(np.array(keys, dtype)).find(np.array(wanted, dtype)).tolist() == expected


@pytest.mark.parametrize("labels", [1, 3])
def test_sum_rows(random, labels):
    values, rows = random.random((6, labels), np.float32), random.integers(-1, 6, (9, 4), np.int32)
    expected = [values[named[named >= 0]].sum(axis=0) for named in rows]
    np.testing.assert_allclose(sum_rows(values, rows), expected, rtol=1e-5)


def test_lattice(random):
    runs = [(2, 8), (10, 11), (13, 17)]
    spans = [
        (start, end)
        for first, stop in runs
        for start in range(first, stop)
        for end in range(start + 1, stop + 1)
        if end == start + 1 or random.random() < 0.6
    ]
    starts, ends = (np.array(column) for column in zip(*spans, strict=True))
    lattice = Lattice(starts, ends, np.searchsorted(starts, [2, 10, 13, 17]))
    scores = random.normal(size=len(spans))

    def paths(start, stop):
        if start == stop:
            return [[]]
        return [[span, *rest] for span in np.flatnonzero(starts == start) for rest in paths(ends[span], stop)]

    best, marginals = [], np.zeros(len(spans))
    for run in runs:
        weights = np.exp([scores[path].sum() for path in paths(*run)])
        best += paths(*run)[weights.argmax()]
        for path, weight in zip(paths(*run), weights, strict=True):
            marginals[path] += weight / weights.sum()
    assert np.flatnonzero(best_spans(lattice, scores)).tolist() == best
    np.testing.assert_allclose(span_marginals(lattice, scores), marginals)


def path_chances(scores, transitions):
    paths = list(product(range(scores.shape[1]), repeat=len(scores)))
    totals = [
        scores[range(len(path)), path].sum() + sum(transitions[pair] for pair in pairwise(path))
        for path in paths
    ]
    return dict(zip(paths, np.exp(totals) / np.exp(totals).sum(), strict=True))


def test_best_labels(random):
    scores, transitions = random.normal(size=(8, 3)), random.normal(size=(3, 3)).astype(np.float32)
    firsts = np.array([0, 4, 5, 8])
    chances = [path_chances(scores[first:stop], transitions) for first, stop in pairwise(firsts)]
    expected = [label for chance in chances for label in max(chance, key=chance.get)]
    assert chain.best_labels(scores, transitions, firsts).tolist() == expected


def test_training_is_adagrad_on_the_exact_gradient(random):
    rows, gold = random.integers(0, 5, (7, 2), np.int32), random.integers(0, 3, 7)
    priors, firsts = random.random((7, 3), np.float32), np.array([0, 4, 5, 7])
    weights, transitions = np.zeros((2, rows.max() + 1, 3)), np.zeros((2, 3, 3))

    def descend(table, cell, error):
        table[1][cell] += error**2
        table[0][cell] -= chain._RATE * error / (np.sqrt(table[1][cell]) + chain._DAMPING)

    order = np.random.default_rng(9)
    for sequence in np.concatenate([order.permutation(3) for _ in range(chain._EPOCHS)]):
        items = np.arange(firsts[sequence], firsts[sequence + 1])
        chances = path_chances(priors[items] + weights[0][rows[items]].sum(axis=1), transitions[0])
        chances[tuple(gold[items])] -= 1
        errors, transition_errors = np.zeros((7, 3)), np.zeros((3, 3))
        for path, error in chances.items():
            errors[items, path] += error
            np.add.at(transition_errors, (list(path[:-1]), list(path[1:])), error)
        for item, label in np.argwhere(abs(errors) >= chain._SMALLEST_ERROR):
            for row in rows[item]:
                descend(weights, (row, label), errors[item, label])
        descend(transitions, ..., transition_errors)

    learned = chain.train_chain(rows, priors, gold, firsts, seed=9)
    np.testing.assert_allclose(learned[0], weights[0], atol=1e-5)
    np.testing.assert_allclose(learned[1], transitions[0], atol=1e-5)


@given(
    st.lists(
        st.text("09_t第年万一中华人民共和国大学生恤哈哈電𠀀", min_size=1, max_size=24), min_size=1, max_size=5
    )
)
@example(["中华人民共和国大学生", "第0万t恤9年"])
@settings(deadline=None)
def test_candidates_and_their_features(runs):
    found, expected = Candidates(runs), PlainCandidates(runs)
    for own, plain in zip(
        found.lattice + found.features(), expected.lattice + expected.features(), strict=True
    ):
        np.testing.assert_array_equal(own, plain)
    np.testing.assert_array_equal(found.prior_scores(), expected.prior_scores())
