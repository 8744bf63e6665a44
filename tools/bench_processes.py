"""Runs and times whole processes: this project's command, and an existing build of Java ProPPR."""

from __future__ import annotations

import os
import re
import subprocess
import sys
import tempfile
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import NamedTuple


class Run(NamedTuple):
    wall_seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


def run(command: Sequence[object], environment: Mapping[str, str] | None = None) -> Run:
    """On Linux a child's peak memory is never below its parent's, so call this before loading much."""
    words = list(map(str, command))
    with tempfile.TemporaryFile() as output, tempfile.TemporaryFile() as notices:
        start = time.perf_counter()
        try:
            process = subprocess.Popen(words, stdout=output, stderr=notices, env=environment)
        except OSError as error:
            sys.exit(f"cannot run {words[0]}: {error.strerror}")
        _, status, usage = os.wait4(process.pid, 0)
        seconds, process.returncode = time.perf_counter() - start, os.waitstatus_to_exitcode(status)
        output.seek(0)
        notices.seek(0)
        if process.returncode:
            sys.exit(f"{' '.join(words)} failed:\n{notices.read().decode(errors='replace')[-2000:]}")
        peak = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
        return Run(
            seconds, usage.ru_utime + usage.ru_stime, peak / 1e6, output.read().decode(errors="replace")
        )


def run_engine(scratch: Path, *arguments: object) -> Run:
    """With Python's bytecode cached, as it is in an installed package."""
    environment = {**os.environ, "PYTHONPYCACHEPREFIX": str(scratch / "bytecode")}
    environment.pop("PYTHONDONTWRITEBYTECODE", None)
    return run([sys.executable, "-m", "proppr_parse", "engine", *arguments], environment)


class JavaProppr:
    """A checkout that has been built into `bin`. Its rule compiler needs Python 2."""

    def __init__(self, home: Path, python2: str, scratch: Path) -> None:
        if not (home / "bin/edu/cmu/ml/proppr/QueryAnswerer.class").exists():
            sys.exit(f"{home} is not a built Java ProPPR: its classes should be under bin/")
        self._home, self._python2, self._scratch = home, python2, scratch

    def learn(self, program: Path, facts: Path, examples: Path, params: Path, epochs: int) -> list[Run]:
        """Its fastest set-up: idpr, cached examples and local L2, for exactly `epochs` epochs."""
        grounded = self._scratch / "java.grounded"
        sources = self._sources(program, facts, "idpr", 1e-4)
        return [
            self._run("Grounder", *sources, "--queries", examples, "--grounded", grounded),
            self._run(
                *("Trainer", "--train", grounded, "--params", params, "--squashingFunction", "exp"),
                *("--epochs", epochs, "--trainer", f"cached:stableEpochs={epochs + 1}"),
                *("--srw", "ppr:reg=l2:sched=local"),
            ),
        ]

    def answer(
        self,
        program: Path,
        facts: Path,
        queries: Path,
        solutions: Path,
        prover: str,
        epsilon: float,
        params: Path | None = None,
    ) -> Run:
        weights = ("--params", params, "--squashingFunction", "exp") if params else ()
        sources = self._sources(program, facts, prover, epsilon)
        return self._run("QueryAnswerer", *sources, "--queries", queries, "--solutions", solutions, *weights)

    @staticmethod
    def answering_seconds(answering: Run) -> float:
        """By its own clock, which leaves out loading."""
        return int(re.findall(r"Query-answering time: (\d+)", answering.output)[-1]) / 1000

    def _sources(self, program: Path, facts: Path, prover: str, epsilon: float) -> list[str]:
        compiled = self._scratch / "program.wam"
        compiled.write_text(
            run([self._python2, self._home / "src/scripts/compiler.py", "serialize", program]).output
        )
        return [
            "--programFiles",
            f"{compiled}:{facts}",
            "--prover",
            prover,
            "--apr",
            f"eps={epsilon}:alph=0.1",
        ]

    def _run(self, tool: str, *arguments: object) -> Run:
        classes = os.pathsep.join(str(self._home / part) for part in ("bin", "conf", "lib/*"))
        return run(
            ["java", "-Xmx8g", "-cp", classes, f"edu.cmu.ml.proppr.{tool}", *arguments, "--threads", 1]
        )
