"""The engine's settings. Nothing here loads Numba."""

from __future__ import annotations

import math
from dataclasses import dataclass
from enum import IntEnum

from proppr_parse.support.checks import require, require_choice
from proppr_parse.support.errors import InputError


class Squash(IntEnum):
    """The function from an edge's weighted feature sum to its strength."""

    RELU = 0
    TANH = 1
    EXP = 2
    CLIPEXP = 3
    SIGMOID = 4
    TANH1 = 5
    LRELU = 6
    LINEAR = 7

    @classmethod
    def named(cls, name: str) -> Squash:
        """By ProPPR's option name or its name in a params file, in any letter case."""
        for squash in cls:
            if name.strip().lower() in (squash.option, squash.header.lower()):
                return squash
        raise InputError(f"unknown edge function {name!r}; choose from {', '.join(s.option for s in cls)}")

    @property
    def option(self) -> str:
        return self.name.lower()

    @property
    def header(self) -> str:
        return _HEADERS[self]

    @property
    def default_weight(self) -> float:
        return 1.0 if self in (Squash.RELU, Squash.LRELU, Squash.LINEAR) else 0.0


_HEADERS = ("ReLU", "tanh", "exponential", "clipped exponential", "sigmoid", "tanh+1", "leaky ReLU", "linear")
PROVERS = ("auto", "exact", "push")
LOSSES = ("normalized", "posneg")
OPTIMIZERS = ("adagrad", "sgd")
DEFAULT_MEMORY_MB = 1024.0


@dataclass(frozen=True)
class Walk:
    """How proof graphs are explored. See docs/engine.md for each field."""

    alpha: float = 0.1
    epsilon: float = 1e-4
    prover: str = "auto"
    max_edges: int = 1_000_000
    max_depth: int = 200

    def __post_init__(self) -> None:
        require("alpha", self.alpha, 0 < self.alpha < 1, "between 0 and 1")
        require("epsilon", self.epsilon, 0 < self.epsilon < 1, "between 0 and 1")
        require("max_edges", self.max_edges, 0 < self.max_edges <= 10**8, "from 1 to 100,000,000")
        require("max_depth", self.max_depth, 0 < self.max_depth <= 10**4, "from 1 to 10,000")
        require_choice("prover", self.prover, PROVERS)


@dataclass(frozen=True)
class Learning:
    """How weights are learned. See docs/engine.md for each field."""

    epochs: int = 5
    loss: str = "normalized"
    optimizer: str = "adagrad"
    rate: float = 0.3
    damping: float = 0.1
    l2: float = 1e-5
    l1: float = 0.0
    margin: float = 0.0
    clip: float = 10.0
    batch: int = 128
    seed: int = 1

    def __post_init__(self) -> None:
        for name in ("epochs", "rate", "damping", "clip", "batch"):
            require(name, getattr(self, name), 0 < getattr(self, name) < math.inf, "above 0")
        for name in ("l2", "l1", "seed"):
            require(name, getattr(self, name), 0 <= getattr(self, name) < math.inf, "0 or more")
        require("margin", self.margin, 0 <= self.margin <= 50, "from 0 to 50")
        require_choice("loss", self.loss, LOSSES)
        require_choice("optimizer", self.optimizer, OPTIMIZERS)
