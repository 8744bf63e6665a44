"""check, compare, ablate, crossval and features, against counts made directly from the trees."""

import json
import subprocess
import sys
from collections import Counter

import pytest
from rich.cells import cell_len
from typer.testing import CliRunner

import proppr_parse as pp
from proppr_parse.cli.main import app
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.measure.cross_validation import split_folds
from proppr_parse.support.errors import InputError
from proppr_parse.support.resources import TREEBANK
from proppr_parse.support.text_tables import table
from proppr_parse.trees.scoring import score

TAGS = "tags(D, H) :- {pair(A, B, Z) : haspos(D, A), haspos(H, B), zone(D, H, Z)}.\n"
NEAR = "near(D, H) :- within(D, H, 2).\nnear(D, H) :- root(D, H).\n"
WORDS = "words(D, H) :- {word(W, Z) : hasword(D, W), zone(D, H, Z)}.\n"
BOTH = "edge(D, H) :- near(D, H), tags(D, H), words(D, H).\n" + NEAR + TAGS + WORDS
STARTER = read_treebank(TREEBANK / "starter.conllu")
TRAIN, DEV = STARTER[:80], STARTER[80:120]
ARCS = [(word, token) for tree in TRAIN for word, token in enumerate(tree.tokens, 1)]
SPLIT = "--train", "train.conllu", "--dev", "dev.conllu", "--jobs", "1"


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    folder = tmp_path_factory.mktemp("workbench")
    files = {
        "settings.yaml": "squash: exp\nepochs: 2\nfolds: 2\n",
        "both.ppr": BOTH,
        "tags.ppr": "edge(D, H) :- near(D, H), tags(D, H).\n" + NEAR + TAGS,
        "train.conllu": "".join(tree.to_conllu() for tree in TRAIN),
        "dev.conllu": "".join(tree.to_conllu() for tree in DEV),
    }
    for name, text in files.items():
        (folder / name).write_text(text, encoding="utf-8")
    for name in ("both", "tags"):
        parser = pp.train(folder / f"{name}.ppr", folder / "train.conllu", folder / "dev.conllu", jobs=1)
        parser.save(folder / f"{name}.model")
    return folder


@pytest.fixture(autouse=True)
def in_folder(folder, monkeypatch):
    monkeypatch.chdir(folder)


def run(*arguments, status=0):
    result = CliRunner().invoke(app, arguments, catch_exceptions=False)
    assert result.exit_code == status, result.output
    return json.loads(result.stdout) if "--json" in arguments else result.stdout


def checked(folder, rules, *options, status=0):
    (folder / "other.ppr").write_text(rules, encoding="utf-8")
    return run("check", "other.ppr", *options, "--json", status=status)


def uses(query):
    return {use["rule"]: use for use in query["rules"]}


def uas(model):
    return score(DEV, pp.load(model).parse(DEV)).uas


def test_a_plain_check_does_not_load_numba():
    script = "from proppr_parse.cli.main import app; import sys\n"
    script += "app(['check', 'both.ppr'], standalone_mode=False); print('numba' in sys.modules)"
    output = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True, check=True).stdout
    assert output == "both.ppr: no faults in 5 clauses, 4 predicates, 2 feature templates\nFalse\n"


def test_warnings_fail_only_a_strict_check_and_faults_any(folder):
    (warning,) = checked(folder, BOTH + "spare(x).")["warnings"]
    assert (warning["name"], warning["file"], warning["line"]) == ("unreachable-rule", "other.ppr", 6)
    assert run("check", "other.ppr", "--strict", status=2).endswith("; 1 warning\n")
    assert "warning" not in run("check", "other.ppr", "--strict", "--allow", "unreachable-rule")
    (fault,) = checked(folder, BOTH.replace("within", "witihn"), status=2)["faults"]
    assert fault["line"] == 2 and "did you mean within/3" in fault["cause"]


def test_any_program_gets_warnings(folder):
    assert [w["name"] for w in checked(folder, "p(X, Y) :- q(X). q(a).")["warnings"]] == [
        "single-use-variable"
    ]


def test_coverage_counts_what_the_trees_say():
    coverage = run("check", "both.ppr", *SPLIT, "--json")["coverage"]
    far = [abs(token.head - word) for word, token in ARCS if token.head and abs(token.head - word) > 2]
    pairs = [
        (tree, word, head)
        for tree in TRAIN
        for word in range(len(tree.tokens))
        for head in (None, *range(len(tree.tokens)))
        if head is None or 0 < abs(head - word) <= 2
    ]
    features = {
        (tree.tokens[word].tag, *(() if head is None else (tree.tokens[head].tag, head - word)))
        for tree, word, head in pairs
    }
    (edge,) = coverage["queries"]
    assert (coverage["tokens"], coverage["unproved"]) == (len(ARCS), len(far))
    assert (edge["proved"], edge["answers"]) == (len(ARCS) - len(far), len(pairs))
    assert coverage["lost_by_distance"][0] == {"name": "3", "lost": far.count(3), "arcs": far.count(3)}
    assert sum(group["lost"] for group in coverage["lost_by_tags"]) == len(far)
    tags, rooted = uses(edge)["tags"], uses(edge)["near:2"]
    assert tags["tried"] == tags["fired"] == tags["lookups"] == len(pairs)
    assert (tags["features"], tags["gold"], tags["line"]) == (len(features), edge["proved"], 4)
    assert (rooted["fired"], rooted["gold"]) == (len(ARCS), len(TRAIN))
    assert f"Without a proof: {len(far)}." in run("check", "both.ppr", *SPLIT)


def test_rules_that_never_fire_are_named_with_the_reason(folder):
    rules = BOTH + "near(D, H) :- haspos(D, 'VW'), later(D, H).\nlater(D, H) :- next(D, H).\n"
    rules += "words(D, H) :- {odd(Z) : hasword(D, zzz), zone(D, H, Z)}."
    found = [
        (w["line"], w["name"], w["cause"].split(": ")[-1]) for w in checked(folder, rules, *SPLIT)["warnings"]
    ]
    assert [entry[:2] for entry in found if entry[1] != "never-fires"] == [(6, "unknown-tag")]
    assert [(line, why) for line, name, why in found if name == "never-fires"] == [
        (6, "every proof that tries it fails"),
        (7, "no proof gets as far as calling it"),
        (8, "its generators have no solution, so it makes no feature"),
    ]


def test_coverage_follows_constraints_lexicons_and_recursion(folder):
    (folder / "stop.tsv").write_text("的\n", encoding="utf-8")
    rules = """
        edge(D, H) :- adjacent(D, H).
        edge(D, H) :- adjacent(D, M), edge(M, H).
        forbid(D, H) :- hasword(D, W), stop(W), next(D, H).
        force(D, H) :- haspos(D, 'VA'), root(D, H).
    """
    report = checked(
        folder, rules, *SPLIT, "--facts", "stop.tsv", "--set", "offset=5", "--set", "epsilon=1e-8"
    )["coverage"]
    forbidden = sum(token.form == "的" and token.head == word + 1 for word, token in ARCS)
    adjectives = Counter(token.head == 0 for _, token in ARCS if token.tag == "VA")
    edge, forbid, force = report["queries"]
    assert (forbid["proved"], force["proved"]) == (forbidden, adjectives[True])
    assert edge["proved"] == uses(edge)["edge:1"]["gold"] == len(ARCS) - len(TRAIN)
    assert report["unproved"] == len(TRAIN) - adjectives[True]
    assert report["ruled_out"] == forbidden + adjectives[False]


def test_coverage_has_each_pass_and_the_labels(folder):
    labelled = (folder / "train.conllu").read_text(encoding="utf-8").replace("\tdep\t", "\tmod\t")
    (folder / "labelled.conllu").write_text(labelled, encoding="utf-8")
    rules = BOTH.replace("edge", "draft") + "edge(D, H) :- shortlist(D, H), tags(D, H).\n"
    rules += "relation(_, _, Label) :- relationname(Label)."
    draft, edge, relation = checked(folder, rules, "--train", "labelled.conllu")["coverage"]["queries"]
    assert 0 < edge["proved"] <= draft["proved"]
    assert set(uses(edge)) == {"edge", "tags"} and "words" in uses(draft)
    assert relation["proved"] == len(ARCS)


def test_a_dev_sentence_that_training_has_is_named(folder):
    (folder / "leaky.conllu").write_text(DEV[0].to_conllu() + TRAIN[0].to_conllu(), encoding="utf-8")
    report = checked(folder, BOTH, "--train", "train.conllu", "--dev", "leaky.conllu")
    (repeat,), (warning,) = report["overlap"]["repeats"], report["warnings"]
    assert repeat["line"] == warning["line"] == DEV[0].to_conllu().count("\n") + 1
    assert warning["name"] == "dev-overlap" and "train.conllu:1" in warning["cause"]
    assert 0 < report["overlap"]["new_tokens"] <= len(DEV[0].tokens)


def test_compare_agrees_with_eval_and_its_groups_add_up():
    found = run("compare", "tags.model", "both.model", "--gold", "dev.conllu", "--json")
    assert (found["uas_a"], found["uas_b"]) == pytest.approx((uas("tags.model"), uas("both.model")))
    assert found["difference"] == pytest.approx(100 * (found["fixed"] - found["broken"]) / found["tokens"])
    assert found["interval"][0] < found["difference"] < found["interval"][1] and found["fixed"] > 0
    for groups in (found["by_tags"], found["by_distance"]):
        totals = [sum(group[key] for group in groups) for key in ("arcs", "fixed", "broken")]
        assert totals == [found["tokens"], found["fixed"], found["broken"]]
    assert (found["by_distance"][0]["name"], found["by_distance"][0]["arcs"]) == ("root", len(DEV))
    assert "this may be chance" in run("compare", "tags.model", "tags.model", "--gold", "dev.conllu")


@pytest.fixture(scope="module")
def labelled(folder, few_labelled_trees):
    """Has by_tag.ppr and blind.ppr, which give the same heads, and their models."""
    blind = BOTH + "relation(_, _, L) :- relationname(L), prior(L).\nprior(L) :- {prior(L)}.\n"
    by_tag = blind.replace("(_, _, L) :- relationname(L)", "(D, _, L) :- relationname(L), by_tag(D, L)")
    for name, rules in ("blind", blind), ("by_tag", by_tag + "by_tag(D, L) :- {tag(L, T) : haspos(D, T)}."):
        (folder / f"{name}.ppr").write_text(rules, encoding="utf-8")
        parser = pp.train(folder / f"{name}.ppr", few_labelled_trees, few_labelled_trees, jobs=1)
        parser.save(folder / f"{name}.model")
    return str(few_labelled_trees)


def las(model, trees):
    return score(read_treebank(trees), pp.load(model).parse(read_treebank(trees))).las


def test_compare_has_las_as_eval_gives_it(labelled):
    command = "compare", "blind.model", "by_tag.model", "--gold", labelled
    found = run(*command, "--json")
    wanted = las("blind.model", labelled), las("by_tag.model", labelled)
    assert (found["las_a"], found["las_b"]) == pytest.approx(wanted)
    assert found["difference"] == 0 < found["las_interval"][0] < found["las_difference"]
    gained = sum(group["fixed"] - group["broken"] for group in found["by_label"])
    assert 100 * gained / found["tokens"] == pytest.approx(found["las_difference"])
    assert "mark" in [group["name"] for group in found["by_label"]]
    assert "LAS: B - A = +" in run(*command) and "Gold label" in run(*command)
    assert run("compare", "tags.model", "both.model", "--gold", "dev.conllu", "--json")["las_a"] is None


def test_ablate_and_crossval_have_las(labelled):
    assert run("ablate", "by_tag.ppr", "--list").split()[-1] == "by_tag"
    command = (
        "ablate",
        "by_tag.ppr",
        "--train",
        labelled,
        "--dev",
        labelled,
        "--rule",
        "by_tag",
        "--jobs",
        "1",
    )
    found = run(*command, "--json")
    wanted = las("by_tag.model", labelled), las("blind.model", labelled)
    assert (found["las"], found["without"][0]["las"]) == pytest.approx(wanted)
    assert "Dev LAS" in run(*command)
    text = run("crossval", "by_tag.ppr", "--against", "blind.ppr", "--train", labelled, "--folds", "2")
    assert text.split()[:3] == ["Fold", "UAS", "LAS"] and "LAS: B - A = +" in text


def test_compare_defaults_to_dev_and_never_to_test(folder, tmp_path, monkeypatch):
    monkeypatch.setenv("PROPPR_PARSE_DATA", str(tmp_path))
    (tmp_path / "weibo").mkdir()
    (tmp_path / "weibo/test.conll").write_bytes((folder / "train.conllu").read_bytes())
    with pytest.raises(InputError, match="give --gold FILE, or run: proppr-parse data fetch weibo"):
        run("compare", "tags.model", "both.model")
    (tmp_path / "weibo/dev.conll").write_bytes((folder / "dev.conllu").read_bytes())
    assert run("compare", "tags.model", "both.model", "--json")["sentences"] == len(DEV)


def test_an_ablation_scores_as_the_rules_written_without_it():
    found = run("ablate", "both.ppr", *SPLIT, "--rule", "words", "--rule", "near", "--json")
    needed, words = found["without"]
    assert (found["uas"], words["uas"]) == pytest.approx((uas("both.model"), uas("tags.model")))
    assert words["difference"] == pytest.approx(words["uas"] - found["uas"]) and words["line"] == 5
    assert needed["uas"] is None and needed["fault"]


def test_ablate_names_its_rules_and_refuses_others():
    assert run("ablate", "both.ppr", "--list").split() == ["near:1", "near:2", "tags", "words"]
    assert "near:1,tags " in run("ablate", "both.ppr", "--train", "train.conllu", "--rule", "near:1,tags")
    with pytest.raises(InputError, match="did you mean words"):
        run("ablate", "both.ppr", *SPLIT, "--rule", "tags,wrods")


def test_folds_hold_each_tree_once_and_keep_copies_together():
    trees = [*TRAIN[:10], TRAIN[0]]
    folds = split_folds(trees, 3)
    assert [len(fold.dev) for fold in folds] == [5, 3, 3]
    for fold in folds:
        assert len(fold.train) + len(fold.dev) == 11
        assert not {tree.id for tree in fold.train} & {tree.id for tree in fold.dev}
    with pytest.raises(InputError, match="cannot split 10 different sentences into 11 folds"):
        split_folds(trees, 11)


def test_crossval_scores_each_fold_with_a_model_that_never_saw_it(folder):
    found = run(
        "crossval", "both.ppr", "--against", "tags.ppr", "--train", "train.conllu", "--folds", "2", "--json"
    )
    (folder / "half.conllu").write_text("".join(tree.to_conllu() for tree in TRAIN[40:]), encoding="utf-8")
    parser = pp.train("both.ppr", "half.conllu", jobs=1)
    assert found["folds"][0] == pytest.approx(score(TRAIN[:40], parser.parse(TRAIN[:40])).uas)
    assert found["tokens"] == len(ARCS) and found["interval"][0] < found["uas"] < found["interval"][1]
    assert found["comparison"]["uas_b"] == found["uas"] != found["comparison"]["uas_a"]


def test_features_are_the_strongest_weights_with_their_rules():
    weights = pp.load("both.model").model.weights["edge"].items()
    learned = [abs(weight) for name, weight in weights if name[0] in ("pair", "word", "clause")]
    found = run("features", "both.model", "--top", "0", "--json")["features"]
    assert [abs(feature["weight"]) for feature in found] == sorted(learned, reverse=True)
    places = {(f["name"].split("(")[0], f["rule"], f["file"], f["line"]) for f in found}
    assert {("pair", "tags", "both.ppr", 4), ("clause", "near:2", "both.ppr", 3)} < places


def test_features_can_be_filtered():
    def names(*options):
        return [
            f["name"] for f in run("features", "both.model", "--top", "0", *options, "--json")["features"]
        ]

    assert (
        names("--with", "很", "--sign", "for")
        == names("--with", "很", "--with", "right1")
        == ["word(很,right1)"]
    )
    assert names("--with", "這") == names("--with", "这") != []
    assert names("--rule", "words") == names("--name", "word") != names("--rule", "edge") == names()
    with pytest.raises(InputError, match="no feature piar; did you mean pair"):
        names("--name", "piar")
    with pytest.raises(InputError, match="the pass must be one of edge, not 'draft'"):
        names("--pass", "draft")


def test_tables_line_up_with_chinese_characters():
    lines = table("<>", ("Word", "Count"), [("[允悲]很好", 1234), ("a", 0.5)]).splitlines()
    assert lines[1] == "[允悲]很好  1,234" and set(map(cell_len, lines)) == {17}


def test_coverage_sees_through_negated_helpers_and_does_not_call_them_idle(folder):
    rules = "edge(D, H) :- (root(D, H) ; samesent(D, H), not far(D, H)), tags(D, H).\n"
    rules += "far(D, H) :- samesent(D, H), not within(D, H, 2).\n" + TAGS
    found, plain = (checked(folder, text, *SPLIT) for text in (rules, BOTH))
    assert found["coverage"]["unproved"] == plain["coverage"]["unproved"] > 0
    assert list(uses(found["coverage"]["queries"][0])) == ["edge", "tags"]
    assert "never-fires" not in [warning["name"] for warning in found["warnings"]]
