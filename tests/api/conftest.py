from importlib.metadata import EntryPoint
from pathlib import Path
from tomllib import loads

import pytest

import proppr_parse as pp


@pytest.fixture(scope="session")
def shipped():
    return pp.load()


@pytest.fixture(scope="session")
def spacy():
    """spaCy, knowing the declared factory even where the project was installed before it had one."""
    import spacy

    project = loads((Path(__file__).parents[2] / "pyproject.toml").read_text("utf-8"))["project"]
    for name, target in project["entry-points"]["spacy_factories"].items():
        EntryPoint(name, target, "spacy_factories").load()
    return spacy
