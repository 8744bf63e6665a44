"""Checked reading of cached arcs and encodings. Kernels take a head for an index, and check no bounds."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from proppr_parse.neural.encoder import Encoding, FrozenEncoder
from proppr_parse.support.errors import TrainingError
from proppr_parse.text.stored import Arrays
from proppr_parse.trees.arcs import Arcs


def read_arcs(arrays: Arrays, lengths: Sequence[int]) -> list[Arcs]:
    """The arcs of sentences with these numbers of words."""
    starts, heads, scores = arcs = Arcs(*(arrays[field] for field in Arcs._fields))
    sizes = np.array(lengths, np.int64)
    _require((starts.dtype, heads.dtype, scores.dtype) == (np.int64, np.int32, np.float64))
    _require(starts.shape == (sizes.sum() + 1,) and heads.shape == scores.shape == (starts[-1],))
    _require(starts[0] == 0 and (starts[1:] >= starts[:-1]).all())
    _require(((heads >= 0) & (heads <= np.repeat(sizes, sizes)[arcs.words])).all())
    _require(((scores > 0) & (scores <= 1)).all())
    return list(arcs.split(sizes))


def read_encodings(arrays: Arrays, lengths: Sequence[int], encoder: FrozenEncoder) -> list[list[Encoding]]:
    """The windows of sentences with these numbers of words."""
    encodings: list[list[Encoding]] = [[] for _ in lengths]
    for row, (number, start, stop) in enumerate(arrays["windows"].tolist()):
        vectors, attention, places = arrays[f"vectors/{row}"], arrays[f"attention/{row}"], stop - start + 1
        covered = encodings[number][-1].words.stop if encodings[number] else 0
        _require(0 <= start <= covered <= stop and vectors.shape == (places, encoder.width))
        _require(attention.shape == (places, places, encoder.attention_heads))
        _require(all(part.dtype == np.float16 and np.isfinite(part).all() for part in (vectors, attention)))
        encodings[number].append(Encoding(range(start, stop), vectors, attention))
    _require([own[-1].words.stop if own else 0 for own in encodings] == list(lengths))
    return encodings


def _require(holds: bool | np.bool_) -> None:
    if not holds:
        raise TrainingError("the encoder or the arc scorer gave numbers that cannot be used")
