"""Workers on this machine, started by joblib's loky.

Each has a pipe of its own. `joblib.Parallel` shares one among all, so a worker that is killed while it
writes a result hangs the pool, and any other death costs every worker its loaded model.
"""

from __future__ import annotations

import gc
import logging
import multiprocessing.resource_tracker
import os
import pickle
import signal
import threading
from collections.abc import Generator, Iterable
from contextlib import closing, suppress
from multiprocessing.connection import Connection
from typing import Any

from joblib.externals.loky.backend import get_context, resource_tracker

from proppr_parse.batch.chunks import Chunk
from proppr_parse.batch.job import Job
from proppr_parse.batch.worker import ATTEMPTS, EncodedOutcome, NoticeRelay, Worker
from proppr_parse.support.errors import InputError
from proppr_parse.support.threads import ordered_map, thread_count

log = logging.getLogger(__name__)

_ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")


def answer_in_processes(
    job: Job[Any], chunks: Iterable[Chunk], count: int | None
) -> Generator[tuple[Chunk, EncodedOutcome], None, None]:
    """The default `count` is the number of cores, or a container's share of them."""
    pool = _Pool(job)
    yield from ordered_map(pool.answer, chunks, thread_count(count), stop=pool.close)


class _Pool:
    """Each thread that asks for answers gets a process of its own."""

    def __init__(self, job: Job[Any]) -> None:
        self._job = pickle.dumps(job)
        self._own = threading.local()
        self._lock = threading.Lock()
        self._running: dict[Connection, Any] = {}
        self._closed = False
        # Nothing is sent on this pipe. The system closes our end however we die, and the workers see that.
        self._lifeline, self._held_end = get_context("loky").Pipe(duplex=False)
        if os.name == "posix":  # loky would start these with the first worker, and unblock Ctrl-C for it
            resource_tracker.ensure_running()
            multiprocessing.resource_tracker.ensure_running()

    def answer(self, chunk: Chunk) -> tuple[Chunk, EncodedOutcome]:
        for attempt in range(1, ATTEMPTS + 1):
            is_new = getattr(self._own, "pipe", None) is None
            if is_new:
                self._own.pipe = self._start()
            try:
                if is_new:
                    self._own.pipe.send_bytes(self._job)
                return chunk, _ask(self._own.pipe, chunk.values)
            except (EOFError, OSError):
                ending = self._ending_of(self._own.pipe)
                self._own.pipe = None
            if attempt < ATTEMPTS and not self._closed:
                log.warning("%s", chunk.fault(f"a worker {ending}; another takes over from here"))
        raise chunk.fault(
            f"{ATTEMPTS} workers in turn died on the records from here on, and the last {ending}; "
            "if memory is short, lower --jobs"
        )

    def close(self) -> None:
        with self._lock:
            self._closed = True
            processes = list(self._running.values())
            for process in processes:
                if process.exitcode is None:
                    os.kill(process.pid, getattr(signal, "SIGKILL", signal.SIGTERM))
            for process in processes:
                process.join()
            self._lifeline.close()
            self._held_end.close()

    def _start(self) -> Connection:
        if os.name == "posix":  # Ctrl-C reaches every process of the terminal; a worker inherits this mask
            signal.pthread_sigmask(signal.SIG_BLOCK, [signal.SIGINT])
        with self._lock:
            if self._closed:
                raise InputError("the run has ended")
            try:
                context = get_context("loky")
                ours, theirs = context.Pipe()
                with closing(theirs):
                    process = context.Process(target=_serve, args=(theirs, self._lifeline), env=_ONE_THREAD)
                    process.start()
            except OSError as error:
                raise InputError(f"cannot start a worker: {error.strerror}; lower --jobs") from None
            self._running[ours] = process
            return ours

    def _ending_of(self, pipe: Connection) -> str:
        """Waits for a worker that has died, and says how it ended."""
        with self._lock:
            process = self._running.pop(pipe)
            pipe.close()
            process.join()
        status = process.exitcode
        return f"was ended by signal {-status}" if status < 0 else f"ended with status {status}"


def _ask(pipe: Connection, values: list[Any]) -> EncodedOutcome:
    pipe.send(values)
    while isinstance(reply := pipe.recv(), str):
        log.warning("%s", reply)
    if isinstance(reply, InputError):
        raise reply
    return reply


def _serve(pipe: Connection, lifeline: Connection) -> None:
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    os.dup2(2, 1)  # what a library prints must not land in the results
    threading.Thread(target=_end_with, args=(lifeline,), daemon=True).start()
    logging.getLogger("proppr_parse").addHandler(NoticeRelay(pipe.send))
    gc.set_threshold(200_000)  # as in the command's own process
    with suppress(EOFError, ConnectionError):
        job, worker = pickle.loads(pipe.recv_bytes()), None
        while True:
            values = pipe.recv()
            try:
                if worker is None:
                    worker, job = Worker(job), None  # the model's bytes may be large
                pipe.send(worker.answer(values))
            except InputError as error:
                pipe.send(error)


def _end_with(lifeline: Connection) -> None:
    with suppress(EOFError, OSError):
        lifeline.recv_bytes()
    os._exit(1)
