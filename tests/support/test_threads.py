import threading
from itertools import count, islice

import pytest

from proppr_parse.support.threads import ordered_map


@pytest.mark.parametrize("threads", [1, 2, 5])
@pytest.mark.parametrize("size", [0, 1, 40])
def test_results_are_those_of_map(threads, size):
    assert list(ordered_map(str, range(size), threads)) == list(map(str, range(size)))


def test_a_task_that_ends_late_keeps_its_place():
    second_done = threading.Event()

    def work(task):
        return second_done.wait(60) if task == 0 else second_done.set()

    assert list(ordered_map(work, [0, 1], 2)) == [True, None]


@pytest.mark.parametrize("threads", [1, 3])
def test_tasks_are_taken_only_a_little_ahead_and_no_thread_outlives_the_map(threads):
    tasks, before = count(), set(threading.enumerate())
    results = ordered_map(abs, tasks, threads)
    assert list(islice(results, 5)) == [0, 1, 2, 3, 4]
    results.close()
    assert next(tasks) <= 5 + 2 * threads and set(threading.enumerate()) <= before


@pytest.mark.parametrize("threads", [1, 3])
def test_an_error_comes_after_the_results_before_it(threads):
    results = ordered_map(int, ["1", "2", "x", "4"], threads)
    assert [next(results), next(results)] == [1, 2]
    with pytest.raises(ValueError, match="'x'"):
        next(results)
