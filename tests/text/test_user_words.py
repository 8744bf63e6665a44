import codecs

import pytest

from proppr_parse.support.errors import InputError
from proppr_parse.text.user_words import read_entries


@pytest.mark.parametrize(
    ("user_words", "text", "expected"),
    [
        (["超", "糊"], "屏幕超糊", "屏幕 超 糊"),
        (["电"], "电影", "电 影"),
        (["绝绝子"], "絕絕子", "絕絕子"),
        (["5g手机"], "买５Ｇ手机", "买 ５Ｇ手机"),
        (["马克·吐温"], "读马克·吐温", "读 马克·吐温"),
        (["iPhone"], "iPhone14", "iPhone 14"),
        (["小米14"], "小米14pro", "小米14 pro"),
        (["猫猫", "猫猫狗", "狗狗"], "猫猫狗狗", "猫猫狗 狗"),
        (["[允悲]"], "[允悲][允悲]", "[允悲] [允悲]"),
        (["app", "14"], "apple 145", "apple 145"),
        (["小", "example"], "@小王 [小猫] example.com", "@小王 [小猫] example.com"),
        (["屏幕"], "屏 幕", "屏 幕"),
    ],
)
def test_user_words_win(analyzer, words, user_words, text, expected):
    assert words(text, analyzer.with_user_words(user_words)) == expected.split()


def test_user_words_stay_with_their_object_and_add_up(analyzer, words):
    first = analyzer.with_user_words(["电"])
    second = first.with_user_words(["猫猫狗狗猫"])
    assert words("电影", analyzer) == ["电影"]
    assert words("猫猫狗狗猫", first) != ["猫猫狗狗猫"]
    assert words("电影猫猫狗狗猫", second) == ["电", "影", "猫猫狗狗猫"]


def test_tags_are_the_models_or_jiebas(analyzer, analyze, caplog):
    custom = analyzer.with_user_words(["电影 3 VV", "喜欢 nr", "我 brand"])
    assert [token.tag for token in analyze("我喜欢电影", custom)] == ["PN", "NR", "VV"]
    assert "<user words>:3: the tag brand" in caplog.text


@pytest.mark.parametrize(
    ("mark", "encoding"),
    [(b"", "utf-8"), (codecs.BOM_UTF8, "utf-8"), (b"", "gbk"), (codecs.BOM_UTF16_LE, "utf-16-le")],
)
def test_a_file_reads_alike_however_it_was_saved(tmp_path, mark, encoding):
    path = tmp_path / "words.txt"
    path.write_bytes(mark + "超\r\n\r\n# 注释\r\n糊 3 a\r\n绝绝子\t5\r\n 微博\u3000nz \r\n".encode(encoding))
    entries = [(entry.word, entry.tag, entry.line) for entry in read_entries(path)]
    assert entries == [("超", None, 1), ("糊", "a", 4), ("绝绝子", None, 5), ("微博", "nz", 6)]


def test_invisible_characters_are_dropped_from_entries():
    assert [entry.word for entry in read_entries(["绝绝子\u200b", "\u200b"])] == ["绝绝子"]


@pytest.mark.parametrize(
    ("line", "cause"),
    [
        ("超 糊", "one word a line"),
        ("New York 3 ns", "no space inside"),
        ("糊,3,a", "CSV row"),
        ("糊;;", "CSV row"),
    ],
)
def test_a_bad_line_is_named(tmp_path, line, cause):
    path = tmp_path / "words.txt"
    path.write_text(f"好\n{line}\n", encoding="utf-8")
    with pytest.raises(InputError, match=rf"words\.txt:2: .*{cause}"):
        read_entries(path)


def test_a_missing_file_and_a_word_that_is_no_string_are_named(analyzer):
    with pytest.raises(InputError, match=r"absent\.txt: no such file"):
        analyzer.with_user_words("absent.txt")
    with pytest.raises(InputError, match="must be a string, not 3"):
        analyzer.with_user_words([3])


def test_a_spreadsheets_quotes_and_numbers_are_read():
    assert [(entry.word, entry.tag) for entry in read_entries(['"超"\t"3E+00"\t"d"'])] == [("超", "d")]


def test_an_empty_file_gets_a_notice(tmp_path, caplog):
    (tmp_path / "words.txt").touch()
    assert read_entries(tmp_path / "words.txt") == []
    assert "words.txt holds no words" in caplog.text
