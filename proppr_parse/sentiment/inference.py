"""Running a network without learning, and scoring its answers."""

from __future__ import annotations

from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import POLARITIES
from proppr_parse.sentiment.network import Input, Network

_BATCH_SIZE = 32


class Prediction(NamedTuple):
    """`attention` has a weight for each of `example.words`, and `latent` (the last A_lat) for each pair."""

    polarity: str
    probabilities: dict[str, float]
    example: AspectExample
    attention: np.ndarray
    latent: np.ndarray | None


def infer(network: Network, inputs: Sequence[Input]) -> list[Prediction]:
    network.eval()
    predictions, batch_size = {}, _BATCH_SIZE * (4 if network.classifier.weight.is_cuda else 1)
    with torch.inference_mode():
        for batch in batches_by_size([each.size for each in inputs], batch_size):
            logits, attention, latent = network([inputs[index] for index in batch])
            if latent is not None:
                latent = (latent[:, -1] if network.settings.graph_per_block else latent).cpu()
            attention = attention.cpu()
            for row, (index, shares) in enumerate(zip(batch, logits.softmax(-1).tolist(), strict=True)):
                example = inputs[index].example
                size, probabilities = len(example.words), dict(zip(POLARITIES, shares, strict=True))
                predictions[index] = Prediction(
                    max(POLARITIES, key=probabilities.__getitem__),
                    probabilities,
                    example,
                    attention[row, :size].numpy(),
                    None if latent is None else latent[row, :size, :size].numpy(),
                )
    return [predictions[index] for index in range(len(inputs))]


class PolarityScores(NamedTuple):
    """From 0 to 100. `f1` has each polarity in the labels or predictions; `macro_f1` is their mean."""

    accuracy: float
    macro_f1: float
    f1: dict[str, float]
    items: int


def score(gold: Sequence[str | None], predicted: Sequence[str]) -> PolarityScores:
    right = Counter(guess for label, guess in zip(gold, predicted, strict=True) if label == guess)
    named = Counter([*gold, *predicted])
    f1 = {polarity: 200 * right[polarity] / named[polarity] for polarity in POLARITIES if named[polarity]}
    return PolarityScores(100 * right.total() / len(gold), sum(f1.values()) / len(f1), f1, len(gold))


def score_predictions(predictions: Sequence[Prediction]) -> PolarityScores:
    return score(
        [each.example.item.polarity for each in predictions], [each.polarity for each in predictions]
    )
