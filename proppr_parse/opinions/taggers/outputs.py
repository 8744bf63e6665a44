"""What a network says of each character, and what follows from that for spans and pairs.

A row has the scores of the labels, then those of the polarities, then a vector for the character as part of
an aspect, and one for it as part of an opinion. The product of two vectors scores their link.
"""

from __future__ import annotations

from typing import Any, Protocol

import numpy as np

from proppr_parse.opinions.opinion import POLARITIES
from proppr_parse.opinions.taggers.characters import LABELS, Characters

LINK_SIZE = 32
_VECTORS = LABELS + len(POLARITIES)
TAGS, POLARITY = slice(0, LABELS), slice(LABELS, _VECTORS)
AS_ASPECT, AS_OPINION = slice(_VECTORS, _VECTORS + LINK_SIZE), slice(_VECTORS + LINK_SIZE, None)
WIDTH = _VECTORS + 2 * LINK_SIZE
LINK_SCALE = LINK_SIZE**-0.5
# Each vector is turned by its position (Su et al. 2021), so that a product can depend on distance.
TURNS = 0.4 * 0.7 ** np.arange(LINK_SIZE // 2)


class SpanNetwork(Protocol):
    """`description` is JSON, and with `arrays` is all that a model file keeps of it."""

    description: dict[str, Any]

    def read(self, text: Characters) -> np.ndarray:
        """Characters by `WIDTH`."""

    def arrays(self) -> dict[str, np.ndarray]: ...


def polarity_probabilities(outputs: np.ndarray, spans: np.ndarray) -> np.ndarray:
    scores = _means(outputs[:, POLARITY], spans)
    odds = np.exp(scores - scores.max(axis=1, keepdims=True))
    return odds / odds.sum(axis=1, keepdims=True)


def span_vectors(text: Characters, outputs: np.ndarray, spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Each span as an aspect and as an opinion. The product of two is the log-odds that they are linked."""
    places, _ = members(spans)
    angles = (places - text.firsts[text.posts[places]])[:, None] * TURNS
    cosines, sines, vectors = np.cos(angles), np.sin(angles), []
    for side in (AS_ASPECT, AS_OPINION):
        real, imaginary = np.split(outputs[places, side], 2, axis=1)
        turned = np.hstack([real * cosines - imaginary * sines, real * sines + imaginary * cosines])
        vectors.append(_run_means(turned, spans))
    return vectors[0] * LINK_SCALE, vectors[1]


def members(spans: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """The characters of all spans, one span after another, and where each span starts among them."""
    lengths = spans[:, 1] - spans[:, 0]
    offsets = np.cumsum(lengths) - lengths
    return np.arange(lengths.sum()) + np.repeat(spans[:, 0] - offsets, lengths), offsets


def _means(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    return _run_means(values[members(spans)[0]], spans)


def _run_means(values: np.ndarray, spans: np.ndarray) -> np.ndarray:
    if not len(spans):
        return values
    return np.add.reduceat(values, members(spans)[1]) / (spans[:, 1:] - spans[:, :1])
