"""Measures the parser's speed and memory beside UDPipe, and prints the speed tables of docs/results.md.

It needs the Weibo treebank, `ufal.udpipe`, and for --plot, matplotlib. Run it on an idle machine.
Parsing is timed on one thread, from the text of the input to the text of the CoNLL-U, without loading.
"""

from __future__ import annotations

import argparse
import gc
import os
import subprocess
import sys
import tempfile
import time
import tracemalloc
from collections.abc import Callable, Iterable
from functools import partial
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

from udpipe_peer import UDPipe, tagged

import proppr_parse
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.corpus.inputs import read_input
from proppr_parse.parser.pipeline import Parser
from proppr_parse.trees.scoring import score
from proppr_parse.trees.sentence import Sentence

COPIES, ROUNDS = 20, 5
SLOW = "neural.ppr"  # timed once, on one copy
LENGTHS = (20, 50, 100, 200)
TOKENS_AT_EACH_LENGTH = 40_000
# Test UAS, and speed relative to UDPipe, from one run of each beside it on another two-core machine.
OTHER_PEERS = {
    "MaltParser": (65.5, 16_500 / 19_300),
    "spaCy": (65.3, 9_900 / 19_300),
    "BERT + biaffine": (75.6, 250 / 19_300),
}


class Process(NamedTuple):
    seconds: float
    cpu_seconds: float
    megabytes: float
    output: str


class Point(NamedTuple):
    uas: float
    speed: float


def run(*arguments: object, text: str = "", environment: dict[str, str] | None = None) -> Process:
    """A whole `proppr-parse` process. `environment` adds to this one's."""
    environment = os.environ | (environment or {})
    with (
        tempfile.TemporaryFile() as given,
        tempfile.TemporaryFile() as printed,
        tempfile.TemporaryFile() as said,
    ):
        given.write(text.encode())
        given.seek(0)
        # Without -P, the package in the current folder would hide one that PYTHONPATH names.
        command = [sys.executable, "-P", "-m", "proppr_parse", *map(str, arguments)]
        started = time.perf_counter()
        process = subprocess.Popen(command, stdin=given, stdout=printed, stderr=said, env=environment)
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - started
        printed.seek(0), said.seek(0)
        if status:
            sys.exit(said.read().decode())
        cpu_seconds = usage.ru_utime + usage.ru_stime
        return Process(seconds, cpu_seconds, usage.ru_maxrss / 1024, printed.read().decode())


def best_time(job: Callable[[], object], repeats: int = 3) -> float:
    def once() -> float:
        started = time.perf_counter()
        job()
        return time.perf_counter() - started

    return min(once() for _ in range(repeats))


def parse_file(parser: Parser, path: Path) -> str:
    return "".join(sentence.to_conllu() for sentence in parser.stream(read_input(path)))


def print_table(header: list[str], rows: Iterable[list[object]]) -> None:
    for row in (header, ["---"] * len(header), *rows):
        print(f"| {' | '.join(map(str, row))} |", flush=True)
    print()


def weibo_treebank() -> list[list[Sentence]]:
    paths = [installed_split("weibo", split) for split in ("train", "dev", "test")]
    if None in paths:
        sys.exit("The Weibo treebank is not installed; run: proppr-parse data fetch weibo")
    return [read_treebank(path) for path in paths if path]


def train_all(names: list[str], scratch: Path, cold: bool) -> dict[str, Parser]:
    rows = []
    for name in names:
        command = "train", f"rules/{name}.ppr", "-o", scratch / f"{name}.model"
        run(*command, "--epochs", 1)  # fills the caches
        trained = run(*command)
        rows.append([f"`train rules/{name}.ppr`", f"{trained.seconds:.1f}", f"{trained.megabytes:.0f}"])
    one_post = min(run("parse", text="这家店的咖啡真好喝！\n") for _ in range(4))
    rows.append(["`parse`, one post", f"{one_post.seconds:.2f}", f"{one_post.megabytes:.0f}"])
    if cold:
        no_kernels = {"NUMBA_CACHE_DIR": str(scratch / "kernels")}
        first = run("train", "rules/full.ppr", "-o", scratch / "cold.model", environment=no_kernels)
        rows.append(
            ["`train rules/full.ppr`, compiling too", f"{first.seconds:.1f}", f"{first.megabytes:.0f}"]
        )
    print_table(["Whole process, all cores", "Seconds", "Peak MB"], rows)
    # A child process starts as large as its parent, so the models are loaded only now.
    parsers = {name: proppr_parse.load(scratch / f"{name}.model") for name in names}
    gc.freeze()  # searching what was loaded for garbage belongs to loading; the command line avoids it too
    return parsers


def race(
    parsers: dict[str, Parser], peer: UDPipe, gold: list[Sentence], raw: bool, scratch: Path
) -> dict[str, Point]:
    text = "".join("".join(t.form for t in tree.tokens) + "\n" for tree in gold) if raw else tagged(gold)
    given, output = scratch / ("posts.txt" if raw else "tagged.conllu"), scratch / "output.conllu"
    jobs: dict[str, Callable[[], str]] = {
        f"{name}.ppr": partial(parse_file, each, given) for name, each in parsers.items()
    }
    jobs["UDPipe"] = lambda: peer.process(given.read_text("utf-8"), raw)
    points: dict[str, Point] = {}
    for name, job in jobs.items():
        given.write_text(text, "utf-8")
        output.write_text(job(), "utf-8")
        speed = sum(len(tree.tokens) for tree in gold) / best_time(job, 1) if name == SLOW else 0
        points[name] = Point(score(gold, read_treebank(output)).uas, speed)
    given.write_text(text * COPIES, "utf-8")
    # The parsers take turns, so that a change in the machine's speed favours none.
    for name in [name for name in jobs if name != SLOW] * ROUNDS:
        speed = COPIES * sum(len(tree.tokens) for tree in gold) / best_time(jobs[name], 1)
        points[name] = points[name]._replace(speed=max(speed, points[name].speed))
    print_table(
        ["From raw text" if raw else "Words and tags given", "UAS", "Tokens/s", "Times UDPipe's"],
        (
            [name, f"{point.uas:.1f}", f"{point.speed:,.0f}", f"{point.speed / points['UDPipe'].speed:.2f}"]
            for name, point in points.items()
        ),
    )
    return points


def length_curve(parser: Parser, gold: list[Sentence]) -> None:
    """The test set's words, cut afresh into sentences of one length."""
    rows = []
    for length in LENGTHS:
        words = cycle(token for tree in gold for token in tree.tokens)
        sentences = [Sentence(list(islice(words, length))) for _ in range(TOKENS_AT_EACH_LENGTH // length)]
        seconds = best_time(partial(parser.parse, sentences))
        tracemalloc.start()
        tokens = sum(len(sentence.tokens) for sentence in parser.stream(sentences))
        peak = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        rows.append([length, f"{1e6 * seconds / tokens:.1f}", f"{peak / 2**20:.1f}"])
    print_table(["Tokens a sentence", "µs a token", "Peak working MB"], rows)


def english_speed() -> None:
    test = installed_split("tweebank-v2", "test")
    if test is None:
        sys.exit("Tweebank is not installed; run: proppr-parse data fetch tweebank-v2")
    started = time.perf_counter()
    parser = proppr_parse.train("rules/english.ppr")
    seconds, tokens = time.perf_counter() - started, sum(len(tree.tokens) for tree in read_treebank(test))
    speed = tokens / best_time(partial(parse_file, parser, test))
    print_table(
        ["Tweebank, with labels", "Seconds to train", "Tokens/s"],
        [["english.ppr", f"{seconds:.0f}", f"{speed:,.0f}"]],
    )


def plot(points: dict[str, Point], path: Path) -> None:
    from matplotlib import pyplot

    udpipe = points["UDPipe"].speed
    scaled = {name: Point(uas, ratio * udpipe) for name, (uas, ratio) in OTHER_PEERS.items()}
    ours = {name: point for name, point in points.items() if name != "UDPipe"}
    _, axes = pyplot.subplots(figsize=(7.2, 4.2), layout="constrained")
    for label, group, style in (
        ("proppr-parse", ours, {"color": "#0b5cad"}),
        ("Peer, timed in the same run", {"UDPipe": points["UDPipe"]}, {"color": "#555555", "marker": "s"}),
        (
            "Peer, scaled from another run",
            scaled,
            {"facecolors": "none", "edgecolors": "#555555", "marker": "s"},
        ),
    ):
        axes.scatter(
            [p.speed for p in group.values()], [p.uas for p in group.values()], 50, label=label, **style
        )
        for name, point in group.items():
            side = -1 if name == "spaCy" else 1
            place = {
                "xytext": (8 * side, -3),
                "textcoords": "offset points",
                "ha": "left" if side > 0 else "right",
            }
            axes.annotate(name, (point.speed, point.uas), **place)
    axes.set(xscale="log", xlabel="Tokens a second, one thread", ylabel="Test UAS, words and tags given")
    axes.margins(x=0.15, y=0.1)
    axes.grid(alpha=0.25)
    axes.legend(loc="upper right")
    pyplot.savefig(path, dpi=110)


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__)
    arguments.add_argument("--neural", action="store_true", help="time rules/neural.ppr too")
    arguments.add_argument("--english", action="store_true", help="time rules/english.ppr too")
    arguments.add_argument("--cold", action="store_true", help="time a first run too, which compiles")
    arguments.add_argument("--plot", type=Path, help="draw accuracy against speed into this file")
    options = arguments.parse_args()
    train, dev, test = weibo_treebank()
    with tempfile.TemporaryDirectory() as folder:
        parsers = train_all(["full", "fast", *["neural"] * options.neural], Path(folder), options.cold)
        peer = UDPipe(train, dev)
        points = race(parsers, peer, test, False, Path(folder))
        race({name: parsers[name] for name in ("full", "fast")}, peer, test, True, Path(folder))
    length_curve(parsers["full"], test)
    if options.english:
        english_speed()
    if options.plot:
        plot(points, options.plot)


if __name__ == "__main__":
    main()
