"""The Chinese classifier that `sentiment` uses when no model is named."""

import csv
import json
import zipfile

import pytest

import proppr_parse as pp
from proppr_parse import sentiment
from proppr_parse.support.resources import TREEBANK


@pytest.fixture(scope="module")
def shipped():
    return sentiment.load()


def test_it_is_small_and_shares_the_shipped_parser(shipped):
    assert sentiment.SHIPPED.stat().st_size <= 12_000_000
    with zipfile.ZipFile(sentiment.SHIPPED) as archive:
        assert "parser.model" not in archive.namelist()
    assert shipped.parser.model.signature == pp.load("ud").model.signature


def test_it_holds_no_name_of_a_user_and_no_link(shipped):
    encoder = shipped.network.encoder
    words = [*encoder.vocabulary, *encoder.vectors.words]
    assert len(words) > 20_000 and not [word for word in words if "@" in word[:-1] or "//" in word]


@pytest.mark.parametrize("kind", ["no opinion", "negated negative", "comparison", "two aspects", "plain"])
def test_it_gets_most_of_each_kind_of_sentence_right(shipped, kind):
    with (TREEBANK / "behaviour-aspects.tsv").open(encoding="utf-8", newline="") as stream:
        items = [row for row in csv.DictReader(stream, delimiter="\t") if row["kind"] == kind]
    assert shipped.evaluate(items).accuracy >= 80


def test_predict_needs_no_model(command, tmp_path):
    (posts := tmp_path / "posts.txt").write_text("屏幕很细腻，电池不耐用\n", "utf-8")
    status, output, _ = command("predict", posts, "--aspect", "屏幕", "--aspect", "电池")
    rows = list(map(json.loads, output.splitlines()))
    assert status == 0 and [row["polarity"] for row in rows] == ["positive", "negative"]


def test_text_that_is_not_chinese_gets_a_notice(command, shipped, tmp_path, caplog):
    items = [{"text": "the soup is cold", "aspect": "soup"}, {"text": "soup很咸", "aspect": "soup"}]
    notice = "although the model is for Chinese: 1"
    shipped.predict(items)
    assert notice in caplog.text
    (path := tmp_path / "items.jsonl").write_text("\n".join(map(json.dumps, items)), "utf-8")
    assert notice in command("predict", path)[2]
    assert notice in command("predict", path, "--aspect", "soup")[2]


def test_its_score_on_real_posts(shared, shipped, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    assert shipped.evaluate(sentiment.read("diaasq", "dev")).macro_f1 > 70
