"""Checks of settings and options."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import suppress
from typing import Any, cast

from proppr_parse.support.errors import InputError

_TRUTHS = {"yes": True, "true": True, "no": False, "false": False}
_WANTED = {bool: "yes or no", int: "a whole number", float: "a number", str: "a word", tuple: "a list"}


def require(name: str, value: object, holds: bool, wanted: str) -> None:
    if not holds:
        raise InputError(f"{name} must be {wanted}, not {value}")


def require_choice(name: str, value: str, choices: Collection[str]) -> None:
    require(name, repr(value), value in choices, f"one of {', '.join(choices)}")


def converted(name: str, value: object, like: object) -> object:
    """A setting's value, often text from a flag or a file, as the type of `like`."""
    if isinstance(like, tuple) and isinstance(value, list | tuple):
        return tuple(map(str, value))
    single = isinstance(value, str | int | float)
    with suppress(ValueError, KeyError):
        if single and not isinstance(like, tuple):
            return (
                _TRUTHS[str(value).lower()] if isinstance(like, bool) else cast(Any, type(like))(str(value))
            )
    raise InputError(f"{name} must be {_WANTED[type(like)]}, not {value if single else 'several'}")
