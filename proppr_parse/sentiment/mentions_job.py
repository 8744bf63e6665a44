"""`sentiment predict --aspects` as a job: a row for each occurrence of a listed aspect."""

from __future__ import annotations

import logging
from collections.abc import Sequence
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import torch_workers
from proppr_parse.batch.rows import RowJob, RowMaker
from proppr_parse.corpus.outputs import Row, with_fields
from proppr_parse.opinions.aspects import AspectList
from proppr_parse.sentiment.examples import make_examples
from proppr_parse.sentiment.foreign import FOREIGN, count_foreign, report_foreign
from proppr_parse.sentiment.job import PredictJob, answer_fields, load_carried
from proppr_parse.sentiment.readers import mentions
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.surface import rebuild_text

if TYPE_CHECKING:
    from proppr_parse.sentiment.classifier import Classifier
    from proppr_parse.sentiment.trees import TreeSource

log = logging.getLogger(__name__)

_POSTS, _UNMENTIONED = "searched_posts", "posts_without_aspect"


@dataclass(frozen=True, kw_only=True)
class MentionsJob(RowJob):
    """`aspects` has a row for each group of synonyms."""

    aspects: tuple[tuple[str, ...], ...]
    trees: CarriedFile | None = None

    command = "sentiment predict"

    @property
    def chunk_size(self) -> int:
        return PredictJob.chunk_size

    @property
    def columns(self) -> Sequence[str]:
        return ("sent_id", "text", "aspect", "aspect_group", "start", "end", *PredictJob.columns)

    @property
    def most_workers(self) -> int:
        return torch_workers(len(self.model.content))

    def load_rows(self) -> RowMaker:
        aspects = AspectList({group[0]: group for group in self.aspects})
        return partial(self._rows, aspects, *load_carried(self.model, self.trees))

    def report(self, tally: Tally) -> None:
        report_foreign(tally.counts[FOREIGN])
        if without := tally.counts[_UNMENTIONED]:
            log.info("Posts with none of the aspects, and so no row: %d of %d", without, tally.counts[_POSTS])

    def _rows(
        self,
        aspects: AspectList,
        classifier: Classifier,
        source: TreeSource,
        posts: list[Sentence],
        tally: Tally,
    ) -> list[list[Row]]:
        found = [mentions(post.text or rebuild_text(post), aspects, post.file, post.line) for post in posts]
        tally.note(_POSTS, len(posts))
        tally.note(_UNMENTIONED, found.count([]))
        items = [item for own in found for item in own]
        tally.note(FOREIGN, count_foreign(classifier.parser, items))
        predictions = iter(classifier.classify(make_examples(items, source, classifier.settings)))
        rows: list[list[Row]] = [[] for _ in posts]
        for post, own, own_rows in zip(posts, found, rows, strict=True):
            for item in own:
                about = {"sent_id": post.id, "text": item.text}
                row: Row = {name: value for name, value in about.items() if post.fields.get(name) != value}
                row |= {"aspect": item.aspect, "aspect_group": aspects.name_of(item.aspect)}
                row |= {"start": item.start, "end": item.end} | answer_fields(
                    next(predictions), self.is_table
                )
                own_rows.append(with_fields(post.fields, row))
        return rows
