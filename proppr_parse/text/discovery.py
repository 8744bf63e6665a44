"""Finding the words of unlabelled posts that the dictionary lacks.

A word's parts stick together (cohesion), and it has many different neighbours (branching entropy).
"""

from __future__ import annotations

import tempfile
from collections.abc import Iterable
from typing import NamedTuple

import numpy as np
from scipy.special import xlogy

from proppr_parse.text.candidates import Candidates
from proppr_parse.text.hashing import code_points
from proppr_parse.text.word_counts import (
    EDGE,
    LONGEST,
    Counts,
    Strings,
    occurrences,
    rows_of,
    spelling,
    spool,
)
from proppr_parse.text.word_filters import FAMILY_NAMES, is_name, is_phrase

LEAST_USES = 8

_LEAST_COHESION = 4.8
_LEAST_ENTROPY = 1.6
_MOST_OF_ONE_NEIGHBOUR = 0.45
_MOST_AFTER_FAMILY_NAME = 0.15
_MOST_CANDIDATES = 30_000
_CLASSES = 127
"""Neighbours are counted by their code's remainder, with one more class for the edge of a run."""


class NewWord(NamedTuple):
    word: str
    uses: int


def discover_words(posts: Iterable[str], least_uses: int = LEAST_USES) -> list[NewWord]:
    """The new words of some posts, normalised, the commonest first. The posts are read once."""
    with tempfile.TemporaryFile() as file:
        batches = spool(posts, file)
        keys = _cohesive(Counts(occurrences(file, batches)), least_uses)
        if not len(keys):
            return []
        uses, is_free = _free_standing(keys, occurrences(file, batches))
    kept = is_free & (uses >= least_uses)
    found = [
        NewWord(spelling(key), n) for key, n in zip(keys[kept].tolist(), uses[kept].tolist(), strict=True)
    ]
    pieces = _dictionary_cuts([entry.word for entry in found])
    words = (
        entry
        for entry, cut in zip(found, pieces, strict=True)
        if not (is_phrase(cut) or is_name(cut, entry.uses))
    )
    return sorted(words, key=lambda entry: (-entry.uses, entry.word))


def _cohesive(counts: Counts, least_uses: int) -> np.ndarray:
    """The sorted keys of the strings that are far commoner than chance, however they are halved."""
    frequent = counts.counts >= least_uses
    keys, uses = counts.keys[frequent], counts.counts[frequent]
    information = np.full(len(keys), np.inf)
    for bits in range(16, 16 * LONGEST, 16):
        left, right = counts.of(keys >> np.uint64(bits)), counts.of(keys & np.uint64((1 << bits) - 1))
        is_cut_here = (left >= uses) & (right >= uses)
        mutual = np.log(uses * (counts.words / np.maximum(left * right, 1)))
        information = np.where(is_cut_here, np.minimum(information, mutual), information)
    # A rare string needs more cohesion to be believed, and a long one is more often a phrase.
    needed = _LEAST_COHESION + 1 / np.sqrt(uses / LEAST_USES) + 0.5 * (keys >> np.uint64(32) > 0)
    kept = np.flatnonzero(np.isfinite(information) & (information >= needed))
    return np.sort(keys[kept[np.argsort(-uses[kept], kind="stable")[:_MOST_CANDIDATES]]])


def _free_standing(keys: np.ndarray, found: Iterable[Strings]) -> tuple[np.ndarray, np.ndarray]:
    """How often the dictionary cuts each string, and whether it is no part of a longer word or name."""
    neighbours = np.zeros((2, len(keys), _CLASSES + 1), np.int32)
    after_family_name = np.zeros(len(keys), np.int64)
    family_names = code_points("".join(FAMILY_NAMES))
    for strings in found:
        rows = rows_of(keys, strings.keys)
        wanted = (rows >= 0) & strings.is_cut
        rows, left, right = rows[wanted], strings.left[wanted], strings.right[wanted]
        for side, codes in zip(neighbours, (left, right), strict=True):
            np.add.at(side, (rows, np.where(codes == EDGE, _CLASSES, codes % _CLASSES)), 1)
        np.add.at(after_family_name, rows, np.isin(left, family_names))
    uses = neighbours[0].sum(axis=1)
    total = np.maximum(uses, 1)
    is_free = after_family_name <= _MOST_AFTER_FAMILY_NAME * total
    for side in neighbours:
        shares = side[:, :-1] / total[:, None]
        # Each edge counts as a neighbour that was never met before.
        entropy = side[:, -1] / total * np.log(total) - xlogy(shares, shares).sum(axis=1)
        is_free &= (entropy >= _LEAST_ENTROPY) & (shares.max(axis=1) <= _MOST_OF_ONE_NEIGHBOUR)
    return uses, is_free


def _dictionary_cuts(words: list[str]) -> list[list[str]]:
    if not words:
        return []
    candidates = Candidates(words)
    starts, ends, firsts = candidates.lattice
    return [
        [
            word[starts[span] - origin : ends[span] - origin]
            for span in first + np.flatnonzero(candidates.on_route[first:stop])
        ]
        for word, origin, first, stop in zip(words, candidates.run_starts, firsts, firsts[1:], strict=False)
    ]
