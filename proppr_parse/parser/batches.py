"""How many posts the parser takes at once, and with what options. Nothing here loads Numba."""

from __future__ import annotations

from proppr_parse.parser.settings import ROOTS
from proppr_parse.support.checks import require, require_choice

DECODERS = ("tree", "greedy")

BATCH_SIZE = 8000  # characters or tokens
ENCODER_BATCH_SIZE = 400  # an encoder is slow, so even a short file is worth sharing out
TUNED_BATCH_SIZE = 4000  # enough to find sentences of about one length


def check_options(decoder: str, top_heads: int, roots: str | None) -> None:
    require_choice("decoder", decoder, DECODERS)
    require_choice("roots", "one" if roots is None else roots, ROOTS)
    require("top_heads", top_heads, top_heads >= 0, "0 or more")
