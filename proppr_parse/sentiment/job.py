"""`sentiment predict` as a job. Only `load` brings in PyTorch."""

from __future__ import annotations

import io
import json
import logging
import re
from collections import Counter
from collections.abc import Callable, Iterator
from contextlib import nullcontext, suppress
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, NamedTuple

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import Identity, Outcome, isolating_faults, torch_workers
from proppr_parse.corpus.json_lines import json_object
from proppr_parse.corpus.outputs import json_lines, with_fields
from proppr_parse.corpus.posts import Reading
from proppr_parse.corpus.records import Record, Reject, Row, json_text
from proppr_parse.corpus.sources import Source
from proppr_parse.sentiment import require_extra
from proppr_parse.sentiment.examples import CHANGES, count_changes, make_examples
from proppr_parse.sentiment.foreign import FOREIGN, count_foreign, report_foreign
from proppr_parse.sentiment.items import POLARITIES, Item
from proppr_parse.sentiment.readers import item_of, item_records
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
    input: str | None = None
    format: str = "jsonl"

    chunk_size = 6000  # characters
    columns = ("polarity", *(f"probability_{polarity}" for polarity in POLARITIES))

    @property
    def suffix(self) -> str:
        return f".{self.format}"

    @property
    def reading(self) -> Reading:
        return Reading(self.input, self.encoding)

    @property
    def identity(self) -> Identity:
        options = {"trees": self.trees.sha256 if self.trees else None, "encoding": self.encoding}
        # None where not given, as in a manifest from before these options.
        options |= {"input": self.input, "format": None if self.format == "jsonl" else self.format}
        return Identity("sentiment predict", self.model.sha256, options)

    @property
    def most_workers(self) -> int:
        return torch_workers(len(self.model.content))

    def size_of(self, value: Question) -> int:
        return len(value.line)

    def read(self, source: Source) -> Iterator[Record[Question] | Reject]:
        for record in item_records(source.path, self.input, self.encoding, source.lenient):
            if isinstance(record, Reject):
                yield record
                continue
            try:
                item = item_of(record, labelled=False)
            except InputError as error:
                yield Reject(error, record.content)
            else:
                question = Question(item, _as_json(record))
                yield Record(question, record.file, record.line, record.content)

    def load(self) -> Callable[[list[Question]], Outcome]:
        return partial(_answer, self.format, *load_carried(self.model, self.trees))

    def report(self, tally: Tally) -> None:
        report_foreign(tally.counts[FOREIGN])
        for change in CHANGES:
            if tally.counts[change]:
                log.warning("%s: %d", change, tally.counts[change])


def load_carried(model: CarriedFile, trees: CarriedFile | None) -> tuple[Classifier, TreeSource]:
    require_extra()
    from proppr_parse.sentiment.classifier import read_classifier

    classifier = read_classifier(io.BytesIO(model.content), model.path)
    with nullcontext() if trees is None else trees.on_disk() as path:
        return classifier, classifier.tree_source(path)


def answer_fields(prediction: Prediction, for_table: bool) -> Row:
    shares = {polarity: round(share, 6) for polarity, share in prediction.probabilities.items()}
    flat = {f"probability_{polarity}": share for polarity, share in shares.items()}
    return {"polarity": prediction.polarity, **(flat if for_table else {"probabilities": shares})}


def _as_json(record: Record[Row]) -> str:
    """A line of JSON Lines stays as it is spelled."""
    line = record.content.lstrip("\ufeff").strip()
    with suppress(InputError):
        if json_object(line, record.file, record.line, typed=True) == record.value:
            return line
    return json_text(record.value)


def _answer(format: str, classifier: Classifier, source: TreeSource, questions: list[Question]) -> Outcome:
    def work(part: list[Question]) -> Outcome:
        items = [question.item for question in part]
        predictions = classifier.classify(make_examples(items, source, classifier.settings))
        counts = count_changes([prediction.example for prediction in predictions])
        counts[FOREIGN] = count_foreign(classifier.parser, items)
        return Outcome(
            list(map(_with_answer if format == "jsonl" else _as_table_row, part, predictions)),
            Tally(Counter(counts)),
        )

    places = {(question.item.file, question.item.line) for question in questions}
    return isolating_faults(work, questions, lambda error: (error.file, error.line) in places)


def _as_table_row(question: Question, prediction: Prediction) -> str:
    fields = json_object(question.line, "", 0, typed=True)
    return json_lines([with_fields(fields, answer_fields(prediction, for_table=True))])


def _with_answer(question: Question, prediction: Prediction) -> str:
    """The user's own fields stay as they are spelled, apart from those whose names the answer needs."""
    answer, line = answer_fields(prediction, for_table=False), question.line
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
