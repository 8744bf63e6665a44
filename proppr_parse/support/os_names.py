"""File names and arguments, which Python reads in the locale's encoding, next to rule text in Unicode."""

from __future__ import annotations

import os
from contextlib import suppress


def as_text(name: str) -> str:
    """A file name or an argument as rules would spell it: what the locale could not decode may be UTF-8."""
    if any("\udc80" <= character <= "\udcff" for character in name):
        with suppress(UnicodeError):
            return os.fsencode(name).decode("utf-8")
    return name


def as_file_name(text: str) -> str:
    """A name from inside a file, as the system takes it: in UTF-8 if the locale cannot spell it."""
    try:
        os.fsencode(text)
    except UnicodeError:
        return os.fsdecode(text.encode("utf-8", "surrogatepass"))
    return text
