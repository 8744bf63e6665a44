"""`parse` with the shipped model: the same bytes however it is run."""

import json
import pickle
from dataclasses import replace
from pathlib import Path
from types import SimpleNamespace

import psutil
import pytest
from batch.toy import wait_until

import proppr_parse as pp
from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.job import torch_workers
from proppr_parse.batch.parsing import ParseJob
from proppr_parse.batch.runner import run_job
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.records import LONGEST_POST
from proppr_parse.parser.model import pack_archive, unpack_archive
from proppr_parse.parser.training_data import STARTER
from proppr_parse.support.errors import InputError
from proppr_parse.support.resources import MODEL


@pytest.fixture(scope="module")
def corpus(tmp_path_factory):
    """A file of nine chunks, and its trees from the Python API."""
    texts = [tree.text for tree in read_treebank(STARTER)]
    posts = texts * (1 + 68_000 // len("\n".join(texts)))
    path = tmp_path_factory.mktemp("corpus") / "posts.txt"
    path.write_text("\n".join(posts), "utf-8")
    return path, "".join(tree.to_conllu() for tree in pp.load().stream(posts))


@pytest.fixture(scope="module")
def parsing():
    return ParseJob(CarriedFile.read(str(MODEL), "model"))


def is_worker(process):
    return "--process-name" in process.cmdline()


@pytest.mark.parametrize("how", ["--jobs 1", "--jobs 2", "--cluster"])
def test_one_job_two_jobs_and_a_cluster_give_the_same_bytes(corpus, start, request, how):
    address = request.getfixturevalue("cluster").scheduler_address if how == "--cluster" else ""
    process = start(f"parse {corpus[0]} -o out.conllu {how} {address}")
    assert "a second" in process.communicate()[1] and process.returncode == 0
    assert Path("out.conllu").read_bytes() == corpus[1].encode()


@pytest.mark.parametrize("options", [{}, {"text_field": "bdy"}, {"text_field": "body", "id_field": "id"}])
def test_a_field_that_no_record_has_stops_a_run_that_keeps_rejects(parsing, tmp_path, options):
    (tmp_path / "in.jsonl").write_text('{"body": "好"}\n{"body": "冷"}\n', "utf-8")
    with pytest.raises(InputError, match=r"in\.jsonl:1: .*'body'"):
        run_job(replace(parsing, **options), [f"{tmp_path}/in.jsonl"], rejects=f"{tmp_path}/bad")


def test_an_odd_first_record_does_not_choose_the_text_field(parsing, tmp_path):
    (tmp_path / "in.jsonl").write_text('{"content": "busy"}\n{"text": "好"}\n{"text": "冷"}\n', "utf-8")
    run_job(parsing, [f"{tmp_path}/in.jsonl"], f"{tmp_path}/out", rejects=f"{tmp_path}/bad")
    assert [tree.text for tree in read_treebank(tmp_path / "out")] == ["好", "冷"]
    assert json.loads((tmp_path / "bad").read_text())["line"] == 1


def test_a_fault_in_the_rules_of_a_model_names_the_model():
    header, arrays = unpack_archive((Path(__file__).parents[1] / "parser/stored/format-1.model").read_bytes())
    first = next(iter(header["sources"]))
    header["sources"][first] += "\nedge(D, H) :- newthing(D, H).\n"
    with pytest.raises(InputError, match=r"^new\.model: .*newer release"):
        ParseJob(CarriedFile("new.model", pack_archive(header, arrays))).load()


def test_heavy_models_get_as_many_workers_as_fit(monkeypatch):
    monkeypatch.setattr(psutil, "virtual_memory", lambda: SimpleNamespace(total=16 * 10**9))
    monkeypatch.setattr("shutil.which", lambda name: None)
    assert [torch_workers(size) for size in (0, 600_000_000, 10**10)] == [16, 4, 1]
    monkeypatch.setattr("shutil.which", lambda name: name)
    assert torch_workers(0) == 1


def test_killing_the_workers_changes_nothing(corpus, start):
    process = start(f"parse {corpus[0]} --jobs 2")
    first = process.stdout.readline()  # the run cannot get far while nobody reads on
    for worker in filter(is_worker, psutil.Process(process.pid).children()):
        worker.kill()
    assert first + process.stdout.read() == corpus[1]
    assert "another takes over" in process.stderr.read() and process.wait() == 0


def test_killing_the_run_and_resuming_changes_nothing(corpus, start):
    command = f"parse {corpus[0]} -o out/ --shard-size 300"
    process = start(f"{command} --jobs 2")
    wait_until(Path("out/part-000001.conllu").exists)
    process.kill()
    process.wait()
    assert "done before" in start(f"{command} --jobs 1").communicate()[1]
    assert b"".join(file.read_bytes() for file in sorted(Path("out").glob("*part*"))) == corpus[1].encode()
    assert "top_heads was 0, and is now 2" in start(f"{command} --top-heads 2").communicate()[1]


def test_a_long_post_is_split_and_one_past_a_limit_is_set_aside(parsing, caplog):
    posts = ["好", "我喜欢你。" * 900, "好 " * 2501, "哈" * (LONGEST_POST + 1), "困"]
    Path("in.txt").write_text("\n".join(posts), "utf-8")
    tally = run_job(parsing, ["in.txt"], "out.conllu", rejects="rejects.jsonl", jobs=1)
    trees = read_treebank("out.conllu")
    assert [tree.id for tree in trees] == ["1", *(f"2-{number}" for number in range(1, 901)), "5"]
    assert "".join(tree.text for tree in trees[1:-1]) == posts[1]
    assert "split at sentence ends: 1 (the first is in.txt:2)" in caplog.text
    words, characters = map(json.loads, Path("rejects.jsonl").read_text("utf-8").splitlines())
    assert words["content"] == posts[2] and "has 2,501 words, and the limit is 2,500" in words["cause"]
    assert characters["content"] == posts[3] and "the limit is 200,000" in characters["cause"]
    assert (tally.counts["trees"], tally.counts["split_posts"]) == (902, 1)


def test_given_words_are_never_split(parsing):
    Path("in.tok").write_text("好 。 " * 2501, "utf-8")
    with pytest.raises(InputError, match=r"in\.tok:1: sentence '1' has 2,501 words"):
        run_job(parsing, ["in.tok"], "out.conllu", jobs=1)


def test_a_job_needs_none_of_the_users_files(parsing):
    Path("words.txt").write_text("幕超\n", "utf-8")
    Path("in.txt").write_text("屏幕超糊", "utf-8")
    model = CarriedFile("elsewhere.model", parsing.model.content)
    job = pickle.loads(pickle.dumps(ParseJob(model, CarriedFile.read("words.txt", "dictionary"))))
    Path("words.txt").write_text("屏幕\n", "utf-8")
    run_job(job, ["in.txt"], "out.conllu")
    assert "\t幕超\t" in Path("out.conllu").read_text("utf-8")
    with pytest.raises(InputError, match=r"^elsewhere\.model: the model is cut short"):
        ParseJob(CarriedFile("elsewhere.model", model.content[:999])).load()
