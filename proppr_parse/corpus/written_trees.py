"""CoNLL-U cut into sentences whose rows are left as text, for work that looks at few of them closely."""

from __future__ import annotations

import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

from proppr_parse.corpus.conll import conll_records, record_of_lines, with_tree
from proppr_parse.corpus.records import Record, Reject, values_of
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, open_text
from proppr_parse.trees.escapes import unescape_id
from proppr_parse.trees.sentence import Sentence

_BLOCK = 1 << 20  # characters
_ODD_LINE = re.compile(r"\n[^#0-9\n]")
_COMMENTS = re.compile(r"(?:#.*\n)*+(?=[0-9])")
_SENT_ID = re.compile(r"^#[^\S\n]*sent_id[^\S\n]*=[^\S\n]*(.*)", re.MULTILINE)


@dataclass(slots=True)
class WrittenTree(Sentence):
    """Has its id, comments and place, but no tokens. Nothing in its rows has been checked."""

    content: str = field(default="", repr=False)

    def read(self) -> Sentence:
        """Raises the error that `conll_records` would have given."""
        lines = enumerate(self.content.split("\n"), self.line or 1)
        (sentence,) = values_of([with_tree(record_of_lines(lines, self.file or ""))])
        return replace(sentence, id=self.id, fields=self.fields)


class _Irregular(Exception):
    """The sentences of a file cannot be told apart by its empty lines alone."""


def written_trees(
    path: FilePath, encoding: str | None = None, lenient: bool = False
) -> Iterator[Record[Sentence] | Reject]:
    """As `conll_records`, with a `WrittenTree` for each sentence until the file proves irregular."""
    given = 0
    if path != "-" and Path(path).is_file():  # a pipe cannot be read again
        try:
            for record in _regular_records(path, encoding):
                yield record
                given += 1
            return
        except (_Irregular, UnicodeEncodeError, InputError):
            pass
    yield from islice(conll_records(path, encoding, lenient), given, None)


def _regular_records(path: FilePath, encoding: str | None) -> Iterator[Record[Sentence]]:
    file, line, unfinished = display_name(path), 1, ""
    with open_text(path, encoding) as text:
        text.reconfigure(newline=None)
        while block := text.read(_BLOCK) or (unfinished.strip("\n") and "\n\n"):
            block = unfinished + block
            block.encode()  # refuses what stands for bytes that could not be decoded
            *pieces, unfinished = block.split("\n\n")
            if len(unfinished) > _BLOCK or _ODD_LINE.search(block):
                raise _Irregular
            for piece in pieces:
                if content := piece.lstrip("\n"):
                    yield _record(content, file, line + len(piece) - len(content))
                line += piece.count("\n") + 2


def _record(content: str, file: str, line: int) -> Record[Sentence]:
    opening = _COMMENTS.match(content)
    if opening is None:
        raise _Irregular
    names = _SENT_ID.findall(opening[0])
    name = unescape_id(names[-1].rstrip(" \t")) if names else ""
    comments = tuple(comment.rstrip(" \t") for comment in opening[0].split("\n")[:-1])
    tree = WrittenTree(id=name or str(line), file=file, line=line, comments=comments, content=content)
    return Record(tree, file, line, content)
