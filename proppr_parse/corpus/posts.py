"""The posts of one input, of whatever kind."""

from __future__ import annotations

import logging
import re
import unicodedata
from collections.abc import Callable, Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass
from itertools import chain, count, islice
from typing import Any

from proppr_parse.corpus.conll import conll_records, field_comments, with_tree
from proppr_parse.corpus.fields import NoPosts, choose_field, field_text, field_value, text_fields
from proppr_parse.corpus.kinds import LINE_KINDS, choose_kind, tables_of
from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.corpus.markup import has_html, html_text
from proppr_parse.corpus.records import (
    LONGEST_POST,
    Record,
    RecordTable,
    Reject,
    Row,
    post_too_long,
    set_aside,
)
from proppr_parse.corpus.run_memory import RunMemory
from proppr_parse.corpus.sources import Source
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import display_name
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence, Token

ALL = "all"
EMPTY_ROWS = "empty_rows"

_OPENING = 100  # so many records show which fields a file has
_WORD = re.compile(r"\S+")
_CONLL = re.compile(r"# (?:sent_id|text|newdoc|newpar)\b|1(?:\t[^\t]+){9}$")
_JSON = re.compile(r'\s*(?:\[\s*)?\{\s*"[^"]*"\s*:|[\[{]\s*$')
_ROUNDED = re.compile(r"[0-9]\.[0-9]+[eE]\+[0-9]+")

_UNNAMED, _REPEATED, _ROUNDED_IDS, _MARKUP = "unnamed", "repeated", "rounded", "markup"
_NOTICES = {
    EMPTY_ROWS: "passed over {} with no text",
    _UNNAMED: "named {} with no id by the line number",
    _REPEATED: "added ~2, ~3 and so on to the id of {} whose id came earlier",
    _ROUNDED_IDS: "a spreadsheet has rounded the id of {}; export that column as text",
    _MARKUP: "--html would remove the HTML in {}",
}

Post = Record[Sentence] | Reject
ConllReader = Callable[[str, str | None, bool], Iterator[Post]]


@dataclass(frozen=True)
class Reading:
    """How to read posts.

    `keep` names the fields that go into `Sentence.fields`. `("all",)` is every one, though the text's own
    only if `keep_text`. With `trees`, CoNLL comes with its heads and relations where it has them.
    """

    kind: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    html: bool = False
    keep: tuple[str, ...] = ()
    trees: bool = False
    keep_text: bool = True

    def records(self, source: Source, read_conll: ConllReader = conll_records) -> Iterator[Post]:
        """Faults in the options are raised at once."""
        return _PostReader(self, source, read_conll).posts()


class _PostReader:
    def __init__(self, reading: Reading, source: Source, read_conll: ConllReader) -> None:
        self.read_conll = read_conll
        self.reading, self.source, self.memory = reading, source, source.memory or RunMemory()
        self.file, self.tally = display_name(source.path), Tally()
        self.kind = choose_kind(source.path, reading.kind, reading.encoding)
        self.positions = count(1)
        wants_fields = reading.text_field is not None or reading.id_field is not None
        if self.kind in LINE_KINDS and (wants_fields or (self.kind != "conll" and set(reading.keep) - {ALL})):
            raise NoPosts(
                f"{self.kind} input has no fields to choose; pass --input jsonl, csv or tsv", self.file
            )

    def posts(self) -> Iterator[Post]:
        read = {"text": self._lines, "tokens": self._lines, "conll": self._conll}.get(self.kind, self._tables)
        post = None
        for post in read():
            yield post
        for name, notice in _NOTICES.items():
            if found := self.tally.counts[name]:
                records = notice.format("1 record" if found == 1 else f"{found} records")
                self.memory.say(f"{self.file}: {records} (first on line {self.tally.examples[name]})")
        self.memory.tally.note(EMPTY_ROWS, self.tally.counts[EMPTY_ROWS])
        if post is None:
            self.memory.say(f"{self.file} holds nothing to parse")

    def _lines(self) -> Iterator[Post]:
        for number, line in corpus_lines(
            self.source.path, self.reading.encoding, lenient=self.source.lenient
        ):
            if number == 1 and self.reading.kind is None and (likelier := _kind_by_first_line(line)):
                advice = f"is read as one post a line; pass --input {likelier} if it is"
                self.memory.say(f"{self.file} looks like {likelier.upper()} but {advice}")
            if isinstance(line, BadLine):
                yield line.reject(self.file, number)
            elif not _is_blank(text := self._text(line, number)):
                post = _post(text, self._labelled(str(number)), Record(line, self.file, number, line))
                if self.kind == "tokens" and isinstance(post, Record):
                    words = _WORD.finditer(text)
                    post.value.tokens = [Token(word[0], start=word.start(), end=word.end()) for word in words]
                yield post

    def _conll(self) -> Iterator[Post]:
        for record in self.read_conll(self.source.path, self.reading.encoding, self.source.lenient):
            if isinstance(record, Record):
                post = record.value
                if not any("sent_id" in comment for comment in post.comments):
                    post.id = self._labelled(str(post.id))
                elif self.source.label:
                    post.id = self._distinct(str(post.id), record.line)
                if self.reading.keep:
                    post.fields = self._kept(field_comments(post), None)
            yield with_tree(record) if self.reading.trees else record

    def _tables(self) -> Iterator[Post]:
        reading, source = self.reading, self.source
        without_posts: dict[str, NoPosts] = {}
        has_posts = False
        for table in tables_of(source.path, self.kind, reading.encoding, reading.text_field, source.lenient):
            opening = [] if table.header else list(islice(table.rows, _OPENING))
            header = [Record(dict.fromkeys(table.header), table.file, table.line, "")] if table.header else []
            sample = header or [row for row in opening if isinstance(row, Record)]
            try:
                text_field = self._text_field(table, sample)
            except NoPosts as error:
                without_posts[table.title] = error
                continue
            self._check_kept(sample, is_alone=not (has_posts or source.label))
            prefix, has_posts = f"{table.title}:" if has_posts else "", True
            for row in chain(opening, table.rows):
                try:
                    post = self._post_of(row, table, text_field, prefix) if isinstance(row, Record) else row
                except InputError as error:
                    post = Reject(error, row.content)
                if post:
                    yield set_aside(post, source.lenient) if isinstance(post, Reject) else post
        if without_posts and not has_posts:
            raise next(iter(without_posts.values()))
        if without_posts:
            self.memory.say(f"{self.file}: passed over what holds no posts: {', '.join(without_posts)}")

    def _text_field(self, table: RecordTable, opening: list[Record[Row]]) -> str | None:
        """A field that no opening record has is a mistake in the options, not a corpus of rejects."""
        if not opening:
            return self.reading.text_field
        chosen = self.reading.text_field
        others = text_fields(list(row.value) for row in opening) if chosen is None else []
        chosen = others.pop(0) if others else chosen
        if table.header or chosen is None:
            names = table.header or list(opening[0].value)
            chosen = choose_field(chosen, names, "--text-field", table.file, opening[0].line)
        _require_field(opening, chosen, "--text-field")
        if self.reading.id_field is not None:
            _require_field(opening, self.reading.id_field, "--id-field")
        if self.reading.text_field is None:
            rest = f", not from {' or '.join(map(repr, others))}; --text-field chooses" if others else ""
            notice = f"{table.file}: taking the text from the field {chosen!r}{rest}"
            later = " (also in later files with these fields)" if self.source.label else ""
            self.memory.say(notice + later, logging.WARNING if others else logging.INFO, (chosen, rest))
        return chosen

    def _check_kept(self, opening: list[Record[Row]], is_alone: bool) -> None:
        """Other files or sheets may have a field that this table lacks."""
        for name in [name for name in self.reading.keep if opening and name != ALL]:
            try:
                _require_field(opening, name, "--keep")
            except InputError as error:
                if is_alone:
                    raise
                self.memory.say(str(error), key=("--keep", name))

    def _post_of(
        self, row: Record[Row], table: RecordTable, text_field: str | None, prefix: str
    ) -> Post | None:
        fields, place, id_field = row.value, (row.file, row.line), self.reading.id_field
        if table.header and len(fields) < len(table.header):
            for needed in filter(None, (text_field, id_field)):
                if choose_field(needed, table.header, "", *place) not in fields:
                    advice = "a cell with a line break needs double quotes"
                    raise InputError(f"the row ends before the field {needed!r}; {advice}", *place)
        text_field = text_field or choose_field(None, list(fields), "--text-field", *place)
        number = next(self.positions) if table.shares_lines else f"{prefix}{row.line}"
        text = self._text(field_text(fields, text_field, "--text-field", *place), row.line)
        name = None if id_field is None else field_text(fields, id_field, "--id-field", *place).strip()
        if _is_blank(text):
            self.tally.note(EMPTY_ROWS, example=str(row.line))
            return None
        if name is None:
            name = self._labelled(str(number))
        elif name:
            self.tally.note(_ROUNDED_IDS, bool(_ROUNDED.fullmatch(name)), str(row.line))
            name = self._distinct(name, row.line)
        else:
            self.tally.note(_UNNAMED, example=str(row.line))
            name = self._labelled(f"line-{number}")
        post = _post(text, name, row)
        if self.reading.keep and isinstance(post, Record):
            # Offsets count in the text as it is parsed.
            fields = fields | {text_field: text} if text_field in fields else fields
            post.value.fields = self._kept(fields, text_field)
        return post

    def _kept(self, fields: Row, text_field: str | None) -> Row:
        if ALL in self.reading.keep:
            return {
                name: value for name, value in fields.items() if self.reading.keep_text or name != text_field
            }
        kept = dict.fromkeys(self.reading.keep)
        for name in kept:
            with suppress(InputError):
                kept[name] = field_value(fields, name, "--keep", self.file, 0)
        return kept

    def _text(self, given: str, line: int) -> str:
        if len(given) > LONGEST_POST or ("<" not in given and "&" not in given):
            return given
        if self.reading.html:
            return html_text(given)
        self.tally.note(_MARKUP, has_html(given), str(line))
        return given

    def _labelled(self, name: str) -> str:
        return f"{self.source.label}:{name}" if self.source.label else name

    def _distinct(self, name: str, line: int) -> str:
        if (uses := self.memory.ids.count(name)) == 1:
            return name
        self.tally.note(_REPEATED, example=str(line))
        return self._distinct(f"{name}~{uses}", line)


def _require_field(opening: Iterable[Record[Row]], name: str, option: str) -> None:
    faults = []
    for row in opening:
        try:
            field_value(row.value, name, option, row.file, row.line)
            return
        except InputError as error:
            faults.append(error)
    raise faults[0]


def _post(text: str, name: str, row: Record[Any]) -> Post:
    if len(text) > LONGEST_POST:
        return Reject(InputError(post_too_long(len(text)), row.file, row.line), row.content)
    return Record(Sentence(text=text, id=name, file=row.file, line=row.line), row.file, row.line, row.content)


def _is_blank(text: str) -> bool:
    return all(character.isspace() or unicodedata.category(character) in ("Cc", "Cf") for character in text)


def _kind_by_first_line(line: str) -> str | None:
    if _CONLL.match(line):
        return "conll"
    if _JSON.match(line):
        return "jsonl" if line.strip()[0] + line.strip()[-1] == "{}" else "json"
    for kind, delimiter in (("tsv", "\t"), ("csv", "[,;|]")):
        cells = [cell.strip('" ') for cell in re.split(delimiter, line[:10_000])]
        if len(cells) > 1 and text_fields([cells]):
            return kind
    return None
