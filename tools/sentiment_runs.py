"""The training runs behind the sentiment tables. Each leaves one JSON file, and is not run twice."""

from __future__ import annotations

import hashlib
import json
import time
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import asdict
from functools import lru_cache
from pathlib import Path
from typing import Any, NamedTuple

import proppr_parse
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.classifier import Classifier
from proppr_parse.sentiment.examples import AspectExample, make_examples
from proppr_parse.sentiment.inference import Prediction, score_predictions
from proppr_parse.sentiment.parsers import default_parser
from proppr_parse.sentiment.settings import GRAPHS, GcnSettings, settings_for
from proppr_parse.sentiment.splits import read_split
from proppr_parse.sentiment.training import fit_classifier
from proppr_parse.sentiment.trees import ParsedTrees
from proppr_parse.sentiment.vectors import StaticVectors, load_vectors
from proppr_parse.support.files import atomic_output
from proppr_parse.support.resources import RULES

ENGLISH_BERT, CHINESE_BERT = "google-bert/bert-base-uncased", "google-bert/bert-base-chinese"
ENGLISH = ("twitter", "lap14", "rest14", "rest15", "rest16")
SEEDS = (1, 2, 3)
LAMBDAS = (0.0, 0.2, 0.5, 0.8, 1.0)
RESTAURANTS = ("rest14", "rest15", "rest16")

# By set, and whether with BERT. Most save hours on a CPU; Rest14's for BERT were chosen on dev.
_OTHER_SETTINGS: dict[tuple[str, bool], dict[str, float]] = {
    ("rest14", False): {"epochs": 10},
    ("diaasq", False): {"epochs": 5, "window": 40},
    ("rest14", True): {"tuned_layers": 12, "encoder_rate": 3e-5, "learning_rate": 1e-4, "averaging": 0.5},
    ("diaasq", True): {"epochs": 1, "tuned_layers": 4, "window": 40},
}


class Run(NamedTuple):
    dataset: str
    arch: str = "kuma"
    seed: int = 1
    bert: bool = False
    graph: str = "tree"
    without: str = "nothing"
    latent_share: float = GcnSettings.latent_share

    @property
    def name(self) -> str:
        return "-".join(map(str, (self._asdict() | {"bert": "bert" if self.bert else "bilstm"}).values()))

    @property
    def settings(self) -> GcnSettings:
        chosen: dict[str, Any] = self._asdict()
        del chosen["dataset"], chosen["bert"]
        if self.bert:
            chosen["encoder"] = CHINESE_BERT if self.dataset == "diaasq" else ENGLISH_BERT
        chosen |= _OTHER_SETTINGS.get((self.dataset, self.bert), {})
        return settings_for(**chosen)


def seeded(*runs: Run) -> list[Run]:
    return [run._replace(seed=seed) for seed in SEEDS for run in runs]


VARIANTS = {
    "depGCN": Run("rest16", "dep"),
    "sanGCN": Run("rest16", "san"),
    "sparseGCN": Run("rest16", "sparse"),
    "kumaGCN": Run("rest16"),
    "kumaGCN without the latent graph": Run("rest16", without="latent"),
    "kumaGCN without the tree": Run("rest16", without="dep"),
}
PARTS = {
    "first": seeded(Run("rest16"), Run("rest16", "dep"), Run("diaasq")),
    "english": seeded(*(Run(dataset, arch) for arch in ("kuma", "dep") for dataset in ENGLISH)),
    "bert": [Run(dataset, bert=True) for dataset in ("rest16", "diaasq", "rest14")]
    + [Run("rest16", "dep", bert=True)],
    "variants": seeded(*VARIANTS.values()),
    "lambda": [Run(dataset, latent_share=share) for dataset in ("rest15", "rest16") for share in LAMBDAS],
    "trees": seeded(
        *(Run(dataset, "dep", graph=graph) for dataset in ("rest16", "diaasq") for graph in GRAPHS)
    ),
    "more-bert": [Run(dataset, arch, bert=True) for arch in ("kuma", "dep") for dataset in ENGLISH],
}


def result_of(run: Run, folder: Path) -> dict[str, Any] | None:
    """A result that was made with other settings or code counts as none."""
    path = folder / f"{run.name}.json"
    result = json.loads(path.read_text(encoding="utf-8")) if path.exists() else None
    fits = result and (result["settings"], result.get("code")) == (asdict(run.settings), _code_digest())
    return result if fits else None


@lru_cache
def _code_digest() -> str:
    """Of this file, the whole package, and the models and rules that give the trees."""
    package = Path(proppr_parse.__file__).parent
    files = [*package.rglob("*.py"), *package.rglob("*.model"), *RULES.rglob("*.ppr"), *RULES.rglob("*.yaml")]
    return hashlib.sha256(
        b"".join(file.read_bytes() for file in [Path(__file__), *sorted(files)])
    ).hexdigest()


def carry_out(run: Run, folder: Path, english_vectors: str | None) -> None:
    settings, code, started = run.settings, _code_digest(), time.process_time()
    train, dev = (examples_of(run.dataset, split, settings) for split in ("train", "dev"))
    vectors = None if run.bert else vectors_for(run.dataset, english_vectors)
    model = folder / f"{run.name}.model"
    classifier = fit_classifier(train, dev, settings, None, vectors, output=model)
    predictions = _test(classifier, run.dataset)
    result = {
        "settings": asdict(settings),
        "code": code,
        "training": classifier.training,
        "test": score_predictions(predictions)._asdict(),
        "attention": _attention_by_distance(predictions),
        "transfer": {
            target: score_predictions(_test(classifier, target))._asdict()
            for target in (RESTAURANTS if run.dataset == "twitter" and run.seed == 1 else ())
        },
        "cpu_seconds": time.process_time() - started,
    }
    with atomic_output(folder / f"{run.name}.json") as stream:
        json.dump(result, stream, indent=1)
    model.unlink()


def examples_of(dataset: str, split: str, settings: GcnSettings) -> list[AspectExample]:
    trees = ParsedTrees(_parser(dataset == "diaasq"), cache=True)
    return make_examples(read_split(dataset, split), trees, settings)


@lru_cache(maxsize=6)
def vectors_for(dataset: str, english_vectors: str | None) -> StaticVectors:
    source = CHINESE_BERT if dataset == "diaasq" else english_vectors or ENGLISH_BERT
    words = {word for example in examples_of(dataset, "train", GcnSettings()) for word in example.words}
    return load_vectors(source, words, GcnSettings.vocabulary)


@lru_cache
def _parser(chinese: bool) -> Parser:
    return default_parser((item.text for item in read_split("diaasq" if chinese else "rest16", "train")), 1)


def _test(classifier: Classifier, dataset: str) -> list[Prediction]:
    return classifier.classify(examples_of(dataset, "test", classifier.settings))


def _attention_by_distance(predictions: Sequence[Prediction]) -> list[float]:
    """The mean weight of a word at each distance from the aspect, whose own words are at 0."""
    weights = defaultdict(list)
    for prediction in predictions:
        first, last = prediction.example.first, prediction.example.stop - 1
        for place, weight in enumerate(prediction.attention.tolist()):
            weights[max(first - place, place - last, 0)].append(weight)
    return [sum(weights[distance]) / len(weights[distance]) for distance in range(len(weights))]
