"""From examples to a trained classifier."""

from __future__ import annotations

import hashlib
import json
import logging
import os
from collections.abc import Sequence
from pathlib import Path

from proppr_parse.encoders.device import best_device, seeded
from proppr_parse.encoders.threads import torch_threads
from proppr_parse.parser.pipeline import Parser
from proppr_parse.sentiment.bilstm import BiLstm, learned_vocabulary
from proppr_parse.sentiment.classifier import Classifier
from proppr_parse.sentiment.examples import AspectExample, report_changes
from proppr_parse.sentiment.learning import GcnLearner, Probe, Watcher, best_epoch
from proppr_parse.sentiment.network import Input, Network, WordEncoder
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.vectors import StaticVectors
from proppr_parse.support.files import FilePath

log = logging.getLogger(__name__)

_PREPARED_AT_ONCE = 512


def new_network(
    train: Sequence[AspectExample], settings: GcnSettings, vectors: StaticVectors | None
) -> Network:
    encoder: WordEncoder
    with seeded(settings.seed):
        if settings.pretrained:
            from proppr_parse.encoders.hub import read_pretrained
            from proppr_parse.sentiment.pretrained import Pretrained

            encoder = Pretrained(*read_pretrained(settings.encoder), settings)
        else:
            encoder = BiLstm(learned_vocabulary(train, vectors), vectors, settings)
        return Network(encoder, settings).to(best_device())


def fit_classifier(
    train: Sequence[AspectExample],
    dev: Sequence[AspectExample],
    settings: GcnSettings,
    parser: Parser | None,
    vectors: StaticVectors | None = None,
    *,
    output: FilePath | None = None,
    threads: int = 1,
    watcher: Watcher | None = None,
    about: dict[str, object] | None = None,
    probe: Probe | None = None,
) -> Classifier:
    """With `output`, the model is saved there, and until then a checkpoint lies beside it."""
    with seeded(settings.seed), torch_threads(threads):
        network = new_network(train, settings, vectors)
        checkpoint = None if output is None else _checkpoint_for(output, network, [*train, *dev], len(dev))
        inputs = _prepare(network, [*train, *dev], watcher)
        report_changes([each.example for each in inputs])
        learner = GcnLearner(network, inputs[: len(train)], inputs[len(train) :])
        learner.learn(checkpoint, watcher, probe)
    classifier = Classifier(network, parser, training_record(learner) | (about or {}))
    if output is not None and checkpoint is not None:
        classifier.save(output)
        checkpoint.unlink(missing_ok=True)
    return classifier


def training_record(learner: GcnLearner) -> dict[str, object]:
    return {
        "train_items": len(learner.train),
        "dev_items": len(learner.dev),
        "epochs": [epoch._asdict() for epoch in learner.history],
        "best_epoch": best_epoch(learner.history),
    }


def _prepare(network: Network, examples: list[AspectExample], watcher: Watcher | None) -> list[Input]:
    inputs: list[Input] = []
    while len(inputs) < len(examples):
        if watcher:
            watcher("encoding", len(inputs), len(examples))
        inputs += network.encoder.prepare(examples[len(inputs) : len(inputs) + _PREPARED_AT_ONCE])
    return inputs


def _checkpoint_for(output: FilePath, network: Network, examples: list[AspectExample], dev_size: int) -> Path:
    """Named by all that shapes the run, so that another run neither takes it up nor overwrites it."""
    data: list[object] = [
        (each.words, each.first, each.stop, each.arcs, each.item.polarity) for each in examples
    ]
    if network.relations is not None:
        data.append(tuple(each.labels for each in examples))
    digest = hashlib.sha256(json.dumps([network.settings.stored(), data, dev_size]).encode())
    for tensor in network.state_dict().values():
        digest.update(tensor.cpu().contiguous().numpy())
    return Path(f"{os.fspath(output)}.{digest.hexdigest()[:12]}.checkpoint")
