"""The options, progress display and signals of every command that runs over a corpus."""

from __future__ import annotations

import logging
import signal
import sys
import threading
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

from typer import Argument, Option

from proppr_parse.batch import SHARD_SIZE
from proppr_parse.support.files import discard_pending_output

if TYPE_CHECKING:
    from proppr_parse.batch.job import Job
    from proppr_parse.batch.runner import RunProgress, RunWatcher

log = logging.getLogger(__name__)

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE...]", help="Files, folders or quoted globs. [default: standard input]"),
]
Output = Annotated[
    str,
    Option("--output", "-o", metavar="FILE", help="- is standard output. DIR/ gets shards, and can resume."),
]
Jobs = Annotated[int | None, Option("--jobs", min=1, help="Processes. [default: all cores]")]
Cluster = Annotated[
    str | None, Option("--cluster", metavar="ADDRESS", help="A Dask scheduler whose workers do the work.")
]
Rejects = Annotated[
    str | None, Option("--rejects", metavar="FILE", help="Set bad records aside here, and go on.")
]
ShardSize = Annotated[int, Option("--shard-size", min=1, metavar="N", help="Records in each shard.")]

_SECONDS_BETWEEN_LINES = 30


def run_batch(
    job: Job[Any],
    files: Sequence[str] | None,
    output: str = "-",
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    rejects: str | None = None,
    shard_size: int = SHARD_SIZE,
    protected: Sequence[str | None] = (),
) -> None:
    """`run_job` for a command. `protected` names other files that were read, such as the model."""
    from proppr_parse.batch.runner import run_job

    if not files and sys.stdin.isatty():
        log.warning("Type one post a line, and end with Ctrl-D.")
        jobs = 1  # the model then loads while the user types
    if cluster is not None:
        # Dask and its event loop log a lost connection in tracebacks, which we report in a line.
        # They write to standard error only if the root logger has no handler when Dask is imported.
        logging.basicConfig(handlers=[logging.NullHandler()])
    with _ending_on_signals(), _progress(output) as watcher:
        run_job(
            job,
            files or ["-"],
            output,
            jobs=jobs,
            cluster=cluster,
            rejects=rejects,
            shard_size=shard_size,
            protected=protected,
            watcher=watcher,
        )


@contextmanager
def _ending_on_signals() -> Iterator[None]:
    """A request to terminate tidies up as Ctrl-C does."""

    def end(number: int, _frame: object) -> None:
        sys.exit(128 + number)

    numbers = [getattr(signal, name) for name in ("SIGTERM", "SIGHUP") if hasattr(signal, name)]
    in_main_thread = threading.current_thread() is threading.main_thread()
    heeded = [number for number in numbers if in_main_thread and signal.getsignal(number) == signal.SIG_DFL]
    for number in heeded:
        signal.signal(number, end)
    try:
        yield
    except (KeyboardInterrupt, SystemExit):
        discard_pending_output()
        raise
    finally:
        for number in heeded:
            signal.signal(number, signal.SIG_DFL)


@contextmanager
def _progress(output: str) -> Iterator[RunWatcher]:
    """A live line on a terminal that the output does not share, and elsewhere a line now and then."""
    if sys.stderr.isatty() and not (output == "-" and sys.stdout.isatty()):
        from rich.console import Console
        from rich.progress import Progress as Bars
        from rich.progress import SpinnerColumn, TimeElapsedColumn

        columns = SpinnerColumn(), TimeElapsedColumn(), "{task.description}"
        with Bars(*columns, console=Console(stderr=True), transient=True, redirect_stdout=False) as bars:
            bar = bars.add_task("", total=None, visible=False)
            yield lambda progress: bars.update(bar, description=str(progress), visible=True)
        return
    shown = time.monotonic()

    def watch(progress: RunProgress) -> None:
        nonlocal shown
        if time.monotonic() - shown >= _SECONDS_BETWEEN_LINES:
            shown = time.monotonic()
            log.info("%s", progress)

    yield watch
