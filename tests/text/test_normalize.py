import zlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from proppr_parse.text.normalize import normalize


@pytest.mark.parametrize(
    ("typed", "plain"),
    [
        ("ＷｉＦｉ太慢！", "wifi太慢!"),
        ("後來這裡", "后来这里"),
        ("１２％", "12%"),
        ("……😂", "……😂"),
        ("", ""),
    ],
)
def test_width_case_and_script_are_folded(typed, plain):
    assert normalize(typed) == plain


@given(st.text(st.characters()))
def test_length_is_kept_so_that_offsets_hold(text):
    assert len(normalize(text)) == len(text)


def test_every_release_of_opencc_gives_the_spelling_that_models_were_trained_on():
    """If a new release fails this, add the characters that it changed to `_DISPUTED`."""
    characters = "".join(map(chr, range(0x4E00, 0x9FA6))) + "𠼤𰻞"
    assert zlib.crc32(normalize(characters).encode()) == 4131629817
