"""The scored arcs of a batch of sentences, and the heads chosen from them."""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from proppr_parse.support.jit import inline, kernel
from proppr_parse.trees import decoders

GREEDY, PROJECTIVE, ANY_TREE = range(3)
NO_HEAD = -1

# An arc without a proof is worse than any with one, and a long one is worse than a short one.
_UNPROVED = -1e4
_LONGEST_UNPROVED = 300


class Arcs(NamedTuple):
    """Rows `starts[w]:starts[w + 1]` are the arcs of word w, counting through the batch."""

    starts: np.ndarray  # int64
    heads: np.ndarray  # int32: the place in the sentence, with 0 for the root
    scores: np.ndarray  # float64: they sum to 1 for each word

    @classmethod
    def none(cls, words: int) -> Arcs:
        return cls(np.zeros(words + 1, np.int64), np.zeros(0, np.int32), np.zeros(0))

    @property
    def words(self) -> np.ndarray:
        """The word of each row."""
        return np.arange(len(self.starts) - 1).repeat(self.starts[1:] - self.starts[:-1])

    @classmethod
    def join(cls, parts: Sequence[Arcs]) -> Arcs:
        parts = [cls.none(0), *parts]
        counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        heads, scores = (np.concatenate([part[field] for part in parts]) for field in (1, 2))
        return cls(np.cumsum(counts), heads, scores)

    def split(self, lengths: np.ndarray) -> Iterator[Arcs]:
        """The arcs of each sentence."""
        for first, end in pairwise(np.r_[0, np.cumsum(lengths)]):
            rows = slice(self.starts[first], self.starts[end])
            yield Arcs(self.starts[first : end + 1] - rows.start, self.heads[rows], self.scores[rows])

    def select(self, kept: np.ndarray) -> Arcs:
        (rows,) = kept.nonzero()
        return Arcs(rows.searchsorted(self.starts), self.heads[rows], self.scores[rows])

    def score_of(self, heads: np.ndarray) -> np.ndarray:
        """The score of one head for each word; 0 where that arc has no proof."""
        words = self.words
        chosen = self.heads == heads[words]
        return np.bincount(words[chosen], self.scores[chosen], len(heads))


def choose_heads(
    lengths: np.ndarray,
    arcs: Arcs,
    method: int,
    forbidden: Arcs | None = None,
    forced: Arcs | None = None,
    many_roots: bool = False,
) -> np.ndarray:
    """A head for each word. A sentence whose constraints cannot be met has `NO_HEAD` throughout."""
    words, size = int(lengths.sum()), int(lengths.max(initial=0)) + 1
    heads = np.full(words, NO_HEAD, np.int32)
    work = np.empty(3 * size * size + size), np.empty(size * size + 11 * size, np.int32)
    constraints = forbidden or Arcs.none(words), forced or Arcs.none(words)
    given = lengths.astype(np.int64), arcs, *constraints, many_roots, *work, heads
    # Two kernels, so that a projective parser seldom has to compile the second.
    if method != PROJECTIVE or not _choose_projective(*given):
        _choose_others(*given, method)
    return heads


def is_projective(heads: list[int]) -> bool:
    spans = sorted((min(word, head), -max(word, head)) for word, head in enumerate(heads, 1))
    open_ends: list[int] = []
    for start, negated_end in spans:
        while open_ends and open_ends[-1] <= start:
            open_ends.pop()
        if open_ends and open_ends[-1] < -negated_end:
            return False
        open_ends.append(-negated_end)
    return True


@kernel
def _choose_projective(
    lengths: np.ndarray,
    arcs: Arcs,
    forbidden: Arcs,
    forced: Arcs,
    many_roots: bool,
    reals: np.ndarray,
    ints: np.ndarray,
    heads: np.ndarray,
) -> bool:
    """Returns whether every sentence got a tree."""
    first, all_found = 0, True
    for length in lengths:
        size = length + 1
        scores, chosen = reals[: size * size].reshape((size, size)), ints[:size]
        found = length == 0
        # Proved arcs alone come first, since few arcs decode fast.
        for unproved in (0, _LONGEST_UNPROVED):
            if not found:
                _fill_scores(scores, first, unproved, arcs, forbidden, forced)
                found = decoders.best_projective_tree(
                    scores, many_roots, chosen, reals[size * size :], ints[size:]
                )
        for word in range(length if found else 0):
            heads[first + word] = chosen[word + 1]
        first, all_found = first + length, all_found and found
    return all_found


@kernel
def _choose_others(
    lengths: np.ndarray,
    arcs: Arcs,
    forbidden: Arcs,
    forced: Arcs,
    many_roots: bool,
    reals: np.ndarray,
    ints: np.ndarray,
    heads: np.ndarray,
    method: int,
) -> None:
    """For the sentences without heads. Where constraints rule out every projective tree, arcs may cross."""
    first = 0
    for length in lengths:
        size = length + 1
        scores, chosen = reals[: size * size].reshape((size, size)), ints[:size]
        for attempt in range(2 if method == PROJECTIVE else 0, 3):
            if length == 0 or heads[first] != NO_HEAD:
                break
            _fill_scores(scores, first, (0, _LONGEST_UNPROVED, size)[attempt], arcs, forbidden, forced)
            if method == GREEDY:
                found = _best_heads(scores, chosen)
            else:
                found = decoders.best_tree(scores, many_roots, chosen, reals[size * size :], ints[size:])
            for word in range(length if found else 0):
                heads[first + word] = chosen[word + 1]
        first += length


@inline
def _fill_scores(
    scores: np.ndarray, first: int, unproved: int, arcs: Arcs, forbidden: Arcs, forced: Arcs
) -> None:
    """`unproved` is how long an arc without a proof may be; 0 allows none."""
    for word in range(1, len(scores)):
        row, number = scores[word], first + word - 1
        for head in range(len(row)):
            row[head] = -math.inf
        if unproved:
            for head in range(max(word - unproved, 1), min(word + unproved + 1, len(row))):
                row[head] = _UNPROVED - abs(head - word - 0.25)  # most words lean on the next one
            row[0] = _UNPROVED - 2
        for arc in range(arcs.starts[number], arcs.starts[number + 1]):
            row[arcs.heads[arc]] = math.log(max(arcs.scores[arc], 1e-300))
        row[word] = -math.inf
        for arc in range(forbidden.starts[number], forbidden.starts[number + 1]):
            row[forbidden.heads[arc]] = -math.inf
        allowed = range(forced.starts[number], forced.starts[number + 1])
        for head in range(len(row) if len(allowed) else 0):
            is_allowed = False
            for arc in allowed:
                is_allowed |= forced.heads[arc] == head
            if not is_allowed:
                row[head] = -math.inf


@inline
def _best_heads(scores: np.ndarray, heads: np.ndarray) -> bool:
    for word in range(1, len(scores)):
        heads[word] = 0
        for head in range(len(scores)):
            if scores[word, head] > scores[word, heads[word]]:
                heads[word] = head
        if scores[word, heads[word]] == -math.inf:
            return False
    return True
