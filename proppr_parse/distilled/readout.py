"""From each word's vector of roles to likely heads, their labels and tags. `neural.objective` trains this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.trees.arcs import Arcs

ROLE_WIDTH = 128
ROLES = 4  # dependent and head, for the arc and for its label; the scores of the tags follow them
REACH = 12  # longer arcs share a zone
ROOT_ZONE = 2 * REACH + 1

# A network is surer of itself than new text bears out.
_TEMPERATURE = 1.5
_LEAST_PROBABILITY = 1e-3


def readout_shapes(width: int, tags: int, labels: int) -> dict[str, tuple[int, ...]]:
    roles = ROLES * ROLE_WIDTH + tags
    return {
        "roles.weight": (roles, width),
        "roles.bias": (roles,),
        "arc.weight": (ROLE_WIDTH, ROLE_WIDTH),
        "arc.bias": (ROLE_WIDTH,),
        "arc_zones": (ROOT_ZONE + 1,),
        "label_zones": (ROOT_ZONE + 1, ROLE_WIDTH),
        "label.weight": (labels, ROLE_WIDTH),
        "label.bias": (labels,),
    }


def zones_of(dependents: Any, heads: Any) -> Any:
    """For places in NumPy arrays or PyTorch tensors alike. Place 0 is the root."""
    return ((heads - dependents).clip(-REACH, REACH) + REACH) * (heads > 0) + ROOT_ZONE * (heads == 0)


def read_out(
    roles: Iterable[np.ndarray], weights: Mapping[str, np.ndarray], tags: Sequence[str]
) -> ScorerReading:
    """`roles` has a matrix for each sentence, with a row for its root and then one for each word."""
    return ScorerReading.join([_read_sentence(own, weights, tags) for own in roles])


def _read_sentence(
    roles: np.ndarray, weights: Mapping[str, np.ndarray], tags: Sequence[str]
) -> ScorerReading:
    """A biaffine score for each arc (Dozat and Manning, 2017), and a hidden layer for its label."""
    parts = roles[:, : ROLES * ROLE_WIDTH].reshape(len(roles), ROLES, ROLE_WIDTH)
    places = np.arange(len(roles))
    zones = zones_of(places[1:, None], places)
    wanted = np.tanh(parts[1:, 0]) @ weights["arc.weight"].T + weights["arc.bias"]
    scores = wanted @ np.tanh(parts[:, 1]).T + weights["arc_zones"][zones]
    np.fill_diagonal(scores[:, 1:], -np.inf)
    probabilities = _softmax(scores)
    words, heads = np.nonzero(
        probabilities >= np.minimum(probabilities.max(1, keepdims=True), _LEAST_PROBABILITY)
    )
    hidden = parts[words + 1, 2] + parts[heads, 3] + weights["label_zones"][zones[words, heads]]
    labels = _softmax(np.maximum(hidden, 0) @ weights["label.weight"].T + weights["label.bias"])
    arcs = Arcs(words.searchsorted(places), heads.astype(np.int32), probabilities[words, heads].astype(float))
    return ScorerReading(
        arcs, labels, [tags[tag] for tag in roles[1:, ROLES * ROLE_WIDTH :].argmax(1).tolist()]
    )


def _softmax(scores: np.ndarray) -> np.ndarray:
    powers = np.exp((scores - scores.max(1, keepdims=True)) / _TEMPERATURE)
    return powers / powers.sum(1, keepdims=True)
