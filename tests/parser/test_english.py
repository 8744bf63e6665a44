import logging
from dataclasses import replace

import pytest
from typer.testing import CliRunner
from udtools import Validator

import proppr_parse as pp
from proppr_parse.cli.main import app
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.support.errors import InputError
from proppr_parse.trees.scoring import score

# Words are form/tag/head/relation.
TREES = (
    "The/DET/2/det soup/NOUN/4/nsubj was/AUX/4/cop cold/ADJ/0/root ./PUNCT/4/punct",
    "I/PRON/4/nsubj do/AUX/4/aux n't/PART/4/advmod like/VERB/0/root the/DET/6/det screen/NOUN/4/obj",
    "We/PRON/2/nsubj love/VERB/0/root my/PRON/4/nmod:poss cat/NOUN/2/obj :)/SYM/2/discourse URL1/X/2/list",
)
TWO_ROOTS = "We/PRON/2/nsubj ate/VERB/0/root ./PUNCT/2/punct They/PRON/5/nsubj left/VERB/0/root"
WITH_EXTRA_ROWS = """\
# sent_id = extra
# text = I don't
1	I	I	PRON	PRP	_	2	nsubj	2.1:nsubj	_
2-3	don't	_	_	_	_	_	_	_	_
2	do	do	AUX	VBP	_	0	root	0:root	_
2.1	like	like	VERB	VB	_	_	_	2:conj	_
3	n't	not	PART	RB	_	2	advmod	2:advmod	_

"""


def conllu(*trees):
    rows = (
        [
            f"{number}\t{form}\t_\t{tag}\t_\t_\t{head}\t{label}\t_\t_\n"
            for number, (form, tag, head, label) in words
        ]
        for words in (enumerate((word.split("/") for word in tree.split()), 1) for tree in trees)
    )
    return "".join("".join(lines) + "\n" for lines in rows)


@pytest.fixture(scope="module")
def save(tmp_path_factory):
    def write(text, name="trees.conllu"):
        path = tmp_path_factory.mktemp("english") / name
        path.write_text(text, encoding="utf-8")
        return path

    return write


@pytest.fixture(scope="module")
def train(save):
    """With one pass, which compiles faster than rules/english.ppr."""
    parts = "".join(f":- include('{part}.ppr').\n" for part in ("english/tags", "parts/relations"))
    edges = (
        "edge(D, H) :- samesent(D, H), by_tags(D, H) {near}.\nedge(D, H) :- root(D, H), by_tags(D, H) {top}."
    )
    rules = save(parts + edges, "small.ppr")
    return lambda text, **settings: pp.train(rules, save(text), jobs=1, **{"squash": "exp"} | settings)


@pytest.fixture(scope="module")
def english(save):
    path = save("", "english.model")
    pp.train("rules/english.ppr", save(conllu(*TREES * 3) + WITH_EXTRA_ROWS), jobs=1).save(path)
    return pp.load(path)


def arcs(sentence):
    return " ".join(f"{token.form}/{token.upos}/{token.head}/{token.deprel}" for token in sentence.tokens)


def complaints(path):
    state = Validator(lang="en", level=2, output=None).validate_files([str(path)])
    return [f"{incident.testid}: {incident.message}" for incident in state.error_tracker]


def test_raw_text_gets_tags_heads_and_relations(english):
    first, second = english.parse(["The waiter was rude.", "We love my dog ;-) https://example.com"])
    assert arcs(first) == "The/DET/2/det waiter/NOUN/4/nsubj was/AUX/4/cop rude/ADJ/0/root ./PUNCT/4/punct"
    assert [token.deprel for token in second.tokens] == [
        "nsubj",
        "root",
        "nmod:poss",
        "obj",
        "discourse",
        "list",
    ]
    assert all(token.confidence > 0 for token in second.tokens)


def test_output_passes_the_validator(english, save):
    posts = ["I don't like it 😂 (really)!", "!!!", "😂", "love love love", "好 @amy's #1"]
    for given in (posts, read_treebank(save(WITH_EXTRA_ROWS))):
        assert complaints(save("".join(sentence.to_conllu() for sentence in english.parse(given)))) == []


@pytest.mark.parametrize("options", [{}, {"roots": "many"}, {"decoder": "greedy"}])
def test_roots_and_only_roots_are_labelled_root(english, options):
    parsed = english.parse(
        ["cold cold like love . was the", "the the", "We love cats. I like soup."], **options
    )
    assert all((token.head == 0) == (token.deprel == "root") for each in parsed for token in each.tokens)


def test_labels_are_scored(english, save):
    gold = read_treebank(save(conllu(*TREES)))
    parsed = english.parse(gold)
    assert score(gold, parsed).las == 100
    gold[0].tokens[0] = replace(gold[0].tokens[0], deprel="amod")
    assert score(gold, parsed).las == pytest.approx(100 * 16 / 17)


def test_a_treebanks_own_name_for_the_root_is_learned(train):
    parser = train(conllu(*TREES).replace("root", "Pred"))
    assert [token.deprel for token in parser.parse("The soup was cold")[0].tokens] == [
        *("det", "nsubj", "cop", "Pred")
    ]


def test_a_treebank_without_tags_or_labels_still_trains(train):
    parser = train(conllu("the/_/2/_ soup/_/3/_ arrived/_/0/_", "we/_/2/_ ate/_/0/_"), tags="upos")
    assert "relation" not in parser.model.weights
    assert arcs(parser.parse("the bill came")[0]) == "the/DET/2/dep bill/NOUN/3/dep came/VERB/0/root"


def test_a_label_must_not_be_a_token(save):
    clauses = (
        "edge(D, H) :- root(D, H).",
        "relation(D, H, L) :- haspos(D, 'DET'), relationname(L).",
        "relation(D, H, L) :- haspos(D, 'PRON'), root(D, L).",
    )
    rules = save("\n".join(clauses), "wrong.ppr")
    with pytest.raises(InputError, match=r"wrong.ppr:2:1: relation/3 must give a label"):
        pp.train(rules, save(conllu(*TREES)), jobs=1).parse("We ate")


def test_arcs_cross_only_where_the_treebanks_do(train, save):
    text = conllu(*TREES)
    gold = read_treebank(save(conllu("Today/NOUN/3/obl soup/NOUN/4/nsubj came/VERB/0/root hot/ADJ/3/xcomp")))
    text += gold[0].to_conllu() * 3
    assert train(conllu(*TREES)).model.projective
    assert train(text).parse(gold)[0].heads == [3, 4, 0, 3]
    assert train(text, projective="yes").parse(gold)[0].heads != [3, 4, 0, 3]


def test_several_roots_come_from_the_setting_or_the_request(train, save, caplog):
    text, post = conllu(*[TWO_ROOTS] * 3), "We ate. They left"
    with caplog.at_level(logging.WARNING):
        one = train(text)
    assert "Trees with several roots: 3" in caplog.text
    train(text, roots="many").save(path := save("", "many.model"))
    many = pp.load(path)
    assert many.parse(post)[0].heads == one.parse(post, roots="many")[0].heads == [2, 0, 2, 5, 0]
    assert one.parse(post)[0].heads.count(0) == many.parse(post, roots="one")[0].heads.count(0) == 1
    with pytest.raises(InputError, match="roots must be one of one, many, not 'two'"):
        one.parse(post, roots="two")

    command = ["parse", str(save(post, "post.txt")), "-m", str(path), "--jobs", "1"]
    outputs = (CliRunner().invoke(app, command + flag).stdout for flag in ([], ["--roots", "one"]))
    assert [output.count("\troot\t") for output in outputs] == [2, 1]


def test_tags_that_the_model_never_saw_get_a_notice(train, save, caplog):
    parser, given = train(conllu(*TREES)), read_treebank(save(WITH_EXTRA_ROWS))
    with caplog.at_level(logging.WARNING):
        parser.parse(["We love soup 😂", *read_treebank(save(conllu(*TREES)))])
        assert "tag" not in caplog.text
        parser.parse(given)
    assert "Tokens with a tag that the model never saw, such as PRP: 3" in caplog.text


def test_a_treebank_that_mixes_two_tag_sets_gets_a_notice(train, caplog):
    with caplog.at_level(logging.WARNING):
        train(WITH_EXTRA_ROWS + conllu(TREES[0]))
    assert "trees.conllu:9: column 5 is blank for 5 of 8 tokens" in caplog.text
