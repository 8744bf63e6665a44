import json
import shutil
from itertools import permutations

import pytest

from proppr_parse.studio.opinion_bench import OpinionBench
from proppr_parse.studio.workbench import Workbench
from proppr_parse.support.resources import RULES

MAIN_RULES = """\
% 小规则 <script>window.attacked = true</script>
:- include('parts/tags.ppr').
edge(D, H) :- within(D, H, 3), tags(D, H) {near}.
edge(D, H) :- root(D, H), tags(D, H) {top}.
"""
TAG_RULES = """\
tags(D, H) :- {pair(A, B) : haspos(D, A), haspos(H, B)}.
relation(D, H, L) :- relationname(L), label(D, H, L).
label(D, H, L) :- {label(L, T, Dir) : haspos(D, T), direction(D, H, Dir)}.
"""


@pytest.fixture(scope="session")
def write_rules():
    def write(folder):
        (folder / "parts").mkdir(parents=True, exist_ok=True)
        (folder / "main.ppr").write_bytes(MAIN_RULES.encode())
        (folder / "parts/tags.ppr").write_bytes(TAG_RULES.encode())
        (folder / "main.yaml").write_bytes(b"epochs: 2\nsquash: exp\n")
        return folder

    return write


@pytest.fixture
def rule_folder(tmp_path, write_rules):
    """Has main.ppr, which includes parts/tags.ppr."""
    return write_rules(tmp_path / "work")


class Studio:
    """A studio that has finished a run, with a client that asks it what the page would."""

    def __init__(self, bench):
        server = pytest.importorskip("proppr_parse.studio.server", reason="needs Flask", exc_type=ImportError)
        self.bench = bench
        self.client = server.make_app(self.bench, "key").test_client()
        self.client.environ_base["HTTP_X_STUDIO_KEY"] = "key"
        self.bench.retrain().wait()

    @property
    def own(self):
        return self.bench.own_trees.path

    def get(self, path):
        return self.client.get(f"/api/{path}").json

    def files(self):
        return {file["name"]: file for file in self.get("files")["files"]}

    def post(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        self.bench.training.wait()
        return response

    def append(self, name, text):
        file = self.files()[name]
        return self.post("save", files=[file | {"text": file["text"] + text}])


@pytest.fixture
def start(rule_folder, few_trees):
    """Starts a studio on the rule folder, as often as it is called."""
    return lambda rules=None, trees=few_trees, **options: Studio(
        Workbench(rules or rule_folder / "main.ppr", rule_folder / "mine.conllu", [trees], jobs=1, **options)
    )


@pytest.fixture
def opened(start):
    return start()


@pytest.fixture(scope="session")
def opinion_studio(tmp_path_factory):
    """Its dev posts hold one opinion that is not labelled, and one that training gives no hint of."""
    folder = tmp_path_factory.mktemp("opinions")
    words = {"很好": "positive", "很差": "negative", "一般": "neutral"}

    def post(text, *pairs):
        said = [
            {"aspect": aspect, "opinion": word, "polarity": words.get(word, "negative")}
            for aspect, word in pairs
        ]
        return json.dumps({"text": text, "opinions": said}) + "\n"

    train = [
        post(f"{one}{first}，{other}{second}", (one, first), (other, second))
        for one, other in permutations(["屏幕", "电池", "相机"], 2)
        for first, second in permutations(words, 2)
    ]
    dev = [post("屏幕很好", ("屏幕", "很好")), post("电池很差"), post("😀售后让人无语", ("售后", "无语"))]
    for name, lines in ("train", train), ("dev", dev):
        (folder / f"{name}.jsonl").write_text("".join(lines))
    rules = shutil.copy(RULES / "opinions.ppr", folder)
    return Studio(
        OpinionBench(rules, [folder / "train.jsonl"], folder / "dev.jsonl", parser="weibo", encoder="none")
    )
