"""The sentiment tables, in Markdown, and their plots, from whichever runs have ended."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import sentiment_plan as plan
from matplotlib.figure import Figure
from sentiment_plan import ENGLISH, LAMBDAS, RESTAURANTS, SEEDS, SMALL, Run
from sentiment_runs import Study, on_dev

MEASURES = ("accuracy", "macro_f1")
ARCHITECTURES = {"depGCN": "dep", "kumaGCN": "kuma"}
NOT_RUN = "not run"
FARTHEST_PLOTTED = 12

Result = dict[str, Any]
Scores = Sequence[float]  # in the order of MEASURES


def on_test(result: Result) -> Scores:
    return [result["test"][measure] for measure in MEASURES]


def best_on_test(result: Result) -> Scores:
    """As Zhang et al. choose: each measure's best test score, whatever its epoch."""
    return [max(scores) for scores in zip(*result["test_by_epoch"], strict=True)]


def print_tables(study: Study) -> None:
    def cell(
        runs: Sequence[Run], scores: Callable[[Result], Scores] = on_test, most: int = len(SEEDS)
    ) -> str:
        """The mean over `runs`, and over the seeds with which all of them have ended."""
        by_seed = ([study.result(run._replace(seed=seed)) for run in runs] for seed in SEEDS[:most])
        means = [
            [fmean(values) for values in zip(*map(scores, filter(None, results)), strict=True)]
            for results in by_seed
            if all(results)
        ]
        return (
            " / ".join(
                f"{fmean(values):.2f}" + (f" ± {stdev(values):.1f}" if values[1:] else "")
                for values in zip(*means, strict=True)
            )
            or NOT_RUN
        )

    def dev_and_test(*runs: Run) -> list[str]:
        return [cell(runs, on_dev), cell(runs)]

    def transfer(run: Run) -> list[str]:
        return [
            cell([run], lambda r, to=to: [r["transfer"][to][m] for m in MEASURES], 1) for to in RESTAURANTS
        ]

    print(f"The design is {study.best_design}.\n")
    archs = ARCHITECTURES.values()
    rows = [[dataset, *(cell([Run(dataset, arch)]) for arch in archs)] for dataset in (*ENGLISH, "diaasq")]
    for name, scores in {"test": on_test, "dev": on_dev, "best on test": best_on_test}.items():
        means = (cell([Run(dataset, arch) for dataset in ENGLISH], scores) for arch in archs)
        rows.append([f"English mean, {name}", *means])
    _table(["BiLSTM", *ARCHITECTURES], rows)
    berts = {run.dataset: run for run in plan.PARTS["bert"]}
    _table(
        ["kumaGCN with BERT", "Dev", "Test", "Best on test"],
        ([name, *dev_and_test(run), cell([run], best_on_test)] for name, run in berts.items()),
    )
    designs = {name: [Run(dataset, design=name) for dataset in SMALL] for name in plan.DESIGNS}
    designs |= {"depGCN": [Run(dataset, "dep") for dataset in SMALL], "depGCN, wide": plan.PARTS["wide"]}
    _table(["Rest15 and Rest16", "Dev", "Test"], ([n, *dev_and_test(*runs)] for n, runs in designs.items()))
    for title, named in (
        ("depGCN on DiaASQ", plan.TREES),
        ("depGCN on Rest16", plan.ENGLISH_TREES),
        ("Rest16", plan.VARIANTS),
    ):
        _table([title, "Dev", "Test"], ([name, *dev_and_test(run)] for name, run in named.items()))
    _table(
        ["Lambda", "Rest15"],
        ([str(share), cell([run], most=1)] for share, run in zip(LAMBDAS, plan.PARTS["lambda"], strict=True)),
    )
    _table(
        ["Trained on Twitter", *RESTAURANTS],
        [
            *([f"{name}, BiLSTM", *transfer(Run("twitter", arch))] for name, arch in ARCHITECTURES.items()),
            ["kumaGCN, BERT", *transfer(berts["twitter"])],
        ],
    )


def draw_plots(study: Study, path: Path) -> None:
    figure = Figure((6, 3.4), layout="constrained")
    axes = figure.subplots()
    for name, arch in ARCHITECTURES.items():
        if result := study.result(Run("rest16", arch)):
            axes.plot(result["attention"][: FARTHEST_PLOTTED + 1], "o-", label=name)
    axes.set(title="Attention on Rest16", xlabel="Words from the aspect", ylabel="Mean weight of a word")
    axes.set_ylim(bottom=0)
    axes.legend(frameon=False)
    axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()
