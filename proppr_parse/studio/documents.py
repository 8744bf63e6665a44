"""A text file that is saved as it was found, and never over a change that somebody else made."""

from __future__ import annotations

import codecs
import hashlib
import os
import threading
from dataclasses import dataclass
from pathlib import Path

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, read_text

_PACKAGE = Path(__file__).resolve().parents[1]
_MARKED = ("utf-32-le", "utf-32-be", "utf-8", "utf-16-le", "utf-16-be")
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
        text = text.replace("\r\n", "\n").replace("\r", "\n").replace("\n", self.newline)
        try:
            content = self.mark + text.encode(self.encoding)
        except UnicodeEncodeError as error:
            line = text.count(self.newline, 0, error.start) + 1
            cause = f"cannot write: {self.encoding} has no {text[error.start]!a}"
            raise InputError(cause, self.path, line) from None
        with _saving, atomic_output(self.path, binary=True) as stream:
            stream.write(content)
            stream.flush()
            os.fsync(
                stream.fileno()
            )  # the slow part comes before the check, so the rename follows it at once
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
    text = read_text(path, encoding)
    marked = next((name for name in _MARKED if content.startswith("\ufeff".encode(name))), None)
    encoding = marked or encoding or ("utf-8" if _is_utf8(content) else "gb18030")
    raw = codecs.decode(content, encoding, "replace")
    both = raw.count("\r\n")
    counts = {"\n": raw.count("\n") - both, "\r\n": both, "\r": raw.count("\r") - both}
    mark, newline = "\ufeff".encode(marked) if marked else b"", max(counts, key=counts.__getitem__)
    return Document(
        path, text, _version(content), encoding, mark, newline, sum(map(bool, counts.values())) > 1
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


def _is_utf8(content: bytes) -> bool:
    return content.decode("utf-8", "ignore").encode() == content
