"""Warnings that the author has accepted, by a comment in the rule file or by name."""

from __future__ import annotations

import re
from collections.abc import Collection, Iterable, Iterator
from typing import NamedTuple

from proppr_parse.logic.loader import program_from_sources
from proppr_parse.logic.syntax import Clause, Place, Program
from proppr_parse.logic.warnings import NAMES, RuleWarning
from proppr_parse.support.errors import InputError, did_you_mean

_COMMENT = re.compile(r"""(?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|[^%])*+%+\s*""")
_WAIVER = re.compile(r"allow(?P<whole_file>-file)?\s*[:：]\s*(?P<names>[\w-]+(?:\s*[,，]\s*[\w-]+)*)")


class _Waiver(NamedTuple):
    name: str
    place: Place
    lines: range


def require_warning_names(names: Iterable[str]) -> None:
    for name in names:
        if name not in NAMES:
            raise InputError(_unknown(name))


def unwaived(
    program: Program, warnings: Iterable[RuleWarning], allowed: Collection[str] = ()
) -> list[RuleWarning]:
    """The warnings that remain, in source order, with one for each waiver that names no warning."""
    require_warning_names(allowed)
    waivers = list(_waivers(program))
    misspelt = [
        RuleWarning("unknown-waiver", w.place, _unknown(w.name)) for w in waivers if w.name not in NAMES
    ]

    def is_waived(warning: RuleWarning) -> bool:
        file, line, _ = warning.place
        return warning.name in allowed or any(
            waiver.name == warning.name and waiver.place.file == file and line in waiver.lines
            for waiver in waivers
        )

    kept = {warning for warning in (*warnings, *misspelt) if not is_waived(warning)}
    return sorted(kept, key=lambda warning: (warning.place, warning.name, warning.cause))


def _unknown(name: str) -> str:
    return f"no warning is called {name}" + (did_you_mean(name, NAMES) or f"; choose from {', '.join(NAMES)}")


def _waivers(program: Program) -> Iterator[_Waiver]:
    if not any("allow" in text for text in program.sources.values()):
        return
    # Places name a file as it was opened, and `sources` by its path from the main file.
    clauses_in: dict[str, list[Clause]] = {}
    for clause, twin in zip(program.clauses, program_from_sources(program.sources).clauses, strict=True):
        clauses_in.setdefault(twin.head.place.file, []).append(clause)
    for source, clauses in clauses_in.items():
        lines, extents = re.split(r"\r\n?|\n", program.sources[source]), list(map(_lines_of, clauses))
        for number, line in enumerate(lines, 1):
            if (comment := _COMMENT.match(line)) and (waiver := _WAIVER.match(line, comment.end())):
                place = Place(clauses[0].head.place.file, number, comment.end() + 1)
                if waiver["whole_file"]:
                    covered = range(1, len(lines) + 1)
                else:
                    covered = _covered(extents, number, after_code=not line.lstrip().startswith("%"))
                yield from (_Waiver(name, place, covered) for name in re.findall(r"[\w-]+", waiver["names"]))


def _covered(extents: list[range], line: int, after_code: bool) -> range:
    """The clause that a comment follows on its line or lies within, or else the next one."""
    if after_code:
        return next((extent for extent in reversed(extents) if extent.start <= line), range(0))
    return next((extent for extent in extents if extent.stop > line), range(0))


def _lines_of(clause: Clause) -> range:
    atoms = [clause.head, *clause.goals, *(each for group in clause.features for each in group.templates)]
    places = [getattr(part, "place", None) for atom in atoms for part in (atom, *atom.terms)]
    return range(clause.head.place.line, max(place.line for place in places if place) + 1)
