"""Linear layers in 8-bit integers, which a processor with VNNI multiplies several times as fast."""

from __future__ import annotations

import torch
from torch import Tensor, nn

from proppr_parse.encoders.device import cpu_has


def quantize_layers(module: nn.Module) -> None:
    """In place, and for inference only. Without VNNI, PyTorch multiplies floats faster."""
    if cpu_has("avx512_vnni"):
        for parent in list(module.modules()):
            for name, child in parent.named_children():
                if isinstance(child, nn.Linear):
                    setattr(parent, name, QuantizedLinear(child))


class QuantizedLinear(nn.Module):
    """Each row of the input has a scale of its own, so one word's outliers cost no other word precision."""

    def __init__(self, layer: nn.Linear) -> None:
        super().__init__()
        weight, scales = _rounded(layer.weight.detach())
        self._weight, self._scales = weight.T.contiguous(), scales.T
        self._bias = torch.zeros(layer.out_features) if layer.bias is None else layer.bias.detach()

    def forward(self, values: Tensor) -> Tensor:
        rows, scales = _rounded(values.reshape(-1, values.shape[-1]))
        products = torch._int_mm(rows, self._weight)
        # The floats take the integers' place, which is still in the processor's cache.
        sums = products.view(torch.float32).copy_(products).mul_(scales)
        return torch.addcmul(self._bias, sums, self._scales, out=sums).view(*values.shape[:-1], -1)


def _rounded(rows: Tensor) -> tuple[Tensor, Tensor]:
    scales = torch.maximum(rows.amax(1, keepdim=True), -rows.amin(1, keepdim=True)).clamp_min_(1e-12) / 127
    return (rows * scales.reciprocal()).round_().to(torch.int8), scales
