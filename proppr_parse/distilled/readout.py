"""From each word's vector of roles to likely heads, their labels and tags. `neural.objective` trains this."""

from __future__ import annotations

from collections.abc import Iterable, Mapping, Sequence
from typing import Any

import numpy as np

from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.support.jit import kernel
from proppr_parse.trees.arcs import Arcs

ROLE_WIDTH = 128
ROLES = 4  # dependent and head, for the arc and for its label; the scores of the tags follow them
REACH = 12  # longer arcs share a zone
ROOT_ZONE = 2 * REACH + 1

# A network is surer of itself than new text bears out.
_TEMPERATURE = 1.5
_LEAST_PROBABILITY = 1e-3
_USUAL_PLACES = 256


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


def _zone_table(places: int) -> np.ndarray:
    """By head and then by word."""
    return zones_of(np.arange(1, places), np.arange(places)[:, None])


_USUAL_ZONES = _zone_table(_USUAL_PLACES)


def read_out(
    roles: Iterable[np.ndarray], weights: Mapping[str, np.ndarray], tags: Sequence[str]
) -> ScorerReading:
    """`roles` has a matrix for each sentence, with a row for its root and then one for each word."""
    return ScorerReading.join([_read_sentence(own, weights, tags) for own in roles])


def _read_sentence(
    roles: np.ndarray, weights: Mapping[str, np.ndarray], tags: Sequence[str]
) -> ScorerReading:
    """A biaffine score for each arc (Dozat and Manning, 2017), and a hidden layer for its label.

    The choices run down each column, since NumPy is slow to sum along short rows.
    """
    size, roles = len(roles), np.ascontiguousarray(roles, np.float32)
    zones = _USUAL_ZONES[:size, : size - 1] if size <= _USUAL_PLACES else _zone_table(size)
    squashed = np.tanh(roles[:, : 2 * ROLE_WIDTH])
    wanted = weights["arc.weight"] @ squashed[1:, :ROLE_WIDTH].T + weights["arc.bias"][:, None]
    scores = squashed[:, ROLE_WIDTH:] @ wanted + weights["arc_zones"].take(zones)
    scores[1:].ravel()[::size] = -np.inf  # no word is its own head
    probabilities = _softmax(scores)
    words, heads = (probabilities >= np.minimum(probabilities.max(0), _LEAST_PROBABILITY)).T.nonzero()
    hidden = np.empty((len(words), ROLE_WIDTH), np.float32)
    _join_roles(roles, weights["label_zones"], words + 1, heads.copy(), zones[heads, words], hidden)
    labels = _softmax(weights["label.weight"] @ hidden.T + weights["label.bias"][:, None]).T
    starts = words.searchsorted(np.arange(size))
    arcs = Arcs(starts, heads.astype(np.int32), probabilities[heads, words].astype(float))
    best_tags = roles[1:, ROLES * ROLE_WIDTH :].argmax(1).tolist()
    return ScorerReading(arcs, np.ascontiguousarray(labels), [tags[tag] for tag in best_tags])


def _softmax(scores: np.ndarray) -> np.ndarray:
    """Of each column, in place."""
    scores -= scores.max(0)
    scores /= _TEMPERATURE
    np.exp(scores, out=scores)
    scores /= scores.sum(0)
    return scores


@kernel
def _join_roles(
    roles: np.ndarray,
    of_zone: np.ndarray,
    dependents: np.ndarray,
    heads: np.ndarray,
    zones: np.ndarray,
    hidden: np.ndarray,
) -> None:
    for arc in range(len(hidden)):
        dependent, head, zone = dependents[arc], heads[arc], zones[arc]
        for at in range(ROLE_WIDTH):
            total = (
                roles[dependent, 2 * ROLE_WIDTH + at] + roles[head, 3 * ROLE_WIDTH + at] + of_zone[zone, at]
            )
            hidden[arc, at] = max(total, np.float32(0))
