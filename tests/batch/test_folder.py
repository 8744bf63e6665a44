import json
import os
import shutil
from dataclasses import replace
from pathlib import Path

import pytest

from proppr_parse.batch.runner import run_job
from proppr_parse.support.errors import InputError

STORED = Path(__file__).with_name("stored")


def run(job, inputs=("in.txt",), **options):
    (job.traces / "records").unlink(missing_ok=True)
    return run_job(job, inputs, "out/", **{"jobs": 1, "shard_size": 10} | options)


def joined():
    return "".join(file.read_text() for file in sorted(Path("out").glob("part-*.txt")))


def contents():
    return {file.name: file.read_bytes() for file in Path("out").iterdir()}


def stop_after(records):
    def watch(progress):
        if progress.tally.counts["records"] > records:
            raise KeyboardInterrupt

    return watch


@pytest.mark.parametrize(("count", "shards"), [(0, 0), (20, 2), (25, 3)])
def test_shards_add_up_and_a_complete_run_does_nothing(job, words, count, shards):
    expected = words(count)
    run(job)
    manifest = json.loads(Path("out/manifest.json").read_text())
    assert joined() == expected
    assert (manifest["complete"], manifest["counts"]["records"], manifest["counts"]["shards"]) == (
        *(True, count, shards),
    )
    before = contents()
    assert run(job).counts["records"] == count
    assert contents() == before and not job.traced("records")


@pytest.mark.parametrize("done", [5, 10, 25, 30])
def test_resuming_repeats_no_finished_shard_and_no_reject(job, words, done):
    expected = words(20, {3: "bad"}, "d/a.txt") + words(17, {2: "bad", 16: "bad"}, "d/b.txt")
    run(job, ["d"], rejects="whole.jsonl")
    whole = contents()
    shutil.rmtree("out")
    with pytest.raises(KeyboardInterrupt):
        run(job, ["d"], rejects="rejects.jsonl", watcher=stop_after(done))
    assert not json.loads(Path("out/manifest.json").read_text())["complete"]
    tally = run(job, ["d"], rejects="rejects.jsonl")
    assert len(job.traced("records")) == 37 - done // 10 * 10
    assert joined() == expected and contents() == whole and tally.counts["rejected"] == 3
    assert Path("rejects.jsonl").read_text() == Path("whole.jsonl").read_text()
    assert Path("rejects.jsonl").read_text().count("\n") == 3


def test_a_run_that_a_bad_record_stopped_goes_on_with_rejects(job, words):
    expected = words(25, {20: "bad"})
    with pytest.raises(InputError, match=r"in\.txt:20"):
        run(job)
    assert sorted(contents()) == [".lock", "manifest.json", "part-000000.txt", "shards.log"]
    run(job, rejects="out/rejects.jsonl")
    assert joined() == expected and job.traced("records")[0] == "w11"


def test_another_model_other_options_or_other_inputs_are_refused(job, words):
    words(25)
    run(job)
    before = contents()
    words(25, name="copy.txt")
    for cause, other, options in [
        ("another model", replace(job, model="1" * 64), {}),
        ('ending was "!", and is now "."', replace(job, ending="."), {}),
        ("shard_size was 10, and is now 5", job, {"shard_size": 5}),
        ("in.txt, where there is now copy.txt", job, {"inputs": ["copy.txt"]}),
        ("1 of them, and there are now 2", job, {"inputs": ["in.txt", "copy.txt"]}),
    ]:
        with pytest.raises(InputError, match=cause):
            run(other, **options)
    times = Path("in.txt").stat()
    words(25, {25: "x25"})
    os.utime("in.txt", ns=(times.st_atime_ns, times.st_mtime_ns))
    with pytest.raises(InputError, match=r"in\.txt has changed"):
        run(job)
    assert contents() == before


def test_a_folder_without_a_finished_shard_takes_another_run(job, words):
    expected = words(5)
    with pytest.raises(InputError, match="damaged"):
        run(replace(job, model="damaged"))
    run(job)
    assert joined() == expected


def test_an_input_that_changes_during_the_run_is_noticed(job, words):
    words(25)
    with pytest.raises(InputError, match=r"in\.txt: the file changed while"):
        run(job, watcher=lambda _: words(26))
    assert not joined()


def test_an_unfit_file_is_found_before_any_work(job, words):
    words(25)
    Path("z.txt").write_bytes(b"PK\x03\x04....")
    with pytest.raises(InputError, match=r"z\.txt: this is a workbook"):
        run(job, ["*.txt"])
    assert not job.traced("records")


@pytest.mark.parametrize("lost", ["part-000000.txt", "part-000001.rejects", "part-000002.txt"])
def test_a_missing_shard_alone_is_made_again(job, words, caplog, lost):
    expected = words(25, {12: "bad"})
    run(job, rejects="rejects.jsonl")
    Path("out", lost).unlink()
    assert run(job, rejects="rejects.jsonl").counts["records"] == 25
    assert joined() == expected and len(job.traced("records")) <= 10 and "Missing" in caplog.text
    assert Path("rejects.jsonl").read_text().count("\n") == 1
    assert run(job).counts["records"] == 25 and not job.traced("records")


@pytest.mark.parametrize(
    ("name", "old", "new", "cause"),
    [
        ("part-000001.txt", "W12", "X12", r"part-000001\.txt: the shard has changed"),
        ("manifest.json", '"format": 1', '"format": 2', "has format 2; this release reads format 1"),
        ("manifest.json", '"inputs": [', "", r"manifest\.json: this is damaged"),
        ("shards.log", '"shard": 1', '"shard": 7', r"shards\.log:2: this is damaged"),
    ],
)
def test_an_altered_file_is_named_and_left_alone(job, words, name, old, new, cause):
    words(25)
    run(job)
    Path("out", name).write_text(Path("out", name).read_text().replace(old, new))
    before = contents()
    with pytest.raises(InputError, match=cause):
        run(job)
    assert contents() == before


def test_what_a_crash_leaves_is_cleared(job, words):
    words(25)
    run(job)
    whole = contents()
    Path("out/shards.log").write_bytes(whole["shards.log"][:-20])
    Path("out/.part-000002.txt.0123abcd.tmp").write_text("W2")
    run(job)
    assert contents() == whole and len(job.traced("records")) == 5


def test_shards_without_a_manifest_are_not_written_over(job, words):
    words(5)
    words(1, name="out/part-000000.txt")
    with pytest.raises(InputError, match=r"has part-000000\.txt but no manifest"):
        run(job)


def test_shards_without_their_log_still_bind_the_folder_to_its_model(job, words):
    expected = words(25)
    run(job)
    Path("out/shards.log").unlink()
    with pytest.raises(InputError, match="another model"):
        run(replace(job, model="1" * 64))
    assert run(job).counts["records"] == 25 and joined() == expected


def test_two_runs_at_once_are_refused(job, words):
    words(5)
    with pytest.raises(InputError, match="another run is writing to this folder"):
        run(job, watcher=lambda _: run(job))


def test_an_output_folder_among_the_inputs_is_not_read(job, words):
    words(15, name="d/in.txt")
    assert [run_job(job, ["d"], "d/out/").counts["records"] for _ in range(2)] == [15, 15]


def test_standard_input_cannot_go_to_a_folder(job):
    with pytest.raises(InputError, match="<stdin>: a run into a folder must be able to read its input again"):
        run(job, ["-"])


def test_a_run_in_format_1_resumes(job):
    shutil.copytree(STORED / "format-1", "out")
    tally = run(job, [str(STORED / "in.txt")], shard_size=2, rejects="rejects.jsonl")
    assert joined() == "ONE!\nTHREE!\nFOUR!\nFIVE!\n" and job.traced("records") == ["five"]
    assert tally.counts == {"records": 5, "rejected": 1, "letters": 19}
    assert json.loads(Path("rejects.jsonl").read_text())["line"] == 2
