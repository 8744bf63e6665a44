"""A text file that is saved as it was found, and never over a change that somebody else made."""

from __future__ import annotations

import hashlib
import os
import re
import threading
from collections import Counter
from dataclasses import dataclass
from pathlib import Path

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, find_encoding, read_pieces

_PACKAGE = Path(__file__).resolve().parents[1]
_LINE_ENDING = re.compile(r"\r\n?|\n")
_NO_FILE = "none"
_saving = threading.Lock()


class ChangedMeanwhile(InputError):
    """The file is no longer the one that was read."""


@dataclass(frozen=True)
class Document:
    """`text` has LF line endings. `version` changes whenever the file's bytes do."""

    path: Path
    text: str
    version: str
    encoding: str = "utf-8"
    mark: bytes = b""
    newline: str = "\n"
    mixed_newlines: bool = False

    def save(self, text: str) -> list[str]:
        """Returns notices about whatever of the file's form could not be kept."""
        if is_installed(self.path):
            raise InputError("cannot write: this is part of the installed package", self.path)
        notices = [f"{self.path.name} had mixed line endings; now all are alike."] * self.mixed_newlines
        text = _LINE_ENDING.sub(self.newline, text)
        try:
            content = self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            line = text.count(self.newline, 0, error.start) + 1
            cause = f"cannot write: {self.encoding} has no {text[error.start]!a}"
            raise InputError(cause, self.path, line) from None
        with _saving, atomic_output(self.path, binary=True) as stream:
            stream.write(content)
            stream.flush()
            # The slow part comes before the check, so that the rename follows it at once.
            os.fsync(stream.fileno())
            if version_of(self.path) != self.version:
                raise ChangedMeanwhile("the file has changed on disk, so it was not saved", self.path)
        return notices


def open_document(path: Path, encoding: str | None = None) -> Document:
    """A file that does not exist yet is an empty document."""
    content = _content(path)
    if content is None:
        return Document(path, "", _NO_FILE, encoding or "utf-8")
    if content.startswith(b"\x1f\x8b"):
        raise InputError("the studio cannot edit a compressed file; unpack it first", path)
    encoding = find_encoding(content, path, encoding)
    raw = "".join(read_pieces(path, encoding))
    mark = "\ufeff".encode(encoding, "ignore")
    endings = Counter(_LINE_ENDING.findall(raw))
    return Document(
        path,
        _LINE_ENDING.sub("\n", raw),
        _version(content),
        encoding,
        mark if content.startswith(mark) else b"",
        max(endings, key=endings.__getitem__, default="\n"),
        len(endings) > 1,
    )


def version_of(path: Path) -> str:
    return _version(_content(path))


def is_installed(path: Path) -> bool:
    return path.resolve().is_relative_to(_PACKAGE)


def _version(content: bytes | None) -> str:
    return _NO_FILE if content is None else hashlib.sha256(content).hexdigest()[:32]


def _content(path: Path) -> bytes | None:
    try:
        return path.read_bytes()
    except FileNotFoundError:
        return None
    except OSError as error:
        raise InputError(f"cannot read: {error.strerror}", path) from None
