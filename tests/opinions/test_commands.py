import json
import re

import openpyxl
import pytest

from proppr_parse.corpus.inputs import read_records
from proppr_parse.corpus.outputs import write_rows
from proppr_parse.opinions.times import hour_of, periods

LONG_ID = "4987654321098765432"
POSTS = [
    {"id": LONG_ID, "content": "=1+1 屏幕很好，电池很差", "发布时间": "2024/3/1 10:20"},
    {"id": "2", "content": "我昨天换了屏幕和做工", "发布时间": "2024/3/2 11:00"},
    {"id": "3", "content": "<script>x</script>，电池很差//@小王:相机很好", "发布时间": "2024/3/9 08:00"},
]


@pytest.fixture
def extract(tmp_path, command, model_file):
    write_rows(POSTS, tmp_path / "crawl.xlsx")

    def run(name, *options):
        status, _, notices = command(
            "extract",
            tmp_path / "crawl.xlsx",
            "-o",
            f"{tmp_path}/{name}",
            "-m",
            model_file,
            "--jobs",
            1,
            *options,
        )
        assert status == 0, notices
        return tmp_path / name

    return run


def test_json_lines_have_each_post_with_its_fields(extract):
    rows = [json.loads(line) for line in extract("out.jsonl").read_text("utf-8").splitlines()]
    assert [{name: row[name] for name in POSTS[0]} for row in rows] == POSTS
    assert [len(row["opinions"]) for row in rows] == [2, 0, 2]
    first = rows[0]["opinions"][0]
    assert (first["aspect_span"], first["opinion_span"], first["polarity"]) == ([5, 7], [7, 9], "positive")


def test_a_workbook_has_a_row_for_each_opinion_and_text_stays_text(extract, tmp_path):
    (tmp_path / "aspects.txt").write_text("续航 电池\n", "utf-8")
    header, *rows = openpyxl.load_workbook(
        extract("out.xlsx", "--aspects", tmp_path / "aspects.txt")
    ).active.rows
    cells = [dict(zip((cell.value for cell in header), row, strict=True)) for row in rows]
    assert [row["aspect_group"].value for row in cells] == [None, "续航", "续航", None]
    assert [(cells[0][name].value, cells[0][name].data_type) for name in ("id", "content")] == [
        (LONG_ID, "s"),
        (POSTS[0]["content"], "s"),
    ]
    assert len(list(read_records(extract("all.csv", "--all-posts")))) == 5


@pytest.mark.parametrize("name", ["out.jsonl", "out.xlsx", "out.csv", "shards/"])
def test_the_report_counts_marks_and_escapes(extract, command, model_file, name):
    status, page, _ = command("report", extract(name), "-o", "-", "-m", model_file)
    assert status == 0
    assert re.findall(r'href="#aspect-\d+">(\w+)</a></td><td>(\d+)', page) == [("电池", "2"), ("屏幕", "1")]
    assert "<b>2</b> posts with opinions" in page and "quoted reposts are left out: 1" in page
    assert '<mark class="aspect negative">电池</mark><mark class="opinion negative">很差</mark>' in page
    assert "&lt;script&gt;" in page and not re.search("<script|src=|https?:", page)
    assert 'title="2024-03-09: Positive 0 Neutral 0 Negative 1"' in page and "Precision, exact" in page


def test_the_report_in_chinese_and_of_another_model(extract, command, tmp_path, model_file):
    found = extract("out.jsonl")
    found.write_text(re.sub("opinions-\\w+", "opinions-0", found.read_text("utf-8")), "utf-8")
    _, page, notices = command("report", found, "-o", "-", "-m", model_file, "--lang", "zh", "--quoted")
    assert "无法给出其精确率" in page and "<b>4</b> 条观点" in page and "Name it with -m" in notices


def test_bad_requests_exit_with_2(extract, command, tmp_path, model_file, reviews_file):
    found, crawl = extract("out.csv"), tmp_path / "crawl.xlsx"
    for arguments, cause in [
        (("report", crawl, "-o", "-"), "crawl.xlsx:2: there are no opinions here"),
        (("report", found, "-o", found), "would replace this input"),
        (("report", found, "-o", "-", "--time-field", "when"), "no field 'when' for --time-field"),
        (("extract", crawl, "-m", found, "--jobs", 1), "out.csv: this is not an opinions model"),
        (("extract", crawl, "-m", model_file, "-o", model_file), "would replace this input"),
        (("extract", crawl, "--only-listed"), "needs a list of aspects"),
        (
            ("train", "rules/opinions.ppr", "--train", reviews_file, "-o", reviews_file),
            "would replace this input",
        ),
    ]:
        status, _, notices = command(*arguments)
        assert status == 2 and cause in notices, arguments


def test_train_eval_and_explain(command, tmp_path, reviews_file):
    model = tmp_path / "my.model"
    options = "--train", reviews_file, "--encoder", "none", "--parser", "weibo", "-o", model
    assert command("train", "rules/opinions.ppr", *options)[0] == 0
    assert json.loads(command("eval", reviews_file, "-m", model, "--json")[1])["f1"] > 95
    assert command("explain", "电池很差", "-m", model)[1].startswith("电池 → 很差: negative")


@pytest.mark.parametrize(
    "written",
    [
        "2024-03-05 14:30:00",
        "2024-03-05T14:30+08:00",
        "2024年3月5日 14:30",
        "Tue Mar 05 14:30:00 +0800 2024",
        1709620200,
        "1709620200000",
    ],
)
def test_times_are_read_as_crawlers_write_them(written):
    assert str(hour_of(written)) == "2024-03-05 14:00:00"


def test_periods_are_few_and_leave_no_gap():
    assert [hour_of(each) for each in ("昨天", "2024-13-01", "", None, 3)] == [None] * 5
    assert periods(map(hour_of, ["2024-03-01", "2024-03-02"])) == ("day", ["2024-03-01", "2024-03-02"])
    unit, labels = periods(map(hour_of, ["2023-01-31 23:00", "2024-03-01"]))
    assert (unit, len(labels), labels[-1]) == ("month", 15, "2024-03")
