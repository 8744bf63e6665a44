import csv
import gzip
import io
import re

import pytest
from hypothesis import assume, given
from hypothesis import strategies as st

from proppr_parse.corpus.inputs import Reading, read_input, read_inputs, read_posts
from proppr_parse.corpus.json_lines import read_json_lines
from proppr_parse.corpus.tables import read_rows, read_table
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
        read_input("absent", "jsonls")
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


def test_the_readers_of_the_first_release_give_line_text_and_id(save):
    assert list(read_table(save("id,正文\n7,好\n", "in.csv"), None, None, "id")) == [(2, "好", "7")]
    good, bad = read_json_lines(save('{"text": "好"}\n{}', "in.jsonl"), None, None, None, lenient=True)
    assert (good, good.content, bad.error.line) == ((1, "好", None), '{"text": "好"}', 2)


def test_a_row_is_named_by_its_first_line(save):
    assert [name for name, _ in posts(save(table(), "in.csv"))] == ["2", "3", "5"]


@given(st.lists(st.text(' ,;\t"\r\n\\\u2028好').map("冷{}".format), min_size=1), st.sampled_from(",;\t"))
def test_any_cell_comes_back(save, texts, delimiter):
    assume(delimiter != "\t" or not any("\t" in text and re.search("[\r\n]", text) for text in texts))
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


def test_two_stray_quotes_do_not_merge_the_rows_between_them(save, caplog):
    rows = ["id\ttext", '1\t"开会了', "2\t好困", '3\t屏幕有7"', "4\t散会"]
    assert [text for _, text in posts(save("\n".join(rows), "in.tsv"))] == [row[2:] for row in rows[1:]]
    assert "in.tsv:2: taking the quote as text" in caplog.text
    assert len(posts(save("\n".join(rows).replace("\t", ","), "in.csv"))) == 2
    assert "in.csv:2: a quote joins the lines up to 4" in caplog.text


def test_a_title_may_stand_over_a_lone_column(save):
    assert posts(save("三月的微博\n正文\n好\n内容\n", "in.csv")) == [("3", "好"), ("4", "内容")]


@pytest.mark.parametrize(
    ("first", "kind"),
    [
        ("id\t正文", "tsv"),
        ('"id","text"', "csv"),
        ('{"text": "好"}', "jsonl"),
        ('[{"text": "好"}]', "json"),
        ("[", "json"),
    ],
)
def test_a_table_that_is_read_as_text_gets_a_notice(save, caplog, first, kind):
    posts(save(f"{first}\n好", "in.txt", "utf-16"))
    assert f"pass --input {kind} " in caplog.text


@pytest.mark.parametrize("first", ["[笑cry]好, 走吧", "{加油}", "内容"])
def test_an_ordinary_first_post_gets_none(save, caplog, first):
    assert posts(save(first, "in.txt")) == [("1", first)] and not caplog.messages


@pytest.mark.parametrize(
    ("name", "content", "notice"),
    [
        ("a.csv", "微博正文,评论内容\n冷,好\n", "'评论内容', not from '微博正文'"),
        ("a.jsonl", '{"text": "<b>冷</b>", "text_raw": "好"}', "'text_raw', not from 'text'"),
        ("a.jsonl", '{"text": "好", "text_raw": "冷"}\n{"text": ""}', "'text', not from 'text_raw'"),
    ],
)
def test_of_several_text_fields_the_one_taken_is_named(save, caplog, name, content, notice):
    assert [text for _, text in posts(save(content, name))] == ["好"]
    assert notice in caplog.text


def test_html_gets_a_notice_or_is_read_as_such(save, caplog):
    markup = "&lt;真&gt;&amp;香<br/><a href='/n/x'>@阿明</a> <span><img alt=[心] src='x.png'></span>"
    path = save(table([("1", markup), ("2", "a &lt; b<![>_<c"), ("3", "<br>")]), "in.csv")
    assert [post.text for post in read_posts(path, Reading(html=True))] == [
        "<真>&香\n@阿明 [心]",
        "a < b<![>_<c",
    ]
    assert "--html" not in caplog.text
    assert posts(path)[0][1] == markup and "--html would remove the HTML in 3 records" in caplog.text


def test_ids_that_a_spreadsheet_rounded_get_a_notice(save, caplog):
    posts(save("id,text\n4.98765E+15,好\n", "in.csv"), id_field="id")
    assert "has rounded the id of 1 record" in caplog.text


def test_other_fields_are_kept_on_request(save):
    path = save('{"id": 7, "text": "好", "user": {"name": "明"}, "Likes": 2}\n{"text": "冷"}', "in.jsonl")

    def kept(*names):
        return [post.fields for post in read_posts(path, Reading(keep=names))]

    assert kept() == [{}, {}]
    assert kept("all") == [{"id": 7, "text": "好", "user": {"name": "明"}, "Likes": 2}, {"text": "冷"}]
    assert kept("likes", "user.name") == [{"likes": 2, "user.name": "明"}, {"likes": None, "user.name": None}]
    with pytest.raises(InputError, match=r"no field 'usr' for --keep.*did you mean user"):
        kept("usr")


def test_columns_with_one_name_or_none_are_all_kept(save):
    (post,) = read_posts(save(",text,a,a,\n0,好,1,4987654321098765\t,\n", "in.csv"), Reading(keep=("all",)))
    assert post.fields == {"column_1": "0", "text": "好", "a": "1", "a_4": "4987654321098765"}


def test_conll_comes_with_its_trees_on_request(save):
    rows = "1\t好\t_\t_\t_\t_\t{}\troot\t_\t_\n\n"
    path = save(rows.format(0) + rows.format("_"), "in.conllu")
    assert [post.heads for post in read_posts(path, Reading(trees=True))] == [[0], [None]]
    with pytest.raises(InputError, match="cycle"):
        list(read_posts(save(rows.format(1), "in.conllu"), Reading(trees=True)))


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


def test_given_ids_stay_distinct_across_files(save):
    tables = [save("id,text\n7,好\n", "one.csv"), save("id,text\n7~2,冷\n7,困\n", "two.csv")]
    assert [post.id for post in read_inputs(tables, id_field="id")] == ["7", "7~2", "7~2~2"]
    trees = save("# sent_id = 1\n1\t好\t_\t_\t_\t_\t0\troot\t_\t_\n", "one.conllu")
    assert [post.id for post in read_inputs([trees, trees])] == ["1", "1~2"]
