"""Repost chains, and what rules see of marks and spaces."""

import pytest

import proppr_parse as pp
from proppr_parse.explain.explainer import explain
from proppr_parse.logic.loader import parse_program
from proppr_parse.parser.reposts import chain_parts, part_trees
from proppr_parse.parser.warnings import hidden_kinds, parser_warnings
from proppr_parse.text.boundaries import MARKS, find_boundaries
from proppr_parse.text.kinds import kind_of
from proppr_parse.trees.arcs import is_projective
from proppr_parse.trees.sentence import Sentence, Token

CHAINS = [
    "这家店的//@小王:咖啡真好喝[哈哈]//@小李:我//@小张:也想去",
    "[哈哈]//@小王://@小李:今天下雨了",
    "！//@小王:",
]
CHAIN_TREE = "好/0/root 啊/1/discourse //@小王:/5/vocative 我/5/nsubj 去/1/parataxis 。/5/punct"


def tree_of(text):
    rows = [word.rsplit("/", 2) for word in text.split()]
    return Sentence([Token(form, "X", int(head), kind=kind_of(form), deprel=rel) for form, head, rel in rows])


def typed(*pieces):
    """A sentence of these tokens. A piece of whitespace is a gap."""
    tokens, text = [], ""
    for piece in pieces:
        if piece.strip():
            tokens.append(Token(piece, start=len(text), end=len(text) + len(piece), kind=kind_of(piece)))
        text += piece
    return Sentence(tokens, text)


@pytest.fixture
def marks_parsed(tmp_path, tag_rules):
    (tmp_path / "chain.conllu").write_text(tree_of(CHAIN_TREE).to_conllu() * 3, "utf-8")
    labels = "relation(D, H, L) :- relationname(L), by(D, L).\nby(D, L) :- {l(L, W) : hasword(D, W)}."
    (tmp_path / "mine.ppr").write_text(tag_rules + labels, "utf-8")
    return pp.train(tmp_path / "mine.ppr", tmp_path / "chain.conllu", squash="exp", epochs=1)


def test_each_part_of_a_chain_is_a_subtree(shipped, marks_parsed):
    assert "repost" in marks_parsed.analyzer.parsed_kinds - shipped.analyzer.parsed_kinds
    for parser in (shipped, marks_parsed):
        for tree in parser.parse(CHAINS, top_heads=1):
            assert tree.heads.count(0) == 1 and is_projective(tree.heads)
            assert len(part_trees(tree)) == len(chain_parts(tree)) > 1


def test_a_part_is_parsed_as_it_would_be_alone(shipped):
    chain, alone = shipped.parse(["好看//@小王:我很喜欢这家店", "//@小王:我很喜欢这家店"])
    assert part_trees(chain)[1].heads == alone.heads
    assert (
        chain.heads[len(chain.tokens) - len(alone.tokens) + alone.heads.index(0)] == chain.heads.index(0) + 1
    )


def test_a_tree_is_cut_into_its_parts_only_if_they_are_subtrees():
    first, second = part_trees(tree_of(CHAIN_TREE))
    assert (first.heads, second.heads, second.tokens[2].deprel) == ([0, 1], [3, 3, 0, 3], "root")
    assert len(part_trees(tree_of(CHAIN_TREE.replace("我/5", "我/1")))) == 1


def test_explain_reads_a_later_part(shipped):
    (tree,) = shipped.parse(["好看//@小王:我喜欢"])
    for number in (3, 4):
        found = explain(shipped, tree.text, number)
        best = max(found.candidates, key=lambda each: each.head == found.head)
        assert (best.head, best.score) == (tree.heads[number - 1], tree.tokens[number - 1].confidence)
    assert "outside this part" in explain(shipped, tree.text, 1, 3).notes[-1].text


@pytest.mark.parametrize(
    ("pieces", "clauses", "sentences", "before_last"),
    [
        (["说", "：", "“", "好", "！", "”", "[哈哈]", "走"], "00111112", "00000001", "stop"),
        (["，", "苹果", "、", "梨"], "0000", "0000", "pause"),
        (["好", "啊", " ", "走", " ", "app"], "0011", "0000", "space"),
        (["好", "啊", "\n", "走"], "001", "001", "stop"),
        (["好", " ", "啊", " ", "走"], "000", "000", "none"),
        (["好", "//@小王:", "走"], "011", "011", "repost"),
    ],
)
def test_marks_part_clauses_and_sentences(pieces, clauses, sentences, before_last):
    found = find_boundaries(typed(*pieces))
    assert "".join(str(each.clause) for each in found) == clauses
    assert "".join(str(each.sentence) for each in found) == sentences
    assert MARKS[found[-1].before] == before_last


def test_a_rule_can_keep_an_arc_from_passing_a_comma_that_is_set_aside(train_text, tag_rules):
    rule = "force(D, H) :- markbefore(D, comma), clausebreaks(D, H, 2)."
    (tree,) = train_text(tag_rules + rule).parse([typed("好", "。", "我", "，", "走", "了")])
    assert tree.tokens[4].head == 1


def test_a_lexicon_may_have_the_name_of_a_newer_built_in(train_text, tag_rules, tmp_path):
    (tmp_path / "lexicons").mkdir()
    (tmp_path / "lexicons" / "markafter.tsv").write_text("了\t我\n", "utf-8")
    parser = train_text(tag_rules + "force(D, H) :- hasword(D, W), markafter(W, V), hasword(H, V).")
    assert parser.parse([["我", "走", "了"]])[0].heads[2] == 1


@pytest.mark.parametrize(
    "goal", ["haskind(T, repost)", "hasword(T, ',')", "haspos(T, 'PU')", "hasword(T, '<url>')"]
)
def test_check_warns_of_a_token_that_is_hidden(goal, starter):
    program = parse_program(f"edge(D, H) :- adjacent(D, H).\nforbid(D, H) :- between(D, H, T), {goal}.")
    for hidden in (hidden_kinds("weibo"), hidden_kinds("", starter)):
        assert [(w.name, w.place.line) for w in parser_warnings(program, hidden=hidden)] == [
            ("hidden-token", 2)
        ]
    with_marks = hidden_kinds("", [tree_of(CHAIN_TREE + " http://a.cn/b/1/dep")] * 5)
    assert not list(parser_warnings(program, hidden=with_marks))
