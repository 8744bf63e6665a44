"""Jobs whose output is rows."""

import json
from dataclasses import dataclass
from pathlib import Path

import pytest

from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.rows import RowJob
from proppr_parse.batch.runner import run_job
from proppr_parse.cli.parse import parse
from proppr_parse.corpus.inputs import Reading, read_posts, read_records
from proppr_parse.corpus.outputs import ROW_FORMATS, with_fields
from proppr_parse.corpus.records import values_of
from proppr_parse.support.errors import InputError

LONG_ID = "4987654321098765432"


@dataclass(frozen=True, kw_only=True)
class Letters(RowJob):
    vowels: tuple[str, ...] = ("a", "e")
    command = "letters"
    columns = ("sent_id", "letter")

    def load_rows(self):
        def rows_of(post):
            if post.text == "bad":
                raise InputError("not a nice word", post.file, post.line)
            return [with_fields(post.fields, {"sent_id": post.id, "letter": each}) for each in post.text]

        return lambda posts, tally: list(map(rows_of, posts))


def letters(format="jsonl", **reading):
    return Letters(model=CarriedFile("model", b""), format=format, reading=Reading(**reading))


def rows(path):
    return list(values_of(read_records(path)))


@pytest.mark.parametrize("format", ROW_FORMATS)
def test_rows_carry_the_users_fields_and_a_bad_post_is_set_aside(format):
    Path("in.csv").write_text(f"id,text,by\n{LONG_ID},ab,=me\n2,bad,you\n")
    run_job(letters(format, id_field="id", keep=("by",)), ["in.csv"], f"out.{format}", rejects="bad.jsonl")
    assert rows(f"out.{format}") == [{"by": "=me", "sent_id": LONG_ID, "letter": each} for each in "ab"]
    assert [row["line"] for row in rows("bad.jsonl")] == [3]


def test_a_resumed_run_knows_the_ids_and_empty_rows_of_earlier_files():
    for name in "abc":
        Path(f"{name}.csv").write_text(f"id,text\n7,{name}\n8,\n")

    def run():
        run_job(letters("csv", id_field="id"), ["*.csv"], "out/", shard_size=1)
        return {file.name: file.read_bytes() for file in Path("out").glob("[pm]*")}

    whole = run()
    Path("out/part-000002.csv").unlink()
    assert run() == whole
    assert rows("out/part-000002.csv") == [{"sent_id": "7~3", "letter": "c"}]
    assert json.loads(whole["manifest.json"])["counts"] == {"records": 3, "empty_rows": 3, "shards": 3}


@pytest.mark.parametrize("output", ["out.jsonl", "out/"])
def test_a_run_that_rejects_every_record_fails(output):
    Path("in.jsonl").write_text('[\n {"text": "a"},\n]')
    with pytest.raises(InputError, match=r"every record is bad.*in\.jsonl:1:.*--input json"):
        run_job(letters(), ["in.jsonl"], output, rejects="bad.jsonl")
    assert len(rows("bad.jsonl")) == 3 and not Path("out.jsonl").exists()


def test_the_output_may_not_replace_a_file_that_is_passed_over():
    Path("crawl").mkdir()
    Path("crawl/posts.csv").write_text("text\na\n")
    Path("crawl/users.csv").write_text("name\nme\n")
    with pytest.raises(InputError, match=r"users\.csv: the output would replace this input"):
        run_job(letters("csv"), ["crawl"], "crawl/users.csv")


def test_parse_writes_the_same_trees_and_fields_in_every_format():
    Path("in.csv").write_text(
        f'id,正文,发布 时间,head\n{LONG_ID},今天很冷。想吃面,"三月\n一日",头\n', "utf-8"
    )
    for name in ("out.conllu", "out.jsonl", "out.xlsx"):
        parse(["in.csv"], output=name, id_field="id", keep=["all"], split=True, jobs=1)
    trees = list(read_posts("out.conllu", Reading(trees=True, keep=("all",))))
    arcs = [(tree.id, token.form, token.head) for tree in trees for token in tree.tokens]
    assert [tree.id for tree in trees] == [f"{LONG_ID}-1", f"{LONG_ID}-2"]
    assert trees[1].fields == {"id": LONG_ID, "发布 时间": "三月\\n一日", "head": "头"}
    lines, table = rows("out.jsonl"), rows("out.xlsx")
    assert [
        (line["sent_id"], each["form"], each["head"]) for line in lines for each in line["tokens"]
    ] == arcs
    assert [(row["sent_id"], row["form"], row["head"]) for row in table] == arcs
    assert (lines[1]["text"], lines[1]["发布 时间"], table[-1]["input_head"]) == (
        "想吃面",
        "三月\n一日",
        "头",
    )
