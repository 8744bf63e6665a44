"""A search as a job. Only `load` brings in Numba, so the process that reads and writes stays light."""

from __future__ import annotations

import json
import logging
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from proppr_parse.batch.job import Outcome, isolating_faults
from proppr_parse.batch.rows import RowJob
from proppr_parse.corpus.outputs import ROW_FORMATS, Row, json_lines, with_fields
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.corpus.sources import Source
from proppr_parse.corpus.written_trees import WrittenTree, written_trees
from proppr_parse.query import spelling
from proppr_parse.query.match import Match, printable
from proppr_parse.query.plan import Plan
from proppr_parse.support.checks import require_choice
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.query.posts import PostSearch

log = logging.getLogger(__name__)

FORMATS = ("text", *ROW_FORMATS)
MATCHES, MATCHING_POSTS = "matches", "matching_posts"

_CHUNK_OF_TREES = 2_000_000  # bytes of CoNLL-U


@dataclass(frozen=True, kw_only=True)
class QueryJob(RowJob):
    """With `count`, nothing is written, and `ranked_counts` reads the result from the tally."""

    plan: Plan
    format: str = "text"
    count: bool = False
    context: bool = False
    colour: bool = False

    command = "query"

    def __post_init__(self) -> None:
        require_choice("--format", self.format, FORMATS)

    @property
    def suffix(self) -> str:
        return ".txt" if self.count or self.format == "text" else super().suffix

    @property
    def columns(self) -> tuple[str, ...]:
        return ("sent_id", *self.plan.variables, *["context"] * self.context)

    def size_of(self, value: Sentence) -> int:
        if isinstance(value, WrittenTree):
            return len(value.content) * self.chunk_size // _CHUNK_OF_TREES
        return super().size_of(value)

    def read(self, source: Source) -> Iterator[Record[Sentence] | Reject]:
        return self.reading.records(source, written_trees)

    def load(self) -> Callable[[list[Sentence]], Outcome]:
        from proppr_parse.query.posts import PostSearch
        from proppr_parse.query.search import Search

        work = partial(self._search, PostSearch(Search(self.plan), self.load_parser))
        # The fault of a written tree may be on any of its lines.
        return lambda posts: isolating_faults(
            work, posts, lambda error: error.file in {p.file for p in posts}
        )

    def report(self, tally: Tally) -> None:
        super().report(tally)
        for notice in spelling.notices(self.plan.written_values, tally):
            log.warning("%s", notice)

    def _search(self, search: PostSearch, posts: list[Sentence]) -> Outcome:
        tally = Tally()
        found = search.find(posts, tally)
        tally.note(MATCHES, sum(map(len, found)))
        tally.note(MATCHING_POSTS, sum(map(bool, found)))
        if self.count:
            tally.counts.update(json.dumps([*match.values.values()]) for each in found for match in each)
            return Outcome([""] * len(posts), tally)
        pairs = zip(posts, found, strict=True)
        return Outcome([self._written(post, matches) if matches else "" for post, matches in pairs], tally)

    def _written(self, post: Sentence, matches: list[Match]) -> str:
        if self.format == "text":
            return "".join(f"{printable(each.sent_id)}\t{each.in_context(self.colour)}\n" for each in matches)
        rows = (each.row() | ({"context": each.in_context()} if self.context else {}) for each in matches)
        return json_lines((with_fields(post.fields, row) for row in rows) if post.fields else rows)


def ranked_counts(plan: Plan, tally: Tally) -> list[Row]:
    """Each distinct binding with its number of matches, commonest first, and then in the order of coming."""
    counted = ((json.loads(key), count) for key, count in tally.counts.most_common() if key[0] == "[")
    return [{"count": count, **dict(zip(plan.variables, values, strict=True))} for values, count in counted]
