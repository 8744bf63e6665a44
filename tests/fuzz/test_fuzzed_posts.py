"""Every damaged file of posts is refused with a message, or else its posts can be written in any format."""

import io
import json
import zipfile
from itertools import cycle

import pytest
from reference.mutator import damaged_bytes, damaged_json, damaged_text, fuzz

from proppr_parse.corpus.inputs import Reading, read_records
from proppr_parse.corpus.outputs import ROW_FORMATS, with_fields, write_rows
from proppr_parse.corpus.records import Record, values_of
from proppr_parse.corpus.sources import Source

ROWS = [
    {"id": 4987654321098765432, "text": '他说"好"\n=冷', "likes": 0.5, "user": {"tags": ["a"]}},
    {"id": 2, "text": "<a href='x'>@明</a>&amp;<img alt=[心]><br>", "likes": None, "user": None},
]
DOCUMENT = {"user": {"id": "1"}, "weibo": ROWS}
TEXTS = {
    "in.json": json.dumps(DOCUMENT, ensure_ascii=False, indent=1),
    "in.jsonl": "".join(json.dumps(row, ensure_ascii=False) + "\n" for row in ROWS),
    "in.csv": '三月\nid,text,likes\n1,"好,\n冷",3\n2,<b>困</b>,\n',
    "in.tsv": 'id\ttext\n1\t"好\n2\t冷"\n3\t困\n',
    "in.txt": "用户信息：\n用户昵称：明\n\n微博内容：\n好\n微博位置：无\n"
    "发布时间：1\n点赞数：0\n转发数：0\n评论数：0\n发布工具：无\n",
}
WORDS = ["text", "null", "NaN", "1e999", "9" * 5000, "[" * 200, "\\ud83d", "<![", "<!--", "&#x110000;"]


@pytest.fixture
def use(saved, tmp_path):
    formats, leniency = cycle(ROW_FORMATS), cycle([False, True])

    def use(name, content):
        source = Source(str(saved(name, content)), lenient=next(leniency))
        records = Reading(html=True, keep=("all",)).records(source)
        posts = list(values_of(each for each in records if isinstance(each, Record) or not source.lenient))
        assert len({post.id for post in posts}) == len(posts) and all(post.text.strip() for post in posts)
        output = tmp_path / f"out.{next(formats)}"
        write_rows((with_fields(post.fields, {"sent_id": post.id}) for post in posts), output)
        written = [record.value["sent_id"] for record in read_records(output) if isinstance(record, Record)]
        assert written == [post.id for post in posts]

    return use


@pytest.fixture
def packed(tmp_path):
    def packed(name):
        write_rows(ROWS, tmp_path / name)
        assert len(list(values_of(read_records(tmp_path / name)))) == len(ROWS)
        return (tmp_path / name).read_bytes()

    return packed


@pytest.mark.parametrize("name", TEXTS)
def test_text(use, name):
    def damage(chance):
        return damaged_text(chance, TEXTS[name], WORDS) + chance.choice([b""] * 9 + [b"\xff"])

    fuzz(60, damage, lambda content: use(name, content))


def test_the_shape_of_json(use):
    fuzz(60, lambda chance: json.dumps(damaged_json(chance, DOCUMENT)), lambda text: use("in.json", text))


@pytest.mark.parametrize("name", ["in.xlsx", "in.parquet"])
def test_bytes(use, packed, name):
    content = packed(name)
    fuzz(50, lambda chance: damaged_bytes(chance, content, range(len(content))), lambda data: use(name, data))


def test_the_parts_of_a_workbook(use, packed):
    with zipfile.ZipFile(io.BytesIO(packed("in.xlsx"))) as book:
        parts = {name: book.read(name).decode() for name in book.namelist()}

    def damage(chance):
        name = chance.choice(["xl/worksheets/sheet1.xml"] * 10 + list(parts))
        stream = io.BytesIO()
        with zipfile.ZipFile(stream, "w") as book:
            for part, text in (
                parts | {name: damaged_text(chance, parts[name], ["b", "e", "s", "d"])}
            ).items():
                book.writestr(part, text)
        return stream.getvalue()

    fuzz(50, damage, lambda content: use("in.xlsx", content))
