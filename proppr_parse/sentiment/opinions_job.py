"""Opinion extraction as a job whose polarities come from the GCN."""

from __future__ import annotations

import io
from dataclasses import dataclass
from typing import TYPE_CHECKING

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.opinions.job import ExtractJob
from proppr_parse.sentiment.extra import require_extra

if TYPE_CHECKING:
    from proppr_parse.sentiment.classifier import Classifier


@dataclass(frozen=True, kw_only=True)
class OpinionsJob(ExtractJob):
    def load_sentiment(self, model: CarriedFile) -> Classifier:
        require_extra()
        from proppr_parse.sentiment.classifier import read_classifier

        return read_classifier(io.BytesIO(model.content), model.path)
