"""Collects instructions, and the registers, tables and features that they refer to."""

from __future__ import annotations

from array import array
from collections.abc import Callable, Hashable, Iterator, MutableSequence, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import NO_FEATURES, RESTART, TRUE_LOOP, FeatureName, Symbols
from proppr_parse.support.errors import InputError


class Index(NamedTuple):
    """A way into a stored relation: by the arguments that are bound."""

    signature: Signature
    bound: tuple[bool, ...]


@dataclass(eq=False)
class Label:
    address: int | None = None
    uses: list[int] = field(default_factory=list)


class Assembler:
    def __init__(self, symbols: Symbols) -> None:
        self.symbols = symbols
        self.code = array("I", [op.UNCOMPILED])
        self.registers: list[int] = []
        self.shared_features: list[FeatureName] = [RESTART, TRUE_LOOP, NO_FEATURES]
        self.indexes: list[Index] = []
        self.faults: list[InputError] = []
        self._known: dict[Hashable, int] = {}
        self._temporaries_in_use = 0

    def emit(self, *words: int | Label) -> None:
        for word in words:
            if isinstance(word, Label):
                word.uses.append(len(self.code))
                self.code.append(word.address or 0)
            else:
                self.code.append(word)

    def mark(self, label: Label) -> Label:
        label.address = len(self.code)
        for use in label.uses:
            self.code[use] = label.address
        return label

    @contextmanager
    def ending_at(self) -> Iterator[Label]:
        """A label for the end of a block. If a fault cuts the block short, jumps to it reach the fault."""
        label = Label()
        try:
            yield label
        finally:
            self.mark(label)

    def begin_routine(self) -> int:
        """The address of a new routine, which may use all temporaries afresh."""
        self._temporaries_in_use = 0
        return len(self.code)

    def temporary(self) -> int:
        self._temporaries_in_use += 1
        return self._entry(("temporary", self._temporaries_in_use), self.registers, lambda: [0])

    def constant(self, value: int) -> int:
        return self._entry(("constant", value), self.registers, lambda: [value])

    def symbol(self, text: str) -> int:
        return self.constant(self.symbols[text])

    def shared(self, *features: FeatureName) -> int:
        """The number of the first of these features; the others follow it."""
        return self._entry(("shared", features), self.shared_features, lambda: features)

    def index(self, index: Index) -> int:
        return self._entry(index, self.indexes, lambda: [index])

    def fault(self, fault: InputError) -> int:
        return self._entry(("fault", str(fault)), self.faults, lambda: [fault])

    def table(self, words: Sequence[int]) -> int:
        """The address of data kept among the instructions."""
        key = ("table", tuple(words))
        if key not in self._known:
            self.emit(op.JUMP, len(self.code) + 2 + len(words))
        return self._entry(key, self.code, lambda: words)

    def _entry(self, key: Hashable, store: MutableSequence, make: Callable[[], Sequence]) -> int:
        if key not in self._known:
            self._known[key] = len(store)
            store.extend(make())
        return self._known[key]
