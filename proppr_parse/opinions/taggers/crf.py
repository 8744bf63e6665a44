"""A character CRF. It learns in seconds without PyTorch, so it is the tagger that follows a user's labels."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from proppr_parse.opinions.opinion import LabelledPost
from proppr_parse.opinions.taggers.characters import LABELS, Characters, gold_labels
from proppr_parse.text.chain import train_chain
from proppr_parse.text.dictionary import load_dictionary
from proppr_parse.text.hashing import feature_keys, span_keys
from proppr_parse.text.stored import Arrays, checked
from proppr_parse.text.weights import Weights

_LONGEST_WORD = 4
_DIGIT, _LATIN, _HAN, _OTHER = range(4)
# Beyond this size the features that were seen once are dropped, which halves the model.
_LARGE = 50_000
_LEAST_WEIGHT, _STEP = 0.025, 1 / 64  # coarse weights pack into half the room


@dataclass(frozen=True)
class Crf:
    weights: Weights
    transitions: np.ndarray

    @classmethod
    def train(cls, posts: Sequence[LabelledPost], seed: int) -> Crf:
        text = Characters([post.text for post in posts])
        keys, rows, counts = np.unique(_features(text), return_inverse=True, return_counts=True)
        gold = np.concatenate([gold_labels(post) for post in posts])
        rows, priors = rows.reshape(len(text), -1).astype(np.int32), np.zeros((len(text), LABELS), np.float32)
        values, transitions = train_chain(rows, priors, gold, np.unique(text.firsts), seed)
        values = np.where(np.abs(values) < _LEAST_WEIGHT, 0, np.rint(values / _STEP) * _STEP)
        kept = counts > (len(text) > _LARGE)
        return cls(Weights.pruned(keys[kept], values[kept]), transitions.astype(np.float32))

    def scores(self, text: Characters) -> np.ndarray:
        return self.weights.scores(_features(text))

    def to_arrays(self) -> dict[str, np.ndarray]:
        return {**self.weights.to_arrays("crf"), "crf_transitions": self.transitions}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> Crf:
        transitions = checked(arrays, "crf_transitions", np.float32, LABELS, LABELS)
        return cls(Weights.from_arrays(arrays, "crf", LABELS), transitions)


def _features(text: Characters) -> np.ndarray:
    codes = text.codes
    kinds = np.select(
        [(codes >= 48) & (codes < 58), (codes >= 97) & (codes < 123), codes >= 0x3400], range(3), _OTHER
    )
    char = {offset: text.shifted(codes, offset) for offset in range(-3, 4)}
    kind = {offset: text.shifted(kinds, offset) for offset in range(-1, 2)}
    known = load_dictionary().characters(codes)
    (opening, opening_key), (closing, closing_key), covering = _dictionary_words(text)
    before, after = text.shifted(closing, -1), text.shifted(opening, 1)
    return feature_keys(
        [
            *([char[offset]] for offset in range(-3, 4)),
            *([char[offset], char[offset + 1]] for offset in range(-2, 2)),
            *([char[offset], char[offset + 1], char[offset + 2]] for offset in range(-2, 1)),
            [kind[-1], kind[0], kind[1]],
            [known["first_tag"], known["last_tag"]],
            [opening, covering],
            [closing, covering],
            [before, opening],
            [closing, after],
            [opening, char[-1]],
            [closing, char[1]],
            [before, char[0]],
            [after, char[0]],
            [opening_key],
            [closing_key],
        ]
    )


def _dictionary_words(text: Characters) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """For each character: the tag with the length, and the key, of the longest word that it opens; the
    same for the one that it closes; and the tag of the longest that it lies inside."""
    dictionary = load_dictionary()
    opening, closing = np.zeros((2, 2, len(text)), np.int64)
    covering = np.zeros(len(text), np.int64)
    for length in range(1, _LONGEST_WORD + 1):
        starts = np.flatnonzero(np.arange(len(text)) + length <= text.firsts[text.posts + 1])
        keys = span_keys(text.codes, starts, starts + length)
        rows = dictionary.find(keys)
        starts, keys, tags = (
            starts[rows >= 0],
            keys[rows >= 0],
            dictionary.tags[rows[rows >= 0]].astype(np.int64),
        )
        opening[:, starts] = closing[:, starts + length - 1] = tags * 8 + length, keys
        for inner in range(1, length - 1):
            covering[starts + inner] = tags
    return opening, closing, covering
