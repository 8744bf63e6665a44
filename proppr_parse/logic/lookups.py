"""Code that finds the matches of one fact, sequence or test goal."""

from __future__ import annotations

from typing import cast

from proppr_parse.logic import opcodes as op
from proppr_parse.logic import relations as rel
from proppr_parse.logic.assembler import Assembler, Index, Label
from proppr_parse.logic.states import Bindings, Bound, Call, Free, Value, resolve
from proppr_parse.logic.values import FIRST_ITEM, MISSING, ZERO, encode_weight, number_in

_TEST_CODE = {
    "eq": (op.SAME, 0, 1),
    "neq": (op.DIFFERENT, 0, 1),
    "lt": (op.LESS, 0, 1),
    "le": (op.AT_MOST, 0, 1),
    "gt": (op.LESS, 1, 0),
    "ge": (op.AT_MOST, 1, 0),
}
_UNLIMITED_RADIUS = FIRST_ITEM - 1


def matches_once(call: Call, relation: rel.Relation) -> bool:
    """Whether the call can have one match at most."""
    bound = tuple(not isinstance(arg, Free) for arg in call.args[: len(call.goal.args)])
    if call.goal.negated or isinstance(relation, rel.Test):
        return True
    match relation:
        case rel.Stored():
            return relation.is_key(bound)
        case rel.Column() | rel.ColumnAt() | rel.Nearest():
            return bound[0]
        case rel.Gap():
            return all(bound[:2]) or (relation.single and any(bound[:2]))
        case rel.CountBetween():
            return all(bound[:2])
    return all(bound)


class Lookup:
    """Emits the code for one call. That code falls through once for each match, with `bindings` made.

    A jump to `retry` then asks for the next match; when there is none, the code jumps to `fail`.
    Raises an `InputError` if an argument that the relation needs is unbound.
    """

    def __init__(self, assembler: Assembler, call: Call, relation: rel.Relation, fail: Label) -> None:
        self.bindings: Bindings = {}
        self.retry = fail
        self._asm = assembler
        self._call = call
        self._once = matches_once(call, relation)
        self._step: tuple[int, ...] = (op.SHARED_STEP, assembler.shared(rel.SEQUENCE_SOURCE))
        weight = self._emit_match(relation)
        if call.goal.weight is not None:
            self._unify(-1, assembler.constant(encode_weight(1)) if weight is None else weight, numeric=True)
        if self._once:
            self.retry = fail

    def emit_step(self) -> None:
        """Add the step that a proof takes along the current match."""
        self._asm.emit(*self._step)

    def _emit_match(self, relation: rel.Relation) -> int | None:
        """Returns the register that holds the match's weight, if matches have weights."""
        asm = self._asm
        match relation:
            case rel.Stored():
                return self._stored(relation)
            case rel.Test("eq") if self._is_free(0) != self._is_free(1) and not self._call.goal.negated:
                left, right = self._call.args
                self.bindings = {left: right} if isinstance(left, Free) else {cast(Free, right): left}
            case rel.Test():
                self._compare(*_TEST_CODE[relation.name])
            case rel.Column():
                self._compute(1, op.COLUMN, self._item(0), relation.column)
            case rel.ColumnAt():
                pads = asm.symbol(rel.BEFORE_FIRST), asm.symbol(rel.AFTER_LAST)
                self._compute(2, op.COLUMN_AT, self._item(0), relation.column, self._needed(1), *pads)
            case rel.Gap():
                self._gap(relation)
            case rel.Within():
                radius = self._needed(2)
                asm.emit(op.WITHIN, *self._pair(radius), radius, self.retry)
            case rel.Between():
                self._between(relation)
            case rel.CountBetween():
                pair = self._pair(asm.constant(_UNLIMITED_RADIUS))
                self._compute(3, op.COUNT_BETWEEN, *pair, relation.column, self._needed(2), relation.most)
            case rel.Nearest():
                self._compute(
                    2, op.NEAREST, self._item(0), relation.column, self._needed(1), relation.step > 0
                )
        return None

    def _compare(self, opcode: int, left: int, right: int) -> None:
        asm, ordering = self._asm, opcode in (op.LESS, op.AT_MOST)
        operands = self._needed(left, ordering), self._needed(right, ordering)
        written = (arg for arg in self._call.args[:2] if isinstance(arg, str))
        if ordering or all(number_in(text) is None for text in written):
            asm.emit(opcode, *operands, self.retry)
            return
        # A weight is not the symbol that spells it, so a written number also equals by value.
        a, b = self._needed(left, numeric=True), self._needed(right, numeric=True)
        with asm.ending_at() as holds:
            equal, unequal = (holds, self.retry) if opcode == op.SAME else (self.retry, holds)
            asm.emit(op.DIFFERENT, *operands, equal)
            asm.emit(op.AT_MOST, a, b, unequal, op.AT_MOST, b, a, unequal, op.JUMP, equal)

    def _stored(self, relation: rel.Stored) -> int | None:
        asm, goal = self._asm, self._call.goal
        if relation.items and all(map(self._is_free, range(relation.items))):
            self._item(0)
        bound = tuple(not self._is_free(position) for position in range(len(goal.args)))
        if relation.few and all(bound[: relation.items]):
            bound = tuple(position < relation.items for position in range(len(bound)))
        keys = [self._needed(position) for position, known in enumerate(bound) if known]
        wanted = [position for position, known in enumerate(bound) if not known]
        cursor, end = asm.temporary(), asm.temporary()
        row = [asm.temporary() for _ in range(max(1, len(wanted) + 2 * relation.varied))]
        index = asm.index(Index(goal.signature, bound))
        asm.emit(op.OPEN_INDEX, cursor, end, index, len(keys), *keys)
        self._loop(op.NEXT_ROW, cursor, end, index, len(row), *row)
        for position, register in zip(wanted, row, strict=False):
            self._unify(position, register)
        first_source = asm.shared(*relation.sources)
        if not relation.varied:
            self._step = (op.SHARED_STEP, first_source)
            return None
        self._step = (op.FACT_STEP, first_source, *row[-2:])
        return row[-1]

    def _gap(self, relation: rel.Gap) -> None:
        asm = self._asm
        entries = [*relation.values, relation.to_anchor]
        table = asm.table([MISSING if entry is None else asm.symbols[entry] for entry in entries])
        pair = self._pair(asm.constant(ZERO + relation.radius - 1 if relation.bounded else _UNLIMITED_RADIUS))
        if relation.column is not None:
            pair = (
                self._column_or_missing(pair[0], relation.column),
                self._column_or_missing(pair[1], relation.column),
            )
        self._compute(2 if len(self._call.goal.args) > 2 else None, op.GAP, *pair, table, relation.radius)

    def _column_or_missing(self, item: int, column: int) -> int:
        result = self._asm.temporary()
        with self._asm.ending_at() as following:
            self._asm.emit(op.COLUMN, result, following, item, column)
        return result

    def _between(self, relation: rel.Between) -> None:
        item, end = self._each_item(op.OPEN_BETWEEN, *self._pair(self._asm.constant(_UNLIMITED_RADIUS)))
        if relation.column is None:
            self._unify(2, item)
        else:
            self._asm.emit(op.LAST_WITH_VALUE, item, end, relation.column, self.retry)
            self._compute(2, op.COLUMN, item, relation.column)

    def _pair(self, radius: int) -> tuple[int, int]:
        """The first two arguments as items; an unbound one ranges over `radius` around the other."""
        known, other = (1, 0) if self._is_free(0) else (0, 1)
        centre = self._item(known)
        if self._is_free(other):
            self._unify(other, self._each_item(op.OPEN_NEAR, centre, radius)[0])
        return self._needed(0), self._needed(1)

    def _item(self, position: int) -> int:
        if self._is_free(position):
            self._unify(position, self._each_item(op.OPEN_SEQUENCE)[0])
        return self._needed(position)

    def _each_item(self, opcode: int, *operands: int) -> tuple[int, int]:
        cursor, end, item = (self._asm.temporary() for _ in range(3))
        self._asm.emit(opcode, cursor, end, *operands)
        self._loop(op.NEXT_ITEM, cursor, end, item)
        return item, end

    def _loop(self, opcode: int, cursor: int, end: int, *operands: int) -> None:
        done, self.retry = self.retry, self._asm.mark(Label())
        self._asm.emit(opcode, cursor, end, done, *operands)

    def _compute(self, position: int | None, opcode: int, *operands: int) -> None:
        result = self._asm.temporary()
        self._asm.emit(opcode, result, self.retry, *operands)
        if position is not None:
            self._unify(position, result)

    def _unify(self, position: int, register: int, numeric: bool = False) -> None:
        value = self._value(position)
        if isinstance(value, Free):
            self.bindings[value] = Bound(register, chosen=not self._once)
        elif numeric:
            wanted = self._needed(position, numeric)
            self._asm.emit(op.AT_MOST, wanted, register, self.retry, op.AT_MOST, register, wanted, self.retry)
        else:
            self._asm.emit(op.SAME, self._needed(position), register, self.retry)

    def _needed(self, position: int, numeric: bool = False) -> int:
        value, goal = self._value(position), self._call.goal
        if isinstance(value, Free):
            raise goal.place.fault(f"{goal.terms[position]} has no value yet when {goal} is reached")
        return register_of(self._asm, value, numeric)

    def _value(self, position: int) -> Value:
        return resolve(self._call.args[position], self.bindings)

    def _is_free(self, position: int) -> bool:
        return isinstance(self._value(position), Free)


def register_of(assembler: Assembler, value: Bound | str, numeric: bool = False) -> int:
    """Where a number is wanted, a constant such as 0.5 is that number rather than a symbol."""
    if isinstance(value, Bound):
        return value.number
    number = number_in(value) if numeric and assembler.symbols[value] < MISSING else None
    return assembler.symbol(value) if number is None else assembler.constant(encode_weight(number))
