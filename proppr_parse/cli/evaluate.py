"""`proppr-parse eval`."""

from __future__ import annotations

import json
from dataclasses import asdict
from typing import Annotated

import typer

from proppr_parse.support.errors import InputError


def evaluate(
    gold: Annotated[str, typer.Argument(metavar="GOLD", help="The right trees, in CoNLL-U or CoNLL-X.")],
    predicted: Annotated[
        str, typer.Argument(metavar="PREDICTED", help="The trees to score; - is standard input.")
    ],
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
    encoding: Annotated[str | None, typer.Option(help="The encoding of both files, if not detected.")] = None,
) -> None:
    """Score predicted trees against gold ones, even where their words differ."""
    from proppr_parse.corpus.conll import read_treebank
    from proppr_parse.support.files import display_name
    from proppr_parse.trees.scoring import score

    if gold == predicted == "-":
        raise InputError("only one of GOLD and PREDICTED can be standard input")
    gold_trees = read_treebank(gold, encoding)
    predicted_trees = read_treebank(predicted, encoding, allow_cycles=True)
    for path, trees in ((gold, gold_trees), (predicted, predicted_trees)):
        if not trees:
            raise InputError("there are no sentences to score", display_name(path))

    scores = score(gold_trees, predicted_trees)
    if as_json:
        print(json.dumps(asdict(scores)))
        return
    for name, value in (
        ("UAS", scores.uas),
        ("LAS", scores.las),
        ("Words", scores.words),
        ("Tags", scores.tags),
    ):
        if value is not None:
            print(f"{name:<7}{value:7.2f}")
    print(f"{'Tokens':<7}{scores.tokens:7d}")
