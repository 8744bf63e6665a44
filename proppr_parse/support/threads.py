"""Work spread over threads. Kernels release the GIL, and threads, unlike Numba's pools, survive a fork."""

from __future__ import annotations

from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from typing import TypeVar

from proppr_parse.support.checks import require

Task = TypeVar("Task")
Result = TypeVar("Result")


def thread_count(jobs: int | None) -> int:
    """`jobs`, or else the number of cores that this process may use, within a container's quota."""
    if jobs is None:
        from joblib import cpu_count  # slow to import

        return int(cpu_count())
    require("jobs", jobs, jobs > 0, "above 0")
    return jobs


def ordered_map(
    function: Callable[[Task], Result],
    tasks: Iterable[Task],
    threads: int,
    stop: Callable[[], None] | None = None,
) -> Iterator[Result]:
    """Like `map`. Only a few results are held at once, however slowly they are taken.

    However the map ends, `stop` is called to cut short the tasks under way, before they are waited for.
    """
    if threads == 1 and stop is None:
        yield from map(function, tasks)
        return
    pool = ThreadPoolExecutor(threads)
    running: deque[Future[Result]] = deque()
    try:
        for task in tasks:
            running.append(pool.submit(function, task))
            if len(running) > 2 * threads:
                yield running.popleft().result()
        while running:
            yield running.popleft().result()
    finally:
        if stop:
            stop()
        pool.shutdown(cancel_futures=True)
