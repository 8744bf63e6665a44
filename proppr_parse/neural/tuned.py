"""A pretrained encoder that gives tags, heads and labels and, if its own layers are tuned, cuts words."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import torch
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from proppr_parse.distilled.features import gaps_before
from proppr_parse.encoders.batches import batches_within
from proppr_parse.encoders.device import best_device
from proppr_parse.encoders.hub import untrained_model
from proppr_parse.encoders.quantized import quantize_layers
from proppr_parse.encoders.subwords import Spelled, SubwordSpeller, averaging
from proppr_parse.encoders.threads import one_thread
from proppr_parse.neural.both_ways import BothWays
from proppr_parse.neural.objective import JointNetwork, padded_rows
from proppr_parse.neural.tuned_weights import TunedWeights
from proppr_parse.parser.batches import TUNED_BATCH_SIZE
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.support.errors import ModelError
from proppr_parse.text.normalize import normalize
from proppr_parse.trees.sentence import Sentence

_MOST_SUBWORDS = 512
_LSTM_SIZE, _MIXED_LAYERS, _DROPOUT = 160, 4, 0.2
_ROOM = {"cpu": 250, "cuda": 4000}  # words at once; a processor is fastest while they fit its cache
# What a name, a link or a face spells is no evidence, and a Chinese vocabulary lacks the rest.
_STAND_INS = {"url": "http", "mention": "@他", "repost": "//@", "emoji": "^_^", "kaomoji": "^_^"}
_KNOWN_MARKS = str.maketrans("“”‘’…—", '"""".-')


class EncoderNetwork(JointNetwork):
    def __init__(self, encoder: Any, width: int, tags: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__(width, tags, labels)
        encoder.pooler = None
        self.encoder = encoder

    def encoded(self, inputs: Sequence[Spelled], top_layers: int = 1) -> Tensor:
        """The mean over each place's subwords, and over this many of the last layers."""
        windows = [window.T for each in inputs for window in each.windows]
        subwords, owners = padded_rows(windows, -1, self.device).unbind(-1)
        output = self.encoder(
            input_ids=subwords.clamp_min(0), attention_mask=subwords >= 0, output_hidden_states=True
        )
        hidden = torch.stack(output.hidden_states[-top_layers:]).mean(0)
        states = averaging(owners, max(each.places for each in inputs)) @ hidden
        if len(windows) == len(inputs):
            return states
        return torch.stack([own.sum(0) for own in states.split([len(each.windows) for each in inputs])])


class TunedNetwork(EncoderNetwork):
    def __init__(self, encoder: Any, tags: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__(encoder, encoder.config.hidden_size, tags, labels)
        self.word_end = nn.Linear(encoder.config.hidden_size, 1)

    def states(self, inputs: Sequence[Spelled]) -> Tensor:
        return self.encoded(inputs)


class FixedNetwork(EncoderNetwork):
    """Only a BiLSTM above the encoder learns, so training can take what `vectors` gave once as its inputs."""

    def __init__(self, encoder: Any, tags: Sequence[str], labels: Sequence[str]) -> None:
        super().__init__(encoder.requires_grad_(False), 2 * _LSTM_SIZE, tags, labels)
        self.narrowing = nn.Linear(encoder.config.hidden_size, 2 * _LSTM_SIZE)
        self.lstm = BothWays(2 * _LSTM_SIZE, _LSTM_SIZE, 2, _DROPOUT)

    @torch.no_grad()
    def vectors(self, inputs: Sequence[Spelled]) -> list[np.ndarray]:
        vectors: dict[int, np.ndarray] = {}
        for batch in batches_within([each.places for each in inputs], _ROOM[self.device.type]):
            states = self.encoded([inputs[index] for index in batch], _MIXED_LAYERS).half().cpu().numpy()
            vectors |= {index: own[: inputs[index].places] for index, own in zip(batch, states, strict=True)}
        return [vectors[index] for index in range(len(inputs))]

    def states(self, inputs: Sequence[Any]) -> Tensor:
        vectors = self.vectors(inputs) if isinstance(inputs[0], Spelled) else inputs
        words = pad_sequence([torch.from_numpy(own) for own in vectors], True).to(self.device).float()
        narrowed = self.narrowing(nn.functional.dropout(words, _DROPOUT, self.training))
        return self.lstm(narrowed, [len(own) for own in vectors]) + narrowed


def network_for(about: Mapping[str, Any], tags: Sequence[str], labels: Sequence[str]) -> EncoderNetwork:
    kind = FixedNetwork if about["fixed"] else TunedNetwork
    return kind(untrained_model(about["config"], attention=None), tags, labels)


class SentenceSpeller(SubwordSpeller):
    def __init__(self, about: Mapping[str, Any]) -> None:
        # RoBERTa's first two positions are not usable.
        positions = about["config"].get("max_position_embeddings", _MOST_SUBWORDS) - 2
        super().__init__(about["tokenizer"], min(positions, _MOST_SUBWORDS))
        self._reads_gaps = about["reads_gaps"]

    def sentences(self, sentences: Sequence[Sentence]) -> list[Spelled]:
        """A space between Chinese words does the work of a comma, so the encoder reads one there."""
        return [
            self.spell(
                [
                    _STAND_INS.get(t.kind) or normalize(t.form).translate(_KNOWN_MARKS)
                    for t in sentence.tokens
                ],
                ["，" * gap for gap in gaps_before(sentence)] if self._reads_gaps else (),
            )
            for sentence in sentences
        ]

    def run(self, units: str) -> Spelled:
        return self.spell(normalize(units).replace("_", "x"))


class TunedScorer:
    """Padding moves a sentence's numbers a little, so they are repeatable only within the same batch."""

    batch_size = TUNED_BATCH_SIZE

    def __init__(self, network: EncoderNetwork, speller: SentenceSpeller) -> None:
        self._network, self._speller, self._room = network, speller, _ROOM[network.device.type]

    def read(self, sentences: Sequence[Sentence], tagset: str) -> ScorerReading:
        spelled = self._speller.sentences([sentence for sentence in sentences if sentence.tokens])
        with one_thread():
            return self._network.read(spelled, [each.places - 1 for each in spelled], self._room)


class CuttingScorer(TunedScorer):
    def cut(self, runs: Sequence[str]) -> list[list[int]]:
        doubtful = [run for run in dict.fromkeys(runs) if len(run) > 1]
        spelled, network = [self._speller.run(run) for run in doubtful], self._network
        with one_thread():
            scores = network.rows(
                network.get_submodule("word_end"), spelled, list(map(len, doubtful)), self._room
            )
        cuts = {run: np.flatnonzero(own[1:-1] > 0) + 1 for run, own in zip(doubtful, scores, strict=True)}
        return [[*map(int, cuts.get(run, ())), len(run)] for run in runs]


def load_tuned(weights: TunedWeights) -> TunedScorer:
    try:
        network = network_for(weights.about, weights.tags, weights.labels)
        speller, cuts = (
            SentenceSpeller(weights.about),
            weights.about["cuts"] and isinstance(network, TunedNetwork),
        )
    except Exception as error:  # each architecture and tokenizer fails in its own way
        raise ModelError(f"the model is damaged: its encoder cannot be built ({error})") from None
    for name, weight in network.state_dict().items():
        weight.copy_(torch.from_numpy(weights.floats(name, tuple(weight.shape))))
    if network.eval().to(best_device()).device.type == "cpu":
        quantize_layers(network.encoder)
    return (CuttingScorer if cuts else TunedScorer)(network, speller)
