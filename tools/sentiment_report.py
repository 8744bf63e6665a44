"""The sentiment tables, in Markdown, and their plots, from whichever runs have ended."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from statistics import fmean, stdev
from typing import Any

import sentiment_plan as plan
from matplotlib.figure import Figure
from sentiment_plan import ENGLISH, LAMBDAS, RESTAURANTS, SMALL, Run, seeded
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
    def cell(chosen: list[Run], scores: Callable[[Result], Scores] = on_test) -> str:
        """The mean, and the spread if the runs are seeds of one."""
        found = [scores(result) for run in chosen if (result := study.result(run))]
        if len(found) < len(chosen):
            return f"{NOT_RUN} ({len(found)} of {len(chosen)})"
        spread = len(chosen) > 1 and len({run.dataset for run in chosen}) == 1
        return " / ".join(
            f"{fmean(values):.2f}" + (f" ± {stdev(values):.1f}" if spread else "")
            for values in zip(*found, strict=True)
        )

    def dev_and_test(chosen: list[Run]) -> list[str]:
        return [cell(chosen, on_dev), cell(chosen)]

    def transfer(run: Run) -> list[str]:
        return [cell([run], lambda r, to=to: [r["transfer"][to][m] for m in MEASURES]) for to in RESTAURANTS]

    print(f"The design is {study.best_design}.\n")
    archs, sets = ARCHITECTURES.values(), [*ENGLISH, "diaasq"]
    five = [seeded(*(Run(dataset, arch) for dataset in ENGLISH)) for arch in archs]
    rows = [[dataset, *(cell(seeded(Run(dataset, arch))) for arch in archs)] for dataset in sets]
    for name, scores in {"test": on_test, "dev": on_dev, "best on test": best_on_test}.items():
        rows.append([f"English mean, {name}", *(cell(chosen, scores) for chosen in five)])
    _table(["BiLSTM", *ARCHITECTURES], rows)
    berts = {dataset: [Run(dataset, bert=True, design="plain")] for dataset in sets}
    berts["rest14, three seeds"] = seeded(*berts["rest14"])
    _table(
        ["kumaGCN with BERT", "Dev", "Test", "Best on test"],
        ([name, *dev_and_test(chosen), cell(chosen, best_on_test)] for name, chosen in berts.items()),
    )
    designs = {name: [Run(dataset, design=name) for dataset in SMALL] for name in plan.DESIGNS}
    _table(["Rest15 and Rest16", "Dev", "Test"], ([n, *dev_and_test(seeded(*r))] for n, r in designs.items()))
    for title, named in (
        ("DiaASQ", {"kumaGCN": Run("diaasq")} | plan.TREES),
        ("Rest16", plan.VARIANTS),
        ("depGCN on Rest16", plan.ENGLISH_TREES),
    ):
        _table([title, "Dev", "Test"], ([name, *dev_and_test(seeded(run))] for name, run in named.items()))
    _table(
        ["Lambda", *SMALL], ([str(x), *(cell([Run(d).but(latent_share=x)]) for d in SMALL)] for x in LAMBDAS)
    )
    _table(
        ["Trained on Twitter", *RESTAURANTS],
        [
            *([f"{name}, BiLSTM", *transfer(Run("twitter", arch))] for name, arch in ARCHITECTURES.items()),
            ["kumaGCN, BERT", *transfer(*berts["twitter"])],
        ],
    )


def draw_plots(study: Study, path: Path) -> None:
    figure = Figure((10, 3.6), layout="constrained")
    by_distance, by_lambda = figure.subplots(1, 2)
    for name, arch in ARCHITECTURES.items():
        results = filter(None, (study.result(run) for run in seeded(Run("rest16", arch))))
        curves = [result["attention"][: FARTHEST_PLOTTED + 1] for result in results]
        by_distance.plot([fmean(weights) for weights in zip(*curves, strict=True)], "o-", label=name)
    by_distance.set(
        title="Attention on Rest16, three seeds",
        xlabel="Words from the aspect",
        ylabel="Mean weight of a word",
    )
    by_distance.set_ylim(bottom=0)
    for dataset, colour in (("rest15", "C2"), ("rest16", "C4")):
        results_by_share = {share: study.result(Run(dataset).but(latent_share=share)) for share in LAMBDAS}
        f1 = {share: result["test"]["macro_f1"] for share, result in results_by_share.items() if result}
        by_lambda.plot(list(f1), list(f1.values()), "o-", color=colour, label=dataset.capitalize())
    by_lambda.set(title="kumaGCN, one seed", xlabel="λ, the latent graph's share", ylabel="Test macro-F1")
    for axes in (by_distance, by_lambda):
        axes.legend(frameon=False, loc="center right")
        axes.spines[["top", "right"]].set_visible(False)
    figure.savefig(path, dpi=100)


def _table(header: list[str], rows: Iterable[list[str]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(row)} |")
    print()
