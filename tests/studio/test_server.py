import socket
import sys

import pytest

from proppr_parse import InputError, load
from proppr_parse.cli.studio import studio
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio import documents
from proppr_parse.studio.documents import ChangedMeanwhile, open_document
from proppr_parse.studio.workbench import Workbench
from proppr_parse.support import resources

server = pytest.importorskip("proppr_parse.studio.server", reason="needs Flask", exc_type=ImportError)

POST = {"text": "西瓜 ， 很 甜 ！", "split": True, "run": 1}
TREE = [{"token": 1, "head": 3}, {"token": 3, "head": 4}, {"token": 4, "head": 0}]


class Studio:
    def __init__(self, rules, folder, trees):
        self.own = folder / "mine.conllu"
        self.bench = Workbench(rules, self.own, [trees], jobs=1)
        self.client = server.make_app(self.bench, "key").test_client()
        self.client.environ_base["HTTP_X_STUDIO_KEY"] = "key"
        self.bench.retrain().wait()

    def files(self):
        return {file["name"]: file for file in self.client.get("/api/files").json["files"]}

    def post(self, path, **body):
        response = self.client.post(f"/api/{path}", json=body)
        self.bench.training.wait()
        return response

    def append(self, name, text):
        file = self.files()[name]
        return self.post("save", files=[file | {"text": file["text"] + text}])


@pytest.fixture
def opened(rule_folder, few_trees):
    return Studio(rule_folder / "main.ppr", rule_folder, few_trees)


@pytest.mark.parametrize(
    "headers",
    [
        {"Host": "other.example"},
        {"Host": "localhost.other.example"},
        {"Origin": "http://other.example"},
        {"Origin": "http://localhost:1"},
        {"Origin": "null"},
    ],
)
def test_other_hosts_and_origins_are_refused(opened, headers):
    edit = opened.files()["main.ppr"] | {"text": ""}
    assert opened.client.get("/", headers=headers).status_code == 403
    assert opened.client.post("/api/save", json={"files": [edit]}, headers=headers).status_code == 403
    assert opened.files()["main.ppr"]["text"]


def test_the_key_is_needed_for_anything_of_the_users(opened):
    opened.client.environ_base["HTTP_X_STUDIO_KEY"] = "guess"
    assert opened.client.get("/api/files").status_code == 403
    with opened.client.get("/") as page:
        assert "default-src 'self'" in page.headers["Content-Security-Policy"]


def test_it_listens_on_loopback_and_names_a_port_that_is_taken(opened):
    with server.Server(opened.bench) as running:
        assert running._server.socket.getsockname() == ("127.0.0.1", running.port)
    with socket.create_server(("127.0.0.1", 0)) as taken, pytest.raises(InputError, match="another --port"):
        server.Server(opened.bench, taken.getsockname()[1])


def test_only_the_programs_own_files_are_written(opened, rule_folder):
    outside = rule_folder.parent / "notes.txt"
    outside.write_text("% mine\n")
    for name in ("../notes.txt", str(outside), "new.ppr"):
        edit = {"name": name, "text": "x.", "version": documents.version_of(rule_folder / name)}
        assert "not one of the rule files" in opened.post("save", files=[edit]).json["error"]
    assert opened.append("main.ppr", ":- include('../notes.txt').\n").status_code == 200
    assert opened.append("../notes.txt", "x.").status_code == 400
    assert outside.read_text() == "% mine\n"
    assert sorted(path.name for path in rule_folder.rglob("*")) == ["main.ppr", "parts", "tags.ppr"]


def test_shipped_files_are_read_only(opened, rule_folder, few_trees, monkeypatch):
    shipped = rule_folder.parent / "shipped"
    rule_folder.rename(shipped)
    rule_folder.mkdir()
    monkeypatch.setattr(resources, "RULES", shipped)
    monkeypatch.chdir(rule_folder)
    by_name = Studio("rules/main.ppr", rule_folder, few_trees)
    assert "proppr-parse init" in by_name.append("main.ppr", "x.").json["error"]

    (rule_folder / "main.ppr").write_bytes((shipped / "main.ppr").read_bytes())
    assert "proppr-parse init" in opened.append("parts/tags.ppr", "x.").json["error"]

    monkeypatch.setattr(documents, "_PACKAGE", shipped.resolve())
    by_path = Studio(shipped / "main.ppr", rule_folder, few_trees)
    assert "proppr-parse init" in by_path.append("main.ppr", "x.").json["error"]


def test_a_change_made_meanwhile_stops_the_whole_save(opened, rule_folder):
    edits = [file | {"text": "% edited\n"} for file in opened.files().values()]
    (rule_folder / "parts/tags.ppr").write_text("% theirs\n")
    assert opened.post("save", files=edits).status_code == 409
    assert (rule_folder / "parts/tags.ppr").read_text() == "% theirs\n"
    assert "edge" in opened.files()["main.ppr"]["text"]


def test_a_change_after_the_first_check_is_kept_too(tmp_path):
    document = open_document(tmp_path / "a.ppr")
    document.path.write_text("theirs")
    with pytest.raises(ChangedMeanwhile):
        document.save("mine")
    assert [path.read_text() for path in tmp_path.iterdir()] == ["theirs"]


@pytest.mark.parametrize("newline", ["\n", "\r\n"])
@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "gbk", "utf-16"])
def test_saving_keeps_the_encoding_and_line_endings(tmp_path, encoding, newline):
    path = tmp_path / "a.ppr"
    path.write_bytes(f"% 今天很冷{newline}".encode(encoding))
    document = open_document(path)
    assert document.save(document.text + "% 的\n") == []
    assert path.read_bytes() == f"% 今天很冷{newline}% 的{newline}".encode(encoding)


def test_what_cannot_be_kept_is_said(tmp_path):
    path = tmp_path / "a.ppr"
    path.write_bytes(b"a.\r\nb.\r\nc.\n")
    with pytest.raises(InputError, match=r"a\.ppr:2: cannot write: big5 has no"):
        open_document(path, "big5").save("a.\n% 😀")
    assert "mixed line endings" in open_document(path).save("a.\n")[0]


def test_a_broken_rule_is_placed_and_the_last_run_stays(opened):
    opened.append("parts/tags.ppr", "tags(D, H) :- adjacnet(D, H).\n")
    status = opened.client.get("/api/status").json
    assert (status["state"], status["run"]["number"]) == ("failed", 1)
    assert [(fault["file"], fault["line"]) for fault in status["faults"]] == [("parts/tags.ppr", 2)]
    assert opened.post("check", files=[]).json["faults"] == status["faults"]


def test_fixed_and_broken_arcs_account_for_the_change_in_uas(opened, tmp_path):
    opened.append("parts/tags.ppr", "tags(D, H) :- {zone(Z, A) : zone(D, H, Z), haspos(D, A)}.\n")
    counts = opened.post("errors", view="fixed", tags="", word="", page=0).json["counts"]
    before, after = opened.client.get("/api/status").json["run"]["scores"]
    tokens = sum(len(tree.tokens) for tree in opened.bench.run.gold)
    assert counts["fixed"] > 0
    assert after - before == pytest.approx(100 * (counts["fixed"] - counts["broken"]) / tokens)
    assert after == pytest.approx(100 - 100 * counts["wrong"] / tokens)
    (tmp_path / "m.model").write_bytes(opened.client.get("/api/model").data)
    assert "zone(Z, A)" in load(tmp_path / "m.model").model.sources["parts/tags.ppr"]


def test_a_saved_tree_has_just_its_words_and_replaces_its_earlier_form(opened):
    theirs = "# 别的编辑器\r\n1\t好\t_\tADJ\tVA\t_\t0\troot\t_\t_\r\n".encode("gbk")
    opened.own.write_bytes(theirs)
    for heads in (TREE, [{"token": 1, "head": 4}, *TREE[1:]]):
        assert opened.post("keep", **POST, heads=heads).status_code == 200
    assert opened.own.read_bytes().startswith(theirs + b"\r\n#")
    _, tree = read_treebank(opened.own)
    assert [(token.form, token.head) for token in tree.tokens] == [("西瓜", 3), ("很", 3), ("甜", 0)]


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ({"heads": [*TREE, {"token": 1, "head": 0}]}, "one root"),
        ({"heads": [*TREE, {"token": 3, "head": 1}]}, "in a circle: 1:西瓜, 3:很"),
        ({"heads": [{"token": 1, "head": 2}]}, "must be words"),
        ({"heads": [7]}, "needs token"),
        ({"heads": [], "text": "！"}, "no words"),
        ({"heads": [], "dev": 0}, "in the dev set"),
        ({"heads": TREE, "run": 0}, "a new run"),
    ],
)
def test_what_should_not_be_learned_is_not_saved(opened, change, message):
    assert message in opened.post("keep", **POST | change).json["error"]
    assert not opened.own.exists()


def test_bad_files_are_refused_at_the_start(rule_folder, few_trees):
    with pytest.raises(InputError, match="no such file"):
        Workbench(rule_folder / "absent.ppr", rule_folder / "mine.conllu", [few_trees])
    with pytest.raises(InputError, match="do not give this file to --train"):
        Workbench(rule_folder / "main.ppr", few_trees, [few_trees])
    with pytest.raises(InputError, match="shipped"):
        Workbench(rule_folder / "main.ppr", resources.TREEBANK / "starter.conllu", [few_trees])


def test_without_flask_the_command_names_the_extra(monkeypatch):
    monkeypatch.setitem(sys.modules, "flask", None)
    with pytest.raises(InputError, match=r"\[studio\]"):
        studio("main.ppr")
