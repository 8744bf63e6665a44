"""DiaASQ's threads (Li et al. 2023), whose text is split into characters, as utterances."""

from __future__ import annotations

import json
from collections.abc import Iterator
from typing import Any, NamedTuple

from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_text

_POLARITIES = {"pos": "positive", "neg": "negative"}  # neu, doubt and amb are neutral


class Judgement(NamedTuple):
    """Spans of one utterance. Where no aspect is marked, the product is the aspect."""

    aspect: tuple[int, int]
    opinion: tuple[int, int]
    polarity: str
    product: tuple[int, int] | None


class Utterance(NamedTuple):
    """`thread` counts from 1."""

    id: str
    thread: int
    text: str
    judgements: list[Judgement]


def read_utterances(path: FilePath) -> list[Utterance]:
    """A judgement is kept if its aspect and its opinion lie in one utterance."""
    try:
        threads = enumerate(json.loads(read_text(path)), 1)
        return [utterance for number, thread in threads for utterance in _utterances(thread, number)]
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        cause = f"damaged ({error!r}); to restore it: proppr-parse data fetch diaasq"
        raise InputError(cause, display_name(path)) from None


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


def _utterances(thread: dict[str, Any], number: int) -> Iterator[Utterance]:
    offset = 0
    for index, sentence in enumerate(thread["sentences"]):
        pieces = sentence.split(" ")
        text, starts = join_pieces(pieces)
        judgements = []
        for *places, polarity, _, _, _ in thread["triplets"]:
            product, aspect, opinion = (
                _span(first - offset, stop - offset, pieces, starts)
                for first, stop in zip(places[::2], places[1::2], strict=True)
            )
            if places[2] < 0:
                product, aspect = None, product
            if aspect and opinion:
                judgements.append(Judgement(aspect, opinion, _POLARITIES.get(polarity, "neutral"), product))
        yield Utterance(f"{thread.get('doc_id', number)}-{index}", number, text, judgements)
        offset += len(pieces)


def _span(first: int, stop: int, pieces: list[str], starts: list[int]) -> tuple[int, int] | None:
    if not 0 <= first < stop <= len(pieces):
        return None
    return starts[first], starts[stop - 1] + len(pieces[stop - 1])
