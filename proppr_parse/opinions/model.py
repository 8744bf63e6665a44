"""What an opinions model holds."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from proppr_parse.logic.values import LARGEST_WEIGHT, FeatureName
from proppr_parse.opinions.model_file import pack_model, unpack_model
from proppr_parse.opinions.taggers import recurrent
from proppr_parse.opinions.taggers.crf import Crf
from proppr_parse.opinions.taggers.outputs import SpanNetwork
from proppr_parse.support.archives import blaming
from proppr_parse.support.extras import require_extra
from proppr_parse.support.files import FilePath

_NETWORK = "network/"


@dataclass(frozen=True, eq=False)
class OpinionModel:
    """`parser` is the name of a shipped parser, or the file of another.

    `about` has the data that it learned from, with its terms, and the scores on dev.
    """

    sources: dict[str, str]
    lexicons: dict[str, list[list[str]]]
    weights: dict[str, dict[FeatureName, float]]
    threshold: float
    crf: Crf
    network: SpanNetwork | None
    parser: str | bytes
    about: dict[str, Any] = field(default_factory=dict)

    @cached_property
    def content(self) -> bytes:
        header = {
            "sources": self.sources,
            "lexicons": self.lexicons,
            "weights": {query: sorted(weights.items()) for query, weights in self.weights.items()},
            "threshold": self.threshold,
            "network": self.network and self.network.description,
            "parser": self.parser if isinstance(self.parser, str) else None,
            "about": self.about,
        }
        arrays = self.crf.to_arrays()
        if self.network:
            arrays |= {_NETWORK + name: array for name, array in self.network.arrays().items()}
        if isinstance(self.parser, bytes):
            arrays["parser"] = np.frombuffer(self.parser, np.uint8)
        return pack_model(header, arrays)


def model_from_bytes(content: bytes, path: FilePath) -> OpinionModel:
    """`path` names the model in errors."""
    with blaming(path):
        model = _model_of(*unpack_model(content))
    vars(model)["content"] = content
    return model


def _model_of(header: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> OpinionModel:
    weights = {
        query: {tuple(map(str, name)): float(value) for name, value in entries}
        for query, entries in header["weights"].items()
    }
    if not all(
        name and abs(value) < LARGEST_WEIGHT for each in weights.values() for name, value in each.items()
    ):
        raise ValueError("a weight")
    if not 0 <= header["threshold"] <= 1 or not header["sources"]:
        raise ValueError("the threshold or the rules")
    return OpinionModel(
        {str(name): str(text) for name, text in header["sources"].items()},
        {str(name): [list(map(str, row)) for row in rows] for name, rows in header["lexicons"].items()},
        weights,
        header["threshold"],
        Crf.from_arrays(arrays),
        header["network"] and _network(header["network"], arrays),
        arrays["parser"].tobytes() if header["parser"] is None else str(header["parser"]),
        dict(header["about"]),
    )


def _network(description: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> SpanNetwork:
    own = {name.removeprefix(_NETWORK): array for name, array in arrays.items() if name.startswith(_NETWORK)}
    if not all(np.isfinite(array).all() for array in own.values()):
        raise ValueError("a weight of the network")
    if description["kind"] == recurrent.KIND:
        return recurrent.Recurrent(description, own)
    require_extra("neural", "a model with an encoder", "torch", "transformers")
    from proppr_parse.opinions.taggers.encoder import Encoder

    return Encoder.stored(description, own)
