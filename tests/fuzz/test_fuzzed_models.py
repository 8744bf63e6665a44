"""A damaged model is refused by name as it loads, or else it gives trees that can be written and read."""

import io
import re
import zipfile

import numpy as np
import pytest
from reference.mutator import damaged_array, damaged_bytes, damaged_json, fuzz

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.explain.features import strongest_features
from proppr_parse.parser.model import pack_archive, unpack_archive
from proppr_parse.support.errors import ModelError

RELATION_RULES = """
relation(D, H, R) :- relationname(R), label(D, R).
label(D, R) :- {label(R, A) : haspos(D, A)}.
"""


@pytest.fixture
def parts(small_model):
    """The stored model with labels and a weighted lexicon added, so that it has every kind of part."""
    header, arrays = unpack_archive(small_model.read_bytes())
    header["sources"]["format-1.ppr"] += RELATION_RULES
    header |= {"labels": ["nsubj", "root"], "queries": [*header["queries"], "relation"]}
    arrays |= {f"relation/{part}": arrays[f"draft/{part}"] for part in ("names", "values")}
    return header, arrays | {"lexicon/0/weights": np.array([0.5, 2])}


@pytest.fixture
def use(saved):
    def use(content):
        path = saved("damaged.model", content)
        try:
            parser = pp.load(path)
        except ModelError as error:
            assert error.file == str(path)
            raise
        except pp.InputError as error:
            raise AssertionError("the refusal does not blame the model") from error
        try:
            (tree,) = parser.parse("西瓜很甜吧，我太喜欢3个了")
            assert all(0 <= token.confidence <= 1 for token in tree.tokens if token.confidence is not None)
            (again,) = read_treebank(saved("out.conllu", tree.to_conllu()))
            strongest_features(parser.model)
        except pp.InputError as error:
            raise AssertionError("the damage showed only after loading") from error
        assert again.heads == tree.heads

    return use


def test_altered_arrays(parts, use):
    header, arrays = parts

    def damage(chance):
        name = chance.choice(list(arrays))
        return name, damaged_array(chance, arrays[name])

    fuzz(100, damage, lambda change: use(pack_archive(header, arrays | dict([change]))))


def test_altered_header(parts, use):
    header, arrays = parts
    fuzz(100, lambda chance: damaged_json(chance, header), lambda other: use(pack_archive(other, arrays)))


def test_altered_zip_records(small_model, use):
    content = small_model.read_bytes()
    places = [
        found.start() + at for found in re.finditer(rb"PK[\1\3\5][\2\4\6]", content) for at in range(22)
    ]
    fuzz(60, lambda chance: damaged_bytes(chance, content, places), use)


def test_altered_array_headers(small_model, use):
    with zipfile.ZipFile(small_model) as archive:
        members = {name: archive.read(name) for name in archive.namelist()}

    def damage(chance):
        name = chance.choice([name for name in members if name.endswith(".npy")])
        return {name: damaged_bytes(chance, members[name], range(80))}

    def packed(change):
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            for name, member in (members | change).items():
                archive.writestr(name, member)
        return content.getvalue()

    fuzz(100, damage, lambda change: use(packed(change)))
