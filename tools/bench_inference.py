"""Times `engine answer` and `check` on one large program, as whole processes, beside Java ProPPR.

It also counts the queries that were cut short, and the answers of Java's that are missing.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import median

from bench_processes import JavaProppr, Run, run

from proppr_parse.engine import Engine, Walk
from proppr_parse.engine.formats.solutions import read_solutions


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    for name in ("program", "facts", "queries"):
        parser.add_argument(name, type=Path)
    parser.add_argument("--limit", type=int, default=300, help="how many of the queries to ask")
    parser.add_argument("--repeats", type=int, default=3)
    parser.add_argument("--java", type=Path, help="a Java ProPPR checkout, built into bin/")
    parser.add_argument(
        "--solutions", type=Path, help="dpr's answers from an earlier run, in place of --java"
    )
    parser.add_argument("--python2", default="python2", help="the interpreter for Java's rule compiler")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        compare(options, Path(folder))


def compare(options: argparse.Namespace, scratch: Path) -> None:
    queries, theirs = scratch / "queries.examples", scratch / "java.solutions"
    with options.queries.open("rb") as lines:
        queries.write_bytes(b"".join(islice(lines, options.limit)))
    command = sys.executable, "-m", "proppr_parse"
    inputs = options.program, "--facts", options.facts, "--queries", queries

    def timed(title: str, job: Callable[[], Run], repeats: int) -> float:
        runs = [job() for _ in range(repeats)]
        seconds = median(each.wall_seconds for each in runs)
        print(f"{title}: {seconds:.2f} s, {median(each.cpu_seconds for each in runs):.2f} s of CPU")
        return seconds

    answer = [*command, "engine", "answer", *inputs, "--jobs", 1, "-o", scratch / "solutions"]
    run(answer)  # fills the cache of kernels
    seconds = timed("answer", lambda: run(answer), options.repeats)
    timed("check", lambda: run([*command, "check", *inputs]), options.repeats)
    results = Engine(options.program, options.facts).answer(queries)
    cut, failed = sum(bool(each.cut) for each in results), sum(bool(each.error) for each in results)
    print(f"{sum(len(each.answers) for each in results)} answers; {cut} queries cut, {failed} failed")
    if options.java:
        java = JavaProppr(options.java, options.python2, scratch)
        asked = options.program, options.facts, queries, theirs
        jobs = {prover: partial(java.answer, *asked, prover, Walk.epsilon) for prover in ("idpr", "dpr")}
        java_seconds = min(timed(f"Java, {prover}", job, 1) for prover, job in jobs.items())
        print(f"{java_seconds / seconds:.1f} times as fast as Java's faster prover")
    if options.java or options.solutions:
        found = {
            (number, f"{answer.goal}.") for number, each in enumerate(results, 1) for answer in each.answers
        }
        solved = read_solutions(theirs if options.java else options.solutions)
        wanted = {(query.number, goal) for query in solved for goal in query.goals}
        print(f"{len(wanted - found)} of dpr's {len(wanted)} answers are missing")


if __name__ == "__main__":
    main()
