"""Trains the shipped model: rules/full.ppr on the Weibo treebank, with its epoch chosen on dev."""

from __future__ import annotations

import sys

import proppr_parse
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.parser.model import SHIPPED
from proppr_parse.support import resources

LARGEST_BYTES = 10_000_000


def main() -> None:
    train, dev = (installed_split("weibo", split) for split in ("train", "dev"))
    if train is None:
        sys.exit("The Weibo treebank is not installed; run: proppr-parse data fetch weibo")
    model = proppr_parse.train(resources.RULES / "full.ppr", train, dev).model
    if len(model.content) > LARGEST_BYTES:
        sys.exit(f"The model has {len(model.content):,} bytes, which is too many to ship; raise `prune`")
    model.save(SHIPPED)
    print(f"{SHIPPED}: {len(model.content):,} bytes, dev UAS {model.training['edge']['dev']:.2f}")


if __name__ == "__main__":
    main()
