"""Reading on past bad records."""

import gzip
import tracemalloc

import pytest

from proppr_parse.corpus.inputs import input_records, read_input
from proppr_parse.corpus.records import LONGEST_LINE, Reject
from proppr_parse.support.errors import InputError

ROW = "{}\t{}\t_\t_\t_\t_\t_\t_\t_\t_\n"
GOOD, COLD = ROW.format(1, "好"), ROW.format(1, "冷")


def read(path, **options):
    """Each post's text, or the line and content of a reject."""
    return [
        (each.error.line, each.content)
        if isinstance(each, Reject)
        else each.value.text or each.value.tokens[0].form
        for each in input_records(path, lenient=True, **options)
    ]


@pytest.mark.parametrize(
    ("name", "before", "bad", "after", "line"),
    [
        ("a.txt", "好\n", "坏\udcff\udcff", "\n冷", 2),
        ("a.jsonl", '{"text": "好"}\r\n', ' {"text": "坏', '\r\n{"text": "冷"}', 2),
        ("a.jsonl", '{"text": "好"}\n', '{"body": "坏"}', '\n{"text": "冷"}', 2),
        ("a.jsonl", '{"text": "好"}\n', '{"text": "\udcff"}', '\n{"text": "冷"}', 2),
        ("a.csv", "id,text\n1,好\n", '2,"坏\n了",多', "\n3,冷\n", 3),
        ("a.csv", "id,text\n1,好\n", "2", "\n3,冷\n", 3),
        ("a.csv", "id,text\n1,好\n", '2,"坏', '\n3,"冷"\n', 3),
        ("a.csv", "id,text\n1,好\n", '2,"坏\n\udcff"', "\n3,冷\n", 4),
        ("a.tsv", "id\ttext\n1\t好\n", '2\t"坏\udcff', "\n3\t冷\n", 3),
        ("a.conllu", GOOD + "\n", f"# 坏\n{GOOD}2\t短\n{GOOD}".strip(), "\n\n" + COLD, 5),
        ("a.conllu", GOOD + "\n", ROW.format("1-2", "坏") + GOOD.strip(), "\n\n" + COLD, 3),
        ("a.conllu", GOOD + "\n", ROW.format(1, "\udcff").strip(), "\n\n" + COLD, 3),
    ],
)
def test_a_bad_record_is_set_aside_whole_or_stops_the_reading(save, name, before, bad, after, line):
    path = save((before + bad + after).encode(errors="surrogateescape"), name)
    assert read(path) == ["好", (line, bad), "冷"]
    with pytest.raises(InputError) as raised:
        list(read_input(path))
    assert raised.value.line == line


def test_damage_does_not_hide_the_encoding(save):
    gbk = "今天很冷\n".encode("gbk")
    assert read(save(gbk + b"\xff\n" + gbk, "a.txt")) == ["今天很冷", (2, "\udcff"), "今天很冷"]
    mixed = read(save("今天很冷\n好\n".encode() + gbk, "a.txt"))
    assert mixed[:2] == ["今天很冷", "好"] and mixed[2][1].encode(errors="surrogateescape") == gbk[:-1]
    assert read(save("好\n\ud83d\n冷".encode("utf-16", "surrogatepass"), "a.txt"))[::2] == ["好", "冷"]


def test_utf16_that_is_cut_inside_a_character_names_the_line(save):
    path = save("好\n冷\n困".encode("utf-16")[:-1], "a.text")
    assert read(path) == ["好", "冷", (3, "")]
    with pytest.raises(InputError, match=r"a\.text:3: .*--encoding"):
        list(read_input(path))


def test_a_gzip_file_that_is_cut_short_gives_what_it_has_and_says_so(save):
    path = save(gzip.compress("".join(f"{number}\n" for number in range(9999)).encode())[:-2000], "a.txt.gz")
    *posts, last = input_records(path, lenient=True)
    assert [post.value.text for post in posts] == list(map(str, range(len(posts)))) != []
    assert "the rest of it is lost" in last.error.cause and last.error.line == len(posts) + 1


@pytest.mark.parametrize(
    ("name", "before", "after"),
    [
        ("a.txt", "好\n\n", "\n冷"),
        ("a.jsonl", '{"text": "好"}\n\n', '\n{"text": "冷"}'),
        ("a.csv", 'text\n好\n"', '"\n"冷"'),
        ("a.conllu", GOOD + "\n", "\n\n" + COLD),
    ],
)
def test_a_line_past_the_limit_is_refused_without_being_held(save, name, before, after):
    path = save(before + "x" * 5 * LONGEST_LINE + after, name)
    tracemalloc.start()
    good, bad, also_good = input_records(path, lenient=True)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "好" in good.content and "冷" in also_good.content and peak < 3 * LONGEST_LINE
    assert bad.truncated and len(bad.content) == 1000
    with pytest.raises(InputError, match=":3: the line is longer than the limit of 10,000,000 characters"):
        list(read_input(path))


@pytest.mark.parametrize(
    ("name", "start", "line", "cause"),
    [("a.csv", 'text\n"', "", "no end within 10,000,000"), ("a.conllu", "", "#", "sentence is longer than")],
)
def test_a_record_of_many_lines_has_the_same_limit(save, name, start, line, cause):
    with pytest.raises(InputError, match=cause):
        list(read_input(save(start + (line + "x" * 100_000 + "\n") * 101, name)))


def test_repeated_ids_are_found_without_holding_them_in_memory(save):
    rows = "".join(f"{number % 20_000:040},好\n" for number in range(20_002))
    path = save("id,text\n" + rows, "a.csv")
    tracemalloc.start()
    repeated = [post.id[-3:] for post in read_input(path, id_field="id") if "~" in post.id]
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert repeated == ["0~2", "1~2"] and peak < 1_500_000
