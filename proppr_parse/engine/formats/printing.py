"""Text output from kernels: goals, integers and decimals, as UTF-8 bytes.

A writer takes a buffer and a position, and returns the next position. It writes nothing past the
buffer's end but keeps counting, so that `render` can call it again with enough room.
"""

from __future__ import annotations

import math
import threading
from collections.abc import Callable
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.hashing import kernel_array
from proppr_parse.engine.weights import decode_names
from proppr_parse.logic import values
from proppr_parse.support.jit import inline, kernel

TAB, NEWLINE, COMMA, POINT, MINUS, _OPEN, _CLOSE, _ZERO, _EXPONENT = b"\t\n,.-()0E"
_SMALLEST_EXPONENT = -290
_POWERS = np.array([float(f"1e{exponent}") for exponent in range(-300, 309)])
_ESCAPES = str.maketrans({"\t": "\\t", "\n": "\\n", "\r": "\\r"})


class Texts(NamedTuple):
    """Text k is `data[starts[k]:starts[k + 1] - 1]`; a newline follows each."""

    data: np.ndarray
    starts: np.ndarray

    @classmethod
    def of(cls, texts: list[str]) -> Texts:
        joined = "\n".join([*texts, ""])
        if joined.count("\n") > len(texts) or "\t" in joined or "\r" in joined:
            joined = "\n".join([*(text.translate(_ESCAPES) for text in texts), ""])
        data = np.frombuffer(bytearray(joined, "utf-8", "backslashreplace"), np.uint8)
        return cls(data, np.r_[0, np.flatnonzero(data == NEWLINE) + 1])

    def strings(self) -> list[str]:
        return self.data.tobytes().decode().split("\n")[:-1]


class Speller:
    """Prints rows of a length, a name and arguments as `name(a,b)`. Safe to use from several threads."""

    def __init__(self, symbols: values.Symbols) -> None:
        self._symbols = symbols
        self._texts = Texts.of([])
        self._lock = threading.Lock()

    def spell(self, rows: np.ndarray) -> Texts:
        if rows.min(initial=0) < 0:  # a weight, which rules seldom pass on as an argument
            return Texts.of(list(map(values.format_atom, decode_names(rows, self._symbols))))
        starts = np.zeros(len(rows) + 1, np.int64)
        data = render(_spell, 8 * rows.size, kernel_array(rows, np.int32), self._symbol_texts(), starts)
        return Texts(data, starts)

    def _symbol_texts(self) -> Texts:
        with self._lock:
            old = self._texts
            if names := self._symbols.names[len(old.starts) - 1 :]:
                new = Texts.of(names)
                self._texts = Texts(
                    np.r_[old.data, new.data], np.r_[old.starts, len(old.data) + new.starts[1:]]
                )
            return self._texts


def render(writer: Callable[..., int], likely_size: int, *arguments: object) -> np.ndarray:
    """The bytes that a kernel writes into its first argument."""
    out = np.empty(likely_size, np.uint8)
    size = writer(out, *arguments)
    return out[:size] if size <= likely_size else render(writer, size, *arguments)


@kernel
def _spell(out: np.ndarray, rows: np.ndarray, symbols: Texts, starts: np.ndarray) -> int:
    at = 0
    for row in range(len(rows)):
        for part in range(rows[row, 0]):
            if part:
                at = write_byte(out, at, _OPEN if part == 1 else COMMA)
            value = rows[row, 1 + part]
            if value < values.MISSING:
                at = write_text(out, at, symbols, value)
            else:
                at = write_integer(out, at, value - values.ZERO)
        if rows[row, 0] > 1:
            at = write_byte(out, at, _CLOSE)
        at = starts[row + 1] = write_byte(out, at, NEWLINE)
    return at


@inline
def write_byte(out: np.ndarray, at: int, byte: int) -> int:
    if at < len(out):
        out[np.uint64(at)] = byte
    return at + 1


@inline
def write_text(out: np.ndarray, at: int, texts: Texts, number: int) -> int:
    return write_span(out, at, texts.data, texts.starts[number], texts.starts[number + 1] - 1)


@inline
def write_span(out: np.ndarray, at: int, source: np.ndarray, start: int, end: int) -> int:
    if at + end - start <= len(out):
        # Unsigned positions spare a test for a negative one at each byte.
        for offset in range(end - start):
            out[np.uint64(at + offset)] = source[np.uint64(start + offset)]
    return at + end - start


@inline
def write_integer(out: np.ndarray, at: int, number: int) -> int:
    if number < 0:
        at = write_byte(out, at, MINUS)
    length, limit = 1, 10
    while abs(number) >= limit:
        length, limit = length + 1, limit * 10
    return _write_digits(out, at, abs(number), length)


@inline
def _write_digits(out: np.ndarray, at: int, number: int, length: int) -> int:
    rest, ten = np.uint64(number), np.uint64(10)
    if at + length <= len(out):
        for place in range(length):
            out[np.uint64(at + length - 1 - place)] = np.uint64(_ZERO) + rest % ten
            rest //= ten
    return at + length


@inline
def rounded(number: float, significant: int) -> tuple[int, int]:
    """The decimal exponent and the first digits of a number that is not negative. The tiniest are 0."""
    if not number >= _POWERS[300 + _SMALLEST_EXPONENT]:
        return _SMALLEST_EXPONENT, 0
    exponent = max(math.floor(math.log10(number)), _SMALLEST_EXPONENT)
    digits = int(number * _POWERS[300 + significant - 1 - exponent] + 0.5)
    return (exponent + 1, digits // 10) if digits >= _POWERS[300 + significant] else (exponent, digits)


@inline
def write_decimal(out: np.ndarray, at: int, exponent: int, digits: int, significant: int) -> int:
    """A `rounded` number, in a form that Java prints: 0.0125, 2.5, 1.25E-4."""
    length, exponent = significant, exponent if digits else 0
    while length > 1 and digits % 10 == 0:
        length, digits = length - 1, digits // 10
    if -4 < exponent < 0:
        at = write_byte(out, write_byte(out, at, _ZERO), POINT)
        return _write_digits(out, at, digits, length - exponent - 1)
    first, rest = divmod(digits, int(_POWERS[300 + length - 1]))
    at = write_byte(out, write_byte(out, at, _ZERO + first), POINT)
    at = _write_digits(out, at, rest, max(length - 1, 1))
    return write_integer(out, write_byte(out, at, _EXPONENT), exponent) if exponent else at
