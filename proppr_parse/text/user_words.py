"""The user's dictionary: words that are always kept whole, some with a tag."""

from __future__ import annotations

import logging
import os
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

import regex

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines
from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.normalize import normalize
from proppr_parse.text.scanner import HAN, Piece, scan

log = logging.getLogger(__name__)

_FREQUENCY = regex.compile(r"\d[\d,]*(?:\.\d+)?(?:[Ee]\+?\d+)?")
_TAG = regex.compile(r"[a-z_]+|[A-Z][A-Z$\-]*")
_SPREADSHEET_ROW = regex.compile(r"""[^,;，]*\p{L}"?[,;，]\s*"?(?:\d*|[A-Za-z]{1,5})"?(?:[,;，].*)?""")
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}]")


@dataclass(frozen=True)
class Entry:
    word: str
    tag: str | None
    file: str | None
    line: int


def read_entries(source: FilePath | Iterable[str], encoding: str | None = None) -> list[Entry]:
    """The entries of a file in jieba's format, `word [frequency] [tag]`, or of a list of such lines."""
    lines: Iterable[tuple[int, str]]
    if isinstance(source, str | os.PathLike):
        file, lines = display_name(source), read_lines(source, encoding)
    else:
        file, lines = "<user words>", enumerate(source, 1)
    entries = [entry for number, line in lines if (entry := _read_entry(line, file, number))]
    if not entries and isinstance(source, str | os.PathLike):
        log.warning("%s holds no words", file)
    return entries


def _read_entry(line: str, file: str, number: int) -> Entry | None:
    if not isinstance(line, str):
        raise InputError(f"a user word must be a string, not {line!r}", file, number)
    # Words pasted from Weibo bring invisible characters with them.
    fields = [_unquoted(_visible_part(field)) for field in line.split()]
    word, *rest = [field for field in fields if field] or [""]
    if not word or word == "#":
        return None
    if _SPREADSHEET_ROW.fullmatch(word):
        raise InputError(
            f"{line.strip()!r} looks like a CSV row; separate word, frequency and tag with spaces or tabs",
            file,
            number,
        )
    if rest and _FREQUENCY.fullmatch(rest[0]):
        del rest[0]
    if len(rest) > 1 or (rest and not _TAG.fullmatch(rest[0])):
        raise InputError(
            f"expected `word [frequency] [tag]`, found {line.strip()!r}; "
            "write one word a line, with no space inside it",
            file,
            number,
        )
    return Entry(word, rest[0] if rest else None, file, number)


def _unquoted(field: str) -> str:
    """Spreadsheets may quote every cell of a tab-separated file."""
    return field[1:-1] if len(field) > 1 and field[0] == field[-1] == '"' and field.count('"') == 2 else field


def _visible_part(field: str) -> str:
    stand_ins, offsets = skeleton(field)
    visible = (at for at, character in enumerate(stand_ins) if not _INVISIBLE.match(character))
    return "".join(field[offsets[at] : offsets[at + 1]] for at in visible)


class UserWords:
    """Finds user words in a text, whatever their width, case and script."""

    def __init__(self, words: Iterable[str] = ()) -> None:
        self.words = frozenset(normalize(skeleton(word)[0]) for word in words)
        lengths: dict[str, set[int]] = {}
        for word in self.words:
            lengths.setdefault(word[0], set()).add(len(word))
        self._lengths = {first: sorted(found, reverse=True) for first, found in lengths.items()}

    def scan(self, text: str, scan: Callable[[str], list[Piece]] = scan) -> list[Piece]:
        """As `scan`, with each user word as a finished piece of kind `word`."""
        pieces = scan(text)
        if not self.words:
            return pieces
        found = list(self._find(normalize(text), _possible_edges(text, pieces)))
        covered = {position for start, end in found for position in range(start, end)}
        result = [(start, end, "word") for start, end in found]
        for start, end, kind in pieces:
            if covered.isdisjoint(range(start, end)):
                result.append((start, end, kind))
                continue
            remainder = "".join(" " if at in covered else text[at] for at in range(start, end))
            result += [(start + first, start + stop, part) for first, stop, part in scan(remainder)]
        return sorted(result)

    def _find(self, text: str, edges: set[int]) -> Iterator[tuple[int, int]]:
        """Of overlapping words the leftmost wins, and then the longest."""
        reached = 0
        for start, character in enumerate(text):
            if start >= reached and start in edges:
                for length in self._lengths.get(character, ()):
                    if start + length in edges and text[start : start + length] in self.words:
                        reached = start + length
                        yield start, reached
                        break


def _possible_edges(text: str, pieces: list[Piece]) -> set[int]:
    """A user word must not tear a name, a link or an emoticon, or be found inside `apple` or `145`."""
    edges = set()
    for start, end, kind in pieces:
        edges |= {start, end}
        if kind in (HAN, "word", "punct", "symbol"):
            edges.update(range(start, end))
        elif kind == "latin":
            edges.update(at for at in range(start + 1, end) if _changes_class(text[at - 1], text[at]))
    return edges


def _changes_class(left: str, right: str) -> bool:
    return left.isalpha() != right.isalpha() and "." not in (left, right)
