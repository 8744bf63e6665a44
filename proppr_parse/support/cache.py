"""Arrays that took long to make, kept on disk for the next run."""

from __future__ import annotations

import hashlib
import json
from collections.abc import Callable, Mapping
from contextlib import suppress
from typing import Any, TypeVar

import numpy as np

from proppr_parse import __version__
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, cache_folder

Arrays = TypeVar("Arrays", bound=Mapping[str, np.ndarray])
Value = TypeVar("Value")


def cached_value(
    kind: str,
    cache_key: object,
    make: Callable[[], Arrays],
    read: Callable[[Arrays], Value],
    unwritable: Callable[[], None] = lambda: None,
) -> Value:
    """`read` of what `make` gave this release for the same key. A damaged cache costs only time.

    `read` must raise for arrays that a kernel could not trust.
    """
    digest = hashlib.sha256(json.dumps([__version__, cache_key]).encode()).hexdigest()[:32]
    path = cache_folder() / f"{kind}-{digest}.npz"
    # Whatever is wrong with the file, making it again is the cure.
    with suppress(Exception), path.open("rb") as stream:
        stored: Any = dict(np.load(stream, allow_pickle=False))
        return read(stored)
    arrays = make()
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(path, binary=True) as output:
            np.savez(output, allow_pickle=False, **arrays)
    except (OSError, InputError):
        unwritable()
    return read(arrays)


def cached_bytes(
    kind: str, cache_key: object, make: Callable[[], bytes], read: Callable[[bytes], Value]
) -> Value:
    return cached_value(
        kind,
        cache_key,
        lambda: {kind: np.frombuffer(make(), np.uint8)},
        lambda kept: read(kept[kind].tobytes()),
    )


def cached(kind: str, cache_key: object, make: Callable[[], Arrays]) -> dict[str, np.ndarray]:
    """The arrays themselves, unchecked."""
    return cached_value(kind, cache_key, make, dict)
