"""From words to an encoder's subwords, and from the subwords' vectors back to the words'."""

from __future__ import annotations

from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

import numpy as np
import torch
from tokenizers import Tokenizer
from torch import Tensor

from proppr_parse.encoders.windows import cut_windows, deepest_windows

_MOST_OF_WORD = 16


def averaging(owners: Tensor, places: int) -> Tensor:
    """The matrix that averages subwords to places. `owners` has each subword's place, or is negative."""
    members = (owners[..., None, :] == torch.arange(places, device=owners.device)[:, None]).float()
    return members / members.sum(-1, keepdim=True).clamp_min(1)


class Spelled(NamedTuple):
    """A sentence for an encoder. Its places are the root and then the words, and each has one window."""

    places: int
    windows: list[np.ndarray]  # two rows: the subwords, and the place that each belongs to or -1


class SubwordSpeller:
    def __init__(self, tokenizer: str, positions: int) -> None:
        """`tokenizer` is JSON, and `positions` the most subwords that the encoder takes."""
        self._tokenizer = Tokenizer.from_str(tokenizer)
        self._tokenizer.encode_special_tokens = True  # a post that says [SEP] is only text
        sample = self._tokenizer.encode("a")
        special = sample.special_tokens_mask
        self._filler = sample.ids[special.index(0)]
        self._opening = sample.ids[: special.index(0)] or [self._filler]
        self._closing = sample.ids[len(special) - special[::-1].index(0) :]
        self._room = positions - len(self._opening) - len(self._closing)
        self._subwords = lru_cache(2**16)(self._find_subwords)

    def spell(self, words: Sequence[str], marks: Sequence[str] = ()) -> Spelled:
        """`marks` has, for each word, the text before it that the encoder reads and no word owns."""
        own = [self._subwords(word) for word in words]
        before = [self._subwords(mark)[:1] if mark else [] for mark in marks] or [[]] * len(words)
        ranges = cut_windows([len(a) + len(b) for a, b in zip(own, before, strict=True)], self._room)
        homes, windows = deepest_windows(ranges).tolist(), []
        for number, window in enumerate(ranges):
            subwords, owners = [*self._opening], [-1 if number else 0] * len(self._opening)
            for word in window:
                subwords += before[word] + own[word]
                owners += [-1] * len(before[word]) + [word + 1 if homes[word] == number else -1] * len(
                    own[word]
                )
            windows.append(np.array([subwords + self._closing, owners + [-1] * len(self._closing)], np.int32))
        return Spelled(len(words) + 1, windows)

    def _find_subwords(self, word: str) -> list[int]:
        # The space tells byte-level tokenizers that a word starts.
        text = f" {word}".encode(errors="replace").decode()
        subwords = self._tokenizer.encode(text, add_special_tokens=False).ids
        return subwords[: min(_MOST_OF_WORD, self._room // 4) - 1] or [self._filler]
