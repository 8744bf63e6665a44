"""Code that finds every solution of a goal without walking: for negations and generators.

Only truth matters here, so clauses make no features and no edges. A call of a rule is a *subgoal*: a
record of the rule's routine and the given arguments, with a list of its distinct answers. A query solves
each subgoal once. A call that may lead back to its own clause cannot wait for all the answers, so it
leaves a *consumer*, the rest of its clause, which is run once for each answer as they come (SLG resolution).

Any other call runs until no task is left, and then reads a complete list. No cycle passes through a
negation, so a negated call is of that kind, and so is exact.
"""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import partial
from itertools import count

from proppr_parse.logic import opcodes as op
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.lookups import Lookup, register_of
from proppr_parse.logic.relations import Relations
from proppr_parse.logic.states import Bindings, Bound, Call, Free, Instance, State, Value, may_match, resolve
from proppr_parse.logic.syntax import Clause, Either, Program, Signature, positive_goals
from proppr_parse.support.errors import InputError

# The tags of the records that are never run. Any other tag is the address of a subroutine.
_ANSWER, _CONSUMERS = 0, 1
_MOST_ROUTINES_AT_ONCE = 20_000


class Solver:
    """Emits goals as nested loops. The code falls through once for each solution, as a `Lookup`'s does."""

    def __init__(self, assembler: Assembler, program: Program, relations: Relations) -> None:
        self._asm, self._program, self._relations = assembler, program, relations
        self._variable_numbers = count(2**32)

    def solve(
        self, calls: Sequence[Call], needed: Collection[Value], fail: Label, cycle: _Cycle | None = None
    ) -> tuple[Bindings, Label]:
        """Returns the bindings, and where to jump for the next solution. `needed` is used after the calls."""
        last_use = {arg: position for position, call in enumerate(calls) for arg in call.args}
        last_use |= dict.fromkeys(needed, len(calls))
        bindings: Bindings = {}
        for position, written in enumerate(calls):
            call = written.bind(bindings)
            wanted = [
                arg for arg in dict.fromkeys(call.args) if isinstance(arg, Free) and last_use[arg] > position
            ]
            if call.goal.negated:
                self._refute(call, wanted, fail)
            elif cycle and call.goal.signature not in self._relations and cycle.is_entered_by(call):
                live = [resolve(value, bindings) for value, last in last_use.items() if last > position]
                bindings |= self._consume(call, wanted, live, fail, cycle)
                fail = cycle.finished
            else:
                found, fail = self._each_solution(call, wanted, fail)
                bindings |= found
        return bindings, fail

    def _refute(self, call: Call, wanted: list[Free], fail: Label) -> None:
        goal = call.goal
        if wanted:
            term = goal.terms[call.args.index(wanted[0])]
            raise goal.place.fault(f"{term} has no value yet when {goal} is reached; move that goal later")
        with self._asm.ending_at() as no_solution:
            self._each_solution(call, [], no_solution)
            self._asm.emit(op.JUMP, fail)

    def _each_solution(self, call: Call, wanted: list[Free], fail: Label) -> tuple[Bindings, Label]:
        asm = self._asm
        asm.blame(call.goal)
        if (relation := self._relations.get(call.goal.signature)) is not None:
            lookup = Lookup(asm, call, relation, fail)
            return lookup.bindings, lookup.retry
        with asm.ending_at() as solved:
            cursor = self._store_subgoal(call, wanted, solved)
            asm.emit(op.CALL, cursor)
        retry = asm.mark(Label())
        asm.emit(op.NEXT_RECORD, cursor, fail)
        return self._read_answer(cursor, wanted), retry if wanted else fail

    def _consume(
        self, call: Call, wanted: list[Free], live: list[Value], fail: Label, cycle: _Cycle
    ) -> Bindings:
        """The code that follows runs as a task for each answer, with the `live` values restored."""
        asm, resume = self._asm, Label()
        consumer, consumers, cursor, answer = (asm.temporary() for _ in range(4))
        asm.blame(call.goal)
        with asm.ending_at() as scheduled:
            subgoal = self._store_subgoal(call, wanted, scheduled, cycle.predicates)
            asm.emit(op.SCHEDULE, subgoal, subgoal)
        saved = [cycle.subgoal, subgoal, *(value.number for value in live if isinstance(value, Bound))]
        asm.emit(op.STORE, consumer, fail, resume, len(saved), *saved)
        asm.store(consumers, _CONSUMERS, subgoal)
        asm.emit(op.LINK, consumers, consumer, op.MOVE, 1, cursor, subgoal)
        self._schedule_each(cursor, (consumer, cursor), fail)
        asm.mark(resume)
        asm.emit(consumer, answer, op.READ, consumer, len(saved), *saved)
        return self._read_answer(answer, wanted)

    def _schedule_each(self, cursor: int, task: tuple[int, int], done: Label) -> None:
        again = self._asm.mark(Label())
        self._asm.emit(op.NEXT_RECORD, cursor, done, op.SCHEDULE, *task, op.JUMP, again)

    def _read_answer(self, answer: int, wanted: list[Free]) -> Bindings:
        registers = [self._asm.temporary() for _ in wanted]
        if wanted:
            self._asm.emit(op.READ, answer, len(registers), *registers)
        return {free: Bound(register, chosen=True) for free, register in zip(wanted, registers, strict=True)}

    def _store_subgoal(
        self, call: Call, wanted: list[Free], known: Label, inside: Collection[Signature] = ()
    ) -> int:
        """Returns the register of the subgoal. Jumps to `known` if the query has met it before."""
        asm, goal = self._asm, call.goal
        state = State(tuple(wanted), (call,))
        mode, given = state.shape(keep_choices=False), [slot.number for slot in state.slots()]
        (general,) = filter(None, mode.calls)
        if asm.subroutines_in_progress > _MOST_ROUTINES_AT_ONCE:
            raise goal.place.fault(f"{goal} is called with too many different patterns of arguments")
        if isinstance(goal, Either):
            callee: object = goal
        else:
            callee, inside = goal.signature, self._program.walk.cycles.get(goal.signature, ())
        write = partial(self._write_routine, general, mode.answer, len(given), inside)
        key = "subgoal", callee, general.args, mode.answer
        # A bank of its own, as its callers' registers must last. It never runs twice at once.
        routine = asm.subroutine(key, write, bank=key)
        subgoal = asm.temporary()
        asm.emit(op.STORE, subgoal, known, routine, len(given), *given)
        return subgoal

    def _write_routine(
        self, call: Call, wanted: tuple[Value, ...], given: int, predicates: Collection[Signature]
    ) -> None:
        asm = self._asm
        cycle, registers = _Cycle(predicates, asm.temporary()), [asm.temporary() for _ in range(given)]
        asm.emit(cycle.subgoal, asm.temporary(), op.READ, cycle.subgoal, given, *registers)
        args = tuple(Bound(registers[arg.number]) if isinstance(arg, Bound) else arg for arg in call.args)
        for clause in self._program.clauses_for(call.goal):
            if may_match(args, clause.head):
                with asm.ending_at() as done:
                    try:
                        self._write_clause(clause, Call(call.goal, args), wanted, done, cycle)
                    except InputError as fault:
                        asm.raise_here(fault)
        asm.mark(cycle.finished)
        asm.emit(op.NEXT_TASK)

    def _write_clause(
        self, clause: Clause, call: Call, wanted: tuple[Value, ...], done: Label, cycle: _Cycle
    ) -> None:
        asm, instance = self._asm, Instance(self._variable_numbers)
        for given, own in instance.unify_head(call.args, clause.head):
            asm.emit(op.SAME, register_of(asm, given), register_of(asm, own), done)
        outputs = [resolve(value, instance.bindings) for value in wanted]
        bindings, retry = self.solve(list(map(instance.call, clause.body)), outputs, done, cycle)
        registers = []
        for variable, output in zip(wanted, outputs, strict=True):
            if isinstance(value := resolve(output, bindings), Free):
                raise _left_unbound(clause, call, variable)
            registers.append(register_of(asm, value))
        answer, cursor = asm.temporary(), asm.temporary()
        asm.blame(clause.head)
        asm.emit(op.STORE, answer, retry, _ANSWER, len(registers) + 1, *registers, cycle.subgoal)
        asm.emit(op.LINK, cycle.subgoal, answer)
        retry = retry if wanted else cycle.finished  # there can be no second answer
        if cycle.predicates:
            asm.store(cursor, _CONSUMERS, cycle.subgoal)
            self._schedule_each(cursor, (cursor, answer), retry)
        else:
            asm.emit(op.JUMP, retry)


class _Cycle:
    """The routine being written: the predicates that may call it back, and the register of its subgoal."""

    def __init__(self, predicates: Collection[Signature], subgoal: int) -> None:
        self.predicates, self.subgoal, self.finished = predicates, subgoal, Label()

    def is_entered_by(self, call: Call) -> bool:
        return any(goal.signature in self.predicates for goal in positive_goals([call.goal]))


def _left_unbound(clause: Clause, call: Call, variable: Value) -> InputError:
    term = clause.head.args[call.args.index(variable)]
    if isinstance(call.goal, Either):
        return clause.body[0].place.fault(f"this alternative gives {term} no value, but {term} is used later")
    return clause.head.place.fault(
        f"this clause gives {term} no value, but the generator or negation that calls it needs one"
    )
