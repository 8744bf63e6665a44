"""The options and the progress display of every command that trains a parser."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from proppr_parse.support import files
from proppr_parse.support.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.parser.training import Progress, Watcher

log = logging.getLogger(__name__)

Rules = Annotated[str, Argument(metavar="RULES", help="A rule file of yours, or one like rules/full.ppr.")]
Train = Annotated[
    list[str] | None, Option("--train", metavar="FILE", help="Trees to learn from; may be repeated.")
]
Dev = Annotated[str | None, Option(metavar="FILE", help="Trees that choose the best epoch.")]
Config = Annotated[str | None, Option(metavar="YAML", help="Settings, in place of those beside the rules.")]
Facts = Annotated[
    list[str] | None, Option(metavar="FILE", help="A lexicon for the rules to read; may be repeated.")
]
Seed = Annotated[int | None, Option(help="Decides the order of the examples.")]
Set = Annotated[
    list[str] | None, Option("--set", metavar="NAME=VALUE", help="Any other setting; may be repeated.")
]
Jobs = Annotated[int | None, Option(min=1, help="Threads. [default: all cores]")]
Encoding = Annotated[str | None, Option(help="The encoding of the files, if not detected.")]
Json = Annotated[bool, Option("--json", help="Print the outcome as one JSON object.")]


def flags(assignments: list[str] | None, **named: object) -> dict[str, object]:
    """The settings given by `--set`, and then by options of their own."""
    given: dict[str, object] = {}
    for text in assignments or ():
        name, equals, value = text.partition("=")
        if not equals:
            raise InputError(f"--set takes NAME=VALUE, such as rate=0.01, not {text!r}")
        given[name.strip()] = value.strip()
    return given | {name: value for name, value in named.items() if value is not None}


def refuse_to_replace(what: str, output: str, inputs: list[str | None]) -> None:
    files.refuse_to_replace(output, inputs, what=what)


@contextmanager
def progress(epochs: bool = True) -> Iterator[Watcher]:
    """A bar on a terminal and, with `epochs`, everywhere a line for each scored epoch."""
    from rich.console import Console
    from rich.markup import escape
    from rich.progress import Progress as Bars

    console, training_log = Console(stderr=True), logging.getLogger("proppr_parse.parser.training")
    with Bars(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task("Reading", total=None)

        def watch(step: Progress) -> None:
            bars.update(bar, description=escape(step.task), completed=step.done, total=step.total or None)
            if epochs and step.loss is not None:
                measure = "dev label accuracy" if step.task == "relation" else "dev UAS"
                score = "" if step.score is None else f"  {measure} {step.score:.2f}"
                log.info(f"{step.task}: epoch {step.done}/{step.total}  loss {step.loss:.4f}{score}")

        level = training_log.level
        training_log.setLevel(level if epochs else logging.WARNING)
        try:
            yield watch
        finally:
            training_log.setLevel(level)
