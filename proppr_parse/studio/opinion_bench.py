"""The studio's work on opinion rules: labelled posts, and the runs that were trained from them."""

from __future__ import annotations

import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from proppr_parse.logic.syntax import Program
from proppr_parse.logic.warnings import RuleWarning
from proppr_parse.opinions import predicates
from proppr_parse.opinions.extractor import Extractor
from proppr_parse.opinions.labelled import data_set_named
from proppr_parse.opinions.opinion import POLARITIES, LabelledPost, Opinion
from proppr_parse.opinions.scoring import mistakes, score
from proppr_parse.opinions.training import dev_opinions, load_data, train_rules
from proppr_parse.opinions.training_data import TrainingData
from proppr_parse.parser.lexicons import lexicon_files, lexicon_relations
from proppr_parse.parser.training import Progress, Watcher
from proppr_parse.studio.bench import Bench
from proppr_parse.studio.history import RunDetails, RunSummary, digest
from proppr_parse.studio.predicate_help import described
from proppr_parse.studio.rule_files import RuleFiles
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath


class OpinionRuleFiles(RuleFiles):
    def flat_settings(self) -> dict[str, Any]:
        return {}

    def built_ins(self) -> list[dict[str, str]]:
        return described(predicates.BUILT_IN, "opinions")

    def warnings_of(self, program: Program) -> list[RuleWarning]:
        predicates.check_rules(
            program, lexicon_relations(lexicon_files(program, self.main, ()), self._encoding)
        )
        return list(predicates.opinion_warnings(program))


@dataclass(frozen=True)
class OpinionRun:
    """`found` has the opinions that were found in each of the dev posts."""

    number: int
    extractor: Extractor
    gold: list[LabelledPost]
    found: list[list[Opinion]]


class OpinionBench(Bench[OpinionRun]):
    def __init__(
        self,
        rules: FilePath,
        train: Sequence[FilePath] = (),
        dev: FilePath | None = None,
        *,
        parser: FilePath | None = None,
        encoder: str | None = None,
        encoding: str | None = None,
        history: FilePath | None = None,
    ) -> None:
        super().__init__(OpinionRuleFiles(rules, None, encoding), history, Path())
        self._train, self._dev = train, [] if dev is None else [dev]
        self._parser, self._encoder, self._encoding = parser, encoder, encoding
        self._data: TrainingData | None = None
        for source in (*self._train, *self._dev):
            data_set_named(source)  # a mistyped name is refused before the page opens

    def found_by(self, number: int) -> list[list[Opinion]] | None:
        """What a run found in the dev posts, if those were the same as now."""
        gold = self.run.gold if self.run else []
        if self.history.summary(number).dev != _digest(gold):
            return None
        try:
            return [
                [Opinion.at(post.text, (a, b), (c, d), polarity) for (a, b), (c, d), polarity in found]
                for post, found in zip(gold, self.history.details(number).answers, strict=True)
            ]
        except (InputError, TypeError, ValueError):
            return None

    def model_file(self) -> bytes:
        return self.latest().extractor.model.content

    def about(self, run: OpinionRun | None) -> dict[str, Any]:
        return {"kind": "opinions", "unit": "posts", "run": run and {"scoredOn": len(run.gold)}}

    def compare(self, first: int, second: int) -> dict[str, Any] | None:
        one, other = self.found_by(first), self.found_by(second)
        if one is None or other is None:
            return None
        counts: Counter[tuple[str, str]] = Counter()
        for post, before, after in zip(self.latest().gold, one, other, strict=True):
            old, new = (set(mistakes(post, found).missed) for found in (before, after))
            for name, opinions in (("arcs", post.opinions), ("fixed", old - new), ("broken", new - old)):
                counts.update((opinion.polarity, name) for opinion in opinions)
        groups = [
            {"name": polarity} | {name: counts[polarity, name] for name in ("arcs", "fixed", "broken")}
            for polarity in POLARITIES
        ]
        return {"intervals": {}, "groupedBy": "Gold polarity", "groups": groups}

    def _train_run(self, watcher: Watcher) -> OpinionRun:
        started = time.perf_counter()
        program = self.rules.program()
        self.rules.warnings_of(program)
        self.checked_files = program.sources
        if self._data is None:  # no rule changes the tags and trees of the posts
            self._data = load_data(
                self._train,
                self._dev,
                parser=self._parser,
                encoder=self._encoder,
                encoding=self._encoding,
                watcher=watcher,
            )
        if not self._data.dev:
            raise InputError("there are no posts to score the runs on; give --dev")
        extractor = train_rules(self.rules.main, self._data, encoding=self._encoding, watcher=watcher)
        gold, found = map(list, zip(*dev_opinions(extractor, self._data), strict=True))
        watcher(Progress("scoring", 0, 0))

        scores = score(gold, found)
        named = {"F1": scores.f1, "P": scores.precision, "R": scores.recall}
        seconds = round(time.perf_counter() - started, 2)
        summary = RunSummary(named, self._data.about["posts"], _digest(gold), "", seconds)
        answers = [[(each.aspect_span, each.opinion_span, each.polarity) for each in own] for own in found]
        number = self._record(summary, RunDetails(dict(extractor.model.sources), {}, answers))
        return OpinionRun(number, extractor, gold, found)


def _digest(posts: list[LabelledPost]) -> str:
    return digest([(post.text, [opinion.as_json() for opinion in post.opinions]) for post in posts])
