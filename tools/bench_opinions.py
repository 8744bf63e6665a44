"""Times `opinions extract` beside `parse -m ud`, as whole commands on one core.

    python tools/bench_opinions.py POSTS.txt [COUNT]

The second input is reviews, the starter's sentences joined in threes. Nearly all of those must be parsed.
"""

from __future__ import annotations

import resource
import subprocess
import sys
import tempfile
from pathlib import Path

from proppr_parse import opinions

COMMANDS = {"parse": ["parse", "-m", "ud"], "extract": ["opinions", "extract"]}


def cpu_seconds(command: list[str], posts: Path) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    call = [sys.executable, "-m", "proppr_parse", *command, str(posts), "--jobs", "1"]
    subprocess.run(call, check=True, stdout=subprocess.DEVNULL, stderr=subprocess.DEVNULL)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime


def main() -> None:
    count = int(sys.argv[2]) if len(sys.argv) > 2 else 2000
    texts = [post.text for post in opinions.read("starter", "train") if post.opinions]
    inputs = {
        "posts": Path(sys.argv[1]).read_text("utf-8").splitlines()[:count],
        "reviews": ["。".join(texts[n * step % len(texts)] for step in (1, 7, 31)) for n in range(count)],
    }
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "posts.txt")
        path.write_text(texts[0], "utf-8")
        for command in COMMANDS.values():  # fills the caches
            cpu_seconds(command, path)
        for name, posts in inputs.items():
            path.write_text("\n".join(posts), "utf-8")
            parse, extract = (cpu_seconds(command, path) for command in COMMANDS.values())
            print(
                f"{len(posts)} {name}: parse {parse:.1f} s, extract {extract:.1f} s, {extract / parse:.2f}x"
            )


if __name__ == "__main__":
    main()
