"""The lines of a corpus, some of which may be undecodable or too long to hold."""

from __future__ import annotations

from collections.abc import Iterator
from functools import partial

from proppr_parse.corpus.records import LONGEST_LINE, Record, Reject
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import (
    UNDECODED,
    DamagedArchive,
    FilePath,
    Undecodable,
    display_name,
    open_text,
    undecodable,
)

KEPT_OF_TOO_LONG = 1000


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
    number = 0
    try:
        with open_text(path, encoding) as text:
            for number, whole in enumerate(iter(partial(text.readline, LONGEST_LINE + 2), ""), 1):
                bare = whole.rstrip("\r\n")
                line = whole if keep_ends else bare
                if len(bare) > LONGEST_LINE:
                    cause = f"the line is longer than the limit of {LONGEST_LINE:,} characters"
                    yield number, BadLine(line, cause, truncated=True)
                    while whole and whole[-1] not in "\r\n":
                        whole = text.readline(LONGEST_LINE // 10)
                elif not UNDECODED.search(line):
                    yield number, line
                elif lenient:
                    yield number, BadLine(line, undecodable(text.encoding))
                else:
                    raise InputError(undecodable(text.encoding), display_name(path), number)
    except (DamagedArchive, Undecodable) as error:
        error.line = number + 1
        if not lenient:
            raise
        yield number + 1, BadLine("", f"{error.cause}, so the rest of it is lost", truncated=True)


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
