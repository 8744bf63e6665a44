"""Checked access to the arrays of a model file. Kernels trust their input, so all of it is checked here."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import NoReturn

import numpy as np

from proppr_parse.support.errors import ModelError

Arrays = Mapping[str, np.ndarray]

_HALF_INFINITY = 0x7C00


def refuse(name: str, fault: str) -> NoReturn:
    raise ModelError(f"the model's text analyzer is damaged: {name} {fault}")


def checked(arrays: Arrays, name: str, dtype: type, *shape: int | None) -> np.ndarray:
    """A copy of `arrays[name]`, which must be finite and of this type and shape. `None` is any size."""
    if name not in arrays:
        refuse(name, "is missing")
    array = np.array(arrays[name], order="C")
    if array.dtype != dtype:
        refuse(name, f"has type {array.dtype}, not {np.dtype(dtype)}")
    if array.ndim != len(shape) or any(
        want not in (None, size) for want, size in zip(shape, array.shape, strict=True)
    ):
        refuse(name, f"has the wrong shape {array.shape}")
    if not _is_finite(array):
        refuse(name, "holds a value that is not a finite number")
    return array


def _is_finite(array: np.ndarray) -> bool:
    if array.dtype == np.float16:  # which NumPy is slow to test
        return bool((array.view(np.uint16) & 0x7FFF).max(initial=0) < _HALF_INFINITY)
    return bool(np.isfinite(array).all())


def pack_names(names: Sequence[str]) -> np.ndarray:
    return np.frombuffer("".join(f"{name}\n" for name in names).encode(), np.uint8)


def checked_names(arrays: Arrays, name: str) -> list[str]:
    try:
        *names, rest = checked(arrays, name, np.uint8, None).tobytes().decode().split("\n")
    except UnicodeDecodeError:
        refuse(name, "is not UTF-8")
    if rest or not all(names):
        refuse(name, "holds an empty or unfinished name")
    return names
