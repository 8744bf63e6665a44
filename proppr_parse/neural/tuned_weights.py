"""A tuned encoder as plain data. Nothing here loads PyTorch."""

from __future__ import annotations

from proppr_parse.distilled.packed import PackedWeights
from proppr_parse.encoders import require_extra
from proppr_parse.parser.scorer import Scorer


class TunedWeights(PackedWeights):
    """`about` has the encoder's `config` and `tokenizer`, and the flags `fixed`, `reads_gaps` and `cuts`."""

    kind, format_version = "tuned", 1

    def load(self) -> Scorer:
        require_extra()
        from proppr_parse.neural.tuned import load_tuned

        return load_tuned(self)
