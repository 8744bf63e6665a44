"""The quick reader of CoNLL-U gives the trees, ids and errors of the ordinary one."""

import gzip
import random

import pytest

import proppr_parse as pp
from proppr_parse.corpus import written_trees
from proppr_parse.corpus.inputs import Reading, read_posts
from proppr_parse.corpus.records import values_of
from proppr_parse.corpus.sources import Source
from proppr_parse.query.plan import make_plan
from proppr_parse.query.posts import PostSearch
from proppr_parse.query.search import Search
from proppr_parse.support.errors import InputError
from proppr_parse.support.tally import Tally

TREES = """# sent_id = a%20b
# text = 我很 好
1	我	我	PRON	PN	Person=1|Case=Nom,Acc	3	nsubj	_	SpaceAfter=No|Confidence=0.9000
2	很	_	ADV	_	_	3	advmod	_	MyConfidence=0.1
3	好	_	ADJ	VA	_	0	root	_	Confidence=0.5|TopHeads=0:0.5

1	New York	_	PROPN	NR	_	2	nsubj:pass	_	Confidence=high
2	12	_	NUM	CD	_	0	root	_	_

# newpar
# sent_id = c
1-2	don't	_	_	_	_	_	_	_	_
1	do	_	AUX	_	_	0	root	_	_
2	n't	_	PART	_	_	1	advmod	_	_

# sent_id = d
1	a\\tb	_	X	_	_	0	root	_	Escaped=Yes

"""
GOALS = """dep(T, H, L), lemma(T, Lemma), upos(T, U), xpos(T, P), haskind(T, K), phrase(T, Text),
    (confidence(T, C) ; not confidence(T, _)), (feat(T, F, V) ; not feat(T, _, _))"""
DAMAGE = (
    b"",
    b"\t",
    b"\n",
    b"\n\n",
    b"\n \n",
    b" ",
    b"\r",
    b"\r\n",
    b"#",
    b"0",
    b"1",
    b"3",
    b"9",
    b"_",
    b"\xff",
    b"\0",
)


@pytest.fixture(scope="module")
def outcomes():
    def no_parser():
        raise InputError("needs a parser")

    search = PostSearch(Search(make_plan(GOALS)), no_parser)

    def outcome(posts):
        try:
            return [(m.row(), m.positions) for post in posts() for m in search.find([post], Tally())[0]]
        except InputError as error:
            return str(error)

    def both(path):
        reading = Reading(trees=True, encoding="utf-8")
        quick = outcome(lambda: values_of(reading.records(Source(str(path)), written_trees.written_trees)))
        return quick, outcome(lambda: read_posts(path, reading))

    return both


def test_damaged_files_read_alike(outcomes, tmp_path, monkeypatch):
    monkeypatch.setattr(written_trees, "_BLOCK", 97)
    errors = 0
    for seed in range(150):
        rng, content = random.Random(seed), bytearray(TREES.encode())
        at = rng.randrange(len(content))
        content[at : at + rng.randint(0, 2)] = rng.choice(DAMAGE)
        (tmp_path / "t.conllu").write_bytes(content)
        quick, ordinary = outcomes(tmp_path / "t.conllu")
        assert quick == ordinary, bytes(content)
        errors += isinstance(quick, str)
    assert 30 < errors < 120


@pytest.mark.parametrize(
    "content",
    [
        TREES.encode(),
        TREES.replace("\n", "\r\n").encode("utf-8-sig"),
        TREES.replace("\n", "\r").encode(),
        TREES.replace("\n\n", "\n\n\n\n").rstrip().encode("gb18030"),
        TREES.replace("\n\n", "\n \n").encode("utf-16"),
        gzip.compress(TREES.encode()),
    ],
    ids=["plain", "windows", "mac", "gb18030", "utf-16", "gzip"],
)
def test_files_as_people_save_them(tmp_path, content):
    (tmp_path / "t.conllu").write_bytes(content)
    matches = list(pp.search(GOALS, tmp_path / "t.conllu"))
    assert matches[0].row() == {
        **{"sent_id": "a b", "T": "我", "H": "好", "L": "nsubj", "Lemma": "我", "U": "PRON", "P": "PN"},
        **{"K": "word", "Text": "我", "C": 0.9, "F": "Case", "V": "Acc"},
    }
    assert [(m["Text"], m["P"], m["C"]) for m in matches[3:]] == [
        *[("很", "ADV", None), ("我很 好", "VA", 0.5), ("New York", "NR", None), ("New York 12", "CD", None)],
        *[("don't", "AUX", None), ("don't", "PART", None), ("a\tb", "X", None)],
    ]


def test_plain_sentences_become_objects_only_when_asked_for(tmp_path, monkeypatch):
    (tmp_path / "t.conllu").write_text(TREES, "utf-8")
    read, original = [], written_trees.WrittenTree.read
    monkeypatch.setattr(
        written_trees.WrittenTree, "read", lambda tree: read.append(tree.id) or original(tree)
    )
    first, _ = pp.search("dep(S, _, nsubj)", tmp_path / "t.conllu")
    assert read == ["c", "d"]
    assert first.sentence.tokens[0].form == "我"
    assert read == ["c", "d", "a b"]
