"""The files that a command's arguments stand for."""

from __future__ import annotations

import glob
import os
import re
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from pathlib import Path, PurePath
from typing import NamedTuple

from proppr_parse.corpus.lines import line_records
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.corpus.run_memory import RunMemory
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.os_names import as_text
from proppr_parse.support.tally import Tally

# Hidden files, and those that Windows, Office and macOS's archiver leave in a folder.
_SYSTEM_FILE = re.compile(r"\..*|~\$.*|desktop\.ini|(?:eh)?thumbs\.db|__macosx", re.IGNORECASE | re.DOTALL)


class Source(NamedTuple):
    """One input. `label` tells it from the others, if there are any; `lenient` says that rejects are kept."""

    path: str
    label: str | None = None
    lenient: bool = False
    memory: RunMemory | None = None

    def lines(self, encoding: str | None = None) -> Iterator[Record[str] | Reject]:
        """A record for each line that is not blank."""
        return line_records(self.path, encoding, lenient=self.lenient)


def find_files(arguments: Sequence[str], is_output: Callable[[str], bool]) -> list[str]:
    """Each file as given, and those of each folder or glob in the order of their names."""
    files = []
    for argument in arguments:
        if argument == "-" or (os.path.lexists(argument) and not Path(argument).is_dir()):
            files.append(argument)
            continue
        is_glob = not os.path.lexists(argument) and glob.escape(argument) != argument
        if not is_glob and not os.path.lexists(argument):
            raise _absent(argument)
        # Unlike Path.glob, this takes absolute patterns and passes over hidden files.
        matches = glob.glob(argument, recursive=True) if is_glob else [argument]  # noqa: PTH207
        matches = [match for match in matches if not (is_glob and _SYSTEM_FILE.fullmatch(Path(match).name))]
        found = {file for match in matches for file in _files_under(match) if not is_output(file)}
        if not found:
            raise InputError(
                "no file matches this pattern" if is_glob else "the folder has no files", argument
            )
        files += sorted(found, key=lambda file: Path(file).parts)
    return files


def counted_in_reading(sources: Sequence[Source]) -> Tally:
    return sources[0].memory.tally if sources and sources[0].memory else Tally()


def input_labels(paths: Sequence[FilePath]) -> list[str | None]:
    """A name for each file that tells it from the others. A lone file needs none."""
    names = [as_text(PurePath(display_name(path)).name) for path in paths]
    uses = Counter(names)
    labels = (name if uses[name] == 1 else f"{position}-{name}" for position, name in enumerate(names, 1))
    return list(labels) if len(paths) > 1 else [None] * len(paths)


def _absent(path: str) -> InputError:
    try:
        os.lstat(path)
    except OSError as error:
        if not isinstance(error, FileNotFoundError):
            return InputError(f"cannot read: {error.strerror}", path)
    return InputError("no such file", path)


def _files_under(path: str, above: frozenset[Path] = frozenset()) -> Iterator[str]:
    if not Path(path).is_dir():
        yield str(Path(path))
    elif (folder := Path(path).resolve()) not in above:  # links may run in circles
        try:
            entries = list(Path(path).iterdir())
        except OSError as error:
            raise InputError(f"cannot read: {error.strerror}", path) from None
        for entry in entries:
            if not _SYSTEM_FILE.fullmatch(entry.name):
                yield from _files_under(str(entry), above | {folder})
