"""A rule file and the files that it includes, as one program."""

from __future__ import annotations

import os
import posixpath
from collections.abc import Callable, Mapping, Sequence
from os import PathLike
from pathlib import Path

from proppr_parse.logic.reader import read_statements
from proppr_parse.logic.syntax import Clause, Include, Program
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import display_name, read_text
from proppr_parse.support.os_names import as_file_name, as_text

# Gives a file's text, and its name for messages, from its name relative to the first file.
_Opener = Callable[[str], tuple[str, str]]
_DEEPEST_INCLUDE = 50


def load_program(
    path: str | PathLike[str], *, encoding: str | None = None, fallbacks: Sequence[Path] = ()
) -> Program:
    """Read a rule file. An included file lies beside the file that names it, or else in `fallbacks`."""
    first = Path(path)
    opened: set[str] = set()

    def open_file(name: str) -> tuple[str, str]:
        file = os.fspath(path)
        if opened:
            candidates = [str(folder / as_file_name(name)) for folder in (first.parent, *fallbacks)]
            file = next(filter(os.path.exists, candidates), candidates[0])
            file = "./-" if file == "-" else file  # a file of that name, and not standard input
        refuse_compiled_rules(file)
        # A file that comes again by another path must not add its clauses twice.
        identity = os.path.realpath(file)
        text = "" if identity in opened else read_text(file, encoding)
        opened.add(identity)
        return text, display_name(file)

    return _gather(as_text(first.name), open_file)


def refuse_compiled_rules(path: str | PathLike[str]) -> None:
    if Path(path).name.lower().removesuffix(".gz").endswith(".wam"):
        cause = "these are rules compiled for Java ProPPR; give the .ppr file they came from, as the program"
        raise InputError(cause, display_name(path))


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

    def add(name: str, depth: int) -> None:
        text, shown_name = open_file(name)
        program.sources[name] = text
        for statement in read_statements(text, shown_name):
            if isinstance(statement, Clause):
                program.clauses.append(statement)
            elif isinstance(statement, Include):
                included = posixpath.normpath(posixpath.join(posixpath.dirname(name), statement.name))
                include(included, statement, depth + 1)
            else:
                program.faults.append(statement.fault)
                program.unreadable.update(statement.names)

    def include(name: str, statement: Include, depth: int) -> None:
        try:
            if depth > _DEEPEST_INCLUDE:
                raise InputError(f"includes are nested more than {_DEEPEST_INCLUDE} deep", name)
            if name not in program.sources:
                add(name, depth)
        except InputError as error:
            program.faults.append(statement.place.fault(f"cannot include {error}"))

    add(first, 0)
    return program
