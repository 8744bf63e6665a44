"""A dependency parser for Chinese Weibo text, programmed in first-order rules."""

from __future__ import annotations

import sys
from collections.abc import Iterable
from importlib import import_module
from os import PathLike
from typing import TYPE_CHECKING

from proppr_parse import aliases
from proppr_parse.support.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser
    from proppr_parse.parser.registry import sentence_predicate, word_predicate
    from proppr_parse.query.api import search
    from proppr_parse.support.files import FilePath

__version__ = "0.1.0"
__all__ = ["InputError", "load", "search", "sentence_predicate", "train", "word_predicate"]

sys.meta_path.insert(0, aliases.Finder())

_HOMES = {"search": "query.api", "sentence_predicate": "parser.registry", "word_predicate": "parser.registry"}


def __getattr__(name: str) -> object:
    """These names are imported on first use, which keeps `import proppr_parse` quick."""
    if name not in _HOMES:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module(f"{__name__}.{_HOMES[name]}"), name)


def load(path: FilePath | None = None, *, user_dict: FilePath | Iterable[str] | None = None) -> Parser:
    """The parser in a model file, or the shipped Weibo parser. `user_dict` is a file or a list of words."""
    from proppr_parse.parser.loading import parser_of
    from proppr_parse.parser.model import SHIPPED, load_model

    path = SHIPPED if path is None else path
    parser = parser_of(load_model(path), path)
    return parser if user_dict is None else parser.with_user_words(user_dict)


def train(
    rules: FilePath,
    train: FilePath | Iterable[FilePath] = (),
    dev: FilePath | None = None,
    *,
    silver: FilePath | Iterable[FilePath] = (),
    config: FilePath | None = None,
    jobs: int | None = None,
    **settings: object,
) -> Parser:
    """As `proppr-parse train`. Any setting may be given by name: `train(rules, squash="relu")`."""
    from proppr_parse.parser.pipeline import Parser
    from proppr_parse.parser.training import train_model

    gold, silver = (
        [files] if isinstance(files, str | PathLike) else list(files) for files in (train, silver)
    )
    return Parser(train_model(rules, gold, dev, silver=silver, config=config, flags=settings, jobs=jobs))
