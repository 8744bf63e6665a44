import logging
import re

import numpy as np
import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.engine import pagerank
from proppr_parse.parser import training
from proppr_parse.parser.training_data import STARTER
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError, RuleErrors, TrainingError
from proppr_parse.trees.scoring import score

# The shape of the paper's program: its feature syntax, its comment lines, recursion and no root rule.
PAPER_STYLE = """
# words side by side
edge(A,B) :- adjacent(A,B), haspos(A,P), haspos(B,Q), tagkey(P,Q) #byTag.
edge(A,B) :- skipone(A,B), hasword(A,V), hasword(B,W), wordkey(V,W) #byWord.
tagkey(P,Q) :- # t(P,Q).
wordkey(V,W) :- # w(V,W).
# like words, like heads
edge(A,B) :- alike(A,C), edge(C,D), alike(D,B) #analogy.
alike(A,B) :- samesent(A,B), haspos(B,P), haspos(A,P) #sameTag.
alike(A,A) :- .
"""


def uas(parser, gold, **options):
    return score(gold, parser.parse(gold, **options)).uas


@pytest.fixture(scope="module")
def halves(tmp_path_factory, starter):
    folder = tmp_path_factory.mktemp("halves")
    for name, part in (("train", [s for n, s in enumerate(starter) if n % 4]), ("dev", starter[::4])):
        (folder / f"{name}.conllu").write_text("".join(s.to_conllu() for s in part), "utf-8")
    return folder / "train.conllu", folder / "dev.conllu"


@pytest.mark.parametrize(
    ("rules", "settings"),
    [
        *((name, {}) for name in ("bipos", "bilexical", "full", "fast", "recursive")),
        *(("bilexical", {"squash": squash}) for squash in ("ReLU", "tanh", "exp")),
        ("bilexical", {"prover": "push"}),
    ],
)
def test_shipped_rules_learn_far_more_than_attach_to_the_next_word(halves, rules, settings):
    parser, dev = pp.train(f"rules/{rules}.ppr", *halves, **settings), read_treebank(halves[1])
    heads = [(token.head, number) for tree in dev for number, token in enumerate(tree.tokens, 1)]
    assert uas(parser, dev) > 100 * np.mean([head == number + 1 for head, number in heads]) + 15
    assert parser.model.training["edge"]["dev"] == pytest.approx(uas(parser, dev))


@pytest.mark.parametrize("loss", ["normalized", "posneg"])
def test_a_program_in_the_papers_style_trains_as_it_is(train_text, starter, loss):
    parser = train_text(PAPER_STYLE, squash="relu", loss=loss)
    assert uas(parser, starter) > 40


def test_the_program_printed_on_the_poster_trains_as_it_is(shared, train_text, starter):
    (poster,) = (shared / "papers").glob("001_*.txt")
    blocks = re.findall(r"```\n(# .*?)```", poster.read_text("utf-8"), re.DOTALL)
    assert len(blocks) == 2
    assert uas(train_text("\n".join(blocks), squash="tanh"), starter) > 40


def test_one_seed_gives_one_file_at_any_number_of_threads(halves):
    def content(seed, jobs):
        return pp.train("rules/full.ppr", *halves, seed=seed, jobs=jobs, epochs=2).model.content

    assert content(7, 1) == content(7, 4) != content(8, 1)


def test_the_best_epoch_is_kept(halves, monkeypatch):
    def trained(*dev_scores):
        scores = iter(dev_scores)
        monkeypatch.setattr(training.Grounder, "score", lambda *_: next(scores))
        return pp.train("rules/fast.ppr", *halves, epochs=len(dev_scores)).model

    peaked, stopped, rising = trained(60, 70, 65), trained(60, 70), trained(60, 70, 75)
    assert peaked.training["edge"] == {"epoch": 2, "dev": 70}
    assert np.array_equal(peaked.weights["edge"].values, stopped.weights["edge"].values)
    assert not np.array_equal(peaked.weights["edge"].values, rising.weights["edge"].values)


def test_an_installed_treebank_is_used_and_its_test_split_is_not_read(halves, tmp_path, monkeypatch, caplog):
    (tmp_path / "weibo").mkdir()
    for split, content in (
        ("train", halves[0].read_bytes()),
        ("dev", halves[1].read_bytes()),
        ("test", b"\0"),
    ):
        (tmp_path / "weibo" / f"{split}.conll").write_bytes(content)
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    assert pp.train("rules/fast.ppr").model.content == pp.train("rules/fast.ppr", *halves).model.content
    assert "starter" not in caplog.text


def test_drafts_for_training_come_from_weights_that_never_saw_them(train_text, monkeypatch):
    """This draft can only learn word pairs by heart, so it is right on its own trees alone."""
    right = []
    show = training.Passes.show_draft

    def spy(passes, batch, draft, learning=False):
        if gold := [head for tree in batch.sentences for head in tree.heads]:
            right.append(np.mean(passes.heads(batch, draft) == gold))
        show(passes, batch, draft, learning)

    monkeypatch.setattr(training.Passes, "show_draft", spy)
    parser = train_text(
        """draft(D, H) :- samesent(D, H), memo(D, H).
        draft(D, H) :- root(D, H), memo(D, H).
        memo(D, H) :- {m(A, B, C) : hasword(D, A), hasword(H, B), wordat(H, 1, C)}.
        edge(D, H) :- drafthead(D, H).""",
        rate=1,
    )
    assert max(right) < 0.5
    assert uas(parser, read_treebank(STARTER)) > 85


def test_editing_a_rule_compiles_nothing(train_text, tag_rules):
    train_text(tag_rules)
    train_text(tag_rules + "edge(D, H) :- haschar(D, C), haschar(H, C), not adjacent(D, H) {shared}.")
    assert len(pagerank.prove.signatures) == 1


def test_divergence_stops_and_says_why(train_text, tag_rules):
    with pytest.raises(TrainingError, match=r"diverged in epoch 1: .* Try a rate below"):
        train_text(tag_rules, rate=1000, optimizer="sgd")


@pytest.mark.parametrize(
    ("text", "error", "message"),
    [
        ("edge(D,H) :- adjacnet(D,H).", RuleErrors, r"mine.ppr:1:14: unknown .* did you mean adjacent/2"),
        ("edge(D,H) :- haspos(D).", RuleErrors, r"mine.ppr:1:14: wrong arity"),
        ("head(D,H) :- adjacent(D,H).", RuleErrors, "no rule defines edge/2"),
        ("edge(D,H) :- drafthead(D,H).", RuleErrors, r"1:14: .*no first pass to read; define draft/2"),
        ("edge(D,H) :- draft(D,H).\ndraft(D,H) :- shortlist(D,H).", RuleErrors, r"2:15: .*no tree yet"),
        (
            "edge(D,H) :- adjacent(D,H) {f(D)}.",
            TrainingError,
            r"1:29: argument 1 of the feature f\(D\) is a token",
        ),
        ("edge(D,H) :- haspos(D,none), next(D,H).", TrainingError, "prove none of the right answers"),
        ("edge(D,H) :- next(D,H).\nedge(D,H) :- haspos(D,H).", InputError, "must give a token as its second"),
    ],
)
def test_faulty_rules_are_named(train_text, text, error, message):
    with pytest.raises(error, match=message):
        train_text(text)


def test_a_runaway_rule_is_cut_short_and_named(train_text, caplog):
    text = "edge(A,C) :- near(A,C).\nnear(A,B) :- next(A,B).\nnear(A,C) :- near(A,B), near(B,C)."
    train_text(text, prover="exact", max_edges=50, epochs=1)
    assert "mine.ppr:3" in caplog.text or "mine.ppr:2" in caplog.text
    assert "cut short" in caplog.text


def test_tokens_without_a_proof_get_a_head_and_a_notice(train_text, caplog):
    parser = train_text("edge(D, H) :- haspos(D, 'AD'), next(D, H).")
    with caplog.at_level(logging.WARNING):
        (tree,) = parser.parse([["西瓜", "很", "甜"]])
    assert tree.heads.count(0) == 1
    assert [(token.head, token.confidence) for token in tree.tokens][1] == (3, 1.0)
    assert [token.confidence for token in tree.tokens] == [0, 1, 0]
    assert "no proof, and so confidence 0: 2" in caplog.text


@pytest.mark.parametrize("decoder", ["tree", "greedy"])
def test_the_decoder_obeys_constraints(train_text, tag_rules, decoder):
    words = [["西瓜", "很", "甜"]]
    assert train_text(tag_rules).parse(words, decoder=decoder)[0].heads[1] == 3
    forbidding = train_text(tag_rules + "forbid(D, H) :- hasword(D, 很), hasword(H, 甜).")
    assert forbidding.parse(words, decoder=decoder)[0].heads[1] != 3
    forcing = train_text(tag_rules + "force(D, H) :- hasword(D, 很), wordat(D, 1, 甜), root(D, H).")
    assert forcing.parse(words, decoder=decoder)[0].heads[1] == 0


def test_constraints_that_leave_no_tree_name_the_sentence(train_text, tag_rules):
    parser = train_text(tag_rules + "force(D, H) :- hasword(D, 嗷), root(D, H).")
    with pytest.raises(InputError, match="sentence '2' has no tree that obeys forbid and force"):
        parser.parse([["嗷", "好"], ["嗷", "嗷"]])


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_a_lexicon_beside_the_rules_is_read_and_travels_in_the_model(train_text, tmp_path, encoding):
    (tmp_path / "lexicons").mkdir()
    lexicon = tmp_path / "lexicons" / "leans.tsv"
    lexicon.write_bytes("# word, side\r\n\r\n很\tright\r\n過\tleft".encode(encoding))
    text = "edge(D, H) :- hasword(D, W), leans(W, Side), adjacent(D, H), direction(D, H, Side)."
    train_text(text).save(tmp_path / "m.model")
    lexicon.unlink()
    (tree,) = pp.load(tmp_path / "m.model").parse([["很", "甜", "过"]])
    assert [(token.head, token.confidence) for token in tree.tokens] == [(2, 1), (0, 0), (2, 1)]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.tsv", "很\tx\n好\n", "a.tsv:2: this entry has 1 tab-separated columns, but the first has 2"),
        ("a.tsv", "很\t\tx\n", "a.tsv:1: column 2 is empty"),
        ("a.csv", "很,x\n好,y\n", "a.csv: the columns of a lexicon are separated by tabs"),
        ("haspos.tsv", "很\tx\n", "haspos/2 is a built-in predicate"),
    ],
)
def test_a_faulty_lexicon_is_named(train_text, tag_rules, tmp_path, name, content, message):
    (tmp_path / name).write_text(content, "utf-8")
    with pytest.raises(InputError, match=message):
        train_text(tag_rules, facts=[tmp_path / name])


@pytest.mark.parametrize(("squash", "published"), [("relu", 66.8), ("tanh", 66.7)])
def test_full_rules_beat_the_papers_dev_score_on_the_real_treebank(shared, squash, published):
    train, dev = (shared / "data" / "weibo" / f"{split}.conll" for split in ("train", "dev"))
    parser = pp.train(resources.RULES / "full.ppr", train, dev, squash=squash)
    assert uas(parser, read_treebank(dev), decoder="greedy") > published


def test_a_recursive_constraint_reaches_further_than_any_walk(train_text, tag_rules):
    rules = (
        "force(D, H) :- later(D, H), not next(H, _).\nlater(A, C) :- next(A, C) ; next(A, B), later(B, C).\n"
    )
    (sentence,) = train_text(tag_rules + rules, epochs=1).parse([["好"] * 40])
    assert list(sentence.heads) == [40] * 39 + [0]
