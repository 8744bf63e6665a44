from itertools import product

import numpy as np
import pytest

from proppr_parse.trees.arcs import is_projective
from proppr_parse.trees.marginals import tree_marginals


def is_tree(heads):
    above = list(range(1, len(heads) + 1))
    for _ in heads:
        above = [word and heads[word - 1] for word in above]
    return heads.count(0) == 1 and not any(above)


def by_enumeration(scores):
    words, totals = np.arange(len(scores)), np.zeros_like(scores)
    for heads in map(list, product(range(len(scores) + 1), repeat=len(scores))):
        if is_tree(heads) and is_projective(heads):
            totals[words, heads] += np.exp(scores[words, heads].sum())
    return totals / totals[0].sum()


@pytest.mark.parametrize("longest", [1, 2, 5])
@pytest.mark.parametrize("words", [1, 2, 3, 5])
def test_marginals_equal_the_sum_over_all_trees(words, longest):
    scores = np.random.default_rng(words).normal(0, 2, (words, words + 1))
    lengths = abs(np.arange(words) - np.arange(words)[:, None])
    scores[:, 1:][(lengths == 0) | (lengths > longest)] = -np.inf
    np.testing.assert_allclose(tree_marginals(scores), by_enumeration(scores), atol=1e-12)


def test_large_scores_do_not_overflow():
    scores = np.random.default_rng(0).normal(0, 500, (60, 61))
    np.testing.assert_allclose(tree_marginals(scores).sum(1), 1)
