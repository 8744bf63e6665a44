import json
import threading
from hashlib import sha256
from http.server import BaseHTTPRequestHandler, HTTPServer
from types import SimpleNamespace

import pytest
import yaml
from typer.testing import CliRunner

from proppr_parse.cli.data import app
from proppr_parse.corpus import datasets
from proppr_parse.support.errors import InputError

FIRST, SECOND = (f"1\t{form}\t_\tA\tVA\t_\t0\t_\t_\t_\n\n".encode() for form in "好冷")


@pytest.fixture
def home(tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path / "data"))
    return tmp_path / "data"


@pytest.fixture
def server(monkeypatch):
    class Handler(BaseHTTPRequestHandler):
        def do_GET(self):
            if self.path not in server.files:
                return self.send_error(404)
            self.send_response(200)
            self.send_header("Content-Length", str(len(server.files[self.path])))
            self.end_headers()
            server.drops -= 1
            self.wfile.write(server.files[self.path][: 5 if server.drops >= 0 else None])

        def log_message(self, *_):
            pass

    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr("pooch.core.time", SimpleNamespace(sleep=lambda _: None))
    with HTTPServer(("127.0.0.1", 0), Handler) as server:
        server.files, server.address = {}, f"http://127.0.0.1:{server.server_port}"
        server.drops = 0
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def toy(tmp_path, monkeypatch, server, home):
    """A manifest of one small set on the test's own server. Gives the set's folder."""
    files = [
        {"name": "all", "path": "all", "sha256": sha256(FIRST + SECOND).hexdigest()},
        {"name": "b", "split": "dev", "source": "all", "trees": [2, 2], "sha256": sha256(SECOND).hexdigest()},
    ]
    entry = {"about": "Toys", "folder": "sets/toy", "terms": "Play only", "credit": "Us", "files": files}
    manifest = {"version": 1, "datasets": {"toy": entry | {"address": server.address}}}
    (tmp_path / "manifest.yaml").write_text(yaml.safe_dump(manifest))
    monkeypatch.setattr(datasets, "MANIFEST", tmp_path / "manifest.yaml")
    server.files["/all"] = FIRST + SECOND
    return home / "sets/toy"


def run(*arguments):
    return CliRunner().invoke(app, arguments, catch_exceptions=False).stdout


def test_fetch_splits_installs_and_shows_the_terms(toy, caplog):
    assert datasets.installed_split("toy", "dev") is None
    assert "toy (dev): not installed" in run("list")
    assert run("fetch", "toy") == f"Installed in {toy}\n"
    assert datasets.installed_split("toy", "dev").read_bytes() == SECOND
    assert datasets.installed_split("toy", "train") is None
    assert "Play only" in caplog.text
    assert "Play only" in (toy / "TERMS.txt").read_text()
    assert json.loads(run("list", "--json"))["datasets"]["toy"]["installed"]


def test_fetching_again_mends_a_split_offline_and_keeps_the_edit(toy, server):
    datasets.fetch("toy")
    server.files.clear()
    (toy / "b").write_bytes(b"edited")
    datasets.fetch("toy")
    assert (toy / "b").read_bytes() == SECOND
    assert [path.read_bytes() for path in toy.glob("b.*.changed")] == [b"edited"]


@pytest.mark.parametrize(("files", "cause"), [({}, "cannot download .*404"), ({"/all": FIRST}, "SHA-256")])
def test_a_failed_download_installs_nothing(toy, server, files, cause):
    server.files = files
    with pytest.raises(InputError, match=cause):
        datasets.fetch("toy")
    assert not list(toy.parent.iterdir())


def test_a_dropped_download_is_tried_again_and_then_named(toy, server):
    server.drops = 5
    with pytest.raises(InputError, match=r"cannot download .* in 3 tries .*Connection broken"):
        datasets.fetch("toy")
    assert (datasets.fetch("toy") / "b").read_bytes() == SECOND


def test_an_interrupted_install_leaves_nothing(toy, monkeypatch):
    def interrupt(*_):
        raise KeyboardInterrupt

    monkeypatch.setattr("pathlib.Path.rename", interrupt)
    with pytest.raises(KeyboardInterrupt):
        datasets.fetch("toy")
    assert not list(toy.parent.iterdir())


def test_a_data_folder_that_cannot_be_made(toy, home):
    home.touch()
    with pytest.raises(InputError, match="PROPPR_PARSE_DATA"):
        datasets.fetch("toy")


def test_a_misspelt_name_gets_the_nearest():
    with pytest.raises(InputError, match="did you mean weibo"):
        datasets.find_dataset("wiebo")


def test_data_goes_to_the_cache_by_default(monkeypatch, tmp_path):
    monkeypatch.delenv("PROPPR_PARSE_DATA")
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    assert datasets.data_folder() == tmp_path


def test_every_real_set_installs_byte_for_byte(shared, server, home):
    for dataset in datasets.datasets().values():
        original = shared / "data" / dataset.folder
        prefix = dataset.address.removeprefix("https://raw.githubusercontent.com")
        server.files = {
            f"{prefix}/{f.path}": (original / f.name).read_bytes() for f in dataset.files if f.path
        }
        assert datasets.fetch(dataset.name, mirror=server.address) == home / dataset.folder
        assert dataset.splits and dataset.installed
        for path in dataset.splits.values():
            assert path.read_bytes() == (original / path.name).read_bytes()
