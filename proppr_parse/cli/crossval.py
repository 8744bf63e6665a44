"""`proppr-parse crossval`."""

from __future__ import annotations

import json
from collections.abc import Sequence
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Option

from proppr_parse.cli import training_options as options
from proppr_parse.cli.compare import TAG_PAIRS_SHOWN, describe_comparison
from proppr_parse.support.errors import InputError
from proppr_parse.support.text_tables import counted, table

if TYPE_CHECKING:
    from proppr_parse.measure.cross_validation import CrossValidation


def crossval(
    rules: options.Rules,
    against: Annotated[
        str | None, Option(metavar="RULES", help="Earlier rules to compare with, on the same folds.")
    ] = None,
    folds: Annotated[int, Option(min=2, metavar="K", help="Parts into which the trees are split.")] = 5,
    train_files: options.Train = None,
    config: options.Config = None,
    facts: options.Facts = None,
    seed: options.Seed = None,
    other: options.Set = None,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Score rules on the training trees, each parsed by a model that was trained without it."""
    from proppr_parse.measure.comparison import compare_marks
    from proppr_parse.measure.cross_validation import mark_folds
    from proppr_parse.measure.experiment import Experiment
    from proppr_parse.parser.training_data import choose_treebank

    flags = options.flags(other, facts=facts, seed=seed)
    experiment = Experiment.load(rules, config, flags, encoding, jobs)
    rival = None if against is None else Experiment.load(against, config, flags, encoding, jobs)
    for name in ("tags",) if train_files else ("tags", "treebank"):
        if rival and getattr(rival.settings, name) != getattr(experiment.settings, name):
            raise InputError(
                f"its setting `{name}` differs from that of {rules}; choose one with --set", against
            )
    trees = choose_treebank(train_files or (), None, experiment.settings, encoding).train
    with options.progress(epochs=False) as watcher:
        scores, gold, marks = mark_folds(experiment, trees, folds, watcher)
        comparison = rival and compare_marks(gold, mark_folds(rival, trees, folds, watcher)[2], marks)
    if as_json:
        print(json.dumps({**asdict(scores), "comparison": comparison and asdict(comparison)}))
        return
    print(_describe(scores))
    if against and comparison:
        print("\n" + describe_comparison(comparison, against, rules, TAG_PAIRS_SHOWN))


def _describe(scores: CrossValidation) -> str:
    def total(name: str, score: float | None, interval: tuple[float, float]) -> str:
        return f"{name} {score:.2f} (95% interval {interval[0]:.2f} to {interval[1]:.2f})"

    columns: dict[str, Sequence[object]] = {"Fold": range(1, len(scores.folds) + 1), "UAS": scores.folds}
    totals = total("UAS", scores.uas, scores.interval)
    if scores.las_folds and scores.las_interval:
        columns["LAS"] = scores.las_folds
        totals += " and " + total("LAS", scores.las, scores.las_interval)
    folds = table(">" * len(columns), list(columns), zip(*columns.values(), strict=True))
    sizes = f"{counted(scores.sentences, 'sentence')} and {counted(scores.tokens, 'token')}"
    return f"{folds}\n\n{totals} on {sizes}."
