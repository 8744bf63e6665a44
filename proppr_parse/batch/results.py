"""A chunk and its answer, as the bytes to write."""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from contextlib import AbstractContextManager
from typing import IO, Any, NamedTuple

from proppr_parse.batch.chunks import Chunk
from proppr_parse.batch.job import Job
from proppr_parse.batch.manifest import json_line
from proppr_parse.batch.worker import EncodedOutcome
from proppr_parse.corpus.outputs import open_output
from proppr_parse.corpus.records import Record, Reject
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import DISK_FULL, FilePath, cannot_write
from proppr_parse.support.os_names import as_text
from proppr_parse.support.tally import Tally

RECORDS = "records"
REJECTED = "rejected"


class ChunkBytes(NamedTuple):
    chunk: Chunk
    output: bytes
    rejects: bytes
    tally: Tally


def results_of(answers: Iterable[tuple[Chunk, EncodedOutcome]], lenient: bool) -> Iterator[ChunkBytes]:
    """Unless `lenient`, a bad record raises its error, after a result with the records before it."""
    for chunk, answer in answers:
        outputs, rejects, error, tally = [], [], chunk.error, answer.tally
        answered = iter(answer.outputs)
        for record in chunk.records:
            output = record if isinstance(record, Reject) else _placed(next(answered), record)
            if isinstance(output, bytes):
                outputs.append(output)
            elif lenient:
                rejects.append(_reject_line(output))
                tally.note(REJECTED, example=str(output.error))
            else:
                error, chunk.ends_shard = output.error, False
                break
        tally.note(RECORDS, len(outputs) + len(rejects))
        yield ChunkBytes(chunk, b"".join(outputs), b"".join(rejects), tally)
        if error:
            raise error


def refuse_only_rejects(tally: Tally, rejects: str | None) -> None:
    """That is a mistake in the options, and no success."""
    if tally.counts[REJECTED] == tally.counts[RECORDS] > 0:
        place = f", and is set aside in {rejects}" if rejects else ""
        raise InputError(f"every record is bad{place}. The first: {tally.examples[REJECTED]}")


def open_job_output(job: Job[Any], path: FilePath) -> AbstractContextManager[IO[bytes]]:
    return open_output(path, job.suffix[1:], getattr(job, "columns", ()))


def write(stream: IO[bytes], content: bytes, name: FilePath) -> None:
    """Several files are open at once, so a full disk is named here."""
    try:
        stream.write(content)
        stream.flush()
    except OSError as error:
        if error.errno in DISK_FULL and name != "-":
            raise cannot_write(error, name) from None
        raise


def _placed(output: bytes | InputError, record: Record[object]) -> bytes | Reject:
    if isinstance(output, bytes):
        return output
    error = output if output.file else InputError(output.cause, record.file, record.line, output.column)
    return Reject(error, record.content)


def _reject_line(reject: Reject) -> bytes:
    error, file = reject.error, as_text(reject.error.file or "")
    fields = {"file": file, "line": error.line, "cause": error.cause, "content": reject.content}
    return json_line(fields | {"truncated": True} if reject.truncated else fields)
