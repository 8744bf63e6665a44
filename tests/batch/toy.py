"""A job that needs no model, and whose records tell its worker to fail, die or wait.

`python -m batch.toy shout ...` runs it as a command.
"""

import logging
import os
import signal
import time
from dataclasses import dataclass
from pathlib import Path

from proppr_parse.batch.job import Identity, Outcome
from proppr_parse.support.errors import InputError

log = logging.getLogger("proppr_parse.toy")


def wait_until(condition):
    deadline = time.monotonic() + 180
    while not (found := condition()):
        assert time.monotonic() < deadline, "gave up waiting"
        time.sleep(0.02)
    return found


@dataclass
class Shout:
    """It leaves a trace of what it does in the folder `traces`."""

    traces: Path
    model: str = "0" * 64
    ending: str = "!"
    suffix = ".txt"
    chunk_size = 3
    most_workers = None

    @property
    def identity(self):
        return Identity("shout", self.model, {"ending": self.ending})

    def size_of(self, value):
        if value.startswith("log to "):  # here, and not in a worker
            logging.getLogger(value.split()[-1]).error("a closed socket", exc_info=OSError())
        return 1

    def read(self, source):
        return source.lines()

    def load(self):
        if self.model == "damaged":
            raise InputError("the model is damaged", "toy.model")
        self._trace("loads", os.getpid())
        return self._work

    def report(self, tally):
        log.info("letters: %d", tally.counts["letters"])

    def traced(self, name):
        return (self.traces / name).read_text().splitlines() if (self.traces / name).exists() else []

    def _trace(self, name, line):
        with (self.traces / name).open("a") as stream:
            stream.write(f"{line}\n")

    def _work(self, lines):
        outcome = Outcome([self._shout(line) for line in lines])
        outcome.tally.note("letters", sum(map(len, lines)))
        return outcome

    def _shout(self, line):
        self._trace("records", line)
        if line == "die" or (line == "die once" and self.traced("records").count(line) == 1):
            os.kill(os.getpid(), signal.SIGKILL)
        if line == "wait":
            wait_until((self.traces / "go").exists)
        if line == "warn":
            log.warning("a word from the worker")
        return InputError("not a nice word") if line == "bad" else f"{line.upper()}{self.ending}\n"


if __name__ == "__main__":
    from batch import toy

    from proppr_parse.cli import batch_options as options
    from proppr_parse.cli.main import app, main

    @app.command()
    def shout(
        files: options.Files = None,
        output: options.Output = "-",
        jobs: options.Jobs = None,
        cluster: options.Cluster = None,
        rejects: options.Rejects = None,
    ):
        job = toy.Shout(Path("traces").resolve())
        options.run_batch(job, files, output, jobs=jobs, cluster=cluster, rejects=rejects, shard_size=10)

    main()
