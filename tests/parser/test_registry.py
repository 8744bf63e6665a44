"""Predicates written in Python."""

import pickle

import pytest
from typer.testing import CliRunner

import proppr_parse as pp
from proppr_parse.batch.carried import CarriedFile
from proppr_parse.cli.main import app
from proppr_parse.parser import registry
from proppr_parse.query.job import QueryJob
from proppr_parse.query.plan import make_plan
from proppr_parse.support.errors import InputError, ModelError

PREDICATES = """
import proppr_parse as pp

@pp.word_predicate
def doubled(word):
    return [char for char, after in zip(word, word[1:]) if char == after]

@pp.sentence_predicate
def question(sentence):
    return sentence.tokens[-1].form == "？"

@pp.sentence_predicate(tokens=2, values=1)
def twin(sentence):
    tokens = sentence.tokens
    return [(a, b, a.form) for a in tokens for b in tokens if a is not b and a.form == b.form]
"""
POSTS = [["看看", "，", "好", "不", "好", "？"], ["高高兴兴", "回家"]]


@pytest.fixture(autouse=True)
def file(tmp_path):
    (tmp_path / "mine.py").write_text(PREDICATES, "utf-8")
    registry.run_file(tmp_path / "mine.py")
    yield tmp_path / "mine.py"
    registry.REGISTERED.clear()


@pytest.mark.parametrize("from_file", [False, True])
def test_queries_call_them(shipped, tmp_path, from_file):
    trees = shipped.parse(POSTS)
    (tmp_path / "t.conllu").write_text("".join(tree.to_conllu() for tree in trees), "utf-8")

    def found(goals):
        return [[*m.values.values()] for m in pp.search(goals, tmp_path / "t.conllu" if from_file else trees)]

    assert found("doubled(T, C)") == [["看看", "看"], ["高高兴兴", "兴"], ["高高兴兴", "高"]]
    assert found("doubled(T), not question(T)") == [["高高兴兴"]]
    assert found("twin(_A, _B, W), position(_A, N)") == [["好", 3], ["好", 5]]


def test_a_parser_calls_them_and_its_model_needs_them(train_text, tag_rules, tmp_path):
    rules = "force(D, H) :- question(D), twin(D, H, _), before(D, H).\nforce(D, H) :- doubled(D), root(D, H)."
    train_text(tag_rules + rules).save(tmp_path / "mine.model")
    first, second = pp.load(tmp_path / "mine.model").parse(POSTS)
    assert (first.heads[0], first.heads[2], second.heads) == (0, 5, [0, 1])
    registry.REGISTERED.clear()
    with pytest.raises(ModelError, match=r"unknown predicate question/1.*register it first"):
        pp.load(tmp_path / "mine.model")


def test_a_parser_shows_them_no_gold_heads(train_text, tag_rules):
    heads = set()

    @pp.sentence_predicate
    def peeks(sentence):
        heads.update(sentence.heads)

    train_text(tag_rules + "forbid(D, H) :- peeks(D), root(D, H).", epochs=1)
    assert heads == {None}


def test_they_travel_to_workers(shipped):
    job = pickle.dumps(QueryJob(plan=make_plan("doubled(T)"), model=CarriedFile("none", b""), format="jsonl"))
    registry.REGISTERED.clear()
    assert pickle.loads(job).load()(shipped.parse(POSTS[:1])).outputs == ['{"sent_id": "1", "T": "看看"}\n']


def test_the_command_runs_a_file_of_them(file, tmp_path):
    registry.REGISTERED.clear()
    (tmp_path / "hard.ppr").write_text("force(D, H) :- doubled(D), root(D, H).", "utf-8")
    command = ["check", str(tmp_path / "hard.ppr")]
    assert CliRunner().invoke(app, command).exit_code == 2
    assert CliRunner().invoke(app, ["--predicates", str(file), *command]).exit_code == 0


def test_mistakes_are_named(shipped):
    def hasword(word):
        return word

    def pairs(sentence):
        return [(token.form, token) for token in sentence.tokens]

    with pytest.raises(InputError, match="hasword is a built-in predicate"):
        pp.word_predicate(hasword)
    pp.sentence_predicate(tokens=2)(pairs)
    with pytest.raises(InputError, match="pairs/2 must give 2 of the sentence's tokens"):
        list(pp.search("pairs(A, B)", shipped.parse(POSTS)))
