"""Every kind of input to the parser, as a stream of sentences."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from pathlib import PurePath

from proppr_parse.corpus.conll import read_conll
from proppr_parse.corpus.fields import Record
from proppr_parse.corpus.json_lines import read_json_lines
from proppr_parse.corpus.sentence import Sentence, Token
from proppr_parse.corpus.tables import read_table
from proppr_parse.errors import InputError, did_you_mean
from proppr_parse.files import FilePath, display_name, read_lines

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
    chosen = kind_of(path) if kind is None else kind
    file = display_name(path)
    if chosen not in KINDS:
        raise InputError(
            f"unknown input kind {chosen!r}: choose {', '.join(KINDS)}{did_you_mean(chosen, KINDS)}"
        )
    if chosen in _RECORD_READERS:
        sentences = _posts_of_records(_RECORD_READERS[chosen](path, encoding, text_field, id_field), file)
    elif text_field is not None or id_field is not None:
        raise InputError(f"{chosen} input has no fields to choose; pass --input jsonl, csv or tsv", file)
    elif chosen == "conll":
        sentences = read_conll(path, encoding)
    else:
        sentences = _posts_of_lines(read_lines(path, encoding), file, guessed=kind is None)
    return _noting_emptiness(map(_split_at_spaces, sentences) if chosen == "tokens" else sentences, file)


def read_inputs(
    paths: Sequence[FilePath],
    kind: str | None = None,
    *,
    encoding: str | None = None,
    text_field: str | None = None,
    id_field: str | None = None,
) -> Iterator[Sentence]:
    """Several files as one stream. Line numbers would collide as ids, so they get the file's name."""
    for path, prefix in zip(paths, input_labels(paths), strict=True):
        for sentence in read_input(path, kind, encoding=encoding, text_field=text_field, id_field=id_field):
            given = id_field is not None or any("sent_id" in comment for comment in sentence.comments)
            if len(paths) > 1 and not given:
                sentence.id = f"{prefix}:{sentence.id}"
            yield sentence


def input_labels(paths: Sequence[FilePath]) -> list[str | None]:
    """A name for each file that tells it from the others. A lone file needs none."""
    names = [PurePath(display_name(path)).name for path in paths]
    uses = Counter(names)
    labels = (name if uses[name] == 1 else f"{position}-{name}" for position, name in enumerate(names, 1))
    return list(labels) if len(paths) > 1 else [None] * len(paths)


def _noting_emptiness(sentences: Iterator[Sentence], file: str) -> Iterator[Sentence]:
    if (first := next(sentences, None)) is None:
        log.warning("%s holds nothing to parse", file)
    else:
        yield first
        yield from sentences


def _is_blank(text: str) -> bool:
    return all(character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in text)


def _posts_of_lines(lines: Iterable[tuple[int, str]], file: str, guessed: bool) -> Iterator[Sentence]:
    for number, line in lines:
        if number == 1 and guessed and _LOOKS_LIKE_CONLL.match(line):
            log.warning(
                "%s looks like CoNLL but is read as one post a line; pass --input conll if it is", file
            )
        if not _is_blank(line):
            yield Sentence(text=line, id=str(number), file=file, line=number)


def _split_at_spaces(sentence: Sentence) -> Sentence:
    words = _WORD.finditer(sentence.text or "")
    sentence.tokens = [Token(word[0], start=word.start(), end=word.end()) for word in words]
    return sentence


def _posts_of_records(records: Iterable[Record], file: str) -> Iterator[Sentence]:
    empty = _Tally("passed over {} with no text")
    unnamed = _Tally("named {} with no id by the line number")
    repeated = _Tally("added ~2, ~3 and so on to the id of {} whose id came earlier")
    uses: Counter[str] = Counter()
    for line, text, given_id in records:
        if _is_blank(text):
            empty.add(line)
            continue
        if given_id is None:
            name = str(line)
        elif not (name := given_id.strip()):
            name = f"line-{line}"
            unnamed.add(line)
        else:
            uses[name] += 1
            if uses[name] > 1:
                name = f"{name}~{uses[name]}"
                repeated.add(line)
        yield Sentence(text=text, id=name, file=file, line=line)
    for tally in (empty, unnamed, repeated):
        tally.report(file)


class _Tally:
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
