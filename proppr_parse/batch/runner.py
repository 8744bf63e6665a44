"""One job over many inputs."""

from __future__ import annotations

import logging
import os
import time
from collections.abc import Callable, Generator, Iterator, Sequence
from contextlib import closing, nullcontext
from dataclasses import dataclass, field
from functools import partial
from itertools import chain, islice
from typing import Any

from proppr_parse.batch import SHARD_SIZE
from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.chunks import Chunk, Start, read_chunks
from proppr_parse.batch.folder import belongs_to, open_folder
from proppr_parse.batch.job import Job
from proppr_parse.batch.results import (
    RECORDS,
    REJECTED,
    ChunkBytes,
    open_job_output,
    refuse_only_rejects,
    results_of,
    write,
)
from proppr_parse.batch.worker import EncodedOutcome, Worker
from proppr_parse.corpus.folders import find_sources
from proppr_parse.corpus.sources import counted_in_reading, find_files
from proppr_parse.support.checks import require
from proppr_parse.support.errors import InputError
from proppr_parse.support.extras import require_extra
from proppr_parse.support.files import atomic_output, check_writable, refuse_to_replace
from proppr_parse.support.tally import Tally
from proppr_parse.support.threads import thread_count

log = logging.getLogger(__name__)

_FEW_CHUNKS = 4  # so few are done before workers would have started


@dataclass
class RunProgress:
    """What this run has done so far, leaving out any run that it resumes."""

    inputs: int
    input: int = 0
    chunks: int = 0
    tally: Tally = field(default_factory=Tally)
    began: float = field(default_factory=time.monotonic)

    def __str__(self) -> str:
        records, rejected = self.tally.counts[RECORDS], self.tally.counts[REJECTED]
        seconds = max(time.monotonic() - self.began, 0.001)
        text = f"{records:,} records in {seconds:,.1f} s, {records / seconds:,.0f} a second"
        text += f", {rejected:,} rejected" if rejected else ""
        return text + (f", file {self.input + 1:,} of {self.inputs:,}" if self.inputs > 1 else "")


RunWatcher = Callable[[RunProgress], None]


def run_job(
    job: Job[Any],
    inputs: Sequence[str],
    output: str = "-",
    *,
    jobs: int | None = None,
    cluster: str | None = None,
    rejects: str | None = None,
    shard_size: int = SHARD_SIZE,
    protected: Sequence[str | None] = (),
    watcher: RunWatcher | None = None,
) -> Tally:
    """Write the output for every record of these files, folders and globs, in their order.

    `output` is a file, `-`, or a folder, which exists or ends with a slash. Without `rejects`, a bad
    record stops the run. The tally has the job's counts, `records` (good or bad) and `rejected`.
    """
    require("shard_size", shard_size, shard_size > 0, "above 0")
    if cluster is not None:
        require_extra("cluster", "--cluster", "distributed")
    to_folder = output != "-" and (output.endswith(("/", os.sep)) or os.path.isdir(output))  # noqa: PTH112
    lenient, is_output = rejects is not None, lambda path: to_folder and belongs_to(output, path)
    carried = [each.path for each in vars(job).values() if isinstance(each, CarriedFile)]
    _refuse_clashes(
        output, to_folder, rejects, [*find_files(inputs, is_output), *carried, *filter(None, protected)]
    )
    sources = find_sources(inputs, getattr(job, "reading", None), lenient, is_output)
    progress = RunProgress(len(sources))

    def results(start: Start) -> Generator[ChunkBytes, None, None]:
        progress.began = time.monotonic()
        chunks = read_chunks(job, sources, shard_size, start)
        with closing(_answers(job, chunks, jobs, cluster, bool(start.shard))) as answers:
            for result in results_of(answers, lenient):
                progress.tally.add(result.tally)
                progress.input, progress.chunks = result.chunk.end.input, progress.chunks + 1
                if watcher:
                    watcher(progress)
                yield result

    if to_folder:
        with (
            open_folder(output, job, sources, shard_size) as folder,
            closing(results(folder.start)) as stream,
        ):
            check_writable(rejects)
            folder.write(stream)
            if rejects is not None:
                with atomic_output(rejects, binary=True) as kept:
                    folder.copy_rejects(kept)
        tally = folder.tally
        refuse_only_rejects(tally, rejects)
    else:
        with closing(results(Start())) as stream:
            _write_files(job, stream, output, rejects, progress.tally)
        tally = progress.tally
        tally.add(counted_in_reading(sources))
    job.report(tally)
    if rejected := tally.counts[REJECTED]:
        place = rejects or f"the .rejects files of {output}"
        log.warning(f"Bad records, set aside in {place}: {rejected:,}. The first: {tally.examples[REJECTED]}")
    if progress.chunks > (0 if to_folder else _FEW_CHUNKS):
        log.info("Done: %s", progress)
    return tally


def _answers(
    job: Job[Any], chunks: Iterator[Chunk], jobs: int | None, cluster: str | None, resumed: bool
) -> Generator[tuple[Chunk, EncodedOutcome], None, None]:
    if jobs is None and cluster is None and (most := job.most_workers) and most < thread_count(None):
        jobs = most
    is_parallel = thread_count(jobs) > 1
    opening = list(islice(chunks, _FEW_CHUNKS + 1)) if is_parallel or resumed else []
    if resumed and not opening:
        return
    is_long, chunks = len(opening) > _FEW_CHUNKS, chain(opening, chunks)
    if cluster is not None:
        from proppr_parse.batch.cluster import answer_on_cluster

        yield from answer_on_cluster(job, chunks, cluster)
    elif is_parallel and is_long:
        from proppr_parse.batch.processes import answer_in_processes

        yield from answer_in_processes(job, chunks, jobs)
    else:
        worker = Worker(job)
        yield from ((chunk, worker.answer(chunk.values)) for chunk in chunks)


def _write_files(
    job: Job[Any], results: Iterator[ChunkBytes], output: str, rejects: str | None, tally: Tally
) -> None:
    open_rejects = nullcontext if rejects is None else partial(atomic_output, rejects, binary=True)
    with open_job_output(job, output) as stream:
        with open_rejects() as kept:
            for result in results:
                write(stream, result.output, output)
                if kept and rejects and result.rejects:
                    write(kept, result.rejects, rejects)
        refuse_only_rejects(tally, rejects)


def _refuse_clashes(output: str, to_folder: bool, rejects: str | None, inputs: Sequence[str]) -> None:
    if rejects is not None and (
        os.path.realpath(rejects) == os.path.realpath(output) or (to_folder and belongs_to(output, rejects))
    ):
        raise InputError("the rejects and the output need files of their own", rejects)
    if own := [path for path in inputs if to_folder and belongs_to(output, path)]:
        raise InputError("the output would replace this input; give -o another name", own[0])
    refuse_to_replace(output, inputs)
    refuse_to_replace(rejects, inputs, "--rejects", "the rejects")
