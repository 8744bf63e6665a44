import os
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest
from batch.toy import Shout


@pytest.fixture(autouse=True)
def here(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.fixture
def job(tmp_path):
    (tmp_path / "traces").mkdir()
    return Shout(tmp_path / "traces")


@pytest.fixture
def words():
    """Writes a file of numbered words, with others at the given lines, and returns what is shouted."""

    def write(count, others=None, name="in.txt"):
        lines = [(others or {}).get(number, f"w{number}") for number in range(1, count + 1)]
        Path(name).parent.mkdir(parents=True, exist_ok=True)
        Path(name).write_text("".join(f"{line}\n" for line in lines))
        return "".join(f"{line.upper()}!\n" for line in lines if line != "bad")

    return write


@pytest.fixture
def start():
    """Starts `shout` or `parse` as the leader of a process group, as a shell does."""
    started = []

    def start(command, prepare=lambda: None, **streams):
        def heed_ctrl_c():  # a shell's background job ignores it, and its children would too
            signal.signal(signal.SIGINT, signal.SIG_DFL)
            prepare()

        module = "batch.toy" if command.startswith("shout") else "proppr_parse"
        path = os.pathsep.join(filter(None, [str(Path(__file__).parents[1]), os.environ.get("PYTHONPATH")]))
        process = subprocess.Popen(
            [sys.executable, "-m", module, *command.split()],
            env=os.environ | {"PYTHONPATH": path},
            preexec_fn=heed_ctrl_c,
            start_new_session=True,
            encoding="utf-8",
            **{"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE} | streams,
        )
        started.append(process)
        return process

    yield start
    for process in started:
        if process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
        with process:
            process.wait()


@pytest.fixture(scope="package")
def cluster():
    from distributed import LocalCluster

    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(
        n_workers=2, threads_per_worker=1, scheduler_kwargs={"dashboard": False}, **loopback
    ) as cluster:
        yield cluster
