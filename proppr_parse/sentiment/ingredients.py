"""What the arguments of `train` stand for: items, trees and vectors."""

from __future__ import annotations

import logging
from os import PathLike

import proppr_parse
from proppr_parse.errors import InputError
from proppr_parse.files import FilePath
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.classifier import Items
from proppr_parse.sentiment.examples import Example
from proppr_parse.sentiment.items import Item, as_item, require_labels
from proppr_parse.sentiment.parsers import NoParser, default_parser
from proppr_parse.sentiment.readers import read_items
from proppr_parse.sentiment.settings import Settings
from proppr_parse.sentiment.splits import STARTER, dataset_named, hold_out, read_split
from proppr_parse.sentiment.trees import GivenTrees, ParsedTrees, TreeSource
from proppr_parse.sentiment.vectors import StaticVectors, load_vectors

log = logging.getLogger(__name__)


def check_choices(settings: Settings, trees: object, vectors: object) -> None:
    if settings.pretrained and vectors is not None:
        raise InputError("--vectors is for the BiLSTM; a pretrained encoder has vectors of its own")
    if trees is not None and settings.graph == "soft":
        raise InputError("--graph soft needs a parser's arc probabilities, and --trees gives none")


def gather_items(
    data: FilePath | Items, dev: FilePath | Items | None, encoding: str | None
) -> tuple[list[Item], list[Item]]:
    """Test items are never read, so they cannot sway training."""
    if isinstance(data, str | PathLike) and (name := dataset_named(data)):
        if name == STARTER:
            log.warning("The starter is tiny and model-labelled: it shows the commands, and teaches little.")
        train, held_out = read_split(name, "train"), read_split(name, "dev")
        if dev is not None:
            train, held_out = train + held_out, _items(dev, encoding)
    elif dev is None:
        train, held_out = hold_out(_items(data, encoding))
    else:
        train, held_out = _items(data, encoding), _items(dev, encoding)
    log.info("Learning from %d items, and choosing the epoch on %d others", len(train), len(held_out))
    return train, held_out


def gather_trees(
    items: list[Item],
    parser: FilePath | Parser | None,
    trees: FilePath | None,
    encoding: str | None,
    jobs: int | None,
) -> tuple[Parser | None, TreeSource]:
    """The parser that the model will carry, and where training gets its trees."""
    given = None if trees is None else GivenTrees(trees, encoding)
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


def gather_vectors(source: FilePath | None, train: list[Example], settings: Settings) -> StaticVectors | None:
    if source is not None:
        return load_vectors(source, {word for each in train for word in each.words}, settings.vocabulary)
    if not settings.pretrained:
        log.warning(
            "Word vectors start at random. To do better, give --vectors a GloVe or word2vec text file,\n"
            "or an encoder's name such as google-bert/bert-base-chinese."
        )
    return None


def _items(source: FilePath | Items, encoding: str | None) -> list[Item]:
    if isinstance(source, str | PathLike):
        return read_items(source, encoding)
    return require_labels([as_item(item, number) for number, item in enumerate(source, 1)])
