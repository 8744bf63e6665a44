"""The sentiment model as its users hold it: raw posts and aspects in, polarities out."""

from __future__ import annotations

import logging
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import IO, Any, cast

import proppr_parse
from proppr_parse.encoders.device import best_device, seeded
from proppr_parse.encoders.threads import one_thread
from proppr_parse.parser.loading import parser_of
from proppr_parse.parser.model import model_from_bytes
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.archive import Archive, read_archive, write_archive
from proppr_parse.sentiment.bilstm import BiLstm
from proppr_parse.sentiment.examples import AspectExample, make_examples, report_changes
from proppr_parse.sentiment.foreign import count_foreign, report_foreign
from proppr_parse.sentiment.inference import PolarityScores, Prediction, infer, score_predictions
from proppr_parse.sentiment.network import Network, WordEncoder
from proppr_parse.sentiment.readers import Aspects, Items, given_items, given_mentions, labelled_items
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.trees import GivenTrees, ParsedTrees, TreeSource, user_dictionary
from proppr_parse.sentiment.vectors import StaticVectors
from proppr_parse.support import resources
from proppr_parse.support.archives import blaming
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output

log = logging.getLogger(__name__)

_KIND = "sentiment-model"
_AT_ONCE = 1024  # examples whose encodings are in memory together


class Classifier:
    """Made by `sentiment.train` or `sentiment.load`. `training` records the epochs and the chosen one."""

    def __init__(self, network: Network, parser: Parser | None, training: dict[str, Any]) -> None:
        self.network, self.parser, self.training = network.eval(), parser, training
        self.settings = network.settings

    def predict(
        self, items: Items | Iterable[str], *, aspects: Aspects | None = None, trees: FilePath | None = None
    ) -> list[Prediction]:
        """An item is a dict with `text` and `aspect`. `trees` names a CoNLL-U file to use, not the parser.

        With `aspects`, the items are posts, and each occurrence of an aspect gets a prediction.
        """
        checked = (
            given_items(cast(Items, items), False) if aspects is None else given_mentions(items, aspects)
        )
        predictions = self.classify(make_examples(checked, self.tree_source(trees), self.settings))
        report_changes([prediction.example for prediction in predictions], logging.INFO)
        report_foreign(count_foreign(self.parser, checked))
        return predictions

    def evaluate(self, items: FilePath | Items, *, trees: FilePath | None = None) -> PolarityScores:
        return score_predictions(self.predict(labelled_items(items), trees=trees))

    def classify(self, examples: Sequence[AspectExample]) -> list[Prediction]:
        predictions = []
        with one_thread():
            for start in range(0, len(examples), _AT_ONCE):
                inputs = self.network.encoder.prepare(examples[start : start + _AT_ONCE])
                predictions += infer(self.network, inputs)
        return predictions

    def tree_source(self, trees: FilePath | None = None) -> TreeSource:
        if trees is not None:
            self.settings.require_hard_trees()
            return GivenTrees(trees)
        if self.parser is None:
            raise InputError("this model was trained on given trees and carries no parser; pass --trees")
        if self.training.get("given_trees"):
            log.warning("This model was trained on given trees, and now gets its parser's; see --trees.")
        return ParsedTrees(self.parser)

    def save(self, path: FilePath, *, shipped_parser: str | None = None) -> None:
        """With `shipped_parser`, the file names that parser and carries none, so it changes with releases."""
        parser = None if shipped_parser else self.parser
        header = {
            "settings": self.settings.stored(),
            "shipped_parser": shipped_parser,
            "encoder": self.network.encoder.description(),
            "training": self.training,
            "has_parser": parser is not None,
            "user_words": user_dictionary(parser) if parser else [],
        }
        content = Archive(header, self.network.state_dict(), parser.model.content if parser else None)
        with atomic_output(path, binary=True) as stream:
            write_archive(stream, _KIND, content)


def load_classifier(path: FilePath) -> Classifier:
    with blaming(path), Path(path).open("rb") as stream:
        return read_classifier(stream, path)


def read_classifier(stream: IO[bytes], name: FilePath) -> Classifier:
    with blaming(name):
        header, tensors, packed_parser = read_archive(stream, _KIND)
        settings = GcnSettings(**header["settings"])
        with seeded(settings.seed):
            network = Network(_encoder(header["encoder"], tensors, settings), settings)
        network.load_state_dict(tensors)
        parser = None if packed_parser is None else parser_of(model_from_bytes(packed_parser, name), name)
        if shipped := header.get("shipped_parser"):
            parser = proppr_parse.load(resources.MODELS[shipped])
        if parser and header["user_words"]:
            parser = parser.with_user_words(list(header["user_words"]))
        return Classifier(network.to(best_device()), parser, dict(header["training"]))


def _encoder(description: dict[str, Any], tensors: Mapping[str, Any], settings: GcnSettings) -> WordEncoder:
    if settings.pretrained:
        from proppr_parse.sentiment.pretrained import Pretrained, untrained_model

        return Pretrained(description["tokenizer"], untrained_model(description["config"]), settings)
    static = description["static"]
    vectors = static and StaticVectors(tensors["encoder.table"].numpy(), static["words"], static["tokenizer"])
    return BiLstm(description["vocabulary"], vectors, settings)
