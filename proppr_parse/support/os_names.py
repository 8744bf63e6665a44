"""File names and arguments, which Python reads in the locale's encoding, next to rule text in Unicode."""

from __future__ import annotations

import os
from contextlib import suppress


def as_text(name: str) -> str:
    """A file name or an argument as rules would spell it: what the locale could not decode may be UTF-8."""
    with suppress(UnicodeError):
        return name.encode(errors="surrogateescape").decode()
    return name


def as_file_name(text: str) -> str:
    """A name from inside a file, as the system takes it: in UTF-8 if the locale cannot spell it."""
    try:
        os.fsencode(text)
    except UnicodeError:
        return os.fsdecode(text.encode("utf-8", "surrogatepass"))
    return text
