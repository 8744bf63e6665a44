"""Feature weights, with the function that turns them into edge strengths."""

from __future__ import annotations

import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field, replace

import numpy as np

from proppr_parse.engine import hashing, weight_table
from proppr_parse.engine.settings import Squash
from proppr_parse.logic.values import MISSING, FeatureName, Symbols
from proppr_parse.support.checks import require


@dataclass(frozen=True)
class EdgeFunction:
    """strength = max(floor, squash(offset + the sum of weight times value)). ProPPR's has 0 for both."""

    squash: Squash = Squash.LINEAR
    default_weight: float = 1.0
    offset: float = 0.0
    floor: float = 0.0

    def __post_init__(self) -> None:
        require("default_weight", self.default_weight, math.isfinite(self.default_weight), "a number")
        require("offset", self.offset, math.isfinite(self.offset), "a number")
        require("floor", self.floor, 0 <= self.floor < math.inf, "0 or more")

    @classmethod
    def of_proppr(cls, squash: Squash) -> EdgeFunction:
        return cls(squash, squash.default_weight)


@dataclass(frozen=True, eq=False)
class Weights:
    """A row of `names` is a length, a functor and its arguments, as values of `symbols`; then zeros."""

    function: EdgeFunction = field(default_factory=EdgeFunction)
    symbols: Symbols = field(default_factory=Symbols)
    names: np.ndarray = field(default_factory=lambda: np.zeros((0, 2), np.int32))
    values: np.ndarray = field(default_factory=lambda: np.zeros(0))
    _tables: list[tuple[Symbols, np.ndarray]] = field(default_factory=list, init=False, repr=False)

    @classmethod
    def of(
        cls, named: Mapping[FeatureName, float], function: EdgeFunction, symbols: Symbols | None = None
    ) -> Weights:
        symbols = Symbols() if symbols is None else symbols
        return cls(
            function, symbols, encode_names(list(named), symbols), np.array(list(named.values()), np.float64)
        )

    def __len__(self) -> int:
        return len(self.values)

    def items(self) -> Iterator[tuple[FeatureName, float]]:
        return zip(decode_names(self.names, self.symbols), self.values.tolist(), strict=True)

    def select(self, kept: np.ndarray) -> Weights:
        return replace(self, names=self.names[kept], values=self.values[kept])

    def pruned(self, smallest: float) -> Weights:
        """Without the weights that differ from the default by less than `smallest`."""
        return self.select(np.abs(self.values - self.function.default_weight) >= smallest)

    def over(self, symbols: Symbols) -> Weights:
        """The same weights, named with other symbols. Those gain just the texts that the names use."""
        if symbols is self.symbols:
            return self
        names = self.names.copy()
        body = names[:, 1:]
        is_symbol = (np.arange(body.shape[1]) < names[:, :1]) & (body >= 0) & (body < MISSING)
        translation = np.zeros(len(self.symbols.names), np.int32)
        translation[body[is_symbol]] = 1
        used = np.flatnonzero(translation)
        translation[used] = [symbols[self.symbols.names[value]] for value in used.tolist()]
        body[is_symbol] = translation[body[is_symbol]]
        return replace(self, symbols=symbols, names=names)

    def table(self, symbols: Symbols) -> np.ndarray:
        """A hash table from feature to weight, for the kernels."""
        for known, table in self._tables[:]:
            if known is symbols:
                return table
        table = weight_table.make(weight_table.probes_of(self.over(symbols).names), self.values)
        self._tables[:] = [(symbols, table)]
        return table


def encode_names(names: list[FeatureName], symbols: Symbols, width: int = 2) -> np.ndarray:
    lengths = np.fromiter(map(len, names), np.int32, len(names))
    encoded = np.zeros((len(names), max(width, 1 + lengths.max(initial=0))), np.int32)
    encoded[:, 0] = lengths
    encoded[:, 1:][np.arange(encoded.shape[1] - 1) < lengths[:, None]] = [
        symbols[text] for name in names for text in name
    ]
    return encoded


def decode_names(names: np.ndarray, symbols: Symbols) -> list[FeatureName]:
    values, positions = np.unique(names[:, 1:], return_inverse=True)
    texts = np.array([symbols.text(value) for value in values.tolist()], object)
    rows = texts[positions.reshape(len(names), names.shape[1] - 1)].tolist()
    return [tuple(row[:length]) for row, length in zip(rows, names[:, 0].tolist(), strict=True)]


def name_keys(names: np.ndarray) -> np.ndarray:
    return hashing.row_keys(names[:, 1:], names[:, 0])


def stack_names(*parts: np.ndarray) -> np.ndarray:
    width = max(part.shape[1] for part in parts)
    return np.vstack([np.pad(part, ((0, 0), (0, width - part.shape[1]))) for part in parts])
