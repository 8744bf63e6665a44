"""`proppr-parse ablate`."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from proppr_parse.cli import training_options as options
from proppr_parse.cli.compare import span
from proppr_parse.support.text_tables import table

if TYPE_CHECKING:
    from proppr_parse.measure.ablation import Ablation
from proppr_parse.support.os_names import as_text

log = logging.getLogger(__name__)


def ablate(
    rules: options.Rules,
    chosen: Annotated[
        list[str] | None,
        Option(
            "--rule",
            metavar="NAME",
            help="A predicate, NAME:2 for its second clause, or A,B for both at once; may be repeated. "
            "[default: each rule]",
        ),
    ] = None,
    only_list: Annotated[bool, Option("--list", help="Name the rules, and train nothing.")] = False,
    train_files: options.Train = None,
    dev: options.Dev = None,
    config: options.Config = None,
    facts: options.Facts = None,
    seed: options.Seed = None,
    other: options.Set = None,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Train once without each rule, and show how the dev scores change."""
    from proppr_parse.measure import ablation
    from proppr_parse.measure.experiment import Experiment
    from proppr_parse.parser.training_data import choose_treebank

    experiment = Experiment.load(rules, config, options.flags(other, facts=facts, seed=seed), encoding, jobs)
    if only_list:
        names = ablation.removable_rules(experiment.program)
        print(json.dumps({"rules": names}) if as_json else "\n".join(names))
        return
    treebank = choose_treebank(train_files or (), dev, experiment.settings, encoding)
    results = []
    with options.progress(epochs=False) as watcher:
        whole, pending = ablation.ablate(experiment, treebank, list(map(as_text, chosen or ())), watcher)
        log.info(f"All rules: dev UAS {whole:.2f}")
        for result in pending:
            las = "" if result.las is None else f", LAS {result.las:.2f}"
            log.info(f"Without {result.rule}: " + ("no parser" if result.fault else f"{result.uas:.2f}{las}"))
            results.append(result)
    results.sort(key=lambda result: result.las or result.uas or 0)
    if as_json:
        print(json.dumps({"uas": whole, "las": _whole_las(results), "without": list(map(asdict, results))}))
    else:
        print(_describe(whole, results))


def _whole_las(results: list[Ablation]) -> float | None:
    return next((r.las - (r.las_difference or 0) for r in results if r.las is not None), None)


def _describe(whole: float, results: list[Ablation]) -> str:
    rows = [
        (
            r.rule,
            *_change(r.uas, r.difference, r.interval, r.p_value),
            *_change(r.las, r.las_difference, r.las_interval, r.las_p_value),
            f"{r.file}:{r.line}",
        )
        for r in results
        if r.interval
    ]
    wholes = {"UAS": whole} | ({} if (las := _whole_las(results)) is None else {"LAS": las})
    titles = [title for name in wholes for title in (f"Dev {name}", "Change", "95% interval", "p")]
    first = "(nothing)", *(cell for score in wholes.values() for cell in (score, "", "", "")), ""
    scores = table(f"<{'>' * len(titles)}<", ["Without", *titles, "Place"], [first, *rows])
    return "\n".join(
        [scores, *(f"\nWithout {r.rule} there is no parser: {r.fault}" for r in results if r.fault)]
    )


def _change(
    score: float | None, difference: float | None, interval: tuple[float, float] | None, p_value: float | None
) -> tuple[object, ...]:
    return (score, f"{difference:+.2f}", span(interval), f"{p_value:.4f}") if interval else ()
