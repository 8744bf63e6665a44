"""The HardKuma distribution (Bastings et al. 2019): a Kumaraswamy, stretched past 0 and 1 and clipped."""

from __future__ import annotations

import numpy as np
import torch
from torch import Tensor

LOW, HIGH = -0.1, 1.1

_MARGIN = 1e-6  # keeps logarithms, and so gradients, finite
_NODES, _WEIGHTS = np.polynomial.legendre.leggauss(8)


def quantile(u: Tensor, a: Tensor, b: Tensor) -> Tensor:
    """For a uniform `u` this is a sample, differentiable in `a` and `b`."""
    base = -torch.expm1(torch.log1p(-u.clamp(_MARGIN, 1 - _MARGIN)) / b)
    kumaraswamy = torch.exp(torch.log(base.clamp_min(_MARGIN**2)) / a)
    return (LOW + (HIGH - LOW) * kumaraswamy).clamp(0, 1)


def sample(a: Tensor, b: Tensor) -> Tensor:
    return quantile(torch.rand_like(a), a, b)


def mean(a: Tensor, b: Tensor) -> Tensor:
    """The integral of 1 - CDF from 0 to 1, where it is smooth enough for a few Gaussian nodes."""
    total = torch.zeros_like(a)
    for node, weight in zip((_NODES + 1) / 2, _WEIGHTS / 2, strict=True):
        power = torch.exp(a * np.log((node - LOW) / (HIGH - LOW)))
        total = total + weight * torch.exp(b * torch.log1p(-power))
    return total
