"""Times parsing beside its peers, and the waits at the start, in CPU seconds on one thread.

    python tools/bench_speed.py POSTS.txt --release FOLDER --spacy FOLDER

It needs the Weibo treebank, `ufal.udpipe`, and for --spacy, `spacy-pkuseg`. A peer that is not given is left
out. Rivals take short turns, so that a change in the machine's speed favours none. Each turn brings new
posts, so that no cache has seen them. Loading and the first turn are not timed.
"""

from __future__ import annotations

import argparse
import compileall
import os
import random
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import ExitStack
from itertools import islice
from pathlib import Path

from bench_parser import Process, print_table, run, weibo_treebank
from speed_contestant import SHIPPED
from udpipe_peer import UDPipe, tagged

import proppr_parse
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.files import read_lines
from proppr_parse.support.resources import RULES
from proppr_parse.trees.scoring import score

TURNS, COPIES = 10, 5
POSTS = {"weibo": 500, "ud": 250, "single": 150}  # in a turn
USER_WORDS = 1_000_000
PARTS = ("first-parse", "user-words", "tagged", *POSTS)
ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "MKL_NUM_THREADS"), "1")

Row = list[object]
Turn = Callable[[Path], float]


class Benchmark:
    def __init__(self, posts: list[str], release: Path | None, spacy: Path | None, scratch: Path) -> None:
        self.posts, self.spacy, self.scratch = posts, spacy, scratch
        self.release = {"PYTHONPATH": str(release.resolve())} if release else None

    def first_parse(self) -> Iterator[Row]:
        """With no compiled kernels and no cached dictionary. Later parts use what the release compiles."""
        peer: Row = ["", ""]
        if self.release:
            self.release |= self._empty_caches("release")
            peer = _cost(self._start(environment=self.release))
        caches = self._empty_caches("own")
        yield ["First `parse` after installing", *_cost(self._start(environment=caches)), *peer]
        yield ["Then the first `parse -m ud`", *_cost(self._start("-m", "ud", environment=caches)), "", ""]

    def user_words(self) -> Iterator[Row]:
        chance, path = random.Random(0), self.scratch / "words.txt"
        characters = [chr(code) for code in range(0x4E00, 0x4E00 + 5000)]
        with path.open("w", encoding="utf-8") as stream:
            for _ in range(USER_WORDS):
                word = "".join(chance.choices(characters, k=chance.randint(2, 5)))
                stream.write(f"{word} {chance.randint(1, 999)} {chance.choice(['n', 'nz', 'v'])}\n")
        cache = {"PROPPR_PARSE_CACHE": str(self.scratch / "words")}

        def best_start(*options: object) -> Row:
            starts = (self._start(*options, environment=cache) for _ in range(3))
            return _cost(min(starts, key=lambda start: start.cpu_seconds))

        yield ["A later `parse`", *best_start(), "", ""]
        first = self._start("--user-dict", path, environment=cache)
        yield [f"With {USER_WORDS:,} user words, first start", *_cost(first), "", ""]
        yield [f"With {USER_WORDS:,} user words, later", *best_start("--user-dict", path), "", ""]

    def tagged(self) -> Iterator[Row]:
        train, dev, test = weibo_treebank()
        udpipe = UDPipe(train, dev)
        given, once, parsed = (self.scratch / f"{name}.conllu" for name in ("given", "once", "parsed"))
        given.write_text(tagged(test) * COPIES, "utf-8")
        once.write_text(tagged(test), "utf-8")

        def uas(output: str) -> str:
            parsed.write_text(output, "utf-8")
            return f"test UAS {score(test, read_treebank(parsed)).uas:.1f}"

        def udpipe_turn(path: Path) -> float:
            started = time.process_time()
            udpipe.process(path.read_text("utf-8"), raw=False)
            return time.process_time() - started

        models = {name: self.scratch / f"{name}.model" for name in ("full.ppr", "fast.ppr")}
        for name, model in models.items():
            run("train", RULES / name, "-o", model, "--jobs", 1)
        with ExitStack() as running:
            turns = [_contestant(running, "file", model) for model in models.values()]
            tokens = COPIES * sum(len(tree.tokens) for tree in test)
            *ours, theirs = _race([given] * (TURNS + 1), tokens, *turns, udpipe_turn)
        peer = f"UDPipe ({uas(udpipe.process(tagged(test), raw=False))})"
        for (name, model), speed in zip(models.items(), ours, strict=True):
            accuracy = uas(run("parse", once, "-m", model, "--jobs", 1).output)
            yield _row(f"`{name}`, words and tags given ({accuracy}): tokens", peer, speed, theirs)

    def raw(self, part: str) -> Iterator[Row]:
        posts, paths = iter(self.posts), [self.scratch / f"posts-{turn}.txt" for turn in range(TURNS + 1)]
        for path in paths:
            path.write_text("".join(f"{post}\n" for post in islice(posts, POSTS[part])), "utf-8")
        kind = "posts" if part == "single" else "file"
        with ExitStack() as running:
            turns = [_contestant(running, kind, "ud" if part == "ud" else SHIPPED)]
            if part == "ud" and self.spacy:
                turns.append(_contestant(running, "spacy", self.spacy))
            elif part != "ud" and self.release:
                turns.append(_contestant(running, kind, SHIPPED, self.release))
            speeds = _race(paths, POSTS[part], *turns)
        work = "One post a call from Python" if part == "single" else f"`{part}`, raw posts to CoNLL-U"
        yield _row(f"{work}: posts", "spaCy without NER" if part == "ud" else "The release", *speeds)

    def _empty_caches(self, name: str) -> dict[str, str]:
        return {
            cache: str(self.scratch / name / cache) for cache in ("NUMBA_CACHE_DIR", "PROPPR_PARSE_CACHE")
        }

    def _start(self, *options: object, environment: dict[str, str]) -> Process:
        return run("parse", "--jobs", 1, *options, text="这家店的咖啡真好喝！\n", environment=environment)


def _contestant(
    running: ExitStack, kind: str, model: object, environment: dict[str, str] | None = None
) -> Turn:
    command = [sys.executable, str(Path(__file__).with_name("speed_contestant.py")), kind, str(model)]
    pipe, variables = subprocess.PIPE, os.environ | (environment or {})
    process = running.enter_context(subprocess.Popen(command, stdin=pipe, stdout=pipe, env=variables))

    def turn(path: Path) -> float:
        assert process.stdin
        assert process.stdout
        process.stdin.write(bytes(path) + b"\n")
        process.stdin.flush()
        return float(process.stdout.readline() or sys.exit(f"{' '.join(command)} failed"))

    return turn


def _race(paths: list[Path], amount: int, *turns: Turn) -> list[float]:
    """Each one's speed, where a file holds `amount` of work."""
    _, *rounds = ([turn(path) for turn in turns] for path in paths)
    return [amount * len(rounds) / sum(seconds) for seconds in zip(*rounds, strict=True)]


def _row(work: str, peer: str, ours: float, theirs: float | None = None) -> Row:
    return [work, f"{ours:,.0f}", *([peer, f"{theirs:,.0f}", f"{ours / theirs:.2f}"] if theirs else [""] * 3)]


def _cost(process: Process) -> Row:
    return [f"{process.cpu_seconds:.1f}", f"{process.megabytes:.0f}"]


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("posts", help="a file of one post a line")
    arguments.add_argument("--release", type=Path, help="a checkout of an earlier release")
    arguments.add_argument("--spacy", type=Path, help="the folder with the config.cfg of zh_core_web_sm")
    arguments.add_argument("--only", choices=PARTS, nargs="+", default=PARTS, help="these parts alone")
    options = arguments.parse_args()
    os.environ.update(ONE_THREAD)
    needed = (TURNS + 1) * max(POSTS.values())
    posts = list(islice((line for _, line in read_lines(options.posts) if line.strip()), needed))
    if len(posts) < needed:
        sys.exit(f"{options.posts} has {len(posts):,} posts, and the races need {needed:,}")
    for checkout in filter(None, (Path(proppr_parse.__file__).parents[1], options.release)):
        compileall.compile_dir(checkout / "proppr_parse", quiet=1)  # as installing would
    with tempfile.TemporaryDirectory() as scratch:
        benchmark = Benchmark(posts, options.release, options.spacy, Path(scratch))
        # The starts come first, since a child process starts as large as its parent.
        starts = {"first-parse": benchmark.first_parse(), "user-words": benchmark.user_words()}
        races = {"tagged": benchmark.tagged()} | {part: benchmark.raw(part) for part in POSTS}
        for header, parts in (
            (
                ["Start, to parse one post", "CPU seconds", "Peak MB", "The release's seconds", "Its MB"],
                starts,
            ),
            (["Work", "A CPU second", "Peer", "The peer's", "Times the peer's"], races),
        ):
            if chosen := [rows for part, rows in parts.items() if part in options.only]:
                print_table(header, [row for rows in chosen for row in rows])


if __name__ == "__main__":
    main()
