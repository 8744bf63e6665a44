"""Reading, parsing, scoring and training from Python."""

import pickle

import pytest

import proppr_parse as pp
from proppr_parse.explain.explainer import explain
from proppr_parse.parser import registry

POSTS = ["这家店的咖啡真好喝！", "新的5G手机发烫，我看看"]
RULES = """
edge(D, H) :- within(D, H, 3), tags(D, H).
edge(D, H) :- root(D, H), tags(D, H).
tags(D, H) :- {搭配(A, B, Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.
"""


def written(trees):
    return "".join(tree.to_conllu() for tree in trees)


def test_read_gives_trees_back(shipped, tmp_path):
    trees = shipped.parse(POSTS, ids=["a", 7])
    (tmp_path / "parsed.conllu").write_text(written(trees), "utf-8")
    found = pp.read(tmp_path / "parsed.conllu")
    assert [(s.id, s.text, s.heads) for s in found] == [(s.id, s.text, s.heads) for s in trees]
    assert [s.id for s in found] == ["a", "7"] and next(pp.stream(tmp_path)).heads == trees[0].heads


def test_read_gives_posts_with_their_ids_and_fields(shipped, tmp_path):
    (tmp_path / "posts.csv").write_text("編號,話,讚\np1,咖啡真好喝,3\n", "big5")
    posts = pp.read(tmp_path / "posts.csv", encoding="big5", text_field="話", id_field="編號")
    (tree,) = shipped.parse(posts)
    assert (tree.id, tree.text, tree.fields) == ("p1", "咖啡真好喝", {"編號": "p1", "讚": "3"})


@pytest.mark.parametrize(("ids", "cause"), [("one", "ids end after 1"), (range(3), "posts end after 2")])
def test_each_post_needs_one_id(shipped, ids, cause):
    with pytest.raises(pp.InputError, match=cause):
        shipped.parse(POSTS, ids=ids)


def test_a_parser_explains(shipped):
    assert shipped.explain(POSTS[0], 4, 1, draft=True) == explain(shipped, POSTS[0], 4, 1, draft=True)


def test_evaluate_counts_heads_and_hides_the_gold_words_from_a_raw_parse(shipped, tmp_path):
    (tree,) = shipped.parse([["我", "喜", "欢", "咖", "啡"]])
    assert shipped.evaluate([tree]).uas == 100
    root = tree.heads.index(0) + 1
    moved = next(token for token in tree.tokens if token.head not in (0, root))
    moved.head = root
    (tmp_path / "gold.conll").write_text(tree.to_conllx(), "utf-8")
    given, raw = (shipped.evaluate(tmp_path / "gold.conll", raw=raw) for raw in (False, True))
    assert (given.uas, given.words, given.tokens) == (80, 100, 5)
    assert raw.words == 25  # 我 is the one match of three words found and five wanted


def test_a_parser_pickles_with_all_that_it_was_given(shipped, tmp_path, monkeypatch):
    monkeypatch.setattr(registry, "REGISTERED", {})

    @pp.word_predicate
    def is_shop(word):
        return word == "家店"

    (tmp_path / "given.ppr").write_text("force(D, H) :- is_shop(D), root(D, H).", "utf-8")
    parser = shipped.with_user_words(["家店 VV", "5G手机"]).with_constraints(tmp_path / "given.ppr")
    assert parser.passes is shipped.passes
    content, expected = pickle.dumps(parser), parser.parse(POSTS)
    registry.REGISTERED.clear()
    (tmp_path / "given.ppr").unlink()
    found = pickle.loads(content).parse(POSTS)
    assert written(found) == written(expected)
    assert [(t.form, t.tag) for t in found[0].tokens if t.head == 0] == [("家店", "VV")]


def test_training_takes_an_encoding_and_a_watcher(few_trees, tmp_path):
    (tmp_path / "mine.ppr").write_text(RULES, "utf-16-le")
    (tmp_path / "trees.conllu").write_text(few_trees.read_text("utf-8"), "utf-16-le")
    files, seen = (tmp_path / "mine.ppr", tmp_path / "trees.conllu"), []
    parser = pp.train(*files, encoding="utf-16-le", watcher=seen.append, epochs=2, jobs=1)
    assert sum(progress.score is not None for progress in seen) == 2
    assert written(pickle.loads(pickle.dumps(parser)).parse(POSTS)) == written(parser.parse(POSTS))
