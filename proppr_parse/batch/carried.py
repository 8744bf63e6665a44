"""A file that travels with a job."""

from __future__ import annotations

import hashlib
import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import display_name


@dataclass(frozen=True)
class CarriedFile:
    """Read once, so every worker sees the same bytes, on any machine and whatever happens to the file."""

    path: str
    content: bytes = field(repr=False)

    @classmethod
    def read(cls, path: str, what: str) -> CarriedFile:
        try:
            return cls(path, sys.stdin.buffer.read() if path == "-" else Path(path).read_bytes())
        except OSError as error:
            raise InputError(f"cannot read the {what}: {error.strerror}", path) from None

    @property
    def sha256(self) -> str:
        return hashlib.sha256(self.content).hexdigest()

    @contextmanager
    def on_disk(self) -> Iterator[str]:
        """A path with this content, for a loader that takes one. Its errors name the user's file."""
        if self._is_in_place():
            yield self.path
            return
        with tempfile.TemporaryDirectory() as folder:
            copy = Path(folder, Path(self.path).name)
            copy.write_bytes(self.content)
            try:
                yield str(copy)
            except InputError as error:
                if error.file != str(copy):
                    raise
                raise InputError(error.cause, display_name(self.path), error.line, error.column) from None

    def _is_in_place(self) -> bool:
        try:
            return (
                self.path != "-"
                and Path(self.path).is_file()
                and Path(self.path).read_bytes() == self.content
            )
        except OSError:
            return False
