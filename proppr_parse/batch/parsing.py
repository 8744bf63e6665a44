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
from proppr_parse.batch.sources import Source
from proppr_parse.corpus.inputs import input_records
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.parser import batches, notices
from proppr_parse.support.checks import require_choice
from proppr_parse.support.tally import Tally
from proppr_parse.trees.batching import size_of
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser

_ENCODER_BYTES = 500_000_000  # of a base-sized BERT, which the model names but does not hold


@dataclass(frozen=True)
class ParseJob:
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

    def __post_init__(self) -> None:
        require_choice("--format", self.format, ("conllu", "conllx"))
        batches.check_options(self.decoder, self.top_heads, self.roots)

    @property
    def identity(self) -> Identity:
        options = {field.name: getattr(self, field.name) for field in fields(self) if field.name != "model"}
        options["user_dict"] = self.user_dict.sha256 if self.user_dict else None
        return Identity("parse", self.model.sha256, options)

    @property
    def suffix(self) -> str:
        return f".{self.format}"

    @cached_property
    def chunk_size(self) -> int:
        return batches.ENCODER_BATCH_SIZE if _has_encoder(self.model.content) else batches.BATCH_SIZE

    @property
    def most_workers(self) -> int | None:
        return torch_workers(_ENCODER_BYTES) if _has_encoder(self.model.content) else None

    def size_of(self, value: Sentence) -> int:
        return size_of(value)

    def read(self, source: Source) -> Iterator[Record[Sentence] | Reject]:
        return input_records(
            source.path,
            self.input,
            encoding=self.encoding,
            text_field=self.text_field,
            id_field=self.id_field,
            label=source.label,
            lenient=source.lenient,
        )

    def load(self) -> Callable[[list[Sentence]], Outcome]:
        from proppr_parse.parser.loading import parser_of
        from proppr_parse.parser.model import model_from_bytes

        parser = parser_of(model_from_bytes(self.model.content, self.model.path), self.model.path)
        if self.user_dict:
            with self.user_dict.on_disk() as path:
                parser = parser.with_user_words(path)
        return partial(self._parse_each, parser)

    def report(self, tally: Tally) -> None:
        notices.report(tally)

    def _parse_each(self, parser: Parser, posts: list[Sentence]) -> Outcome:
        places = {(post.file, post.line) for post in posts}  # an error elsewhere is a fault of the rules
        work = partial(self._parse, parser)
        return isolating_faults(work, posts, lambda error: (error.file, error.line) in places)

    def _parse(self, parser: Parser, posts: list[Sentence]) -> Outcome:
        parsed, tally = parser.parse_batch(
            posts, decoder=self.decoder, top_heads=self.top_heads, split=self.split, roots=self.roots
        )
        written = Sentence.to_conllu if self.format == "conllu" else Sentence.to_conllx
        return Outcome(["".join(map(written, trees)) for trees in parsed], tally)


def _has_encoder(model: bytes) -> bool:
    try:
        with zipfile.ZipFile(io.BytesIO(model)) as archive:
            return any(name.startswith("scorer/") for name in archive.namelist())
    except (zipfile.BadZipFile, NotImplementedError, ValueError):
        return False  # loading says what is wrong
