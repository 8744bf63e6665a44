import json
import re
import subprocess
import sys

import pytest

from proppr_parse import opinions
from proppr_parse.opinions.model_file import SHIPPED
from proppr_parse.support import resources


def test_it_finds_aspects_opinions_and_products(shipped):
    (found,) = shipped.extract(["红米的电池很耐用，就是屏幕不太清楚"])
    assert [(each.aspect, each.opinion, each.polarity) for each in found] == [
        ("电池", "很耐用", "positive"),
        ("屏幕", "不太清楚", "negative"),
    ]
    assert found[0].product == "红米"


def test_facts_yield_no_opinion(shipped):
    sentences = (resources.RULES.parent / "tools/opinions/factual.txt").read_text("utf-8").splitlines()
    assert len(sentences) == 100 and shipped.extract(sentences).count([]) >= 90


def test_it_is_small_current_and_names_its_sources(shipped):
    model = shipped.model
    assert SHIPPED.stat().st_size <= 8_000_000 and model.parser == "ud"
    assert model.sources == {"opinions.ppr": (resources.RULES / "opinions.ppr").read_text("utf-8")}
    assert all("Terms: " in model.about["data"][name] for name in ("diaasq", "dimabsa", "ntusd", "raw posts"))
    words = {part for weights in model.weights.values() for name in weights for part in name[1:]}
    assert max(map(len, words)) <= 20 and not re.search(r"@\w|http", " ".join(words))


def test_it_runs_without_pytorch():
    program = "import sys; sys.modules['torch'] = None; from proppr_parse.cli.main import main; main()"
    call = [sys.executable, "-c", program, "opinions", "extract", "--jobs", "1"]
    done = subprocess.run(call, input="房间很干净\n".encode(), capture_output=True, check=True)
    assert json.loads(done.stdout)["opinions"][0]["aspect"] == "房间"


def test_training_with_no_data_set_uses_the_starter_and_the_shipped_network():
    assert opinions.train(epochs=3).extract("这家店的烤鸭特别好吃")[0][0].opinion == "特别好吃"


@pytest.mark.parametrize(("name", "least"), [("diaasq", 36), ("dimabsa", 53)])
def test_its_scores(shared, shipped, name, least):
    assert shipped.evaluate(shared / f"data/opinions/{name}/test.jsonl").f1 >= least
