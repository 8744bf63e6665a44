"""What a release offered stays importable where it was."""

from importlib import import_module
from operator import attrgetter
from pathlib import Path

import pytest

from proppr_parse import aliases

# A line for each module: its path, then its functions, classes and methods.
RELEASED = [
    line.split()
    for release in sorted(Path(__file__).with_name("stored").glob("released-*.txt"))
    for line in release.read_text(encoding="utf-8").splitlines()
]


@pytest.mark.parametrize("line", RELEASED, ids=lambda line: line[0])
def test_released_names_are_where_they_were(line):
    module = import_module(line[0])
    for name in line[1:]:
        assert attrgetter(name)(module) is not None


@pytest.mark.parametrize(("old", "new"), aliases.MODULES.items())
def test_an_old_path_gives_the_very_module(old, new):
    module = import_module(f"proppr_parse.{old}")
    assert module is import_module(f"proppr_parse.{new}")
    assert module.__spec__.name == f"proppr_parse.{new}"


@pytest.mark.parametrize("path", aliases.NAMES)
def test_old_names_resolve_and_others_do_not(path):
    module = import_module(f"proppr_parse.{path}")
    assert all(getattr(module, name) is not None for name in aliases.NAMES[path])
    with pytest.raises(AttributeError, match="has no attribute 'never_there'"):
        _ = module.never_there
