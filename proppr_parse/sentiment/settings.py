"""What a sentiment model is made of, and how it is trained."""

from __future__ import annotations

import math
import os
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields
from typing import Any

from proppr_parse.support.checks import converted, require, require_choice
from proppr_parse.support.errors import InputError, did_you_mean

ARCHITECTURES = ("dep", "san", "sparse", "kuma")
GRAPHS = ("tree", "labelled", "soft", "chain", "random")
ABLATIONS = ("nothing", "latent", "dep")
BILSTM = "bilstm"

_FOR_PRETRAINED: dict[str, Any] = {
    "mark_aspect": False,
    "epochs": 4,
    "patience": 2,
    "batch_size": 16,
    "learning_rate": 3e-4,
    "dropout": 0.1,
    "word_dropout": 0.0,
    "adversary": 0.0,
    "balance": 0.25,
    "averaging": 0.0,
}
_AFTER_FORMAT_1 = ("graph_per_block", "distance_bias")
_RANGES = {
    "latent_share": (0, 1),
    "width": (2, 4096),
    "blocks": (1, 16),
    "heads": (1, 64),
    "window": (2, 512),
    "vocabulary": (0, 10**7),
    "tuned_layers": (0, 1000),
    "epochs": (1, 10**4),
    "patience": (1, 10**4),
    "batch_size": (1, 10**5),
    "learning_rate": (1e-9, 1),
    "encoder_rate": (0, 1),
    "l2": (0, 1),
    "dropout": (0, 0.95),
    "word_dropout": (0, 0.95),
    "adversary": (0, 100),
    "balance": (0, 1),
    "averaging": (0, 100),
    "seed": (0, 2**32 - 1),
}


@dataclass(frozen=True)
class GcnSettings:
    """docs/sentiment.md explains each. `latent_share` is the paper's lambda."""

    arch: str = "kuma"
    encoder: str = BILSTM
    latent_share: float = 0.2
    without: str = "nothing"
    graph: str = "tree"
    width: int = 304
    blocks: int = 2
    heads: int = 8
    window: int = 128
    mark_aspect: bool = True
    vocabulary: int = 100_000
    tuned_layers: int = 6
    epochs: int = 15
    patience: int = 5
    batch_size: int = 32
    learning_rate: float = 3e-3
    encoder_rate: float = 5e-5
    l2: float = 1e-5
    dropout: float = 0.5
    word_dropout: float = 0.1
    adversary: float = 0.7
    balance: float = 0.5
    averaging: float = 1.0
    seed: int = 1
    graph_per_block: bool = False
    distance_bias: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), type(field.default)
            fits = type(value) is kind or (kind is float and isinstance(value, int | float))
            require(field.name, value, fits, f"a value like {field.default!r}")
        require_choice("arch", self.arch, ARCHITECTURES)
        require_choice("graph", self.graph, GRAPHS)
        require_choice("without", self.without, ABLATIONS)
        for name, (low, high) in _RANGES.items():
            value = getattr(self, name)
            require(name, value, low <= value <= high, f"from {low} to {high}")
        step = math.lcm(2, self.heads)
        require(
            "width", self.width, self.width % step == 0, f"a multiple of {step}, to share among the heads"
        )
        if self.arch == "dep" and self.without != "nothing":
            raise InputError("the architecture dep has one graph only, so it cannot go without one")
        if self.latent_share != GcnSettings.latent_share and (
            self.arch == "dep" or self.without != "nothing"
        ):
            raise InputError("lambda shares the gate between two graphs, and this model has one")
        if self.encoder != BILSTM and self.encoder.lower() in ("", "lstm", "bi-lstm", BILSTM):
            raise InputError(f"there is no encoder {self.encoder!r}; did you mean {BILSTM}?")

    def stored(self) -> dict[str, Any]:
        """Settings newer than format 1 are left out while they are off, so its checkpoints still match."""
        return {name: value for name, value in asdict(self).items() if value or name not in _AFTER_FORMAT_1}

    def require_hard_trees(self) -> None:
        if self.graph == "soft":
            raise InputError("a soft graph needs a parser's arc probabilities, and --trees gives none")

    @property
    def pretrained(self) -> bool:
        return self.encoder != BILSTM


def settings_for(**chosen: Any) -> GcnSettings:
    """The chosen settings over the defaults of their encoder. `None` chooses nothing."""
    chosen = {name: value for name, value in chosen.items() if value is not None}
    if isinstance(chosen.get("encoder"), os.PathLike):
        chosen["encoder"] = os.fspath(chosen["encoder"])
    known = [field.name for field in fields(GcnSettings)]
    for name in chosen.keys() - set(known):
        raise InputError(f"there is no sentiment setting {name!r}{did_you_mean(name, known)}")
    return GcnSettings(**(_FOR_PRETRAINED if chosen.get("encoder", BILSTM) != BILSTM else {}) | chosen)


def settings_from_text(given: Mapping[str, object]) -> dict[str, Any]:
    """Values from a command line, each as the type of its setting. `lambda` stands for `latent_share`."""
    defaults, values = asdict(GcnSettings()), {}
    for spelling, value in given.items():
        name = "latent_share" if spelling == "lambda" else spelling.replace("-", "_")
        values[name] = converted(name, value, defaults.get(name, "")) if isinstance(value, str) else value
    settings_for(**values)
    return values
