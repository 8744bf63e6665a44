"""An ensemble of networks over an encoder: sentences in, likely arcs out."""

from __future__ import annotations

import os
from collections.abc import Sequence

import numpy as np
import torch

from proppr_parse.encoders.threads import one_thread
from proppr_parse.encoders.windows import join_windows
from proppr_parse.neural.encoder import Encoding, FrozenEncoder
from proppr_parse.neural.network import ArcNetwork, Window, padded, windows_of
from proppr_parse.neural.stored import StoredScorer
from proppr_parse.parser.batches import ENCODER_BATCH_SIZE
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.marginals import head_probabilities
from proppr_parse.trees.sentence import Sentence

ENCODER_VARIABLE = "PROPPR_PARSE_ENCODER"

# A network is surer of itself than new text bears out.
_TEMPERATURE = 1.5
_LEAST_PROBABILITY = 1e-3


class FrozenScorer:
    """Threads can share one."""

    batch_size = ENCODER_BATCH_SIZE

    def __init__(self, stored: StoredScorer, encoder: FrozenEncoder) -> None:
        if encoder.fingerprint != stored.fingerprint:
            raise ModelError(
                f"the encoder {encoder.name} is not the one that this model was trained with; "
                f"set {ENCODER_VARIABLE} to the folder of that one, or train again"
            )
        self.stored, self.encoder = stored, encoder
        self._networks = [self._network_with(weights) for weights in stored.networks]

    @classmethod
    def load(cls, stored: StoredScorer) -> FrozenScorer:
        try:
            encoder = FrozenEncoder(os.environ.get(ENCODER_VARIABLE) or stored.encoder)
        except InputError as error:
            raise InputError(f"{error}\nIf it has moved, set {ENCODER_VARIABLE} to its folder.") from error
        return cls(stored, encoder)

    def read(self, sentences: Sequence[Sentence], tagset: str) -> ScorerReading:
        return ScorerReading.of_arcs(self.arcs(sentences, tagset))

    def arcs(self, sentences: Sequence[Sentence], tagset: str) -> Arcs:
        return Arcs.join(
            [
                self.arcs_of(
                    self.encoder.encode([token.form for token in sentence.tokens]),
                    tags_of(sentence, tagset),
                )
                for sentence in sentences
                if sentence.tokens
            ]
        )

    def arcs_of(self, encodings: Sequence[Encoding], tags: Sequence[str]) -> Arcs:
        windows = windows_of(encodings, tags, self.stored.tags)
        return likely_arcs(self._networks, windows, self.stored.projective)

    def _network_with(self, weights: dict[str, np.ndarray]) -> ArcNetwork:
        network = ArcNetwork(self.encoder.width, self.encoder.attention_heads, len(self.stored.tags), seed=0)
        try:
            network.load_state_dict({name: torch.tensor(array) for name, array in weights.items()})
        except RuntimeError:
            raise ModelError("the model is damaged: the arc scorer's weights have wrong shapes") from None
        return network.eval()


def tags_of(sentence: Sentence, tagset: str) -> list[str]:
    return [token.upos if tagset == "upos" else token.tag for token in sentence.tokens]


def likely_arcs(networks: Sequence[ArcNetwork], windows: Sequence[Window], projective: bool) -> Arcs:
    """The arcs of one sentence. Those left out hold too little probability to matter."""
    with one_thread(), torch.inference_mode():
        batches = (padded([window]) for window in windows)
        scores = [np.mean([network(batch)[0].numpy() for network in networks], axis=0) for batch in batches]
    joined = join_windows([window.encoding.words for window in windows], scores)
    probabilities = head_probabilities(joined / _TEMPERATURE, projective)
    kept = probabilities >= _LEAST_PROBABILITY
    starts = np.r_[0, np.cumsum(kept.sum(1))]
    return Arcs(starts, np.nonzero(kept)[1].astype(np.int32), np.minimum(probabilities[kept], 1))
