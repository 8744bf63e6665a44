"""The user's dictionary: words that are always kept whole, some with a tag."""

from __future__ import annotations

import hashlib
import logging
import os
import re
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from functools import cached_property
from itertools import chain, compress
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import regex

from proppr_parse.support.cache import cached_value
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines
from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.hashing import code_points, span_keys
from proppr_parse.text.normalize import normalize
from proppr_parse.text.scanner import HAN, Piece, scan
from proppr_parse.text.stored import Arrays, checked, checked_names, pack_names
from proppr_parse.text.word_table import WordTable, as_lines

log = logging.getLogger(__name__)

_FREQUENCY = regex.compile(r"\d[\d,]*(?:\.\d+)?(?:[Ee]\+?\d+)?")
_TAG = regex.compile(r"[a-z_]+|[A-Z][A-Z$\-]*")
_SPREADSHEET_ROW = regex.compile(r"""[^,;，]*\p{L}"?[,;，]\s*"?(?:\d*|[A-Za-z]{1,5})"?(?:[,;，].*)?""")
_PLAIN_LINE = re.compile(r"([\u4e00-\u9fffA-Za-z0-9]+)(?:[ \t][0-9]+)?(?:[ \t]([a-z]+|[A-Z]+))?")
# Two Chinese words on a line, or a tag where the word should still go on.
_NO_ONE_WORD = regex.compile(r"[^A-Za-z\d] [^A-Za-z\d]|[\p{Han}\d] [a-z]{1,2}(?: |$)|\p{Han} \d+ \p{Han}+ \d")
_CACHED_BYTES = 200_000
_CACHE_VERSION = 1
_INVISIBLE = regex.compile(r"[\p{Cc}\p{Cf}]")


class Entry(NamedTuple):
    word: str
    tag: str | None
    file: str | None
    line: int


class WordList(NamedTuple):
    """Normalised words, one a line, each with its place in `tags`. `tags[0]` stands for none."""

    text: str
    tag_numbers: np.ndarray
    tags: list[str]
    first_lines: list[int]
    """Where each tag is first used."""


def read_word_list(source: FilePath | Iterable[str], encoding: str | None = None) -> WordList:
    """The words of `read_entries`. Those of a large file are kept in the cache."""
    if isinstance(source, str | os.PathLike) and (digest := _digest_if_large(Path(source))):
        key = [_CACHE_VERSION, digest, encoding]
        return cached_value("words", key, lambda: _pack(_word_list(source, encoding)), _unpack)
    return _word_list(source, encoding)


def _digest_if_large(path: Path) -> str | None:
    """A pipe has no size, and is not used up here."""
    with suppress(OSError, ValueError):
        if path.is_file() and path.stat().st_size >= _CACHED_BYTES:
            with path.open("rb") as stream:
                return hashlib.file_digest(stream, "sha256").hexdigest()
    return None


def _word_list(source: FilePath | Iterable[str], encoding: str | None) -> WordList:
    words, numbers, first_lines = [], [], [0]
    tags = {"": 0}
    for entry in _entries(source, encoding):
        words.append(entry.word)
        numbers.append(tags.setdefault(entry.tag or "", len(tags)))
        if len(tags) > len(first_lines):
            first_lines.append(entry.line)
    return WordList(_plain_lines(words), np.array(numbers, np.int32), list(tags), first_lines)


def _plain_lines(words: Iterable[str]) -> str:
    return normalize(skeleton(as_lines(words))[0])


def _pack(listed: WordList) -> dict[str, np.ndarray]:
    return {
        "words": np.frombuffer(listed.text.encode(), np.uint8),
        "tag_numbers": listed.tag_numbers,
        "tags": pack_names(listed.tags[1:]),
        "first_lines": np.array(listed.first_lines, np.int32),
    }


def _unpack(arrays: Arrays) -> WordList:
    text, tags = arrays["words"].tobytes().decode(), ["", *checked_names(arrays, "tags")]
    numbers = checked(arrays, "tag_numbers", np.int32, text.count("\n"))
    if not ((numbers >= 0) & (numbers < len(tags))).all():
        raise ValueError("a tag's number is out of range")
    return WordList(text, numbers, tags, checked(arrays, "first_lines", np.int32, len(tags)).tolist())


def source_name(source: FilePath | Iterable[str]) -> str:
    return display_name(source) if isinstance(source, str | os.PathLike) else "<user words>"


def read_entries(source: FilePath | Iterable[str], encoding: str | None = None) -> list[Entry]:
    """The entries of a file in jieba's format, `word [frequency] [tag]`, or of a list of such lines."""
    return list(_entries(source, encoding))


def _entries(source: FilePath | Iterable[str], encoding: str | None) -> Iterator[Entry]:
    file, entry = source_name(source), None
    lines = read_lines(source, encoding) if isinstance(source, str | os.PathLike) else enumerate(source, 1)
    for number, line in lines:
        if found := _read_entry(line, file, number):
            yield (entry := found)
    if entry is None and isinstance(source, str | os.PathLike):
        log.warning("%s holds no words", file)


def _read_entry(line: str, file: str, number: int) -> Entry | None:
    if not isinstance(line, str):
        raise InputError(f"a user word must be a string, not {line!r}", file, number)
    if plain := _PLAIN_LINE.fullmatch(line):
        return Entry(plain[1], plain[2], file, number)
    # Words pasted from Weibo bring invisible characters with them.
    cells = (_unquoted(cell.strip()) for cell in line.split("\t"))
    fields = [part for cell in cells for field in cell.split() if (part := _unquoted(_visible_part(field)))]
    if not fields or fields[0] == "#":
        return None
    if _SPREADSHEET_ROW.fullmatch(fields[0]):
        raise _csv_error(line, file, number)
    tag = fields.pop() if len(fields) > 1 and _TAG.fullmatch(fields[-1]) else None
    if len(fields) > 1 and _FREQUENCY.fullmatch(fields[-1]):
        fields.pop()
    word = " ".join(fields)
    if _SPREADSHEET_ROW.fullmatch(word):
        raise _csv_error(line, file, number)
    if _NO_ONE_WORD.search(word):
        raise InputError(
            f"expected `word [frequency] [tag]`, found {line.strip()!r}; "
            "write one word a line, with a space inside it only beside a Latin word or a number",
            file,
            number,
        )
    return Entry(word, tag, file, number)


def _csv_error(line: str, file: str, number: int) -> InputError:
    cause = f"{line.strip()!r} looks like a CSV row; separate word, frequency and tag with spaces or tabs"
    return InputError(cause, file, number)


def _unquoted(field: str) -> str:
    """Spreadsheets may quote every cell of a tab-separated file."""
    return field[1:-1] if len(field) > 1 and field[0] == field[-1] == '"' and field.count('"') == 2 else field


def _visible_part(field: str) -> str:
    stand_ins, offsets = skeleton(field)
    visible = (at for at, character in enumerate(stand_ins) if not _INVISIBLE.match(character))
    return "".join(field[offsets[at] : offsets[at + 1]] for at in visible)


class UserWords:
    """Finds user words in a text, whatever their width, case and script."""

    def __init__(self, words: Iterable[str] | WordTable = (), *, normalised: bool = False) -> None:
        if not isinstance(words, WordTable):
            words = WordTable(as_lines(words) if normalised else _plain_lines(words))
        self.table = words

    def __setstate__(self, state: dict[str, Any]) -> None:
        """An earlier release pickled the words as a set."""
        self.table = state.get("table") or WordTable(as_lines(state["words"]))

    @cached_property
    def words(self) -> frozenset[str]:
        return frozenset(self.table.words())

    def scan(self, text: str, scan: Callable[[str], list[Piece]] = scan) -> list[Piece]:
        """As `scan`, with each user word as a finished piece of kind `word`."""
        pieces = scan(text)
        if not self.table.lengths:
            return pieces
        found = list(self._find(normalize(text), _possible_edges(text, pieces)))
        if not found:
            return pieces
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
        spans = [
            (start, start + length)
            for start, character in enumerate(text)
            if start in edges
            for length in self.table.lengths.get(character, ())
            if start + length in edges
        ]
        if not spans:
            return
        reached, bounds = 0, np.fromiter(chain.from_iterable(spans), np.int64, 2 * len(spans))
        places = self.table.index.find(span_keys(code_points(text), bounds[::2], bounds[1::2]))
        for start, end in compress(spans, (places >= 0).tolist()):
            if start >= reached:
                yield start, (reached := end)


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
