import bz2
import gzip
import tarfile

import numpy as np
import pytest

from proppr_parse import InputError
from proppr_parse.sentiment.bilstm import learned_vocabulary
from proppr_parse.sentiment.examples import AspectExample
from proppr_parse.sentiment.items import Item
from proppr_parse.sentiment.vectors import load_vectors

GLOVE = "Good 9 9 0\nthe 1 0 0\ngood 0 1 0\n. . . 5 5 5\nrare 0 0 1\nrarer 1 1 0\n电 1 0 1\n池 0 1 1\n"


def vectors_of(tmp_path, content, words=("good", "Rarer", "电池"), others=2):
    (tmp_path / "v.txt").write_bytes(content if isinstance(content, bytes) else content.encode())
    return load_vectors(tmp_path / "v.txt", words, others)


def test_training_words_and_the_commonest_others_are_kept(tmp_path):
    vectors = vectors_of(tmp_path, GLOVE)
    assert vectors.words == ["good", "the", "rarer", "电", "池"]
    assert (vectors.rows("电池"), vectors.rows("rare")) == ([3, 4], [])
    # The lower-case "good" wins; the kept rows have the mean (0.6, 0.6, 0.4).
    centred = np.array([-0.6, 0.4, -0.4])
    assert vectors.table[0] == pytest.approx(0.4 * centred / np.sqrt((centred**2).mean()), abs=1e-3)


@pytest.mark.parametrize(
    "content",
    [
        "8 3\n" + GLOVE.replace("\n", " \n"),
        GLOVE.replace("\n", "\r\n\r\n").encode("utf-8-sig"),
        GLOVE.rstrip().encode("gbk"),
        GLOVE.replace(" ", "\t"),
        (GLOVE * 20).encode() + b"\xe7\x94 1 2 3\n",
        GLOVE + "\u3000 1 2 3\n电\xa01 1 2 3\n",
    ],
)
def test_word2vec_text_and_other_savings_read_the_same(tmp_path, content):
    assert np.array_equal(vectors_of(tmp_path, content).table, vectors_of(tmp_path, GLOVE).table)


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("the 1 0\ngood 1\n", ":2: a line must hold a word and 2 numbers"),
        ("the 1 0\ngood 1 2 3\n", ":2: a line must"),
        ("the 1 0\ngood 1 nan\n", ":2: a line must"),
        ("", "no vectors"),
    ],
)
def test_bad_vectors_are_refused(tmp_path, content, message):
    with pytest.raises(InputError, match=message):
        vectors_of(tmp_path, content)


@pytest.mark.parametrize("name", ["vectors.bz2", "vectors.tar.gz"])
def test_packed_vectors_are_to_be_unpacked(tmp_path, name):
    content = GLOVE.encode()
    in_tar = tarfile.TarInfo("vectors.txt").tobuf() + content
    (tmp_path / name).write_bytes(bz2.compress(content) if name.endswith("bz2") else gzip.compress(in_tar))
    with pytest.raises(InputError, match="unpack it"):
        load_vectors(tmp_path / name, ["good"], 0)


def test_a_missing_file_is_not_looked_for_online(tmp_path):
    with pytest.raises(InputError, match="no such file"):
        load_vectors(tmp_path / "glove.txt", ["a"], 0)


def test_only_repeated_words_without_a_vector_of_their_own_learn_one(tmp_path):
    posts = [["Good", "电池", "new", "once"], ["good", "电池", "new"]]
    examples = [AspectExample(Item("x", 0, 1), words, 0, 1, [], []) for words in posts]
    assert learned_vocabulary(examples, vectors_of(tmp_path, GLOVE)) == ["new", "电池"]
    assert learned_vocabulary(examples, None) == ["good", "new", "池", "电", "电池"]


def test_an_encoder_gives_its_embedding_table(tiny_bert):
    vectors = load_vectors(tiny_bert, [], 0)
    assert vectors.rows("wifi") == [9, 10] and vectors.table.shape[1] == 16
