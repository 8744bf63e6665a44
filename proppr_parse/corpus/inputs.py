"""Every kind of input to the parser, as a stream of sentences."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing
from pathlib import PurePath

from proppr_parse.corpus import fields
from proppr_parse.corpus.conll import conll_records
from proppr_parse.corpus.json_lines import read_json_lines
from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.corpus.records import LONGEST_POST, Record, Reject, post_too_long, values_of
from proppr_parse.corpus.seen_ids import SeenIds
from proppr_parse.corpus.tables import read_table
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.os_names import as_text
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

KINDS = ("text", "tokens", "conll", "jsonl", "csv", "tsv")

_KIND_OF_EXTENSION = {
    ".conll": "conll",
    ".conllu": "conll",
    ".conllx": "conll",
    ".csv": "csv",
    ".json": "jsonl",
    ".jsonl": "jsonl",
    ".ndjson": "jsonl",
    ".tok": "tokens",
    ".tokens": "tokens",
    ".tsv": "tsv",
}
_RECORD_READERS = {"jsonl": read_json_lines, "csv": read_table, "tsv": read_table}
_LOOKS_LIKE_CONLL = re.compile(r"# (?:sent_id|text|newdoc)\b|1(?:\t[^\t]+){9}$")
_WORD = re.compile(r"\S+")

_Post = Record[Sentence] | Reject


def kind_of(path: FilePath) -> str:
    """The kind that a file's extension suggests, also behind `.gz`."""
    name = PurePath(path).name.lower().removesuffix(".gz")
    return _KIND_OF_EXTENSION.get(PurePath(name).suffix, "text")


def read_input(
    path: FilePath,
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[Sentence]:
    """The sentences of a file, or of standard input for `-`. Only `tokens` and `conll` come with tokens."""
    return values_of(input_records(path, kind, encoding=encoding, text_field=text_field, id_field=id_field))


def input_records(
    path: FilePath,
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
    label: str | None = None,
    lenient: bool = False,
) -> Iterator[_Post]:
    """As `read_input`, but if `lenient` it reads on past a bad record. Line numbers as ids get `label`."""
    chosen = kind_of(path) if kind is None else kind
    file = display_name(path)
    if chosen not in KINDS:
        raise InputError(
            f"unknown input kind {chosen!r}: choose {', '.join(KINDS)}{did_you_mean(chosen, KINDS)}"
        )
    if chosen in _RECORD_READERS:
        rows = _RECORD_READERS[chosen](path, encoding, text_field, id_field, lenient)
        posts = _posts_of_records(rows, file)
    elif text_field is not None or id_field is not None:
        raise InputError(f"{chosen} input has no fields to choose; pass --input jsonl, csv or tsv", file)
    elif chosen == "conll":
        posts = conll_records(path, encoding, lenient)
    else:
        posts = _posts_of_lines(corpus_lines(path, encoding, lenient=lenient), file, guessed=kind is None)
    if chosen == "tokens":
        posts = map(_split_at_spaces, posts)
    return _noting_emptiness(_labelled(posts, label) if label and id_field is None else posts, file)


def read_inputs(
    paths: Sequence[FilePath],
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[Sentence]:
    """Several files as one stream. Line numbers would collide as ids, so they get the file's name."""
    for path, label in zip(paths, input_labels(paths), strict=True):
        yield from values_of(
            input_records(
                path, kind, encoding=encoding, text_field=text_field, id_field=id_field, label=label
            )
        )


def input_labels(paths: Sequence[FilePath]) -> list[str | None]:
    """A name for each file that tells it from the others. A lone file needs none."""
    names = [as_text(PurePath(display_name(path)).name) for path in paths]
    uses = Counter(names)
    labels = (name if uses[name] == 1 else f"{position}-{name}" for position, name in enumerate(names, 1))
    return list(labels) if len(paths) > 1 else [None] * len(paths)


def _labelled(posts: Iterable[_Post], label: str) -> Iterator[_Post]:
    for post in posts:
        if isinstance(post, Record) and not any("sent_id" in comment for comment in post.value.comments):
            post.value.id = f"{label}:{post.value.id}"
        yield post


def _noting_emptiness(posts: Iterator[_Post], file: str) -> Iterator[_Post]:
    if (first := next(posts, None)) is None:
        log.warning("%s holds nothing to parse", file)
    else:
        yield first
        yield from posts


def _is_blank(text: str) -> bool:
    return all(character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in text)


def _posts_of_lines(lines: Iterable[tuple[int, str]], file: str, guessed: bool) -> Iterator[_Post]:
    for number, line in lines:
        if number == 1 and guessed and _LOOKS_LIKE_CONLL.match(line):
            log.warning(
                "%s looks like CoNLL but is read as one post a line; pass --input conll if it is", file
            )
        if isinstance(line, BadLine):
            yield line.reject(file, number)
        elif not _is_blank(line):
            yield _post(line, str(number), file, number, line)


def _post(text: str, name: str, file: str, line: int, content: str) -> _Post:
    if len(text) > LONGEST_POST:
        return Reject(InputError(post_too_long(len(text)), file, line), content)
    return Record(Sentence(text=text, id=name, file=file, line=line), file, line, content)


def _split_at_spaces(post: _Post) -> _Post:
    if isinstance(post, Record):
        words = _WORD.finditer(post.value.text or "")
        post.value.tokens = [Token(word[0], start=word.start(), end=word.end()) for word in words]
    return post


def _posts_of_records(records: Iterable[fields.ReadRecord | Reject], file: str) -> Iterator[_Post]:
    empty = _Notice("passed over {} with no text")
    unnamed = _Notice("named {} with no id by the line number")
    repeated = _Notice("added ~2, ~3 and so on to the id of {} whose id came earlier")
    with closing(SeenIds()) as seen:
        for record in records:
            if isinstance(record, Reject):
                yield record
                continue
            line, text, given_id = record
            if _is_blank(text):
                empty.add(line)
                continue
            if given_id is None:
                name = str(line)
            elif not (name := given_id.strip()):
                name = f"line-{line}"
                unnamed.add(line)
            elif (uses := seen.count(name)) > 1:
                name = f"{name}~{uses}"
                repeated.add(line)
            yield _post(text, name, file, line, record.content)
    for tally in (empty, unnamed, repeated):
        tally.report(file)


class _Notice:
    """Records that deserve one notice between them."""

    def __init__(self, notice: str) -> None:
        self.notice = notice
        self.count = 0
        self.first_line = 0

    def add(self, line: int) -> None:
        self.count += 1
        self.first_line = self.first_line or line

    def report(self, file: str) -> None:
        if self.count:
            records = "1 record" if self.count == 1 else f"{self.count} records"
            log.warning("%s: %s (first on line %d)", file, self.notice.format(records), self.first_line)
