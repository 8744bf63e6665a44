"""Time the first and the second start of `parse` with a user dictionary of a million words."""

from __future__ import annotations

import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path

WORDS = 1_000_000


def start(label: str, *options: str) -> None:
    began = time.perf_counter()
    command = [sys.executable, "-m", "proppr_parse", "parse", "--jobs", "1", *options]
    process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.DEVNULL)
    assert process.stdin
    with process.stdin:
        process.stdin.write("今天很冷\n".encode())
    _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"{label}: parse failed")
    wall, cpu = time.perf_counter() - began, usage.ru_utime + usage.ru_stime
    print(f"{label}: {wall:.1f} s, {cpu:.1f} s of CPU, {usage.ru_maxrss / 1024:.0f} MB")


def main() -> None:
    chance = random.Random(0)
    characters = [chr(code) for code in range(0x4E00, 0x4E00 + 5000)]
    with tempfile.TemporaryDirectory() as folder:
        os.environ["PROPPR_PARSE_CACHE"] = folder
        path = Path(folder, "words.txt")
        with path.open("w", encoding="utf-8") as stream:
            for _ in range(WORDS):
                word = "".join(chance.choices(characters, k=chance.randint(2, 5)))
                stream.write(f"{word} {chance.randint(1, 999)} {chance.choice(['n', 'nz', 'v'])}\n")
        start("Filling the caches")
        start("No user words")
        start("First start", "--user-dict", str(path))
        start("Second start", "--user-dict", str(path))


if __name__ == "__main__":
    main()
