"""The runs that a rule file has had. Each is a file that is written once; docs/studio.md gives its format."""

from __future__ import annotations

import hashlib
import json
import logging
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, fields, replace
from datetime import UTC, datetime
from itertools import count, islice
from pathlib import Path
from typing import Any, TypeVar

from proppr_parse.studio.rule_changes import changed_lines
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, cannot_write, read_lines

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
_FILE_NAME = re.compile(r"run-([0-9]{1,9})\.jsonl")
_TYPES = {"int": int, "float": (int, float), "str": str, "dict": dict, "list": list}


@dataclass(frozen=True)
class RunSummary:
    """`dev` and `own` are digests of the dev set and of the user's trees, which show when those changed."""

    scores: dict[str, float]
    trained_on: int
    dev: str
    own: str
    seconds: float
    number: int = 0
    time: str = ""
    lines_added: int = 0
    lines_removed: int = 0


@dataclass(frozen=True)
class RunDetails:
    """The text of each rule file, the settings, and what the run made of each dev item."""

    files: dict[str, str]
    settings: dict[str, Any]
    answers: list[Any]


Part = TypeVar("Part", RunSummary, RunDetails)


class History:
    """A run that cannot be read is passed over, and its file and number are left alone."""

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.runs: list[RunSummary] = []
        self._unwritten: dict[int, RunDetails] = {}
        for number in self._numbers_on_disk():
            try:
                self.runs.append(replace(self._read(number, RunSummary, 1), number=number))
            except InputError as error:
                log.warning("%s; it is left out of the history", error)

    def summary(self, number: int) -> RunSummary:
        found = next((run for run in self.runs if run.number == number), None)
        if found is None:
            raise InputError(f"there is no run {number}")
        return found

    def details(self, number: int) -> RunDetails:
        return self._unwritten.get(number) or self._read(self.summary(number).number, RunDetails, 2)

    def before(self, number: int) -> RunSummary | None:
        """The run before this one, if their scores can be compared."""
        earlier = [run for run in self.runs if run.number < number]
        return earlier[-1] if earlier and earlier[-1].dev == self.summary(number).dev else None

    def add(self, summary: RunSummary, details: RunDetails) -> RunSummary:
        """Returns the run with its number. One that only repeats the last run is that run."""
        details = RunDetails(**json.loads(json.dumps(vars(details))))  # as it would be read back
        if self.runs and (last := self._readable_details(self.runs[-1].number)):
            if last == details and _data_of(self.runs[-1]) == _data_of(summary):
                return self.runs[-1]
            added, removed = changed_lines(last.files, details.files)
            summary = replace(summary, lines_added=added, lines_removed=removed)
        number = 1 + max([0, *self._numbers_on_disk(), *self._unwritten])
        summary = replace(summary, number=number, time=datetime.now(UTC).isoformat(timespec="seconds"))
        try:
            summary = self._write(summary, details)
        except InputError as error:
            log.warning("%s, so this run is remembered only until the studio stops", error)
            self._unwritten[number] = details
        self.runs.append(summary)
        return summary

    def _readable_details(self, number: int) -> RunDetails | None:
        try:
            return self.details(number)
        except InputError:
            return None

    def _path(self, number: int) -> Path:
        return self.folder / f"run-{number:06}.jsonl"

    def _numbers_on_disk(self) -> list[int]:
        names = (_FILE_NAME.fullmatch(path.name) for path in self.folder.glob("run-*"))
        return sorted(int(name[1]) for name in names if name)

    def _write(self, summary: RunSummary, details: RunDetails) -> RunSummary:
        make_folder(self.folder)
        for number in count(summary.number):  # another studio may be taking numbers too
            try:
                self._path(number).touch(exist_ok=False)
                break
            except FileExistsError:
                continue
            except OSError as error:
                raise cannot_write(error, self._path(number)) from None
        summary = replace(summary, number=number)
        with atomic_output(self._path(number)) as stream:
            for part in ({"format": FORMAT_VERSION, **asdict(summary)}, vars(details)):
                print(json.dumps(part, ensure_ascii=False, separators=(",", ":")), file=stream)
        return summary

    def _read(self, number: int, kind: type[Part], line: int) -> Part:
        path = self._path(number)
        lines = [text for _, text in islice(read_lines(path, "utf-8"), line)]
        try:
            check_format(json.loads(lines[0]), FORMAT_VERSION, path)
            stored = json.loads(lines[line - 1])
            part = kind(**{field.name: stored[field.name] for field in fields(kind)})
            if _is_sound(part):
                return part
        except (LookupError, TypeError, ValueError):
            pass
        raise InputError("this run is damaged", path, line)


def digest(value: object) -> str:
    return hashlib.sha256(json.dumps(value).encode()).hexdigest()[:16]


def check_format(stored: Mapping[str, Any], known: int, path: Path) -> None:
    if stored["format"] != known:
        raise InputError(f"this file has format {stored['format']}, which needs a newer proppr-parse", path)


def make_folder(folder: Path) -> None:
    try:
        folder.mkdir(parents=True, exist_ok=True)
    except OSError as error:
        raise cannot_write(error, folder) from None


def _data_of(run: RunSummary) -> tuple[object, ...]:
    return run.trained_on, run.dev, run.own


def _is_sound(part: RunSummary | RunDetails) -> bool:
    wanted = [(getattr(part, field.name), str(field.type).partition("[")[0]) for field in fields(part)]
    if not all(isinstance(value, _TYPES[name]) for value, name in wanted):  # type: ignore[arg-type]
        return False
    if isinstance(part, RunSummary):
        return all(isinstance(score, int | float) for score in part.scores.values())
    return all(isinstance(text, str) for text in part.files.values())
