"""A line of help for each built-in predicate, for the editor."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path

from proppr_parse.logic.relations import TESTS
from proppr_parse.logic.syntax import Signature

_LINES = Path(__file__).with_name("static") / "predicates.txt"


def described(signatures: Iterable[Signature], section: str = "parser") -> list[dict[str, str]]:
    """The `name`, a `call` and the `meaning` of these and the comparisons. The lines of `section` win."""
    lines: dict[Signature, tuple[str, str]] = {}
    is_wanted = False
    for line in filter(None, _LINES.read_text(encoding="utf-8").splitlines()):
        if line.startswith("["):
            is_wanted = line == f"[{section}]"
            continue
        call, meaning = line.split(": ", 1)
        name, _, arguments = call.partition("(")
        signature = Signature(name.removesuffix("#"), arguments.count(",") + 1 - name.endswith("#"))
        if is_wanted or signature not in lines:
            lines[signature] = call, meaning
    found = ((each.name, *lines.get(each, (str(each), ""))) for each in sorted({*signatures, *TESTS}))
    return [{"name": name, "call": call, "meaning": meaning} for name, call, meaning in found]
