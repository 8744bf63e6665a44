"""The lines of a corpus, some of which may be undecodable or too long to hold."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from itertools import chain

from proppr_parse.corpus.limits import LONGEST_LINE
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import DamagedArchive, FilePath, display_name, read_pieces, split_lines

KEPT_OF_TOO_LONG = 1000

_UNDECODED = re.compile("[\udc00-\udcff]")
_LINE_END = re.compile("\r\n?|\n")


class BadLine(str):
    """What could be read of a line, and what is wrong with it."""

    cause: str
    truncated: bool

    def __new__(cls, text: str, cause: str, truncated: bool = False) -> BadLine:
        line = super().__new__(cls, text[:KEPT_OF_TOO_LONG] if truncated else text)
        line.cause, line.truncated = cause, truncated
        return line

    def reject(self, file: str, number: int, record: str | None = None) -> Reject:
        """`record` is the whole of the record that the line is part of."""
        return Reject(InputError(self.cause, file, number), record or str(self), self.truncated)


def corpus_lines(
    path: FilePath, encoding: str | None = None, *, keep_ends: bool = False, lenient: bool = False
) -> Iterator[tuple[int, str]]:
    """As `read_lines`, with a `BadLine` for one that is too long or, if `lenient`, cannot be decoded."""
    return enumerate(
        chain.from_iterable(_batches(read_pieces(path, encoding, lenient), keep_ends, lenient)), 1
    )


def line_records(
    path: FilePath, encoding: str | None = None, *, lenient: bool = False
) -> Iterator[Record[str] | Reject]:
    """The lines that are not blank. Their values lack the byte order marks of files joined end to end."""
    file = display_name(path)
    for number, line in corpus_lines(path, encoding, lenient=lenient):
        if isinstance(line, BadLine):
            yield line.reject(file, number)
        elif value := line.lstrip("\ufeff").strip():
            yield Record(value, file, number, line)


def _batches(pieces: Iterable[str], keep_ends: bool, lenient: bool) -> Iterator[list[str]]:
    unfinished: list[str] = []
    length, skipping = 0, False
    try:
        for piece in pieces:
            end = _LINE_END.search(piece) if "\n" in piece or "\r" in piece else None
            length += end.start() if end else len(piece)
            if length > LONGEST_LINE and not skipping:
                cause = f"the line is longer than the limit of {LONGEST_LINE:,} characters"
                yield [BadLine("".join(unfinished), cause, truncated=True)]
                unfinished, skipping = [], True
            if end:
                cut = max(piece.rfind("\n"), piece.rfind("\r")) + 1
                whole = "".join(unfinished) + piece[end.end() if skipping else 0 : cut]
                yield _marked(split_lines(whole, keep_ends), lenient)
                unfinished, length, skipping = [piece[cut:]], len(piece) - cut, False
            elif not skipping:
                unfinished.append(piece)
    except DamagedArchive as error:
        if not lenient:
            raise
        yield [BadLine("".join(unfinished), f"{error.cause}, so the rest of it is lost", truncated=True)]
    else:
        if last := "".join(unfinished):
            yield _marked([last], lenient)


def _marked(lines: list[str], lenient: bool) -> list[str]:
    if not lenient:
        return lines
    cause = "the line has bytes that are not valid in the file's encoding"
    return [BadLine(line, cause) if _UNDECODED.search(line) else line for line in lines]
