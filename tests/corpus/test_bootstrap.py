import numpy as np
import pytest
from scipy import stats

from proppr_parse.trees.bootstrap import interval, paired_difference


@pytest.fixture(scope="module")
def counts():
    random = np.random.default_rng(5)
    tokens = random.integers(3, 30, 200)
    return random.binomial(tokens, 0.7), random.binomial(tokens, 0.72), tokens


def scipy_interval(right, tokens):
    def score(right, tokens, axis):
        return 100 * right.sum(axis) / tokens.sum(axis)

    found = stats.bootstrap((right, tokens), score, paired=True, method="percentile", random_state=3)
    return pytest.approx(tuple(found.confidence_interval), abs=0.12)


def test_intervals_agree_with_scipy(counts):
    first, second, tokens = counts
    assert interval(first, tokens) == scipy_interval(first, tokens)
    difference = paired_difference(first, second, tokens)
    assert (difference.low, difference.high) == scipy_interval(second - first, tokens)
    assert difference.points == pytest.approx(100 * (second.sum() - first.sum()) / tokens.sum())


def test_pairing_finds_a_small_steady_gain_that_separate_intervals_hide(counts):
    first, _, tokens = counts
    second = np.minimum(first + (np.arange(200) % 10 == 0), tokens)
    assert interval(second, tokens)[0] < interval(first, tokens)[1]
    gain, loss = paired_difference(first, second, tokens), paired_difference(second, first, tokens)
    assert gain.low > 0 and 0 < gain.p_value < 0.001
    assert loss == pytest.approx((-gain.points, -gain.high, -gain.low, gain.p_value))


def test_a_system_does_not_differ_from_itself(counts):
    first, _, tokens = counts
    assert paired_difference(first, first, tokens) == (0, 0, 0, 1)


def test_the_seed_decides_the_sample(counts):
    first, _, tokens = counts
    assert interval(first, tokens, seed=2) == interval(first, tokens, seed=2) != interval(first, tokens)


def test_empty_sentences_are_left_out():
    assert interval([0, 3], [0, 4]) == (75, 75)
    with pytest.raises(ValueError, match="no tokens"):
        interval([], [])
    with pytest.raises(ValueError, match="for each sentence"):
        interval([1], [2, 3])
