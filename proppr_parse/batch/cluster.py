"""Workers on a Dask cluster."""

from __future__ import annotations

import logging
import pickle
import threading
import time
import uuid
from collections import deque
from collections.abc import Generator, Iterable, Iterator
from concurrent.futures import CancelledError
from contextlib import contextmanager, suppress
from typing import Any

from distributed import Client, Future, KilledWorker, SchedulerPlugin, WorkerPlugin, get_worker

import proppr_parse
from proppr_parse.batch.chunks import Chunk
from proppr_parse.batch.job import Job
from proppr_parse.batch.worker import EncodedOutcome, NoticeRelay, Worker
from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)

_SECONDS_TO_CONNECT = 10
_SECONDS_BETWEEN_COUNTS = 2
_SECONDS_ALL_PAUSED = 60


def answer_on_cluster(
    job: Job[Any], chunks: Iterable[Chunk], address: str
) -> Generator[tuple[Chunk, EncodedOutcome], None, None]:
    with _connection(address) as client:
        name = _install(client, job)
        running: deque[tuple[Chunk, Future]] = deque()
        workers = _WorkerWatch(client)
        for number, chunk in enumerate(chunks):
            future = client.submit(_answer, name, pickle.dumps(chunk.values), key=f"{name}-{number}")
            running.append((chunk, future))
            while len(running) > 3 * workers.now():
                yield _collect(*running.popleft(), workers)
        while running:
            yield _collect(*running.popleft(), workers)


@contextmanager
def _connection(address: str) -> Iterator[Client]:
    try:
        client = Client(address, timeout=_SECONDS_TO_CONNECT, set_as_default=False)
    except (OSError, ValueError) as error:
        raise InputError(f"cannot reach a Dask scheduler at {address} ({error})") from None
    try:
        yield client
    except Exception as error:
        is_lost = isinstance(error, OSError | CancelledError) or client.status != "running"
        if is_lost and not isinstance(error, InputError):
            raise InputError(f"lost the Dask scheduler at {address}") from None
        raise
    finally:
        client.close()


def _install(client: Client, job: Job[Any]) -> str:
    name = f"proppr-parse-{uuid.uuid4().hex}"
    try:
        client.register_plugin(_Cleaner(name, client.id), name=name)
        client.register_plugin(_JobPlugin(job), name=name)
    except (ImportError, AttributeError) as error:
        needed = f"the scheduler and every worker need proppr-parse {proppr_parse.__version__}"
        raise InputError(f"{needed} ({error})") from None
    return name


def _collect(chunk: Chunk, future: Future, workers: _WorkerWatch) -> tuple[Chunk, EncodedOutcome]:
    try:
        while not future.done():
            with suppress(TimeoutError):
                future.result(_SECONDS_BETWEEN_COUNTS)
            workers.now()
        notices, answer = future.result()
    except KilledWorker:
        raise chunk.fault("several Dask workers in turn died on the records from here on") from None
    for notice in notices:
        log.warning("%s", notice)
    if isinstance(answer, InputError):
        raise answer
    return chunk, answer


class _WorkerWatch:
    """Workers come, go and pause, and with them changes the number of chunks that keeps all busy."""

    def __init__(self, client: Client) -> None:
        self._client, self._count, self._due = client, 0, 0.0
        self._paused: set[str] = set()
        self._last_at_work = time.monotonic()

    def now(self) -> int:
        if time.monotonic() >= self._due:
            self._look()
            self._due = time.monotonic() + _SECONDS_BETWEEN_COUNTS
        return self._count or 1

    def _look(self) -> None:
        workers = self._client.sync(self._client.scheduler.identity)["workers"]
        paused = {address for address, worker in workers.items() if worker["status"] == "paused"}
        if not workers and (self._count or not self._due):
            log.warning("The cluster has no workers; waiting for one to join.")
        advice = "give `dask worker` a higher --memory-limit, or fewer --nworkers"
        for address in sorted(paused - self._paused):
            limit = f"{(workers[address]['memory_limit'] or 0) / 1e6:,.0f} MB"
            log.warning(
                "The Dask worker %s has paused near its memory limit of %s; %s", address, limit, advice
            )
        self._count, self._paused = len(workers), paused
        if not workers or len(paused) < len(workers):
            self._last_at_work = time.monotonic()
        elif time.monotonic() - self._last_at_work > _SECONDS_ALL_PAUSED:
            raise InputError(f"every Dask worker has been paused for {_SECONDS_ALL_PAUSED} s; {advice}")


class _JobPlugin(WorkerPlugin):
    """The scheduler hands a plugin to each worker once, also to those that join later or restart."""

    def __init__(self, job: Job[Any]) -> None:
        self._job, self._release = pickle.dumps(job), proppr_parse.__version__

    def setup(self, worker: object) -> None:
        self._lock = threading.Lock()
        self._worker: Worker | None = None

    def answer(self, values: list[Any]) -> tuple[list[str], EncodedOutcome | InputError]:
        notices: list[str] = []
        relay, project_log = NoticeRelay(notices.append), logging.getLogger("proppr_parse")
        with self._lock:
            project_log.addHandler(relay)
            try:
                return notices, self._loaded().answer(values)
            except InputError as error:
                return notices, error
            finally:
                project_log.removeHandler(relay)

    def _loaded(self) -> Worker:
        """Loading in `setup` would hold up the worker's heartbeat."""
        if self._release != proppr_parse.__version__:
            raise InputError(
                f"a Dask worker has proppr-parse {proppr_parse.__version__}, not {self._release}"
            )
        if self._worker is None:
            self._worker, self._job = Worker(pickle.loads(self._job)), b""
        return self._worker


class _Cleaner(SchedulerPlugin):
    """Frees the model when the run's client goes, even if it was killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.loop.add_callback(self._clean, scheduler)

    async def _clean(self, scheduler: Any) -> None:
        if self.name in scheduler.plugins:
            scheduler.remove_plugin(self.name)
        if self.name in scheduler.worker_plugins:
            await scheduler.unregister_worker_plugin(None, self.name)


def _answer(name: str, values: bytes) -> tuple[list[str], EncodedOutcome | InputError]:
    """The values come pickled, or Dask would search them for tasks."""
    plugin = get_worker().plugins.get(name)
    if not isinstance(plugin, _JobPlugin):
        return [], InputError("a Dask worker did not receive the model; see its log")
    return plugin.answer(pickle.loads(values))
