"""Arrays that took long to make, kept on disk for the next training run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, cache_folder

Arrays = TypeVar("Arrays", bound=Mapping[str, np.ndarray])
Value = TypeVar("Value")


def cached_value(
    kind: str, causes: object, make: Callable[[], Arrays], read: Callable[[Arrays], Value]
) -> Value:
    """`read` of what `make` gave for the same `causes`. A damaged or unwritable cache costs only time.

    `read` must raise for arrays that a kernel could not trust.
    """
    key = hashlib.sha256(json.dumps(causes).encode()).hexdigest()[:32]
    path = cache_folder() / f"{kind}-{key}.npz"
    # Whatever is wrong with the file, making it again is the cure.
    with suppress(Exception), path.open("rb") as stream:
        stored: Any = dict(np.load(stream, allow_pickle=False))
        return read(stored)
    arrays = make()
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(path, binary=True) as output:
            np.savez(output, allow_pickle=False, **arrays)
    return read(arrays)
