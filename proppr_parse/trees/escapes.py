"""Reversible spellings for the characters that CoNLL-U has no room for."""

from __future__ import annotations

import re
import unicodedata
from functools import lru_cache
from urllib.parse import quote, unquote

_SHORT = {" ": r"\s", "\t": r"\t", "\r": r"\r", "\n": r"\n", "|": r"\p", "\\": "\\\\"}
_FROM_SHORT = {spelling: character for character, spelling in _SHORT.items()}
_ESCAPE = re.compile(r"\\(?:[strnp\\]|u[0-9A-Fa-f]{4}|U00(?:0[0-9A-Fa-f]|10)[0-9A-Fa-f]{4})")
_PLAIN_ID = re.compile(r"[A-Za-z0-9_.:~-]+")

# What ends a column or a line for some reader, and the lone surrogates that UTF-8 cannot hold.
UNWRITABLE = re.compile("[\0\t-\r\x1c-\x1e\x85\u2028\u2029\ud800-\udfff]")


@lru_cache(maxsize=1024)
def escape(text: str) -> str:
    r"""Universal Dependencies' escapes for `SpacesAfter`, with `\uXXXX` for all else that does not print."""
    return "".join(map(_escape_character, text))


@lru_cache(maxsize=1024)
def escape_gap(gap: str) -> str:
    """Other tools know only UD's escapes, so a wide or invisible space stands for itself.

    UD allows neither two spaces in a row nor one that normalising would change, and those are escaped.
    """
    pieces = [""]
    for character in gap:
        is_space = character != " " and unicodedata.category(character) in ("Zs", "Cf")
        is_allowed = unicodedata.is_normalized("NFC", character) and not (
            pieces[-1].isspace() and character.isspace()
        )
        pieces.append(character if is_space and is_allowed else _escape_character(character))
    return "".join(pieces)


def _escape_character(character: str) -> str:
    if character in _SHORT:
        return _SHORT[character]
    if character.isprintable():
        return character
    code = ord(character)
    return f"\\u{code:04X}" if code <= 0xFFFF else f"\\U{code:08X}"


def unescape(text: str) -> str:
    return _ESCAPE.sub(lambda found: _FROM_SHORT.get(found[0]) or chr(int(found[0][2:], 16)), text)


def one_line(text: str) -> str:
    """Text for a comment, in which no reader will find a line break."""
    return UNWRITABLE.sub(lambda found: "\t" if found[0] == "\t" else escape(found[0]), text)


def escape_id(name: str) -> str:
    """Percent-encode what a `sent_id` may not hold: whitespace, slashes and unprintable characters."""
    if _PLAIN_ID.fullmatch(name):
        return name
    return "".join(
        quote(character, safe="", errors="surrogatepass")
        if character in " /%" or not character.isprintable()
        else character
        for character in name
    )


def unescape_id(name: str) -> str:
    try:
        return unquote(name, errors="surrogatepass")
    except UnicodeDecodeError:  # another tool's id, in which % is just a character
        return name
