from pathlib import Path

import pytest

import proppr_parse as pp


@pytest.fixture(scope="session")
def small_model():
    return Path(__file__).parents[1] / "parser" / "stored" / "format-1.model"


@pytest.fixture(scope="session")
def small_parser(small_model):
    return pp.load(small_model)


@pytest.fixture
def saved(tmp_path):
    def save(name, content):
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return tmp_path / name

    return save
