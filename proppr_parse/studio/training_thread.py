"""One training at a time in the background, which can be watched and cancelled."""

from __future__ import annotations

import logging
import threading
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from proppr_parse.parser.training import Progress, Watcher
from proppr_parse.support import jit
from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)


class _Cancelled(Exception):
    pass


class Training:
    """`state` goes from running to done, failed or cancelled. It starts once `after` has stopped."""

    def __init__(self, work: Callable[[Watcher], None], after: Training | None = None) -> None:
        self.number: int = after.number + 1 if after else 1
        self.state = "running"
        self.progress = Progress("getting ready", 0, 0)
        self.error: InputError | None = None
        self.warnings: list[str] = []
        self._cancelled = threading.Event()
        self._thread = threading.Thread(target=self._run, args=(work, after), daemon=True)
        self._thread.start()

    @property
    def is_stopping(self) -> bool:
        """Cancelled, but still in a step that cannot be interrupted."""
        return self.state == "running" and self._cancelled.is_set()

    def cancel(self) -> None:
        self._cancelled.set()

    def wait(self) -> None:
        self._thread.join()

    def _watch(self, progress: Progress) -> None:
        self.progress = progress
        if self._cancelled.is_set():
            raise _Cancelled

    def _hear(self, record: logging.LogRecord) -> None:
        if record.name == jit.__name__ and record.getMessage().startswith("Compiling"):
            self.progress = Progress("compiling the engine, once for this machine", 0, 0)
        elif record.getMessage() not in self.warnings:
            self.warnings.append(record.getMessage())

    def _run(self, work: Callable[[Watcher], None], after: Training | None) -> None:
        if after is not None:
            after.cancel()
            after.wait()
        try:
            self._watch(self.progress)
            with listening(self._hear):
                work(self._watch)
            self.state = "done"
        except _Cancelled:
            self.state = "cancelled"
        except InputError as error:
            self.error, self.state = error, "failed"
        except Exception as error:
            log.exception("Training failed")
            self.error, self.state = InputError(f"training failed with {error!r}"), "failed"


@contextmanager
def listening(hear: Callable[[logging.LogRecord], None]) -> Iterator[None]:
    """Passes on the warnings of this thread, since the user is watching the page and not the terminal."""
    listener, project = _Listener(hear), logging.getLogger("proppr_parse")
    project.addHandler(listener)
    try:
        yield
    finally:
        project.removeHandler(listener)


class _Listener(logging.Handler):
    def __init__(self, hear: Callable[[logging.LogRecord], None]) -> None:
        super().__init__(logging.WARNING)
        self._hear, self._thread = hear, threading.get_ident()

    def emit(self, record: logging.LogRecord) -> None:
        if record.thread == self._thread:
            self._hear(record)
