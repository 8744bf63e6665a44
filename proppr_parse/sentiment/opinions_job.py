"""Opinion extraction as a job whose polarities come from the GCN."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.opinions.job import ExtractJob
from proppr_parse.sentiment.job import load_carried

if TYPE_CHECKING:
    from proppr_parse.sentiment.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class OpinionsJob(ExtractJob):
    def load_sentiment(self, model: CarriedFile) -> Classifier:
        return load_carried(model, None)[0]
