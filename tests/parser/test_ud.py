"""The shipped `ud` model, on sentences that it was not trained on."""

import subprocess
import sys

import pytest

import proppr_parse as pp
from proppr_parse.parser.ud_trees import STARTER
from proppr_parse.support import resources

POSTS = [
    "室友把我的伞拿走了，气死我了[怒]",
    "这个说法不对//@小陈:我觉得挺有道理的//@老周:大家怎么看？",
    "#周末去哪儿# 山里的空气真新鲜 推荐 http://example.com/a",
    "。。。",
]


@pytest.fixture(scope="module")
def ud():
    return pp.load("ud")


def arcs(sentence):
    forms = ["<root>", *(token.form for token in sentence.tokens)]
    return {(token.form, token.deprel, forms[token.head]) for token in sentence.tokens}


@pytest.mark.parametrize(
    ("text", "wanted"),
    [
        ("他吃了苹果", {("他", "nsubj", "吃"), ("了", "aux", "吃"), ("苹果", "obj", "吃")}),
        ("她经常跑步", {("她", "nsubj", "跑步"), ("经常", "advmod", "跑步")}),
        ("妈妈把窗户打开了", {("把", "case", "窗户"), ("窗户", "obl:patient", "打开")}),
        ("这条裤子比那条便宜", {("裤子", "nsubj", "便宜")}),
        ("@小陈 生日快乐[蛋糕]", {("@小陈", "vocative", "快乐"), ("[蛋糕]", "discourse", "快乐")}),
    ],
)
def test_content_words_head_their_arguments_and_function_words(ud, text, wanted):
    assert wanted <= arcs(ud.parse(text)[0])


@pytest.mark.parametrize(
    "words", ["我 买 了 华为 手机", "他 吃 了 饭", "红米 的 快充 太 拉胯 了", "小偷 偷偷 走 了"]
)
def test_words_are_cut_in_one_way(ud, words):
    assert [token.form for token in ud.parse(words.replace(" ", ""))[0].tokens] == words.split()


def test_a_brand_is_a_proper_noun(ud):
    assert ud.parse("我买了华为手机")[0].tokens[3].upos == "PROPN"


def test_a_post_parses_alike_alone_and_in_a_batch(ud):
    def rows(sentences):
        return [[(t.form, t.upos, t.head, t.deprel, t.confidence) for t in each.tokens] for each in sentences]

    assert rows(ud.parse(POSTS * 3, jobs=2)) == [rows(ud.parse(post))[0] for post in POSTS] * 3


def test_the_trees_pass_the_ud_validator_at_level_3(ud, tmp_path):
    (tmp_path / "trees.conllu").write_text("".join(tree.to_conllu() for tree in ud.parse(POSTS)), "utf-8")
    command = [sys.executable, "-m", "udtools.cli", "--lang", "zh", "--level", "3", tmp_path / "trees.conllu"]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stdout + run.stderr


def test_it_is_small_needs_no_pytorch_and_has_the_shipped_rules(ud):
    assert resources.MODELS["ud"].stat().st_size <= 20_000_000
    shipped = [(resources.RULES / "ud.ppr"), *(resources.RULES / "ud").glob("*.ppr")]
    assert sorted(ud.model.sources.values()) == sorted(path.read_text("utf-8") for path in shipped)
    script = "import sys, proppr_parse; proppr_parse.load('ud').parse('你好'); print('torch' in sys.modules)"
    assert subprocess.check_output([sys.executable, "-c", script], text=True) == "False\n"


def test_its_rules_train_offline_and_an_edit_changes_the_trees(tmp_path, caplog):
    rules = tmp_path / "mine.ppr"
    rules.write_text(":- include('ud.ppr').\nbarred_label(D, _, obj) :- hasword(D, 苹果).\n", "utf-8")
    parser = pp.train(rules, config=resources.RULES / "ud.yaml", epochs=1, jobs=1)
    assert "model-labelled starter" in caplog.text
    assert parser.model.training["treebank"]["trees"] > 0.8 * STARTER.read_text("utf-8").count("sent_id")
    found = arcs(parser.parse("他吃了苹果")[0])
    assert ("他", "nsubj", "吃") in found and ("苹果", "obj", "吃") not in found
