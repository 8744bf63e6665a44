import json

import pytest

from proppr_parse import InputError, opinions
from proppr_parse.opinions import LabelledPost, Opinion
from proppr_parse.opinions.aspects import AspectList
from proppr_parse.opinions.opinion import located
from proppr_parse.opinions.scoring import score

GOOD = {"aspect": "屏幕", "opinion": "很好", "polarity": "positive"}
TEXT = "屏幕很好，电池太差"


@pytest.mark.parametrize(
    ("post", "cause"),
    [
        ([], "not a JSON object"),
        ({"opinions": []}, "field 'text'"),
        ({"text": TEXT}, "field 'opinions'"),
        ({"text": TEXT, "opinions": [GOOD | {"polarity": "happy"}]}, "'happy' is not positive"),
        ({"text": TEXT, "opinions": [GOOD | {"opinion": None}]}, "field 'opinion'"),
        ({"text": TEXT, "opinions": [GOOD | {"aspect_span": [1, 2]}]}, "marks '幕', not '屏幕'"),
        ({"text": TEXT, "opinions": [GOOD | {"aspect_span": [0, 99]}]}, "in a text of 9 characters"),
    ],
)
def test_a_bad_label_is_refused_at_its_line(tmp_path, post, cause):
    (tmp_path / "my.jsonl").write_text(f"\n{json.dumps(post)}\n")
    with pytest.raises(InputError, match=f"my.jsonl:2: .*{cause}"):
        opinions.read(tmp_path / "my.jsonl")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_files_are_read_as_people_save_them(tmp_path, encoding):
    line = json.dumps({"text": TEXT, "opinions": [GOOD]}, ensure_ascii=False)
    (tmp_path / "my.jsonl").write_bytes(f"{line}\r\n\r\n{line}".encode(encoding))
    assert [post.opinions[0].aspect for post in opinions.read(tmp_path / "my.jsonl")] == ["屏幕"] * 2
    (tmp_path / "aspects.txt").write_bytes(
        "# 我的\r\n电池：续航、电量 待机\r\n\r\n解锁\tFace ID,,".encode(encoding)
    )
    groups = AspectList.read(tmp_path / "aspects.txt").groups
    assert groups == {"电池": ["电池", "续航", "电量", "待机"], "解锁": ["解锁", "Face ID"]}


def test_a_synonym_has_one_name(tmp_path):
    (tmp_path / "aspects.txt").write_text("电池 续航\n充电 續航\n", "utf-8")
    with pytest.raises(InputError, match=r"aspects.txt:2: 續航 is already listed under 电池"):
        AspectList.read(tmp_path / "aspects.txt")
    listed = AspectList({"界面": ["ui"], "电池": ["续航"], "屏幕": []})
    assert list(map(listed.name_of, ["UI", "miui", "續航能力", "屏幕续航"])) == ["界面", None, "电池", "电池"]


def test_words_without_spans_take_the_nearest_places():
    found = located(Opinion("汤", None, "鲜", None, "positive"), "这家的汤咸，那家的汤鲜")
    assert (found.aspect_span, found.opinion_span) == ((9, 10), (10, 11))


@pytest.mark.parametrize("with_spans", [True, False])
def test_scores(with_spans):
    gold = [Opinion.at(TEXT, (0, 2), (2, 4), "positive"), Opinion.at(TEXT, (5, 7), (7, 9), "negative")]
    cut_short, wrong = (
        Opinion.at(TEXT, (5, 7), (8, 9), "negative"),
        Opinion.at(TEXT, (0, 2), (7, 9), "negative"),
    )
    labels = gold if with_spans else [Opinion(o.aspect, None, o.opinion, None, o.polarity) for o in gold]
    scores = score([LabelledPost(TEXT, tuple(labels))], [[gold[0], cut_short, wrong]])
    assert scores == pytest.approx((100 / 3, 50, 40, 200 / 3, 100, 80, 1, 2, 3))


def test_a_set_must_be_known_and_installed():
    with pytest.raises(InputError, match="did you mean diaasq"):
        opinions.read("diasq")
    with pytest.raises(InputError, match="data fetch dimabsa"):
        opinions.read("dimabsa")


@pytest.mark.parametrize(("name", "split"), [("diaasq", "train"), ("diaasq", "test"), ("dimabsa", "test")])
def test_the_published_files_give_the_reference_triples(shared, monkeypatch, name, split):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    ours, reference = (
        opinions.read(name, split),
        opinions.read(shared / f"data/opinions/{name}/{split}.jsonl"),
    )
    assert [post.text for post in ours] == [post.text for post in reference]
    assert score(reference, [post.opinions for post in ours]).f1 == 100
