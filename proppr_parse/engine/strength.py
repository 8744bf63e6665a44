"""Edge strengths and their slopes."""

from __future__ import annotations

import math

import numpy as np

from proppr_parse.engine import settings
from proppr_parse.support.jit import inline

_RELU, _TANH, _EXP, _CLIPEXP, _SIGMOID, _TANH1, _LRELU, _LINEAR = map(int, settings.Squash)
_LARGEST_EXPONENT = 300.0
_SMALLEST_EXPONENT = -708.0  # below it, a power would lose precision
# ln 2 in two parts, of which the first has so few bits that its multiples are exact.
_LN2_HIGH, _LN2_LOW = 6.93147180369123816490e-01, 1.90821492927058770002e-10
# Adding this rounds to an integer, and leaves that in the lowest bits with the bias of an exponent.
_ROUNDER = 1.5 * 2.0**52 + 1023
_SERIES = tuple(1 / math.factorial(power) for power in range(14))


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
def to_strengths(squash: int, totals: np.ndarray, floor: float) -> None:
    """`strength_and_slope` without the slopes, in place, in loops that do several totals at once."""
    clips, is_sigmoid, is_tanh = squash == _CLIPEXP, squash == _SIGMOID, squash == _TANH
    if squash == _EXP or clips:
        most = 1.0 if clips else _LARGEST_EXPONENT
        for entry in range(len(totals)):
            total = totals[entry]
            totals[entry] = _exp(min(total, most)) * (max(total, 1.0) if clips else 1.0)
    elif is_sigmoid or is_tanh or squash == _TANH1:
        scale, shift = 1.0 if is_sigmoid else 2.0, 1.0 if is_tanh else 0.0
        for entry in range(len(totals)):
            totals[entry] = scale / (1 + _exp(min(-scale * totals[entry], _LARGEST_EXPONENT))) - shift
    for entry in range(len(totals)):
        totals[entry] = totals[entry] if totals[entry] > floor else floor


@inline
def _exp(x: float) -> float:
    """`math.exp` to the last bit or two, without the call that would hold a loop to one number at a time."""
    rounded = x * (1 / math.log(2)) + _ROUNDER
    doublings = rounded - _ROUNDER
    rest = x - doublings * _LN2_HIGH - doublings * _LN2_LOW
    square, c = rest * rest, _SERIES
    even = c[2] + square * (c[4] + square * (c[6] + square * (c[8] + square * (c[10] + square * c[12]))))
    odd = c[3] + square * (c[5] + square * (c[7] + square * (c[9] + square * (c[11] + square * c[13]))))
    power_of_two = np.uint64(np.float64(rounded).view(np.uint64) << np.uint64(52)).view(np.float64)
    power = float((1 + (rest + square * (even + rest * odd))) * power_of_two)
    return 0.0 if x < _SMALLEST_EXPONENT else power


@inline
def _logistic(x: float) -> float:
    return 1 / (1 + math.exp(min(-x, _LARGEST_EXPONENT)))


@inline
def share(strength: float, total: float) -> float:
    return strength / total if total > 0 else 0.0
