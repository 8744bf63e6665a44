import random
import tempfile
from collections import Counter
from itertools import accumulate

import pytest
from typer.testing import CliRunner

from proppr_parse.cli.main import app
from proppr_parse.text import word_counts
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.discovery import discover_words
from proppr_parse.text.new_words import NewWordCutter

FILLERS = (
    "今天 手机 朋友 电影 学校 天气 工作 问题 城市 音乐 时间 生活 孩子 公司 医院 老师 网络 世界 社会 国家 "
    "喜欢 觉得 知道 希望 发现 需要 开始 认为 继续 支持"
)


def posts_with(*planted, uses=20):
    """Posts of common words in random order, with each planted string in `uses` of them."""
    choose, words = random.Random(0).choices, FILLERS.split()
    posts = ["".join(choose(words, k=12)) for _ in range(1500)]
    return posts + [choose(words)[0] + text + choose(words)[0] for text in planted for _ in range(uses)]


def test_words_are_found_and_phrases_names_and_fragments_are_not():
    junk = ["看完", "很赞", "肖战", "娜娜酱", "，@拉垮 ", "[摆烂]", "赶快充电"]
    posts = posts_with("拉胯", "脑残粉", "熱搜", *junk) + ["大家一起躺平摆拍真好"] * 50
    found = discover_words(iter(posts))
    assert sorted(entry.word for entry in found) == sorted(["拉胯", "脑残粉", "热搜"])
    assert all(15 <= entry.uses <= 20 for entry in found)


@pytest.mark.parametrize("posts", [[], ["", "hello 😂", "𠀀𠀁"], ["好"], ["拉胯"] * 3])
def test_few_posts_have_no_new_words(posts):
    assert discover_words(posts) == []


def test_the_command_writes_a_user_dictionary(tmp_path, analyzer, words):
    posts, found = tmp_path / "posts.txt", tmp_path / "words.txt"
    posts.write_text("\n".join(posts_with("脑残粉")), "gbk")
    CliRunner().invoke(app, ["lexicon", str(posts), "--new-words", "-o", str(found)], catch_exceptions=False)
    assert found.read_text("utf-8").split()[::2] == ["脑残粉"]
    assert words("脑残粉", analyzer.with_user_words(found)) == ["脑残粉"] != words("脑残粉")


def counted(posts):
    with tempfile.TemporaryFile() as file:
        counts = word_counts.Counts(word_counts.occurrences(file, word_counts.spool(posts, file)))
    return dict(zip(map(word_counts.spelling, counts.keys.tolist()), counts.counts.tolist(), strict=True))


def test_strings_are_counted_between_the_dictionarys_cuts():
    expected = Counter(["赶快", "充电", "快", "充", "快充", "快", "充", "快充"])
    assert counted(["赶快充电，快充", "快充"]) == expected


def test_past_the_limit_the_rarest_strings_are_forgotten(monkeypatch):
    posts = posts_with()[:200] + [f"{chr(code)}，" for code in range(0x4E00, 0x4F00)]
    whole = counted(posts)
    monkeypatch.setattr(word_counts, "_MOST_STRINGS", 100)
    kept = counted(posts)
    assert len(kept) <= 100 < len(whole)
    assert all(kept[word] == whole[word] for word in FILLERS.split())


class Given:
    def __init__(self, cut):
        self.ends = list(accumulate(map(len, cut.split())))

    def cut(self, runs):
        return [self.ends]


@pytest.mark.parametrize(
    ("cut", "mended"),
    [
        ("买 红 米", "买 红米"),
        ("紅 米", "紅米"),
        ("红 米饭", "红 米饭"),
        ("红米饭", "红米饭"),
        ("赶快 充电", "赶快 充电"),
        ("快 充电", "快 充电"),
        ("忒拉 胯", "忒 拉胯"),
        ("脑 残 粉", "脑残粉"),
        ("脑 残 了", "脑残 了"),
    ],
)
def test_a_new_word_breaks_no_other(cut, mended):
    words = frozenset(["红米", "快充", "拉胯", "脑残", "脑残粉"])
    assert NewWordCutter(Given(cut), words).cut([cut.replace(" ", "")]) == [Given(mended).ends]


def test_new_words_are_saved_with_the_analyzer(analyzer, words):
    assert words("猫狗猫鱼狗") != ["猫狗猫鱼狗"]
    assert "new_words" not in analyzer.to_arrays()
    restored = Analyzer.from_arrays(analyzer.with_new_words(["貓狗貓魚狗 12"]).to_arrays())
    assert words("猫狗猫鱼狗", restored) == ["猫狗猫鱼狗"]
