"""Lets the generators along one edge share their lookups, so that asking twice for a tag costs nothing."""

from __future__ import annotations

from collections.abc import Sequence

from proppr_parse.logic import opcodes as op
from proppr_parse.logic import relations as rel
from proppr_parse.logic.assembler import Assembler, Label
from proppr_parse.logic.lookups import Lookup, matches_once
from proppr_parse.logic.states import Bindings, Call, Free, Value
from proppr_parse.logic.syntax import Signature


class LookupMemo:
    """The lookups made so far on an edge.

    A shared lookup must run even if an earlier goal of its generator failed, so it does not jump when
    it fails. It leaves MISSING in its first result, and each generator then tests for that.
    """

    def __init__(self, assembler: Assembler, relations: rel.Relations) -> None:
        self._asm, self._relations = assembler, relations
        self._results: dict[tuple[Signature, tuple[Value | None, ...]], list[Value]] = {}

    def solve_leading(self, calls: Sequence[Call], fail: Label) -> tuple[Bindings, int]:
        """Emit the first goals of a generator, for as long as they can be shared. Also returns how many."""
        bindings: Bindings = {}
        witnesses: list[int] = []
        for call in (call.bind(bindings) for call in calls):
            wanted = [arg for arg in call.args if isinstance(arg, Free)]
            if not self._can_share(call, wanted):
                break
            key = call.goal.signature, tuple(None if isinstance(arg, Free) else arg for arg in call.args)
            if key not in self._results:
                self._results[key] = self._look_up(call, wanted)
            bindings.update(zip(wanted, self._results[key], strict=True))
            witnesses.append(_register(self._results[key][0]))
        if witnesses:
            self._asm.emit(op.PRESENT, fail, len(witnesses), *witnesses)
        return bindings, len(witnesses)

    def _can_share(self, call: Call, wanted: list[Free]) -> bool:
        goal, relation = call.goal, self._relations.get(call.goal.signature)
        if (
            relation is None
            or isinstance(relation, rel.Test)
            or goal.negated
            or goal.weight is not None
            or not 0 < len(set(wanted)) == len(wanted)
        ):
            return False
        # A failed lookup's result would be reported as a fault where a number is needed.
        takes_number = isinstance(relation, rel.ColumnAt) and not isinstance(call.args[1], str)
        return matches_once(call, relation) and not takes_number

    def _look_up(self, call: Call, wanted: list[Free]) -> list[Value]:
        asm, relation, no_match = self._asm, self._relations[call.goal.signature], Label()
        asm.blame(call.goal)
        bindings = Lookup(asm, call, relation, no_match).bindings
        results = [bindings[variable] for variable in wanted]
        searches = isinstance(relation, rel.Stored) or any(isinstance(arg, Free) for arg in call.args[:-1])
        if searches or (isinstance(relation, rel.Gap) and len(call.args) == 2):
            with asm.ending_at() as matched:
                asm.emit(op.JUMP, matched)
                asm.mark(no_match)
                asm.emit(op.ABSENT, _register(results[0]))
        else:
            asm.mark(no_match)  # the instruction itself has left MISSING
        return results


def _register(result: Value) -> int:
    assert not isinstance(result, Free | str)
    return result.number
