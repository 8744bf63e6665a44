"""Prints a Chinese sentiment model's accuracy on each kind of sentence in the behaviour suite."""

from __future__ import annotations

import argparse
import csv
from itertools import groupby
from operator import itemgetter

from proppr_parse import sentiment
from proppr_parse.support.resources import TREEBANK
from proppr_parse.support.text_tables import table


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", nargs="?", help="[default: the shipped one]")
    classifier = sentiment.load(options.parse_args().model)
    with (TREEBANK / "behaviour-aspects.tsv").open(encoding="utf-8", newline="") as stream:
        kinds = groupby(csv.DictReader(stream, delimiter="\t"), itemgetter("kind"))
        scores = {kind: classifier.evaluate(items) for kind, items in kinds}
    rows = [(kind, each.items, each.accuracy) for kind, each in scores.items()]
    print(table("<>>", ("Kind", "Items", "Accuracy"), rows))


if __name__ == "__main__":
    main()
