"""A_lat, the graph that the network induces for one aspect (equations 3 to 6 of Chen et al. 2020)."""

from __future__ import annotations

import entmax
import torch
from torch import Tensor, nn

from proppr_parse.sentiment import hardkuma

_NEVER = -1e4
_LEAST_SHAPE = 0.01
_FARTHEST = 8  # words


class DistanceBias(nn.Module):
    """A learned score for how far one word lies before or after another. At first near words score most."""

    def __init__(self) -> None:
        super().__init__()
        self.scores = nn.Parameter(1 - 3 * torch.arange(-_FARTHEST, _FARTHEST + 1).abs()[:, None] / _FARTHEST)

    def forward(self, size: int) -> Tensor:
        places = torch.arange(size, device=self.scores.device)
        offsets = (places - places[:, None]).clamp(-_FARTHEST, _FARTHEST) + _FARTHEST
        return nn.functional.embedding(offsets, self.scores)[:, :, 0]


class AttentionGraph(nn.Module):
    """The mean over heads of softmax attention, or of 1.5-entmax, which gives exact zeros."""

    def __init__(self, width: int, heads: int, sparse: bool, distance_bias: bool = False) -> None:
        super().__init__()
        self.bias = DistanceBias() if distance_bias else None
        self.heads, self.sparse = heads, sparse
        self.query, self.key = nn.Linear(width, width, bias=False), nn.Linear(width, width, bias=False)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        queries, keys = (
            layer(states).unflatten(-1, (self.heads, -1)).transpose(1, 2) for layer in (self.query, self.key)
        )
        scores = queries @ keys.mT / queries.shape[-1] ** 0.5
        if self.bias is not None:
            scores = scores + self.bias(states.shape[1])
        scores = scores.masked_fill(~present[:, None, None, :], _NEVER)
        attention = entmax.entmax15(scores, dim=-1) if self.sparse else scores.softmax(-1)
        return attention.mean(1) * present[:, :, None]


class KumaGraph(nn.Module):
    """Each edge is a HardKuma variable: sampled in training, and its mean otherwise."""

    def __init__(self, width: int, heads: int, distance_bias: bool = False) -> None:
        super().__init__()
        self.bias = DistanceBias() if distance_bias else None
        self.a, self.b = _Shape(width, heads), _Shape(width, heads)

    def forward(self, states: Tensor, present: Tensor) -> Tensor:
        pairs = (present[:, :, None] & present[:, None, :]).to(states.dtype)
        bias = 0 if self.bias is None else self.bias(states.shape[1])
        a, b = (  # an edge grows with a, and shrinks with b
            nn.functional.softplus(scores).clamp_min(_LEAST_SHAPE)
            for scores in (self.a(states, present, pairs) + bias, self.b(states, present, pairs) - bias)
        )
        return (hardkuma.sample(a, b) if self.training else hardkuma.mean(a, b)) * pairs


class _Shape(nn.Module):
    def __init__(self, width: int, heads: int) -> None:
        super().__init__()
        self.attention = nn.MultiheadAttention(width, heads, batch_first=True)
        self.feed_forward = nn.Sequential(nn.Linear(width, width), nn.ReLU(), nn.Linear(width, width))
        self.norm = nn.LayerNorm(width)

    def forward(self, states: Tensor, present: Tensor, pairs: Tensor) -> Tensor:
        attended, _ = self.attention(states, states, states, key_padding_mask=~present, need_weights=False)
        # Without this residual all words get one mean context, and the graph comes out uniform.
        attended = attended + states
        context = self.norm(self.feed_forward(attended) + attended)
        scores = context @ context.mT / context.shape[-1]

        def mean(values: Tensor) -> Tensor:
            return (values * pairs).sum((1, 2), keepdim=True) / pairs.sum((1, 2), keepdim=True)

        centred = (scores - mean(scores)) * pairs
        # Without the floor, nearly equal scores would have their rounding errors blown up.
        return centred * torch.rsqrt(mean(centred**2) + 1e-5)
