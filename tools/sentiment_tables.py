"""Trains the sentiment models, then prints the tables and draws the plots of docs/sentiment-results.md.

It needs the six sentiment sets and the English treebanks (`proppr-parse data fetch NAME`), and a GPU or a
day. Each run is saved in FOLDER as it ends, and is made again only if its code, settings, parser or vectors
have changed. Copies of the command that share a FOLDER share out the runs, one core each.
"""

from __future__ import annotations

import argparse
import fcntl
import logging
import sys
from pathlib import Path

from sentiment_plan import PARTS, Run
from sentiment_report import draw_plots, print_tables
from sentiment_runs import Study

from proppr_parse import InputError

log = logging.getLogger("proppr_parse")


def run_unless_taken(run: Run, study: Study, wait: bool = False) -> None:
    with study.file(run).with_suffix(".lock").open("w") as lock:
        try:
            fcntl.flock(lock, fcntl.LOCK_EX if wait else fcntl.LOCK_EX | fcntl.LOCK_NB)
        except BlockingIOError:
            return
        if study.result(run) is None:
            log.info("%s", study.file(run).stem)
            try:
                study.carry_out(run)
            except RuntimeError:  # such as a GPU out of memory; the tables will show the gap
                log.exception("%s failed", study.file(run).stem)


def run_part(part: str, study: Study) -> None:
    if any(run.design is None and run.arch != "dep" for run in PARTS[part]):
        for wait in (False, True):  # the design is chosen on all of these
            for run in PARTS["designs"]:
                run_unless_taken(run, study, wait)
    for run in PARTS[part]:
        run_unless_taken(run, study)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("folder", type=Path, metavar="FOLDER")
    options.add_argument("--vectors", metavar="FILE", help="for English [default: BERT's embeddings]")
    options.add_argument("--english-parser", metavar="MODEL", help="[default: as `sentiment train` makes it]")
    options.add_argument("--english-bert", default=Study.english_bert)
    options.add_argument("--chinese-bert", default=Study.chinese_bert)
    options.add_argument("--most-items", type=int, help="of each split, for a trial")
    options.add_argument("--parts", nargs="*", choices=PARTS, default=list(PARTS), help="none: only report")
    options.add_argument("--plot", type=Path, metavar="PNG", help="where to draw the plots")
    arguments = vars(options.parse_args())
    parts, plot, study = arguments.pop("parts"), arguments.pop("plot"), Study(**arguments)
    logging.basicConfig(format="%(asctime)s %(message)s", datefmt="%H:%M:%S")
    log.setLevel(logging.INFO)
    study.folder.mkdir(parents=True, exist_ok=True)
    try:
        for part in parts:
            run_part(part, study)
    except InputError as error:
        sys.exit(str(error))
    print_tables(study)
    if plot:
        draw_plots(study, plot)


if __name__ == "__main__":
    main()
