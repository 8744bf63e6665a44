"""Aspect sentiment by graph convolution over the parser's trees. Needs the `sentiment` extra."""

from __future__ import annotations

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING, Any

import proppr_parse
from proppr_parse.sentiment.items import POLARITIES, Item
from proppr_parse.support import extras
from proppr_parse.support.errors import InputError
from proppr_parse.support.exports import on_first_use
from proppr_parse.support.files import FilePath, check_writable

if TYPE_CHECKING:
    from proppr_parse.sentiment.classifier import Classifier
    from proppr_parse.sentiment.inference import Prediction
    from proppr_parse.sentiment.readers import Items as Items

__all__ = ["POLARITIES", "Classifier", "Item", "Prediction", "load", "read", "train"]
__getattr__, __dir__ = on_first_use(
    __name__, {"Classifier": "classifier", "Prediction": "inference", "Items": "readers"}
)

SHIPPED = Path(__file__).with_name("chinese.sentiment")


def require_extra() -> None:
    libraries = "torch", "safetensors", "entmax", "transformers", "matplotlib"
    extras.require_extra("sentiment", "sentiment", *libraries)


def read(source: FilePath, split: str | None = None, encoding: str | None = None) -> list[Item]:
    """The labelled items of a file, or of a split of a named data set: by default, test."""
    from proppr_parse.sentiment.readers import read_items
    from proppr_parse.sentiment.splits import SPLITS, dataset_named, read_split
    from proppr_parse.support.checks import require_choice

    require_choice("split", split or "test", SPLITS)
    if name := dataset_named(source):
        return read_split(name, split or "test")
    if split is not None:
        raise InputError("a file has no splits; only a named data set has", source)
    return read_items(source, encoding)


def load(path: FilePath | None = None) -> proppr_parse.sentiment.Classifier:
    """With no `path`, the shipped Chinese model."""
    require_extra()
    from proppr_parse.sentiment.classifier import load_classifier

    return load_classifier(SHIPPED if path is None else path)


def train(
    data: FilePath | proppr_parse.sentiment.Items,
    dev: FilePath | proppr_parse.sentiment.Items | None = None,
    *,
    output: FilePath | None = None,
    parser: FilePath | proppr_parse.Parser | None = None,
    trees: FilePath | None = None,
    vectors: FilePath | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    threads: int = 1,
    watcher: Callable[[str, int, int], None] | None = None,
    **settings: Any,
) -> proppr_parse.sentiment.Classifier:
    """As `proppr-parse sentiment train`. `data` names a set or a file, or holds items.

    Any setting may be given by name: `train("rest16", arch="dep")`. With `output`, the model is saved there,
    and a run that was interrupted resumes.
    """
    from proppr_parse.sentiment.settings import settings_for

    require_extra()
    chosen = settings_for(**settings)
    check_writable(output)

    from proppr_parse.sentiment.arguments import check_choices, gather_items, gather_trees, gather_vectors
    from proppr_parse.sentiment.examples import make_examples
    from proppr_parse.sentiment.training import fit_classifier

    check_choices(chosen, trees, vectors)
    train_items, dev_items = gather_items(data, dev, encoding)
    carried, source = gather_trees(train_items, parser, trees, jobs)
    examples, held_out = (make_examples(items, source, chosen) for items in (train_items, dev_items))
    return fit_classifier(
        examples,
        held_out,
        chosen,
        carried,
        gather_vectors(vectors, examples, chosen),
        output=output,
        threads=threads,
        watcher=watcher,
        about={"given_trees": trees is not None},
    )
