"""JSON documents, workbooks and Parquet."""

import io
import json
import sys
import tracemalloc
import zipfile
from datetime import datetime

import openpyxl
import pyarrow as arrow
import pytest
from pyarrow import parquet

from proppr_parse.corpus import json_documents, workbooks
from proppr_parse.corpus.inputs import Reading, read_posts
from proppr_parse.support.errors import InputError

LONG_ID = 4987654321098765432
RECORDS = [{"id": LONG_ID, "text": "晚饭吃什么"}, {"id": 10**20, "text": '她说"随便"\n半个\ud83d表情'}]
EXPECTED = [(str(record["id"]), record["text"]) for record in RECORDS]


def posts(path, **options):
    return [(post.id, post.text) for post in read_posts(path, Reading(**options))]


def workbook(**sheets):
    book, stream = openpyxl.Workbook(write_only=True), io.BytesIO()
    for title, rows in sheets.items():
        sheet = book.create_sheet(title)
        for row in rows:
            sheet.append(row)
    book.save(stream)
    return stream.getvalue()


def edited(content, old, new):
    stream = io.BytesIO()
    with zipfile.ZipFile(io.BytesIO(content)) as source, zipfile.ZipFile(stream, "w") as target:
        assert any(old in source.read(name) for name in source.namelist())
        for name in source.namelist():
            target.writestr(name, source.read(name).replace(old, new))
    return stream.getvalue()


@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "document",
    [
        RECORDS,
        {"user": {"id": 1, "tags": ["a"]}, "weibo": RECORDS},
        {"ok": 1, "ads": [{"url": "x"}], "data": {"total": 2, "statuses": RECORDS}},
        {"content": RECORDS},
        {"first": RECORDS[:1], "second": RECORDS[1:]},
    ],
)
def test_lists_of_records_wherever_they_lie(save, document, indent):
    path = save(json.dumps(document, indent=indent), "in.json")
    assert posts(path, id_field="id") == EXPECTED
    assert [name for name, _ in posts(path)] == ["1", "2"]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_a_list_of_strings_in_any_encoding(save, encoding):
    assert posts(save('["今天很冷",\r\n"困"]', "in.json", encoding)) == [("1", "今天很冷"), ("2", "困")]


@pytest.mark.parametrize("count", [1, 2])
def test_json_lines_may_be_named_json(save, count):
    lines = [json.dumps(record | {"pictures": [{"url": "x"}]}) for record in RECORDS[:count]]
    assert posts(save("\n".join(lines), "in.json"), id_field="id") == EXPECTED[:count]


def test_nan_is_an_empty_field_but_not_inside_text(save):
    records = [{"text": text, "likes": float("nan")} for text in (": NaN,", 'a": NaN,')]
    found = read_posts(save(json.dumps(records), "in.json"), Reading(keep=("all",)))
    assert [post.fields for post in found] == [record | {"likes": None} for record in records]


def test_an_empty_list_is_no_fault(save, caplog):
    assert posts(save('{"user": {}, "weibo": []}', "in.json")) == []
    assert "nothing to parse" in caplog.text


def test_a_document_on_one_line_streams(save):
    path = save(json.dumps([{"text": "x" * 4000}] * 4000), "in.json")
    posts(save('["warm"]', "warm.json"))
    tracemalloc.start()
    count = sum(1 for _ in read_posts(path))
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert count == 4000 and peak < 4_000_000


@pytest.mark.parametrize(
    ("name", "content", "line", "cause"),
    [
        ("a.json", '[\n{"text": "a"},\n{"text" "b"}]', 3, "not valid JSON"),
        ("a.json", '[\n{"text": "a"},\n{"text": "b', 3, "not valid JSON"),
        ("a.json", '[\n{"text": "a"},\n7]', 3, "not a JSON object"),
        ("a.json", '[\n{"text": "a"},\n{"body": "b"}]', 3, "the fields are 'body'"),
        ("a.json", '{\n"好": 3}', None, "no list of records"),
        ("a.json", "\n" + "[" * 100_000, 2, "limit is 100 levels"),
        ("a.jsonl", '{"text": "a", "x": ' + "[" * 200 + "]" * 200 + "}", 1, "limit is 100 levels"),
        ("a.json", '[\n{"text": "' + "x" * 300_000, 2, "longer than the limit of 100,000"),
        (
            "a.json",
            '[\n{"text": [' + '"xxxxxxxxxxxxxxxxxxx",\n' * 9000,
            2,
            "longer than the limit of 100,000",
        ),
    ],
    ids=lambda value: str(value)[:20],
)
def test_faults_in_json_name_the_line(save, monkeypatch, name, content, line, cause):
    monkeypatch.setattr(json_documents, "LONGEST_LINE", 100_000)
    with pytest.raises(InputError, match=cause) as raised:
        posts(save(content, name))
    assert raised.value.line == line


def test_a_workbook_is_read_like_csv(save):
    header = ["id", " 正文", "时间"]
    rows = [
        ["三月的微博"],
        [],
        header,
        [str(LONG_ID), "好_x000D_\n冷", datetime(2024, 3, 1, 8)],
        [],
        header,
        [7, 666],
    ]
    path = save(workbook(posts=rows), "in.xlsx")
    assert posts(path, id_field="id") == [(str(LONG_ID), "好\r\n冷"), ("7", "666")]
    kept = [post.fields for post in read_posts(path, Reading(keep=("时间",)))]
    assert kept == [{"时间": "2024-03-01 08:00:00"}, {"时间": None}]


def test_a_long_id_that_is_stored_as_a_number_stays_whole(save):
    content = edited(workbook(posts=[["id", "text"], [777, "好"]]), b">777<", f">{LONG_ID}<".encode())
    assert posts(save(content, "in.xlsx"), id_field="id") == [(str(LONG_ID), "好")]


def test_every_sheet_with_posts_is_read(save, caplog):
    sheets = {
        "Users": [["id", "name"], [1, "明"]],
        "Posts": [["text"], ["好"]],
        "Empty": [],
        "Comments": [["content"], ["冷"]],
    }
    assert posts(save(workbook(**sheets), "in.xlsx")) == [("2", "好"), ("Comments:2", "冷")]
    assert "holds no posts: Users" in caplog.text
    kept = [post.fields for post in read_posts(save(workbook(**sheets), "in.xlsx"), Reading(keep=("text",)))]
    assert kept == [{"text": "好"}, {"text": None}] and "no field 'text' for --keep" in caplog.text


def test_a_workbook_past_a_limit_is_refused(save, monkeypatch):
    content = workbook(posts=[["text"], ["哈" * 30_000]])
    monkeypatch.setattr(workbooks, "_MOST_ROWS", 1000)
    with pytest.raises(InputError, match="more than 1,000 rows"):
        posts(save(edited(content, b'row r="2"', b'row r="999999999999"'), "in.xlsx"))
    monkeypatch.setattr(workbooks, "LARGEST_WORKBOOK", 90_000)
    with pytest.raises(InputError, match="the limit is 90,000; save it as CSV"):
        posts(save(content, "in.xlsx"))


def test_parquet_keeps_long_ids_and_other_types(tmp_path):
    columns = {
        "id": [LONG_ID, None],
        "text": ["好", "冷"],
        "at": [datetime(2024, 3, 1), None],
        "x": [[0.5], [float("nan")]],
    }
    parquet.write_table(arrow.table(columns), tmp_path / "in.parquet")
    first, second = read_posts(tmp_path / "in.parquet", Reading(id_field="id", keep=("at", "x")))
    assert (first.id, first.fields) == (str(LONG_ID), {"at": "2024-03-01 00:00:00", "x": [0.5]})
    assert (second.id, second.fields) == ("line-2", {"at": None, "x": [None]})


def test_without_pyarrow_the_user_is_told_what_to_install(save, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    with pytest.raises(InputError, match=r"\[parquet\]"):
        posts(save(b"PAR1", "in.parquet"))


@pytest.mark.parametrize(
    ("name", "cause"), [("a.xlsx", "not an .xlsx workbook"), ("a.parquet", "not a Parquet file")]
)
def test_a_file_of_another_kind_is_named(save, name, cause):
    with pytest.raises(InputError, match=cause):
        posts(save("id,text\n1,好\n", name))
