import re
from pathlib import Path

import pytest

from proppr_parse.parser.settings import Settings, load_settings, settings_from
from proppr_parse.support.errors import InputError


@pytest.fixture
def rules(tmp_path):
    (tmp_path / "settings.yaml").write_text("epochs: 2\nseed: 3\nl2: 1e-3\n")
    (tmp_path / "mine.yaml").write_bytes("\ufeff# 注释\r\nseed: 4\r\nalpha: 0.2".encode())
    return tmp_path / "mine.ppr"


def test_flags_win_over_the_rule_files_settings_and_those_over_the_folders(rules):
    flat = load_settings(rules, flags={"alpha": 0.3, "epochs": None}).flat()
    assert (flat["epochs"], flat["l2"], flat["seed"], flat["alpha"]) == (2, 0.001, 4, 0.3)


def test_a_config_takes_the_place_of_the_files_beside_the_rules(rules, tmp_path):
    (tmp_path / "other.yml").write_text("seed: 9\nfacts: [a.tsv]")
    settings = load_settings(rules, tmp_path / "other.yml")
    assert (settings.learning.seed, settings.walk.alpha) == (9, 0.1)
    assert settings.facts == (str(tmp_path / "a.tsv"),)


def test_unset_values_follow_the_edge_function():
    relu, exp = (settings_from({"squash": name, "rate": 0.5}) for name in ("ReLU", "exponential"))
    assert (relu.squash, exp.squash) == ("relu", "exp")
    assert relu.offset > 0 > exp.offset
    assert relu.learning.rate == exp.learning.rate == 0.5


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("seed: 1\nepoch: 3", "mine.yaml:2: unknown setting epoch; did you mean epochs"),
        ("epochs: 2.5", "mine.yaml:1: epochs must be a whole number, not 2.5"),
        ("epochs: 0", "mine.yaml:1: epochs must be above 0"),
        ("rate: nan", "mine.yaml:1: rate must be above 0"),
        ("rate: [1, 2]", "mine.yaml:1: rate must be a number"),
        ("squash: cubic", "mine.yaml:1: unknown edge function 'cubic'; choose from relu"),
        ("seed: 1\nseed: 2", "mine.yaml:2: seed is set twice"),
        ("seed: 1\n  epochs: [", "mine.yaml:2: this is not YAML"),
        ("- seed", "mine.yaml:1: settings are lines like"),
        ("format: 2", "mine.yaml:1: settings of format 2 need a newer"),
    ],
)
def test_a_faulty_setting_is_named_with_its_line(rules, text, message):
    rules.with_suffix(".yaml").write_text(text)
    with pytest.raises(InputError, match=message):
        load_settings(rules)


def test_every_setting_is_documented():
    page = (Path(__file__).parents[2] / "docs" / "training.md").read_text("utf-8")
    assert set(Settings().flat()) <= set(re.findall(r"`(\w+)`", page))


def test_a_yml_file_is_read_unless_there_is_a_yaml_file(tmp_path, caplog):
    (tmp_path / "settings.yml").write_text("seed: 9")
    (tmp_path / "my.yml").write_text("epochs: 1")
    found = load_settings(tmp_path / "my.ppr")
    assert (found.learning.epochs, found.learning.seed) == (1, 9)
    (tmp_path / "my.yaml").write_text("epochs: 2")
    assert load_settings(tmp_path / "my.ppr").learning.epochs == 2 and "my.yml" in caplog.text


@pytest.mark.parametrize(
    ("text", "line", "given"),
    [
        ("squash: exp\nepochs：1\n", 2, "the full-width colon"),
        ("# 设置\nepochs： 1\nsquash: exp\n", 2, "the full-width colon"),
        ("epochs:1\n", 1, "':1'"),
        ("squash: exp\n\nepochs = 1\n", 3, "'='"),
    ],
)
def test_a_mistyped_colon_is_named_at_its_line(tmp_path, text, line, given):
    (tmp_path / "my.yaml").write_text(text, "utf-8")
    with pytest.raises(InputError, match=f"my.yaml:{line}: epochs needs an ASCII colon .* not {given}"):
        load_settings(tmp_path / "my.ppr")
