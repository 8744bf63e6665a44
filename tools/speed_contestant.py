"""One parser in a race of `bench_speed.py`. It may run on an earlier release, so it uses the public API only.

    python tools/speed_contestant.py file|posts|spacy MODEL

Each line of its standard input names a file. It parses the file, and prints the CPU seconds that this took.
"""

from __future__ import annotations

import gc
import sys
import time
from collections.abc import Callable
from pathlib import Path

SHIPPED = "-"


def posts_of(path: Path) -> list[str]:
    return path.read_text("utf-8").split("\n")[:-1]


def job_of(kind: str, model: str) -> Callable[[Path], object]:
    if kind == "spacy":
        import spacy

        pipeline = spacy.load(model, exclude=["ner"])
        return lambda path: sum(map(len, pipeline.pipe(posts_of(path))))

    import proppr_parse
    from proppr_parse.corpus.inputs import read_input

    parser = proppr_parse.load() if model == SHIPPED else proppr_parse.load(model)
    if kind == "posts":
        return lambda path: sum(len(parser.parse(post)) for post in posts_of(path))
    return lambda path: sum(len(sentence.to_conllu()) for sentence in parser.stream(read_input(path)))


def main() -> None:
    job = job_of(*sys.argv[1:])
    gc.freeze()  # searching what was loaded for garbage belongs to loading; the command line avoids it too
    for line in sys.stdin:
        started = time.process_time()
        job(Path(line.rstrip("\n")))
        print(time.process_time() - started, flush=True)


if __name__ == "__main__":
    main()
