"""Encodings, trained scorers and their arcs, kept on disk because no rule can change them."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np

from proppr_parse import __version__
from proppr_parse.neural.stored import FORMAT_VERSION
from proppr_parse.support.cache import Value, cached_value

Arrays = dict[str, np.ndarray]


def cached(kind: str, causes: object, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gave for the same `causes`, unchecked."""
    return cached_as(kind, causes, make, dict)


def cached_as(
    kind: str, causes: object, make: Callable[[], Arrays], read: Callable[[Arrays], Value]
) -> Value:
    """What `read` makes of those arrays. If it refuses the cached ones, they are made again."""
    return cached_value(kind, [__version__, FORMAT_VERSION, causes], make, read)
