"""Reading CoNLL-X and CoNLL-U."""

from __future__ import annotations

import re
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import replace

from proppr_parse.corpus.lines import KEPT_OF_TOO_LONG, BadLine, corpus_lines
from proppr_parse.corpus.records import LONGEST_LINE, Record, Reject, cell_text, set_aside, values_of
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.trees.conll_output import KNOWN_COMMENT, NUMERALS
from proppr_parse.trees.escapes import escape_id, unescape, unescape_id
from proppr_parse.trees.sentence import Sentence, Token, refuse_cycle
from proppr_parse.trees.surface import misc_values, rebuild_text, spaced_tokens

__all__ = ["conll_records", "iter_treebank", "read_conll", "read_treebank", "rebuild_text"]

_FIELD_COMMENT = re.compile(r"#\s*meta::(\S+) = ?(.*)")
_RANGE = re.compile(r"([0-9]{1,9})-([0-9]{1,9})")
_EMPTY_NODE = re.compile(r"([0-9]{1,9})\.[0-9]+")
_NUMBER = re.compile(r"[0-9]{1,9}")


def read_treebank(
    path: FilePath, encoding: str | None = None, *, allow_cycles: bool = False
) -> list[Sentence]:
    """Every tree of a file. Several roots are read; `allow_cycles` admits the heads of greedy decoding."""
    return list(iter_treebank(path, encoding, allow_cycles=allow_cycles))


def iter_treebank(
    path: FilePath, encoding: str | None = None, *, allow_cycles: bool = False
) -> Iterator[Sentence]:
    """As `read_treebank`, a tree at a time."""
    for sentence in read_conll(path, encoding):
        _read_arcs(sentence)
        if not allow_cycles:
            refuse_cycle(sentence)
        yield sentence


def read_conll(path: FilePath, encoding: str | None = None) -> Iterator[Sentence]:
    """Words and tags to be parsed, a sentence at a time. HEAD and DEPREL are not looked at."""
    return values_of(conll_records(path, encoding))


def conll_records(
    path: FilePath, encoding: str | None = None, lenient: bool = False
) -> Iterator[Record[Sentence] | Reject]:
    """A bad sentence reaches to the next blank line."""
    file = display_name(path)
    block = _SentenceLines(file, lenient)
    for number, line in corpus_lines(path, encoding, lenient=lenient):
        if block.add_plain_row(line, number):
            continue
        # Files joined end to end carry their byte order marks along.
        if line.lstrip("\ufeff \t").strip() not in ("", "\x1a") or isinstance(line, BadLine):
            block.add(line, number)
        elif block.has_rows:
            yield block.record()
            block = _SentenceLines(file, lenient)
    if block.has_rows:
        yield block.record()


def record_of_lines(lines: Iterable[tuple[int, str]], file: str) -> Record[Sentence] | Reject:
    """One sentence, from its numbered lines."""
    block = _SentenceLines(file, lenient=True)
    for number, line in lines:
        if not block.add_plain_row(line, number):
            block.add(line, number)
    return block.record()


def with_tree(record: Record[Sentence] | Reject) -> Record[Sentence] | Reject:
    """A sentence from `conll_records` with its heads and relations, unless it has no heads at all."""
    if isinstance(record, Record) and any(
        token.columns and token.columns[6] != "_" for token in record.value.tokens
    ):
        try:
            _read_arcs(record.value)
            refuse_cycle(record.value)
        except InputError as error:
            return Reject(error, record.content)
    return record


def field_comments(sentence: Sentence) -> dict[str, str]:
    """The user's fields, as `parse --keep` writes them."""
    matches = filter(None, map(_FIELD_COMMENT.fullmatch, sentence.comments))
    return {unescape_id(found[1]): found[2] for found in matches}


def with_field_comments(sentence: Sentence) -> Sentence:
    """The sentence with a comment for each of its fields that has none."""
    if not sentence.fields:
        return sentence
    given = field_comments(sentence)
    added = (
        f"# meta::{escape_id(name)} = {cell_text(value)}".rstrip()
        for name, value in sentence.fields.items()
        if name not in given
    )
    return replace(sentence, comments=(*sentence.comments, *added))


def _tidy_columns(line: str, file: str, number: int) -> list[str]:
    """The columns of a row that an editor or a spreadsheet may have padded."""
    columns = [column.strip(" ") for column in line.split("\t")] if "\t" in line else line.split()
    while len(columns) > 10 and not columns[-1]:
        columns.pop()
    if len(columns) != 10:
        shown = line if len(line) <= 60 else line[:60] + "..."
        raise InputError(f"expected 10 tab-separated columns, found {len(columns)}: {shown!r}", file, number)
    if not columns[1]:
        raise InputError("the word (FORM, column 2) is empty", file, number)
    return [column or "_" for column in columns]


def _token(columns: list[str], line: int) -> Token:
    if columns[8].isdigit():  # CoNLL-X's projective head and relation mean nothing as DEPS and MISC
        columns[8] = columns[9] = "_"
    upos, tag = columns[3], columns[4]
    # Keywords would take longer.
    return Token(
        columns[1], upos if tag == "_" else tag, None, None, None, None, "word", upos, "_", (), columns, line
    )


class _SentenceLines:
    """The lines of one sentence, as they arrive."""

    def __init__(self, file: str, lenient: bool) -> None:
        self.file, self.lenient = file, lenient
        self.lines: list[str] = []
        self.length = 0
        self.fault: InputError | None = None
        self.first_line = 0
        self.comments: list[str] = []
        self.tokens: list[Token] = []
        self.extra_rows: list[tuple[int, list[str]]] = []
        self.range_end = 0
        self.range_line = 0

    @property
    def has_rows(self) -> bool:
        return bool(self.tokens or self.extra_rows or self.fault)

    def add_plain_row(self, line: str, number: int) -> bool:
        """The usual row, which needs none of the care of `add`. Any other line is left."""
        columns, tokens, length = line.split("\t"), self.tokens, self.length + len(line)
        if len(columns) != 10 or columns[0] != NUMERALS[len(tokens) + 1]:
            return False
        if " " in line or not all(columns) or length > LONGEST_LINE or self.fault or type(line) is BadLine:
            return False
        self.length = length
        self.lines.append(line)
        tokens.append(_token(columns, number))
        return True

    def add(self, line: str, number: int) -> None:
        self.length += len(line)
        if self.length <= LONGEST_LINE:
            self.lines.append(line)
        if self.fault:
            return
        try:
            if isinstance(line, BadLine):
                raise InputError(line.cause, self.file, number)
            if self.length > LONGEST_LINE:
                cause = f"the sentence is longer than the limit of {LONGEST_LINE:,} characters"
                raise InputError(cause, self.file, number)
            self._read(line, number)
        except InputError as error:
            if not self.lenient:
                raise
            self.fault = error

    def record(self) -> Record[Sentence] | Reject:
        content = "\n".join(self.lines)
        if self.fault:
            if self.length > LONGEST_LINE:
                return Reject(self.fault, content[:KEPT_OF_TOO_LONG], truncated=True)
            truncated = any(isinstance(line, BadLine) and line.truncated for line in self.lines)
            return Reject(self.fault, content, truncated)
        try:
            sentence = self._finish(content)
        except InputError as error:
            return set_aside(Reject(error, content), self.lenient)
        return Record(sentence, self.file, sentence.line or 0, content)

    def _read(self, line: str, number: int) -> None:
        line = line.lstrip("\ufeff \t")
        if line[0] == "#":
            self.first_line = self.first_line or number
            self.comments.append(line.rstrip(" \t"))
            return
        columns = _tidy_columns(line, self.file, number)
        if columns[0] != str(len(self.tokens) + 1):
            self._add_extra_row(columns, number)
            return
        self.tokens.append(_token(columns, number))

    def _add_extra_row(self, columns: list[str], number: int) -> None:
        words, name = len(self.tokens), columns[0]
        if span := _RANGE.fullmatch(name):
            first, last = int(span[1]), int(span[2])
            if first != words + 1 or last < first or first <= self.range_end:
                cause = f"the range {name} must stand just before its words and overlap no other"
                raise InputError(cause, self.file, number)
            self.range_end, self.range_line = last, number
        elif not ((node := _EMPTY_NODE.fullmatch(name)) and int(node[1]) == words):
            hint = "; is a blank line missing between two sentences?" if name == "1" else ""
            raise InputError(f"expected the ID {words + 1}, found {name!r}{hint}", self.file, number)
        self.first_line = self.first_line or (self.tokens[0].line if words else None) or number
        self.extra_rows.append((words, columns))

    def _finish(self, content: str) -> Sentence:
        tokens = self.tokens
        if self.range_end > len(tokens):
            cause = f"the range ends at word {self.range_end}, but the sentence has {len(tokens)}"
            raise InputError(cause, self.file, self.range_line)
        if not tokens:
            raise InputError("the sentence has empty nodes but no words", self.file, self.first_line)
        line = min(filter(None, (self.first_line, tokens[0].line)))
        known = {found[1]: found[2] for found in map(KNOWN_COMMENT.fullmatch, self.comments) if found}
        name = unescape_id(known.get("sent_id", "")) or str(line)
        sentence = Sentence(tokens, known.get("text"), name, self.file, line, known.get("model"))
        sentence.comments, sentence.extra_rows = tuple(self.comments), tuple(self.extra_rows)
        for token in tokens if "Escaped=Yes" in content else ():
            if token.columns and "Escaped=Yes" in token.columns[9]:
                token.form = unescape(token.form)
        if tokens[0].columns and "TokenRange=" in tokens[0].columns[9] and not self.extra_rows:
            _restore_offsets(sentence)
        return sentence


def _restore_offsets(sentence: Sentence) -> None:
    """Give a sentence that was parsed from raw text that text again, gaps and all."""
    pieces: list[str] = []
    position = 0
    for token, (before, _, after) in zip(sentence.tokens, spaced_tokens(sentence), strict=True):
        token.start = position + len(before)
        token.end = token.start + len(token.form)
        position = token.end + len(after)
        pieces += (before, token.form, after)
    sentence.text = "".join(pieces)


def _read_arcs(sentence: Sentence) -> None:
    count = len(sentence.tokens)
    for token in sentence.tokens:
        assert token.columns is not None
        head, token.deprel, _, misc = token.columns[6:]
        if not _NUMBER.fullmatch(head):
            cause = f"the head (column 7) must be a word's number, or 0 for the root, not {head!r}"
            raise InputError(cause, sentence.file, token.line)
        token.head = int(head)
        if token.head > count:
            cause = f"the head {head} is out of range: the sentence ends at word {count}"
            raise InputError(cause, sentence.file, token.line)
        if "Confidence=" in misc or "TopHeads=" in misc:
            _read_scores(token, misc_values(misc))


def _read_scores(token: Token, values: dict[str, str]) -> None:
    # MISC is free text, and other tools may mean something else by these names.
    with suppress(KeyError, ValueError):
        token.confidence = float(values["Confidence"])
    with suppress(KeyError, ValueError):
        pairs = (pair.split(":") for pair in values["TopHeads"].split(","))
        token.top_heads = tuple((int(head), float(score)) for head, score in pairs)
