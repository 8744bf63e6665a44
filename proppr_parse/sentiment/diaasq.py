"""Items from DiaASQ's threads (Li et al. 2023)."""

from __future__ import annotations

from collections import defaultdict

from proppr_parse.corpus.diaasq import read_utterances
from proppr_parse.sentiment.items import Item
from proppr_parse.support.files import FilePath, display_name


def read_diaasq(path: FilePath) -> list[Item]:
    """One item for each aspect, or product without one, whose opinions in the same utterance agree.

    An item's `line` is the number of its thread.
    """
    file = display_name(path)
    items: list[Item] = []
    for utterance in read_utterances(path):
        polarities: dict[tuple[int, int], set[str]] = defaultdict(set)
        for judgement in utterance.judgements:
            polarities[judgement.aspect].add(judgement.polarity)
        items += (
            Item(utterance.text, *span, found.pop(), file, utterance.thread)
            for span, found in sorted(polarities.items())
            if len(found) == 1
        )
    return items
