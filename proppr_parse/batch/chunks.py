"""The inputs cut into chunks, at places that depend on neither the workers nor where a run began."""

from __future__ import annotations

from collections.abc import Container, Iterator, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from proppr_parse.batch.job import Job
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.corpus.sources import Source
from proppr_parse.support.errors import InputError

# A record's other fields, and bad records, cost memory though they add nothing to the work.
_MOST_CHARACTERS = 1 << 21
_MOST_RECORDS = 5000


class Position(NamedTuple):
    """The place after so many `records` of the input with this index."""

    input: int = 0
    records: int = 0


@dataclass
class Chunk:
    """Records of one shard. `error` is a fault in a whole file, met after them."""

    shard: int
    records: list[Record[Any] | Reject] = field(default_factory=list)
    end: Position = field(default_factory=Position)
    ends_shard: bool = False
    error: InputError | None = None

    @property
    def good(self) -> list[Record[Any]]:
        return [record for record in self.records if isinstance(record, Record)]

    @property
    def values(self) -> list[Any]:
        return [record.value for record in self.good]

    def fault(self, cause: str) -> InputError:
        """An error at the chunk's first record."""
        return InputError(cause, *((self.good[0].file, self.good[0].line) if self.good else ()))


class Start(NamedTuple):
    """The first shard to make, where its records begin, and the later shards that are there already."""

    shard: int = 0
    position: Position = Position()
    finished: Container[int] = ()


def read_chunks(job: Job[Any], sources: Sequence[Source], shard_size: int, start: Start) -> Iterator[Chunk]:
    """Shard N has the records, good or bad, from N times `shard_size` on."""
    chunk, room = Chunk(start.shard), shard_size
    size = characters = 0
    try:
        for position, record in _records(job, sources, start.position):
            room -= 1
            if chunk.shard not in start.finished:
                chunk.records.append(record)
                chunk.end = position
                characters += len(record.content)
                if isinstance(record, Record):
                    size += job.size_of(record.value)
                elif not sources[position.input].lenient:
                    yield chunk
                    return
            is_full = size >= job.chunk_size or characters >= _MOST_CHARACTERS
            if is_full or not room or len(chunk.records) == _MOST_RECORDS:
                chunk.ends_shard = not room
                if chunk.records:
                    yield chunk
                chunk, room = Chunk(chunk.shard + (not room)), room or shard_size
                size = characters = 0
    except InputError as error:
        chunk.error = error  # raised in its turn, so that what is written does not depend on the workers
    if chunk.records or chunk.error:
        yield chunk


def _records(
    job: Job[Any], sources: Sequence[Source], start: Position
) -> Iterator[tuple[Position, Record[Any] | Reject]]:
    if start.input >= len(sources):
        return
    # Earlier inputs are read again for their ids and counts.
    for index, source in enumerate(sources):
        for count, record in enumerate(
            job.read(source._replace(lenient=True) if index < start.input else source), 1
        ):
            if (index, count) > start:
                yield Position(index, count), record
