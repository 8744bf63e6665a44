"""The options, progress display and signals of every command that runs over a corpus."""

from __future__ import annotations

import logging
import re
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
from proppr_parse.support.os_names import as_text

if TYPE_CHECKING:
    from proppr_parse.batch.job import Job
    from proppr_parse.batch.runner import RunProgress, RunWatcher
    from proppr_parse.corpus.posts import Reading
    from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)

Files = Annotated[
    list[str] | None,
    Argument(metavar="[FILE...]", help="Files, folders or quoted globs. [default: standard input]"),
]
Output = Annotated[
    str,
    Option(
        "--output", "-o", metavar="FILE", help="Written by its extension. DIR/ gets shards, and can resume."
    ),
]
Format = Annotated[
    str | None, Option("--format", help="jsonl, csv, tsv, xlsx or parquet. [default: by the extension of -o]")
]
Input = Annotated[
    str | None,
    Option(
        "--input", help="text, tokens, conll, jsonl, json, csv, tsv, xlsx or parquet. [default: by extension]"
    ),
]
Encoding = Annotated[str | None, Option("--encoding", help="The encoding of the input, if not detected.")]
TextField = Annotated[str | None, Option("--text-field", help="The field or column that holds the post.")]
IdField = Annotated[str | None, Option("--id-field", help="The field or column that holds its id.")]
Html = Annotated[bool, Option("--html", help="The posts are HTML: drop tags, and keep emoticons.")]
Keep = Annotated[
    list[str] | None, Option("--keep", metavar="FIELD,...", help="Fields to carry to the output, or all.")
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


def reading(
    kind: str | None = None,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    html: bool = False,
    keep: Sequence[str] | None = None,
    trees: bool = False,
) -> Reading:
    """What the options of these names ask for."""
    from proppr_parse.corpus.posts import Reading

    names = (name.strip() for given in keep or () for name in re.split("[,，]", as_text(given)))
    fields = text_field and as_text(text_field), id_field and as_text(id_field)
    return Reading(kind, encoding, *fields, html, tuple(filter(None, names)), trees)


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
) -> Tally:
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
        return run_job(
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
