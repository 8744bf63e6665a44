"""A rule file and the files that it includes, as one program."""

from __future__ import annotations

import posixpath
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from proppr_parse.errors import InputError
from proppr_parse.files import read_text
from proppr_parse.logic.reader import read_statements
from proppr_parse.logic.syntax import Clause, Include, Program

# Gives a file's text, and its name for messages, from its name relative to the first file.
_Opener = Callable[[str], tuple[str, str]]


def load_program(
    path: str | PathLike[str], *, encoding: str | None = None, fallbacks: Sequence[Path] = ()
) -> Program:
    """Read a rule file. An included file lies beside the file that names it, or else in `fallbacks`."""
    first = Path(path)

    def open_file(name: str) -> tuple[str, str]:
        candidates = [folder / name for folder in (first.parent, *(fallbacks if name != first.name else ()))]
        file = next((candidate for candidate in candidates if candidate.exists()), candidates[0])
        return read_text(file, encoding), str(file)

    return _gather(first.name, open_file)


def program_from_sources(sources: Mapping[str, str]) -> Program:
    """The program whose `sources` these are. The first is the main file."""

    def open_source(name: str) -> tuple[str, str]:
        if name not in sources:
            raise InputError("no such file", name)
        return sources[name], name

    return _gather(next(iter(sources)), open_source)


def parse_program(text: str, name: str = "<rules>") -> Program:
    return program_from_sources({name: text})


def _gather(first: str, open_file: _Opener) -> Program:
    program = Program()

    def add(name: str) -> None:
        text, shown_name = open_file(name)
        program.sources[name] = text
        for statement in read_statements(text, shown_name):
            if isinstance(statement, Clause):
                program.clauses.append(statement)
            elif isinstance(statement, Include):
                include(
                    posixpath.normpath(posixpath.join(posixpath.dirname(name), statement.name)), statement
                )
            else:
                program.faults.append(statement.fault)
                program.unreadable.update(statement.names)

    def include(name: str, statement: Include) -> None:
        try:
            if name not in program.sources:
                add(name)
        except InputError as error:
            program.faults.append(statement.place.fault(f"cannot include {error}"))

    add(first)
    return program
