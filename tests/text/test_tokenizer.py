import subprocess
import sys
import unicodedata
from itertools import pairwise

import pytest
import regex
from hypothesis import given, settings
from hypothesis import strategies as st

from proppr_parse.text.kinds import KINDS, kind_of
from proppr_parse.text.tagsets import UPOS
from proppr_parse.trees.sentence import Sentence

EXAMPLES = {
    "number": ["14", "3.5", "2,000", "18：30", "2024-05-01", "7.3%", "１２"],
    "latin": ["ＷｉＦｉ", "5G", "pm2.5", "it's", "Wi-Fi", "C++", "C#", "U.S.", "café", "cafe\u0301", "Q&A"],
    "mention": ["@小王", "@Amy_2-号", "＠小王"],
    "repost": ["//@小王:", "//@Amy_2：", "//@小王"],
    "topic": ["#"],
    "emoticon": ["[允悲]", "[doge]", "[笑cry]"],
    "emoji": ["😂", "🤦🏻\u200d♀\ufe0f", "👨\u200d👩\u200d👧", "🇨🇳", "1\ufe0f\u20e3", "#\ufe0f\u20e3", "❤"],
    "kaomoji": ["(^o^)", "╮(╯▽╰)╭", "_(:з」∠)_", "(๑•̀ㅂ•́)و✧", "o(≧ω≦)o", "T_T", "→_→", "-_-|||", "QAQ", ":)"],
    "url": ["http://example.com/a?b=1&c=2", "www.example.org", "example.cn/Ab3", "amy@example.com"],
    "punct": ["，", "……", "！！？", "。。。", "《", "~~", "——"],
    "symbol": ["℃", "+", "★★", "￥"],
    "word": ["猫", "ありがとう", "안녕"],
}


def assert_lossless(text, tokens):
    edges = [0, *(edge for token in tokens for edge in (token.start, token.end)), len(text)]
    assert edges == sorted(edges)
    for token in tokens:
        assert token.form == text[token.start : token.end]
        assert not any(map(str.isspace, token.form))
        assert any(unicodedata.category(character) not in ("Cc", "Cf") for character in token.form)
        assert token.kind in KINDS
        assert token.tag != "_"
        assert token.upos in UPOS
    for start, end in zip(edges[::2], edges[1::2], strict=True):
        assert all(gap.isspace() or regex.match(r"[\p{Cc}\p{Cf}]", gap) for gap in text[start:end])
    for stretch in regex.finditer(r"[^\p{Z}\p{Cc}]+", text):
        for cluster in regex.finditer(r"\X", stretch[0]):
            assert not any(cluster.start() < edge - stretch.start() < cluster.end() for edge in edges)


@pytest.mark.parametrize(("kind", "form"), [(kind, form) for kind in EXAMPLES for form in EXAMPLES[kind]])
def test_each_kind_is_one_token_and_kind_of_agrees(analyze, kind, form):
    assert [(token.form, token.kind) for token in analyze(f"好；{form}；好")[2:-2]] == [(form, kind)]
    assert kind_of(form) == kind


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("又加班[允悲][允悲]", "又 加班 [允悲] [允悲]"),
        ("ＷｉＦｉ太慢！", "ＷｉＦｉ 太 慢 ！"),
        ("同意//@小王:好//@Amy:对", "同意 //@小王: 好 //@Amy: 对"),
        ("好///@小王:对", "好 / //@小王: 对"),
        ("回复@小王:谢谢", "回复 @小王 : 谢谢"),
        ("#今天下雨##维C#", "# 今天 下雨 # # 维 C #"),
        ("看http://example.com/a1，好", "看 http://example.com/a1 ， 好"),
        ("看http://example.com/a1...", "看 http://example.com/a1 ..."),
        ("http://example.com/a//@小王:好", "http://example.com/a //@小王: 好"),
        ("😂😂🇨🇳🇯🇵", "😂 😂 🇨🇳 🇯🇵"),
        ("猫(5)狗(a)（猫）", "猫 ( 5 ) 狗 ( a ) （ 猫 ）"),
        ("[1]猫", "[ 1 ] 猫"),
        ("5,6", "5 , 6"),
        ("2024年5月1日", "2024年 5月 1日"),
        ("T恤", "T恤"),
        ("广场\ufe0f", "广场\ufe0f"),
        ("好 \u200b\u200b", "好"),
        ("\u200b \ufeff\x00", ""),
        ("", ""),
    ],
)
def test_tokens(words, text, expected):
    assert words(text) == expected.split()


def test_whitespace_is_a_hard_boundary(words):
    assert words("买了小米14 2台")[-3:] == ["14", "2", "台"]
    assert words("今 天\u3000天\u2028气") == ["今", "天", "天", "气"]


def test_a_face_drawn_with_spaces_yields_no_words(analyze):
    assert [(token.form, token.kind) for token in analyze("(´ ω `)")] == [
        ("(´", "kaomoji"),
        ("ω", "kaomoji"),
        ("`)", "kaomoji"),
    ]


def test_a_name_without_an_end_does_not_swallow_the_post(words):
    assert words("@Amy" + "今天下雨" * 6)[:3] == ["@Amy", "今天", "下雨"]


def test_traditional_text_is_cut_like_simplified_and_kept_as_typed(words):
    assert words("我們喜歡電影") == ["我們", "喜歡", "電影"]


@pytest.mark.parametrize(
    ("form", "kind"),
    [
        ("5G手机", "word"),
        ("'s", "latin"),
        ("#tbt", "latin"),
        (":-))", "kaomoji"),
        ("。”", "punct"),
        ("\u200b", "symbol"),
    ],
)
def test_kind_of_a_given_word_with_several_pieces(form, kind):
    assert kind_of(form) == kind


TRICKY = [
    *"今天很冷們a1 \n\u200b\u200d\u0301\ufe0f\u0600\u094d\u0915\u1100\u1161\ud800🇨🏻/@[]().:",
    "http://",
]
POSTS = st.lists(
    st.characters()
    | st.sampled_from(TRICKY)
    | st.sampled_from([form for forms in EXAMPLES.values() for form in forms]),
    max_size=30,
).map("".join)


@settings(max_examples=600)
@given(POSTS)
def test_any_text_is_tokenized_without_loss(analyze, text):
    assert_lossless(text, analyze(text))


@given(POSTS, st.lists(st.sampled_from(["今", "天很", "a", "1", "们a1", "😂", "/", "e"]), max_size=3))
def test_any_text_is_tokenized_without_loss_with_user_words(analyzer, analyze, text, user_words):
    assert_lossless(text, analyze(text, analyzer.with_user_words(user_words)))


@pytest.mark.parametrize("unit", ["哈", "1", "a.", "@", "(", "[a", "#", "🇨", "\u0301", "😂\u200d", "_", "1,"])
def test_a_very_long_post_is_kept_whole(words, unit):
    assert "".join(words(unit * 20_000)) == unit * 20_000


def test_real_posts_are_tokenized_without_loss(analyzer, shared):
    lines = (shared / "data/weibo-raw/posts.txt").read_text(encoding="utf-8").split("\n")
    posts = [Sentence(text=line) for line in lines[::10]]
    analyzer.tokenize(posts)
    analyzer.tag(posts)
    for post in posts:
        assert_lossless(post.text, post.tokens)
        assert all(token.kind in (kind_of(token.form), "kaomoji") for token in post.tokens)
        assert all(left.end <= right.start for left, right in pairwise(post.tokens))


def test_light_modules_load_neither_numba_nor_jieba():
    script = (
        "import sys; from proppr_parse.text import kinds, normalize, punctuation, splitting;"
        "print({'numba', 'jieba'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.parametrize(
    ("text", "numbers"),
    [
        ("跌幅为-2.35%", ["-2.35%"]),
        ("今天-5℃，明天+3度", ["-5", "+3"]),
        ("从3度到-5度", ["3", "-5"]),
        ("+1 （－２）", ["+1", "－２"]),
        ("3-5天", ["3-5"]),
        ("3天-5天 5%-10% 2度-8度", ["3", "5", "5%", "10%", "2", "8"]),
        ("北京-2023 手机+2个壳 好——3个 --4", ["2023", "2", "3", "4"]),
    ],
)
def test_a_number_keeps_its_sign_and_a_range_its_dash(analyze, text, numbers):
    assert [token.form for token in analyze(text) if token.kind == "number"] == numbers


def test_a_super_topics_class_is_part_of_its_closing_mark(analyze):
    marks = [(token.form, token.kind) for token in analyze("#烘焙[超话]# #好[笑]#") if token.kind != "word"]
    assert [form for form, kind in marks if kind == "topic"] == ["#", "[超话]#", "#", "#"]
    assert ("[笑]", "emoticon") in marks
