"""What users install: a wheel, used away from the checkout."""

import os
import shutil
import subprocess
import sys
import zipfile
from importlib.metadata import distributions
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_carries_every_file_and_finds_its_rules(tmp_path):
    source, site = tmp_path / "source", tmp_path / "site"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "__pycache__", "*.egg-info", "build"))
    wanted = {
        str(Path(prefix, file.relative_to(source)))
        for prefix, folder in (("", "proppr_parse"), ("proppr_parse", "rules"), ("proppr_parse", "treebank"))
        for file in (source / folder).rglob("*")
        if file.is_file()
    }
    build = "from setuptools.build_meta import build_wheel; build_wheel('dist')"
    subprocess.run([sys.executable, "-c", build], cwd=source, check=True, capture_output=True)
    with zipfile.ZipFile(next((source / "dist").glob("*.whl"))) as wheel:
        assert wanted <= set(wheel.namelist())
        wheel.extractall(site)
    (installed,) = distributions(path=[str(site)])
    assert installed.entry_points.select(group="spacy_factories").names == {"proppr_parse"}

    def run(*arguments):
        environment = os.environ | {"PYTHONPATH": str(site)}
        options = {"cwd": tmp_path, "env": environment, "check": True, "capture_output": True, "text": True}
        return subprocess.run([sys.executable, *arguments], **options).stdout

    assert run("-c", "from proppr_parse import resources; print(resources.RULES)").startswith(str(site))
    run("-m", "proppr_parse", "check", "rules/full.ppr")
