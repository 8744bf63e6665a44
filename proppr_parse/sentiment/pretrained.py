"""The BERT encoder: the post and its aspect as a pair, with subwords averaged to our tokens."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple

import torch
from tokenizers import Encoding, Tokenizer
from torch import Tensor, nn
from torch.nn.utils.rnn import pad_sequence

from proppr_parse.encoders import hub
from proppr_parse.encoders.batches import batches_by_size
from proppr_parse.encoders.device import has_bfloat16
from proppr_parse.encoders.subwords import averaging
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.network import Input, WordEncoder
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.vectors import plain_word
from proppr_parse.support.errors import InputError

# Their layers are plain functions of the layer below, so the untuned ones can be run once and kept.
_LAYERS_OF = {
    "bert": "encoder",
    "roberta": "encoder",
    "xlm-roberta": "encoder",
    "electra": "encoder",
    "ernie": "encoder",
    "distilbert": "transformer",
}
_LONGEST_WORD = 24  # characters; what follows is the tail of a link or a laugh
_LONGEST_ASPECT = 16  # words
_READING_BATCH = 16


class _Reading(NamedTuple):
    states: Tensor  # of the last untuned layer, by subword
    words: Tensor  # the word of the post that each subword belongs to, or -1


def untrained_model(config: dict[str, Any]) -> Any:
    _require_supported(config["model_type"])
    return hub.untrained_model(config)


def _require_supported(kind: str) -> None:
    if kind not in _LAYERS_OF:
        raise InputError(f"the encoder is of the kind {kind}; sentiment takes {', '.join(_LAYERS_OF)}")


class Pretrained(WordEncoder):
    """Only the top `tuned_layers` learn."""

    def __init__(self, tokenizer: str, model: Any, settings: GcnSettings) -> None:
        super().__init__()
        _require_supported(model.config.model_type)
        self._tokenizer_json, self._tokenizer = tokenizer, Tokenizer.from_str(tokenizer)
        self._tokenizer.encode_special_tokens = True  # a post that says [SEP] is only text
        self._config = hub.config_of(model)
        self._room = model.config.max_position_embeddings - 2  # RoBERTa's first two are not usable
        self._has_segments = getattr(model.config, "type_vocab_size", 0) > 1

        stack = getattr(model, _LAYERS_OF[model.config.model_type])
        cut = max(len(stack.layer) - settings.tuned_layers, 0)
        self.tuned, stack.layer = stack.layer[cut:], stack.layer[:cut]
        model.pooler = None
        self.frozen = model.requires_grad_(False)
        self.projection = nn.Linear(model.config.hidden_size, settings.width)

    def description(self) -> dict[str, Any]:
        return {"config": self._config, "tokenizer": self._tokenizer_json}

    def prepare(self, examples: Sequence[AspectExample]) -> list[Input]:
        fitted = [self._fit(example) for example in examples]
        inputs: dict[int, Input] = {}
        self.frozen.eval()
        for batch in batches_by_size([len(pair.ids) for _, pair in fitted], _READING_BATCH):
            states = self._read([fitted[index][1] for index in batch])
            for index, padded in zip(batch, states, strict=True):
                example, pair = fitted[index]
                places = zip(pair.word_ids, pair.sequence_ids, strict=True)
                words = torch.tensor([word if part == 0 else -1 for word, part in places])
                inputs[index] = Input(example, _Reading(padded[: len(words)].clone(), words), len(words))
        return [inputs[index] for index in range(len(examples))]

    def _fit(self, example: AspectExample) -> tuple[AspectExample, Encoding]:
        while True:
            # The space tells byte-level tokenizers that a word starts.
            words = [f" {plain_word(word)[:_LONGEST_WORD]}" for word in example.words]
            aspect = words[example.first : example.stop][:_LONGEST_ASPECT]
            pair = self._tokenizer.encode(words, aspect, is_pretokenized=True)
            if len(pair.ids) <= self._room:
                return example, pair
            if len(words) == 1:
                raise example.item.fault("the aspect alone is too long for the encoder")
            example = example.within(len(words) * 3 // 4)

    def _read(self, pairs: list[Encoding]) -> Tensor:
        def padded(rows: list[list[int]]) -> Tensor:
            table = pad_sequence([torch.tensor(row) for row in rows], batch_first=True)
            return table.to(self.projection.weight.device)

        given = {
            "input_ids": padded([pair.ids for pair in pairs]),
            "attention_mask": padded([pair.attention_mask for pair in pairs]),
        }
        if self._has_segments:
            given["token_type_ids"] = padded([pair.type_ids for pair in pairs])
        with torch.no_grad():
            return self.frozen(**given).last_hidden_state.cpu()

    def forward(self, inputs: Sequence[Input]) -> Tensor:
        device = self.projection.weight.device
        states = pad_sequence([each.encoded.states for each in inputs], batch_first=True).to(device)
        words = pad_sequence([each.encoded.words for each in inputs], True, -2).to(device)
        padding = (words == -2)[:, None, None, :] * torch.finfo(states.dtype).min
        with torch.autocast(device.type, torch.bfloat16, enabled=self.training and has_bfloat16(device)):
            for layer in self.tuned:
                states = layer(states, padding)
        means = averaging(words, max(len(each.example.words) for each in inputs))
        return self.projection(means @ states.float())
