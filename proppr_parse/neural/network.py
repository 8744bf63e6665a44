"""The small network that turns an encoding and tags into a score for every arc."""

from __future__ import annotations

import math
from collections.abc import Sequence
from typing import NamedTuple

import torch
from torch import Tensor, nn
from torch.nn.functional import leaky_relu
from torch.nn.utils.rnn import pad_sequence

from proppr_parse.neural.both_ways import both_ways
from proppr_parse.neural.encoder import Encoding

_WIDTH, _ARC_WIDTH, _PAIR_WIDTH = 256, 96, 32
_INPUT_DROPOUT, _DROPOUT, _WORD_DROPOUT, _TAG_DROPOUT = 0.3, 0.3, 0.1, 0.1
_ROOT_TAG, _UNKNOWN_TAG, _FIRST_TAG = range(3)
_DISTANCES = (0, 1, 2, 3, 4, 5, 6, 8, 11, 15, 22, 32)
_ROOT_ZONE = 2 * len(_DISTANCES) + 1


class Window(NamedTuple):
    encoding: Encoding
    tags: list[int]


class Padded(NamedTuple):
    """Windows side by side. `places` counts each one's words and its root."""

    vectors: Tensor
    attention: Tensor
    tags: Tensor
    places: Tensor


def windows_of(encodings: Sequence[Encoding], tags: Sequence[str], known: Sequence[str]) -> list[Window]:
    numbers = {tag: number for number, tag in enumerate(known, _FIRST_TAG)}
    return [
        Window(encoding, [_ROOT_TAG, *(numbers.get(tags[word], _UNKNOWN_TAG) for word in encoding.words)])
        for encoding in encodings
    ]


def padded(windows: Sequence[Window]) -> Padded:
    places = [len(window.tags) for window in windows]
    attention = torch.zeros(len(windows), max(places), max(places), windows[0].encoding.attention.shape[-1])
    for block, size, window in zip(attention, places, windows, strict=True):
        block[:size, :size] = torch.from_numpy(window.encoding.attention)
    return Padded(
        pad_sequence([torch.from_numpy(each.encoding.vectors) for each in windows], batch_first=True).float(),
        attention.sqrt_().mul_(3),  # most attention is tiny, and the root spreads it out
        pad_sequence([torch.tensor(window.tags) for window in windows], batch_first=True),
        torch.tensor(places),
    )


class ArcNetwork(nn.Module):
    """A BiLSTM, then a biaffine score (Dozat and Manning, 2017) plus one from attention and distance."""

    mean: Tensor
    spread: Tensor

    def __init__(self, width: int, attention_heads: int, tags: int, seed: int) -> None:
        super().__init__()
        # Networks train side by side, so each draws from its own generator.
        self._random = torch.Generator().manual_seed(seed)
        self.register_buffer("mean", torch.zeros(width))
        self.register_buffer("spread", torch.ones(width))
        self.word = nn.Linear(width, _WIDTH)
        self.tag = nn.Embedding(_FIRST_TAG + tags, _WIDTH)
        self.rightward = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True)
        self.leftward = nn.LSTM(_WIDTH, _WIDTH // 2, batch_first=True)
        self.roles = nn.Linear(_WIDTH, 2 * _ARC_WIDTH + 2 * _PAIR_WIDTH)
        self.bilinear = nn.Parameter(torch.zeros(_ARC_WIDTH, _ARC_WIDTH))
        self.attention = nn.Linear(attention_heads, 2 * _PAIR_WIDTH, bias=False)
        self.zone = nn.Embedding(_ROOT_ZONE + 1, _PAIR_WIDTH)
        self.zone_bias = nn.Parameter(torch.zeros(_ROOT_ZONE + 1))
        self.pair = nn.Linear(_PAIR_WIDTH, 1, bias=False)
        for layer in self.children():
            for weight in layer.parameters():
                bound = 0.5 if isinstance(layer, nn.Embedding) else weight.shape[-1] ** -0.5
                nn.init.uniform_(weight, -bound, bound, self._random)

    def forward(self, batch: Padded) -> Tensor:
        """Scores by window, word and head. Head 0 is the root, and an impossible head has -inf."""
        places = torch.arange(batch.tags.shape[1])
        roles = self.roles(self._dropped(self._in_context(batch), _DROPOUT))
        arc_roles, pair_roles = roles.split([2 * _ARC_WIDTH, 2 * _PAIR_WIDTH], -1)
        dependents, heads = self._dropped(leaky_relu(arc_roles, 0.1), _DROPOUT).chunk(2, -1)
        scores = dependents @ self.bilinear @ heads.transpose(1, 2)

        gaps = places - places[:, None]
        zones = torch.bucketize(gaps.abs(), torch.tensor(_DISTANCES)) * gaps.sign() + len(_DISTANCES)
        zones[:, 0] = _ROOT_ZONE
        dependents, heads = pair_roles.chunk(2, -1)
        to_head, from_head = self.attention(batch.attention).chunk(2, -1)
        pairs = to_head + from_head.transpose(1, 2) + dependents[:, :, None] + heads[:, None]
        scores = scores + self.pair((pairs + self.zone(zones)).relu())[..., 0] + 3 * self.zone_bias[zones]

        impossible = (gaps == 0) | (places >= batch.places[:, None, None])
        return scores.masked_fill(impossible, -math.inf)[:, 1:]

    def _in_context(self, batch: Padded) -> Tensor:
        vectors, tags = (batch.vectors - self.mean) / self.spread, batch.tags
        if self.training:
            tags = tags.where(self._kept(tags.shape, _TAG_DROPOUT), _UNKNOWN_TAG)
            vectors = vectors * self._kept(tags.shape, _WORD_DROPOUT)[..., None]
        words = self._dropped(self.word(self._dropped(vectors, _INPUT_DROPOUT)) + self.tag(tags), _DROPOUT)
        return both_ways(self.rightward, self.leftward, words, batch.places)

    def _dropped(self, values: Tensor, rate: float) -> Tensor:
        return values * (self._kept(values.shape, rate) / (1 - rate)) if self.training else values

    def _kept(self, shape: torch.Size, rate: float) -> Tensor:
        return torch.rand(shape, generator=self._random) >= rate
