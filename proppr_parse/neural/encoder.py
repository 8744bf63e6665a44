"""A frozen Hugging Face encoder, which gives a vector for each word and attention for each pair."""

from __future__ import annotations

import hashlib
import json
import threading
from collections.abc import Sequence
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import torch

from proppr_parse.encoders.device import best_device
from proppr_parse.encoders.hub import DownloadError, load_pretrained
from proppr_parse.encoders.subwords import averaging
from proppr_parse.encoders.threads import one_thread
from proppr_parse.encoders.windows import cut_windows
from proppr_parse.support.errors import InputError
from proppr_parse.text.normalize import normalize

_MOST_SUBWORDS = 512
_MOST_SUBWORDS_OF_WORD = 16
_MOST_ATTENTION_HEADS = 192


class Encoding(NamedTuple):
    """A window of a sentence. Place 0 of each array stands for the root, and place 1 for `words.start`."""

    words: range
    vectors: np.ndarray  # float16, by place and dimension
    attention: np.ndarray  # float16, by attending place, attended place and attention head


class FrozenEncoder:
    def __init__(self, name: str) -> None:
        """`name` is a folder, or a model of huggingface.co."""
        self.name = str(Path(name).resolve()) if Path(name).is_dir() else name
        self._tokenizing = threading.Lock()
        try:
            self._tokenizer, model, missing = load_pretrained(self.name)
            self.fingerprint = _fingerprint(self._tokenizer, model, missing)
            self._device = best_device()
            self._model = (model.get_encoder() if model.config.is_encoder_decoder else model).to(self._device)
            self._opening, self._closing, self._unknown = _special_subwords(self._tokenizer)
            # RoBERTa's first two positions are not usable.
            positions = getattr(model.config, "max_position_embeddings", _MOST_SUBWORDS) - 2
            limit = min(positions if positions > 0 else _MOST_SUBWORDS, self._tokenizer.model_max_length)
            self._room = min(limit, _MOST_SUBWORDS) - len(self._opening) - len(self._closing)
            (sample,) = self.encode(["a"])
        except DownloadError:
            raise
        except Exception as error:  # each file format and architecture fails in its own way
            cause = str(error).strip().partition("\n")[0]
            raise InputError(
                f"cannot use the encoder {name}, which must be a folder or a text model of huggingface.co: "
                f"{cause}"
            ) from error
        self.width, self.attention_heads = sample.vectors.shape[-1], sample.attention.shape[-1]

    def encode(self, forms: Sequence[str]) -> list[Encoding]:
        """Each window runs alone and unpadded, so that no sentence can change another's numbers."""
        if not forms:
            return []
        # The space tells byte-level tokenizers that a word starts.
        texts = [f" {normalize(form)}".encode(errors="replace").decode() for form in forms]
        with self._tokenizing:
            pieces = self._tokenizer(texts, add_special_tokens=False, verbose=False)["input_ids"]
        most = min(_MOST_SUBWORDS_OF_WORD, self._room // 4)
        words = [subwords[:most] or [self._unknown] for subwords in pieces]
        with one_thread(), torch.inference_mode():
            return [
                Encoding(window, *self._run([self._opening, *words[window.start : window.stop]]))
                for window in cut_windows([len(word) for word in words], self._room)
            ]

    def _run(self, places: list[list[int]]) -> tuple[np.ndarray, np.ndarray]:
        subwords = [subword for place in (*places, self._closing) for subword in place]
        output = self._model(
            input_ids=torch.tensor([subwords], device=self._device),
            output_hidden_states=True,
            output_attentions=True,
        )
        owners = [number for number, place in enumerate(places) for _ in place] + [-1] * len(self._closing)
        means = averaging(torch.tensor(owners, device=self._device), len(places))
        members = (means > 0).float()

        # Syntax is clearest in the middle layers; the last ones serve the pretraining task.
        depth = len(output.hidden_states) - 1
        layers = torch.cat(output.hidden_states[depth // 3 + 1 : depth - depth // 6 + 1])
        vectors = means @ torch.nn.functional.layer_norm(layers, layers.shape[-1:]).mean(0)

        heads = torch.cat(output.attentions, dim=1)[0]
        surplus = max(len(heads) - _MOST_ATTENTION_HEADS, 0) // 2
        attention = (means @ heads[surplus : surplus + _MOST_ATTENTION_HEADS] @ members.T).permute(1, 2, 0)
        return vectors.half().cpu().numpy(), attention.half().contiguous().cpu().numpy()


def _fingerprint(tokenizer: Any, model: Any, missing: set[str]) -> str:
    """Of the vocabulary and the weights. Missing weights are random, and names vary between releases."""
    weights = (weight for name, weight in model.named_parameters() if name not in missing)
    digests = sorted(hashlib.sha256(weight.detach().contiguous().numpy()).hexdigest() for weight in weights)
    return hashlib.sha256(json.dumps([sorted(tokenizer.get_vocab().items()), digests]).encode()).hexdigest()


def _special_subwords(tokenizer: Any) -> tuple[list[int], list[int], int]:
    """What opens a text and stands for the root, what closes it, and what stands for an unreadable word."""
    sample = tokenizer("a", return_special_tokens_mask=True)
    subwords, special = sample["input_ids"], sample["special_tokens_mask"]
    unknown = tokenizer.unk_token_id or 0
    opening = subwords[: special.index(0)] or [unknown]
    return opening, subwords[len(special) - special[::-1].index(0) :], unknown
