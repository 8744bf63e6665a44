"""Which predicates call which."""

from __future__ import annotations

from collections.abc import Hashable, Mapping
from contextlib import suppress
from functools import cached_property
from graphlib import CycleError, TopologicalSorter
from typing import Generic, TypeVar

Predicate = TypeVar("Predicate", bound=Hashable)


class CallGraph(Generic[Predicate]):
    def __init__(self, callees: Mapping[Predicate, set[Predicate]]) -> None:
        self.callees = callees

    def reachable(self, start: Predicate) -> set[Predicate]:
        """What `start` calls, directly or not; `start` itself only if it is recursive."""
        reached: set[Predicate] = set()
        waiting = [start]
        while waiting:
            called = self.callees.get(waiting.pop(), set())
            waiting += called - reached
            reached |= called
        return reached

    @cached_property
    def cycles(self) -> dict[Predicate, set[Predicate]]:
        """For each recursive predicate: those that it calls and that call it, itself included."""
        # What sorts is on no cycle. That is nearly everything, which spares a search from each predicate.
        sorter, suspects = TopologicalSorter(self.callees), set(self.callees)
        with suppress(CycleError):
            sorter.prepare()
        while ready := sorter.get_ready():
            suspects.difference_update(ready)
            sorter.done(*ready)
        callers: dict[Predicate, set[Predicate]] = {}
        for caller in suspects:
            for callee in self.callees[caller]:
                callers.setdefault(callee, set()).add(caller)
        cycles: dict[Predicate, set[Predicate]] = {}
        for start in suspects:
            if start not in cycles and start in (called := self.reachable(start)):
                cycle = called & CallGraph(callers).reachable(start)
                cycles.update(dict.fromkeys(cycle, cycle))
        return cycles
