import socket
import sys

import pytest

from proppr_parse import InputError, load
from proppr_parse.cli.studio import studio
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.studio import documents
from proppr_parse.studio.documents import ChangedMeanwhile, open_document
from proppr_parse.studio.rule_changes import line_now
from proppr_parse.studio.workbench import Workbench
from proppr_parse.support import resources
from proppr_parse.trees.scoring import score

server = pytest.importorskip("proppr_parse.studio.server", reason="needs Flask", exc_type=ImportError)

POST = {"text": "西瓜 ， 很 甜 ！", "split": True, "run": 1}
TREE = [{"token": 1, "head": 3}, {"token": 3, "head": 4}, {"token": 4, "head": 0}]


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
    written = {path.name for path in rule_folder.rglob("*") if path.parent != opened.bench.folder}
    assert written == {"main.ppr", "main.studio", "main.yaml", "parts", "tags.ppr"}


def test_shipped_files_are_read_only(opened, rule_folder, start, monkeypatch):
    shipped = rule_folder.parent / "shipped"
    rule_folder.rename(shipped)
    rule_folder.mkdir()
    monkeypatch.setattr(resources, "RULES", shipped)
    monkeypatch.chdir(rule_folder)
    by_name = start("rules/main.ppr")
    assert "proppr-parse init" in by_name.append("main.ppr", "x.").json["error"]

    (rule_folder / "main.ppr").write_bytes((shipped / "main.ppr").read_bytes())
    assert "proppr-parse init" in opened.append("parts/tags.ppr", "x.").json["error"]

    monkeypatch.setattr(documents, "_PACKAGE", shipped.resolve())
    by_path = start(shipped / "main.ppr")
    assert by_name.bench.folder == by_path.bench.folder == rule_folder / "main.studio"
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
    assert [(fault["file"], fault["line"]) for fault in status["faults"]] == [("parts/tags.ppr", 4)]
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


def test_a_training_fault_follows_its_line_until_the_next_training(opened):
    opened.append("parts/tags.ppr", "tags(D, H) :- neq(D, H) {token(D)}.\n")
    file = opened.files()["parts/tags.ppr"]
    (fault,) = opened.post("check", files=[file | {"text": "% 一\n% 二\n" + file["text"]}]).json["faults"]
    assert (fault["line"], fault["isFromTraining"]) == (6, True) and "is a token" in fault["cause"]
    opened.post("save", files=[file | {"text": file["text"].replace("token(D)", "any")}])
    assert opened.post("check", files=[]).json["faults"] == []


@pytest.mark.parametrize(
    ("new", "line"),
    [
        ("x\ny\na(1).\nb(2).\nc(3).\n", 4),
        ("a(1).\nz\nb(22).\nc(3).", 3),
        ("c(3).\nb(2).\na(1).", 2),
        ("a(1).\nc(3).", None),
    ],
)
def test_a_line_is_found_again_after_edits(new, line):
    assert line_now("a(1).\nb(2).\nc(3).\n", new, 2) == line


def test_every_built_in_predicate_has_a_line_of_help(opened):
    assert [each["call"] for each in opened.get("files")["help"] if not each["meaning"]] == []


def test_labels_are_scored_filtered_and_explained(start, few_labelled_trees):
    studio = start(trees=few_labelled_trees)
    run, filters = studio.bench.run, {"view": "wrong", "tags": "", "word": "", "page": 0, "withLabels": True}
    wanted = score(run.gold, run.predicted)
    scores = {each["name"]: each["score"] for each in studio.get("status")["run"]["measures"]}
    assert scores == pytest.approx({"UAS": wanted.uas, "LAS": wanted.las})
    wrong = studio.post("errors", **filters).json["counts"]["wrong"]
    assert 100 - 100 * wrong / wanted.tokens == pytest.approx(wanted.las)
    entry = studio.post("errors", **filters, label="conj").json["sentences"][0]
    assert {entry["goldLabels"][token - 1] for token in entry["tokens"]} == {"conj"}
    why = studio.post("explain", dev=entry["index"], token=entry["tokens"][0], label="conj").json["html"]
    assert 'data-label="conj"' in why


@pytest.mark.parametrize("parsed", [False, True])
def test_a_query_runs_over_the_gold_dev_trees_or_their_parses(start, few_labelled_trees, parsed):
    studio = start(trees=few_labelled_trees)
    trees = studio.bench.run.predicted if parsed else studio.bench.run.gold
    subjects = [[token.form for token in tree.tokens if token.deprel == "nsubj"] for tree in trees]
    found = studio.post("query", goals="dep(S, _, nsubj)", parsed=parsed, page=0).json
    assert (found["matches"], found["trees"]) == (sum(map(len, subjects)), sum(map(bool, subjects)))
    listed = [[match["values"][0][1] for match in entry["matches"]] for entry in found["sentences"]]
    assert sorted(listed) == sorted(filter(None, subjects))
    assert "nsbj" in studio.post("query", goals="dep(S, _, nsbj)", page=0).json["notices"][0]


def test_a_rule_about_a_token_that_is_set_aside_gets_a_warning(opened):
    file = opened.files()["main.ppr"]
    edit = file | {"text": file["text"] + "forbid(D, H) :- between(D, H, T), haskind(T, repost).\n"}
    assert "[hidden-token]" in opened.post("check", files=[edit]).json["faults"][0]["cause"]
