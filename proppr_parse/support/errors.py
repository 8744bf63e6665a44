"""Faults in what the user gave us. The command line prints them and exits with status 2."""

from __future__ import annotations

from collections.abc import Iterable
from difflib import get_close_matches
from os import PathLike


class InputError(Exception):
    """A fault in a file, an option or an argument, with its place where it has one."""

    def __init__(
        self,
        cause: str,
        file: str | PathLike[str] | None = None,
        line: int | None = None,
        column: int | None = None,
    ) -> None:
        super().__init__(cause, file, line, column)
        self.cause = cause
        self.file = None if file is None else str(file)
        self.line = line
        self.column = column

    def __str__(self) -> str:
        place = ":".join(str(part) for part in (self.file, self.line, self.column) if part is not None)
        return f"{place}: {self.cause}" if place else self.cause


class RuleErrors(InputError):
    """Every fault found in a rule program, in source order."""

    def __init__(self, faults: Iterable[InputError]) -> None:
        distinct = {str(fault): fault for fault in faults}.values()
        self.faults = sorted(
            distinct, key=lambda fault: (fault.file or "", fault.line or 0, fault.column or 0)
        )
        first = self.faults[0]
        super().__init__(first.cause, first.file, first.line, first.column)
        self.args = (self.faults,)

    def __str__(self) -> str:
        return "\n".join(map(str, self.faults))


class ModelError(InputError):
    """A model file that is damaged, or newer than this release."""


class TrainingError(InputError):
    """Training cannot go on with these rules, data and settings."""


def did_you_mean(name: str, choices: Iterable[str]) -> str:
    """The tail of a message that offers the nearest choice, or nothing if none is near."""
    nearest = get_close_matches(name, list(choices), n=1)
    return f"; did you mean {nearest[0]}?" if nearest else ""
