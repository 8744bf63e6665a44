"""Signals, closed pipes and full disks, with the command as a whole process."""

import os
import resource
import signal
from pathlib import Path

import psutil
import pytest
from batch.toy import wait_until


def names(folder="."):
    return sorted(file.name for file in Path(folder).iterdir())


def has_ended(process):
    try:
        return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("jobs", "send", "number", "status"),
    [
        (1, os.killpg, signal.SIGINT, 130),
        (2, os.killpg, signal.SIGINT, 130),
        (2, os.kill, signal.SIGTERM, 143),
    ],
)
def test_a_signal_ends_busy_workers_and_leaves_no_file(job, words, start, jobs, send, number, status):
    words(60, {31: "wait"})
    process = start(f"shout in.txt -o out.txt --rejects rejects.jsonl --jobs {jobs}")
    wait_until(lambda: "wait" in job.traced("records"))
    send(process.pid, number)
    assert process.communicate(timeout=120) == ("", "")
    assert process.returncode == status and names() == ["in.txt", "traces"]


def test_ctrl_c_while_workers_start_shows_no_traceback(job, words, start):
    words(60, {1: "wait"})
    process = start("shout in.txt --jobs 2")
    wait_until(lambda: len(psutil.Process(process.pid).children()) >= 3)  # two are loky's own
    os.killpg(process.pid, signal.SIGINT)
    assert (*process.communicate(timeout=120), process.returncode) == ("", "", 130)


def test_ctrl_c_does_not_wait_for_a_stalled_pipe(job, words, start):
    words(1000, dict.fromkeys(range(1000), "x" * 999))
    reading, writing = os.pipe()
    process = start("shout in.txt --jobs 1", stdout=writing)
    wait_until(lambda: job.traced("records") and psutil.Process(process.pid).status() == "sleeping")
    process.send_signal(signal.SIGINT)
    assert (process.wait(120), process.stderr.read()) == (130, "")
    os.close(reading)
    os.close(writing)


def test_a_killed_run_leaves_no_worker_and_resumes(job, words, start):
    expected = words(60, {35: "wait"})
    process = start("shout in.txt -o out/ --jobs 2")
    wait_until(lambda: any(Path("out").glob(".part-000003*")))
    children = psutil.Process(process.pid).children()
    process.kill()
    wait_until(lambda: all(map(has_ended, children)))
    (job.traces / "go").touch()
    (job.traces / "records").unlink()
    _, said = start("shout in.txt -o out/ --jobs 1").communicate()
    assert "resumes, with 30 records done" in said and len(job.traced("records")) == 30
    assert "".join(file.read_text() for file in sorted(Path("out").glob("*part*"))) == expected


def test_a_closed_pipe_ends_the_run_quietly(job, words, start):
    words(6000, dict.fromkeys(range(6000), "x" * 99))
    process = start("shout in.txt --jobs 2")
    process.stdout.readline()
    process.stdout.close()
    assert (process.stderr.read(), process.wait()) == ("", 1)
    assert len(job.traced("records")) < 3000


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs /dev/full")
@pytest.mark.parametrize("command", ["shout in.txt", "--version"])
def test_standard_output_on_a_full_disk_gets_one_line(job, words, start, command):
    words(3)
    with Path("/dev/full").open("w") as full:
        process = start(command, stdout=full)
    assert (process.stderr.read(), process.wait()) == (
        "cannot write the output: No space left on device\n",
        2,
    )


@pytest.mark.parametrize(
    ("output", "named", "left"),
    [
        ("out/all.txt --rejects out/rejects.jsonl", "out/all.txt", []),
        ("out", "out/part-000001.txt", [".lock", "manifest.json", "part-000000.txt", "shards.log"]),
    ],
)
def test_a_file_that_does_not_fit_is_named_and_removed(job, words, start, output, named, left):
    words(20, {15: "ŉ" * 1000})  # its capital is longer, so the job's own trace still fits
    Path("out").mkdir()
    process = start(
        f"shout in.txt --jobs 1 -o {output}", lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (2500, 2500))
    )
    assert (process.stderr.read(), process.wait()) == (f"{named}: cannot write: File too large\n", 2)
    assert names("out") == left
