"""The parser where it has no say: read-only installs, odd locales, forked pools and its user's threads."""

import multiprocessing
import os
import shutil
import subprocess
import sys
import threading
from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace
from functools import cache
from pathlib import Path

import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.logic.loader import parse_program
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.training_data import STARTER

COMMAND = [sys.executable, "-m", "proppr_parse"]
SMALL_MODEL = Path(__file__).parent / "parser" / "stored" / "format-1.model"
POSTS = [tree.text for tree in read_treebank(STARTER)[:24]]
# A user who can read what root can, as Python may lie in root's home, and write nothing of root's.
AS_NOBODY = [
    *("setpriv", "--reuid=65534", "--regid=65534", "--clear-groups"),
    *("--inh-caps=+dac_read_search", "--ambient-caps=+dac_read_search"),
]
linux_only = pytest.mark.skipif(sys.platform != "linux", reason="needs Linux's users, locales or fork")


def written(trees):
    return "".join(tree.to_conllu() for tree in trees)


def succeeds(command):
    return shutil.which(command[0]) and subprocess.run(command, capture_output=True).returncode == 0


@linux_only
def test_a_read_only_install_and_home_cost_one_notice(tmp_path):
    user = AS_NOBODY if os.geteuid() == 0 else []
    if user and not succeeds([*user, "true"]):
        pytest.skip("root cannot become another user here")
    package = Path(pp.__file__).parent
    shutil.copytree(package, tmp_path / package.name, ignore=shutil.ignore_patterns("__pycache__"))
    inherited = {k: v for k, v in os.environ.items() if not k.startswith(("NUMBA_", "PROPPR_", "XDG_"))}
    # Everything is compiled afresh, which is quicker without optimisation.
    environment = inherited | {"HOME": str(tmp_path), "NUMBA_OPT": "0"}
    paths = [tmp_path, *tmp_path.rglob("*")]
    try:
        for path in paths:
            path.chmod(0o555)
        command = [*user, *COMMAND, "parse", "-m", SMALL_MODEL, "--jobs", "1"]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, input="西瓜很甜", capture_output=True, encoding="utf-8"
        )
    finally:
        for path in paths:
            path.chmod(0o755)
    assert done.returncode == 0, done.stderr
    assert done.stdout == written(small_parser().parse("西瓜很甜"))
    (notice,) = (line for line in done.stderr.splitlines() if "writable" in line or "Compiling" in line)
    assert notice.startswith("No cache folder is writable") and "PROPPR_PARSE_CACHE" in notice


LOCAL_FILES = {
    "规则.ppr": ":- include('部件.ppr').\nedge(D, H) :- 候选(D, H), 证据(D, H).",
    "部件.ppr": """
        候选(D, H) :- samesent(D, H).
        候选(D, H) :- root(D, H).
        证据(D, H) :- {词类(A, B) : haspos(D, A), haspos(H, B); 级(C) : hasword(D, W), 程度(W, C);
                      味(C) : hasword(H, W), 味道(W, C)}.""",
    "规则.yaml": "facts: [味道.cfacts]\nsquash: exp\nepochs: 1",
    "味道.cfacts": "味道\t甜\t好",
    "lexicons/程度.tsv": "很\t高",
    "树库.conllu": written(read_treebank(STARTER)[:8]),
    "微博.txt": "西瓜很甜😂",
}


def outputs_in(folder, name_encoding, locale):
    """What a user gets whose file names and arguments are in this encoding."""
    (folder / "lexicons").mkdir(parents=True)
    for name, text in LOCAL_FILES.items():
        (folder / os.fsdecode(name.encode(name_encoding))).write_text(text, "utf-8")
    environment = os.environ | {"PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"} | locale

    def run(words):
        command = [*COMMAND, *words.encode(name_encoding).split()]
        done = subprocess.run(command, cwd=folder, env=environment, capture_output=True)
        assert done.returncode == 0, done.stderr.decode()
        return done.stdout.decode()

    run("train 规则.ppr --train 树库.conllu -o 模型.model")
    # The trees carry the hash of the model file.
    return run("parse 微博.txt -m 模型.model"), run("explain 西瓜很甜 --token 2 -m 模型.model")


@pytest.fixture(scope="module")
def utf8_outputs(tmp_path_factory):
    return outputs_in(tmp_path_factory.mktemp("utf8"), "utf-8", {"PYTHONUTF8": "1"})


@linux_only
def test_the_c_locale_gives_the_same_model_and_output(tmp_path, utf8_outputs):
    assert outputs_in(tmp_path, "utf-8", {"LC_ALL": "C"}) == utf8_outputs
    assert "😂" in utf8_outputs[0] and "词类" in utf8_outputs[1]


@linux_only
def test_a_gbk_locale_gives_the_same_model_and_output(tmp_path, utf8_outputs):
    if not succeeds(["localedef", "-i", "C", "-f", "GBK", str(tmp_path / "zh_CN.GBK")]):
        pytest.skip("cannot build a GBK locale; Debian's package locales has its sources")
    locale = {"LC_ALL": "zh_CN.GBK", "LOCPATH": str(tmp_path)}
    assert outputs_in(tmp_path / "work", "gbk", locale) == utf8_outputs


@cache
def small_parser():
    return pp.load(SMALL_MODEL)


def parse_on_two_threads(posts):
    return written(small_parser().parse(posts, jobs=2))


@linux_only
@pytest.mark.filterwarnings("ignore:.*fork.*:DeprecationWarning")
def test_a_parser_that_has_worked_works_in_a_forked_pool():
    shares = [POSTS * 30, POSTS[:3], POSTS[3:]]
    expected = list(map(parse_on_two_threads, shares))
    with multiprocessing.get_context("fork").Pool(2) as pool:
        assert pool.map_async(parse_on_two_threads, shares).get(timeout=300) == expected


def test_threads_share_a_parser_whose_rules_are_still_being_compiled():
    model = small_parser().model
    (rules,) = model.sources.values()
    rules += "candidate(D, H) :- next(D, X), candidate(X, H), haschar(X, _), before(D, H)."
    model = replace(model, sources=parse_program(rules).sources)
    shares = [POSTS[first::6] for first in range(6)]
    alone, shared, start = Parser(model), Parser(model), threading.Barrier(len(shares))

    def parse(posts):
        start.wait()
        return written(shared.parse(posts))

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-5)
    try:
        with ThreadPoolExecutor(len(shares)) as pool:
            found = list(pool.map(parse, shares))
    finally:
        sys.setswitchinterval(interval)
    assert found == [written(alone.parse(posts)) for posts in shares]
