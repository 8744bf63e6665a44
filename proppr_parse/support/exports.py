"""Names that a package offers without importing them, which keeps Numba and PyTorch out until needed."""

from __future__ import annotations

import sys
from collections.abc import Callable, Mapping
from pkgutil import resolve_name


def on_first_use(
    package: str, homes: Mapping[str, str]
) -> tuple[Callable[[str], object], Callable[[], list[str]]]:
    """The package's `__getattr__` and `__dir__`. `homes` has each name's module, from below the package.

    `typing.get_type_hints` does not ask a module's `__getattr__` for a bare name, so an annotation spells
    such a name with its package, as in `proppr_parse.Parser`.
    """

    def attribute(name: str) -> object:
        if name not in homes:
            raise AttributeError(f"module {package!r} has no attribute {name!r}")
        module = f"{package}.{homes[name]}"
        return resolve_name(f"{module}:" if homes[name] == name else f"{module}:{name}")

    return attribute, lambda: sorted({*vars(sys.modules[package]), *homes})
