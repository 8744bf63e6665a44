"""Aspect sentiment by graph convolution over the parser's trees. Needs the `sentiment` extra."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

from proppr_parse.sentiment.items import POLARITIES, Item
from proppr_parse.support import extras
from proppr_parse.support.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser
    from proppr_parse.sentiment.classifier import Classifier
    from proppr_parse.sentiment.learning import Watcher
    from proppr_parse.sentiment.readers import Items
    from proppr_parse.support.files import FilePath

__all__ = ["POLARITIES", "Item", "load", "read", "train"]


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


def load(path: FilePath) -> Classifier:
    require_extra()
    from proppr_parse.sentiment.classifier import load_classifier

    return load_classifier(path)


def train(
    data: FilePath | Items,
    dev: FilePath | Items | None = None,
    *,
    output: FilePath | None = None,
    parser: FilePath | Parser | None = None,
    trees: FilePath | None = None,
    vectors: FilePath | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    threads: int = 1,
    watcher: Watcher | None = None,
    **settings: Any,
) -> Classifier:
    """As `proppr-parse sentiment train`. `data` names a set or a file, or holds items.

    Any setting may be given by name: `train("rest16", arch="dep")`. With `output`, the model is saved there,
    and a run that was interrupted resumes.
    """
    from proppr_parse.sentiment.settings import settings_for
    from proppr_parse.support.files import check_writable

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
