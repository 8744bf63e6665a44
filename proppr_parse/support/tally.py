"""Counts that are gathered in parts and reported once."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field


@dataclass
class Tally:
    """How often each named thing happened and, for some of them, the first example."""

    counts: Counter[str] = field(default_factory=Counter)
    examples: dict[str, str] = field(default_factory=dict)

    def note(self, name: str, count: int = 1, example: str | None = None) -> None:
        if count:
            self.counts[name] += count
            if example is not None:
                self.examples.setdefault(name, example)

    def add(self, later: Tally) -> None:
        for name, count in later.counts.items():
            self.note(name, count, later.examples.get(name))
