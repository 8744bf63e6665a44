"""The `proppr-parse` command: its subcommands, its notices and its exit statuses."""

from __future__ import annotations

import atexit
import errno
import gc
import io
import logging
import os
import sys
from typing import Annotated

import typer

from proppr_parse import __version__
from proppr_parse.cli import (
    ablate,
    check,
    compare,
    crossval,
    data,
    engine,
    evaluate,
    explain,
    features,
    gfl,
    lexicon,
    opinions,
    parse,
    query,
    sentiment,
    studio,
    train,
)
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import DISK_FULL, discard_pending_output

app = typer.Typer(
    add_completion=False,
    no_args_is_help=True,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
    context_settings={"help_option_names": ["-h", "--help"]},
)
app.command("train")(train.train)
app.command("parse")(parse.parse)
app.command()(query.query)
app.command("init")(train.init)
app.command("eval")(evaluate.evaluate)
app.command()(check.check)
app.command()(compare.compare)
app.command()(ablate.ablate)
app.command()(crossval.crossval)
app.command()(features.features)
app.command()(lexicon.lexicon)
app.command()(gfl.gfl)
app.command()(explain.explain)
app.command()(studio.studio)
app.add_typer(data.app, name="data")
app.add_typer(engine.app, name="engine")
app.add_typer(opinions.app, name="opinions")
app.add_typer(sentiment.app, name="sentiment")


def _show_version(asked: bool) -> None:
    if asked:
        print(f"proppr-parse {__version__}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", help="Show the version.", callback=_show_version, is_eager=True)
    ] = False,
    predicates: Annotated[
        list[str] | None, typer.Option(metavar="FILE.py", help="Run this file first, to register predicates.")
    ] = None,
) -> None:
    """A dependency parser for Chinese Weibo text that you program with rules."""
    for path in predicates or ():
        from proppr_parse.parser.registry import run_file

        run_file(path)


class _Notices(logging.Handler):
    """Writes to whatever `sys.stderr` is at the time, since a progress bar replaces it while it shows."""

    def __init__(self) -> None:
        super().__init__()
        self._warnings: set[str] = set()

    def emit(self, record: logging.LogRecord) -> None:
        message = record.getMessage()
        if message not in self._warnings:
            print(message, file=sys.stderr, flush=True)
        if record.levelno >= logging.WARNING:
            self._warnings.add(message)


def main() -> None:
    # No matrix here is large enough for BLAS, whose idle threads would only slow start-up.
    os.environ.setdefault("OPENBLAS_NUM_THREADS", "1")
    # Searching Numba's many lasting objects for garbage, on the way in and out, slows a short run by a fifth.
    gc.set_threshold(200_000)
    atexit.register(gc.freeze)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="backslashreplace")
    log = logging.getLogger("proppr_parse")
    log.handlers, log.propagate = [_Notices()], False
    log.setLevel(logging.INFO)
    try:
        try:
            app(prog_name="proppr-parse")
        finally:
            if sys.stdout:
                sys.stdout.flush()
    except InputError as error:
        print(error, file=sys.stderr)
        sys.exit(2)
    except MemoryError:
        print("memory ran out", file=sys.stderr)
        sys.exit(2)
    except OSError as error:
        if error.filename is None and error.errno in (errno.EPIPE, *DISK_FULL):
            discard_pending_output()
            if error.errno == errno.EPIPE:
                sys.exit(1)
            print(f"cannot write the output: {error.strerror}", file=sys.stderr)
            sys.exit(2)
        if error.filename is None:
            raise
        print(f"{error.filename}: cannot read or write: {error.strerror}", file=sys.stderr)
        sys.exit(2)
