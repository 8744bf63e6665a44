"""An output folder: shards that are whole or absent, so that a run can go on where another stopped."""

from __future__ import annotations

import logging
import re
import shutil
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from itertools import chain, count
from pathlib import Path
from typing import IO, Any

from proppr_parse.batch.chunks import Position, Start
from proppr_parse.batch.job import Job
from proppr_parse.batch.manifest import MANIFEST, SHARD_LOG, Manifest, ShardEntry, read_shard_log, sha256_of
from proppr_parse.batch.results import RECORDS, ChunkBytes, open_job_output, write
from proppr_parse.corpus.run_memory import RunMemory
from proppr_parse.corpus.sources import Source, counted_in_reading
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, cannot_write, display_name
from proppr_parse.support.os_names import as_text
from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)

_SHARD = re.compile(r"part-\d{6,}\.\w+")
_OWN_NAME = re.compile(rf"{_SHARD.pattern}|{re.escape(MANIFEST)}|{re.escape(SHARD_LOG)}")
_LEFTOVER = re.compile(rf"\.(?:{_OWN_NAME.pattern})\.[0-9a-f]{{8}}\.tmp")
_REJECTS = ".rejects"


def belongs_to(folder: str, path: str) -> bool:
    """Whether a run into `folder` writes this file."""
    return (
        bool(_OWN_NAME.fullmatch(Path(path).name)) and Path(path).parent.resolve() == Path(folder).resolve()
    )


@contextmanager
def open_folder(path: str, job: Job[Any], sources: Sequence[Source], shard_size: int) -> Iterator[Folder]:
    from filelock import FileLock, Timeout

    for source in sources:
        if source.path == "-" or not Path(source.path).is_file():
            cause = (
                "a run into a folder must be able to read its input again; give it files, or give -o a file"
            )
            raise InputError(cause, display_name(source.path))
    lock = FileLock(Path(path, ".lock"), timeout=0)
    try:
        Path(path).mkdir(parents=True, exist_ok=True)
        lock.acquire()
    except Timeout:
        raise InputError("another run is writing to this folder", path) from None
    except OSError as error:
        raise cannot_write(error, path) from None
    try:
        yield Folder(Path(path), job, sources, shard_size)
    finally:
        lock.release()


class Folder:
    """A shard is finished once `shards.log` has its line. Any other shard file is simply made again."""

    def __init__(self, path: Path, job: Job[Any], sources: Sequence[Source], shard_size: int) -> None:
        self._path, self._job, self._sources = path, job, sources
        self._stamps = [_stamp(source.path) for source in sources]
        inputs = [(as_text(source.path), sha256_of(source.path)) for source in sources]
        self._manifest = Manifest(job.identity, shard_size, inputs)
        own = sorted(file.name for file in path.iterdir() if _OWN_NAME.fullmatch(file.name))
        if own and MANIFEST not in own:
            raise InputError(f"the folder has {own[0]} but no {MANIFEST}; give -o another", path)
        earlier = Manifest.read(path / MANIFEST) if own else None
        entries = read_shard_log(path / SHARD_LOG)
        self._is_complete = False
        # With no shard there is nothing to mix, so an earlier manifest does not bind.
        if earlier and (entries or any(map(_SHARD.fullmatch, own))):
            self._require_same_run(earlier)
            self._is_complete = (earlier.counts or {}).get("shards") == len(entries)
        else:
            # Inputs may not change once the run is under way, so a wholly unfit file is found now.
            for source in sources[1:]:
                next(job.read(source._replace(memory=RunMemory(quiet=True))), None)
        self._finished = {number for number, entry in entries.items() if self._is_intact(entry)}
        if missing := [number for number in entries if number not in self._finished]:
            log.warning("Missing shards, to be made again: %d (the first is %06d)", len(missing), missing[0])
            self._is_complete = False
        if not self._is_complete:
            self._manifest.write(path / MANIFEST)
        for file in path.iterdir():
            if _LEFTOVER.fullmatch(file.name):
                file.unlink()

        self.tally = Tally()
        for number in sorted(self._finished):
            self.tally.add(entries[number].tally)
        first = next(number for number in count() if number not in self._finished)
        position = entries[first - 1].end if first else Position()
        self.start = Start(first, Position(len(sources)) if self._is_complete else position, self._finished)
        self._last_input = position.input
        if self._finished:
            state = "is complete" if self._is_complete else "resumes"
            log.info(f"The run in {path} {state}, with {self.tally.counts[RECORDS]:,} records done before.")

    def write(self, results: Iterator[ChunkBytes]) -> None:
        for first in results:
            self._write_shard(first.chunk.shard, chain([first], results))
        if not self._is_complete:
            self._require_unchanged(len(self._sources) - 1)
            self.tally.add(counted_in_reading(self._sources))
            self._manifest.counts = {RECORDS: 0, **self.tally.counts, "shards": len(self._finished)}
            self._manifest.write(self._path / MANIFEST)

    def copy_rejects(self, stream: IO[bytes]) -> None:
        for number in sorted(self._finished):
            if (file := self._file(number, _REJECTS)).exists():
                with file.open("rb") as rejects:
                    shutil.copyfileobj(rejects, stream)

    def _require_same_run(self, earlier: Manifest) -> None:
        if difference := earlier.difference(self._manifest):
            raise InputError(f"this folder was written {difference}; give -o another folder", self._path)
        if earlier.release != self._manifest.release:
            log.warning("%s was begun by proppr-parse %s", self._path, earlier.release)

    def _is_intact(self, entry: ShardEntry) -> bool:
        digests = {self._job.suffix: entry.sha256, _REJECTS: entry.rejects_sha256}
        files = {self._file(entry.shard, suffix): digest for suffix, digest in digests.items() if digest}
        for file, digest in files.items():
            if file.exists() and sha256_of(file) != digest:
                raise InputError(
                    "the shard has changed since it was written; delete it to have it remade", file
                )
        return all(file.exists() for file in files)

    def _write_shard(self, number: int, results: Iterator[ChunkBytes]) -> None:
        tally = Tally()
        output, rejects = self._file(number, self._job.suffix), self._file(number, _REJECTS)
        rejects.unlink(missing_ok=True)
        with ExitStack() as stack:
            stream, kept = stack.enter_context(open_job_output(self._job, output)), None
            for result in results:
                write(stream, result.output, output)
                if result.rejects:
                    kept = kept or stack.enter_context(atomic_output(rejects, binary=True))
                    write(kept, result.rejects, rejects)
                tally.add(result.tally)
                if result.chunk.ends_shard:
                    break
            self._require_unchanged(result.chunk.end.input)
        entry = ShardEntry(
            number, sha256_of(output), sha256_of(rejects) if kept else None, result.chunk.end, tally
        )
        entry.append_to(self._path / SHARD_LOG)
        self._finished.add(number)
        self.tally.add(tally)

    def _require_unchanged(self, last_input: int) -> None:
        for index in range(self._last_input, last_input + 1):
            if _stamp(path := self._sources[index].path) != self._stamps[index]:
                raise InputError("the file changed while it was being read", path)
        self._last_input = last_input

    def _file(self, shard: int, suffix: str) -> Path:
        return self._path / f"part-{shard:06}{suffix}"


def _stamp(path: str) -> tuple[int, int]:
    status = Path(path).stat()
    return status.st_size, status.st_mtime_ns
