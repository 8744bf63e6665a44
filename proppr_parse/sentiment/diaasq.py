"""Items from DiaASQ's threads (Li et al. 2023), whose text is split into characters."""

from __future__ import annotations

import json
from bisect import bisect_right
from collections import defaultdict
from collections.abc import Iterator
from itertools import accumulate
from typing import Any

from proppr_parse.sentiment.items import Item
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_text

_POLARITIES = {"pos": "positive", "neg": "negative"}  # neu, doubt and amb are neutral


def read_diaasq(path: FilePath) -> list[Item]:
    """An item's `line` is the number of its thread."""
    file = display_name(path)
    try:
        threads = json.loads(read_text(path))
        return [item for number, thread in enumerate(threads, 1) for item in _items(thread, file, number)]
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise InputError(
            f"damaged ({error!r}); to restore it: proppr-parse data fetch diaasq", file
        ) from None


def join_pieces(pieces: list[str]) -> tuple[str, list[int]]:
    """The text as typed, and where each piece starts. Only two Latin words, or two numbers, need a space."""
    text, starts = "", []
    for piece in pieces:
        joint = text[-1:] + piece[:1]
        if len(joint) == 2 and joint.isascii() and (joint.isalpha() or joint.isdigit()):
            text += " "
        starts.append(len(text))
        text += piece
    return text, starts


def _items(thread: dict[str, Any], file: str, number: int) -> Iterator[Item]:
    """One for each aspect, or product without one, whose opinions in the same utterance agree."""
    utterances = [sentence.split(" ") for sentence in thread["sentences"]]
    offsets = [0, *accumulate(map(len, utterances))]
    opinions: dict[tuple[int, int], set[str]] = defaultdict(set)
    for *places, polarity, _, _, _ in thread["triplets"]:
        product, aspect, opinion = zip(places[::2], places[1::2], strict=True)
        span = aspect if aspect[0] >= 0 else product
        if min(span[0], opinion[0]) >= 0 and bisect_right(offsets, span[0]) == bisect_right(
            offsets, opinion[0]
        ):
            opinions[span].add(_POLARITIES.get(polarity, "neutral"))
    for (first, stop), polarities in sorted(opinions.items()):
        if len(polarities) == 1:
            index = bisect_right(offsets, first) - 1
            pieces, first, last = utterances[index], first - offsets[index], stop - 1 - offsets[index]
            text, starts = join_pieces(pieces)
            yield Item(text, starts[first], starts[last] + len(pieces[last]), polarities.pop(), file, number)
