"""`proppr-parse engine` and `proppr-parse check`, as whole processes."""

import json
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLES = Path(__file__).parents[2] / "examples"
OWNERS = "examples/owners/owner.ppr --facts examples/owners/code.graph"
TRAIN, TEST = "examples/owners/train.examples", "examples/owners/test.examples"


@pytest.fixture
def run(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path / "examples")

    def run(words, status=0, stdin="", python=()):
        command = [sys.executable, *python, "-m", "proppr_parse", *shlex.split(words)]
        done = subprocess.run(command, cwd=tmp_path, input=stdin, capture_output=True, encoding="utf-8")
        assert done.returncode == status, done.stderr
        assert "Traceback" not in done.stderr
        return done

    return run


@pytest.mark.parametrize(
    "section", (EXAMPLES / "README.md").read_text().split("\n## ")[1:], ids=lambda text: text[:12]
)
def test_a_worked_example_prints_what_its_page_shows(run, section):
    (commands,) = re.findall(r"```sh\n(.*?)```", section, re.DOTALL)
    outputs = [run(line.removeprefix("proppr-parse")).stdout for line in commands.splitlines()]
    shown = dict(line.split() for line in outputs[-1].splitlines())
    assert f"is then {shown['Top-1']} on the {shown['Queries']} test queries" in section


def test_ground_learn_answer_and_eval_fit_together(run, tmp_path):
    run(f"engine ground {OWNERS} --examples {TRAIN} -o g")
    run("engine learn --grounded g -o w --squash ReLU --optimizer adagrad --l1 1e-6 --memory 0.01")
    assert (tmp_path / "w").read_text().startswith("#! squashingFunction=ReLU\n")
    run(f"engine answer {OWNERS} --queries {TEST} --params w -o s")
    metrics = json.loads(run(f"engine eval --examples {TEST} --solutions s --json").stdout)
    assert metrics == {"mrr": 100, "map": 100, "auc": 100, "top1": 100, "queries": 9, "unanswered": 0}


def test_a_failed_query_fails_the_command_after_the_rest_is_written(run, tmp_path):
    done = run(f"engine answer {OWNERS} --queries - -o s --squash exp", 2, "ownr(cart,T)\nowner(shop,T)\n")
    assert "<stdin>:1: the query failed: unknown predicate ownr/2; did you mean owner/2?" in done.stderr
    assert "--squash exp has no effect without --params" in done.stderr
    assert (tmp_path / "s").read_text().splitlines() == [
        "# proved 1\townr(cart,X1).\t0 msec",
        "# proved 2\towner(shop,X1).\t0 msec",
        "1\t1.0\towner(shop,sales).",
    ]


def test_a_cut_query_is_only_a_notice(run):
    done = run(f"engine answer {OWNERS} --queries - --max-edges 20 --unnormalized", stdin="owner(cart,T)")
    assert re.search(r"<stdin>:1: .*owner\.ppr:\d+:.*max_edges", done.stderr)
    assert done.stdout.startswith("# proved 1\t")


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (
            f"answer {OWNERS} --queries {TEST} --params w --squash tanh -o kept",
            "w:1: these weights are for exp",
        ),
        (f"answer {OWNERS} --queries bad -o kept", "bad:2: cannot read"),
        (f"answer {OWNERS} --queries kept -o kept", "one of the input files"),
        (f"answer {OWNERS} --queries {TEST} --squash cubic -o kept", "unknown edge function"),
        (f"learn {OWNERS} --examples {TRAIN} --alpha 2 -o kept", "alpha must be"),
        (f"learn {OWNERS} --grounded g -o kept", "either PROGRAM"),
        (f"ground {OWNERS} --examples {TRAIN} -o -", "need a file name"),
        (f"eval --examples {TEST}", "either PROGRAM"),
    ],
)
def test_bad_input_is_explained_and_loses_nothing(run, tmp_path, words, cause):
    for name, text in {
        "w": "#! squashingFunction=exponential\nf\t1\n",
        "bad": "owner(a,T)\nowner(\n",
        "kept": "old",
    }.items():
        (tmp_path / name).write_text(text)
    assert cause in run(f"engine {words}", 2).stderr
    assert (tmp_path / "kept").read_text() == "old"


def test_check_ends_with_a_tally(run):
    tally = "no faults in 3 clauses, 1 predicate, 3 feature templates, 53 facts, 9 queries\n"
    assert run(f"check {OWNERS} --queries {TEST}").stdout.endswith(tally)


def test_check_without_facts_lists_the_faults_and_loads_no_numba(run):
    notices = run(f"check examples/owners/owner.ppr --queries {TEST}", 2, python=["-X", "importtime"]).stderr
    assert "numba" not in notices
    assert "owner.ppr:4:15: unknown predicate partOf/2" in notices
    assert "--facts" in notices
    assert "owner.ppr: 3 faults" in notices


def test_check_knows_a_parsers_predicates(run, tmp_path):
    (tmp_path / "mine.ppr").write_text("edge(D,H) :- adjacnet(D,H).\n")
    assert "did you mean adjacent/2" in run("check mine.ppr", 2).stderr
