import json
import shutil
from pathlib import Path

import pytest

from proppr_parse import InputError
from proppr_parse.studio.history import History
from proppr_parse.studio.unsaved_work import UnsavedWork

STORED = Path(__file__).with_name("stored") / "format-1"
BETTER = "tags(D, H) :- {zone(Z, A) : zone(D, H, Z), haspos(D, A)}.\n"


def test_runs_outlast_a_restart_and_a_repeat_keeps_the_comparison(start):
    studio = start()
    studio.append("parts/tags.ppr", BETTER)
    before = studio.get("status")["run"]
    assert (before["number"], before["before"], before["lines"]) == (2, 1, [1, 0])
    assert before["measures"][0]["score"] != before["measures"][0]["before"]
    studio.post("save", files=[])
    for again in (studio, start()):
        assert again.get("status")["run"] == before and again.get("status")["isRepeat"]
        assert [run["number"] for run in again.get("runs")["runs"]] == [1, 2]
        assert again.post("errors", view="fixed", tags="", word="", page=0).json["counts"]["fixed"] > 0


def test_any_two_runs_are_compared(opened, rule_folder):
    opened.append("parts/tags.ppr", BETTER)
    (rule_folder / "main.yaml").write_text("epochs: 1\nsquash: exp\n")
    opened.append("main.ppr", "% 注\n")
    found = opened.post("runs/compare", first=1, second=3).json
    assert found["files"]["parts/tags.ppr"][-1] == "+" + BETTER.strip()
    assert found["settings"] == [["epochs", 2, 1]]
    (uas,), (low, high) = found["measures"], found["changes"]["intervals"]["UAS"]
    assert [uas["before"], uas["score"]] == opened.bench.scores[::2]
    assert low <= uas["score"] - uas["before"] <= high
    page = opened.post("errors", view="fixed", tags="", word="", page=0, against=1).json
    gained, tokens = (
        page["counts"]["fixed"] - page["counts"]["broken"],
        sum(len(tree.tokens) for tree in opened.bench.run.gold),
    )
    assert 100 * gained / tokens == pytest.approx(uas["score"] - uas["before"])
    assert opened.post("runs/compare", first=1, second=9).json["error"] == "there is no run 9"


def test_runs_on_other_dev_trees_are_not_compared(start, few_trees):
    start()
    studio = start(dev=few_trees)
    assert studio.get("status")["run"]["measures"][0]["before"] is None
    found = studio.post("runs/compare", first=1, second=2).json
    assert (found["isSameDev"], found["changes"]) == (False, None)


def test_a_file_that_is_gone_can_be_restored_after_a_restart(start, rule_folder):
    old = {name: file["text"] for name, file in start().files().items()}
    (rule_folder / "parts/tags.ppr").unlink()
    (rule_folder / "main.ppr").write_text("edge(D, H) :- next(D, H).\n")
    studio = start()
    files = studio.post("runs/rules", run=1).json["files"]
    studio.post("save", files=[file | {"text": file["then"]} for file in files])
    assert {name: file["text"] for name, file in studio.files().items()} == old
    assert studio.bench.scores[2] == studio.bench.scores[0] != studio.bench.scores[1]


def test_the_first_format_is_read():
    history = History(STORED)
    assert [(run.number, run.lines_added, list(run.scores)) for run in history.runs] == [
        (1, 0, ["UAS", "LAS"]),
        (2, 1, ["UAS", "LAS"]),
    ]
    details = history.details(2)
    assert details.files["parts/tags.ppr"].endswith(BETTER) and details.settings["epochs"] == 2
    assert [0, "root"] in details.answers[0]
    kept = UnsavedWork(STORED / "unsaved.json").read()
    assert (
        kept["rules:main.ppr"]["text"].endswith("% 还没存")
        and kept["tree:西瓜很甜"]["tokens"][0]["head"] == 3
    )


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ('{"format": 2}\n', "needs a newer"),
        ("", "damaged"),
        ('{"format": 1, "sco', "damaged"),
        ("[]", "damaged"),
    ],
)
def test_a_run_that_cannot_be_read_is_passed_over_and_left_alone(tmp_path, caplog, content, said):
    folder = shutil.copytree(STORED, tmp_path / "runs")
    (folder / "run-000002.jsonl").write_text(content)
    history = History(folder)
    assert said in caplog.text and len(history.runs) == 1
    assert history.add(history.runs[0], History(STORED).details(2)).number == 3
    assert (folder / "run-000002.jsonl").read_text() == content


def test_a_history_that_cannot_be_written_does_not_stop_a_run(start, rule_folder):
    studio = start(history=rule_folder / "main.ppr" / "runs")
    assert "remembered only until" in studio.get("status")["warnings"][-1]
    assert studio.post("runs/rules", run=1).json["files"][0]["then"] == studio.files()["main.ppr"]["text"]


def test_unsaved_work_is_kept_by_name_and_never_written_over_if_unreadable(tmp_path):
    path = tmp_path / "new" / "unsaved.json"
    UnsavedWork(path).update({"a": {"text": "半\ud83d"}, "b": 1})
    UnsavedWork(path).update({"b": None, "c": []})
    assert UnsavedWork(path).read() == {"a": {"text": "半\ud83d"}, "c": []}
    for content, said in (json.dumps({"format": 2}), "newer"), ("{", "damaged"):
        path.write_text(content)
        with pytest.raises(InputError, match=said):
            UnsavedWork(path)
