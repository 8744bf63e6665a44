"""Checks of settings and options."""

from __future__ import annotations

from collections.abc import Collection

from proppr_parse.support.errors import InputError


def require(name: str, value: object, holds: bool, wanted: str) -> None:
    if not holds:
        raise InputError(f"{name} must be {wanted}, not {value}")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    require(name, repr(value), value in choices, f"one of {', '.join(choices)}")
