"""Cuts a model down to a size, by dropping the weights that it would miss least."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from dataclasses import replace

import numpy as np

from proppr_parse.engine.feature_memory import strongest
from proppr_parse.engine.online import RankedWeights
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.syntax import Signature
from proppr_parse.parser.model import Model, pack_archive
from proppr_parse.support.errors import TrainingError
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.teaching import thinned

_ANALYZER_SHARE = 0.4
_SPARE_BYTES = 100  # for scores that are written afterwards
_UNDERSHOOT = 0.98
_DROPPED_BITS = 19  # of a float32's 23. The rest are exact to 3%, and pack into a third of the room.


def shrunk(
    learned: Mapping[Signature, RankedWeights],
    analyzer: Analyzer,
    megabytes: float,
    assemble: Callable[[Mapping[Signature, Weights], Analyzer], Model],
) -> tuple[dict[Signature, Weights], Analyzer]:
    """Weights and an analyzer of which `assemble` makes a model of at most this size."""
    limit = megabytes * 1e6 - _SPARE_BYTES
    whole = {query: each.weights for query, each in learned.items()}
    if len(assemble(whole, analyzer).content) <= limit:
        return whole, analyzer
    ranks = np.concatenate([each.importance for each in learned.values()])
    bounds = np.cumsum([len(each.weights) for each in learned.values()])

    def best(share: float) -> dict[Signature, Weights]:
        kept = np.split(strongest(ranks, int(share * len(ranks))) | np.isinf(ranks), bounds)
        return {
            query: _rounded(each.select(own))
            for (query, each), own in zip(learned.items(), kept, strict=False)
        }

    least = len(assemble(best(0), thinned(analyzer, 0)).content)
    if least >= limit:
        cause = (
            f"the model takes {least / 1e6:.2f} MB without any weights, so max_size cannot be {megabytes:g}"
        )
        raise TrainingError(cause)

    def analyzer_size(share: float) -> int:
        return len(pack_archive({}, thinned(analyzer, share).to_arrays()))

    left_by_weights = limit - len(assemble(best(1), thinned(analyzer, 0)).content)
    room = analyzer_size(0) + max(_ANALYZER_SHARE * (limit - least), left_by_weights)
    small = thinned(analyzer, _fitting_share(analyzer_size, room))
    return best(_fitting_share(lambda share: len(assemble(best(share), small).content), limit)), small


def _fitting_share(size_of: Callable[[float], int], limit: float) -> float:
    """Nearly the largest share whose size is within the limit. Size grows about in proportion."""
    share, least = 1.0, size_of(0)
    while (size := size_of(share)) > max(limit, least):
        share *= _UNDERSHOOT * max(limit - least, 0) / (size - least)
    return share


def _rounded(ranked: RankedWeights) -> Weights:
    """The fixed weights, whose importance is infinite, stay exact."""
    values, half = ranked.weights.values, np.uint32(1 << _DROPPED_BITS - 1)
    bits = (values.astype(np.float32).view(np.uint32) + half) >> _DROPPED_BITS << _DROPPED_BITS
    return replace(
        ranked.weights, values=np.where(np.isinf(ranked.importance), values, bits.view(np.float32))
    )
