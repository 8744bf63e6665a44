"""Measures the engine against Java ProPPR, and prints each figure beside its target.

FOLDER holds program.ppr, facts.cfacts, train.examples, test.examples and recursive/, which has
program.ppr and make_graph.py. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import logging
import subprocess
import sys
import tempfile
import time
from collections import deque
from collections.abc import Callable
from functools import partial
from itertools import islice
from pathlib import Path
from statistics import fmean, median

from bench_processes import JavaProppr, Run, run_engine
from bench_reach import ReachGraph

from proppr_parse.engine import Engine, Learning, Walk
from proppr_parse.engine.batches import Runner
from proppr_parse.engine.formats.examples import read_examples
from proppr_parse.engine.formats.facts import read_facts
from proppr_parse.engine.formats.solutions import read_solutions
from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.prover import Answers, Prover
from proppr_parse.engine.settings import Squash
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.loader import load_program

# Java ProPPR 2.0 on one thread of a two-core AMD EPYC (Zen 4). Rates are those of idpr, its fastest prover.
BASELINE_SECONDS, BASELINE_TOP1 = 231.1, 57.3
BASELINE_QUERIES_PER_SECOND = {100_000: 104.0, 1_000_000: 93.0}

EPOCHS, RECURSIVE_EPSILON, QUERIES_SOLVED_EXACTLY, SMALL_MEMORY_MB = 10, 1e-5, 10, 32
PARTS = ("process", "streaming", "recursive", "threads", "scaling")


class Bench:
    def __init__(self, options: argparse.Namespace, scratch: Path) -> None:
        self.missed, self._cpu_time = 0, options.cpu_time
        self._folder, self._scratch, self._repeats, self._limit = (
            options.folder,
            scratch,
            options.repeats,
            options.limit,
        )
        self._java = options.java and JavaProppr(options.java, options.python2, scratch)
        self._program, self._facts = self._folder / "program.ppr", self._folder / "facts.cfacts"
        self._train, self._test = (self._sample(self._folder / f"{n}.examples") for n in ("train", "test"))
        self._train_tenfold = scratch / "tenfold.examples"
        self._train_tenfold.write_bytes(self._train.read_bytes() * 10)
        self._params, self._solutions = scratch / "params.wts", scratch / "solutions.txt"

    def process(self) -> None:
        """Learn, then answer, as whole processes on one thread (median)"""
        # The first pair fills the caches of kernels and bytecode.
        _, *pairs = [(self._learn(self._train), self._answer()) for _ in range(1 + self._repeats)]
        seconds, top1 = (
            median(self._seconds(learn) + self._seconds(answer) for learn, answer in pairs),
            self._top1(),
        )
        java_seconds, java_top1 = BASELINE_SECONDS, BASELINE_TOP1
        if self._java:
            runs = self._java.learn(self._program, self._facts, self._train, self._params, EPOCHS)
            runs.append(
                self._java.answer(
                    self._program, self._facts, self._test, self._solutions, "idpr", 1e-4, self._params
                )
            )
            java_seconds, java_top1 = sum(self._seconds(run) for run in runs), self._top1()
            self._show("Java: peak memory, MB", max(run.megabytes for run in runs))
        self._show("Java: seconds", java_seconds)
        self._show("learn, seconds", median(self._seconds(learn) for learn, _ in pairs))
        self._show("answer, seconds", median(self._seconds(answer) for _, answer in pairs))
        self._show("times as fast as Java", java_seconds / seconds, least=50)
        self._show("peak memory, MB", max(run.megabytes for pair in pairs for run in pair), most=600)
        self._show("top-1 accuracy, %", top1, least=java_top1)

    def streaming(self) -> None:
        """Learn from ten copies of the examples, with and without a memory budget"""
        self._learn(self._train)
        for title, options in (
            ("in memory", ()),
            (f"{SMALL_MEMORY_MB} MB budget", ("--memory", SMALL_MEMORY_MB)),
        ):
            learn = self._learn(self._train_tenfold, *options)
            self._answer()
            self._show(f"{title}: seconds", self._seconds(learn))
            self._show(f"{title}: peak memory, MB", learn.megabytes, most=600 if options else None)
            self._show(f"{title}: top-1 accuracy, %", self._top1())

    def recursive(self) -> None:
        """Recursive queries on one thread, written to a file, without loading (best run)"""
        sizes = list(BASELINE_QUERIES_PER_SECOND)
        jobs = [self._recursive_job(edges, 1) for edges in sizes]
        times = self._best_times(*jobs)
        for edges, job, seconds in zip(sizes, jobs, times, strict=True):
            program, links, queries = self._graph(edges)
            count, graph = len(queries.read_text().splitlines()), ReachGraph(links)
            job()
            ours = self._first_answers()
            java_rate, dpr_name = (
                BASELINE_QUERIES_PER_SECOND[edges],
                "Java dpr" if self._java else "dpr in Python",
            )
            if self._java:
                runs = [
                    self._java.answer(program, links, queries, self._solutions, prover, RECURSIVE_EPSILON)
                    for prover in ("idpr", "dpr")
                ]
                java_rate, theirs = (
                    count / min(map(JavaProppr.answering_seconds, runs)),
                    self._first_answers(),
                )
            else:
                theirs = {start: graph.dpr(start, RECURSIVE_EPSILON) for start in ours}
            error, dpr_error = (
                fmean(graph.error(*item) for item in found.items()) for found in (ours, theirs)
            )
            self._show(f"{edges:,} edges: Java queries/s", java_rate)
            self._show(f"{edges:,} edges: queries/s", count / seconds)
            self._show(f"{edges:,} edges: times as fast as Java", count / seconds / java_rate, least=20)
            self._show(f"{edges:,} edges: L1 error, against {dpr_name}", error, most=dpr_error)
        # A larger fact base fits the processor's caches less well, though the work is the same.
        self._show("time per query, larger over smaller graph", times[1] / times[0], most=1.25)

    def threads(self) -> None:
        """Speed of two threads over one, without reading files (best run)"""
        facts = read_facts(self._facts)
        prover, weights = Prover(load_program(self._program), facts), Weights(symbols=facts.symbols)
        batches = list(read_examples(self._train_tenfold, facts.symbols))

        def ground(jobs: int) -> GraphStore:
            graphs, runner = GraphStore(facts.symbols), Runner(prover, weights, jobs, print)
            for batch in batches:
                for grounding in runner.ground(batch):
                    graphs.add(grounding)
            return graphs

        def answer(jobs: int) -> None:
            for batch in batches:
                deque(Runner(prover, weights, jobs, print).answer(batch, Answers.normalized), 0)

        graphs, start = ground(1), Weights(EdgeFunction.of_proppr(Squash.EXP))
        tasks: list[tuple[str, Callable[[int], Callable[[], object]], float]] = [
            ("grounding", lambda jobs: partial(ground, jobs), 1.6),
            ("answering", lambda jobs: partial(answer, jobs), 1.6),
            ("answering recursive queries", partial(self._recursive_job, 100_000), 1.6),
            (
                "an epoch",
                lambda jobs: Learner(graphs, start, Walk.alpha, Learning(), jobs=jobs).run_epoch,
                1.4,
            ),
        ]
        for title, job, target in tasks:
            one, two = self._best_times(job(1), job(2), threaded=True)
            self._show(title, one / two, least=target)

    def scaling(self) -> None:
        """Time for ten times the queries, without start-up (best run)"""
        engine = Engine(self._program, self._facts, jobs=1)
        learn = partial(engine.learn, squash="exp", learning=Learning(epochs=EPOCHS))
        answer = partial(engine.write_solutions, path=self._solutions, params=learn(self._train))
        for title, job in (("answering", answer), ("learning", learn)):
            once, tenfold = self._best_times(partial(job, self._train), partial(job, self._train_tenfold))
            self._show(title, tenfold / once, most=12)

    def _learn(self, examples: Path, *options: object) -> Run:
        settings = "--squash", "exp", "--epochs", EPOCHS, *options
        return self._command("learn", "--examples", examples, "-o", self._params, *settings)

    def _answer(self) -> Run:
        return self._command(
            "answer", "--queries", self._test, "--params", self._params, "-o", self._solutions
        )

    def _command(self, name: str, *options: object) -> Run:
        walk = "--alpha", 0.1, "--epsilon", 1e-4, "--jobs", 1
        return run_engine(self._scratch, name, self._program, "--facts", self._facts, *walk, *options)

    def _top1(self) -> float:
        scored = run_engine(
            self._scratch, "eval", "--examples", self._test, "--solutions", self._solutions, "--json"
        )
        return json.loads(scored.output)["top1"]

    def _graph(self, edges: int) -> tuple[Path, Path, Path]:
        source, folder = self._folder / "recursive", self._scratch / str(edges)
        if not folder.exists():
            subprocess.run([sys.executable, source / "make_graph.py", str(edges), folder], check=True)
        return source / "program.ppr", folder / "links.graph", self._sample(folder / "queries.examples")

    def _recursive_job(self, edges: int, jobs: int) -> Callable[[], None]:
        program, links, queries = self._graph(edges)
        engine = Engine(program, links, walk=Walk(epsilon=RECURSIVE_EPSILON), jobs=jobs)
        return partial(engine.write_solutions, queries, self._solutions)

    def _first_answers(self) -> dict[str, dict[str, float]]:
        """From the start node of a `reach` query to the score of each node reached."""
        solved = [
            query for query in read_solutions(self._solutions) if query.number <= QUERIES_SOLVED_EXACTLY
        ]
        return {
            query.query.removeprefix("reach(").split(",")[0]: {
                goal.removesuffix(").").split(",")[1]: score
                for goal, score in zip(query.goals, query.scores, strict=True)
            }
            for query in solved
        }

    def _sample(self, examples: Path) -> Path:
        if self._limit is None:
            return examples
        sample = self._scratch / f"{examples.parent.name}.{examples.name}"
        sample.write_bytes(b"".join(islice(examples.read_bytes().splitlines(keepends=True), self._limit)))
        return sample

    def _best_times(self, *jobs: Callable[[], object], threaded: bool = False) -> list[float]:
        """Jobs take turns, so that a slow spell of the machine hits all alike. The first turn warms up."""
        clock = time.process_time if self._cpu_time and not threaded else time.perf_counter
        _, *turns = [[_time(job, clock) for job in jobs] for _ in range(1 + self._repeats)]
        return [min(times) for times in zip(*turns, strict=True)]

    def _seconds(self, run: Run) -> float:
        return run.cpu_seconds if self._cpu_time else run.wall_seconds

    def _show(self, title: str, value: float, least: float | None = None, most: float | None = None) -> None:
        verdict = ""
        if (target := most if least is None else least) is not None:
            met = value <= target if least is None else value >= target
            self.missed += not met
            verdict = f"  {'<=' if least is None else '>='} {target:<8.3g} {'ok' if met else 'MISSED'}"
        shown = f"{value:,.0f}" if value >= 100 else f"{value:.3g}"
        print(f"  {title:<52}{shown:>9}{verdict}", flush=True)


def _time(job: Callable[[], object], clock: Callable[[], float]) -> float:
    start = clock()
    job()
    return clock() - start


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", metavar="FOLDER", type=Path)
    parser.add_argument(
        "--java", metavar="PATH", type=Path, help="a built Java ProPPR to time in the same run"
    )
    parser.add_argument(
        "--python2", metavar="COMMAND", default="python2", help="runs Java ProPPR's rule compiler"
    )
    parser.add_argument(
        "--cpu-time", action="store_true", help="time one thread by CPU use, on a busy machine"
    )
    parser.add_argument("--only", nargs="+", choices=PARTS, default=PARTS)
    parser.add_argument("--repeats", metavar="N", type=int, default=5)
    parser.add_argument("--limit", metavar="N", type=int, help="use only the first N queries of each file")
    options = parser.parse_args()
    for name in ("program.ppr", "facts.cfacts", "train.examples", "test.examples", "recursive/make_graph.py"):
        if not (options.folder / name).is_file():
            parser.error(f"{options.folder} has no {name}")
    if options.repeats < 1 or (options.limit is not None and options.limit < 1):
        parser.error("--repeats and --limit must be above 0")
    if options.cpu_time and options.java:
        parser.error("--cpu-time would count Java's background threads against it; leave one of them out")
    logging.disable(logging.WARNING)
    if options.java:
        print(f"Java figures are measured in this run, with {options.java}.")
    else:
        print("No --java: Java figures are the recorded baseline, from a two-core AMD EPYC (Zen 4).")
    if options.limit:
        print(f"A trial on {options.limit} queries a file: the targets and the baseline are for whole files.")
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(options, Path(scratch))
        for part in (getattr(bench, name) for name in PARTS if name in options.only):
            print(f"\n{part.__doc__}", flush=True)
            part()
    return int(bench.missed > 0)


if __name__ == "__main__":
    sys.exit(main())
