"""Prints the table of docs/opinions.md. WORK is the folder of tools/build_opinions.py.

python tools/score_opinions.py WORK [ROW...]

The rows `crf` and `encoder` are made only when named. The second takes hours without a GPU.
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from build_opinions import PUBLIC, stored_network

from proppr_parse import opinions
from proppr_parse.logic.loader import load_program, parse_program
from proppr_parse.logic.syntax import FeatureGroup, Program
from proppr_parse.logic.writer import write_statement
from proppr_parse.opinions.extractor import Extractor
from proppr_parse.opinions.training import load_data, train_rules
from proppr_parse.opinions.training_data import TrainingData
from proppr_parse.support import resources

RULES = resources.RULES / "opinions.ppr"
CHECKS = Path(__file__).with_name("opinions")
TRAIN = [*PUBLIC, "starter"]
ARCS = {"dep", "label"}
WORDS = {"firstword", "lastword", "headword", "spanword", "wordcuts"}


def without_features_of(names: Collection[str]) -> Program:
    """The shipped rules, less each group of features that calls one of these predicates, however deep."""
    program = load_program(RULES)

    def is_kept(group: FeatureGroup) -> bool:
        calls = (
            each for goal in group.generator for each in (goal.signature, *program.reachable(goal.signature))
        )
        return not any(call.name in names for call in calls)

    clauses = (
        replace(clause, features=tuple(filter(is_kept, clause.features))) for clause in program.clauses
    )
    return parse_program("\n".join(map(write_statement, clauses)))


@cache
def shipped_data() -> TrainingData:
    return load_data(TRAIN, PUBLIC)


def one_domain(name: str, work: Path) -> Extractor:
    return train_rules(RULES, load_data([name], network=stored_network(work / f"{name}.npz")))


ROWS: dict[str, Callable[[Path], Extractor]] = {
    "shipped": lambda work: opinions.load(),
    "no-arcs": lambda work: train_rules(without_features_of(ARCS), shipped_data()),
    "no-words": lambda work: train_rules(without_features_of(ARCS | WORDS), shipped_data()),
    "starter": lambda work: opinions.train(RULES),
    **{f"only-{name}": partial(one_domain, name) for name in PUBLIC},
    "crf": lambda work: opinions.train(RULES, TRAIN, PUBLIC, encoder="none"),
    "encoder": lambda work: opinions.train(RULES, TRAIN, PUBLIC, encoder="google-bert/bert-base-chinese"),
}


def main() -> None:
    work, *rows = sys.argv[1:]
    sets = {name: opinions.read(name, "test") for name in PUBLIC} | {
        "other": opinions.read(CHECKS / "other-domains.jsonl")
    }
    print(
        "Precision / recall / F1 / overlap F1 on",
        ", ".join(sets),
        "; factual sentences with no opinion; dev F1",
    )
    for row in rows or list(ROWS)[:-2]:
        extractor = ROWS[row](Path(work))
        scores = (extractor.evaluate(posts) for posts in sets.values())
        cells = [f"{s.precision:.1f} / {s.recall:.1f} / {s.f1:.1f} / {s.overlap_f1:.1f}" for s in scores]
        silent = extractor.extract((CHECKS / "factual.txt").read_text("utf-8").splitlines()).count([])
        dev = " / ".join(f"{each['f1']:.1f}" for each in extractor.model.about["dev"].values())
        print(f"| {row} | {' | '.join(cells)} | {silent} | {dev} |", flush=True)


if __name__ == "__main__":
    main()
