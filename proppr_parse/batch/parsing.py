"""Parsing as a job. Only `load` brings in Numba, so the process that reads and writes stays light."""

from __future__ import annotations

import io
import zipfile
from collections.abc import Callable, Iterator
from dataclasses import dataclass, fields
from functools import cached_property, partial
from typing import TYPE_CHECKING

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import Identity, Outcome, isolating_faults, torch_workers
from proppr_parse.corpus.conll import rebuild_text, with_field_comments
from proppr_parse.corpus.outputs import ROW_FORMATS, Row, json_lines, with_fields
from proppr_parse.corpus.posts import Reading
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.corpus.sources import Source
from proppr_parse.parser import batches, notices, registry
from proppr_parse.support.checks import require_choice
from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally
from proppr_parse.trees.batching import size_of
from proppr_parse.trees.sentence import Sentence, Token

if TYPE_CHECKING:
    from proppr_parse.parser.constraint_files import ConstraintRules
    from proppr_parse.parser.pipeline import Parser

FORMATS = ("conllu", "conllx", *ROW_FORMATS)

_ENCODER_BYTES = 500_000_000  # of a base-sized BERT, which the model names but does not hold
_TOKEN_COLUMNS = ("token", "form", "tag", "upos", "head", "deprel", "start", "end", "confidence")


class PostJob:
    """What jobs share that read posts and may parse them."""

    model: CarriedFile
    reading: Reading
    format: str

    def __getstate__(self) -> tuple[dict[str, object], bytes]:
        """The user's Python predicates travel to the workers with the job."""
        return vars(self), registry.packed()

    def __setstate__(self, state: tuple[dict[str, object], bytes]) -> None:
        vars(self).update(state[0])
        registry.unpack(state[1])

    @property
    def suffix(self) -> str:
        return f".{self.format}"

    @cached_property
    def chunk_size(self) -> int:
        return _encoder_batch_size(self.model.content) or batches.BATCH_SIZE

    @property
    def most_workers(self) -> int | None:
        return torch_workers(_ENCODER_BYTES) if _encoder_batch_size(self.model.content) else None

    def size_of(self, value: Sentence) -> int:
        return size_of(value)

    def read(self, source: Source) -> Iterator[Record[Sentence] | Reject]:
        return self.reading.records(source)

    def load_parser(self) -> Parser:
        from proppr_parse.parser.loading import parser_of
        from proppr_parse.parser.model import model_from_bytes

        return parser_of(model_from_bytes(self.model.content, self.model.path), self.model.path)

    def report(self, tally: Tally) -> None:
        notices.report(tally)


@dataclass(frozen=True)
class ParseJob(PostJob):
    """The fields are the options of `proppr-parse parse`."""

    model: CarriedFile
    user_dict: CarriedFile | None = None
    input: str | None = None
    encoding: str | None = None
    text_field: str | None = None
    id_field: str | None = None
    format: str = "conllu"
    decoder: str = "tree"
    roots: str | None = None
    split: bool = False
    top_heads: int = 0
    html: bool = False
    keep: tuple[str, ...] = ()
    constraints: ConstraintRules | None = None

    def __post_init__(self) -> None:
        require_choice("--format", self.format, FORMATS)
        batches.check_options(self.decoder, self.top_heads, self.roots)
        if self.keep and self.format == "conllx":
            raise InputError("CoNLL-X has no room for the fields of --keep; choose another --format")
        options = self.input, self.encoding, self.text_field, self.id_field, self.html, self.keep
        object.__setattr__(self, "reading", Reading(*options, keep_text=False))

    @property
    def identity(self) -> Identity:
        options = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "model"}
        options["user_dict"] = self.user_dict.sha256 if self.user_dict else None
        # None where not given, as in a manifest from before these options.
        options |= {"html": self.html or None, "keep": ",".join(self.keep) or None}
        options["constraints"] = self.constraints and self.constraints.digest
        return Identity("parse", self.model.sha256, options)

    @property
    def columns(self) -> tuple[str, ...]:
        return ("sent_id", *_TOKEN_COLUMNS)

    def load(self) -> Callable[[list[Sentence]], Outcome]:
        parser = self.load_parser()
        if self.user_dict:
            with self.user_dict.on_disk() as path:
                parser = parser.with_user_words(path)
        if self.constraints:
            parser = parser.with_constraints(self.constraints)
        return partial(by_post, partial(self._parse, parser))

    def _parse(self, parser: Parser, posts: list[Sentence]) -> Outcome:
        parsed, tally = parser.parse_batch(
            posts, decoder=self.decoder, top_heads=self.top_heads, split=self.split, roots=self.roots
        )
        return Outcome(["".join(map(self._written, trees)) for trees in parsed], tally)

    def _written(self, tree: Sentence) -> str:
        if self.format == "conllx":
            return tree.to_conllx()
        if self.format == "conllu":
            return with_field_comments(tree).to_conllu()
        tokens = [self._token_row(number, token) for number, token in enumerate(tree.tokens, 1)]
        if self.format != "jsonl":
            return json_lines(with_fields(tree.fields, {"sent_id": tree.id} | token) for token in tokens)
        row = {
            "sent_id": tree.id,
            "text": tree.text or rebuild_text(tree),
            "model": tree.model,
            "tokens": tokens,
        }
        return json_lines([with_fields(tree.fields, row)])

    def _token_row(self, number: int, token: Token) -> Row:
        row: Row = {"token": number} | {name: getattr(token, name) for name in _TOKEN_COLUMNS[1:]}
        row["confidence"] = token.confidence and round(token.confidence, 4)
        if self.top_heads:
            row["top_heads"] = [[head, round(score, 4)] for head, score in token.top_heads]
        return row


def by_post(work: Callable[[list[Sentence]], Outcome], posts: list[Sentence]) -> Outcome:
    """An error at a post's place is that post's alone. One elsewhere is a fault of the rules."""
    places = {(post.file, post.line) for post in posts}
    return isolating_faults(work, posts, lambda error: (error.file, error.line) in places)


def _encoder_batch_size(model: bytes) -> int | None:
    """None for a model without an encoder."""
    sizes = {"scorer": batches.ENCODER_BATCH_SIZE, "tuned": batches.TUNED_BATCH_SIZE}
    try:
        with zipfile.ZipFile(io.BytesIO(model)) as archive:
            folders = (name.partition("/")[0] for name in archive.namelist() if "/" in name)
            return next((sizes[folder] for folder in folders if folder in sizes), None)
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return None  # loading says what is wrong
