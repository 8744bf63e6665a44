import pytest

from proppr_parse.corpus.conll import read_conll, read_treebank
from proppr_parse.support.errors import InputError

RICH = """\
# newdoc id = d1
# sent_id = s/1
# text = 甭走 了
# a note
1-2	甭	_	_	_	_	_	_	_	SpaceAfter=No
1	不	不	ADV	AD	Polarity=Neg	2	advmod	2:advmod	Gloss=not
2	用	用	AUX	_	_	3	aux	2.1:aux	_
2.1	去	去	VERB	VV	_	_	_	3:conj	_
3	走	走	VERB	VV	_	0	root	0:root	_
4	了	了	PART	SP	_	3	discourse	3:discourse	_

"""


def row(number, head, form="词"):
    return f"{number}\t{form}\t_\tN\tNN\t_\t{head}\t_\t_\t_\n"


def extra(name):
    return f"{name}\t词" + "\t_" * 8 + "\n"


def test_extra_lines_pass_through_and_are_not_words(save):
    (sentence,) = read_treebank(save(RICH))
    assert [(t.form, t.upos, t.tag, t.head) for t in sentence.tokens] == [
        ("不", "ADV", "AD", 2),
        ("用", "AUX", "AUX", 3),
        ("走", "VERB", "VV", 0),
        ("了", "PART", "SP", 3),
    ]
    assert (sentence.id, sentence.text, sentence.line) == ("s/1", "甭走 了", 1)
    assert sentence.adjacency().shape == (4, 4)
    assert sentence.to_conllu() == RICH


@pytest.mark.parametrize(
    "saved",
    [
        "\ufeff" + RICH.replace("\n", "\r\n"),
        RICH.rstrip(),
        "\n\n" + RICH + " \n\n",
        RICH.replace("\n", "\t\t\n"),
        RICH.replace("\t", "   "),
        RICH.replace("\t", " \t"),
        RICH.encode("gbk"),
        RICH.encode("utf-16"),
    ],
)
def test_files_as_people_save_them(save, saved):
    assert [sentence.to_conllu() for sentence in read_treebank(save(saved))] == [RICH]


def test_files_joined_with_their_byte_order_marks(save):
    assert len(read_treebank(save(("\ufeff" + RICH) * 2))) == 2


def test_conllx_gets_its_line_as_id_and_loses_its_projective_heads(save):
    _, second = read_treebank(save(row(1, 0) + "\n" + "1\t#\t_\tP\tPU\t_\t0\tROOT\t0\tROOT\n"))
    assert second.to_conllu() == "# sent_id = 3\n# text = #\n1\t#\t_\tP\tPU\t_\t0\tROOT\t_\t_\n\n"


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (row(1, 0) + row(2, 3) + row(3, 2), 2, "cycle: 2 -> 3 -> 2"),
        (row(1, 1), 1, "cycle: 1 -> 1"),
        (row(1, 0) + row(2, 3), 2, "head 3 is out of range"),
        (row(1, 0) + row(2, -1), 2, "not '-1'"),
        (row(1, "_"), 1, "not '_'"),
        (row(1, "²"), 1, "not '²'"),
    ],
)
def test_broken_heads_matter_only_in_a_treebank(save, content, line, cause):
    path = save(content)
    with pytest.raises(InputError, match=cause) as raised:
        read_treebank(path)
    assert (raised.value.file, raised.value.line) == (str(path), line)
    assert [set(sentence.heads) for sentence in read_conll(path)] == [{None}]


@pytest.mark.parametrize(
    ("content", "line", "cause"),
    [
        (row(1, 0) + row(2, 1).replace("\tNN", ""), 2, "10 tab-separated columns, found 9"),
        ("今天很冷\n", 1, "found 1"),
        (row(1, 0, form=""), 1, "FORM"),
        (row(1, 0) + row(3, 1), 2, "expected the ID 2"),
        (row(1, 0) + row(1, 0), 2, "blank line missing"),
        (extra("1-2") + row(1, 0), 1, "range ends at word 2"),
        (row(1, 0) + extra("1-2") + row(2, 1), 2, "just before its words"),
        (extra("0.1"), 1, "no words"),
    ],
)
def test_broken_rows_are_errors_with_their_line(save, content, line, cause):
    with pytest.raises(InputError, match=cause) as raised:
        list(read_conll(save(content)))
    assert raised.value.line == line


def test_several_roots_are_read_and_cycles_on_request(save):
    assert read_treebank(save(row(1, 0) + row(2, 0)))[0].heads == [0, 0]
    assert read_treebank(save(row(1, 2) + row(2, 1)), allow_cycles=True)[0].heads == [2, 1]


def test_a_new_tree_replaces_the_enhanced_graph(save):
    (sentence,) = read_conll(save(RICH))
    for token, head in zip(sentence.tokens, [0, 1, 2, 3], strict=True):
        token.head, token.deprel = head, "dep" if head else "root"
    rows = [line.split("\t") for line in sentence.to_conllu().splitlines() if "\t" in line]
    assert [columns[8] for columns in rows] == ["_", "0:root", "1:dep", "3:conj", "2:dep", "3:dep"]
    assert rows[1] == ["1", "不", "不", "ADV", "AD", "Polarity=Neg", "0", "root", "0:root", "Gloss=not"]


def test_a_tag_from_column_4_survives_a_new_upos(save):
    (sentence,) = read_conll(save(row(1, 0).replace("N\tNN", "NN\t_")))
    sentence.tokens[0].upos = "NOUN"
    assert "\tNOUN\tNN\t" in sentence.to_conllu()


def test_the_valid_reference_cases_come_back_unchanged(shared):
    paths = sorted((shared / "data/conllu-cases/valid").iterdir())
    assert paths
    for path in paths:
        assert "".join(sentence.to_conllu() for sentence in read_treebank(path)).encode() == path.read_bytes()


@pytest.mark.parametrize(
    ("name", "sentences_to_parse", "faulty_line"),
    [
        ("level1-extra-empty-line", 2, None),
        ("level1-missing-final-line", 1, None),
        ("level1-non-unix-newline", 3, None),
        ("level2-multiple-roots", 1, None),
        ("level2-invalid-head", 1, 5),
        ("level2-self-cycle-head", 1, 5),
        ("level1-columns-format", None, 4),
        ("level1-duplicate-id", None, 5),
        ("level1-invalid-line", None, 5),
        ("level1-nan-id", None, 9),
        ("level1-nonsequential-id", None, 5),
    ],
)
def test_the_invalid_reference_cases(shared, name, sentences_to_parse, faulty_line):
    path = shared / f"data/conllu-cases/invalid/{name}.conllu"
    for read, fails in ((read_treebank, faulty_line), (read_conll, not sentences_to_parse)):
        if fails:
            with pytest.raises(InputError, match=f"{name}.conllu:{faulty_line}: "):
                list(read(path))
        else:
            assert len(list(read(path))) == sentences_to_parse


def test_the_weibo_treebank_comes_back_unchanged(shared):
    path = shared / "data/weibo/all"
    assert "".join(sentence.to_conllx() for sentence in read_treebank(path)).encode() == path.read_bytes()
