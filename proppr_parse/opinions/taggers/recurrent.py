"""The shipped network: a small BiLSTM over characters, run on NumPy. tools/build_opinions.py trains it."""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any

import numpy as np

from proppr_parse.distilled.lstm import ArrayBiLstm, Product
from proppr_parse.distilled.packed import PackedArrays, require
from proppr_parse.distilled.scorer import rows_of
from proppr_parse.opinions.taggers.characters import Characters
from proppr_parse.opinions.taggers.outputs import WIDTH

KIND = "recurrent"
LAYERS, HIDDEN = 2, 160
EMBEDDINGS = {"characters": 112, "pairs": 48}

_PASSAGES_AT_ONCE = 128  # bounds memory


class Recurrent(PackedArrays):
    def __init__(self, description: dict[str, Any], arrays: Mapping[str, np.ndarray]) -> None:
        self.description, self.packed = description, dict(arrays)
        self._embeddings = []
        for name, width in EMBEDDINGS.items():
            count = np.size(arrays.get(f"{name}_keys", ()))
            require(count > 0, "vocabulary")
            keys = self.array(f"{name}_keys", np.uint32, (count,))
            self._embeddings.append((keys, self.array(name, np.int8, (count + 1, width))))
        self._lstm = ArrayBiLstm(self, sum(EMBEDDINGS.values()), HIDDEN, LAYERS)
        self._output = Product([self.matrix("output.weight", (WIDTH, 2 * HIDDEN))])
        self._bias = self.floats("output.bias", (WIDTH,))

    def arrays(self) -> dict[str, np.ndarray]:
        return self.packed

    def read(self, text: Characters) -> np.ndarray:
        embedded = zip(self._embeddings, input_keys(text), strict=True)
        inputs = np.hstack([table[rows_of(keys, known)] for (known, table), keys in embedded])
        outputs, passages = np.empty((len(text), WIDTH), np.float32), text.passages()
        for first in range(0, len(passages), _PASSAGES_AT_ONCE):
            starts, ends = passages[first : first + _PASSAGES_AT_ONCE].T
            states = self._lstm.run(inputs[starts[0] : ends[-1]].astype(np.float32), ends - starts)
            outputs[starts[0] : ends[-1]] = self._output.of(states)[0] + self._bias
        return outputs


def input_keys(text: Characters) -> tuple[np.ndarray, np.ndarray]:
    """Each character, and each with the one after it."""
    codes = np.minimum(text.codes, 0xFFFE)
    return codes.astype(np.uint32), (codes << 16 | text.shifted(codes, 1) + 1).astype(np.uint32)
