"""What the runner needs to know about the work."""

from __future__ import annotations

import shutil
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, Protocol

from proppr_parse.corpus.records import Record, Reject, Value
from proppr_parse.corpus.sources import Source
from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally

_BYTES_OF_LIBRARIES = 1_000_000_000
_COPIES_WHILE_LOADING = 5


class Identity(NamedTuple):
    """Everything but the inputs that decides the output. A folder holds the output of one identity."""

    command: str
    model_sha256: str
    options: Mapping[str, str | int | float | bool | None]


@dataclass
class Outcome:
    """For each record of a chunk, in order, its output with its line ends, or why it is bad.

    An error that names no file gets the record's file and line.
    """

    outputs: list[str | InputError]
    tally: Tally = field(default_factory=Tally)


def isolating_faults(
    work: Callable[[list[Value]], Outcome], values: list[Value], is_theirs: Callable[[InputError], bool]
) -> Outcome:
    """For work that one bad record fails as a whole: the chunk is halved until that record stands alone."""
    try:
        return work(values)
    except InputError as error:
        if not is_theirs(error):
            raise
        if len(values) == 1:
            return Outcome([error])
    half = len(values) // 2
    outcome, rest = (isolating_faults(work, part, is_theirs) for part in (values[:half], values[half:]))
    outcome.outputs += rest.outputs
    outcome.tally.add(rest.tally)
    return outcome


def torch_workers(model_bytes: int) -> int:
    """How many workers with a neural network fit in memory. One on a GPU, where each would claim memory."""
    from psutil import virtual_memory

    fitting = virtual_memory().total // (_BYTES_OF_LIBRARIES + _COPIES_WHILE_LOADING * model_bytes)
    return 1 if shutil.which("nvidia-smi") else max(fitting, 1)


class Job(Protocol[Value]):
    """A recipe that is pickled once for each worker, which may be on a machine without the user's files.

    One that reads posts has a `reading`, by which the files of a folder are chosen. One whose `suffix` is a
    table's gives JSON Lines, and may have `columns` for the header.
    """

    @property
    def identity(self) -> Identity: ...

    @property
    def suffix(self) -> str:
        """The extension of a shard, with its dot."""

    @property
    def chunk_size(self) -> int:
        """A chunk ends when the sizes of its records add up to this. Aim at 0.2 to 2 seconds of work."""

    @property
    def most_workers(self) -> int | None:
        """A limit on local workers for a heavy model, unless the user names a number."""

    def size_of(self, value: Value) -> int: ...

    def read(self, source: Source) -> Iterator[Record[Value] | Reject]:
        """The records of one input, the same on every reading. Only their values travel to the workers."""

    def load(self) -> Callable[[list[Value]], Outcome]:
        """Called once in each worker. The result gets one chunk at a time; what it raises stops the run."""

    def report(self, tally: Tally) -> None:
        """Log the notices that the tally of the whole run calls for."""
