from dataclasses import replace
from itertools import pairwise

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio import corrections
from proppr_parse.studio.dev_texts import DevTexts
from proppr_parse.studio.post_queue import PostQueue

POST = "西瓜，很甜[哈哈]\n真的！"
WORDS = ["西瓜", "，", "很", "甜", "[哈哈]", "真的", "！"]
HEADS = {1: 4, 3: 4, 4: 0, 6: 4}
# As the first release saved it, after its user added a tag, a lemma, a note and a comment.
RELEASED = """\
# 我的树库

# sent_id = studio-0123456789ab
# text = 西瓜 很甜
# checked = yes
1\t西瓜\t瓜\tPROPN\tNR\t_\t2\tdep\t_\tNote=x|TokenRange=0:2
2\t很\t_\tADV\tAD\t_\t0\troot\t_\tSpaceAfter=No|TokenRange=3:4
3\t甜\t_\tADJ\tVA\t_\t1\tdep\t_\tSpaceAfter=No|TokenRange=4:5

"""


def corrected(studio):
    heads = [{"token": token, "head": head} for token, head in HEADS.items()]
    return studio.post("parse", text=POST, words=WORDS, heads=heads).json


def keep(studio, tree, **more):
    return studio.post("keep", text=tree["text"], tokens=tree["tokens"], **more)


def arcs(tree):
    return [(token["form"], token["tag"], token["head"], token["label"]) for token in tree["tokens"]]


def test_a_post_opens_as_it_was_saved_even_after_a_restart(start):
    studio = start()
    tree = corrected(studio)
    tree["tokens"][0] |= {"tag": "NR", "label": "nsubj"}
    key = keep(studio, tree, seen=[]).json["saved"]
    again = start()
    for asked in ({"text": POST}, {"text": "西瓜 ，很甜[哈哈] 真的！"}, {"saved": key}):
        found = again.post("parse", **asked).json
        assert (arcs(found), found["saved"]) == (arcs(tree), key)
    assert found["text"] == POST
    assert again.bench.run.trees == studio.bench.run.trees + 1


def test_one_more_change_to_a_released_tree_keeps_all_the_rest(opened):
    opened.own.write_text(RELEASED, "utf-8")
    opened.post("keep", text="西瓜，很甜", run=1, heads=[{"token": 4, "head": 3}])
    wanted = RELEASED.replace("VA\t_\t1", "VA\t_\t2").replace("yes\n", 'yes\n# post = "西瓜，很甜"\n')
    assert opened.own.read_text("utf-8") == wanted
    assert (opened.bench.folder / "removed-trees.conllu").read_text("utf-8") == RELEASED.split("\n\n", 1)[1]


def test_other_words_replace_the_trees_of_the_post_and_keep_its_other_arcs(opened):
    opened.own.write_text(RELEASED.replace("89ab", "89aa") + RELEASED, "utf-8")
    tree = opened.post("parse", text="西瓜很甜").json
    recut = opened.post(
        "parse", text=tree["text"], tokens=tree["tokens"], words=["西瓜", "很甜"], keepArcs=True
    )
    keep(opened, recut.json, seen=[tree["saved"]])
    (saved,) = read_treebank(opened.own)
    assert [(t.form, t.head, t.columns[2]) for t in saved.tokens] == [("西瓜", 2, "瓜"), ("很甜", 0, "_")]
    assert (saved.tokens[0].tag, saved.text) == ("NR", "西瓜很甜") and "# checked = yes" in saved.comments
    assert saved.tokens[0].columns[9] == "Note=x|SpaceAfter=No"
    assert (
        "characters are those of the post" in opened.post("parse", text="西瓜", words=["冬瓜"]).json["error"]
    )


def test_with_universal_tags_column_5_is_left_alone(start, rule_folder):
    (rule_folder / "main.yaml").write_text("epochs: 1\ntags: upos\n")
    studio = start()
    studio.own.write_text(RELEASED, "utf-8")
    tree = studio.post("parse", text="西瓜很甜").json
    assert tree["tokens"][0]["tag"] == "PROPN" and "NOUN" in tree["tags"]
    tree["tokens"][0]["tag"] = "NOUN"
    keep(studio, tree)
    assert read_treebank(studio.own)[0].tokens[0].columns[3:5] == ["NOUN", "NR"]


def test_a_tree_that_another_tab_saved_is_not_replaced_unseen(opened):
    tree = corrected(opened)
    first = keep(opened, tree, seen=[]).json["saved"]
    tree["tokens"][0]["head"] = 3
    keep(opened, tree, seen=[first])
    theirs = opened.own.read_bytes()
    tree["tokens"][0]["head"] = 6
    assert [keep(opened, tree, seen=seen).status_code for seen in ([], [first])] == [409, 409]
    assert opened.own.read_bytes() == theirs
    keep(opened, tree)
    assert [saved.heads for saved in read_treebank(opened.own)] == [[4, 3, 0, 3]]


def test_trees_are_searched_deleted_and_brought_back(opened):
    opened.own.write_text(RELEASED, "utf-8")
    keep(opened, corrected(opened))

    def posts(search):
        return [tree["post"] for tree in opened.post("trees", search=search, page=0).json["trees"]]

    assert (posts(""), posts("哈哈"), posts("NR"), posts("没有")) == (
        [POST, "西瓜 很甜"],
        [POST],
        ["西瓜 很甜"],
        [],
    )
    key = opened.post("trees", search="NR", page=0).json["trees"][0]["key"]
    opened.post("trees/delete", key=key)
    assert posts("") == [POST] and opened.own.read_text("utf-8").startswith("# 我的树库\n\n#")
    assert opened.post("trees/delete", key=key).status_code == 409
    opened.post("trees/undelete", key=key)
    assert opened.own.read_text("utf-8").endswith(RELEASED.split("\n\n", 1)[1])
    for tree in opened.post("trees", search="", page=0).json["trees"]:
        opened.post("trees/delete", key=tree["key"])
    opened.post("save", files=[])
    assert (opened.get("status")["state"], opened.get("status")["treebank"]["trees"]) == ("done", 0)


def test_a_dev_sentence_is_refused_however_it_is_pasted_and_never_learned(opened):
    gold = opened.bench.run.gold
    longest = max((corrections.characters(tree.tokens) for tree in gold), key=len)
    texts = [" ".join(corrections.characters(tree.tokens)) for tree in gold]
    texts += [f"{corrections.characters(tree.tokens)}！！[哈哈] http://t.cn/abc" for tree in gold]
    for text in (*texts, f"转发：{longest}，真的", longest[1:]):
        assert "in the dev set" in opened.post("keep", text=text, run=1, heads=[]).json["error"]
    opened.own.write_text(replace(gold[0], id="mine").to_conllu(), "utf-8")
    opened.post("save", files=[])
    status = opened.get("status")
    assert status["run"]["trees"] == 54 and "not learned from: 1" in status["warnings"][-1]
    assert opened.post("trees", search="", page=0).json["trees"][0]["isInDev"]


def test_no_weibo_dev_sentence_escapes_as_text(shared):
    dev = read_treebank(shared / "data/weibo/dev.conll")
    pasted = pp.load().parse(["".join(token.form for token in tree.tokens) for tree in dev])
    assert all(map(DevTexts(dev).overlaps, pasted))


def test_posts_come_least_certain_first_without_the_saved_skipped_or_dev_ones(start, tmp_path):
    posts = ["我今天买了一个很大的西瓜", "他们明天不去北京", "这家店的咖啡真好喝", "楼下的猫又在睡觉"]
    dev = corrections.characters(start().bench.run.gold[0].tokens)
    (tmp_path / "posts.txt").write_text("\r\n".join([*posts, "", "好", dev]), "gbk")
    studio = start(posts=tmp_path / "posts.txt")
    scores = [[token.confidence for token in tree.tokens] for tree in studio.bench.run.parser.parse(posts)]
    wanted = [post for _, post in sorted(zip((sum(each) / len(each) for each in scores), posts, strict=True))]
    assert studio.post("next", skipped=[]).json["post"]["text"] == wanted[0]
    studio.post("keep", text=wanted[0] + "！", run=1, heads=[])
    assert studio.post("next", skipped=[wanted[1]]).json["post"]["text"] == wanted[2]
    assert studio.post("next", skipped=wanted[1:]).json["post"] is None
    (tmp_path / "posts.txt").write_text("\n")
    with pytest.raises(pp.InputError, match="there is no post"):
        PostQueue(tmp_path / "posts.txt", None)


@pytest.fixture(scope="module")
def shipped():
    return pp.load()


@settings(max_examples=30)
@given(st.sets(st.integers(1, 11)), st.sets(st.integers(1, 11)))
def test_a_tree_stays_a_tree_however_it_is_cut_again(shipped, first, second):
    def cut(places, text="我觉得这家店的西瓜真很甜"):
        ends = [0, *sorted(places), len(text)]
        return [text[start:end] for start, end in pairwise(ends)]

    (tree,) = shipped.parse([cut(first)])
    for number, token in enumerate(tree.tokens):
        token.head = number // 2 if number > 1 else number  # no parser's tree
    recut = corrections.with_words(tree, cut(second), shipped, keep_arcs=True)
    assert corrections.why_no_tree(recut, shipped) is None
    assert corrections.with_words(tree, cut(first), shipped, keep_arcs=True).heads == tree.heads
