import re
import runpy
from pathlib import Path

import pytest

from proppr_parse.support.resources import TREEBANK

TOOL = runpy.run_path(str(Path(__file__).parents[1] / "tools" / "tutorial.py"))
PAGE = TOOL["PAGE"].read_text(encoding="utf-8")


def scores(page):
    return [float(score) for score in re.findall(r"with dev UAS ([\d.]+)", page)]


def figures(page):
    """Scores and their differences, which have two decimals. Explanations have figures of other kinds."""
    outputs = re.findall(r"^\$ proppr-parse (?!explain|features).*\n((?:[^$`].*\n|\n)*)", page, re.MULTILINE)
    return [float(figure) for figure in re.findall(r"-?\d+\.\d\d\b", "".join(outputs))]


def test_the_commands_run_on_the_starter(tmp_path, monkeypatch):
    trees = (TREEBANK / "starter.conllu").read_text(encoding="utf-8").strip().split("\n\n")
    (tmp_path / "weibo").mkdir()
    for split, part in (("train", trees[0::2]), ("dev", trees[1::4])):
        (tmp_path / "weibo" / f"{split}.conll").write_text("\n\n".join(part) + "\n\n", encoding="utf-8")
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    page = TOOL["run_page"](PAGE)
    assert len(scores(page)) == 4 and scores(page)[-1] > scores(page)[0]
    assert "warning:" not in page and "No proof for" in page


def test_the_figures_are_those_of_the_real_treebank(shared, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(shared / "data"))
    page = TOOL["run_page"](PAGE)
    assert figures(page) == pytest.approx(figures(PAGE), abs=0.5), "to refresh them, run tools/tutorial.py"
    assert scores(page) == sorted(scores(page)) and set(scores(PAGE)) < set(figures(PAGE))
