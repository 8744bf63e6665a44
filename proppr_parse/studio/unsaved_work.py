"""What the page must have again after a reload or a restart: edits, their undo steps, and half-mended trees.

A browser's own storage would not do, since it goes by the port, and that changes with each start.
"""

from __future__ import annotations

import json
import threading
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from proppr_parse.studio.history import check_format, make_folder
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, read_text

FORMAT_VERSION = 1


class UnsavedWork:
    """Values by name. Only the page looks inside them."""

    def __init__(self, path: Path) -> None:
        self.path, self._lock = path, threading.Lock()
        self.read()

    def read(self) -> dict[str, Any]:
        if not self.path.exists():
            return {}
        try:
            stored = json.loads(read_text(self.path, "utf-8"))
            check_format(stored, FORMAT_VERSION, self.path)
            return dict(stored["items"])
        except (LookupError, TypeError, ValueError):
            raise InputError("this record of unsaved work is damaged; move it away", self.path) from None

    def update(self, changes: Mapping[str, Any]) -> None:
        """A value of None is dropped."""
        with self._lock:
            items = {name: value for name, value in {**self.read(), **changes}.items() if value is not None}
            make_folder(self.path.parent)
            with atomic_output(self.path) as stream:
                json.dump({"format": FORMAT_VERSION, "items": items}, stream)
