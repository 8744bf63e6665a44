import json
from pathlib import Path

from proppr_parse.cli.opinions import extract

OPINIONS_MODEL = Path(__file__).parents[1] / "opinions" / "stored" / "format-1.model"


def test_extraction_takes_its_polarities_from_the_gcn(tmp_path, model_file, classifier):
    text = "屏幕很好，不过电池很好"
    posts, output = tmp_path / "posts.txt", tmp_path / "out.jsonl"
    posts.write_text(text, "utf-8")
    extract([str(posts)], str(OPINIONS_MODEL), str(output), sentiment=str(model_file), jobs=1)
    found = json.loads(output.read_text("utf-8"))["opinions"]
    expected = classifier.predict([{"text": text, "aspect": each["aspect"]} for each in found])
    assert found and [each["polarity"] for each in found] == [each.polarity for each in expected]
