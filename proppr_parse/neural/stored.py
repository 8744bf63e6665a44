"""A trained scorer as plain data, for the model file and the cache. Nothing here loads PyTorch."""

from __future__ import annotations

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar

import numpy as np

from proppr_parse.encoders import require_extra
from proppr_parse.parser.scorer import Scorer
from proppr_parse.support.errors import ModelError

# Raise this when the encoding or the network changes: older weights would then mean something else.
FORMAT_VERSION = 1


@dataclass(frozen=True, eq=False)
class StoredScorer:
    """`networks` holds the weights, by name, of each network in the ensemble."""

    encoder: str
    fingerprint: str
    tags: tuple[str, ...]
    projective: bool
    networks: tuple[dict[str, np.ndarray], ...]

    labels: ClassVar[tuple[str, ...]] = ()
    tagset: ClassVar[None] = None

    def load(self) -> Scorer:
        require_extra()
        from proppr_parse.neural.scorer import FrozenScorer

        return FrozenScorer.load(self)

    def header(self) -> dict[str, Any]:
        return {"format": FORMAT_VERSION, **vars(self), "networks": len(self.networks)}

    def arrays(self) -> dict[str, np.ndarray]:
        return {
            f"scorer/{number}/{name}": array
            for number, network in enumerate(self.networks)
            for name, array in network.items()
        }

    @classmethod
    def read(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> StoredScorer:
        """Shapes depend on the encoder, so `Scorer` checks those."""
        if header["format"] != FORMAT_VERSION:
            raise ModelError("the model's arc scorer is from another release of proppr-parse; train it again")
        networks: dict[str, dict[str, np.ndarray]] = {}
        for path, array in arrays.items():
            if path.startswith("scorer/"):
                # A network divides its input by `spread`.
                divides_by_zero = path.endswith("/spread") and not array.all()
                if array.dtype != np.float16 or not np.isfinite(array).all() or divides_by_zero:
                    raise ModelError(f"the model is damaged: {path} is not valid")
                _, number, name = path.split("/")
                networks.setdefault(number, {})[name] = array
        encoder, fingerprint, tags = header["encoder"], header["fingerprint"], tuple(header["tags"])
        texts = encoder, fingerprint, *tags
        if not networks or len(networks) != header["networks"] or set(map(type, texts)) != {str}:
            raise ModelError("the model is damaged: the arc scorer is not valid")
        return cls(encoder, fingerprint, tags, bool(header["projective"]), tuple(networks.values()))
