from itertools import permutations
from statistics import fmean

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.engine.metrics import query_metrics


def plain_metrics(signs, right, wrong):
    """For one order of the answers found. A right answer that was not found beats nothing."""
    ranks = [rank for rank, sign in enumerate(signs, 1) if sign > 0]
    rivals = wrong + signs.count(0)
    beaten = [1 - (rank - nth) / rivals if rivals else 1 for nth, rank in enumerate(ranks, 1)]
    precisions = [nth / rank for nth, rank in enumerate(ranks, 1)]
    return 1 / ranks[0] if ranks else 0, sum(precisions) / right, sum(beaten) / right, ranks[:1] == [1]


answers = st.lists(st.tuples(st.sampled_from([0.1, 0.2, 0.7]), st.sampled_from([1, 0, -1])), max_size=5)


@given(st.lists(st.tuples(answers, st.integers(0, 2), st.integers(0, 2)), min_size=1, max_size=3))
def test_metrics_are_the_mean_over_all_orders_of_the_ties(queries):
    found = [answer for answers, _, _ in queries for answer in answers]
    right = [missed + sum(sign > 0 for _, sign in answers) for answers, missed, _ in queries]
    wrong = [missed + sum(sign < 0 for _, sign in answers) for answers, _, missed in queries]
    starts = np.cumsum([0, *(len(answers) for answers, _, _ in queries)])
    scores, signs = np.array(found, float).reshape(-1, 2).T.copy()
    rows = query_metrics(starts, scores, signs, np.array(right), np.array(wrong))
    for row, (answers, _, _), rights, wrongs in zip(rows, queries, right, wrong, strict=True):
        if not rights:
            assert not row.any()
            continue
        orders = (sorted(order, key=lambda answer: -answer[0]) for order in permutations(answers))
        each = [plain_metrics([sign for _, sign in order], rights, wrongs) for order in orders]
        assert row.tolist() == pytest.approx([*map(fmean, zip(*each, strict=True)), 1, int(not answers)])


def test_map_of_a_tie_is_the_mean_of_its_orders_and_not_the_worst():
    one = np.array([1])
    (row,) = query_metrics(np.array([0, 2]), np.array([0.5, 0.5]), np.array([1, -1]), one, one)
    assert row[1] == 0.75
