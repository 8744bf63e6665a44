#!/usr/bin/env python
"""Measures the time from saving an edit in the studio to its new dev score.

It starts `proppr-parse studio` on a copy of the shipped rules, with the installed gold trees, and
asks what the page asks, as often as the page does.
"""

from __future__ import annotations

import argparse
import json
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from http.client import HTTPConnection
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from proppr_parse.support import resources
from proppr_parse.support.threads import thread_count

TARGET_SECONDS = {"fast.ppr": 2, "ud.ppr": 30}
POLL_SECONDS = 0.15


def ask(url: str, path: str, body: object = None) -> Any:
    address = urlsplit(url)
    connection = HTTPConnection(address.netloc)
    headers = {"X-Studio-Key": address.fragment, "Content-Type": "application/json"}
    method, content = ("GET", None) if body is None else ("POST", json.dumps(body))
    connection.request(method, f"/api/{path}", content, headers)
    return json.load(connection.getresponse())


def finished_run(url: str) -> Any:
    while (status := ask(url, "status"))["state"] == "running":
        time.sleep(POLL_SECONDS)
    if status["state"] != "done":
        sys.exit(f"training {status['state']}: {status['faults']}")
    return status["run"]


def time_edit(url: str, number: int) -> float:
    main_file = ask(url, "files")["files"][0]
    main_file["text"] += f"\nedge(D, H) :- next(D, H) {{edit{number}(T) : haspos(D, T)}}.\n"
    started = time.perf_counter()
    ask(url, "save", {"files": [main_file]})
    run = finished_run(url)
    seconds = time.perf_counter() - started
    scores = ", ".join(f"{each['name']} {each['score']:.2f}" for each in run["measures"])
    print(f"edit {number}: {seconds:.2f} s; {run['trainedOn']} trees, dev {scores}")
    return seconds


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("--rules", default="fast.ppr", help="the name of a shipped rule file")
    options.add_argument("--edits", type=int, default=3)
    given = options.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        rules = shutil.copytree(resources.RULES, Path(folder, "rules")) / given.rules
        command = [sys.executable, "-m", "proppr_parse", "studio", str(rules), "--no-browser"]
        command += ["--treebank", str(Path(folder, "own.conllu"))]
        with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as studio:
            try:
                url = studio.stdout.readline().strip() if studio.stdout else ""
                if not url:
                    sys.exit("the studio did not start")
                first = finished_run(url)
                if any("starter" in warning for warning in ask(url, "status")["warnings"]):
                    sys.exit("this needs the rules' own treebank; see proppr-parse data list")
                print(f"first run: {first['seconds']:.2f} s")
                seconds = [time_edit(url, number) for number in range(1, given.edits + 1)]
            finally:
                studio.terminate()
    summary = f"median {statistics.median(seconds):.2f} s, slowest {max(seconds):.2f} s"
    target = f" (target {TARGET_SECONDS[given.rules]} s)" if given.rules in TARGET_SECONDS else ""
    print(f"save to dev score on {thread_count(None)} cores: {summary}{target}")


if __name__ == "__main__":
    main()
