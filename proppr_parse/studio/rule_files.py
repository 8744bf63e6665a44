"""The rule files that the studio was opened on: the main one, and those that it includes."""

from __future__ import annotations

import json
import os
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, NamedTuple

from proppr_parse.engine.facts import Facts
from proppr_parse.logic.loader import program_from_sources
from proppr_parse.logic.syntax import Program
from proppr_parse.logic.waivers import unwaived
from proppr_parse.logic.warnings import RuleWarning
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import check_rules, find_rules, load_rules
from proppr_parse.parser.lexicons import lexicon_files, read_lexicons
from proppr_parse.parser.settings import Settings, load_settings
from proppr_parse.parser.warnings import parser_warnings
from proppr_parse.studio.documents import ChangedMeanwhile, Document, is_installed, open_document
from proppr_parse.studio.predicate_help import described
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError, RuleErrors
from proppr_parse.support.files import FilePath

_SHIPPED = (
    "This is a shipped file, so it is read-only here. `proppr-parse init` makes copies for you to edit."
)
_ELSEWHERE = "This file was included after the studio started. Start the studio again to edit it."


class Edit(NamedTuple):
    """New text for a file, and the version of the file that it was made from."""

    text: str
    version: str


class RuleFiles:
    """Files go by their names relative to the main one, as in a model."""

    def __init__(self, given: FilePath, config: FilePath | None, encoding: str | None) -> None:
        if os.fspath(given) == "-":
            raise InputError("the studio edits a file, so it cannot read rules from standard input")
        self.main, self._config, self._encoding = find_rules(given), config, encoding
        self.hidden_kinds: frozenset[str] = frozenset()  # the tokens that the rules never see
        self._is_shipped = self.main != Path(given)
        self._names = set(self.program().sources)
        self._opened_on = {self.path_of(name).resolve() for name in self._names}

    def program(self) -> Program:
        return load_rules(self.main, self._encoding)

    def settings(self) -> Settings:
        return load_settings(self.main, self._config, encoding=self._encoding)

    def flat_settings(self) -> dict[str, Any]:
        """As a run's history has them."""
        return json.loads(json.dumps(self.settings().flat()))

    def built_ins(self) -> list[dict[str, str]]:
        return described(p.BUILT_IN)

    def lexicons(self, program: Program, settings: Settings) -> Facts:
        return read_lexicons(lexicon_files(program, self.main, settings.facts), self._encoding)

    def path_of(self, name: str) -> Path:
        own, shipped = self.main.parent / name, resources.RULES / name
        return shipped if not os.path.exists(own) and os.path.exists(shipped) else own  # noqa: PTH110

    def documents(self) -> dict[str, Document]:
        names = self.program().sources
        self._names.update(names)  # an edit can still be saved after its file's include is gone
        return {name: self.document(name) for name in names}

    def reopen(self, names: Iterable[str]) -> dict[str, Document]:
        """Files that an earlier run included. They can be saved again, within `why_read_only`."""
        documents = {name: self.document(name) for name in names}
        self._names.update(documents)
        return documents

    def document(self, name: str) -> Document:
        return open_document(self.path_of(name), self._encoding)

    def why_read_only(self, name: str) -> str | None:
        path = self.path_of(name)
        if self._is_shipped or path != self.main.parent / name or is_installed(path):
            return _SHIPPED
        # An edit must not turn any file at all into one that the studio writes, just by including it.
        real = path.resolve()
        is_near = real.suffix == ".ppr" and real.is_relative_to(self.main.parent.resolve())
        return None if real in self._opened_on or is_near else _ELSEWHERE

    def save(self, edits: Mapping[str, Edit]) -> list[str]:
        """Nothing is written unless every file may be, and is as the editor last saw it. Returns notices."""
        documents = {}
        for name, edit in edits.items():
            if name not in self._names:
                raise InputError("this is not one of the rule files", name)
            if reason := self.why_read_only(name):
                raise InputError(reason, name)
            documents[name] = self.document(name)
            if documents[name].version != edit.version:
                raise ChangedMeanwhile("the file has changed on disk, so it was not saved", name)
        changed = {name: edit.text for name, edit in edits.items() if edit.text != documents[name].text}
        return [notice for name, text in changed.items() for notice in documents[name].save(text)]

    def check(self, unsaved: Mapping[str, str]) -> tuple[list[InputError], list[RuleWarning]]:
        """What `check` would say if these texts were saved."""
        try:
            program = program_from_sources(_Sources(self, unsaved))
            return [], unwaived(program, self.warnings_of(program))
        except InputError as error:
            return faults_of(error), []

    def warnings_of(self, program: Program) -> list[RuleWarning]:
        """Its faults are raised."""
        check_rules(program, self.lexicons(program, self.settings()).relations)
        return list(parser_warnings(program, hidden=self.hidden_kinds))


def faults_of(error: InputError) -> list[InputError]:
    return error.faults if isinstance(error, RuleErrors) else [error]


class _Sources(dict[str, str]):
    """Unsaved texts, and any other file as it is on disk."""

    def __init__(self, files: RuleFiles, unsaved: Mapping[str, str]) -> None:
        self._files = files
        super().__init__({files.main.name: self[files.main.name], **unsaved})

    def __contains__(self, name: object) -> bool:
        return super().__contains__(name) or os.path.isfile(self._files.path_of(str(name)))  # noqa: PTH113

    def __missing__(self, name: str) -> str:
        return self._files.document(name).text
