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
