import json
import logging
import re

import pytest
from typer.testing import CliRunner

import proppr_parse as pp
from proppr_parse.cli.main import app
from proppr_parse.corpus.inputs import read_records
from proppr_parse.support.errors import InputError
from proppr_parse.trees.sentence import Sentence, Token

TREES = """# sent_id = 4000000000000000001
# meta::user = 小王
1	我	_	PRON	PN	_	2	nsubj	_	SpaceAfter=No
2	喜歡	_	VERB	VV	_	0	root	_	SpaceAfter=No
3	=咖啡	_	NOUN	NN	_	2	obj	_	SpaceAfter=No
4	。	_	PUNCT	PU	_	2	punct	_	_

# sent_id = b
1	茶	_	NOUN	NN	_	3	nsubj:pass	_	SpaceAfter=No
2	被	_	AUX	SB	_	3	aux:pass	_	SpaceAfter=No
3	喝	_	VERB	VV	_	0	root	_	_

"""
SUBJECTS = "dep(S, V, nsubj), upos(V, 'VERB')"


@pytest.fixture(autouse=True)
def folder(tmp_path, monkeypatch, caplog):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(logging.getLogger("proppr_parse"), "propagate", True)
    (tmp_path / "t.conllu").write_text(TREES, "utf-8")
    return tmp_path


def query(*arguments, jobs=1, stdin=None):
    command = ["query", *arguments, "-m", "weibo", "--jobs", str(jobs)]
    return CliRunner().invoke(app, command, input=stdin, catch_exceptions=False).stdout


def rows(*arguments, **options):
    return list(map(json.loads, query(*arguments, "--format", "jsonl", **options).splitlines()))


def test_matches_show_in_context():
    assert query("dep(S, V, L), baselabel(S, nsubj)", "t.conllu").splitlines() == [
        "4000000000000000001\t[S 我][V 喜歡]=咖啡。  L=nsubj",
        "b\t[S 茶]被[V 喝]  L=nsubj:pass",
    ]


def test_context_is_cut_and_cannot_command_the_terminal():
    tokens = [Token(form, head=int(n > 0)) for n, form in enumerate(["长" * 30, "\x1b[2J", "尾" * 30])]
    (match,) = pp.search("position(T, 2)", [Sentence(tokens)])
    assert match.in_context() == f"…{'长' * 19} [T \\u001B[2J] {'尾' * 19}…"


def test_a_row_has_the_id_and_the_shown_variables():
    assert rows("dep(O, _V, obj), hasword(_V, 喜欢), phrase(_V, P), position(O, N)", "t.conllu") == [
        {"sent_id": "4000000000000000001", "O": "=咖啡", "P": "我喜歡=咖啡", "N": 3}
    ]
    assert [row["V"] for row in rows("dep(_D, V, _)", "t.conllu")] == ["<root>", "喜歡", "<root>", "喝"]
    assert rows("dep(_, _, 'nsubj:pass')", "--input", "conll", stdin=TREES) == [{"sent_id": "b"}]
    assert rows("phrase(T, P), matches(P, '被.')", "t.conllu") == [{"sent_id": "b", "T": "喝", "P": "茶被喝"}]


@pytest.mark.parametrize("name", ["found.csv", "found.tsv", "found.xlsx", "found.jsonl"])
def test_tables_follow_the_extension(name):
    query("dep(O, _, obj)", "t.conllu", "--context", "--keep", "user", "-o", name)
    (row,) = (record.value for record in read_records(name))
    row["sent_id"] = row["sent_id"].strip()
    assert row == {
        "user": "小王",
        "sent_id": "4000000000000000001",
        "O": "=咖啡",
        "context": "我喜歡[O =咖啡]。",
    }


def test_count_ranks_the_bindings(folder):
    assert (
        rows("upos(_T, U), token(T), T = _T, U != 'PUNCT'", "t.conllu", "t.conllu", "--count")[0]["count"]
        == 2
    )
    (folder / "more.conllu").write_text(TREES.split("\n\n")[1], "utf-8")
    assert (
        query(SUBJECTS, "t.conllu", "more.conllu", "--count")
        == "count  S   V\n    2  茶  喝\n    1  我  喜歡\n"
    )


def test_raw_posts_match_as_their_parsed_shards_do(folder):
    (folder / "posts.txt").write_text("我很喜欢这家店的咖啡！[哈哈]\n\n今天 天气不错\n", "utf-8")
    goals = "dep(T, H, L), haskind(T, K), phrase(T, P), (confidence(T, C) ; not confidence(T, _))"
    CliRunner().invoke(app, ["parse", "posts.txt", "-o", "parsed/", "--shard-size", "1", "--jobs", "1"])
    raw = rows(goals, "posts.txt")
    assert {row["sent_id"] for row in raw} == {"1", "3"}
    assert rows(goals, "parsed/") == raw
    assert [match.row() for match in pp.search(goals, [folder / "posts.txt"], model="weibo")] == raw
    assert [
        match["P"] for match in pp.search("dep(_T, _, root), phrase(_T, P)", ["天气不错"], model="weibo")
    ] == ["天气不错"]


def test_workers_write_the_same_shards(folder):
    (folder / "lexicons").mkdir()
    (folder / "lexicons" / "drink.tsv").write_text("茶\n", "utf-8")
    (folder / "many.conllu").write_text(TREES * 6, "utf-8")
    goals = "object(O, V), hasword(O, _W), drink(_W)"
    query(goals, "many.conllu", "--format", "jsonl", "-o", "found/", "--shard-size", "2", jobs=2)
    shards = [file.read_text("utf-8") for file in sorted((folder / "found").glob("*.jsonl"))]
    assert shards == ['{"sent_id": "b", "O": "茶", "V": "喝"}\n'] * 6


def test_a_bad_tree_is_named_or_set_aside(folder):
    (folder / "t.conllu").write_text(TREES.replace("\t2\tobj", "\t7\tobj"), "utf-8")
    with pytest.raises(InputError, match=r"t\.conllu:5: the head 7 is out of range"):
        query(SUBJECTS, "t.conllu")
    assert rows(SUBJECTS, "t.conllu", "--rejects", "bad.jsonl") == [{"sent_id": "b", "S": "茶", "V": "喝"}]
    assert "喜歡" in json.loads((folder / "bad.jsonl").read_text("utf-8"))["content"]


@pytest.mark.parametrize("count", [[], ["--count"]])
@pytest.mark.parametrize("output", ["t.conllu", "own.ppr"])
def test_the_output_replaces_no_input(folder, output, count):
    (folder / "own.ppr").write_text("own(T) :- token(T).", "utf-8")
    before = (folder / output).read_bytes()
    with pytest.raises(InputError, match="would replace"):
        query("own(T)", "t.conllu", "--rules", "own.ppr", "--format", "text", "-o", output, *count)
    assert (folder / output).read_bytes() == before


def test_own_predicates_break_no_ready_one(folder):
    (folder / "own.ppr").write_text("head(T, mine) :- upos(T, 'PRON').\nobject(T, T) :- token(T).", "utf-8")
    (row,) = rows("svo(S, V, O), head(S, H), object(S, Same)", "t.conllu", "--rules", "own.ppr")
    assert [*row.values()][1:] == ["我", "喜歡", "=咖啡", "mine", "我"]
    assert CliRunner().invoke(app, ["check", "--strict", "own.ppr"]).exit_code == 0


@pytest.mark.parametrize(
    ("goals", "message"),
    [
        ("upos(V, 'VERB'), dpe(S, V, nsubj)", "<goals>:1:18: unknown predicate dpe/3; did you mean dep/3?"),
        ("svo(S, V)", "<goals>:1:1: wrong arity: svo takes 3 arguments, not 2"),
        ("upos(V, VERB)", "<goals>:1:1: VERB is a variable, which matches every tag; write 'VERB' in quotes"),
        ("dep(S，V, nsubj)", "<goals>:1:6: '，' is a full-width mark"),
        ("dep(S, V, nsubj:pass)", "<goals>:1:16: unexpected ':'"),
        ("dep(S, V, nsubj", "<goals>: the goals end too soon"),
        (" ", "the goals are empty"),
        ("token(T). token(U)", "<goals>: give goals joined by commas"),
        ("token(T), N > 2", "<goals>:1:11: no goal finds a value for N"),
        ("head(A, B), A < B", "<goals>:1:13: A is a number here but a token before"),
        ("form(T, W), matches(W, '(')", "<goals>:1:13: '(' is no regular expression"),
    ],
)
def test_faults_in_the_goals(goals, message):
    with pytest.raises(InputError, match=f"^{re.escape(message)}"):
        pp.search(goals, "t.conllu")


@pytest.mark.parametrize(
    ("goals", "notice"),
    [
        ("dep(S, V, nsbj)", "nsbj is no label of Universal Dependencies; did you mean nsubj?"),
        ("upos(V, verb)", "verb is no UPOS of Universal Dependencies; did you mean 'VERB'?"),
        ("dep(S, V, 'nsubj:pas')", "No token has the label nsubj:pas; did you mean 'nsubj:pass'?"),
        ("xpos(V, vv)", "No token has the tag vv; did you mean 'VV'?"),
        ("upos(V, 'ADJ')", "No token has the UPOS ADJ; these trees have: AUX NOUN PRON PUNCT VERB"),
        ("haspos(V, VV)", "VV is a variable, which matches every tag; write 'VV' in quotes"),
        ("comparison(A, B, C), dep(A, _, aux), haspos(A, Tag)", None),
    ],
)
def test_misspelt_labels_and_tags_get_a_notice(caplog, goals, notice):
    query(goals, "t.conllu")
    assert [record.message for record in caplog.records if record.levelname == "WARNING"] == [notice] * bool(
        notice
    )


def test_recursion_is_exact_on_a_long_chain(folder):
    chain = Sentence([Token("字", head=n) for n in range(300)], id="long")
    (folder / "own.ppr").write_text("up(A, C) :- up(A, B), head(B, C).\nup(A, B) :- head(A, B).", "utf-8")
    assert sum(1 for _ in pp.search("up(A, B)", [chain], rules="own.ppr")) == 300 * 301 // 2
