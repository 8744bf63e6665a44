"""How one version of the rule files differs from another."""

from __future__ import annotations

from collections.abc import Mapping
from difflib import SequenceMatcher, unified_diff


def differences(old: Mapping[str, str], new: Mapping[str, str]) -> dict[str, list[str]]:
    """The hunks of a unified diff, for each file that differs."""
    lines = {
        name: list(unified_diff(_lines(old.get(name, "")), _lines(new.get(name, "")), n=1, lineterm=""))[2:]
        for name in {**old, **new}
    }
    return {name: hunks for name, hunks in lines.items() if hunks}


def changed_lines(old: Mapping[str, str], new: Mapping[str, str]) -> tuple[int, int]:
    """How many were added, and how many removed."""
    signs = [line[0] for hunks in differences(old, new).values() for line in hunks]
    return signs.count("+"), signs.count("-")


def line_now(old: str, new: str, line: int) -> int | None:
    """Where a line of the old text is in the new, even if it was edited or moved. None if it is gone."""
    before, after = _lines(old), _lines(new)
    for change, start, end, new_start, new_end in SequenceMatcher(None, before, after, False).get_opcodes():
        if start < line <= end:
            text = before[line - 1]
            if change == "equal":
                return new_start + line - start
            if after.count(text) == 1:
                return after.index(text) + 1
            edited = range(new_start, new_end)
            nearest = max(edited, key=lambda at: SequenceMatcher(None, text, after[at]).ratio(), default=None)
            return None if nearest is None else nearest + 1
    return None


def _lines(text: str) -> list[str]:
    return text.removesuffix("\n").split("\n") if text else []
