"""Aspects, opinions and their polarity, found by learned rules over finished trees."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any

import proppr_parse
from proppr_parse.opinions.opinion import LabelledPost, Opinion
from proppr_parse.support.exports import on_first_use
from proppr_parse.support.files import FilePath, atomic_output, refuse_to_replace

if TYPE_CHECKING:
    from proppr_parse.opinions.explanation import OpinionExplanation
    from proppr_parse.opinions.extractor import Extractor
    from proppr_parse.opinions.labelled import Labelled as Labelled

__all__ = ["Extractor", "LabelledPost", "Opinion", "OpinionExplanation", "load", "read", "report", "train"]
__getattr__, __dir__ = on_first_use(
    __name__, {"Extractor": "extractor", "Labelled": "labelled", "OpinionExplanation": "explanation"}
)


def load(path: FilePath | None = None) -> proppr_parse.opinions.Extractor:
    """The model in a file, or the shipped one. Given a parser, the shipped model reads that one's trees."""
    from proppr_parse.opinions.extractor import extractor_of
    from proppr_parse.opinions.model_file import find_models, read_model_file

    model, parser = find_models(path)
    return extractor_of(read_model_file(model), model, (read_model_file(parser), parser) if parser else None)


def read(source: FilePath, split: str = "test", encoding: str | None = None) -> list[LabelledPost]:
    """The labelled posts of a file, or of one split of `diaasq`, `dimabsa` or `starter`."""
    from proppr_parse.opinions.labelled import read_labelled

    return read_labelled(source, split, encoding)


def train(
    rules: FilePath = "rules/opinions.ppr",
    train: proppr_parse.opinions.Labelled | Sequence[FilePath] = (),
    dev: proppr_parse.opinions.Labelled | Sequence[FilePath] = (),
    *,
    parser: FilePath | proppr_parse.Parser | None = None,
    encoder: FilePath | None = None,
    encoder_epochs: int | None = None,
    epochs: int | None = None,
    seed: int = 1,
    encoding: str | None = None,
    watcher: Callable[[proppr_parse.Progress], None] | None = None,
) -> proppr_parse.opinions.Extractor:
    """As `proppr-parse opinions train`. `train` and `dev` name files and sets, or hold posts as dicts."""
    from proppr_parse.opinions import training
    from proppr_parse.opinions.predicates import load_checked

    load_checked(rules, encoding)  # before the slow part
    common: dict[str, Any] = {
        "seed": seed,
        "encoding": encoding,
        "watcher": watcher or (lambda progress: None),
    }
    data = training.load_data(
        _sources(train),
        _sources(dev),
        parser=parser,
        encoder=None if encoder is None else str(encoder),
        encoder_epochs=training.ENCODER_EPOCHS if encoder_epochs is None else encoder_epochs,
        **common,
    )
    return training.train_rules(rules, data, epochs=training.EPOCHS if epochs is None else epochs, **common)


def report(file: FilePath, output: FilePath | None = None, **options: Any) -> str:
    """The page that `proppr-parse opinions report` makes, which is also written to `output` if one is given.

    The options are `model`, `language`, `title`, `time_field`, `top`, `quoted` and `encoding`.
    """
    from proppr_parse.opinions.report_page import make_report

    if output is not None:
        refuse_to_replace(output, [file, options.get("model")])
    page = make_report(file, **options)
    if output is not None:
        with atomic_output(output, binary=True) as stream:
            stream.write(page.encode(errors="replace"))
    return page


def _sources(given: Any) -> list[Labelled]:
    sources: list[Any] = [given] if isinstance(given, str | PathLike) else list(given or ())
    return sources if all(isinstance(source, str | PathLike) for source in sources) else [sources]
