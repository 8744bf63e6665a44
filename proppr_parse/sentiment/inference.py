"""Running a network without learning."""

from __future__ import annotations

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.sentiment.examples import Example
from proppr_parse.sentiment.items import POLARITIES
from proppr_parse.sentiment.network import Input, Network
from proppr_parse.sentiment.scores import Scores, score

_BATCH_SIZE = 32


class Prediction(NamedTuple):
    """`attention` has a weight for each of `example.words`, and `latent` (A_lat) one for each pair."""

    polarity: str
    probabilities: dict[str, float]
    example: Example
    attention: np.ndarray
    latent: np.ndarray | None


def infer(network: Network, inputs: Sequence[Input]) -> list[Prediction]:
    network.eval()
    predictions = {}
    with torch.inference_mode():
        for batch in batches_by_size([each.size for each in inputs], _BATCH_SIZE):
            logits, attention, latent = network([inputs[index] for index in batch])
            for row, (index, shares) in enumerate(zip(batch, logits.softmax(-1).tolist(), strict=True)):
                example = inputs[index].example
                size, probabilities = len(example.words), dict(zip(POLARITIES, shares, strict=True))
                predictions[index] = Prediction(
                    max(POLARITIES, key=probabilities.__getitem__),
                    probabilities,
                    example,
                    attention[row, :size].cpu().numpy(),
                    None if latent is None else latent[row, :size, :size].cpu().numpy(),
                )
    return [predictions[index] for index in range(len(inputs))]


def score_predictions(predictions: Sequence[Prediction]) -> Scores:
    return score(
        [each.example.item.polarity for each in predictions], [each.polarity for each in predictions]
    )
