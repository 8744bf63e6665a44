"""Checks that `parse` scales: in time and memory with the corpus, and in speed with a second job.

    .venv/bin/python tools/bench_corpus.py POSTS.txt

It makes three runs, each into a folder of shards: the small corpus with one job and with two, and the large
one with two. Give it two idle cores. The exit status is 1 if a target is missed.
"""

from __future__ import annotations

import argparse
import json
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from itertools import cycle, islice
from pathlib import Path
from typing import NamedTuple

import psutil

from proppr_parse.support.files import read_lines

SECONDS_BETWEEN_SAMPLES = 0.25
TIME_ALLOWANCE, MOST_MEMORY, LEAST_SPEED_UP = 1.1, 1.2, 1.7


class Run(NamedTuple):
    seconds: float
    megabytes: float
    shard_hashes: list[str]


def measure(posts: list[str], count: int, jobs: int, options: list[str]) -> Run:
    with tempfile.TemporaryDirectory() as scratch, tempfile.TemporaryFile() as notices:
        corpus, folder = Path(scratch, "posts.txt"), Path(scratch, "trees")
        with corpus.open("w", encoding="utf-8") as stream:
            stream.writelines(f"{post}\n" for post in islice(cycle(posts), count))
        command = [sys.executable, "-m", "proppr_parse", "parse", str(corpus), "-o", f"{folder}/"]
        start, peak = time.perf_counter(), 0
        process = subprocess.Popen([*command, "--jobs", str(jobs), *options], stderr=notices)
        while process.returncode is None:
            peak = max(peak, resident_bytes(process.pid))
            with suppress(subprocess.TimeoutExpired):
                process.wait(SECONDS_BETWEEN_SAMPLES)
        seconds = time.perf_counter() - start
        if process.returncode:
            notices.seek(0)
            sys.exit(f"parse failed:\n{notices.read().decode(errors='replace')[-2000:]}")
        shards = [json.loads(line) for line in (folder / "shards.log").read_bytes().splitlines()]
    return Run(seconds, peak / 1e6, [shard["sha256"] for shard in shards])


def resident_bytes(pid: int) -> int:
    """Of the process and all under it. Pages that they share count once for each."""
    total = 0
    with suppress(psutil.NoSuchProcess):
        root = psutil.Process(pid)
        for process in (root, *root.children(recursive=True)):
            total += process.memory_info().rss
    return total


def main() -> None:
    arguments = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    arguments.add_argument("posts", help="a file of one post a line, repeated to make the corpora")
    arguments.add_argument("--small", type=int, default=50_000, help="posts in the small corpus")
    arguments.add_argument("--large", type=int, default=500_000, help="posts in the large corpus")
    arguments.add_argument("--model", help="in place of the shipped model")
    given = arguments.parse_args()
    posts = [line for _, line in read_lines(given.posts) if line.strip()]
    if not posts:
        sys.exit(f"{given.posts} holds no posts")
    options = ["--model", given.model] if given.model else []

    measure(posts, 100, 1, options)  # so that no timed run compiles
    print("| Posts | Jobs | Seconds | Posts/s | Peak MB |\n|---|---|---|---|---|")
    runs = []
    for count, jobs in ((given.small, 1), (given.small, 2), (given.large, 2)):
        runs.append(run := measure(posts, count, jobs, options))
        rate = count / run.seconds
        print(f"| {count:,} | {jobs} | {run.seconds:.1f} | {rate:,.0f} | {run.megabytes:.0f} |", flush=True)
    alone, small, large = runs

    most_time = TIME_ALLOWANCE * given.large / given.small
    longer, larger = large.seconds / small.seconds, large.megabytes / small.megabytes
    faster = alone.seconds / small.seconds
    checks = {
        f"Time, large to small: {longer:.2f} (at most {most_time:.3g})": longer <= most_time,
        f"Memory, large to small: {larger:.2f} (at most {MOST_MEMORY})": larger <= MOST_MEMORY,
        f"Speed, two jobs to one: {faster:.2f} (at least {LEAST_SPEED_UP})": faster >= LEAST_SPEED_UP,
        "The same shards from one job and two": alone.shard_hashes == small.shard_hashes,
    }
    print("", *(f"{check}: {'met' if met else 'MISSED'}" for check, met in checks.items()), sep="\n")
    sys.exit(not all(checks.values()))


if __name__ == "__main__":
    main()
