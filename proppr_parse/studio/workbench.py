"""The studio's work on a parser: its trees, and the runs that were trained from them."""

from __future__ import annotations

import logging
import time
from collections.abc import Collection, Sequence
from dataclasses import asdict, dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

from proppr_parse.measure.comparison import compare_marks, mark
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import check_rules
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.settings import Settings
from proppr_parse.parser.training import Progress, Watcher, fit_model
from proppr_parse.parser.training_data import Treebank, choose_treebank
from proppr_parse.studio.bench import Bench
from proppr_parse.studio.dev_texts import DevTexts
from proppr_parse.studio.history import RunDetails, RunSummary, digest
from proppr_parse.studio.own_trees import OwnTrees
from proppr_parse.studio.post_queue import PostQueue
from proppr_parse.studio.rule_files import RuleFiles
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath
from proppr_parse.support.folds import HELD_OUT_EVERY, hold_out
from proppr_parse.text.kinds import KINDS
from proppr_parse.trees.scoring import is_labelled
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

IN_DEV = "this sentence is in the dev set, so learning from it would inflate the score"
_GROUPS_SHOWN = 8


@dataclass(frozen=True)
class Run:
    """A trained parser and its dev parses. `earlier` has the run before's heads, if it had the same dev."""

    number: int
    parser: Parser
    gold: list[Sentence]
    predicted: list[Sentence]
    earlier: list[list[int | None]] | None
    trees: int
    seconds: float

    @property
    def uas(self) -> float:
        return mark(self.gold, self.predicted).uas

    @cached_property
    def has_labels(self) -> bool:
        return is_labelled(self.predicted)

    @cached_property
    def dev_texts(self) -> DevTexts:
        return DevTexts(self.gold)


class Workbench(Bench[Run]):
    def __init__(
        self,
        rules: FilePath,
        treebank: FilePath,
        train: Sequence[FilePath] = (),
        dev: FilePath | None = None,
        *,
        config: FilePath | None = None,
        encoding: str | None = None,
        jobs: int | None = None,
        posts: FilePath | None = None,
        text_field: str | None = None,
        history: FilePath | None = None,
    ) -> None:
        super().__init__(RuleFiles(rules, config, encoding), history, Path(treebank).parent)
        self.own_trees = OwnTrees(treebank, encoding, self.folder / "removed-trees.conllu")
        self.queue = None if posts is None else PostQueue(posts, encoding, text_field)
        self._train, self._dev, self._encoding, self._jobs = train, dev, encoding, jobs
        if any(self._is_own(path) for path in (*train, dev) if path is not None):
            cause = "your own trees are learned from anyway, so do not give this file to --train or --dev too"
            raise InputError(cause, treebank)
        self._read: dict[tuple[str, str], Treebank] = {}
        self._treebank(self.rules.settings())

    @property
    def scores(self) -> list[float]:
        """The UAS of each run."""
        return [run.scores["UAS"] for run in self.history.runs if "UAS" in run.scores]

    def keep_tree(self, tree: Sentence, seen: Collection[str] | None = None) -> list[str]:
        if self.latest().dev_texts.overlaps(tree):
            raise InputError(IN_DEV)
        return self.own_trees.add(tree, seen)

    def parses_of(self, number: int, gold: list[Sentence]) -> list[Sentence] | None:
        """A run's dev parses, if it was scored on these trees."""
        if self.history.summary(number).dev != _digest(gold):
            return None
        try:
            return [
                Sentence(
                    [
                        Token(t.form, head=head, deprel=label)
                        for t, (head, label) in zip(tree.tokens, arcs, strict=True)
                    ]
                )
                for tree, arcs in zip(gold, self.history.details(number).answers, strict=True)
            ]
        except (InputError, TypeError, ValueError):
            log.warning("The dev parses of run %d cannot be read, so it is not compared with others", number)
            return None

    def model_file(self) -> bytes:
        return self.latest().parser.model.content

    def about(self, run: Run | None) -> dict[str, Any]:
        own = {"name": self.own_trees.path.name, "trees": self.own_trees.count}
        about = {
            "kind": "parser",
            "unit": "trees",
            "treebank": own,
            "posts": self.queue and Path(self.queue.path).name,
        }
        if run is None:
            return about
        sizes = {"trees": run.trees, "devTrees": len(run.gold), "scoredOn": len(run.gold)}
        has = {"hasDraft": run.parser.passes.defines(p.DRAFT), "hasLabels": run.has_labels}
        return about | {"run": {"scores": self.scores, **sizes, **has}}

    def compare(self, first: int, second: int) -> dict[str, Any] | None:
        gold = self._treebank(self.rules.settings()).dev
        one, other = self.parses_of(first, gold), self.parses_of(second, gold)
        if one is None or other is None:
            return None
        found = compare_marks(gold, mark(gold, one), mark(gold, other))
        groups = [each for each in found.by_label or found.by_tags if each.fixed or each.broken]
        return {
            "intervals": {"UAS": found.interval, "LAS": found.las_interval},
            "groupedBy": "Gold label" if found.by_label else "Gold tags",
            "groups": [asdict(group) for group in groups[:_GROUPS_SHOWN]],
        }

    def _is_own(self, path: FilePath) -> bool:
        return Path(path).resolve() == self.own_trees.path.resolve()

    def _treebank(self, settings: Settings) -> Treebank:
        """The given trees, read once. Without dev trees every tenth is set aside, so all runs share them."""
        key = settings.treebank, settings.tags
        if key not in self._read:
            train, dev = choose_treebank(self._train, self._dev, settings, self._encoding)
            if any(self._is_own(file) for file in {tree.file for tree in (*train, *dev)} if file):
                raise InputError(
                    "this is a data set's file; give --treebank one of your own", self.own_trees.path
                )
            if not dev and len(train) < HELD_OUT_EVERY:
                raise InputError(f"{len(train)} trees are too few to set some aside for scoring; give --dev")
            if not dev:
                train, dev = hold_out(train)
            self._read[key] = Treebank(train, dev)
        return self._read[key]

    def _own_training_trees(self, settings: Settings, dev: list[Sentence]) -> list[Sentence]:
        if not self.own_trees.saved():
            return []
        # Read again as `train` reads it, which minds the kind of tag.
        own = choose_treebank([self.own_trees.path], None, settings, self._encoding).train
        dev_texts = DevTexts(dev)
        kept = [tree for tree in own if not dev_texts.overlaps(tree)]
        if len(kept) < len(own):
            log.warning("Your trees that are in the dev set are not learned from: %d", len(own) - len(kept))
        return kept

    def _train_run(self, watcher: Watcher) -> Run:
        started = time.perf_counter()
        program, settings = self.rules.program(), self.rules.settings()
        lexicons = self.rules.lexicons(program, settings)
        check_rules(program, lexicons.relations)
        self.checked_files = program.sources
        train, dev = self._treebank(settings)
        own = self._own_training_trees(settings, dev)
        parser = Parser(
            fit_model(program, settings, Treebank(train + own, dev), lexicons, self._jobs, watcher)
        )
        self.rules.hidden_kinds = KINDS - parser.analyzer.parsed_kinds
        watcher(Progress("parsing the dev trees", 0, 0))
        predicted = parser.parse(dev, jobs=self._jobs)
        watcher(Progress("scoring", 0, 0))

        marks, trees, seconds = mark(dev, predicted), len(train) + len(own), time.perf_counter() - started
        scores = {"UAS": marks.uas} | (
            {"LAS": marks.las} if marks.las is not None and is_labelled(predicted) else {}
        )
        answers = [[(token.head, token.deprel) for token in tree.tokens] for tree in predicted]
        summary = RunSummary(scores, trees, _digest(dev), _digest(own), round(seconds, 2))
        number = self._record(summary, RunDetails(dict(program.sources), settings.flat(), answers))
        before = self.history.before(number)
        earlier = self.parses_of(before.number, dev) if before else None
        return Run(
            number,
            parser,
            dev,
            predicted,
            [tree.heads for tree in earlier] if earlier else None,
            trees,
            seconds,
        )


def _digest(trees: list[Sentence]) -> str:
    return digest([[(t.form, t.tag, t.head, t.deprel) for t in tree.tokens] for tree in trees])
