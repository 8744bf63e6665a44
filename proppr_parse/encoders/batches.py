"""Batches of inputs of about one size, which waste little on padding. Each is a list of indices."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

_JITTER = 0.08


def batches_by_size(
    sizes: Sequence[int], batch_size: int, chance: np.random.Generator | None = None, jitter: float = _JITTER
) -> list[list[int]]:
    """With `chance`, both the members of a batch and the order of batches vary."""
    order = _by_size(sizes, chance, jitter)
    return _shuffled(
        [order[start : start + batch_size] for start in range(0, len(order), batch_size)], chance
    )


def batches_within(
    sizes: Sequence[int], room: int, chance: np.random.Generator | None = None
) -> list[list[int]]:
    """As `batches_by_size`, but a batch takes as many inputs as fit in `room` once they are padded."""
    batches: list[list[int]] = []
    longest = 0
    for index in _by_size(sizes, chance, _JITTER):
        longest = max(longest, sizes[index])
        if not batches or longest * (len(batches[-1]) + 1) > room:
            batches.append([])
        batches[-1].append(index)
    return _shuffled(batches, chance)


def _by_size(sizes: Sequence[int], chance: np.random.Generator | None, jitter: float) -> list[int]:
    keys = np.array(sizes, float)
    if chance is not None:
        keys *= chance.uniform(1 - jitter, 1 + jitter, len(keys))
    return np.argsort(keys, kind="stable").tolist()


def _shuffled(batches: list[list[int]], chance: np.random.Generator | None) -> list[list[int]]:
    return batches if chance is None else [batches[index] for index in chance.permutation(len(batches))]
