"""Which files of a crawler's folder hold posts."""

from __future__ import annotations

import logging
import mimetypes
import re
from collections import defaultdict
from collections.abc import Callable, Sequence
from itertools import filterfalse
from pathlib import Path

from proppr_parse.corpus.fields import NoPosts
from proppr_parse.corpus.kinds import extension_of, kind_of
from proppr_parse.corpus.posts import Reading
from proppr_parse.corpus.records import Record
from proppr_parse.corpus.run_memory import RunMemory
from proppr_parse.corpus.sources import Source, find_files, input_labels
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import NotText

log = logging.getLogger(__name__)

_NO_POSTS = "that hold no posts"
_NOT_TEXT = "that are not text"
_UNKNOWN_KIND = "of no known kind (--input reads them)"
_COPIES = "that repeat another's posts"
_MOST_NAMED = 5

RUN_FILES = ("manifest.json", "shards.log")  # what an output folder says about itself

_MEDIA = ("image/", "video/", "audio/")
_LIST_OF_FAILURES = "not_downloaded.txt"  # of both of dataabc's crawlers
# weibo-crawler saves a user's comments in one file, and again in a file for each post.
_COMMENTS_ON_ONE_POST = re.compile(r"(.*)_[0-9]+(_comments\.csv)")
# Of several formats of the same posts, the one that keeps their fields best is read.
_BEST_FIRST = ("parquet", "jsonl", "json", "csv", "tsv", "xlsx", "text")


def find_sources(
    arguments: Sequence[str],
    reading: Reading | None,
    lenient: bool = False,
    is_output: Callable[[str], bool] = lambda _: False,
) -> list[Source]:
    """The files that are named, and those in folders and globs that have posts. With no `reading`, all."""
    paths = []
    for argument in arguments:
        found = find_files([argument], is_output)
        paths += found if found == [argument] or reading is None else _with_posts(found, reading, argument)
    memory = RunMemory()
    return [
        Source(path, label, lenient, memory) for path, label in zip(paths, input_labels(paths), strict=True)
    ]


def _with_posts(paths: list[str], reading: Reading, argument: str) -> list[str]:
    passed_over: dict[str, list[str]] = defaultdict(list)
    faults, kept, openings = [], set(), set()
    has_known_kinds = reading.kind is None and any(kind_of(path) != "text" for path in paths)
    everything = set(paths)
    for path in sorted(filterfalse(_describes_a_run, paths), key=_preference):
        try:
            reason = _reason_in_name(path, has_known_kinds, everything)
            if not reason and (text := _first_text(path, reading)):
                opening = (Path(path).parent, Path(path).name.removesuffix(".gz").rsplit(".", 1)[0], text)
                reason = _COPIES if opening in openings else None
                openings.add(opening)
        except (NoPosts, NotText) as error:
            reason = _NO_POSTS if isinstance(error, NoPosts) else _NOT_TEXT
            faults.append(error)
        if reason:
            passed_over[reason].append(path)
        else:
            kept.add(path)
    for reason, files in passed_over.items():
        more = f" and {len(files) - _MOST_NAMED:,} more" if files[_MOST_NAMED:] else ""
        log.warning("Passing over files %s: %s%s", reason, ", ".join(files[:_MOST_NAMED]), more)
    if not kept:
        raise faults[0] if faults else InputError("no file here holds posts", argument)
    return [path for path in paths if path in kept]


def _describes_a_run(path: str) -> bool:
    return Path(path).name in RUN_FILES and all(Path(path).with_name(name).exists() for name in RUN_FILES)


def _preference(path: str) -> int:
    return _BEST_FIRST.index(kind_of(path)) if kind_of(path) in _BEST_FIRST else 0


def _reason_in_name(path: str, has_known_kinds: bool, everything: set[str]) -> str | None:
    if kind_of(path) != "text":
        part = _COMMENTS_ON_ONE_POST.fullmatch(path)
        return _COPIES if part and part[1] + part[2] in everything else None
    if (mimetypes.guess_type(Path(path).name)[0] or "").startswith(_MEDIA):
        return _NOT_TEXT
    if Path(path).name == _LIST_OF_FAILURES:
        return _NO_POSTS
    return _UNKNOWN_KIND if has_known_kinds and extension_of(path) not in ("", ".txt") else None


def _first_text(path: str, reading: Reading) -> str | None:
    """Any other fault waits for its turn, so that what is written before it does not depend on this look."""
    if not Path(path).is_file():
        return None
    try:
        first = next(reading.records(Source(path, "look", True, RunMemory(quiet=True))), None)
    except (NoPosts, NotText):
        raise
    except InputError:
        return None
    return first.value.text if isinstance(first, Record) else None
