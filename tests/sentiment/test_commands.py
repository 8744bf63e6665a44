import csv
import json
import subprocess
import sys
from xml.etree import ElementTree

import pytest

from proppr_parse.support import extras


def test_the_starter_trains_scores_and_predicts_offline(command, tmp_path):
    model = tmp_path / "starter.sentiment"
    status, output, notices = command("train", "starter", "-o", model, "--epochs", 2, "--set", "width=16")
    assert status == 0 and f"Saved {model}" in output
    assert "model-labelled" in notices and "--vectors" in notices and "epoch 2/2" in notices
    scores = json.loads(command("eval", "starter", "-m", model, "--json")[1])
    assert f"dev accuracy {scores['accuracy']:.2f}, macro-F1 {scores['macro_f1']:.2f}" in output


def test_options_reach_the_model(command, tmp_path, reviews_file):
    from proppr_parse import sentiment

    options = "--arch sparse --lambda 0.5 --graph soft --epochs 1 --seed 7 --set mark-aspect=no"
    status, output, _ = command("train", reviews_file, "-o", tmp_path / "m", "--json", *options.split())
    assert status == 0 and json.loads(output)["dev_items"] == 24
    s = sentiment.load(tmp_path / "m").settings
    assert (s.arch, s.latent_share, s.graph, s.seed) == ("sparse", 0.5, "soft", 7)
    assert not s.mark_aspect


def test_labels_of_0_and_1_get_a_warning(command, tmp_path):
    (tmp_path / "a.csv").write_text("text,aspect,label\n汤好,汤,1\n汤差,汤,0\n面差,面,0\n", "utf-8")
    _, _, notices = command("train", tmp_path / "a.csv", "-o", tmp_path / "m", "--epochs", 1)
    assert "(0 negative, " in notices and "The label 0 means neutral" in notices


def test_the_model_never_replaces_its_data(command, reviews_file):
    status, _, notices = command("train", reviews_file, "-o", reviews_file)
    assert status == 2 and "would replace" in notices


def test_predict_adds_to_each_line_and_loses_nothing(command, tmp_path, model_file):
    lines = [
        '{"id": 49999999999999999999, "x": 1.10, "text": "屏幕很好，但是电池很差", "aspect": "电池"}',
        '{"text": "屏幕很好，但是屏幕很差", "aspect": "屏", "start": 0, "end": 1, "polarity": "unsure", '
        '"x": [{"polarity": 1e400}], "y": "\\"polarity\\": {"}',
    ]
    (tmp_path / "in.jsonl").write_text("\n\n".join(lines), "utf-8")
    status, output, notices = command("predict", tmp_path / "in.jsonl", "-m", model_file)
    assert status == 0 and output.startswith(lines[0][:-1] + ', "polarity": "negative", "probabilities": {')
    second = json.loads(output.splitlines()[1])
    assert output.splitlines()[1].startswith(lines[1][:-1].replace('"polarity"', '"input_polarity"', 1))
    assert second["polarity"] == max(second["probabilities"], key=second["probabilities"].get)
    assert "inside a token, which was split: 1" in notices


def test_predict_reads_what_train_reads_and_writes_by_extension(command, tmp_path, model_file):
    (tmp_path / "a.csv").write_text("正文,aspect,polarity\n=屏幕很好，但是电池很差,电池,?\n", "gbk")
    (tmp_path / "b.txt").write_text("屏幕很好，但是$T$很差\n电池\n1\n", "utf-8")
    output = tmp_path / "out.csv"
    assert command("predict", tmp_path / "a.csv", tmp_path / "b.txt", "-m", model_file, "-o", output)[0] == 0
    first, second = csv.DictReader(output.read_text("utf-8-sig").splitlines())
    assert (first["正文"], first["input_polarity"]) == ("'=屏幕很好，但是电池很差", "?")
    assert (second["text"], second["polarity"]) == ("屏幕很好，但是电池很差", "negative")
    assert float(second["probability_negative"]) > float(second["probability_positive"])
    (tmp_path / "c.jsonl").write_text('{"text": "屏幕很好"}', "utf-8")
    assert "no field 'aspect', only 'text':" in command("predict", tmp_path / "c.jsonl", "-m", model_file)[2]


def test_a_bad_item_stops_predict_or_is_set_aside(command, tmp_path, model_file):
    good = '{"text": "屏幕很好", "aspect": "屏幕"}'
    lines = [good, '{"text": "汤汤", "aspect": "汤"}', '{"text": "好 好", "start": 1, "end": 2}', "{", good]
    (tmp_path / "in.jsonl").write_text("\n".join(lines), "utf-8")
    status, _, notices = command("predict", tmp_path / "in.jsonl", "-m", model_file)
    assert status == 2 and "in.jsonl:2: the aspect '汤' occurs 2 times" in notices
    status, output, _ = command(
        "predict", tmp_path / "in.jsonl", "-m", model_file, "--rejects", tmp_path / "bad"
    )
    rejects = [json.loads(line) for line in (tmp_path / "bad").read_text("utf-8").splitlines()]
    assert (status, len(output.splitlines()), [each["line"] for each in rejects]) == (0, 2, [2, 3, 4])


def test_predict_gives_the_same_bytes_on_one_job_two_jobs_and_a_cluster(
    command, tmp_path, model_file, reviews_file
):
    from distributed import LocalCluster

    (tmp_path / "in.jsonl").write_bytes(reviews_file.read_bytes() * 4)
    arguments = ["predict", tmp_path / "in.jsonl", "-m", model_file]
    status, expected, _ = command(*arguments, "--jobs", 1)
    assert (status, expected.count("\n")) == (0, 960)
    assert command(*arguments, "--jobs", 2)[1] == expected
    with LocalCluster(n_workers=1, threads_per_worker=2, host="127.0.0.1", dashboard_address=None) as cluster:
        assert command(*arguments, "--cluster", cluster.scheduler_address, "-o", f"{tmp_path}/out/")[0] == 0
    assert "".join(shard.read_text("utf-8") for shard in sorted(tmp_path.glob("out/part*"))) == expected


def test_a_picture_has_three_panels_and_keeps_text_as_text(command, tmp_path, model_file):
    arguments = ["draw", "屏幕$\\x$ <b>很好", "--aspect", "屏幕$\\x$", "-m", model_file, "-o"]
    assert command(*arguments, tmp_path / "a.svg")[0] == command(*arguments, tmp_path / "a.png")[0] == 0
    texts = [element.text for element in ElementTree.parse(tmp_path / "a.svg").iterfind(".//{*}text")]
    assert {"Tree", "Latent graph", "Attention", "屏幕", "<"} <= set(texts)
    assert any(text.startswith("屏幕$\\x$: ") for text in texts)
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    status, _, notices = command(*arguments, tmp_path / "a.doc")
    assert status == 2 and ".png, .svg or .pdf" in notices


@pytest.mark.parametrize(
    "arguments",
    ["train starter -o m", "eval starter -m m", "predict -m m", "draw a --aspect a -m m -o a.png"],
)
def test_without_the_extra_commands_say_how_to_install_it(command, monkeypatch, arguments):
    monkeypatch.setattr(extras, "find_spec", lambda name: None)
    status, _, notices = command(*arguments.split())
    assert status == 2 and "pip install '.[sentiment]'" in notices


def test_the_command_line_and_the_job_load_no_heavy_library():
    code = "import sys, proppr_parse.cli.main, proppr_parse.sentiment.job; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"torch", "numba", "matplotlib"}.isdisjoint(loaded.split()) and "typer" in loaded.split()


def test_predict_scores_each_occurrence_of_listed_aspects(command, model_file, tmp_path):
    (tmp_path / "posts.txt").write_text(
        "屏幕很差，但是电池很好\n今天下雨\n显示屏很好，但是屏幕很差\n", "utf-8"
    )
    (tmp_path / "aspects.txt").write_text("屏幕 显示屏\n", "utf-8")
    listed = "--aspects", tmp_path / "aspects.txt", "--aspect", "电池"
    status, output, notices = command("predict", tmp_path / "posts.txt", "-m", model_file, *listed)
    rows = [json.loads(line) for line in output.splitlines()]
    assert status == 0 and "none of the aspects, and so no row: 1 of 3" in notices
    assert [(row["aspect"], row["aspect_group"], row["start"], row["polarity"]) for row in rows] == [
        ("屏幕", "屏幕", 0, "negative"),
        ("电池", "电池", 7, "positive"),
        ("显示屏", "屏幕", 0, "positive"),
        ("屏幕", "屏幕", 8, "negative"),
    ]
