"""Batches of inputs of about one size, which waste little on padding."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

_JITTER = 0.08


def batches_by_size(
    sizes: Sequence[int], batch_size: int, chance: np.random.Generator | None = None
) -> list[list[int]]:
    """Indices into `sizes`. With `chance`, both the members of a batch and the order of batches vary."""
    keys = np.array(sizes, float)
    if chance is not None:
        keys *= chance.uniform(1 - _JITTER, 1 + _JITTER, len(keys))
    order = np.argsort(keys, kind="stable").tolist()
    batches = [order[start : start + batch_size] for start in range(0, len(order), batch_size)]
    return batches if chance is None else [batches[index] for index in chance.permutation(len(batches))]
