"""A job inside the process that does its work."""

from __future__ import annotations

import logging
from collections.abc import Callable
from typing import Any, NamedTuple

from proppr_parse.batch.job import Job
from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally

ATTEMPTS = 3
"""How many workers may die on one chunk."""


class EncodedOutcome(NamedTuple):
    """An `Outcome` that is ready to be written."""

    outputs: list[bytes | InputError]
    tally: Tally


class Worker:
    def __init__(self, job: Job[Any]) -> None:
        self._work = job.load()

    def answer(self, values: list[Any]) -> EncodedOutcome:
        if not values:
            return EncodedOutcome([], Tally())
        outcome = self._work(values)
        # Half an emoji comes out as its JSON escape.
        outputs = [
            each.encode(errors="backslashreplace") if isinstance(each, str) else each
            for each in outcome.outputs
        ]
        return EncodedOutcome(outputs, outcome.tally)


class NoticeRelay(logging.Handler):
    """Passes a worker's warnings on, towards the process that the user is watching."""

    def __init__(self, send: Callable[[str], object]) -> None:
        super().__init__(logging.WARNING)
        self._send = send

    def emit(self, record: logging.LogRecord) -> None:
        self._send(record.getMessage())
