"""What the studio keeps for rules of any kind: their files, their training, their runs and unsaved work."""

from __future__ import annotations

import os
import threading
from abc import ABC, abstractmethod
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Generic, Protocol, TypeVar

from proppr_parse.parser.training import Watcher
from proppr_parse.studio.history import History, RunDetails, RunSummary
from proppr_parse.studio.rule_files import RuleFiles
from proppr_parse.studio.training_thread import Training
from proppr_parse.studio.unsaved_work import UnsavedWork
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath


class NumberedRun(Protocol):
    @property
    def number(self) -> int: ...


AnyRun = TypeVar("AnyRun", bound=NumberedRun)


class Bench(ABC, Generic[AnyRun]):
    """`checked_files` has the rule text of the latest training, once that has passed `check`."""

    def __init__(self, rules: RuleFiles, folder: FilePath | None, own_folder: Path) -> None:
        self.rules = rules
        self.folder = _usual_folder(rules, own_folder) if folder is None else Path(folder)
        if self.folder.exists() and not self.folder.is_dir():
            raise InputError("the history needs a folder, and this is a file; give --history", self.folder)
        self.history, self.unsaved = History(self.folder), UnsavedWork(self.folder / "unsaved.json")
        self.run: AnyRun | None = None
        self.training: Training | None = None
        self.checked_files: Mapping[str, str] | None = None
        self.repeated_run = False
        self._lock = threading.Lock()

    def retrain(self) -> Training:
        """Start a run on the files as they are on disk, in place of any run under way."""

        def train(watcher: Watcher) -> None:
            self.checked_files = None
            self.run = self._train_run(watcher)

        with self._lock:
            self.training = Training(train, self.training)
            return self.training

    def latest(self) -> AnyRun:
        if self.run is None:
            raise InputError("no run has finished yet")
        return self.run

    def _record(self, summary: RunSummary, details: RunDetails) -> int:
        known = len(self.history.runs)
        number = self.history.add(summary, details).number
        self.repeated_run = len(self.history.runs) == known
        return number

    @abstractmethod
    def _train_run(self, watcher: Watcher) -> AnyRun: ...

    @abstractmethod
    def model_file(self) -> bytes: ...

    @abstractmethod
    def about(self, run: AnyRun | None) -> dict[str, Any]:
        """What the page must know of this kind of rules, and of such a run."""

    @abstractmethod
    def compare(self, first: int, second: int) -> dict[str, Any] | None:
        """The dev items that the second run fixed and broke. None unless both had today's dev set."""


def _usual_folder(rules: RuleFiles, own_folder: Path) -> Path:
    """Beside the rules, so that it moves with them, unless that is no place to write."""
    is_editable = not rules.why_read_only(rules.main.name) and os.access(rules.main.parent, os.W_OK)
    return (rules.main.parent if is_editable else own_folder) / f"{rules.main.stem}.studio"
