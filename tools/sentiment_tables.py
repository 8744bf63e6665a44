"""Trains the sentiment models, then prints the tables and draws the plots of docs/sentiment-results.md.

It needs the six sentiment sets and the English treebanks (`proppr-parse data fetch NAME`), and takes hours
on a CPU. Each run is saved in FOLDER as it ends and checkpointed until then, so the command can be stopped
and given again. Copies of it that share a FOLDER share out the runs, one core each.
"""

from __future__ import annotations

import argparse
import fcntl
import logging
import sys
from pathlib import Path

from sentiment_report import draw_plots, print_tables
from sentiment_runs import PARTS, Run, carry_out, result_of

from proppr_parse import InputError

log = logging.getLogger("proppr_parse")

OPTIONAL_PARTS = ("more-bert",)


def run_unless_taken(run: Run, folder: Path, vectors: str | None) -> None:
    with (folder / f"{run.name}.lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        if result_of(run, folder) is None:
            log.info("%s", run.name)
            carry_out(run, folder, vectors)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, metavar="FOLDER")
    options.add_argument(
        "--vectors", help="for English; use one FOLDER for each [default: BERT's embeddings]"
    )
    usual = [part for part in PARTS if part not in OPTIONAL_PARTS]
    options.add_argument("--parts", nargs="*", choices=PARTS, default=usual, help="none: only report")
    options.add_argument("--plot", type=Path, metavar="PNG", help="where to draw the plots")
    arguments = options.parse_args()
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    arguments.folder.mkdir(parents=True, exist_ok=True)
    try:
        for part in arguments.parts:
            for run in PARTS[part]:
                run_unless_taken(run, arguments.folder, arguments.vectors)
    except InputError as error:
        sys.exit(str(error))
    print_tables(arguments.folder)
    if arguments.plot:
        draw_plots(arguments.folder, arguments.plot)


if __name__ == "__main__":
    main()
