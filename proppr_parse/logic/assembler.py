"""Collects instructions, and the registers, tables and features that they refer to."""

from __future__ import annotations

from array import array
from bisect import bisect_right
from collections import deque
from collections.abc import Callable, Hashable, Iterator, MutableSequence, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import NamedTuple

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.syntax import Atom, Signature
from proppr_parse.logic.values import MISSING, NO_FEATURES, RESTART, TRUE_LOOP, FeatureName, Symbols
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
        self._bank: Hashable = None
        self._blamed: list[tuple[int, Atom]] = []
        self._subroutines: dict[Hashable, Label] = {}
        self._unwritten: deque[tuple[Label, Hashable, Callable[[], None]]] = deque()
        self.subroutines_in_progress = 0
        self.raised: list[InputError] = []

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

    def begin_routine(self, bank: Hashable = None) -> int:
        """The address of a new routine, which may use all the temporaries of a bank afresh."""
        self._temporaries_in_use, self._bank = 0, bank
        return len(self.code)

    def subroutine(self, key: Hashable, write: Callable[[], None], bank: Hashable = None) -> Label:
        """The one routine for this key. If it is new, `write_subroutines` will call `write` for its code."""
        if key not in self._subroutines:
            self._subroutines[key] = Label()
            self._unwritten.append((self._subroutines[key], bank, write))
            self.subroutines_in_progress += 1
        return self._subroutines[key]

    def write_subroutines(self) -> None:
        while self._unwritten:
            label, bank, write = self._unwritten.popleft()
            self.begin_routine(bank)
            self.mark(label)
            write()
        self.subroutines_in_progress = 0

    def store(self, out: int, tag: int | Label, *values: int) -> None:
        """Emit a `STORE` that goes on whether or not the record is new."""
        with self.ending_at() as stored:
            self.emit(op.STORE, out, stored, tag, len(values), *values)

    def features(self, *features: tuple[str, Sequence[int]]) -> None:
        """Emit the code that adds these features, given each one's functor and its arguments' registers."""
        run: list[list[int]] = []
        for number, (functor, args) in enumerate(features, 1):
            first, more = args[: op.FIRST_ARGUMENTS], args[op.FIRST_ARGUMENTS :]
            padding = [self.constant(MISSING)] * (op.FIRST_ARGUMENTS - len(first))
            run.append([1 + len(first), self.symbols[functor], *first, *padding])
            if more or number == len(features):
                self.emit(op.FEATURES, len(run), *(word for words in run for word in words))
                run = []
            if more:
                self.emit(op.MORE_ARGUMENTS, len(more), *more)

    def raise_here(self, fault: InputError) -> None:
        """A query that gets this far fails."""
        self.raised.append(fault)
        self.emit(op.FAULT, self.fault(fault))

    def blame(self, atom: Atom) -> None:
        """Name this part of the rules if a query runs out of time or room in the code that follows."""
        self._blamed.append((len(self.code), atom))

    def blamed_for(self, address: int) -> Atom:
        return self._blamed[max(bisect_right(self._blamed, address, key=lambda entry: entry[0]) - 1, 0)][1]

    def temporary(self) -> int:
        self._temporaries_in_use += 1
        return self.register(self._bank, self._temporaries_in_use)

    def register(self, bank: Hashable, number: int) -> int:
        return self._entry(("temporary", bank, number), self.registers, lambda: [0])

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
