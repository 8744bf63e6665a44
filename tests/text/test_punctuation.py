from itertools import combinations

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.text.kinds import kind_of
from proppr_parse.text.punctuation import ASIDE_KINDS, annotated_kinds, attach_asides
from proppr_parse.trees.sentence import Token


def attached(forms, heads):
    tokens = [Token(form, head=heads.get(number), kind=kind_of(form)) for number, form in enumerate(forms, 1)]
    attach_asides(tokens, [token.kind not in ASIDE_KINDS for token in tokens])
    return tokens


@pytest.mark.parametrize(
    ("text", "heads", "expected"),
    [
        ("我 吃 面 。 [哈哈]", {1: 2, 2: 0, 3: 2}, [2, 0, 2, 2, 2]),
        ("吃 面 ， 睡", {1: 4, 2: 1, 4: 0}, [4, 1, 1, 0]),
        ("看 “ 红 猫 ” 跑", {1: 0, 3: 4, 4: 6, 6: 1}, [0, 6, 4, 6, 4, 1]),
        ("# 红 猫 # # 狗 #", {2: 3, 3: 6, 6: 0}, [6, 3, 6, 3, 6, 0, 6]),
        ("好 //@小王: 😂 我 来", {1: 0, 4: 5, 5: 1}, [0, 5, 5, 5, 1]),
        ("！ 😂 。", {}, [2, 0, 2]),
        ("！", {}, [0]),
        ("", {}, []),
    ],
)
def test_the_rule(text, heads, expected):
    assert [token.head for token in attached(text.split(), heads)] == expected


def test_relations():
    assert [token.deprel for token in attached(["好", "！", "😂", "#"], {1: 0})] == [
        "_",
        "punct",
        "dep",
        "punct",
    ]
    assert [token.deprel for token in attached(["！", "😂", "😂"], {})] == ["punct", "root", "dep"]


@given(st.lists(st.sampled_from([*"猫猫猫猫，（）#😂", "//@a:"]), min_size=1, max_size=14), st.randoms())
def test_the_tree_stays_projective_with_one_root(forms, random):
    words = [number for number, form in enumerate(forms, 1) if form == "猫"]
    heads = {}

    def grow(span, head, single=False):
        while span:
            size = len(span) if single else random.randint(1, len(span))
            top = random.randrange(size)
            heads[span[top]] = head
            grow(span[:top], span[top])
            grow(span[top + 1 : size], span[top])
            span = span[size:]

    grow(words, 0, single=True)
    result = dict(enumerate((token.head for token in attached(forms, heads)), 1))
    assert list(result.values()).count(0) == 1
    assert heads.items() <= result.items()
    assert not words or set(result.values()) <= {0, *words}
    for (a, b), (c, d) in combinations(sorted(map(sorted, result.items())), 2):
        assert not a < c < b < d


def test_stray_marks_do_not_count_as_annotation(treebank):
    assert annotated_kinds(treebank(*["猫 跑"] * 40, "猫 跑 。")) == frozenset()
    assert annotated_kinds(treebank("猫 跑", "猫 跑 。")) == {"punct", "symbol"}
    assert annotated_kinds([]) == frozenset()


def test_real_treebanks(shared):
    assert annotated_kinds(read_treebank(shared / "data/weibo/train.conll")) == frozenset()
    wikipedia = read_treebank(shared / "data/treebanks/UD_Chinese-GSDSimp/zh_gsdsimp-ud-dev.conllu")
    assert annotated_kinds(wikipedia) == {"punct", "symbol"}
