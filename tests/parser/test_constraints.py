"""Rules that are obeyed and not learned: given at parse time, or labels written by hand."""

import pickle

import pytest
from typer.testing import CliRunner

import proppr_parse as pp
from proppr_parse.batch.carried import CarriedFile
from proppr_parse.batch.parsing import ParseJob
from proppr_parse.cli.main import app
from proppr_parse.parser.constraint_files import load_constraints
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError

WORDS = ["我", "你", "他", "喜欢", "咖啡"]
FLAT = "force(D, H) :- hasword(H, 喜欢), D != H.\nforce(D, H) :- hasword(D, 喜欢), root(D, H).\n"
LABELS = """
relation(D, _, obj) :- hasword(D, 咖啡).
relation(D, H, nsubj) :- before(D, H).
relation(_, _, obl).
"""


@pytest.fixture
def file_of(tmp_path):
    def write(text, name="given.ppr"):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(text, "utf-8")
        return tmp_path / name

    return write


def labels(parser):
    return [token.deprel for token in parser.parse([WORDS])[0].tokens]


@pytest.mark.parametrize("decoder", ["tree", "greedy"])
def test_a_trained_parser_obeys_new_constraints(shipped, file_of, decoder):
    (before,) = shipped.parse([WORDS], decoder=decoder)
    (forced,) = shipped.with_constraints(file_of(FLAT)).parse([WORDS], decoder=decoder)
    assert before.heads != forced.heads == [4, 4, 4, 0, 4]
    assert forced.model.startswith(before.model + ", constraints ")
    file_of("咖啡\n", "lexicons/drink.tsv")
    rules = f"forbid(D, H) :- hasword(D, W), drink(W), position(H, {before.heads[4]})."
    assert (
        shipped.with_constraints(file_of(rules)).parse([WORDS], decoder=decoder)[0].heads[4]
        != before.heads[4]
    )
    assert shipped.parse([WORDS], decoder=decoder)[0].heads == before.heads


def test_new_constraints_join_those_of_the_model(train_text, tag_rules, file_of):
    own = "force(D, H) :- helper(D), position(H, 5).\nhelper(D) :- position(D, 1) ; position(D, 2)."
    given = file_of("force(D, H) :- helper(D), next(D, H).\nhelper(D) :- position(D, 2).")
    assert train_text(tag_rules + own).with_constraints(given).parse([WORDS])[0].heads[:2] == [5, 3]


def test_the_first_clause_labels_an_arc_and_a_single_label_goes_to_the_nearest(shipped, file_of):
    assert labels(shipped.with_constraints(file_of(FLAT + LABELS))) == [*["nsubj"] * 3, "root", "obj"]
    single = file_of(FLAT + LABELS + "atmostone(nsubj).")
    assert labels(shipped.with_constraints(single)) == ["obl", "obl", "nsubj", "root", "obj"]


def test_written_labels_need_no_labelled_treebank(train_text, tag_rules, tmp_path):
    train_text(tag_rules + LABELS + "atmostone(nsubj).").save(tmp_path / "labels.model")
    (tmp_path / "flat.ppr").write_text(FLAT, "utf-8")
    parser = pp.load(tmp_path / "labels.model").with_constraints(tmp_path / "flat.ppr")
    assert labels(parser) == ["obl", "obl", "nsubj", "root", "obj"]


def test_a_learned_label_gives_way_to_the_next_best(tag_rules, file_of):
    by_side = (
        "relation(D, H, L) :- relationname(L), by(D, H, L).\nby(D, H, L) :- {l(L, S) : direction(D, H, S)}."
    )
    rows = zip("我很喜茶", (3, 3, 0, 3), ("nsubj:pass", "nsubj:pass", "root", "obj"), strict=True)
    tree = "".join(f"{n}\t{w}\t_\tX\tX\t_\t{h}\t{label}\t_\t_\n" for n, (w, h, label) in enumerate(rows, 1))
    parser = pp.train(
        file_of(tag_rules + by_side), file_of(f"{tree}\n" * 4, "few.conllu"), squash="exp", epochs=3
    )
    assert labels(parser.with_constraints(file_of(FLAT))) == [*["nsubj:pass"] * 3, "root", "obj"]
    single = file_of(FLAT + "atmostone(nsubj).\nrelation(D, _, drink) :- hasword(D, 咖啡).")
    assert labels(parser.with_constraints(single)) == ["obj", "obj", "nsubj:pass", "root", "drink"]


def test_the_command_and_its_workers_obey_constraints(file_of):
    rules, posts = file_of(FLAT), file_of(" ".join(WORDS), "posts.tok")
    result = CliRunner().invoke(app, ["parse", str(posts), "--constraints", str(rules), "--format", "conllx"])
    assert [line.split("\t")[6] for line in result.stdout.split("\n")[:5]] == list("44404")
    file_of("咖啡\n", "lexicons/drink.tsv")
    constraints = load_constraints(file_of("force(D, H) :- hasword(D, W), drink(W), root(D, H)."))
    job = ParseJob(CarriedFile.read(str(resources.MODEL), "model"), constraints=constraints)
    assert job.identity != ParseJob(job.model).identity
    (tree,) = pickle.loads(pickle.dumps(job)).load()(pp.load().parse([WORDS])).outputs
    assert [line.split("\t")[1] for line in tree.split("\n") if "\troot\t" in line] == ["咖啡"]


@pytest.mark.parametrize("with_edge", [False, True])
@pytest.mark.parametrize(
    "rules",
    [
        "forbid(D, H) :- haspos(D, 'NN'), samesent(D, Other), edge(Other, H).",
        "forbid(D, H) :- draftchild(H, Other), Other != D.",
        "atmostone(L) :- relationname(L).",
    ],
)
def test_check_says_why_a_constraint_across_arcs_cannot_work(file_of, tag_rules, rules, with_edge):
    result = CliRunner().invoke(app, ["check", str(file_of(rules + tag_rules * with_edge))])
    assert result.exit_code == 2
    assert "given.ppr:1:" in result.stderr
    assert "atmostone(nsubj)" in result.stderr or "only a model's own rules" in result.stderr


@pytest.mark.parametrize("with_edge", [False, True])
def test_check_passes_good_constraints(file_of, tag_rules, with_edge):
    rules = file_of(FLAT + LABELS + "atmostone(nsubj)." + tag_rules * with_edge)
    result = CliRunner().invoke(app, ["check", "--strict", str(rules)])
    assert result.exit_code == 0, result.output


def test_other_rules_are_no_constraints(shipped, file_of, tag_rules):
    with pytest.raises(InputError, match="neither edge nor draft"):
        shipped.with_constraints(file_of(tag_rules))
    with pytest.raises(InputError, match="must give a label as its third argument, but a proof gives 'a b'"):
        labels(shipped.with_constraints(file_of("relation(_, _, 'a b').")))
