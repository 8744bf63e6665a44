"""The kernel cache, tried on a tiny package in fresh processes."""

import os
import subprocess
import sys
import tomllib
from inspect import signature
from pathlib import Path

import numba
import pytest
from packaging.requirements import Requirement
from packaging.version import Version

from proppr_parse.support import jit

COMPILING = "Compiling the engine"
KERNELS = """
from proppr_parse.support.jit import kernel
from tiny import helper

@kernel
def first(x):
    return helper.shifted(x)

@kernel
def second(x):
    return 2 * x
"""
HELPER = """
from proppr_parse.support.jit import inline
from tiny import constants

@inline
def shifted(x):
    return x + constants.STEP
"""


class Package:
    def __init__(self, root):
        self.root, self.folder, self.cache = root, root / "tiny", root / "cache"
        self.folder.mkdir()
        for name, text in {"__init__": "", "kernels": KERNELS, "helper": HELPER}.items():
            self.write(name, text)
        self.write("constants", "STEP = 1")

    def write(self, module, text):
        (self.folder / f"{module}.py").write_text(text)

    def start(self, argument="10", before="", **variables):
        script = "import logging; logging.basicConfig()\n"
        script += f"from tiny.kernels import *\n{before}\nprint(first({argument}), second({argument}))"
        environment = os.environ | {"NUMBA_CACHE_DIR": str(self.cache)} | variables
        pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
        return subprocess.Popen([sys.executable, "-B", "-c", script], cwd=self.root, env=environment, **pipes)

    def run(self, **options):
        return outcome(self.start(**options))


def outcome(process):
    output, notices = process.communicate(timeout=300)
    assert process.returncode == 0, notices
    return output.strip(), notices


@pytest.fixture
def package(tmp_path):
    return Package(tmp_path)


def test_no_numba_is_allowed_that_is_newer_than_the_one_tested():
    project = tomllib.loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    (allowed,) = (
        each.specifier for each in map(Requirement, project["dependencies"]) if each.name == "numba"
    )
    tested = Version(numba.__version__)
    assert tested in allowed and f"{tested.major}.{tested.minor + 1}" not in allowed


@pytest.mark.parametrize(
    ("ours", "methods"),
    [
        (jit._KernelCache, ["_index_key", "load_overload", "save_overload"]),
        (jit._SealedFiles, ["save", "load"]),
    ],
)
def test_numba_still_has_the_private_methods_that_are_overridden(ours, methods):
    for name in methods:
        own, theirs = (list(signature(getattr(kind, name)).parameters) for kind in (ours, ours.__base__))
        assert own == theirs


def test_a_kernel_is_cached_until_a_module_that_it_reaches_changes(package):
    output, notices = package.run()
    assert output == "11 20" and notices.count(COMPILING) == 1
    assert package.run() == ("11 20", "")
    package.write("helper", HELPER.replace("x +", "x -"))
    assert package.run()[0] == "9 20"
    package.write("constants", "STEP = 3")
    assert package.run()[0] == "7 20"


def test_damaged_files_are_compiled_again_and_replaced(package):
    package.run()
    cut, altered = (file for file in package.cache.rglob("*") if file.is_file())
    cut.write_bytes(cut.read_bytes()[:20])
    altered.write_bytes(altered.read_bytes().replace(b"\0" * 8, b"\xff" * 8))
    output, notices = package.run()
    assert output == "11 20" and COMPILING in notices
    assert package.run() == ("11 20", "")


def test_processes_that_compile_at_once_leave_a_sound_cache(package):
    racing = [package.start(argument) for argument in ("10", "10", "0.5")]
    assert [outcome(process)[0] for process in racing] == ["11 20", "11 20", "1.5 1.0"]
    assert package.run(before="print(first(0.5), second(0.5))") == ("1.5 1.0\n11 20", "")


def test_a_bounds_checked_build_checks_and_keeps_apart_from_the_ordinary_one(package):
    package.write("helper", HELPER.replace("x + constants.STEP", "x[len(x)]"))
    # The element past the slice belongs to the array, so the unchecked read is harmless.
    peek = "import numpy; print(first(numpy.arange(9)[:3])); raise SystemExit"
    assert package.run(before=peek, NUMBA_BOUNDSCHECK="0")[0] == "3"
    for compiles in (True, False):
        checked = package.start(before=peek, NUMBA_BOUNDSCHECK="1")
        notices = checked.communicate(timeout=300)[1]
        assert "IndexError" in notices and (COMPILING in notices) == compiles
    assert package.run(before=peek, NUMBA_BOUNDSCHECK="0") == ("3", "")


@pytest.mark.skipif(sys.platform != "linux", reason="moves the user's cache folder as Linux does")
def test_without_a_writable_folder_kernels_run_after_one_notice(package):
    # A file in a folder's place stops every user, root too.
    blocked = package.folder / "__pycache__"
    blocked.touch()
    output, notices = package.run(
        **dict.fromkeys(["NUMBA_CACHE_DIR", "XDG_CACHE_HOME", "HOME"], str(blocked))
    )
    assert output == "11 20" and notices.count("No cache folder is writable") == 1


def test_a_folder_that_goes_bad_costs_one_notice(package):
    spoil = "import shutil; shutil.rmtree('cache'); open('cache', 'w').close()"
    output, notices = package.run(before=spoil)
    assert output == "11 20" and notices.count("could not be cached") == 1
