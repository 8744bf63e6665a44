"""The base of jobs that turn posts into rows."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from dataclasses import asdict, dataclass, field, fields
from functools import partial
from typing import Any, ClassVar

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import Identity, Outcome
from proppr_parse.batch.parsing import PostJob, by_post
from proppr_parse.corpus.outputs import ROW_FORMATS, Row, json_lines
from proppr_parse.corpus.posts import Reading
from proppr_parse.support.checks import require_choice
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence

RowMaker = Callable[[list[Sentence], Tally], list[list[Row]]]
"""Gives the rows of each post, and notes what it likes in the tally."""


@dataclass(frozen=True, kw_only=True)
class RowJob(PostJob):
    """A subclass names its `command`, adds its options as fields, and gives `load_rows`."""

    model: CarriedFile
    reading: Reading = field(default_factory=Reading)
    format: str = "jsonl"

    command: ClassVar[str]

    def __post_init__(self) -> None:
        require_choice("--format", self.format, ROW_FORMATS)

    @property
    def columns(self) -> Sequence[str]:
        """Those that a table has even with no rows."""
        return ()

    @property
    def is_table(self) -> bool:
        return self.format != "jsonl"

    @property
    def identity(self) -> Identity:
        options = {each.name: getattr(self, each.name) for each in fields(self)}
        del options["model"], options["reading"]
        options = {name: _as_option(value) for name, value in (asdict(self.reading) | options).items()}
        return Identity(self.command, self.model.sha256, options)

    def load_rows(self) -> RowMaker:
        """Called once in each worker. An `InputError` at a post's file and line rejects only that post."""
        raise NotImplementedError

    def load(self) -> Callable[[list[Sentence]], Outcome]:
        rows_of = self.load_rows()

        def work(posts: list[Sentence]) -> Outcome:
            tally = Tally()
            return Outcome(list(map(json_lines, rows_of(posts, tally))), tally)

        return partial(by_post, work)


def _as_option(value: Any) -> Any:
    """As the manifest's JSON gives it back."""
    if isinstance(value, CarriedFile):
        return value.sha256
    if isinstance(value, tuple | list):
        return list(map(_as_option, value))
    return value if isinstance(value, str | int | float | None) else repr(value)
