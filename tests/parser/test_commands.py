"""`train`, `parse`, `init` and `lexicon`, as whole processes in a folder of their own."""

import json
import os
import random
import shlex
import signal
import subprocess
import sys
from functools import partial

import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.parser.training_data import STARTER

COMMAND = [sys.executable, "-m", "proppr_parse"]
TREE = "1\t很\t_\tAD\tAD\t_\t{}\t_\t_\t_\n2\t甜\t_\tVA\tVA\t_\t{}\t_\t_\t_\n"


@pytest.fixture
def run(tmp_path):
    def run(words, status=0, stdin="", **environment):
        done = subprocess.run(
            [*COMMAND, *shlex.split(words)],
            cwd=tmp_path,
            input=stdin,
            capture_output=True,
            encoding="utf-8",
            env=os.environ | environment,
        )
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


def test_the_main_job_runs_on_the_starter_and_says_so(run):
    trained = run("train rules/full.ppr --epochs 2")
    assert "starter" in trained.stderr and "proppr-parse data fetch weibo" in trained.stderr
    assert "edge: epoch 2/2  loss" in trained.stderr and "dev UAS" in trained.stderr
    advice = trained.stdout.splitlines()[-1].strip()
    assert advice == "proppr-parse parse -m full.model FILE"
    run(advice.removeprefix("proppr-parse").replace("FILE", f"{shlex.quote(str(STARTER))} -o out.conllu"))
    scores = json.loads(run(f"eval {shlex.quote(str(STARTER))} out.conllu --json").stdout)
    assert scores["uas"] > 80 and scores["words"] == scores["tags"] == 100


def test_init_copies_rules_that_then_win_and_are_never_overwritten(run, tmp_path, tag_rules):
    run("init")
    assert (tmp_path / "rules" / "lexicons" / "usage.tsv").exists()
    (tmp_path / "rules" / "full.ppr").write_text(tag_rules)
    assert "Kept your rules/full.ppr" in run("init").stderr
    outcome = json.loads(run("train rules/full.ppr --json --squash ReLU --set epochs=1").stdout)
    model = pp.load(tmp_path / outcome["model"]).model
    assert (model.sources, model.settings.squash, outcome["epoch"]) == ({"full.ppr": tag_rules}, "relu", 1)


@pytest.mark.parametrize(
    ("treebank", "message"),
    [
        (TREE.format(2, 1), "bad.conll:4: "),
        (TREE.format(3, 0), "bad.conll:4: "),
        (TREE.format(2, 0).replace("\t_\t_\t_\n2", "\n2").replace("\tAD\t_\t2", ""), "bad.conll:4: "),
    ],
    ids=["cycle", "head out of range", "missing column"],
)
def test_a_malformed_treebank_is_named_and_an_earlier_model_kept(run, tmp_path, treebank, message):
    (tmp_path / "bad.conll").write_text(TREE.format(2, 0) + "\n" + treebank, "utf-8")
    (tmp_path / "fast.model").write_text("earlier")
    assert run("train rules/fast.ppr --train bad.conll", status=2).stderr.startswith(message)
    assert (tmp_path / "fast.model").read_text() == "earlier"


def test_an_interrupted_run_leaves_an_earlier_model(tmp_path):
    (tmp_path / "fast.model").write_text("earlier")
    command = [*COMMAND, "train", "rules/fast.ppr", "--epochs", "2000"]
    # A shell's background job ignores Ctrl-C, and its children would too.
    heed = partial(signal.signal, signal.SIGINT, signal.SIG_DFL)
    options = {"cwd": tmp_path, "stderr": subprocess.PIPE, "encoding": "utf-8", "preexec_fn": heed}
    with subprocess.Popen(command, **options) as process:
        assert any("epoch 1/" in line for line in process.stderr)
        process.send_signal(signal.SIGINT)
        said = process.stderr.read()
    assert process.returncode == 130 and "Traceback" not in said
    assert [(file.name, file.read_text()) for file in tmp_path.iterdir()] == [("fast.model", "earlier")]


@pytest.mark.parametrize(
    ("words", "message"),
    [
        ("train rules/ful.ppr", "did you mean rules/full.ppr"),
        ("train rules/fast.ppr --set rate", "--set takes NAME=VALUE"),
        ("train rules/fast.ppr --prover guess", "prover must be one of auto, exact, push"),
        ("train rules/fast.ppr -o nowhere/m.model", "nowhere"),
        ("parse --decoder beam", "decoder must be one of tree, greedy"),
        ("parse absent.txt", "absent.txt: no such file"),
        ("parse " + "x" * 300, "cannot read"),
    ],
)
def test_a_wrong_argument_gets_a_message(run, words, message):
    assert message in run(words, status=2).stderr


def test_parse_never_replaces_its_input(run, tmp_path):
    (tmp_path / "posts.txt").write_text("好", "utf-8")
    assert "would replace this input" in run("parse posts.txt -o ./posts.txt", status=2).stderr
    assert (tmp_path / "posts.txt").read_text("utf-8") == "好"


def test_posts_from_standard_input_keep_their_line_numbers_in_any_locale(run):
    output = run("parse", stdin="好\n\n   \n困").stdout
    assert [line for line in output.splitlines() if "sent_id" in line] == ["# sent_id = 1", "# sent_id = 4"]
    assert (
        run("parse", stdin="好\n\n   \n困", LC_ALL="C", PYTHONUTF8="0", PYTHONCOERCECLOCALE="0").stdout
        == output
    )


def test_a_crawlers_export_parses_with_its_ids_and_a_user_dictionary(run, tmp_path):
    (tmp_path / "posts.csv").write_bytes('编号;正文\r\nw7;"屏幕超糊\n退了。好烦"\r\n'.encode("gbk"))
    (tmp_path / "words.txt").write_text("超糊\r\n", "utf-8-sig")
    options = "--text-field 正文 --id-field 编号 --user-dict words.txt"
    run(f"parse posts.csv {options} --top-heads 2 -o out.conllu")
    (tree,) = read_treebank(tmp_path / "out.conllu")
    assert (tree.id, tree.tokens[1].form, len(tree.tokens[1].top_heads)) == ("w7", "超糊", 2)
    rows = run(f"parse posts.csv {options} --format conllx --split").stdout
    assert "#" not in rows and rows.count("\t0\troot\t") > 1


@pytest.mark.parametrize("words", ["--help", "train --help", "check rules/full.ppr"])
def test_help_and_checking_do_not_load_numba(run, words):
    imports = run(words, PYTHONPROFILEIMPORTTIME="1").stderr
    assert "proppr_parse.cli" in imports and "numba" not in imports


def test_a_lexicon_finds_which_words_open_and_close_clauses_and_which_are_alike(run, tmp_path):
    chance = random.Random(0)
    left, right = ([f"{prefix}{a}{b}" for a in "abcdefgh" for b in "abcdefgh"] for prefix in ("l", "r"))
    posts = (f"{chance.choice(left)} and {chance.choice(right)}!" for _ in range(3000))
    (tmp_path / "posts.txt").write_text("\n".join(posts))
    rows = [line.split("\t") for line in run("lexicon posts.txt --clusters 3").stdout.splitlines()[1:]]
    entries = {word: tuple(rest) for word, *rest in rows}
    assert {entries[word][:2] for word in left} <= {("6", "0"), ("6", "1")}
    assert {entries[word][:2] for word in right} <= {("0", "6"), ("1", "6")}
    assert not {entries[word][2] for word in left} & {entries[word][2] for word in right}
    (tmp_path / "few.txt").write_text("a b")
    assert "too few to cluster" in run("lexicon few.txt", status=2).stderr
