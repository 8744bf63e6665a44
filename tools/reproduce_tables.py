"""Trains the shipped rule files and prints the accuracy tables of docs/results.md.

It needs the data sets (`proppr-parse data fetch weibo`, and `tweebank-v2` for English). Scores are
saved to RESULTS as they come, and a run whose rules and settings have not changed is not repeated.
"""

from __future__ import annotations

import argparse
import hashlib
import json
import sys
from collections.abc import Iterable, Iterator
from dataclasses import asdict
from pathlib import Path
from statistics import fmean
from typing import Any

import numpy as np

import proppr_parse
from proppr_parse import InputError
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.logic.ablation import without
from proppr_parse.measure.experiment import Experiment
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.training import fit_model
from proppr_parse.parser.training_data import choose_treebank
from proppr_parse.support import resources
from proppr_parse.support.files import atomic_output
from proppr_parse.trees.bootstrap import interval
from proppr_parse.trees.scoring import score
from proppr_parse.trees.sentence import Sentence

# Dev and test UAS from Wang, Kong, Mazaitis and Cohen (2014), on their own split.
PAPER = {
    ("bipos", "relu"): (50.6, 51.7),
    ("bilexical", "relu"): (63.5, 61.6),
    ("full", "relu"): (66.8, 66.6),
    ("bipos", "tanh"): (60.1, 59.4),
    ("bilexical", "tanh"): (65.0, 63.4),
    ("full", "tanh"): (66.7, 67.5),
}
PAPER_BASELINES = {
    "Stanford Parser, Xinhua": (50.7, 48.9),
    "Stanford Parser, Chinese": (59.7, 58.1),
    "MaltParser": (66.9, 65.4),
}
FAMILIES = ("adjacency", "bilexical", "similarity", "structure")
PROGRAMS = ("full", "fast", "neural", "english")
PARTS = ("paper", "ablation", "programs", "raw")
SEEDS = (1, 2, 3)

Run = dict[str, Any]


class Runs:
    def __init__(self, path: Path, splits: tuple[str, ...], jobs: int | None) -> None:
        self.splits, self._path, self._jobs = splits, path, jobs
        self._saved = json.loads(path.read_text("utf-8")) if path.exists() else {}

    def get(self, name: str, leave_out: Iterable[str] = (), **flags: object) -> Run:
        """For each split: the right arcs of each sentence by either decoder, and the other scores."""
        experiment = Experiment.load(resources.RULES / f"{name}.ppr", flags=flags)
        program, settings = without(experiment.program, leave_out), experiment.settings
        recipe = [program.sources, settings.flat(), experiment.lexicons.symbols.names, self.splits]
        key = hashlib.sha256(json.dumps(recipe).encode()).hexdigest()
        if key not in self._saved:
            print(f"Training {name}", *leave_out, flags, file=sys.stderr)
            golds = {split: _gold(settings.treebank, split) for split in self.splits}
            treebank = choose_treebank([], None, settings)
            parser = Parser(fit_model(program, settings, treebank, experiment.lexicons, self._jobs))
            self._saved[key] = {split: self._measure(parser, gold) for split, gold in golds.items()}
            with atomic_output(self._path) as stream:
                json.dump(self._saved, stream)
        return dict(self._saved[key])

    def shipped(self) -> Run:
        parser = proppr_parse.load("weibo")
        return {split: self._measure(parser, _gold("weibo", split)) for split in self.splits}

    def _measure(self, parser: Parser, gold: list[Sentence]) -> Run:
        trees = parser.parse(gold, jobs=self._jobs)
        measured: Run = {"tokens": [len(tree.tokens) for tree in gold], "tree": _right_arcs(gold, trees)}
        measured["las"] = score(gold, trees).las
        if not parser.scorer:  # no table needs these of an encoder, with which each parse takes minutes
            joined = ["".join(token.form for token in tree.tokens) for tree in gold]
            measured["greedy"] = _right_arcs(gold, parser.parse(gold, decoder="greedy", jobs=self._jobs))
            measured["raw"] = asdict(score(gold, parser.parse(joined, jobs=self._jobs)))
        return measured

    def cells(self, run: Run, decoder: str) -> list[str]:
        return [f"{_uas(run[split], decoder):.1f}" for split in self.splits]


def paper_table(runs: Runs) -> Iterator[list[str]]:
    yield ["Greedy UAS", "Edge function", *runs.splits, "The paper's dev", "The paper's test"]
    for squash in ("relu", "tanh", "exp"):
        # Under exp, edges start so weak that push never follows the recursion.
        for name in ("bipos", "bilexical", "full", *["recursive"] * (squash != "exp")):
            published = map(str, PAPER.get((name, squash), ("", "")))
            yield [f"`{name}.ppr`", squash, *runs.cells(runs.get(name, squash=squash), "greedy"), *published]
    posneg = runs.get("full", squash="tanh", loss="posneg")
    yield ["`full.ppr`, the paper's loss", "tanh", *runs.cells(posneg, "greedy"), "", ""]
    for name, published_scores in PAPER_BASELINES.items():
        yield [name, "", *[""] * len(runs.splits), *map(str, published_scores)]


def ablation_table(runs: Runs) -> Iterator[list[str]]:
    yield ["`full.ppr`", *(f"{split}, {decoder}" for decoder in ("greedy", "tree") for split in runs.splits)]
    for families in ((), *((family,) for family in FAMILIES)):
        run = runs.get("full", families)
        title = f"without `{families[0]}`" if families else "whole"
        yield [title, *runs.cells(run, "greedy"), *runs.cells(run, "tree")]


def programs_table(runs: Runs, names: Iterable[str]) -> Iterator[list[str]]:
    last = runs.splits[-1]
    yield ["UAS as trees", *runs.splits, "Seeds", "95% interval", "LAS"]
    for name in names:
        seeds = [runs.get(name, seed=seed) for seed in SEEDS]
        means = [f"{fmean(_uas(run[split], 'tree') for run in seeds):.2f}" for split in runs.splits]
        # The seeds share their sentences, so each sentence is resampled with its counts from all of them.
        low, high = interval(
            *(np.sum([run[last][part] for run in seeds], axis=0) for part in ("tree", "tokens"))
        )
        each = ", ".join(f"{_uas(run[last], 'tree'):.1f}" for run in seeds)
        las = f"{fmean(run[last]['las'] for run in seeds):.1f}" if seeds[0][last]["las"] is not None else ""
        yield [f"`{name}.ppr`", *means, each, f"{low:.1f} to {high:.1f}", las]


def raw_table(runs: Runs) -> Iterator[list[str]]:
    yield ["Model", "UAS, words and tags given", "Raw text: words", "Tags", "UAS"]
    for name, run in (("`full.ppr` on gold alone", runs.get("full")), ("`weibo`", runs.shipped())):
        for split, measured in run.items():
            raw = (f"{measured['raw'][key]:.1f}" for key in ("words", "tags", "uas"))
            yield [f"{name}, {split}", f"{_uas(measured, 'tree'):.1f}", *raw]


def _gold(treebank: str, split: str) -> list[Sentence]:
    path = installed_split(treebank, split)
    if path is None:
        raise InputError(f"{treebank} is not installed; run: proppr-parse data fetch {treebank}")
    return read_treebank(path)


def _right_arcs(gold: list[Sentence], trees: list[Sentence]) -> list[int]:
    return [int(np.equal(tree.heads, truth.heads).sum()) for tree, truth in zip(trees, gold, strict=True)]


def _uas(measured: Run, decoder: str) -> float:
    return 100 * sum(measured[decoder]) / sum(measured["tokens"])


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--results", type=Path, default=Path("tables.json"))
    arguments.add_argument("--parts", nargs="+", choices=PARTS, default=PARTS)
    arguments.add_argument("--programs", nargs="+", choices=PROGRAMS, default=PROGRAMS)
    arguments.add_argument(
        "--dev-only", action="store_true", help="leave the test trees unread, while tuning"
    )
    arguments.add_argument("--jobs", type=int)
    options = arguments.parse_args()
    runs = Runs(options.results, ("dev",) if options.dev_only else ("dev", "test"), options.jobs)
    tables = paper_table(runs), ablation_table(runs), programs_table(runs, options.programs), raw_table(runs)
    for part, table in zip(PARTS, tables, strict=True):
        if part in options.parts:
            header, *rows = table
            print(*(f"| {' | '.join(row)} |" for row in (header, ["---"] * len(header), *rows)), "", sep="\n")


if __name__ == "__main__":
    try:
        main()
    except InputError as error:
        sys.exit(str(error))
