"""`sentiment predict` as a job. Only `load` brings in PyTorch."""

from __future__ import annotations

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import Identity, Outcome, isolating_faults, torch_workers
from proppr_parse.batch.sources import Source
from proppr_parse.corpus.json_lines import json_object
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.sentiment.examples import CHANGES, count_changes, make_examples
from proppr_parse.sentiment.extra import require_extra
from proppr_parse.sentiment.items import Item, item_from
from proppr_parse.sentiment.readers import usual_names
from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally

if TYPE_CHECKING:
    from proppr_parse.sentiment.classifier import Classifier
    from proppr_parse.sentiment.inference import Prediction
    from proppr_parse.sentiment.trees import TreeSource

log = logging.getLogger(__name__)

_JSON_TOKEN = re.compile(r'(?P<text>"(?:[^"\\]++|\\.)*+")(?P<colon>\s*:)?|[{}]')


class Question(NamedTuple):
    item: Item
    line: str


@dataclass(frozen=True)
class PredictJob:
    model: CarriedFile
    trees: CarriedFile | None = None
    encoding: str | None = None

    suffix = ".jsonl"
    chunk_size = 6000  # characters

    @property
    def identity(self) -> Identity:
        options = {"trees": self.trees.sha256 if self.trees else None, "encoding": self.encoding}
        return Identity("sentiment predict", self.model.sha256, options)

    @property
    def most_workers(self) -> int:
        return torch_workers(len(self.model.content))

    def size_of(self, value: Question) -> int:
        return len(value.line)

    def read(self, source: Source) -> Iterator[Record[Question] | Reject]:
        for record in source.lines(self.encoding):
            if isinstance(record, Reject):
                yield record
                continue
            place = record.file, record.line
            try:
                item = item_from(usual_names(json_object(record.value, *place)) | {"polarity": None}, *place)
            except InputError as error:
                yield Reject(error, record.content)
            else:
                yield Record(Question(item, record.value), *place, record.content)

    def load(self) -> Callable[[list[Question]], Outcome]:
        require_extra()
        from proppr_parse.sentiment.classifier import read_classifier

        classifier = read_classifier(io.BytesIO(self.model.content), self.model.path)
        if self.trees is None:
            return partial(_answer, classifier, classifier.tree_source())
        with self.trees.on_disk() as path:
            return partial(_answer, classifier, classifier.tree_source(path))

    def report(self, tally: Tally) -> None:
        for change in CHANGES:
            if tally.counts[change]:
                log.warning("%s: %d", change, tally.counts[change])


def _answer(classifier: Classifier, source: TreeSource, questions: list[Question]) -> Outcome:
    def work(part: list[Question]) -> Outcome:
        items = [question.item for question in part]
        predictions = classifier.classify(make_examples(items, source, classifier.settings))
        counts = count_changes([prediction.example for prediction in predictions])
        return Outcome(list(map(_with_answer, part, predictions)), Tally(Counter(counts)))

    places = {(question.item.file, question.item.line) for question in questions}
    return isolating_faults(work, questions, lambda error: (error.file, error.line) in places)


def _with_answer(question: Question, prediction: Prediction) -> str:
    """The user's own fields stay as they are spelled, apart from those whose names the answer needs."""
    probabilities = {polarity: round(share, 6) for polarity, share in prediction.probabilities.items()}
    answer = {"polarity": prediction.polarity, "probabilities": probabilities}
    line = question.line
    names = _field_names(line)
    for name, place in reversed(names):
        if name in answer:
            prefix = "input_"
            while any(other == prefix + name for other, _ in names):
                prefix += "input_"
            line = f"{line[:place]}{prefix}{line[place:]}"
    return f"{line[:-1].rstrip()}, {json.dumps(answer)[1:]}\n"


def _field_names(line: str) -> list[tuple[str, int]]:
    """The names of a valid JSON object's own fields, and where each is spelled."""
    names, depth = [], 0
    for token in _JSON_TOKEN.finditer(line):
        depth += (token[0] == "{") - (token[0] == "}")
        if depth == 1 and token["colon"]:
            names.append((json.loads(token["text"], strict=False), token.start() + 1))
    return names
