"""Every argument of a fact, goal or feature is one 32-bit integer. Its range says what it is."""

from __future__ import annotations

import re
import struct
from collections.abc import Iterable

# Below 0: a weight, as the top 31 bits of a float32. From 0: an index into `Symbols`.
MISSING = 2**28 - 1  # in a column: the item has no value there
FIRST_UNSEEN = 2**28  # a symbol of one batch, which no weight can mention
FIRST_INTEGER = 2**29
ZERO = FIRST_INTEGER + 2**28
FIRST_ITEM = 2**30  # an item of a sequence

_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,7}")
_NUMBER = re.compile(r"[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?")
LARGEST_WEIGHT = 1e38

# A feature by name: its functor, then its arguments.
FeatureName = tuple[str, ...]
RESTART: FeatureName = ("id", "restart")
TRUE_LOOP: FeatureName = ("id", "trueLoop")
NO_FEATURES: FeatureName = ("_no_features_",)
BUILTIN: FeatureName = ("builtin",)


def encode_weight(weight: float) -> int:
    (bits,) = struct.unpack("I", struct.pack("f", weight))
    return ((bits + 1) >> 1) - 2**31


def decode_weight(value: int) -> float:
    return float(struct.unpack("f", struct.pack("I", (value + 2**31) << 1))[0])


def is_integer(text: str) -> bool:
    return bool(_INTEGER.fullmatch(text))


def number_in(text: str) -> float | None:
    """The number that a constant spells, if it spells one that fits a weight."""
    return float(text) if _NUMBER.fullmatch(text) and abs(float(text)) <= LARGEST_WEIGHT else None


def format_atom(name: FeatureName) -> str:
    return f"{name[0]}({','.join(name[1:])})" if len(name) > 1 else name[0]


class Symbols(dict[str, int]):
    """Text to value; looking up new text adds it. Integers stand for themselves, so they can be compared."""

    def __init__(self, names: Iterable[str] = ()) -> None:
        self.names = list(names)
        super().__init__(zip(self.names, range(len(self.names)), strict=True))

    def __missing__(self, text: str) -> int:
        integer = text[-1:].isdigit() and _INTEGER.fullmatch(text)
        value = self[text] = ZERO + int(text) if integer else self._add(text)
        return value

    def _add(self, text: str) -> int:
        self.names.append(text)
        return len(self.names) - 1

    def text(self, value: int) -> str:
        if value < 0:
            return f"{decode_weight(value):.6g}"
        if value < FIRST_UNSEEN:
            return self.names[value]
        return str(value - ZERO) if value < FIRST_ITEM else f"<item {value - FIRST_ITEM}>"


class BatchSymbols(Symbols):
    """Reads `known` without growing it, so that a long stream of new words takes no lasting memory."""

    def __init__(self, known: Symbols) -> None:
        super().__init__()
        self.known = known

    def _add(self, text: str) -> int:
        value = self.known.get(text)
        return FIRST_UNSEEN + super()._add(text) if value is None else value

    def text(self, value: int) -> str:
        unseen = FIRST_UNSEEN <= value < FIRST_INTEGER
        return self.names[value - FIRST_UNSEEN] if unseen else self.known.text(value)
