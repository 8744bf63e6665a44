import codecs
import pickle

import pytest

from proppr_parse.support.errors import InputError
from proppr_parse.text import user_words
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
        ("微博 n 3", "one word a line"),
        ("糊 3 a x", "one word a line"),
        ("糊, 3, a", "CSV row"),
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


@pytest.mark.parametrize(
    ("line", "word", "tag"),
    [
        ("Apple Watch表带 200", "Apple Watch表带", None),
        ("New York 3 ns", "New York", "ns"),
        ("Apple  Watch", "Apple Watch", None),
        ("小米 14 1 nz", "小米 14", "nz"),
        ('"Apple Watch"\t"3"', "Apple Watch", None),
        ("iPhone 14", "iPhone", None),
    ],
)
def test_a_word_may_hold_spaces(line, word, tag):
    assert [(entry.word, entry.tag) for entry in read_entries([line])] == [(word, tag)]


def test_a_word_with_a_space_is_one_token_but_never_spans_lines(analyzer, words):
    custom = analyzer.with_user_words(["Apple Watch表带 200"])
    assert words("买apple\u3000watch表带", custom) == ["买", "apple\u3000watch表带"]
    assert words("Apple\nWatch表带", custom)[:2] == ["Apple", "Watch"]


def test_a_large_dictionary_is_cached_until_it_changes(analyzer, analyze, tmp_path, monkeypatch, caplog):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path / "cache"))
    monkeypatch.setattr(user_words, "_CACHED_BYTES", 0)
    path = tmp_path / "words.txt"
    path.write_text("電影院線 3 nr\n我 brand\n", encoding="utf-8")
    first = analyzer.with_user_words(path)
    with monkeypatch.context() as patch:
        patch.setattr(user_words, "_entries", None)
        second = analyzer.with_user_words(path)
    assert second.user_words.words == first.user_words.words == {"电影院线", "我"}
    assert [(token.form, token.tag) for token in analyze("电影院线", second)] == [("电影院线", "NR")]
    assert caplog.text.count("words.txt:2: the tag brand") == 2

    (cached,) = (tmp_path / "cache").glob("words-*")
    cached.write_bytes(cached.read_bytes()[:-40])
    assert analyzer.with_user_words(path).user_tags == first.user_tags
    path.write_text("猫猫\n", encoding="utf-8")
    assert analyzer.with_user_words(path).user_words.words == {"猫猫"}


def test_the_last_known_tag_of_a_word_wins_and_survives_pickling(analyzer, analyze):
    custom = analyzer.with_user_words(["猫狗 v", "狗猫 nr", "猫狗 nr", "猫狗", "狗猫 brand", "电"])
    later = custom.with_user_words(["狗猫 v"])
    copied = pickle.loads(pickle.dumps((custom.user_words, custom.user_tags)))
    assert custom.user_tags == copied[1] == {"猫狗": "NR", "狗猫": "NR"}
    assert later.user_words.words == copied[0].words == {"猫狗", "狗猫", "电"}
    assert [token.tag for token in analyze("猫狗狗猫", later)] == ["NR", "VV"]
