"""A training run's settings: defaults, then the YAML beside the rules, then flags. Numba is not loaded."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Mapping
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any

import yaml

from proppr_parse.engine.settings import Learning, Squash, Walk
from proppr_parse.support.checks import converted, require, require_choice
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import FilePath, read_text
from proppr_parse.support.os_names import as_file_name

log = logging.getLogger(__name__)

FORMAT_VERSION = 1
SHARED_FILE = "settings.yaml"
ROOTS = ("one", "many")
FROM_SCRATCH = "bilstm"  # the encoder that is not pretrained

_MISTYPED_COLON = re.compile(r"^(\w+) *(：|=|:\S)", re.MULTILINE)

# Each is a path if there is one of its name. (`Path.is_dir` would raise for a long name.)
_NAMES_OR_PATHS = {"encoder": os.path.isdir, "scorer": os.path.isfile}

# Where an edge starts, and how far a step may move it, depend on the function that makes its strength.
_RECTIFIED = {"offset": 0.15, "floor": 0.025, "rate": 0.01, "damping": 100, "clip": 30, "prune": 0.005}
_EXPONENTIAL = {"offset": -3.0, "floor": 0.0, "rate": 0.05, "damping": 2, "prune": 0.015}
_BY_SQUASH = {
    Squash.RELU: _RECTIFIED,
    Squash.LRELU: _RECTIFIED,
    Squash.LINEAR: _RECTIFIED,
    Squash.TANH: _RECTIFIED,
    Squash.EXP: _EXPONENTIAL,
    Squash.CLIPEXP: _EXPONENTIAL,
    Squash.SIGMOID: _EXPONENTIAL,
    Squash.TANH1: {"offset": -1.5, "floor": 0.0, "rate": 0.025, "damping": 8, "prune": 0.008},
}


@dataclass(frozen=True)
class Settings:
    """docs/training.md describes each field. `Walk` and `Learning` add theirs to the same flat list."""

    squash: str = "tanh"
    offset: float = 0.0
    floor: float = 0.0
    prune: float = 0.0
    shortlist: float = 0.005
    folds: int = 4
    tags: str = "xpos"
    projective: str = "auto"
    roots: str = "one"
    treebank: str = "weibo"
    facts: tuple[str, ...] = ()
    encoder: str = ""
    encoder_epochs: int = 12
    encoder_layers: int = 0
    encoder_rate: float = 8e-5
    scorer: str = ""
    silver_confidence: float = 0.0
    max_size: float = 0.0
    walk: Walk = field(default_factory=Walk)
    learning: Learning = field(default_factory=lambda: Learning(batch=64))
    parse_shortlist: float = 0.0

    def __post_init__(self) -> None:
        object.__setattr__(self, "squash", Squash.named(self.squash).option)
        require("offset", self.offset, abs(self.offset) <= 100, "from -100 to 100")
        require("floor", self.floor, 0 <= self.floor <= 100, "from 0 to 100")
        require("prune", self.prune, self.prune >= 0, "0 or more")
        require("shortlist", self.shortlist, 0 <= self.shortlist <= 1, "from 0 to 1")
        require("parse_shortlist", self.parse_shortlist, 0 <= self.parse_shortlist <= 1, "from 0 to 1")
        require("silver_confidence", self.silver_confidence, 0 <= self.silver_confidence <= 1, "from 0 to 1")
        require("max_size", self.max_size, 0 <= self.max_size < 10**6, "a number of MB, or 0 for no limit")
        require("folds", self.folds, 2 <= self.folds <= 100, "from 2 to 100")
        require("encoder_epochs", self.encoder_epochs, self.encoder_epochs > 0, "above 0")
        require("encoder_layers", self.encoder_layers, self.encoder_layers >= 0, "0 or more")
        require("encoder_rate", self.encoder_rate, 0 <= self.encoder_rate <= 1, "from 0 to 1")
        require_choice("tags", self.tags, ("xpos", "upos"))
        require_choice("projective", self.projective, ("auto", "yes", "no"))
        require_choice("roots", self.roots, ROOTS)

    def flat(self) -> dict[str, Any]:
        own = asdict(self)
        return {**own.pop("walk"), **own.pop("learning"), **own}

    def least_listed(self, learning: bool = False) -> float:
        """Learning gains from unlikely heads on the shortlist, which parsing can do without."""
        return self.shortlist if learning else max(self.shortlist, self.parse_shortlist)

    def changed(self, name: str, value: object) -> Settings:
        """With one setting changed. Raises an `InputError` for a wrong name, type or value."""
        current = self.flat()
        if name not in current:
            raise InputError(f"unknown setting {name}" + did_you_mean(name, current))
        change: dict[str, Any] = {name: _converted(name, value, current[name])}
        for part in ("walk", "learning"):
            if name in (known.name for known in fields(getattr(self, part))):
                return replace(self, **{part: replace(getattr(self, part), **change)})
        return replace(self, **change)


# A value, with the file and the line that gave it.
_Entry = tuple[object, FilePath | None, int | None]


def load_settings(
    rules: Path,
    config: FilePath | None = None,
    flags: Mapping[str, object] | None = None,
    encoding: str | None = None,
) -> Settings:
    """`config` takes the place of the files beside the rules: the shared one, then the rule file's own."""
    beside = filter(None, map(_settings_file, (rules.with_name(SHARED_FILE), rules)))
    entries: dict[str, _Entry] = {}
    for file in beside if config is None else [Path(config)]:
        entries |= _read_entries(file, encoding)
    entries |= {name: (value, None, None) for name, value in (flags or {}).items() if value is not None}
    return _settle(entries)


def _settings_file(namesake: Path) -> Path | None:
    found = [file for file in map(namesake.with_suffix, (".yaml", ".yml")) if file.is_file()]
    if found[1:]:
        log.warning("Reading %s, and not %s", *found)
    return found[0] if found else None


def settings_from(values: Mapping[str, object]) -> Settings:
    return _settle({name: (value, None, None) for name, value in values.items()})


def _settle(entries: Mapping[str, _Entry]) -> Settings:
    settings = Settings()
    for name in sorted(entries, key=lambda name: name != "squash"):
        value, file, line = entries[name]
        try:
            settings = settings.changed(name, value)
        except InputError as error:
            raise InputError(error.cause, file, line) from None
    for name, value in _BY_SQUASH[Squash.named(settings.squash)].items():
        settings = settings if name in entries else settings.changed(name, value)
    return settings


def _read_entries(file: Path, encoding: str | None) -> dict[str, _Entry]:
    text = read_text(file, encoding)
    try:
        document = yaml.compose(text, yaml.BaseLoader)
    except yaml.YAMLError as error:
        _refuse_mistyped_colon(text, file)
        mark = getattr(error, "problem_mark", None)
        cause = getattr(error, "problem", None) or getattr(error, "reason", "")
        raise InputError(f"this is not YAML: {cause}", file, mark.line + 1 if mark else None) from None
    except (RecursionError, ValueError, OverflowError):
        raise InputError(
            "this YAML is nested too deeply, or has an escape that is no character", file
        ) from None
    if document is not None and not isinstance(document, yaml.MappingNode):
        _refuse_mistyped_colon(text, file)
        raise InputError("settings are lines like `epochs: 5`", file, document.start_mark.line + 1)
    entries: dict[str, _Entry] = {}
    for key, node in document.value if document else ():
        name, line = str(key.value), key.start_mark.line + 1
        value = [item.value for item in node.value] if isinstance(node, yaml.SequenceNode) else node.value
        if name in entries:
            raise InputError(f"{name} is set twice", file, line)
        if name == "facts":
            value = [_beside(file, item, line) for item in ([value] if isinstance(value, str) else value)]
        if name in _NAMES_OR_PATHS and value and isinstance(value, str):
            path = _beside(file, value, line)
            value = path if _NAMES_OR_PATHS[name](path) else value
        entries[name] = value, file, line
    version, _, version_line = entries.pop("format", (FORMAT_VERSION, file, None))
    if str(version) != str(FORMAT_VERSION):
        raise InputError(f"settings of format {version} need a newer proppr-parse", file, version_line)
    return entries


def _refuse_mistyped_colon(text: str, file: Path) -> None:
    """YAML itself would blame a later line."""
    if found := _MISTYPED_COLON.search(text):
        given = "the full-width colon ：" if found[2] == "：" else repr(found[2])
        cause = f"{found[1]} needs an ASCII colon and a space after it, as in `epochs: 5`, not {given}"
        raise InputError(cause, file, text.count("\n", 0, found.start()) + 1)


def _beside(file: Path, name: object, line: int) -> str:
    if not isinstance(name, str) or "\0" in name:
        raise InputError("this cannot be the name of a file", file, line)
    return str(file.parent / as_file_name(name))


def _converted(name: str, value: object, like: object) -> object:
    if name in _NAMES_OR_PATHS and isinstance(value, Path):
        value = str(value)
    if name == "projective":
        value = {"true": "yes", "false": "no"}.get(str(value).lower(), value)
    return converted(name, value, like)
