"""CoNLL-U cut into sentences whose rows are left as text, for work that looks at few of them closely."""

from __future__ import annotations

import codecs
import re
from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from itertools import islice
from pathlib import Path

import numpy as np

from proppr_parse.corpus.conll import conll_records, record_of_lines, with_tree
from proppr_parse.corpus.records import Record, Reject, values_of
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, open_text
from proppr_parse.trees.conll_output import KNOWN_COMMENT
from proppr_parse.trees.escapes import unescape_id
from proppr_parse.trees.sentence import Sentence

_BLOCK = 1 << 19
_LONGEST = 1 << 20  # bytes of one sentence
_USUAL_ID = re.compile(r"# sent_id = ([^\s%]+)$", re.MULTILINE)


@dataclass(slots=True)
class WrittenTree(Sentence):
    """Has its id, its place and the comments that hold fields, but no tokens. Its rows are unchecked."""

    content: bytes = field(default=b"", repr=False)

    def read(self) -> Sentence:
        """Raises the error that `conll_records` would have given."""
        lines = enumerate(self.content.decode().split("\n"), self.line or 1)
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
            for record in _regular_records(path, encoding, lenient):
                yield record
                given += 1
            return
        except (_Irregular, UnicodeError, InputError):
            pass
    yield from islice(conll_records(path, encoding, lenient), given, None)


def _regular_records(path: FilePath, encoding: str | None, lenient: bool) -> Iterator[Record[Sentence]]:
    file, line, unfinished = display_name(path), 1, b""
    with open_text(path, encoding) as text:
        is_utf8 = codecs.lookup(text.encoding).name == "utf-8"
        read = text.buffer.read if is_utf8 else lambda size: text.read(size).encode()
        while block := read(_BLOCK) or (unfinished.strip(b"\n") and b"\n\n"):
            block = unfinished + block
            if b"\r" in block:
                block = block.replace(b"\r\n", b"\n")
            whole = block.rfind(b"\n\n") + 2 if b"\n\n" in block else 0
            block, unfinished = block[:whole], block[whole:]
            if len(unfinished) > _LONGEST or b"\r" in block:
                raise _Irregular
            sentences, lines = _sentences_in(block)
            for lines_before, start, end in sentences:
                first, content = line + lines_before, block[start:end]
                name, comments = _heading(decoded := content.decode())
                tree = WrittenTree([], None, name or str(first), file, first, None, comments, content=content)
                yield Record(tree, file, first, decoded if lenient else "")
            line += lines


def _sentences_in(block: bytes) -> tuple[list[list[int]], int]:
    """For each sentence, the lines before it, its start and its end; and the number of lines in all."""
    data = np.frombuffer(block, np.uint8)
    ends = np.flatnonzero(data == ord("\n"))
    starts = np.r_[0, ends + 1][:-1]
    if data[starts].tobytes().translate(None, b"\n#0123456789"):
        raise _Irregular
    first, after = np.flatnonzero(np.diff(np.r_[False, starts < ends])).reshape(-1, 2).T
    return np.column_stack([first, starts[first], ends[after - 1]]).tolist(), len(ends)


def _heading(content: str) -> tuple[str, tuple[str, ...]]:
    """A sentence's id, and its comments if they may hold that or a field."""
    end = 0 if content[0] == "1" else content.find("\n1\t")
    if end < 0:
        raise _Irregular
    heading = content[:end]
    if (usual := _USUAL_ID.match(heading)) and "meta::" not in heading and heading.count("sent_id") == 1:
        return usual[1], (usual[0],)
    comments = tuple(comment.rstrip(" \t") for comment in heading.split("\n"))
    known = {found[1]: found[2] for found in map(KNOWN_COMMENT.fullmatch, comments) if found}
    return unescape_id(known.get("sent_id", "")), comments
