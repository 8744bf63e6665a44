import csv
import gzip
import io

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.corpus.inputs import read_input, read_inputs
from proppr_parse.corpus.tables import read_rows
from proppr_parse.support.errors import InputError

POSTS = [("a1", "今天很冷"), ("a2", '他说"好", 走吧; 嗯\n再见'), ("a3", "困")]


def posts(path, kind=None, **options):
    return [(sentence.id, sentence.text) for sentence in read_input(path, kind, **options)]


def table(rows=POSTS, header=("id", "text"), **dialect):
    stream = io.StringIO()
    csv.writer(stream, **dialect).writerows([header, *rows])
    return stream.getvalue()


def test_blank_lines_are_passed_over_and_ids_keep_the_line(save):
    assert posts(save("好\n\n   \n 困\u2028了 \n\u200b\n", "in.txt")) == [("1", "好"), ("4", " 困\u2028了 ")]


@pytest.mark.parametrize("encoding", ["utf-8-sig", "gbk", "utf-16"])
def test_text_from_chinese_windows(save, encoding):
    assert posts(save("今天很冷\r\n", "in.txt", encoding)) == [("1", "今天很冷")]


def test_tokens_are_never_split_again(save):
    (sentence,) = read_input(save("这 款  5G手机\u3000发烫\n", "in.txt"), "tokens")
    assert [(t.form, t.start, t.end, t.tag) for t in sentence.tokens] == [
        ("这", 0, 1, "_"),
        ("款", 2, 3, "_"),
        ("5G手机", 5, 9, "_"),
        ("发烫", 10, 12, "_"),
    ]


def test_the_extension_decides_also_behind_gz(save, caplog):
    assert posts(save(gzip.compress(b'{"text": "hi"}'), "IN.JSONL.gz")) == [("1", "hi")]
    conll = "1\t好\t_\tA\tVA\t_\t9\t_\t_\t_\n"
    assert [token.tag for token in next(read_input(save(conll, "in.conll"))).tokens] == ["VA"]
    assert not caplog.messages
    assert not next(read_input(save(conll, "in"))).tokens
    assert "--input conll" in caplog.text


def test_bad_options_fail_before_reading():
    with pytest.raises(InputError, match="did you mean jsonl"):
        read_input("absent", "json")
    with pytest.raises(InputError, match="no fields to choose"):
        read_input("absent.txt", text_field="body")


@pytest.mark.parametrize(
    ("name", "content"), [("a.txt", "\n"), ("a.csv", ""), ("a.csv", "id,text\n"), ("a.conllu", "")]
)
def test_an_empty_input_gets_a_notice(save, caplog, name, content):
    assert posts(save(content, name)) == []
    assert "nothing to parse" in caplog.text


@pytest.mark.parametrize(
    "content",
    [
        table(),
        table().encode("gbk"),
        table().encode("utf-8-sig"),
        table(delimiter="\t").encode("utf-16"),
        table(delimiter=";"),
        "sep=:\r\n" + table(delimiter=":"),
        table(quoting=csv.QUOTE_ALL),
        table(header=(" ID", "微博正文 ")),
        "导出结果,\r\n,\r\n" + table() + ",\r\n",
        table(POSTS[:1]) + "\ufeff" + table(POSTS[1:]),
        table([(*post, "", "") for post in POSTS]),
        table([("3", *post) for post in POSTS], header=("点赞\n(次)", "id", "text")),
    ],
)
def test_tables_as_spreadsheets_save_them(save, content):
    assert posts(save(content, "in.csv"), id_field="id") == POSTS


def test_whole_rows_come_by_name(save):
    rows = read_rows(save("导出\n\nid; text;点赞\n1;好;3\n2;冷\n", "in.csv"))
    assert list(rows) == [(4, {"id": "1", "text": "好", "点赞": "3"}), (5, {"id": "2", "text": "冷"})]


def test_a_row_is_named_by_its_first_line(save):
    assert [name for name, _ in posts(save(table(), "in.csv"))] == ["2", "3", "5"]


@given(st.lists(st.text(' ,;\t"\r\n\\\u2028好').map("冷{}".format), min_size=1), st.sampled_from(",;\t"))
def test_any_cell_comes_back(save, texts, delimiter):
    rows = [(str(number), text) for number, text in enumerate(texts)]
    assert posts(save(table(rows, delimiter=delimiter), "in.csv"), id_field="id") == rows


def test_a_lone_column_is_not_split_and_may_be_long(save):
    assert posts(save("text\n好,冷;啊\n" + "哈" * 200_000, "in.csv")) == [
        ("2", "好,冷;啊"),
        ("3", "哈" * 200_000),
    ]


def test_unquoted_tsv_keeps_a_posts_own_quotes(save):
    content = 'id\ttext\n1\t"好\n2\t冷\n3\t"困"了\n4\t"开头\n5\t完\n'
    assert [text for _, text in posts(save(content, "in.tsv"))] == ['"好', "冷", '"困"了', '"开头', "完"]


@pytest.mark.parametrize(
    ("name", "content", "options", "line", "cause"),
    [
        ("a.csv", "id;kind;body\n1;text;好\n", {}, 1, "--text-field. The fields are 'id', 'kind', 'body'"),
        ("a.csv", table(), {"text_field": "txt"}, 1, "the fields are 'id', 'text'; did you mean text"),
        ("a.csv", table(), {"id_field": "mid"}, 1, "no field 'mid' for --id-field"),
        ("a.csv", "text,text\n好,冷\n", {}, 1, "2 fields are named 'text'"),
        ("a.csv", "id,text\n1,好,冷\n", {}, 2, "3 cells and the header has 2"),
        ("a.csv", "id,text\n1,好\n冷\n", {}, 3, "ends before the field 'text'"),
        ("a.csv", 'id,text\n1,"好\n2,冷\n', {}, 2, "not closed"),
        ("a.jsonl", '{"text": "好"}\n{"body": "冷"}\n', {}, 2, "the fields are 'body'"),
        ("a.jsonl", '{"text": "好"}\n{"text": "冷\n', {}, 2, "not valid JSON"),
        ("a.jsonl", '[{"text": "好"}]\n', {}, 1, "not a JSON object"),
        ("a.jsonl", '{"text": ["好"]}\n', {}, 1, "not text"),
    ],
)
def test_faults_name_the_line_and_the_cause(save, name, content, options, line, cause):
    path = save(content, name)
    with pytest.raises(InputError, match=cause) as raised:
        posts(path, **options)
    assert (raised.value.file, raised.value.line) == (str(path), line)


def test_json_keeps_long_ids_nested_fields_and_half_emoji(save):
    content = '{"mid": 49876543210987654321, "status": {"body": "好\\ud83d"}}\n\n'
    content += '{"mid": "b", "status": {"body": 666}}'
    found = posts(save(content, "in.jsonl"), text_field="status.body", id_field="mid")
    assert found == [("49876543210987654321", "好\ud83d"), ("b", "666")]


def test_empty_texts_and_odd_ids_are_counted(save, caplog):
    path = save("id,text\na,好\nb,\nc,\u200b\na,冷\n,困\n", "in.csv")
    assert posts(path, id_field="id") == [("a", "好"), ("a~2", "冷"), ("line-6", "困")]
    assert caplog.messages[0] == f"{path}: passed over 2 records with no text (first on line 3)"
    assert len(caplog.messages) == 3


def test_sentences_arrive_before_the_file_is_read_through(save):
    sentences = read_input(save('{"text": "好"}\nbroken\n', "in.jsonl"))
    assert next(sentences).text == "好"
    with pytest.raises(InputError, match="not valid JSON"):
        next(sentences)


def test_ids_stay_distinct_across_files(save):
    one, two = save("好\n", "one.txt"), save("冷\n", "two.txt")
    assert [sentence.id for sentence in read_inputs([one])] == ["1"]
    assert [sentence.id for sentence in read_inputs([one, two, one])] == [
        "1-one.txt:1",
        "two.txt:1",
        "3-one.txt:1",
    ]
