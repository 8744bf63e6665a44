"""A BiLSTM over padded sentences."""

from __future__ import annotations

import torch
from torch import Tensor, nn


def both_ways(rightward: nn.Module, leftward: nn.Module, words: Tensor, sizes: Tensor) -> Tensor:
    """Turning each sentence round leaves its padding last, and is much faster on a CPU than packing."""
    places, sizes = torch.arange(words.shape[1], device=words.device), sizes[:, None]
    turned = torch.where(places < sizes, sizes - 1 - places, places)[..., None]
    backward = leftward(words.take_along_dim(turned, 1))[0].take_along_dim(turned, 1)
    return torch.cat([rightward(words)[0], backward], -1)


class BothWays(nn.Module):
    def __init__(self, width: int, size: int, layers: int, dropout: float) -> None:
        super().__init__()
        widths = [width] + [2 * size] * (layers - 1)
        self.rightward, self.leftward = (
            nn.ModuleList(nn.LSTM(each, size, batch_first=True) for each in widths) for _ in range(2)
        )
        self.dropout = nn.Dropout(dropout)

    def forward(self, words: Tensor, sizes: list[int]) -> Tensor:
        lengths = torch.tensor(sizes, device=words.device)
        with torch.autocast(words.device.type, enabled=False):
            for directions in zip(self.rightward, self.leftward, strict=True):
                words = both_ways(*directions, self.dropout(words.float()), lengths)
        return words

    def as_one_lstm(self) -> dict[str, Tensor]:
        """The weights under the names that a bidirectional `nn.LSTM` gives them."""
        return {
            f"{name.removesuffix('0')}{number}{side}": weight
            for side, layers in (("", self.rightward), ("_reverse", self.leftward))
            for number, layer in enumerate(layers)
            for name, weight in layer.state_dict().items()
        }
