"""The check that the optional libraries are there. It imports neither."""

from __future__ import annotations

from importlib.util import find_spec

from proppr_parse.support.errors import InputError


def require_extra() -> None:
    if missing := [name for name in ("torch", "transformers") if find_spec(name) is None]:
        raise InputError(
            f"an encoder needs {' and '.join(missing)}; in the folder of proppr-parse, run: "
            "pip install '.[neural]'"
        )
