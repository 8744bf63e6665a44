import pytest

from proppr_parse import InputError, opinions
from proppr_parse.cli.studio import studio as studio_command


def errors(studio, view="wrong", kind=""):
    found = studio.post("errors", view=view, kind=kind, word="", page=0).json
    return [
        (error["kind"], error["aspect"], error["opinion"])
        for post in found["posts"]
        for error in post["errors"]
    ]


def test_missed_and_wrong_opinions_are_the_dev_errors_and_a_rule_mends_one(opinion_studio, tmp_path):
    studio = opinion_studio
    wrong, missed = ("wrong", "电池", "很差"), ("missed", "售后", "无语")
    first, original = studio.get("status")["run"], studio.files()["opinions.ppr"]["text"]
    assert errors(studio) == [wrong, missed] and errors(studio, kind="missed") == [missed]
    assert {each["name"]: each["score"] for each in first["measures"]} == {"F1": 50, "P": 50, "R": 50}

    file = studio.files()["opinions.ppr"]
    mended = file["text"].replace("proposed(A, O), not", "proposed(A, O), not spantext(A, 电池), not", 1)
    studio.post("save", files=[file | {"text": mended}])
    assert (errors(studio, "fixed"), errors(studio, "broken")) == ([wrong], [])
    (account,) = studio.post("explain", text="电池很差", aspect="电池", opinion="很差").json["accounts"]
    assert account["outcome"] == "refused"
    compared = studio.post("runs/compare", first=first["number"], second=studio.bench.run.number).json
    assert [(each["before"], each["score"]) for each in compared["measures"]][1] == (50, 100)
    assert sum(group["arcs"] for group in compared["changes"]["groups"]) == 2
    (tmp_path / "m.model").write_bytes(studio.client.get("/api/model").data)
    assert opinions.load(tmp_path / "m.model").extract("电池很差") == [[]]
    studio.post("save", files=[studio.files()["opinions.ppr"] | {"text": original}])


def test_the_editor_knows_the_predicates_of_opinion_rules(opinion_studio):
    file = opinion_studio.files()["opinions.ppr"]
    assert opinion_studio.post("check", files=[]).json["faults"] == []
    typo = file | {"text": file["text"].replace("spanlength(A", "spanlenght(A")}
    assert (
        "did you mean spanlength/2" in opinion_studio.post("check", files=[typo]).json["faults"][0]["cause"]
    )
    assert [each["call"] for each in opinion_studio.get("files")["help"] if not each["meaning"]] == []


def test_options_for_the_other_kind_of_rules_are_refused():
    with pytest.raises(InputError, match="these find opinions"):
        studio_command("rules/opinions.ppr", posts="posts.txt")
    with pytest.raises(InputError, match="are for opinion rules"):
        studio_command("rules/fast.ppr", parser="ud")
    with pytest.raises(InputError, match="did you mean diaasq"):
        studio_command("rules/opinions.ppr", ["diaasx"])
