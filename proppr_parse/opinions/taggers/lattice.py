"""The probability of every span, from the scores of its characters' labels."""

from __future__ import annotations

import numpy as np

from proppr_parse.opinions.taggers import characters as c
from proppr_parse.text.chain import forward_backward

_IMPOSSIBLE = -40.0
_PLACES = np.r_[c.ALONE, np.tile(np.arange(4), len(c.ROLES))]  # outside, a character stands alone
_ROLES = np.r_[-1, np.repeat(np.arange(len(c.ROLES)), 4)]
_OPENS, _CLOSES = np.isin(_PLACES, (c.FIRST, c.ALONE)), np.isin(_PLACES, (c.LAST, c.ALONE))
_MAY_FOLLOW = (_CLOSES[:, None] & _OPENS) | (~_CLOSES[:, None] & ~_OPENS & (_ROLES[:, None] == _ROLES))


class SpanLattice:
    """Over the label sequences that spell whole spans. `scores` is characters by labels."""

    def __init__(self, text: c.Characters, scores: np.ndarray, transitions: np.ndarray | float = 0.0) -> None:
        self._text = text
        firsts = np.unique(text.firsts)
        scores = np.maximum(scores - scores.max(axis=1, keepdims=True), _IMPOSSIBLE / 2).astype(np.float64)
        scores[firsts[:-1]] += _IMPOSSIBLE * 2 * ~_OPENS
        scores[firsts[1:] - 1] += _IMPOSSIBLE * 2 * ~_CLOSES
        self._links = np.exp(np.clip(transitions, _IMPOSSIBLE / 2, -_IMPOSSIBLE / 2)) * _MAY_FOLLOW
        self._potentials, self._forward, self._backward = forward_backward(scores, self._links, firsts)

    def probabilities(self, role: int, starts: np.ndarray, ends: np.ndarray) -> np.ndarray:
        """That each span, which must lie in one post, is marked in this role."""
        first, inside, last, alone = (c.label(role, place) for place in range(4))
        links, lasts = self._links, ends - 1
        steps = np.r_[0, np.cumsum(np.log(self._potentials[:, inside] * links[inside, inside] + 1e-300))]
        through = links[first, inside] * links[inside, last] / links[inside, inside]
        middle = np.exp(steps[lasts] - steps[np.minimum(starts + 1, lasts)])
        middle *= np.where(ends - starts > 2, through, links[first, last])
        longer = (
            self._forward[starts, first]
            * middle
            * self._potentials[lasts, last]
            * self._backward[lasts, last]
        )
        return np.where(ends - starts > 1, longer, self._marginals(alone)[starts]).clip(0, 1)

    def likely(self, role: int, floor: float) -> np.ndarray:
        """The start and end of each span whose probability in this role reaches `floor`."""
        first, _, last, alone = (self._marginals(c.label(role, place)) for place in range(4))
        opening = np.flatnonzero(first + alone >= floor)
        starts = np.repeat(opening, c.LONGEST_SPAN)
        ends = (opening[:, None] + np.arange(1, c.LONGEST_SPAN + 1)).ravel()
        kept = ends <= self._text.firsts[self._text.posts[starts] + 1]
        kept[kept] = (last + alone)[ends[kept] - 1] >= floor
        spans = np.column_stack([starts[kept], ends[kept]])
        return spans[self.probabilities(role, *spans.T) >= floor]

    def _marginals(self, label: int) -> np.ndarray:
        return self._forward[:, label] * self._backward[:, label]
