"""A dependency parser for Chinese Weibo text, programmed in first-order rules. docs/api.md lists the API."""

from __future__ import annotations

import logging
import sys
from collections.abc import Callable, Iterable, Iterator
from os import PathLike
from typing import TYPE_CHECKING

import proppr_parse
from proppr_parse import aliases
from proppr_parse.support.errors import InputError
from proppr_parse.support.exports import on_first_use
from proppr_parse.support.files import FilePath

if TYPE_CHECKING:
    from proppr_parse.corpus.posts import Reading
    from proppr_parse.explain.explanation import Explanation
    from proppr_parse.parser.pipeline import Parser
    from proppr_parse.parser.registry import sentence_predicate, word_predicate
    from proppr_parse.parser.training import Progress
    from proppr_parse.query.api import search
    from proppr_parse.query.match import Match
    from proppr_parse.trees.scoring import Scores
    from proppr_parse.trees.sentence import Sentence, Token

__version__ = "0.1.0"
__all__ = [
    "Explanation",
    "InputError",
    "Match",
    "Parser",
    "Progress",
    "Reading",
    "Scores",
    "Sentence",
    "Token",
    "load",
    "read",
    "search",
    "sentence_predicate",
    "stream",
    "train",
    "word_predicate",
]

sys.meta_path.insert(0, aliases.Finder())
logging.getLogger(__name__).addHandler(logging.NullHandler())

__getattr__, __dir__ = on_first_use(
    __name__,
    {
        "Explanation": "explain.explanation",
        "Match": "query.match",
        "Parser": "parser.pipeline",
        "Progress": "parser.training",
        "Reading": "corpus.posts",
        "Scores": "trees.scoring",
        "Sentence": "trees.sentence",
        "Token": "trees.sentence",
        "engine": "engine",
        "opinions": "opinions",
        "search": "query.api",
        "sentence_predicate": "parser.registry",
        "sentiment": "sentiment",
        "word_predicate": "parser.registry",
    },
)


def load(
    path: FilePath | None = None, *, user_dict: FilePath | Iterable[str] | None = None
) -> proppr_parse.Parser:
    """A parser by its file, or as `weibo` (the default) or `ud`. `user_dict` is a file or a list of words."""
    from proppr_parse.parser.loading import parser_of
    from proppr_parse.parser.model import SHIPPED, load_model

    path = SHIPPED if path is None else path
    parser = parser_of(load_model(path), path)
    return parser if user_dict is None else parser.with_user_words(user_dict)


def read(
    path: FilePath | Iterable[FilePath],
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    html: bool = False,
) -> list[proppr_parse.Sentence]:
    """The sentences of files, folders or globs of any kind that `parse` reads, with their trees and fields.

    A raw post has no tokens until it is parsed.
    """
    return list(stream(path, kind, encoding=encoding, text_field=text_field, id_field=id_field, html=html))


def stream(
    path: FilePath | Iterable[FilePath],
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    html: bool = False,
) -> Iterator[proppr_parse.Sentence]:
    """As `read`, a sentence at a time."""
    from proppr_parse.corpus.inputs import read_posts
    from proppr_parse.corpus.posts import ALL, Reading

    reading = Reading(kind, encoding, text_field, id_field, html, keep=(ALL,), trees=True, keep_text=False)
    return read_posts(_paths(path), reading)


def train(
    rules: FilePath,
    train: FilePath | Iterable[FilePath] = (),
    dev: FilePath | None = None,
    *,
    silver: FilePath | Iterable[FilePath] = (),
    config: FilePath | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    watcher: Callable[[proppr_parse.Progress], None] | None = None,
    **settings: object,
) -> proppr_parse.Parser:
    """As `proppr-parse train`. Any setting may be given by name: `train(rules, squash="relu")`.

    `watcher` is called as the work goes on. An exception that it raises stops the training.
    """
    from proppr_parse.parser.pipeline import Parser
    from proppr_parse.parser.training import train_model

    model = train_model(
        rules,
        _paths(train),
        dev,
        silver=_paths(silver),
        config=config,
        flags=settings,
        encoding=encoding,
        jobs=jobs,
        watcher=watcher,
    )
    return Parser(model)


def _paths(given: FilePath | Iterable[FilePath]) -> list[FilePath]:
    return [given] if isinstance(given, str | PathLike) else list(given)
