"""Calls of recursive predicates, compiled so that the goals waiting behind them are not part of a shape.

Otherwise each sequence of waiting goals would be a shape, and there are exponentially many. Instead they
go into a *frame*: a record, made at run time, of the code that takes them up again and the values that it
needs. Equal frames are one record, so equal states are still one node. All callers then share the code of
the predicate's clauses, and the code grows only with the program.

That needs the shape after the call to be known, so the call must be sure to bind its variables.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import partial

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.groundness import Groundness
from proppr_parse.logic.lookups import register_of
from proppr_parse.logic.relations import Relations
from proppr_parse.logic.states import Bound, Call, Free, State, Value
from proppr_parse.logic.syntax import Atom, Place, Program, Signature, Variable

# Banks of registers. A frame is resumed in the middle of its callee's loops, whose registers must last.
_ARGUMENTS, _RESULTS, _RESUMING = "arguments", "results", "resuming"


class Frames:
    """`expand` emits all the edges of a state, and `reach` ends an edge in one."""

    def __init__(
        self,
        assembler: Assembler,
        program: Program,
        relations: Relations,
        expand: Callable[[State], None],
        reach: Callable[[State, Label], None],
    ) -> None:
        self._asm, self._program, self._expand, self._reach = assembler, program, expand, reach
        self._groundness = Groundness(program, relations)
        self._general_goals: dict[Signature, Atom] = {}

    def general_goal(self, signature: Signature) -> Atom:
        """Stands for any call of a predicate, at the place of its first clause."""
        if signature not in self._general_goals:
            clauses = self._program.definitions.get(signature)
            terms = clauses[0].head.args if clauses else ("",) * signature.arity
            args = tuple(term if isinstance(term, Variable) else Variable("_") for term in terms)
            place = clauses[0].head.place if clauses else Place("<query>", 1, 1)
            self._general_goals[signature] = Atom(signature.name, args, place)
        return self._general_goals[signature]

    def check_depth(self, state: State, most: int) -> int:
        """Returns the register that says how many goals wait behind the first, in frames too."""
        asm, waiting = self._asm, state.waiting() - 1
        if not state.framed:
            return asm.constant(waiting)
        depth = asm.temporary()
        asm.emit(op.CHECK_DEPTH, depth, *self._registers(state.answer[:1]), waiting, most)
        return depth

    def call(self, call: Call, rest: State, depth: int) -> bool:
        """Emit the edges of the state that proves `call` and then `rest`, if a frame can hold `rest`."""
        asm, signature = self._asm, call.goal.signature
        answer = rest.answer
        if rest.calls or not rest.framed:
            if not self._groundness.binds_all(signature, tuple(not isinstance(a, Free) for a in call.args)):
                return False
            used = set(rest.values())
            results = tuple(arg for arg in dict.fromkeys(call.args) if isinstance(arg, Free) and arg in used)
            answer = (self._store_frame(rest, results, depth), *results)
        state = State(answer, (Call(self.general_goal(signature), call.args),), framed=True)
        shape = state.shape(keep_choices=False)
        self._move(_ARGUMENTS, state.slots())
        asm.emit(op.JUMP, asm.subroutine(shape, partial(self._write_callee, shape)))
        return True

    def resume(self, state: State, retry: Label) -> None:
        """End an edge in the state that waits in the frame."""
        self._move(_RESULTS, state.answer[1:])
        self._asm.emit(op.CALL, *self._registers(state.answer[:1]), op.JUMP, retry)

    def _store_frame(self, rest: State, results: tuple[Free, ...], depth: int) -> Bound:
        asm, frame = self._asm, self._asm.temporary()
        shape = State(results + rest.answer, rest.calls, rest.framed).shape()
        write = partial(self._write_resumption, shape, len(results))
        routine = asm.subroutine((shape, len(results)), write, _RESUMING)
        asm.store(frame, routine, depth, *self._registers(rest.slots()))
        return Bound(frame)

    def _write_callee(self, shape: State) -> None:
        slots = shape.slots()
        self._expand(
            shape.renamed({slot: Bound(self._asm.register(_ARGUMENTS, slot.number)) for slot in slots})
        )

    def _write_resumption(self, shape: State, results: int) -> None:
        asm, done = self._asm, Label()
        frame, depth = asm.temporary(), asm.temporary()
        names: dict[Value, Value] = {slot: Bound(asm.temporary(), slot.chosen) for slot in shape.slots()}
        asm.emit(frame, depth, op.READ, frame, 1 + len(names), depth, *self._registers([*names.values()]))
        names |= {shape.answer[n]: Bound(asm.register(_RESULTS, n), chosen=True) for n in range(results)}
        self._reach(State(shape.answer[results:], shape.calls, shape.framed).renamed(names), done)
        asm.mark(done)
        asm.emit(op.NEXT_TASK)

    def _move(self, bank: str, values: Sequence[Value]) -> None:
        pairs = ((self._asm.register(bank, n), source) for n, source in enumerate(self._registers(values)))
        self._asm.emit(op.MOVE, len(values), *(word for pair in pairs for word in pair))

    def _registers(self, values: Sequence[Value]) -> list[int]:
        registers = [register_of(self._asm, value) for value in values if not isinstance(value, Free)]
        assert len(registers) == len(values), "a call that was sure to bind a variable has not"
        return registers
