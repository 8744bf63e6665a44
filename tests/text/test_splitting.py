import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.text.splitting import split_sentences
from proppr_parse.trees.sentence import Sentence


@pytest.mark.parametrize(
    "texts",
    [
        ["下雨了。", "你呢？"],
        [" 他说：“好！”[哈哈] ", "（真的）\u200b"],
        ['他说"好！"', '"行"'],
        ["同意", "//@小王:好"],
        ["好\n", "困"],
        ["好。", "#下雨了！快跑#真的"],
        ["第1#楼。", *["好。"] * 150, "#下雨了！快跑#真的"],
        ["It rains. ", "Go"],
        ["……好，3.5分。😂"],
        ["！！"],
        ["1. 先把面粉过筛。", "2. 再加水。"],
        ["做法：1. 过筛 2. 加水\n", "3. 揉面"],
        ["I ate 2. ", "Go"],
        ["买了很多水果（苹果，梨，桃……），还有零食。", "明天再去。"],
        ["我看了《你好！夏天》这本书。"],
        ["《快跑！》真好看"],
        ["他喊了一句“快跑！”就冲了出去。"],
        ["“快跑！”的喊声很大"],
        ["他说：“下雨了。快跑（别停！）！”", "我们就跑了。"],
        ["【下雨了！】", "大家快跑"],
        ["#天气#【下雨了！】", "快跑"],
        ["他的回答是“我不去。”", "我们只好走了"],
        ["他喊了一句“快跑！” ", "我们就跑了"],
        ["好（没关上。", "困。", "睡"],
        ["好（第一行。\n", "第二行。", "完）"],
        [""],
    ],
)
def test_where_sentences_end(analyze, texts):
    text = "".join(texts)
    assert [piece.text for piece in split_sentences(Sentence(analyze(text), text))] == texts


def test_pieces_are_numbered_and_keep_their_source(analyze):
    post = Sentence(analyze("好。困。"), "好。困。", id="7", file="posts.txt", line=7)
    assert [(piece.id, piece.file, piece.line) for piece in split_sentences(post)] == [
        ("7-1", "posts.txt", 7),
        ("7-2", "posts.txt", 7),
    ]
    assert post.tokens[2].start == 2


def test_tokens_without_a_text_are_split_too(analyzer, treebank):
    (post,) = treebank("好 。 困")
    analyzer.tag([post])
    assert [[token.form for token in piece.tokens] for piece in split_sentences(post)] == [
        ["好", "。"],
        ["困"],
    ]


@given(st.text('好a。！.“”"# \n\u200b😂', max_size=20))
def test_nothing_is_lost(analyze, text):
    tokens = analyze(text)
    pieces = split_sentences(Sentence(tokens, text))
    assert "".join(piece.text for piece in pieces) == text
    assert [piece.text[token.start : token.end] for piece in pieces for token in piece.tokens] == [
        token.form for token in tokens
    ]
