"""Times a training epoch and test inference on Rest16 for each architecture, on one thread, in turns."""

from __future__ import annotations

import argparse
import time
from collections.abc import Callable
from functools import partial
from pathlib import Path

from sentiment_plan import Run
from sentiment_runs import Study

from proppr_parse.encoders.threads import torch_threads
from proppr_parse.sentiment.classifier import Classifier
from proppr_parse.sentiment.learning import GcnLearner
from proppr_parse.sentiment.settings import ARCHITECTURES, GcnSettings
from proppr_parse.sentiment.training import new_network


def seconds(work: Callable[[], object]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--vectors", help="[default: BERT's embeddings]")
    options.add_argument("--turns", type=int, default=3, help="the best counts")
    arguments = options.parse_args()
    study, run = Study(Path(), arguments.vectors), Run("rest16", "dep")
    train, test = (study.examples(run, split) for split in ("train", "test"))
    tasks = []
    for arch in ARCHITECTURES:
        network = new_network(train, GcnSettings(arch=arch), study.static_vectors(run))
        tasks.append(GcnLearner(network, network.encoder.prepare(train), []).run_epoch)
        tasks.append(partial(Classifier(network, None, {}).classify, test))
    with torch_threads(1):
        turns = [[seconds(task) for task in tasks] for _ in range(arguments.turns)]
    best = list(map(min, zip(*turns, strict=True)))
    print("| Architecture | Epoch, s | Times dep's | Test inference, s | Times dep's |")
    print("| --- " * 5 + "|")
    for arch, epoch, inference in zip(ARCHITECTURES, best[::2], best[1::2], strict=True):
        print(
            f"| {arch} | {epoch:.2f} | {epoch / best[0]:.2f} | {inference:.2f} | {inference / best[1]:.2f} |"
        )


if __name__ == "__main__":
    main()
