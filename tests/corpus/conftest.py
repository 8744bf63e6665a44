import pytest


@pytest.fixture(scope="session")
def save(tmp_path_factory):
    """Write text exactly as given. The name is reused, so that property tests leave one file."""
    folder = tmp_path_factory.mktemp("corpus")

    def write(content, name="sample.conllu", encoding="utf-8"):
        (folder / name).write_bytes(content if isinstance(content, bytes) else content.encode(encoding))
        return folder / name

    return write
