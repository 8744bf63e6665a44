"""Builds the shipped sentiment model. It needs diaasq and dimabsa (`proppr-parse data fetch NAME`).

A checkpoint beside OUTPUT lets the command resume. Delete it before a run with other settings.
"""

from __future__ import annotations

import argparse
import logging
from dataclasses import replace
from itertools import islice
from pathlib import Path

from shipped_sentiment import material
from shipped_sentiment.generated import Generator
from shipped_sentiment.guided import GuidedLearner
from shipped_sentiment.small_vectors import shippable, small_vectors

import proppr_parse
from proppr_parse import sentiment
from proppr_parse.encoders.device import best_device, seeded
from proppr_parse.encoders.threads import one_thread
from proppr_parse.sentiment.bilstm import BiLstm, learned_vocabulary
from proppr_parse.sentiment.classifier import Classifier
from proppr_parse.sentiment.examples import make_examples
from proppr_parse.sentiment.network import Network
from proppr_parse.sentiment.settings import settings_for
from proppr_parse.sentiment.training import training_record
from proppr_parse.sentiment.trees import ParsedTrees
from proppr_parse.support.files import read_lines

log = logging.getLogger("proppr_parse")

PARSER = "ud"
SETTINGS = {"arch": "dep", "graph": "labelled", "epochs": 5, "batch_size": 64, "dropout": 0.45}
GUIDANCE = 0.5
TRAINING_WINDOW = 40  # which saves time
RAW_POSTS, DEV_OF_OTHERS = 40_000, 150  # few, so that DiaASQ leads the choice of epoch


def build(output: Path, posts: str, vectors: str, encoder: str) -> None:
    settings, parser = settings_for(**SETTINGS), proppr_parse.load(PARSER)
    sources, dev = material.training_lessons(), material.dev_items()
    log.info("%s", {name: len(lessons) for name, lessons in sources.items()})
    lessons = [*sources["diaasq"], *(each for lessons in sources.values() for each in lessons)]
    others = (dev["dimabsa"], dev["starter"], Generator(3).items(DEV_OF_OTHERS))
    checks = [*dev["diaasq"], *(item for items in others for item in islice(items, DEV_OF_OTHERS))]
    trees, narrow = ParsedTrees(parser, cache=True), replace(settings, window=TRAINING_WINDOW)
    train = make_examples([each.item for each in lessons], trees, narrow)
    raw = (line for _, line in islice(read_lines(posts), RAW_POSTS))
    table = small_vectors(
        (word for each in train for word in each.words),
        (token.form for sentence in parser.stream(raw) for token in sentence.tokens),
        vectors,
        encoder,
    )
    checkpoint = output.with_suffix(".checkpoint")
    with seeded(settings.seed), one_thread():
        words = BiLstm(shippable(learned_vocabulary(train, table)), table, settings)
        network = Network(words, settings).to(best_device())
        inputs = words.prepare(train), words.prepare(make_examples(checks, trees, settings))
        learner = GuidedLearner(network, *inputs, lessons, GUIDANCE)
        learner.learn(checkpoint)
    Classifier(network.half(), None, training_record(learner)).save(output, shipped_parser=PARSER)
    checkpoint.unlink(missing_ok=True)
    saved = sentiment.load(output)
    for name, items in dev.items():
        log.info("%s dev: %.2f / %.2f", name, *saved.evaluate(items)[:2])


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("output", type=Path, metavar="OUTPUT")
    options.add_argument("--posts", required=True, help="raw posts, one a line; their words get vectors")
    options.add_argument("--vectors", required=True, help="Chinese word vectors, from spacy_vectors.py")
    options.add_argument("--encoder", default="google-bert/bert-base-chinese", help="for its embeddings")
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    build(**vars(options.parse_args()))


if __name__ == "__main__":
    main()
