"""A real Dask cluster on the loopback interface."""

import socket
from dataclasses import replace
from pathlib import Path

import pytest
from batch.toy import wait_until
from distributed import LocalCluster

from proppr_parse.batch import cluster as dask_workers
from proppr_parse.batch.runner import run_job
from proppr_parse.support.errors import InputError


def holds_a_job(cluster):
    return any(name.startswith("proppr-parse") for name in cluster.scheduler.worker_plugins)


def test_each_worker_loads_once_and_the_model_is_freed_afterwards(job, words, cluster, caplog):
    expected = words(90, {5: "bad", 7: "warn"})
    tally = run_job(job, ["in.txt"], "out.txt", cluster=cluster.scheduler_address, rejects="rejects.jsonl")
    assert Path("out.txt").read_text() == expected and tally.counts["rejected"] == 1
    assert len(job.traced("loads")) == len(set(job.traced("loads")))
    assert "a word from the worker" in caplog.messages
    wait_until(lambda: not holds_a_job(cluster))


def test_a_worker_that_restarts_gets_the_model_too(job, words, cluster):
    expected = words(60, {20: "die once"})
    cluster.scale(1)
    wait_until(lambda: len(cluster.scheduler.workers) == 1)
    try:
        run_job(job, ["in.txt"], "out.txt", cluster=cluster.scheduler_address)
    finally:
        cluster.scale(2)
        wait_until(lambda: len(cluster.scheduler.workers) == 2)
    assert Path("out.txt").read_text() == expected and len(set(job.traced("loads"))) == 2


def test_a_killed_run_frees_its_model(job, words, cluster, start):
    words(30, {5: "wait"})
    process = start(f"shout in.txt --cluster {cluster.scheduler_address}")
    wait_until(lambda: "wait" in job.traced("records"))
    assert holds_a_job(cluster)
    process.kill()
    (job.traces / "go").touch()
    wait_until(lambda: not holds_a_job(cluster))


def test_a_model_that_workers_cannot_load_is_named(job, words, cluster):
    words(3)
    with pytest.raises(InputError, match=r"toy\.model: the model is damaged"):
        run_job(replace(job, model="damaged"), ["in.txt"], cluster=cluster.scheduler_address)


def test_a_lost_scheduler_gets_one_line(job, words, start):
    words(3)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0"}
    with LocalCluster(n_workers=0, scheduler_kwargs={"dashboard": False}, **loopback) as empty:
        address = empty.scheduler_address
        process = start(f"shout in.txt --cluster {address}")
        assert "waiting for one to join" in process.stderr.readline()
    assert (process.stderr.read(), process.wait()) == (f"lost the Dask scheduler at {address}\n", 2)


def test_workers_that_pause_at_their_memory_limit_are_reported(job, words, monkeypatch, caplog):
    words(30)
    monkeypatch.setattr(dask_workers, "_SECONDS_BETWEEN_COUNTS", 0.05)
    monkeypatch.setattr(dask_workers, "_SECONDS_ALL_PAUSED", 0.3)
    loopback = {"host": "127.0.0.1", "dashboard_address": "127.0.0.1:0", "protocol": "tcp"}
    cramped = {"n_workers": 1, "processes": False, "memory_limit": "5MB"}
    with LocalCluster(scheduler_kwargs={"dashboard": False}, **cramped, **loopback) as cluster:
        wait_until(lambda: not cluster.scheduler.running)
        with pytest.raises(InputError, match=r"every Dask worker has been paused .*--memory-limit"):
            run_job(job, ["in.txt"], cluster=cluster.scheduler_address)
    assert caplog.text.count("has paused near its memory limit of 5 MB") == 1


def test_the_command_shows_none_of_the_tracebacks_that_dask_logs(job, words, cluster, start):
    """Which of them a lost scheduler brings is a matter of timing, so the job logs them all."""
    loggers = [
        "distributed.batched",
        "distributed.client",
        "distributed.core",
        "tornado.application",
        "asyncio",
    ]
    expected = words(60, {line: f"log to {name}" for line, name in enumerate(loggers, 40)})
    written, said = start(f"shout in.txt --cluster {cluster.scheduler_address}").communicate()
    assert written == expected
    assert [line.split(":")[0] for line in said.splitlines()] == ["letters", "Done"]


def test_an_absent_scheduler_is_named(job, words, monkeypatch):
    words(3)
    monkeypatch.setattr(dask_workers, "_SECONDS_TO_CONNECT", 0.3)
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        with pytest.raises(InputError, match=r"cannot reach a Dask scheduler at 127\.0\.0\.1"):
            run_job(job, ["in.txt"], cluster=f"127.0.0.1:{deaf.getsockname()[1]}")
