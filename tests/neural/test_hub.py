"""Downloads, from a hub on the loopback address."""

import hashlib
import os
import shutil
import socket
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import huggingface_hub
import pytest
import safetensors.torch
import torch
from huggingface_hub import constants

from proppr_parse import InputError
from proppr_parse.encoders.hub import read_pretrained
from proppr_parse.neural.encoder import FrozenEncoder


@pytest.fixture
def use_hub(monkeypatch, tmp_path):
    def use(port):
        address = f"http://127.0.0.1:{port}"
        monkeypatch.setattr(constants, "ENDPOINT", address)
        monkeypatch.setattr(huggingface_hub.hf_api.api, "endpoint", address)
        template = address + "/{repo_id}/resolve/{revision}/{filename}"
        monkeypatch.setattr(constants, "HUGGINGFACE_CO_URL_TEMPLATE", template)
        return address

    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    monkeypatch.setattr(constants, "HF_HUB_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(constants, "HF_HUB_OFFLINE", False)
    monkeypatch.setattr(constants, "HF_HUB_DISABLE_TELEMETRY", True)
    huggingface_hub.close_session()
    yield use
    huggingface_hub.close_session()


@pytest.fixture
def asked(use_hub, encoder, tmp_path):
    """The requests that reach a hub whose one model, `some/bert`, has only `.bin` weights."""
    folder, requests = shutil.copytree(encoder, tmp_path / "served"), []
    torch.save(safetensors.torch.load_file(folder / "model.safetensors"), folder / "pytorch_model.bin")
    (folder / "model.safetensors").unlink()

    class Hub(BaseHTTPRequestHandler):
        def do_GET(self):
            requests.append((self.command, self.path, huggingface_hub.utils.are_progress_bars_disabled()))
            file = folder / self.path.rpartition("/")[2]
            found = self.path.startswith("/some/bert/resolve/") and file.is_file()
            content = file.read_bytes() if found else b""
            self.send_response(200 if found else 404)
            self.send_header("X-Repo-Commit", "a" * 40)
            self.send_header("ETag", hashlib.sha256(content).hexdigest())
            self.send_header("Content-Length", str(len(content)))
            if not found:
                self.send_header("X-Error-Code", "EntryNotFound")
            self.end_headers()
            self.wfile.write(content if self.command == "GET" else b"")

        do_HEAD = do_GET

        def log_message(self, *_):
            pass

    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        use_hub(server.server_port)
        yield requests
        server.shutdown()


def test_bin_weights_come_once_with_a_bar_and_no_conversion(asked, caplog, monkeypatch):
    conversions = []
    monkeypatch.setattr("transformers.modeling_utils.auto_conversion", lambda *a, **_: conversions.append(a))
    caplog.set_level("INFO", "proppr_parse")
    read_pretrained("some/bert")
    assert [hidden for verb, path, hidden in asked if verb == "GET" and path.endswith(".bin")] == [False]
    assert not conversions and "DISABLE_SAFETENSORS_CONVERSION" not in os.environ
    asked.clear()
    read_pretrained("some/bert")
    assert not asked


def test_a_model_that_the_hub_lacks_is_called_missing(asked):
    with pytest.raises(InputError, match="other/bert is no folder here, and no public model on http://127"):
        read_pretrained("other/bert")


@pytest.mark.parametrize("read", [read_pretrained, FrozenEncoder])
def test_a_hub_that_never_answers_times_out(use_hub, monkeypatch, read):
    monkeypatch.setattr(constants, "HF_HUB_ETAG_TIMEOUT", 0.1)
    with socket.create_server(("127.0.0.1", 0)) as silent:
        address = use_hub(silent.getsockname()[1])
        with pytest.raises(
            InputError, match=f"^cannot download some/bert from {address} .*timed out.*HF_ENDPOINT"
        ):
            read("some/bert")


def test_a_proxy_that_cannot_be_used_is_named_as_the_cause(use_hub, monkeypatch):
    with socket.create_server(("127.0.0.1", 0)) as silent:
        use_hub(port := silent.getsockname()[1])
        monkeypatch.setenv("ALL_PROXY", f"socks5://127.0.0.1:{port}")
        monkeypatch.setitem(sys.modules, "socksio", None)
        with pytest.raises(InputError, match=r"^cannot download some/bert .*socksio"):
            read_pretrained("some/bert")
