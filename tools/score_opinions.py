"""Prints the table of docs/opinions.md. WORK is the folder of tools/build_opinions.py.

python tools/score_opinions.py WORK [ROW...]
"""

from __future__ import annotations

import sys
from collections.abc import Callable, Collection
from dataclasses import replace
from functools import cache, partial
from pathlib import Path

from opinions import networks

from proppr_parse import opinions
from proppr_parse.logic.loader import load_program, parse_program
from proppr_parse.logic.syntax import FeatureGroup, Program
from proppr_parse.logic.writer import write_statement
from proppr_parse.opinions.extractor import Extractor
from proppr_parse.opinions.training import load_data, train_rules
from proppr_parse.opinions.training_data import TrainingData, prepare, with_spans
from proppr_parse.support import resources

RULES = resources.RULES / "opinions.ppr"
TRAIN = [*networks.PUBLIC, "starter"]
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
    return load_data(TRAIN, networks.PUBLIC)


def with_encoder(work: Path) -> Extractor:
    """As `opinions train --encoder`, from what the two fine-tuned encoders said of these posts."""
    posts = with_spans([post for name in networks.TAUGHT for post in opinions.read(name, "train")])
    dev = {name: opinions.read(name, "dev") for name in networks.PUBLIC}
    final, held_out = (networks.Recorded(work / name) for name in ("encoder.npz", "held-out.npz"))
    return train_rules(RULES, prepare(posts, dev, opinions.load().parser, final, held_out_network=held_out))


def one_domain(name: str, work: Path) -> Extractor:
    return train_rules(RULES, load_data([name], network=networks.stored_network(work / f"{name}.npz")))


ROWS: dict[str, Callable[[Path], Extractor]] = {
    "shipped": lambda work: opinions.load(),
    "no-arcs": lambda work: train_rules(without_features_of(ARCS), shipped_data()),
    "no-words": lambda work: train_rules(without_features_of(ARCS | WORDS), shipped_data()),
    "encoder": with_encoder,
    "starter": lambda work: opinions.train(RULES),
    "crf": lambda work: opinions.train(RULES, TRAIN, networks.PUBLIC, encoder="none"),
    **{f"only-{name}": partial(one_domain, name) for name in networks.PUBLIC},
}


def main() -> None:
    work, *rows = sys.argv[1:]
    sets = {name: opinions.read(name, "test") for name in networks.PUBLIC} | {
        "other": networks.other_domains()
    }
    print(
        "Precision / recall / F1 / overlap F1 on",
        ", ".join(sets),
        "; factual sentences with no opinion; dev F1",
    )
    for row in rows or ROWS:
        extractor = ROWS[row](Path(work))
        scores = (extractor.evaluate(posts) for posts in sets.values())
        cells = [f"{s.precision:.1f} / {s.recall:.1f} / {s.f1:.1f} / {s.overlap_f1:.1f}" for s in scores]
        silent = extractor.extract(networks.factual_sentences()).count([])
        dev = " / ".join(f"{each['f1']:.1f}" for each in extractor.model.about["dev"].values())
        print(f"| {row} | {' | '.join(cells)} | {silent} | {dev} |", flush=True)


if __name__ == "__main__":
    main()
