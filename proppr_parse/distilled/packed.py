"""The stored form that tuned and distilled scorers share: what they can say, and matrices in 8 bits."""

from __future__ import annotations

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, Self

import numpy as np

from proppr_parse.support.errors import ModelError

LARGEST = 127
_SCALES = "/scales"
_NAME = re.compile("[^\t\n\r\ud800-\udfff]+")
_LARGEST_WEIGHT = 1e4


def pack(weights: Mapping[str, np.ndarray]) -> dict[str, np.ndarray]:
    """Each matrix as integers, with a scale for each row."""
    packed = dict(weights)
    for name, matrix in weights.items():
        if matrix.ndim == 2 and matrix.dtype == np.float32:
            scales = np.maximum(np.abs(matrix).max(1), 1e-12) / np.float32(LARGEST)
            packed |= {name: np.rint(matrix / scales[:, None]).astype(np.int8), name + _SCALES: scales}
    return packed


class PackedArrays:
    """Checked access to what `pack` gave."""

    packed: dict[str, np.ndarray]

    def matrix(self, name: str, shape: tuple[int, ...]) -> tuple[np.ndarray, np.ndarray]:
        """Its integers, and the scale of each row."""
        return self.array(name, np.int8, shape), self.array(name + _SCALES, np.float32, shape[:1])

    def floats(self, name: str, shape: tuple[int, ...]) -> np.ndarray:
        if len(shape) != 2:
            return self.array(name, np.float32, shape)
        integers, scales = self.matrix(name, shape)
        return integers * scales[:, None]

    def array(self, name: str, dtype: type, shape: tuple[int, ...]) -> np.ndarray:
        array = self.packed.get(name, np.zeros(0, bool))
        require(array.dtype == dtype and array.shape == shape, name)
        return array


@dataclass(frozen=True, eq=False)
class PackedWeights(PackedArrays):
    """`about` holds whatever else the kind of network needs, as JSON does."""

    tagset: str
    tags: tuple[str, ...]
    labels: tuple[str, ...]
    about: dict[str, Any]
    packed: dict[str, np.ndarray]

    kind: ClassVar[str]
    # Raise this when the kind's features or network change: older weights would then mean something else.
    format_version: ClassVar[int]

    def header(self) -> dict[str, Any]:
        names = {"tagset": self.tagset, "tags": self.tags, "labels": self.labels}
        return {"kind": self.kind, "format": self.format_version, **names, "about": self.about}

    def arrays(self) -> dict[str, np.ndarray]:
        return {f"{self.kind}/{name}": array for name, array in self.packed.items()}

    @classmethod
    def read(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> Self:
        if header["format"] != cls.format_version:
            raise ModelError("the model's scorer is from another release of proppr-parse; upgrade it")
        tags, labels, prefix = tuple(header["tags"]), tuple(header["labels"]), f"{cls.kind}/"
        require(header["tagset"] in ("upos", "xpos"), "tag set")
        require(bool(tags and labels) and all(map(_NAME.fullmatch, tags + labels)), "list of tags or labels")
        packed = {name.removeprefix(prefix): each for name, each in arrays.items() if name.startswith(prefix)}
        for name, array in packed.items():
            is_bounded = array.dtype == np.float32 and np.abs(array).max(initial=0) <= _LARGEST_WEIGHT
            require(is_bounded or array.dtype in (np.int8, np.uint32), name)
        return cls(header["tagset"], tags, labels, dict(header["about"]), packed)


def require(holds: bool | np.bool_, part: str) -> None:
    if not holds:
        raise ModelError(f"the model is damaged: the scorer's {part} is not valid")
