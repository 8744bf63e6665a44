"""Learning from machine-parsed trees, and cutting a model down to a size."""

import gzip
import json
import zipfile
from dataclasses import replace

import pytest

import proppr_parse as pp
from proppr_parse.parser import examples, teaching
from proppr_parse.parser.silver_trees import SilverFiles
from proppr_parse.parser.training import Passes
from proppr_parse.trees.sentence import Sentence, Token

RULES = """
draft(D, H) :- candidate(D, H), tags(D, H).
edge(D, H) :- shortlist(D, H), tags(D, H), words(D, H).
candidate(D, H) :- within(D, H, 6) {inside}.
candidate(D, H) :- root(D, H) {outside}.
tags(D, H) :- {pair(A, B, Z), zone(Z) : haspos(D, A), guesspos(H, B), zone(D, H, Z)}.
words(D, H) :- {word(W, Z) : hasword(D, W), zone(D, H, Z)}.
relation(D, H, L) :- relationname(L), label(D, L).
label(D, L) :- {label(L, W) : hasword(D, W)}.
"""


def tree_of(text, **fields):
    rows = [word.rsplit("/", 3) for word in text.split()]
    return Sentence([Token(form, tag, int(head), deprel=rel, **fields) for form, tag, head, rel in rows])


def write(path, trees):
    path.write_text("".join(tree.to_conllu() for tree in trees), "utf-8")
    return path


@pytest.fixture
def train(tmp_path):
    """Trains `RULES` on gold and silver trees."""
    (tmp_path / "mine.ppr").write_text(RULES, "utf-8")

    def train(gold, silver=(), dev=None, **settings):
        files = [write(tmp_path / "silver.conllu", silver)] if silver else []
        dev = write(tmp_path / "dev.conllu", dev) if dev else None
        settings = {"squash": "exp", "epochs": 2, "folds": 2, "jobs": 1} | settings
        return pp.train(
            tmp_path / "mine.ppr", write(tmp_path / "gold.conllu", gold), dev, silver=files, **settings
        )

    return train


GOLD = [
    tree_of("我/PN/2/nsubj 喜欢/VV/0/root 猫/NN/2/obj"),
    tree_of("他/PN/3/nsubj 很/AD/3/advmod 忙/VV/0/root"),
]


def right_heads(parser, trees):
    parsed = parser.parse([[token.form for token in tree.tokens] for tree in trees])
    return sum(
        a == b
        for own, tree in zip(parsed, trees, strict=True)
        for a, b in zip(own.heads, tree.heads, strict=True)
    )


def test_silver_trees_help_and_any_jobs_give_one_model(train, starter):
    gold, silver, unseen = starter[:9], starter[9:-40], starter[-40:]
    taught = train(gold, silver)
    assert right_heads(taught, unseen) > 1.05 * right_heads(train(gold), unseen)
    assert train(gold, silver, jobs=3).model.content == taught.model.content
    assert taught.model.training["silver"]["trees"] == len(silver)


def test_cuts_tags_and_labels_are_taught_but_gold_names_them(train):
    silver = [tree_of("他/PN/2/nsubj 拉胯/VV/0/root 啦/AD/2/advmod ，/PU/2/punct 吧/XX/2/strange")] * 200
    assert "拉胯" not in [token.form for token in train(GOLD).parse("他拉胯啦")[0].tokens]
    parser = train(GOLD, silver)
    found = [(t.form, t.tag, t.head, t.deprel) for t in parser.parse("他拉胯啦")[0].tokens]
    assert found == [("他", "PN", 2, "nsubj"), ("拉胯", "VV", 0, "root"), ("啦", "AD", 2, "advmod")]
    assert "punct" not in parser.analyzer.parsed_kinds
    assert "strange" not in parser.model.labels and "XX" not in parser.analyzer.tagger.upos_of


def test_gold_has_the_last_word_and_doubtful_arcs_can_be_skipped(train):
    def label(gold, confidence):
        silver = [tree_of("我/PN/2/nsubj 喜欢/VV/0/root 猫/NN/2/advmod", confidence=confidence)] * 40
        return train(gold, silver, silver_confidence=0.5).parse([["我", "喜欢", "猫"]])[0].tokens[2].deprel

    assert (label(GOLD, 0.9), label(GOLD, 0.4), label(GOLD * 200, 0.9)) == ("advmod", "obj", "obj")


def test_a_chunks_draft_is_made_before_the_chunk_is_learned(train, monkeypatch):
    drafts, show = [], Passes.show_draft
    monkeypatch.setattr(
        Passes, "show_draft", lambda *given, **how: drafts.append(given[2]) or show(*given, **how)
    )
    train(GOLD, GOLD[:1] * 200)
    first, second = (draft.scores[: draft.starts[1]].max() for draft in drafts[:2])
    assert first < 0.5 < second


def test_no_name_link_or_number_of_the_silver_trees_is_kept(train, tmp_path):
    secrets = ["@王小明", "//@李雷:", "example.com/ab", "http://t.cn/xyz", "13912345678", "a" * 30]
    gold = [tree_of("看/VV/0/root ，/PU/1/punct //@某:/PU/1/dep http://a.cn/PU/1/dep")] * 5
    silver = [tree_of(f"看/VV/0/root {secret}/PU/1/dep 熊猫/VV/1/dep") for secret in secrets] * 20
    train(gold, silver).save(tmp_path / "mine.model")
    words = " ".join(json.loads(zipfile.ZipFile(tmp_path / "mine.model").read("header.json"))["symbols"])
    assert "熊猫" in words
    assert not [part for part in ("王小明", "李雷", "example", "t.cn", "1391", "aaaa") if part in words]


def test_the_weights_and_the_vocabulary_are_bounded(train, starter, monkeypatch):
    free = train(GOLD, starter[:60]).model
    monkeypatch.setattr(examples, "_MOST_WEIGHTS", 200)
    assert len(train(GOLD, starter[:60]).model.weights["edge"]) < 300 < len(free.weights["edge"])
    monkeypatch.undo()
    monkeypatch.setattr(teaching, "_MOST_SYMBOLS", 0)
    assert len(train(GOLD, starter[:60]).model.lexicons.symbols) < 100 < len(free.lexicons.symbols)


def test_a_model_is_cut_to_a_size(train, starter):
    given = starter[:60], starter[60:100], starter[-30:]
    whole = train(*given)
    limit = 0.4 * len(whole.model.content)
    small = train(*given, max_size=limit / 1e6)
    assert 0.8 * limit < len(small.model.content) <= limit
    assert right_heads(small, given[2]) > 0.85 * right_heads(whole, given[2])
    with pytest.raises(pp.InputError, match="without any weights"):
        train(GOLD, max_size=0.001)


def test_folders_and_gzip_are_read_and_dev_trees_are_left_out(tmp_path, shipped):
    tree = tree_of("“/PU/3/punct 猫/NN/1/dep 跑/VV/0/root")
    (tmp_path / "manifest.json").write_text("{}")
    write(tmp_path / "part-000000.conllu", [tree])
    (tmp_path / "part-000001.conllu.gz").write_bytes(gzip.compress(GOLD[0].to_conllu().encode()))
    files = SilverFiles.find([tmp_path])
    assert len(list(files.trees(shipped.analyzer, "xpos", []))) == 2
    (kept,) = files.trees(shipped.analyzer, "xpos", [replace(GOLD[0])])
    assert kept.heads[1:] == [2, 0]


@pytest.mark.parametrize(("text", "cause"), [("", "no trees here"), ("今天下雨\n", "10 tab-separated")])
def test_a_file_without_trees_is_refused_at_once(tmp_path, text, cause):
    (tmp_path / "posts.txt").write_text(text, "utf-8")
    with pytest.raises(pp.InputError, match=cause):
        SilverFiles.find([tmp_path / "posts.txt"])
