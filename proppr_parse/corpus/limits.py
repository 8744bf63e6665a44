"""How large a record of a corpus may be, in characters."""

from __future__ import annotations

LONGEST_POST = 200_000
LONGEST_LINE = 10_000_000
"""Also of a table's row or a CoNLL sentence, which may have several lines."""


def post_too_long(length: int) -> str:
    return f"the post has {length:,} characters, and the limit is {LONGEST_POST:,}; split it"
