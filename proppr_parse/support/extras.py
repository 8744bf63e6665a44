"""The check that an optional extra is installed. It imports none of its libraries."""

from __future__ import annotations

from importlib.util import find_spec

from proppr_parse.support.errors import InputError


class MissingExtra(InputError, ImportError):
    pass


def require_extra(extra: str, needed_by: str, *libraries: str) -> None:
    if missing := [name for name in libraries if find_spec(name) is None]:
        raise MissingExtra(
            f"{needed_by} needs {' and '.join(missing)}; in the folder of proppr-parse, run: "
            f"pip install '.[{extra}]'"
        )
