"""The training runs behind the sentiment tables. Each leaves one JSON file, and is not run twice."""

from __future__ import annotations

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache, cached_property
from pathlib import Path
from statistics import fmean
from typing import Any

from sentiment_plan import DESIGNS, FOR_BERT, FOR_DIAASQ, PARTS, RESTAURANTS, Run

import proppr_parse
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.examples import AspectExample, make_examples
from proppr_parse.sentiment.inference import Prediction, infer, score_predictions
from proppr_parse.sentiment.items import POLARITIES
from proppr_parse.sentiment.network import Input, Network
from proppr_parse.sentiment.parsers import english_parser
from proppr_parse.sentiment.settings import GcnSettings, settings_for
from proppr_parse.sentiment.splits import SPLITS, read_split
from proppr_parse.sentiment.training import fit_classifier
from proppr_parse.sentiment.trees import ParsedTrees
from proppr_parse.sentiment.vectors import StaticVectors, load_vectors
from proppr_parse.support.files import atomic_output

_NOT_IN_TRAINING = {"__init__", "archive", "arguments", "classifier", "pictures"}
_NOT_IN_TRAINING |= {"foreign", "job", "mentions_job", "opinions_job"}
# What these give is part of a result's origin by itself.
_NOT_IN_TRAINING |= {"diaasq", "items", "parsers", "readers", "settings", "splits"}
_OF_ENCODERS = ("batches", "device", "subwords", "threads")
_CLEAR_GAIN = 1.0  # on dev, in the mean of accuracy and macro-F1


@dataclass(frozen=True)
class Study:
    """The folder of results, and what the runs are made from. Without `vectors`, English has its BERT's."""

    folder: Path
    vectors: str | None = None
    english_parser: str | None = None
    english_bert: str = "google-bert/bert-base-uncased"
    chinese_bert: str = "google-bert/bert-base-chinese"
    most_items: int | None = None

    def settings(self, run: Run) -> GcnSettings:
        chosen = FOR_BERT | {"encoder": self._bert(run)} if run.bert else FOR_DIAASQ if run.chinese else {}
        design = DESIGNS[self.settled(run).design or "plain"]
        return settings_for(arch=run.arch, seed=run.seed, **chosen | design | dict(run.others))

    def settled(self, run: Run) -> Run:
        return run if run.design or run.arch == "dep" else run._replace(design=self.best_design)

    @cached_property
    def best_design(self) -> str:
        """On the dev items of the two small sets. It takes a clear gain to leave the plain one."""
        merits = {"plain": 0.0}
        for design in DESIGNS:
            results = [self.result(run) for run in PARTS["designs"] if run.design == design]
            if all(results):
                merit = fmean(fmean(on_dev(result)) for result in filter(None, results))
                merits[design] = merit + _CLEAR_GAIN * (design == "plain")
        return max(merits, key=merits.__getitem__)

    def file(self, run: Run) -> Path:
        return self.folder / f"{self.settled(run).name}.json"

    def origin(self, run: Run) -> dict[str, Any]:
        """All that shapes a result. An encoder counts by the last part of its name."""
        return {
            "code": _code_digest(),
            "settings": self.settings(run).stored() | {"encoder": Path(self._bert(run)).name},
            "parser": self._parser(run).model.signature,
            "vectors": self.vectors and _digest(Path(self.vectors)),
            "items": [_items_digest(run.dataset), self.most_items],
        }

    def result(self, run: Run) -> dict[str, Any] | None:
        """A result of other code, settings, items, trees or vectors counts as none."""
        path = self.file(run)
        result = json.loads(path.read_bytes()) if path.exists() else None
        return result if result and result.get("origin") == self.origin(run) else None

    def carry_out(self, run: Run) -> None:
        started, origin = time.time(), self.origin(run)
        train, dev, test = (self.examples(run, split) for split in ("train", "dev", "test"))
        inputs: list[Input] = []
        by_epoch = []

        def score_on_test(network: Network) -> None:
            """Only for the protocol of Zhang et al. Training does not see it."""
            inputs[:] = inputs or network.encoder.prepare(test)
            by_epoch.append(score_predictions(infer(network, inputs))[:2])

        vectors = None if run.bert else self.static_vectors(run)
        classifier = fit_classifier(train, dev, self.settings(run), None, vectors, probe=score_on_test)
        predictions = infer(classifier.network, inputs)
        targets = RESTAURANTS if run.dataset == "twitter" and run.seed == 1 else ()
        others = {
            name: classifier.classify(self.examples(run._replace(dataset=name), "test")) for name in targets
        }
        result = {
            "origin": origin,
            "training": classifier.training,
            "test": score_predictions(predictions)._asdict(),
            "test_by_epoch": by_epoch,
            "answers": "".join(str(POLARITIES.index(each.polarity)) for each in predictions),
            "attention": _attention_by_distance(predictions),
            "transfer": {name: score_predictions(found)._asdict() for name, found in others.items()},
            "device": classifier.network.classifier.weight.device.type,
            "seconds": time.time() - started,
        }
        with atomic_output(self.file(run)) as stream:
            json.dump(result, stream)

    def examples(self, run: Run, split: str) -> list[AspectExample]:
        items = read_split(run.dataset, split)[: self.most_items]
        return make_examples(items, ParsedTrees(self._parser(run), cache=True), self.settings(run))

    def static_vectors(self, run: Run) -> StaticVectors:
        return _vectors(self, run.dataset)

    def _bert(self, run: Run) -> str:
        return self.chinese_bert if run.chinese else self.english_bert

    def _parser(self, run: Run) -> Parser:
        return _load_parser(run.parser if run.chinese else self.english_parser)


def on_dev(result: dict[str, Any]) -> list[float]:
    epoch = result["training"]["epochs"][result["training"]["best_epoch"] - 1]
    return [epoch["accuracy"], epoch["macro_f1"]]


@cache
def _vectors(study: Study, dataset: str) -> StaticVectors:
    run = Run(dataset, "dep")
    if run.chinese:
        return load_vectors(study.chinese_bert, (), 0)
    words = {word for example in study.examples(run, "train") for word in example.words}
    return load_vectors(study.vectors or study.english_bert, words, GcnSettings.vocabulary)


@cache
def _load_parser(name: str | None) -> Parser:
    return proppr_parse.load(name) if name else english_parser(1)


@cache
def _digest(*files: Path) -> str:
    return hashlib.sha256(b"".join(file.read_bytes() for file in files)).hexdigest()[:16]


@cache
def _items_digest(dataset: str) -> str:
    items = [(i.text, i.start, i.end, i.polarity) for split in SPLITS for i in read_split(dataset, split)]
    return hashlib.sha256(json.dumps(items).encode()).hexdigest()[:16]


def _code_digest() -> str:
    """Of this file and the modules that training runs."""
    package = Path(proppr_parse.__file__).parent
    sources = [file for file in sorted(package.glob("sentiment/*.py")) if file.stem not in _NOT_IN_TRAINING]
    return _digest(Path(__file__), *sources, *(package / "encoders" / f"{name}.py" for name in _OF_ENCODERS))


def _attention_by_distance(predictions: Sequence[Prediction]) -> list[float]:
    """The mean weight of a word at each distance from the aspect, whose own words are at 0."""
    weights = defaultdict(list)
    for prediction in predictions:
        first, last = prediction.example.first, prediction.example.stop - 1
        for place, weight in enumerate(prediction.attention.tolist()):
            weights[max(first - place, place - last, 0)].append(weight)
    return [sum(weights[distance]) / len(weights[distance]) for distance in range(len(weights))]
