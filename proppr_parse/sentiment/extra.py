"""The check that the optional libraries are there. It imports none."""

from __future__ import annotations

from importlib.util import find_spec

from proppr_parse.support.errors import InputError

_LIBRARIES = ("torch", "safetensors", "entmax", "transformers", "matplotlib")


def require_extra() -> None:
    if missing := [name for name in _LIBRARIES if find_spec(name) is None]:
        raise InputError(
            f"sentiment needs {', '.join(missing)}; in the folder of proppr-parse, run: "
            "pip install '.[sentiment]'"
        )
