import json
import logging
import os
import sys
from dataclasses import replace
from pathlib import Path

import pytest

from proppr_parse.batch.runner import run_job
from proppr_parse.corpus.sources import find_files
from proppr_parse.support.errors import InputError


def shouted(job, inputs=("in.txt",), **options):
    run_job(job, inputs, "out.txt", **options)
    return Path("out.txt").read_text()


def test_a_short_input_starts_no_worker(job, words):
    assert words(12) == shouted(job, jobs=2)
    assert job.traced("loads") == [str(os.getpid())]


def test_workers_load_once_keep_the_order_and_pass_on_their_notices(job, words, caplog):
    caplog.set_level(logging.INFO)
    assert words(200, {7: "warn"}) == shouted(job, jobs=2)
    loads = job.traced("loads")
    assert len(set(loads)) == len(loads) == 2 and str(os.getpid()) not in loads
    assert "a word from the worker" in caplog.messages and "Done: 200 records in" in caplog.messages[-1]


def test_reading_stays_just_ahead_of_writing(job, words):
    words(600)
    read, leads, lines = [], [], job.read

    class Counting:
        def __getattr__(self, name):
            return getattr(job, name)

        def __reduce__(self):
            return replace, (job,)

        def read(self, source):
            return (read.append(record) or record for record in lines(source))

    shouted(Counting(), jobs=2, watcher=lambda done: leads.append(len(read) - done.tally.counts["records"]))
    assert len(read) == 600 and max(leads) <= 5 * job.chunk_size


def test_a_dead_worker_is_replaced_and_the_other_is_kept(job, words, caplog):
    assert words(60, {20: "die once"}) == shouted(job, jobs=2)
    assert "in.txt:19: a worker was ended by signal 9; another takes over" in caplog.text
    assert len(job.traced("loads")) == 3


def test_a_chunk_that_kills_every_worker_is_named(job, words):
    words(60, {20: "die"})
    with pytest.raises(InputError, match=r"in\.txt:19: 3 workers in turn died"):
        shouted(job, jobs=2)
    assert job.traced("records").count("die") == 3 and not Path("out.txt").exists()


def test_a_model_that_workers_cannot_load_is_named(job, words):
    words(60)
    with pytest.raises(InputError, match=r"toy\.model: the model is damaged"):
        shouted(replace(job, model="damaged"), jobs=2)


@pytest.mark.parametrize("jobs", [1, 2])
def test_a_bad_record_stops_the_run_after_those_before_it(job, words, capfd, jobs):
    expected = words(60, {41: "bad"})
    with pytest.raises(InputError, match=r"in\.txt:41: not a nice word"):
        run_job(job, ["in.txt"], jobs=jobs)
    assert capfd.readouterr().out == expected[: expected.index("W42")]


def test_rejects_of_the_reader_and_the_worker_are_kept_in_order_and_counted(job, caplog):
    Path("in.txt").write_bytes("好\n bad\n".encode() + b"\xff\xff\nc")
    tally = run_job(job, ["in.txt"], "out.txt", rejects="rejects.jsonl")
    rejects = [json.loads(line) for line in Path("rejects.jsonl").read_text().splitlines()]
    assert Path("out.txt").read_text("utf-8") == "好!\nC!\n"
    assert rejects[0] == {"file": "in.txt", "line": 2, "cause": "not a nice word", "content": " bad"}
    assert (rejects[1]["line"], rejects[1]["content"].encode(errors="surrogateescape")) == (3, b"\xff\xff")
    assert (tally.counts["records"], tally.counts["rejected"]) == (4, 2)
    assert "set aside in rejects.jsonl: 2. The first: in.txt:2: not a nice word" in caplog.text


@pytest.mark.parametrize(
    ("output", "rejects", "cause"),
    [
        ("./in.txt", None, "the output would replace this input"),
        ("-", "in.txt", "the rejects would replace this input"),
        ("out.txt", "./out.txt", "files of their own"),
        ("out/", "out/manifest.json", "files of their own"),
    ],
)
def test_nothing_is_written_over_an_input_or_another_output(job, words, output, rejects, cause):
    words(1)
    with pytest.raises(InputError, match=cause):
        run_job(job, ["in.txt"], output, rejects=rejects)
    assert Path("in.txt").read_text() == "w1\n"


def test_folders_and_globs_give_their_files_in_order(words):
    for name in ("d/b.txt", "d/a/z.txt", "d/.hidden", "d/c.csv", "[1].txt"):
        words(1, name=name)
    Path("d/loop").symlink_to(".")
    found = find_files(["d", "d/*.txt", "[1].txt", "-"], lambda path: path.endswith("csv"))
    assert found == ["d/a/z.txt", "d/b.txt", "d/b.txt", "[1].txt", "-"]


@pytest.mark.parametrize(
    ("argument", "cause"),
    [("absent", "no such file"), ("*.gz", "no file matches"), ("traces", "has no files")],
)
def test_an_input_that_stands_for_nothing_stops_the_run_at_once(job, words, argument, cause):
    words(1)
    with pytest.raises(InputError, match=cause):
        shouted(job, ["in.txt", argument])
    assert not job.traced("records")


def test_without_dask_the_user_is_told_what_to_install(job, monkeypatch):
    monkeypatch.setitem(sys.modules, "distributed", None)
    with pytest.raises(InputError, match=r"pip install '\.\[cluster\]'"):
        shouted(job, cluster="tcp://127.0.0.1:1")
