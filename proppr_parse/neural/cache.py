"""Encodings and trained scorers, kept on disk because no rule can change them."""

from __future__ import annotations

import hashlib
import json
import zipfile
from collections.abc import Callable
from contextlib import suppress

import numpy as np

from proppr_parse import __version__
from proppr_parse.errors import InputError
from proppr_parse.files import atomic_output, cache_folder
from proppr_parse.neural.stored import FORMAT_VERSION

Arrays = dict[str, np.ndarray]


def cached(kind: str, causes: object, make: Callable[[], Arrays]) -> Arrays:
    """What `make` gave for the same `causes`. A damaged or unwritable cache costs only time."""
    key = hashlib.sha256(json.dumps([__version__, FORMAT_VERSION, causes]).encode()).hexdigest()[:32]
    path = cache_folder() / f"{kind}-{key}.npz"
    with (
        suppress(OSError, ValueError, EOFError, NotImplementedError, zipfile.BadZipFile),
        path.open("rb") as stream,
    ):
        return dict(np.load(stream, allow_pickle=False))
    arrays = make()
    with suppress(OSError, InputError):
        path.parent.mkdir(parents=True, exist_ok=True)
        with atomic_output(path, binary=True) as output:
            np.savez(output, allow_pickle=False, **arrays)
    return arrays
