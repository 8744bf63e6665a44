"""The sentiment tables, in Markdown, and their plots, from whichever runs have ended."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

from matplotlib.figure import Figure
from sentiment_runs import ENGLISH, LAMBDAS, RESTAURANTS, VARIANTS, Run, result_of, seeded

from proppr_parse.sentiment.settings import GRAPHS

MEASURES = ("accuracy", "macro_f1")
ARCHITECTURES = {"depGCN": "dep", "kumaGCN": "kuma"}
NOT_RUN = "not run"
FARTHEST_PLOTTED = 12

Scores = dict[str, Any]


def print_tables(folder: Path) -> None:
    def scores(runs: Iterable[Run]) -> list[Scores]:
        return [result["test"] for run in runs if (result := result_of(run, folder))]

    def over_seeds(run: Run) -> str:
        found = scores(seeded(run))
        return _cell(found, spread=True) + (f" ({len(found)} of 3 seeds)" if 0 < len(found) < 3 else "")

    def english_mean(arch: str) -> str:
        runs = seeded(*(Run(dataset, arch) for dataset in ENGLISH))
        return _cell(found) if len(found := scores(runs)) == len(runs) else NOT_RUN

    def transfer(run: Run) -> list[str]:
        result = result_of(run, folder)
        return [_cell([result["transfer"][target]] if result else []) for target in RESTAURANTS]

    names, archs, sets = list(ARCHITECTURES), list(ARCHITECTURES.values()), [*ENGLISH, "diaasq"]
    rows = [[dataset, *(over_seeds(Run(dataset, arch)) for arch in archs)] for dataset in sets]
    rows.insert(len(ENGLISH), ["mean of the five", *map(english_mean, archs)])
    _table(["BiLSTM", *names], rows)
    _table(
        ["BERT", *names],
        ([dataset, *(_cell(scores([Run(dataset, arch, bert=True)])) for arch in archs)] for dataset in sets),
    )
    _table(["Rest16", "Score"], ([name, over_seeds(run)] for name, run in VARIANTS.items()))
    _table(
        ["depGCN's A_dep", "rest16", "diaasq"],
        (
            [graph, *(over_seeds(Run(d, "dep", graph=graph)) for d in ("rest16", "diaasq"))]
            for graph in GRAPHS
        ),
    )
    _table(
        ["lambda", "rest15", "rest16"],
        ([str(x), *(_cell(scores([Run(d, latent_share=x)])) for d in ("rest15", "rest16"))] for x in LAMBDAS),
    )
    _table(
        ["Trained on Twitter", *RESTAURANTS],
        (
            [f"{name}, {'BERT' if bert else 'BiLSTM'}", *transfer(Run("twitter", arch, bert=bert))]
            for bert in (False, True)
            for name, arch in ARCHITECTURES.items()
        ),
    )


def draw_plots(folder: Path, path: Path) -> None:
    figure = Figure((10, 3.6), layout="constrained")
    by_distance, by_lambda = figure.subplots(1, 2)
    for name, arch in ARCHITECTURES.items():
        results = filter(None, (result_of(run, folder) for run in seeded(Run("rest16", arch))))
        curves = [result["attention"][: FARTHEST_PLOTTED + 1] for result in results]
        by_distance.plot([fmean(weights) for weights in zip(*curves, strict=True)], "o-", label=name)
    by_distance.set(
        title="Attention on Rest16, three seeds",
        xlabel="Words from the aspect",
        ylabel="Mean weight of a word",
    )
    by_distance.set_ylim(bottom=0)
    for dataset, colour in (("rest15", "C2"), ("rest16", "C4")):
        results_by_share = {share: result_of(Run(dataset, latent_share=share), folder) for share in LAMBDAS}
        f1 = {share: result["test"]["macro_f1"] for share, result in results_by_share.items() if result}
        by_lambda.plot(list(f1), list(f1.values()), "o-", color=colour, label=dataset.capitalize())
    by_lambda.set(title="kumaGCN, one seed", xlabel="λ, the latent graph's share", ylabel="Test macro-F1")
    for axes in (by_distance, by_lambda):
        axes.legend(frameon=False, loc="center right")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _cell(found: Sequence[Scores], spread: bool = False) -> str:
    def summary(values: list[float]) -> str:
        return f"{fmean(values):.2f}" + (f" ± {stdev(values):.1f}" if spread and len(values) > 1 else "")

    return (
        " / ".join(summary([each[measure] for each in found]) for measure in MEASURES) if found else NOT_RUN
    )


def _table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()
