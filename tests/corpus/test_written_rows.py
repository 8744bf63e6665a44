import csv
import gzip
import json

import openpyxl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from pyarrow import parquet

from proppr_parse.corpus import workbooks
from proppr_parse.corpus.inputs import read_records
from proppr_parse.corpus.outputs import ROW_FORMATS, output_format, with_fields, write_rows
from proppr_parse.corpus.records import values_of
from proppr_parse.support.errors import InputError

LONG_ID = 4987654321098765432
TEXTS = [
    "=1+1",
    "@阿明 好",
    "+86",
    "-好",
    "'=好",
    " =1",
    "{=1}",
    "<r>好</r>",
    "007",
    '好\r冷\n,\t"\x07',
    "-",
    "-2.5",
]


def read_back(path):
    return list(values_of(read_records(path)))


@pytest.mark.parametrize("format", ROW_FORMATS)
def test_text_and_long_ids_come_back(tmp_path, format):
    write_rows(({"id": LONG_ID, "=text": text} for text in TEXTS), tmp_path / f"out.{format}")
    found = [(str(row["id"]), row["=text"]) for row in read_back(tmp_path / f"out.{format}")]
    assert found == [(str(LONG_ID), text) for text in TEXTS]


@given(st.lists(st.text("'=-@ 1,\"\r\n好").filter(str.strip), min_size=1), st.sampled_from(["csv", "tsv"]))
def test_any_text_comes_back_from_csv(save, texts, format):
    rows = [{"id": "a", "text": text} for text in texts]
    write_rows(rows, path := save("", f"out.{format}"))
    assert read_back(path) == rows


def test_csv_is_safe_to_open_in_excel(tmp_path):
    write_rows(
        [{"a": "=1+1", "b": "@阿明", "c": LONG_ID, "d": -1, "e": "好\ud83d", "f": [1]}], tmp_path / "out.csv"
    )
    expected = f"\ufeffa,b,c,d,e,f\n'=1+1,'@阿明,{LONG_ID}\t,-1,好\\ud83d,[1]\n"
    assert (tmp_path / "out.csv").read_bytes() == expected.encode()


def test_a_workbook_has_text_as_text_and_numbers_as_numbers(tmp_path):
    write_rows(
        [{"a": "=1+1", "b": "https://example.com", "c": LONG_ID, "d": 3, "e": "3"}], tmp_path / "out.xlsx"
    )
    cells = openpyxl.load_workbook(tmp_path / "out.xlsx").active[2]
    assert [(cell.value, cell.data_type) for cell in cells] == [
        *[(text, "s") for text in ("=1+1", "https://example.com", str(LONG_ID))],
        *[(3, "n"), ("3", "s")],
    ]
    assert not cells[1].hyperlink


def test_what_a_sheet_cannot_hold_goes_on_or_gets_a_notice(tmp_path, monkeypatch, caplog):
    monkeypatch.setattr(workbooks, "_MOST_ROWS", 3)
    write_rows([{"text": text} for text in [*"abc", "哈" * 40_000]], tmp_path / "out.xlsx")
    sheets = [[row[0] for row in sheet.values] for sheet in openpyxl.load_workbook(tmp_path / "out.xlsx")]
    assert sheets == [["text", "a", "b"], ["text", "c", "哈" * 32_767]]
    assert "Cells cut to Excel's 32767 characters: 1" in caplog.text


def test_parquet_columns_have_the_types_of_their_cells(tmp_path):
    rows = [
        {"id": LONG_ID, "share": 1, "mixed": 1, "huge": 10**20},
        {"share": 0.5, "mixed": "a", "mixed_id": 0.5},
    ]
    write_rows([*rows, {"mixed_id": LONG_ID}], tmp_path / "out.parquet")
    assert parquet.read_table(tmp_path / "out.parquet").to_pydict() == {
        "id": [LONG_ID, None, None],
        "share": [1.0, 0.5, None],
        "mixed": ["1", "a", None],
        "huge": [str(10**20), None, None],
        "mixed_id": [None, "0.5", str(LONG_ID)],
    }


def test_the_header_has_every_column_even_with_no_rows(tmp_path):
    write_rows([{"a": 1}, {"b": 2}], tmp_path / "out.tsv", columns=["c"])
    with (tmp_path / "out.tsv").open() as stream:
        assert list(csv.reader(stream, "excel-tab")) == [["a", "b", "c"], ["1", "", ""], ["", "2", ""]]
    for format in ("xlsx", "parquet"):
        write_rows([], tmp_path / f"out.{format}", columns=["c"])
        assert read_back(tmp_path / f"out.{format}") == []


def test_the_extension_decides_also_behind_gz(tmp_path):
    assert [output_format(name) for name in ("-", "A.CSV", "a.tsv.gz", "a.csv/")] == [
        "jsonl",
        "csv",
        "tsv",
        "jsonl",
    ]
    assert output_format("a.txt", "csv") == "csv"
    with pytest.raises(InputError, match=r"cannot write \.xls; choose .*\.xlsx"):
        output_format("a.xls")
    write_rows([{"a": "好"}], tmp_path / "out.jsonl.gz")
    assert json.loads(gzip.decompress((tmp_path / "out.jsonl.gz").read_bytes())) == {"a": "好"}


def test_a_users_field_gives_way_but_is_not_lost():
    row = with_fields({"head": 1, "input_head": 2}, {"head": 3})
    assert row == {"input_input_head": 1, "input_head": 2, "head": 3}
