"""Extraction as a job. Only `load_rows` brings in Numba."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Any

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import torch_workers
from proppr_parse.batch.rows import RowJob, RowMaker
from proppr_parse.corpus.outputs import Row, with_fields
from proppr_parse.opinions.aspects import AspectList
from proppr_parse.opinions.model_file import encoder_bytes
from proppr_parse.opinions.opinion import Opinion
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.opinions.extractor import Extractor

log = logging.getLogger(__name__)

_WORDS = ("product", "aspect", "aspect_group", "opinion", "polarity", "confidence", "quoted")
_PLACES = ("aspect_start", "aspect_end", "opinion_start", "opinion_end")
_POSTS, _WITH_OPINIONS, _OPINIONS = "opinion_posts", "with_opinions", "opinions"


@dataclass(frozen=True, kw_only=True)
class ExtractJob(RowJob):
    """The fields are the options of `proppr-parse opinions extract`. `aspects` has a row for each group."""

    parser: CarriedFile | None = None
    aspects: tuple[tuple[str, ...], ...] = ()
    only_listed: bool = False
    sentiment: CarriedFile | None = None
    threshold: float | None = None
    all_posts: bool = False

    command = "opinions extract"

    @property
    def columns(self) -> Sequence[str]:
        return ("sent_id", "text", *_WORDS, *_PLACES, "model")

    @property
    def chunk_size(self) -> int:
        return 16_000

    @property
    def most_workers(self) -> int | None:
        heavy = encoder_bytes(self.model.content) + len(self.sentiment.content if self.sentiment else b"")
        return torch_workers(heavy) if heavy else None

    def load_sentiment(self, model: CarriedFile) -> Any:
        """The GCN lies above this package, so the job that can load one is `sentiment.job.OpinionsJob`."""
        raise NotImplementedError

    def load_rows(self) -> RowMaker:
        from proppr_parse.opinions.extractor import extractor_of

        parser = (self.parser.content, self.parser.path) if self.parser else None
        extractor = extractor_of(self.model.content, self.model.path, parser).using(
            aspects=AspectList({group[0]: group for group in self.aspects}) if self.aspects else None,
            only_listed=self.only_listed,
            sentiment=self.load_sentiment(self.sentiment) if self.sentiment else None,
            threshold=self.threshold,
        )
        return partial(self._rows, extractor)

    def report(self, tally: Tally) -> None:
        counts = (f"{tally.counts[name]:,}" for name in (_OPINIONS, _WITH_OPINIONS, _POSTS))
        log.info("Opinions found: %s. Posts with any: %s of %s.", *counts)

    def _rows(self, extractor: Extractor, posts: list[Sentence], tally: Tally) -> list[list[Row]]:
        from proppr_parse.opinions.extractor import raw_post

        raw = [raw_post(post, 0) for post in posts]
        found, rows = extractor.extract(raw), []
        tally.note(_POSTS, len(posts))
        tally.note(_WITH_OPINIONS, sum(map(bool, found)))
        tally.note(_OPINIONS, sum(map(len, found)))
        for post, plain, opinions in zip(posts, raw, found, strict=True):
            about = {"sent_id": post.id, "text": plain.text}
            # The user's own `text` column stays where it is, and is not given twice.
            kept = {name: value for name, value in about.items() if post.fields.get(name) != value}
            parts = self._parts(opinions)
            rows.append(
                [with_fields(post.fields, kept | part | {"model": extractor.signature}) for part in parts]
            )
        return rows

    def _parts(self, opinions: list[Opinion]) -> list[Row]:
        if not self.is_table:
            return [{"opinions": [each.as_json() for each in opinions]}]
        return [_table_cells(each) for each in opinions] or [
            dict.fromkeys((*_WORDS, *_PLACES))
        ] * self.all_posts


def _table_cells(opinion: Opinion) -> Row:
    places = (*(opinion.aspect_span or ()), *(opinion.opinion_span or ()))
    return {name: getattr(opinion, name) for name in _WORDS} | dict(zip(_PLACES, places, strict=True))
