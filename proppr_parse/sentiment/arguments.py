"""What the arguments of `train` stand for: items, trees and vectors."""

from __future__ import annotations

import logging
from collections import Counter
from os import PathLike

import proppr_parse
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import POLARITIES, Item
from proppr_parse.sentiment.parsers import NoParser, default_parser
from proppr_parse.sentiment.readers import Items, labelled_items
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.splits import STARTER, dataset_named, hold_out, read_split
from proppr_parse.sentiment.trees import GivenTrees, ParsedTrees, TreeSource
from proppr_parse.sentiment.vectors import StaticVectors, load_vectors, names_an_encoder
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath

log = logging.getLogger(__name__)


def check_choices(settings: GcnSettings, trees: object, vectors: FilePath | None) -> None:
    if settings.pretrained and vectors is not None:
        raise InputError("--vectors is for the BiLSTM; a pretrained encoder has vectors of its own")
    if vectors is not None:
        names_an_encoder(vectors)  # a missing file is refused before any parsing
    if trees is not None:
        settings.require_hard_trees()


def gather_items(
    data: FilePath | Items, dev: FilePath | Items | None, encoding: str | None
) -> tuple[list[Item], list[Item]]:
    """Test items are never read, so they cannot sway training."""
    if isinstance(data, str | PathLike) and (name := dataset_named(data)):
        if name == STARTER:
            log.warning("The starter is tiny and model-labelled: it shows the commands, and teaches little.")
        train, held_out = read_split(name, "train"), read_split(name, "dev")
        if dev is not None:
            train, held_out = train + held_out, labelled_items(dev, encoding)
    elif dev is None:
        train, held_out = hold_out(labelled_items(data, encoding))
    else:
        train, held_out = labelled_items(data, encoding), labelled_items(dev, encoding)
    counts = Counter(item.polarity for item in train)
    shares = ", ".join(f"{counts[polarity]} {polarity}" for polarity in POLARITIES)
    log.info(
        "Learning from %d items (%s), and choosing the epoch on %d others", len(train), shares, len(held_out)
    )
    if counts["neutral"] and not counts["negative"]:
        log.warning("No item is negative. The label 0 means neutral; write -1 or negative for a complaint.")
    return train, held_out


def gather_trees(
    items: list[Item],
    parser: FilePath | Parser | None,
    trees: FilePath | None,
    jobs: int | None,
) -> tuple[Parser | None, TreeSource]:
    """The parser that the model will carry, and where training gets its trees."""
    given = None if trees is None else GivenTrees(trees)
    if parser is None:
        try:
            parser = default_parser((item.text for item in items), jobs)
        except NoParser:
            if given is None:
                raise
            log.warning("No English parser is at hand, so eval and predict will need --trees too.")
            return None, given
    carried = parser if isinstance(parser, Parser) else proppr_parse.load(parser)
    return carried, given or ParsedTrees(carried, cache=True, jobs=jobs)


def gather_vectors(
    source: FilePath | None, train: list[AspectExample], settings: GcnSettings
) -> StaticVectors | None:
    if source is not None:
        return load_vectors(source, {word for each in train for word in each.words}, settings.vocabulary)
    if not settings.pretrained:
        log.warning(
            "Word vectors start at random. To do better, give --vectors a GloVe or word2vec text file,\n"
            "or an encoder's name such as google-bert/bert-base-chinese."
        )
    return None
