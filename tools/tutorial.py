"""Run the commands of docs/tutorial.md on the Weibo treebank, and rewrite the output that it shows.

A block whose first line is a comment with a file's name is saved as that file. In a `console` block,
each line that starts with `$` is run.
"""

from __future__ import annotations

import contextlib
import json
import re
import shlex
import sys
import tempfile
from pathlib import Path

from typer.testing import CliRunner

from proppr_parse.cli.main import app
from proppr_parse.corpus.datasets import installed_split

PAGE = Path(__file__).resolve().parents[1] / "docs" / "tutorial.md"

_BLOCK = re.compile(r"^```(?P<language>\w+)\n(?P<body>.*?)^```$", re.MULTILINE | re.DOTALL)
_FILE_NAME = re.compile(r"[%#] (\w+\.\w+)\n")
_COMMAND = re.compile(
    r"^\$ (?P<line>proppr-parse (?P<arguments>.*?)(?: \| head -(?P<lines>\d+))?)$", re.MULTILINE
)


def run_page(page: str) -> str:
    """The page with the output that its commands give now."""

    def run_block(block: re.Match[str]) -> str:
        if block["language"] == "console":
            return f"```console\n{''.join(map(_run, _COMMAND.finditer(block['body'])))}```"
        if name := _FILE_NAME.match(block["body"]):
            Path(name[1]).write_text(block["body"], encoding="utf-8")
        return block[0]

    with tempfile.TemporaryDirectory() as folder, contextlib.chdir(folder):
        return _BLOCK.sub(run_block, page)


def _run(command: re.Match[str]) -> str:
    arguments = shlex.split(command["arguments"])
    trains = arguments[0] == "train"
    result = CliRunner().invoke(app, arguments + ["--json"] * trains, catch_exceptions=False)
    if result.exit_code:
        raise RuntimeError(f"{command['line']} failed:\n{result.output}")
    lines = result.stdout.splitlines()[: int(command["lines"] or sys.maxsize)]
    if trains:
        outcome = json.loads(result.stdout)
        lines = [f"Kept epoch {outcome['epoch']}, with dev UAS {outcome['dev_uas']:.2f}"]
    return "\n".join([command[0], *lines]).rstrip() + "\n"


if __name__ == "__main__":
    if installed_split("weibo", "dev") is None:
        sys.exit("The figures need the Weibo treebank: proppr-parse data fetch weibo")
    PAGE.write_text(run_page(PAGE.read_text(encoding="utf-8")), encoding="utf-8")
