"""`proppr-parse train` and `proppr-parse init`."""

from __future__ import annotations

import json
import logging
import shlex
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from proppr_parse import resources
from proppr_parse.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.parser.training import Progress, Watcher

log = logging.getLogger(__name__)


def train(
    rules: Annotated[
        str, typer.Argument(metavar="RULES", help="A rule file of yours, or one like rules/full.ppr.")
    ],
    train_files: Annotated[
        list[str] | None,
        typer.Option("--train", metavar="FILE", help="Trees to learn from; may be repeated."),
    ] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Trees that choose the best epoch.")] = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="MODEL", help="[default: NAME.model for NAME.ppr]")
    ] = None,
    config: Annotated[
        str | None, typer.Option(metavar="YAML", help="Settings, in place of those beside the rules.")
    ] = None,
    facts: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="A lexicon for the rules to read; may be repeated."),
    ] = None,
    squash: Annotated[str | None, typer.Option(help="The edge function: relu, tanh, exp, ...")] = None,
    prover: Annotated[str | None, typer.Option(help="auto, exact or push.")] = None,
    loss: Annotated[str | None, typer.Option(help="normalized, or the paper's posneg.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the trees.")] = None,
    seed: Annotated[int | None, typer.Option(help="Decides the order of the examples.")] = None,
    other: Annotated[
        list[str] | None,
        typer.Option("--set", metavar="NAME=VALUE", help="Any other setting; may be repeated."),
    ] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Threads. [default: all cores]")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the files, if not detected.")] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print the outcome as one JSON object.")] = False,
) -> None:
    """Learn the weights of a rule file from a treebank, and save the model."""
    from proppr_parse.files import check_writable
    from proppr_parse.parser.training import train_model

    started = time.perf_counter()
    output = output or f"{Path(rules).stem}.model"
    check_writable(output)
    _refuse_to_replace(output, [rules, dev, config, *(train_files or ()), *(facts or ())])
    named = {"squash": squash, "prover": prover, "loss": loss, "epochs": epochs, "seed": seed, "facts": facts}
    flags = {
        **dict(map(_setting, other or ())),
        **{name: value for name, value in named.items() if value is not None},
    }
    with _progress() as watcher:
        model = train_model(
            rules,
            train_files or (),
            dev,
            config=config,
            flags=flags,
            encoding=encoding,
            jobs=jobs,
            watcher=watcher,
        )
    model.save(output)

    epoch, score = model.training["edge"]["epoch"], model.training["edge"]["dev"]
    seconds = time.perf_counter() - started
    if as_json:
        print(json.dumps({"model": output, "epoch": epoch, "dev_uas": score, "seconds": round(seconds, 1)}))
    elif output != "-":
        scored = "" if score is None else f", with dev UAS {score:.2f}"
        log.info(f"Kept epoch {epoch}{scored}; {seconds:.1f} s in all")
        print(f"Saved {output}. To parse with it:\n  proppr-parse parse -m {shlex.quote(output)} FILE")


def init(
    folder: Annotated[str, typer.Argument(metavar="[DIR]", help="Gets a folder named rules.")] = ".",
) -> None:
    """Copy the shipped rules into DIR/rules, to edit. Files that are there already are kept."""
    from proppr_parse.files import atomic_output

    target = Path(folder, "rules")
    shipped = (file for pattern in ("*.ppr", "*.yaml", "*.tsv*") for file in resources.RULES.rglob(pattern))
    for source in sorted(shipped):
        copy = target / source.relative_to(resources.RULES)
        if copy.exists():
            log.warning("Kept your %s", copy)
            continue
        try:
            copy.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise InputError(f"cannot make this folder: {error.strerror}", copy.parent) from None
        with atomic_output(copy, binary=True) as stream:
            stream.write(source.read_bytes())
    print(f"The rules are in {target}. Edit them, then run:")
    print(f"  proppr-parse train {shlex.quote(str(target / 'full.ppr'))}")


def _setting(text: str) -> tuple[str, object]:
    name, equals, value = text.partition("=")
    if not equals:
        raise InputError(f"--set takes NAME=VALUE, such as rate=0.01, not {text!r}")
    return name.strip(), value.strip()


def _refuse_to_replace(output: str, inputs: list[str | None]) -> None:
    for path in filter(None, inputs):
        if Path(path).is_file() and Path(output).is_file() and Path(path).samefile(output):
            raise InputError("the model would replace this input; give -o another name", path)


@contextmanager
def _progress() -> Iterator[Watcher]:
    """A bar on a terminal, and everywhere a line for each scored epoch."""
    from rich.console import Console
    from rich.progress import Progress as Bars

    console = Console(stderr=True)
    with Bars(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task("Reading", total=None)

        def watch(progress: Progress) -> None:
            bars.update(bar, description=progress.task, completed=progress.done, total=progress.total)
            if progress.loss is not None:
                measure = "dev label accuracy" if progress.task == "relation" else "dev UAS"
                score = "" if progress.score is None else f"  {measure} {progress.score:.2f}"
                epoch = f"epoch {progress.done}/{progress.total}"
                log.info(f"{progress.task}: {epoch}  loss {progress.loss:.4f}{score}")

        yield watch
