"""Edge strengths and their slopes."""

from __future__ import annotations

import math

from proppr_parse.engine import settings
from proppr_parse.support.jit import inline

_RELU, _TANH, _EXP, _CLIPEXP, _SIGMOID, _TANH1, _LRELU, _LINEAR = map(int, settings.Squash)
_LARGEST_EXPONENT = 300.0


@inline
def strength_and_slope(squash: int, total: float, floor: float) -> tuple[float, float]:
    """The strength of an edge whose weighted features sum to `total`. At the floor, the slope is 0."""
    if squash == _EXP:
        strength = math.exp(min(total, _LARGEST_EXPONENT))
        slope = strength if total < _LARGEST_EXPONENT else 0.0
    elif squash == _CLIPEXP:
        slope = math.exp(min(total, 1.0))
        strength = slope * max(total, 1.0)
    elif squash == _SIGMOID:
        strength = _logistic(total)
        slope = strength * (1 - strength)
    elif squash == _TANH1:
        strength = 2 * _logistic(2 * total)
        slope = strength * (2 - strength)
    elif squash == _TANH:
        strength = 2 * _logistic(2 * total) - 1
        slope = 1 - strength * strength
    else:
        # No strength is negative, which leaves ReLU, leaky ReLU and linear the same function.
        strength, slope = total, 1.0
    return (strength, slope) if strength > floor else (floor, 0.0)


@inline
def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, _LARGEST_EXPONENT)))


@inline
def share(strength: float, total: float) -> float:
    return strength / total if total > 0 else 0.0
