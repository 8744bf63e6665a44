import numpy as np
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.encoders.windows import MOST_WORDS, cut_windows, join_windows


@given(st.lists(st.integers(1, 4), min_size=1, max_size=60), st.integers(16, 40))
def test_windows_fit_and_let_each_word_reach_its_neighbours_and_the_root(subwords, room):
    windows = cut_windows(subwords, room)
    assert all(sum(subwords[window.start : window.stop]) <= room for window in windows)
    # Each score is the number of its head, so one that lands in a wrong column shows.
    scores = [np.tile([0, *(word + 1 for word in window)], (len(window), 1)) for window in windows]
    joined = join_windows(windows, scores)
    for word, row in enumerate(joined, 1):
        for head in {0, word - 1, min(word + 1, len(subwords))}:
            assert row[head] == head


def test_a_sentence_that_fits_is_one_window():
    assert cut_windows([2] * 10, 20) == [range(10)]


def test_windows_have_a_limit_in_words_too():
    assert max(map(len, cut_windows([1] * 400, 500))) == MOST_WORDS
