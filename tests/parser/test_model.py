import hashlib
import pickle
import random
import re
from pathlib import Path

import numpy as np
import pytest

import proppr_parse as pp
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.logic.values import FIRST_ITEM
from proppr_parse.parser.checking import load_rules
from proppr_parse.parser.model import SHIPPED, pack_archive, unpack_archive
from proppr_parse.support.errors import ModelError

STORED = Path(__file__).with_name("stored")
FORMAT_1 = STORED / "format-1.model"


def test_a_model_of_format_1_still_gives_its_trees():
    expected = read_treebank(STORED / "format-1.conllu")
    found = pp.load(FORMAT_1).parse([tree.text for tree in expected])

    def arcs(trees):
        return [
            (t.form, t.tag, t.head, t.deprel, round(t.confidence or 0, 4)) for s in trees for t in s.tokens
        ]

    assert arcs(found) == arcs(expected)


def test_a_saved_model_parses_as_the_trained_one_did(train_text, tag_rules, starter, tmp_path):
    parser = train_text(tag_rules)
    before = [tree.to_conllu() for tree in parser.parse(starter)]
    parser.save(tmp_path / "m.model")
    assert [tree.to_conllu() for tree in pp.load(tmp_path / "m.model").parse(starter)] == before
    assert hashlib.sha256((tmp_path / "m.model").read_bytes()).hexdigest()[:16] in before[0]


def test_output_tells_edited_rules_from_other_weights(train_text, tag_rules):
    first, reseeded, edited = (
        re.findall(r"[0-9a-f]{16}", parser.parse("好")[0].model)
        for parser in (train_text(tag_rules), train_text(tag_rules, seed=2), train_text(tag_rules + "a."))
    )
    assert first[0] != reseeded[0] and first[1] == reseeded[1] != edited[1]


def test_a_cut_or_altered_file_is_refused_or_unharmed(tmp_path):
    content, chance = FORMAT_1.read_bytes(), random.Random(0)
    heads, refused = pp.load(FORMAT_1).parse("西瓜很甜")[0].heads, 0
    for attempt in range(60):
        at = chance.randrange(len(content))
        damaged = content[:at] + (b"" if attempt % 2 else bytes([content[at] ^ 0x55]) + content[at + 1 :])
        (tmp_path / "m.model").write_bytes(damaged)
        try:
            assert pp.load(tmp_path / "m.model").parse("西瓜很甜")[0].heads == heads
        except ModelError as error:
            refused += str(error).startswith(str(tmp_path / "m.model"))
    assert refused > 55


def add_labeller(header, arrays):
    header["queries"].append("relation")
    arrays.update({f"relation/{part}": arrays[f"edge/{part}"] for part in ("names", "values")})


@pytest.mark.parametrize(
    ("alter", "message"),
    [
        (lambda header, arrays: header.update(format=2, release="9.0"), "format 2, from proppr-parse 9.0"),
        (lambda header, arrays: (header.clear(), header.update(format=2)), "format 2; this release reads"),
        (lambda header, arrays: header.update(format="1"), "format version is not valid"),
        (lambda header, arrays: header["settings"].update(beam=4), "newer release: unknown setting beam"),
        (lambda header, arrays: header.update(lexicons=[]), "newer release: .* unknown predicate degree/2"),
        (lambda header, arrays: header.update(symbols=[]), "damaged"),
        (lambda header, arrays: header["symbols"].append("4"), "vocabulary is not valid"),
        (lambda header, arrays: header["symbols"].append("pair"), "vocabulary is not valid"),
        (add_labeller, "weights for relation/3, but no such rule"),
        (lambda header, arrays: header.update(labels=["a\tb"]), "label is not valid"),
        (lambda header, arrays: header.update(projective="no"), "kind of tree is not valid"),
        (lambda header, arrays: arrays["analyzer/tags"].put(0, 9), "tags holds a tag that no column"),
        (lambda header, arrays: arrays.update({"lexicon/0/weights": np.full(2, 1e300)}), "weights is not"),
        (lambda header, arrays: arrays.update({"lexicon/0/sources": np.full(2, 2**32)}), "sources is not"),
        (lambda header, arrays: header.update(queries=[]), "a pass has no weights"),
        (lambda header, arrays: arrays["edge/names"][0].fill(99), "edge/names is not valid"),
        (lambda header, arrays: arrays["edge/values"].fill(np.nan), "edge/values is not valid"),
        (lambda header, arrays: arrays["lexicon/0/rows"].fill(FIRST_ITEM + 10**6), "lexicon/0 is not valid"),
        (lambda header, arrays: arrays.pop("edge/values"), "a part is missing"),
    ],
)
def test_contents_are_checked_before_a_kernel_sees_them(tmp_path, alter, message):
    header, arrays = unpack_archive(FORMAT_1.read_bytes())
    alter(header, arrays)
    (tmp_path / "m.model").write_bytes(pack_archive(header, arrays))
    with pytest.raises(ModelError, match=rf"m\.model: .*{message}"):
        pp.load(tmp_path / "m.model")


def test_other_files_are_not_taken_for_models(tmp_path):
    (tmp_path / "m.model").write_bytes(pickle.dumps({}))
    with pytest.raises(ModelError, match="not a proppr-parse model"):
        pp.load(tmp_path / "m.model")
    with pytest.raises(ModelError, match="cannot read the model: No such file"):
        pp.load(tmp_path / "absent.model")


def test_the_shipped_model_is_small_current_and_holds_only_words(shipped):
    assert SHIPPED.stat().st_size <= 10_000_000
    assert shipped.model.sources == load_rules("rules/full.ppr").sources, "run tools/build_model.py"
    words = shipped.model.lexicons.symbols.names
    assert not [word for word in words if re.search(r"@\w|://|www\.|\.c(om|n)\b", word)]
    assert max(len(word) for word in words if not word.isascii()) <= 12
