"""A rule file with all that it needs to be trained, for measurements that train it many times."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass

import numpy as np

from proppr_parse.engine.facts import Facts
from proppr_parse.logic.syntax import Program
from proppr_parse.measure.comparison import Marks, mark
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.settings import Settings
from proppr_parse.parser.training import Watcher, fit_model, load_for_training
from proppr_parse.parser.training_data import Treebank
from proppr_parse.support.files import FilePath
from proppr_parse.trees.sentence import Sentence


@dataclass(frozen=True)
class Experiment:
    program: Program
    settings: Settings
    lexicons: Facts
    jobs: int | None = None

    @classmethod
    def load(
        cls,
        rules: FilePath,
        config: FilePath | None = None,
        flags: Mapping[str, object] | None = None,
        encoding: str | None = None,
        jobs: int | None = None,
    ) -> Experiment:
        """Read and check the rules and their settings, as training does."""
        return cls(*load_for_training(rules, config, flags, encoding), jobs)

    def run(
        self, treebank: Treebank, gold: Sequence[Sentence], title: str, watcher: Watcher | None = None
    ) -> np.ndarray:
        """Which heads of `gold` come out right."""
        return self.marks(treebank, gold, title, watcher).heads

    def marks(
        self, treebank: Treebank, gold: Sequence[Sentence], title: str, watcher: Watcher | None = None
    ) -> Marks:
        """Train, and mark the parses of `gold`. `title` names the run to the watcher."""
        titled = watcher and (lambda step: watcher(step._replace(task=f"{title}: {step.task}")))
        model = fit_model(self.program, self.settings, treebank, self.lexicons, self.jobs, titled)
        return mark(gold, Parser(model).stream(gold, jobs=self.jobs))
