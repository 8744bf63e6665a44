"""What the studio works on: rules, trees, and the runs that were trained from them."""

from __future__ import annotations

import threading
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from proppr_parse.parser.checking import check_rules
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.settings import Settings
from proppr_parse.parser.training import Progress, Watcher, fit_model
from proppr_parse.parser.training_data import HELD_OUT_EVERY, Treebank, choose_treebank, hold_out
from proppr_parse.studio.own_trees import OwnTrees
from proppr_parse.studio.rule_files import RuleFiles
from proppr_parse.studio.training_thread import Training
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath
from proppr_parse.trees.sentence import Sentence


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
        pairs = zip(self.gold, self.predicted, strict=True)
        right = [a == b for gold, guess in pairs for a, b in zip(gold.heads, guess.heads, strict=True)]
        return 100 * sum(right) / len(right)


class Workbench:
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
    ) -> None:
        self.rules, self.own_trees = RuleFiles(rules, config, encoding), OwnTrees(treebank, encoding)
        self.run: Run | None = None
        self.scores: list[float] = []
        self.training: Training | None = None
        self._train, self._dev, self._encoding, self._jobs = train, dev, encoding, jobs
        self._lock = threading.Lock()
        if any(self._is_own(path) for path in (*train, dev) if path is not None):
            cause = "your own trees are learned from anyway, so do not give this file to --train or --dev too"
            raise InputError(cause, treebank)
        self._read: dict[tuple[str, str], Treebank] = {}
        self._treebank(self.rules.settings())

    def retrain(self) -> Training:
        """Start a run on the files as they are on disk, in place of any run under way."""
        with self._lock:
            self.training = Training(self._train_run, self.training)
            return self.training

    def latest(self) -> Run:
        if self.run is None:
            raise InputError("no run has finished yet")
        return self.run

    def keep_tree(self, tree: Sentence) -> list[str]:
        words = [token.form for token in tree.tokens]
        if any(words == [token.form for token in gold.tokens] for gold in self.latest().gold):
            raise InputError("this sentence is in the dev set, so learning from it would inflate the score")
        with self._lock:
            return self.own_trees.add(tree)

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

    def _train_run(self, watcher: Watcher) -> None:
        started = time.perf_counter()
        program, settings = self.rules.program(), self.rules.settings()
        lexicons = self.rules.lexicons(program, settings)
        check_rules(program, lexicons.relations)
        train, dev = self._treebank(settings)
        own = self.own_trees.read()
        self.own_trees.count = len(own)
        if own:  # read again as `train` reads it, which minds the kind of tag
            train = train + choose_treebank([self.own_trees.path], None, settings, self._encoding).train
        parser = Parser(fit_model(program, settings, Treebank(train, dev), lexicons, self._jobs, watcher))
        watcher(Progress("parsing the dev trees", 0, 0))
        predicted = parser.parse(dev, jobs=self._jobs)
        earlier = [tree.heads for tree in self.run.predicted] if self.run and self.run.gold is dev else None
        run = Run(
            len(self.scores) + 1, parser, dev, predicted, earlier, len(train), time.perf_counter() - started
        )
        self.scores.append(run.uas)
        self.run = run
