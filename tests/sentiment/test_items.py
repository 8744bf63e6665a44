import gzip
import json
from collections import Counter

import pytest

from proppr_parse import InputError, sentiment
from proppr_parse.corpus.diaasq import join_pieces
from proppr_parse.sentiment.diaasq import read_diaasq
from proppr_parse.sentiment.inference import score
from proppr_parse.sentiment.items import item_from
from proppr_parse.sentiment.splits import hold_out

SOUPS = "这家的汤咸，那家的汤鲜"
EXPECTED = [(SOUPS, 9, 10, "positive"), ("电池不行", 0, 2, "negative")]
FILES = {
    "items.jsonl": f'{{"text": "{SOUPS}", "aspect": "汤", "start": 9, "end": 10, "polarity": "positive"}}\n'
    '{"text": "电池不行", "aspect": "电池", "label": -1}\n',
    "items.csv": f"Text,Aspect,start,Polarity\n{SOUPS},汤,9.0,Positive\n电池不行,电池,,负面\n",
    "items.tsv": f"text\taspect\tstart\tlabel\n{SOUPS}\t汤\t9\t1\n电池不行\t电池\t\t-1\n",
    "items.raw": "这家的汤咸，那家的$T$鲜\n汤\n1\n$T$不行\n电池\n-1\n",
}
SAVINGS = {
    "plain": lambda text: text.encode(),
    "windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "gbk": lambda text: text.encode("gbk"),
    "utf-16": lambda text: text.encode("utf-16"),
    "blank lines": lambda text: text.replace("\n", "\n\n").encode(),
    "no last newline": lambda text: text.rstrip().encode(),
    "gzip": lambda text: gzip.compress(text.encode()),
}


def summary(items):
    return [(item.text, item.start, item.end, item.polarity) for item in items]


@pytest.mark.parametrize("saving", SAVINGS)
@pytest.mark.parametrize("name", FILES)
def test_every_format_reads_however_it_was_saved(tmp_path, name, saving):
    (tmp_path / name).write_bytes(SAVINGS[saving](FILES[name]))
    assert summary(sentiment.read(tmp_path / name)) == EXPECTED


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.jsonl", f'\n{{"text": "{SOUPS}", "aspect": "汤"}}', r":2: .*occurs 2 times, at 3-4, 9-10.*这家"),
        ("a.jsonl", '{"text": "好", "aspect": "汤"}', r":1: the aspect '汤' is not in the text: '好'"),
        ("a.jsonl", '{"text": "好汤", "aspect": "汤", "start": 0}', r":1: .*are '好'.*is at 1-2"),
        ("a.jsonl", '{"text": "好汤", "start": 1, "end": 9}', r":1: start 1 and end 9 mark no aspect"),
        ("a.jsonl", '{"text": "好汤", "aspect": "汤", "start": -1}', r":1: "),
        ("a.jsonl", '{"text": "好汤", "aspect": "汤", "start": 1.5}', r":1: 'start' must be a whole number"),
        ("a.jsonl", '{"text": "好汤", "aspect": ["汤"]}', r":1: the field 'aspect' must hold text"),
        ("a.jsonl", '{"text": "好汤", "aspect": "汤"}', r":1: the item has no 'polarity'"),
        ("a.jsonl", '{"aspect": "汤"}', r":1: .*'text'"),
        ("a.jsonl", '{"text": ', r":1:\d+: not valid JSON"),
        ("a.jsonl", "\n", "there are no items"),
        ("a.csv", "text,aspect,polarity\n好汤,汤,conflict\n", r":2: the polarity 'conflict' is not"),
        ("a.csv", "text,aspect,polarity\n好,汤,汤,1\n", r":2: the row has 4 cells"),
        ("a.raw", "好$T$\n汤\n1\n好汤\n汤\n1\n", r":4: .*\$T\$"),
        ("a.raw", "好$T$\n汤\n", r":1: the file ends inside this item"),
    ],
)
def test_a_bad_item_is_named_with_its_line(tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InputError, match=message) as raised:
        sentiment.read(tmp_path / name)
    assert raised.value.file == str(tmp_path / name)


def test_a_whole_word_wins_over_part_of_one():
    assert item_from({"text": "the price of rice", "aspect": "rice"}).start == 13
    assert item_from({"text": "two pizzas", "aspect": "pizza"}).start == 4


def test_of_several_placeholders_the_first_is_the_aspect(tmp_path):
    (tmp_path / "a.raw").write_text("go $T$ go $T$\nred sox\n0\n")
    assert summary(sentiment.read(tmp_path / "a.raw")) == [("go red sox go red sox", 3, 10, "neutral")]


def test_an_unknown_or_missing_set_says_what_to_do():
    with pytest.raises(InputError, match="did you mean rest16"):
        sentiment.read("rest-16")
    with pytest.raises(InputError, match="proppr-parse data fetch rest16"):
        sentiment.read("rest16")


def test_holding_out_takes_a_tenth_and_keeps_posts_whole(reviews):
    train, dev = hold_out([item_from(item) for item in reviews])
    assert (len(train), len(dev)) == (216, 24)
    assert {item.text for item in train}.isdisjoint(item.text for item in dev)


def test_pieces_are_joined_as_users_type():
    assert join_pieces(["米", "11", "U", "和", "mate", "pro", "5", "6"]) == (
        "米11U和mate pro5 6",
        [0, 1, 3, 4, 5, 10, 13, 15],
    )


def test_diaasq_gives_aspects_whose_opinions_are_near_and_agree(tmp_path):
    thread = {
        "sentences": ["米 11 屏 幕 好", "mate pro 电 池 好 又 差 它 一 般"],
        "triplets": [
            [0, 2, 2, 4, 4, 5, "pos", "米11", "屏幕", "好"],
            [0, 2, 2, 4, 11, 12, "neg", "米11", "屏幕", "差"],
            [5, 7, 7, 9, 9, 10, "pos", "matepro", "电池", "好"],
            [5, 7, 7, 9, 11, 12, "neg", "matepro", "电池", "差"],
            [5, 7, -1, -1, 13, 15, "doubt", "matepro", "", "一般"],
        ],
    }
    (tmp_path / "a.json").write_text(json.dumps([thread]))
    assert summary(read_diaasq(tmp_path / "a.json")) == [
        ("米11屏幕好", 3, 5, "positive"),
        ("mate pro电池好又差它一般", 0, 8, "neutral"),
    ]


def test_scores_are_accuracy_and_the_mean_f1():
    scores = score(["positive"] * 3 + ["negative", "neutral"], ["positive"] * 2 + ["negative"] * 3)
    assert scores.accuracy == 60
    assert scores.f1 == {"negative": 50, "neutral": 0, "positive": 80}
    assert scores.macro_f1 == pytest.approx(130 / 3)


@pytest.mark.parametrize(
    ("name", "train", "test"),
    [
        ("twitter", (1561, 3127, 1560), (173, 346, 173)),
        ("lap14", (994, 464, 870), (341, 169, 128)),
        ("rest14", (2164, 637, 807), (728, 196, 196)),
        ("rest15", (912, 36, 256), (326, 34, 182)),
        ("rest16", (1240, 69, 439), (469, 30, 117)),
    ],
)
def test_the_english_sets_have_the_papers_counts(shared, monkeypatch, name, train, test):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    for splits, expected in ((("train", "dev"), train), (("test",), test)):
        counts = Counter(item.polarity for split in splits for item in sentiment.read(name, split))
        assert (counts["positive"], counts["neutral"], counts["negative"]) == expected


@pytest.mark.parametrize(("split", "stem"), [("train", "train"), ("dev", "valid"), ("test", "test")])
def test_diaasq_is_the_reference_conversion_without_its_spaces(shared, monkeypatch, split, stem):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))

    def unspaced(items):
        marked = (f"{i.text[: i.start]}<{i.aspect}>{i.text[i.end :]}{i.polarity}" for i in items)
        return Counter(text.replace(" ", "") for text in marked)

    reference = sentiment.read(shared / "data" / "sentiment" / "diaasq" / f"{stem}.raw")
    assert unspaced(sentiment.read("diaasq", split)) == unspaced(reference)
