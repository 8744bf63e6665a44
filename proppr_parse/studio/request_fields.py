"""The fields of the JSON request at hand. One that is missing or mistyped is an `InputError`."""

from __future__ import annotations

from typing import Any, TypeVar

from flask import current_app, request

from proppr_parse.support.errors import InputError

Json = dict[str, Any]
Value = TypeVar("Value")

_NARROWEST_PICTURE = 200


def current_bench() -> Any:
    return current_app.extensions["workbench"]


def body() -> Json:
    if not isinstance(given := request.get_json(), dict):
        raise InputError("the request must be a JSON object")
    return given


def field(name: str, kind: type[Value], within: object = None) -> Value:
    holder = body() if within is None else within
    return _checked(name, holder.get(name) if isinstance(holder, dict) else None, kind)


def optional(name: str, kind: type[Value]) -> Value | None:
    return None if body().get(name) is None else field(name, kind)


def texts(name: str) -> list[str]:
    return [_checked(name, each, str) for each in field(name, list)]


def picture_width() -> int | None:
    width = optional("width", int)
    return max(width, _NARROWEST_PICTURE) if width else None


def _checked(name: str, value: object, kind: type[Value]) -> Value:
    if not isinstance(value, kind):
        raise InputError(f"the request needs {name} as {kind.__name__}")
    if isinstance(value, str) and any("\ud800" <= char <= "\udfff" for char in value):
        raise InputError(f"the {name} has half of a character")
    return value
