"""What an output folder says about itself: `manifest.json`, and `shards.log` with a line for each shard."""

from __future__ import annotations

import hashlib
import json
import os
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from proppr_parse import __version__
from proppr_parse.batch.chunks import Position
from proppr_parse.batch.job import Identity
from proppr_parse.corpus.folders import RUN_FILES
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output, cannot_write, open_bytes
from proppr_parse.support.tally import Tally

FORMAT_VERSION = 1
MANIFEST, SHARD_LOG = RUN_FILES


def sha256_of(path: FilePath) -> str:
    with open_bytes(path) as stream:
        return hashlib.file_digest(stream, "sha256").hexdigest()


@dataclass
class Manifest:
    """`inputs` has each file's SHA-256 beside its path. `counts` is filled in when the run is complete."""

    identity: Identity
    shard_size: int
    inputs: Sequence[tuple[str, str]]
    release: str = __version__
    counts: Mapping[str, int] | None = None

    def write(self, path: Path) -> None:
        content = {
            "format": FORMAT_VERSION,
            "release": self.release,
            **self.identity._asdict(),
            "shard_size": self.shard_size,
            "inputs": [{"path": file, "sha256": digest} for file, digest in self.inputs],
            "complete": self.counts is not None,
            "counts": dict(sorted((self.counts or {}).items())),
        }
        with atomic_output(path, binary=True) as stream:
            stream.write(json_line(content, indent=1))

    @classmethod
    def read(cls, path: Path) -> Manifest:
        with _naming_damage(path):
            content = json.loads(path.read_bytes())
            if content["format"] != FORMAT_VERSION:
                found = f"the manifest has format {content['format']}"
                raise InputError(f"{found}; this release reads format {FORMAT_VERSION}, so upgrade it", path)
            return cls(
                Identity(str(content["command"]), str(content["model_sha256"]), dict(content["options"])),
                int(content["shard_size"]),
                [(str(file["path"]), str(file["sha256"])) for file in content["inputs"]],
                str(content["release"]),
                dict(content["counts"]) if content["complete"] else None,
            )

    def difference(self, now: Manifest) -> str | None:
        """Why a run may not go on from this one. Inputs may move, but their names are part of the output."""
        if self.identity.command != now.identity.command:
            return f"by `{self.identity.command}`"
        if self.identity.model_sha256 != now.identity.model_sha256:
            return f"with another model (SHA-256 {self.identity.model_sha256[:16]})"
        before, after = ({**each.identity.options, "shard_size": each.shard_size} for each in (self, now))
        for name in before | after:
            if before.get(name) != after.get(name):
                was, is_now = (json.dumps(each.get(name), ensure_ascii=False) for each in (before, after))
                return f"with other options ({name} was {was}, and is now {is_now})"
        for (old, old_digest), (new, new_digest) in zip(self.inputs, now.inputs, strict=False):
            if Path(old).name != Path(new).name:
                return f"from other inputs ({old}, where there is now {new})"
            if old_digest != new_digest:
                return f"from other inputs ({new} has changed)"
        if len(self.inputs) != len(now.inputs):
            return f"from other inputs ({len(self.inputs):,} of them, and there are now {len(now.inputs):,})"
        return None


@dataclass(slots=True)
class ShardEntry:
    """A finished shard. `rejects_sha256` is None if it has no bad records."""

    shard: int
    sha256: str
    rejects_sha256: str | None
    end: Position
    tally: Tally = field(default_factory=Tally)

    def append_to(self, path: Path) -> None:
        """A line that does not fit is taken back, so the log stays whole."""
        content = {name: getattr(self, name) for name in ("shard", "sha256", "rejects_sha256")}
        line = json_line(content | {"end": self.end._asdict(), **vars(self.tally)})
        try:
            with path.open("ab", buffering=0) as stream:
                size = stream.tell()
                try:
                    while line:
                        line = line[stream.write(line) :]
                    os.fsync(stream.fileno())
                except BaseException:
                    stream.truncate(size)
                    raise
        except OSError as error:
            raise cannot_write(error, path) from None


def read_shard_log(path: Path) -> dict[int, ShardEntry]:
    """A last line that a crash cut short is removed. Of two lines for one shard the later holds."""
    entries: dict[int, ShardEntry] = {}
    if not path.exists():
        return entries
    with path.open("r+b") as stream:
        for number, line in enumerate(stream, 1):
            if not line.endswith(b"\n"):
                stream.truncate(stream.tell() - len(line))
                break
            with _naming_damage(path, number):
                entry = _entry_of(json.loads(line))
                if not 0 <= entry.shard <= len(entries) or min(entry.end) < 0:
                    raise ValueError("a line is missing or out of order")
            entries[entry.shard] = entry
    return entries


def _entry_of(content: dict[str, Any]) -> ShardEntry:
    end = Position(int(content["end"]["input"]), int(content["end"]["records"]))
    counts = Counter({name: int(count) for name, count in content["counts"].items()})
    tally = Tally(counts, dict(content["examples"]))
    return ShardEntry(int(content["shard"]), content["sha256"], content["rejects_sha256"], end, tally)


def json_line(content: object, indent: int | None = None) -> bytes:
    """UTF-8, with JSON's escape for a lone surrogate."""
    return json.dumps(content, ensure_ascii=False, indent=indent).encode(errors="backslashreplace") + b"\n"


@contextmanager
def _naming_damage(path: Path, line: int | None = None) -> Iterator[None]:
    try:
        yield
    except (KeyError, TypeError, ValueError, AttributeError, OverflowError, RecursionError) as error:
        cause = f"this is damaged, or not from proppr-parse ({error}); give -o another folder"
        raise InputError(cause, path, line) from None
