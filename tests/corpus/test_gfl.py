import itertools
import random
import subprocess
import sys

import pytest

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.gfl import read_gfl
from proppr_parse.support.errors import InputError
from proppr_parse.support.resources import TREEBANK

POSTS = """\
---
% ID cat
% POS TEXT
猫/NN 睡/VV 了/AS 。/PU
% TEXT
猫 睡 了 。

% NOTES
a > b is not read here
% ANNO
猫 > 睡 < 了
---
% TEXT
雨 很 大
% ANNO
很 > 大 < 雨
"""


@pytest.fixture
def read(save):
    def run(text, annotation, **options):
        return list(read_gfl(save(f"% TEXT\n{text}\n% ANNO\n{annotation}\n", "posts.anno"), **options))

    return run


def shown(sentences):
    return " | ".join(" ".join(f"{t.form}:{t.head}" for t in s.tokens) for s in sentences)


@pytest.mark.parametrize(
    ("text", "annotation", "expected"),
    [
        ("a b c", "a > b > c", "a:2 b:3 c:0"),
        ("a b c", "a < b < c", "a:0 b:1 c:2"),
        ("a b c", "(a < b) < c", "a:0 b:1 c:1"),
        ("a b c", "a > (b > c)", "a:3 b:3 c:0"),
        ("a b c", "{a b} > c**", "a:3 b:3 c:0"),
        ("a b c", "a < b  a < c\nb = c", "a:0 b:1 c:1"),
        ("a b c d", "a < {b (c > d)}", "a:0 b:1 c:4 d:1"),
        ("a", "a", "a:0"),
        ("a b", "// b > a\na > b // sure", "a:2 b:0"),
        ("a //", "a < //", "a:0 //:1"),
        ("睡 了 一 觉", "[觉 睡] < 了 < 一", "睡:0 了:1 一:2 觉:1"),
        ("猫 和 狗 跑", "$x > 跑\n$x :: {猫 狗} :: 和", "猫:2 和:4 狗:2 跑:0"),
        ("a 、 b 和 c", "$x** :: {a b c} :: {和 、}", "a:2 、:0 b:2 和:2 c:2"),
        ("a & b or else c", "$p :: {a b} :: &\n$q :: {$p c} :: {[or else]}", "a:2 &:4 b:2 or:0 else:4 c:4"),
        ("想 一 想", "想~1 < 一 < 想~2", "想:0 一:1 想:2"),
        ("想~1 一 想~2", "想~2 < 一 < 想~1", "想:2 一:3 想:0"),
        ("3~5 天 $x", "3~5 > 天 < $x", "3~5:2 天:0 $x:2"),
        ("好 ， 吃 。", "好 < 吃\n。", "好:0 吃:1"),
        ("好 [哈哈] :) (", "好 < {[哈哈] :) (~1}", "好:0 [哈哈]:1 :):1 (:1"),
        ("好 ~(^_^)~1", "(好 < ~(^_^)~1)", "好:0 (^_^):1"),
        ("我 很 困", "我＞（很＞困）＊＊", "我:3 很:3 困:0"),
        ("a x b y", "a > b**\nx** < y", "a:2 b:0 | x:0 y:1"),
        ("a b c", "(a b*) > c", "a:2 b:3 c:0"),
        ("a b c", "(a (b* c)*)", "a:2 b:0 c:2"),
        ("a b c", "(a b c)\nc > b > a", "a:0 b:1 c:2"),
        ("a b c", "(a b**)\nc > a", "a:2 b:0 c:1"),
        ("a b c", "(** a b*)\nc > (a b)", "a:2 b:0 c:2"),
        ("a b c", "(a > b* c)", "a:2 b:0 c:2"),
    ],
)
def test_an_annotation_gives_its_tree(read, text, annotation, expected):
    assert shown(read(text, annotation)) == expected


@pytest.mark.parametrize(
    ("text", "annotation", "line", "cause"),
    [
        ("a b c", "a > b\na > c", 5, "a has two heads: c here, and b on line 4"),
        ("a b", "a** > b", 4, "a has two heads"),
        ("a b c", "a > b\nb > c > a", 5, "cycle: a > b > c > a"),
        ("a b c", "a < b > c", 4, "gives b two heads"),
        ("a b c", "a > b", 3, "leaves out c"),
        ("a b c d", "a > b\nc > d", 5, "nothing gives a head to b, d"),
        ("a b c d", "a > b**\nc > d", 5, "nothing gives a head to d"),
        ("a b c d", "d > b\n(a b* c)", 5, "the head of a may be b or c"),
        ("a b c", "c < (a b)", 4, "the head of a may be b or c"),
        ("a b", "(a b)", 4, "the head of a may be the root or b"),
        ("a b c", "(a c)\na > b > c", 5, "no tree fits"),
        ("a b a", "a > b", 4, "a needs its index: write a~1 or a~2"),
        ("面条 b", "面条儿 > b", 4, "面条儿 is not a token of the text; did you mean 面条?"),
        ("a b", "a~2 > b", 4, "a~2 is not a token"),
        ("a b", "a > b\n$x > a", 5, "$x is not defined"),
        ("a b", "$x :: {a b}", 4, "no coordinator"),
        ("a b c", "a :: {b} :: c", 4, "a coordination is written"),
        ("a b c d", "$x :: {a} :: b\n$x :: {c} :: d", 5, "already names another"),
        ("a b c", "[a b]\nb > c", 5, "b is part of [a b]"),
        ("a b c", "a > {b c}", 4, "cannot be a head"),
        ("a b c", "({a b} c)", 4, "needs a head"),
        ("a b", "a > b*", 4, "a root is marked **"),
        ("a b", "(a* b*)", 4, "one top"),
        ("a b c", "(a* > b c)", 4, "cannot be a dependent"),
        ("a b", "(a > b", 4, "not closed"),
        ("a b", "a >", 4, "ends too soon"),
        ("a )", "a < )", 4, "the token is written )~1"),
        ("a", "(" * 500 + "a" + ")" * 500, 4, "nested"),
        ("a b", "", 3, "nothing under % ANNO"),
        ("。", "。", 3, "links no tokens"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_a_fault_names_its_line_and_cause(read, text, annotation, line, cause):
    (fault,) = read(text, annotation)
    assert isinstance(fault, InputError) and fault.file.endswith("posts.anno")
    assert cause in fault.cause
    assert fault.line == line


def test_implicit_roots_settle_fragments_but_nothing_else(read):
    assert shown(read("a b c", "a > b\nc", implicit_roots=True)) == "a:2 b:0 | c:0"
    assert "leaves out c" in read("a b c", "a > b", implicit_roots=True)[0].cause
    assert "does not determine" in read("a b", "(a b)", implicit_roots=True)[0].cause


def test_the_search_for_tops_has_a_limit(read, monkeypatch):
    monkeypatch.setattr("proppr_parse.corpus.gfl_trees._MOST_CHOICES", 3)
    (fault,) = read("a b c", "(a b) (b c)\na > b > c")
    assert "mark their tops" in fault.cause


def forests(size):
    def ends(word, heads):
        for _ in range(size):
            word = heads[word - 1] if word else 0
        return word == 0

    every = itertools.product(range(size + 1), repeat=size)
    return [heads for heads in every if all(ends(word, heads) for word in range(1, size + 1))]


def test_fudge_expressions_agree_with_trying_every_tree(read):
    rng, words, candidates, outcomes = random.Random(4), [1, 2, 3, 4], forests(4), set()
    for _ in range(300):
        lines, fitting = [], candidates
        for _ in range(rng.randint(2, 4)):
            *members, outside = rng.sample(words, rng.randint(2, 4))
            star, attached = rng.choice([None, *members]), len(members) == 1 or rng.random() < 0.3
            lines.append(
                f"({' '.join(f'w{m}' + '*' * (m == star) for m in members)})" + f" > w{outside}" * attached
            )
            fitting = [
                heads
                for heads in fitting
                if len(tops := [m for m in members if heads[m - 1] not in members]) == 1
                and star in (None, tops[0])
                and (not attached or heads[tops[0] - 1] == outside)
            ]
        (found,) = read("w1 w2 w3 w4", "\n".join(lines))
        outcomes.add(min(len(fitting), 2))
        if len(fitting) == 1:
            assert tuple(found.heads) == fitting[0], lines
        else:
            assert ("does not determine" in found.cause) == bool(fitting), lines
    assert outcomes == {0, 1, 2}


def test_every_starter_tree_survives_as_pairs(save):
    trees, posts = read_treebank(TREEBANK / "starter.conllu"), []
    for tree in trees:
        forms = [token.form for token in tree.tokens]
        names = [f"{form}~{forms[: n + 1].count(form)}" for n, form in enumerate(forms)]
        arcs = [f"{name} > {names[head - 1]}" for name, head in zip(names, tree.heads, strict=True) if head]
        posts += ["% TEXT", " ".join(forms), "% ANNO", *arcs]
    assert shown(read_gfl(save("\n".join(posts), "starter.anno"))) == shown(trees)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "gbk"])
def test_sections_give_ids_and_tags(save, encoding):
    cat, rain = read_gfl(save(POSTS.replace("\n", "\r\n"), "posts.anno", encoding))
    assert (cat.id, rain.id) == ("cat", "posts-2")
    assert [token.tag for token in cat.tokens] == ["NN", "VV", "AS"]
    assert shown([cat, rain]) == "猫:2 睡:0 了:2 | 雨:3 很:3 大:0"


def test_tags_must_match_the_text_and_lines_need_a_section(save):
    fault, rain = read_gfl(save(POSTS.replace("睡/VV", "醒/VV"), "posts.anno"))
    assert (fault.line, rain.id) == (4, "posts-2") and "expected 睡/TAG" in fault.cause
    fault, _, _ = read_gfl(save("猫 > 睡\n" + POSTS, "posts.anno"))
    assert "posts.anno:1: this line is in no section" in str(fault)


def gfl(*arguments):
    command = [sys.executable, "-m", "proppr_parse", "gfl", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, encoding="utf-8")


def test_the_command_writes_tagged_trees(save, tmp_path):
    assert gfl(save(POSTS, "posts.anno"), "-o", tmp_path / "out.conllu").returncode == 0
    cat, rain = read_treebank(tmp_path / "out.conllu")
    assert shown([cat, rain]) == "猫:2 睡:0 了:2 | 雨:3 很:3 大:0"
    assert [token.tag for token in cat.tokens] == ["NN", "VV", "AS"] and rain.tokens[1].tag == "AD"


def test_the_command_writes_nothing_after_a_fault_unless_told_to(save):
    path = save(POSTS.replace(" < 雨", ""), "posts.anno")
    refused = gfl(path, "--no-tags")
    assert (refused.returncode, refused.stdout) == (2, "")
    assert "posts.anno:15: this does not determine one tree: the annotation leaves out 雨" in refused.stderr
    assert gfl(path, "--no-tags", "--skip-faulty").stdout.count("# sent_id") == 1
    assert "# text = 很 大\n" in gfl(path, "--no-tags", "--drop-unlinked").stdout
    assert "would replace this input" in gfl(path, "-o", path).stderr
