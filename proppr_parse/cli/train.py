"""`proppr-parse train` and `proppr-parse init`."""

from __future__ import annotations

import json
import logging
import shlex
import time
from pathlib import Path
from typing import Annotated

import typer

from proppr_parse.cli import training_options as options
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)


def train(
    rules: options.Rules,
    train_files: options.Train = None,
    silver: Annotated[
        list[str] | None,
        typer.Option(metavar="FILE", help="Machine-parsed trees to learn from first; may be repeated."),
    ] = None,
    dev: options.Dev = None,
    output: Annotated[
        str | None, typer.Option("--output", "-o", metavar="MODEL", help="[default: NAME.model for NAME.ppr]")
    ] = None,
    config: options.Config = None,
    facts: options.Facts = None,
    squash: Annotated[str | None, typer.Option(help="The edge function: relu, tanh, exp, ...")] = None,
    prover: Annotated[str | None, typer.Option(help="auto, exact or push.")] = None,
    loss: Annotated[str | None, typer.Option(help="normalized, or the paper's posneg.")] = None,
    epochs: Annotated[int | None, typer.Option(help="Passes over the trees.")] = None,
    encoder: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="A Hugging Face encoder or its folder, for rules/neural.ppr."),
    ] = None,
    max_size: Annotated[
        float | None, typer.Option(metavar="MB", help="Drop the least useful weights to fit this size.")
    ] = None,
    seed: options.Seed = None,
    other: options.Set = None,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Learn the weights of a rule file from a treebank, and save the model."""
    from proppr_parse.parser.training import train_model
    from proppr_parse.support.files import check_writable, refusing_to_read

    started = time.perf_counter()
    output = output or f"{Path(rules).stem}.model"
    check_writable(output)
    options.refuse_to_replace(
        "the model", output, [rules, dev, config, *(train_files or ()), *(silver or ()), *(facts or ())]
    )
    named = {"squash": squash, "prover": prover, "loss": loss, "epochs": epochs, "seed": seed, "facts": facts}
    flags = options.flags(other, **named, encoder=encoder, max_size=max_size)
    with refusing_to_read(output), options.progress() as watcher:
        model = train_model(
            rules,
            train_files or (),
            dev,
            silver=silver or (),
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
    from proppr_parse.support.files import atomic_output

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
