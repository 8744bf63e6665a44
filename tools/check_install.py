"""Installs the project as a user would, into a new environment, and trains and parses away from the checkout.

`wheel` builds a wheel from the working tree. `git` installs the last commit from a git+file:// URL.
"""

from __future__ import annotations

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

ROOT = Path(__file__).resolve().parents[1]
POST = "这家店的咖啡真好喝！"


def run(folder: Path, *command: str | Path, stdin: str = "") -> str:
    """Standard output. The command sees none of the user's data sets, caches or import paths."""
    own = ("PYTHONPATH", "PROPPR_PARSE_", "NUMBA_CACHE_DIR")
    environment = {name: value for name, value in os.environ.items() if not name.startswith(own)}
    environment["PROPPR_PARSE_CACHE"] = str(folder / "cache")
    done = subprocess.run(
        command, cwd=folder, env=environment, input=stdin, capture_output=True, encoding="utf-8"
    )
    if done.returncode:
        sys.exit(f"{' '.join(map(str, command))} ended with status {done.returncode}:\n{done.stderr}")
    return done.stdout


def build_wheel(folder: Path, python: Path) -> Path:
    # Setuptools would pack whatever an earlier build left in the checkout.
    ignored = shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build", "dist")
    source = shutil.copytree(ROOT, folder / "source", ignore=ignored)
    run(folder, python, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", "dist", source)
    shutil.rmtree(source)
    return next((folder / "dist").glob("*.whl"))


def check(route: str, folder: Path) -> None:
    run(folder, sys.executable, "-m", "venv", "environment")
    python, command = (folder / "environment" / "bin" / name for name in ("python", "proppr-parse"))
    wanted = build_wheel(folder, python) if route == "wheel" else f"git+{ROOT.as_uri()}"
    run(folder, python, "-m", "pip", "install", "--no-compile", wanted)
    home = run(folder, python, "-c", "import proppr_parse; print(proppr_parse.__file__)").strip()
    if not Path(home).is_relative_to(folder):
        sys.exit(f"the new environment imports {home}")
    if not (Path(home).parent / "sentiment" / "chinese.sentiment").is_file():
        sys.exit("the shipped sentiment model was not installed")

    run(folder, command, "train", "rules/fast.ppr", "--epochs", "1")
    for model in (["--model", "fast.model"], []):
        trees = run(folder, command, "parse", *model, stdin=POST)
        rows = [line.split("\t") for line in trees.splitlines() if line[:1].isdigit()]
        if "".join(row[1] for row in rows) != POST or [row[6] for row in rows].count("0") != 1:
            sys.exit(f"parse {' '.join(model)} did not give a tree:\n{trees}")

    if "苹果" not in (found := run(folder, command, "query", "svo(S, V, O)", stdin="他吃了苹果")):
        sys.exit(f"query did not find the object:\n{found}")
    (folder / "posts.txt").write_text(POST, "utf-8")
    run(folder, command, "opinions", "extract", "posts.txt", "-o", "opinions.xlsx")
    run(folder, command, "opinions", "report", "opinions.xlsx", "-o", "report.html")
    if "咖啡" not in (folder / "report.html").read_text("utf-8"):
        sys.exit("the report of opinions does not name the post's aspect")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("route", choices=("wheel", "git"))
    route = options.parse_args().route
    with tempfile.TemporaryDirectory() as folder:
        check(route, Path(folder).resolve())
    print(f"{route}: installed, trained, parsed, searched and reported opinions")


if __name__ == "__main__":
    main()
