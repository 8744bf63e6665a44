import numpy as np
import pytest

from proppr_parse.parser.training_data import analyzer_for, held_out_tags


@pytest.mark.parametrize(
    ("make", "name"),
    [(held_out_tags, "tags"), (lambda trees: analyzer_for(trees).to_arrays(), "transitions")],
)
def test_a_well_formed_cache_with_wrong_arrays_is_made_again(starter, tmp_path, monkeypatch, make, name):
    monkeypatch.setenv("PROPPR_PARSE_CACHE", str(tmp_path))
    before = make(starter[:5])
    (file,) = tmp_path.glob("*.npz")
    written = file.stat().st_ino
    np.testing.assert_equal(make(starter[:5]), before)
    assert file.stat().st_ino == written
    with np.load(file) as stored:
        arrays = dict(stored)
    np.savez(file, **arrays | {name: arrays[name][1:]})
    np.testing.assert_equal(make(starter[:5]), before)
