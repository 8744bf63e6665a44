"""The spans and pairs that the taggers put before the rules."""

from __future__ import annotations

import re
from collections.abc import Sequence

import numpy as np

from proppr_parse.opinions.aspects import AspectList
from proppr_parse.opinions.taggers import characters as c
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.crf import Crf
from proppr_parse.opinions.taggers.lattice import SpanLattice

REACH = 60  # the most characters between an aspect and its opinion, or its product

_LEAST_SPAN, _LEAST_PAIR = 0.015, 0.002
# Added to the label scores of a listed aspect: for being inside some aspect, and for being the whole of one.
_LISTED_INSIDE, _LISTED_WHOLE = 2.5, 1.0
_REPOST = re.compile("//,?@")


class Proposals:
    """For a batch of posts. Spans are rows of a start and an end among all the batch's characters."""

    def __init__(
        self, texts: Sequence[str], crf: Crf, network: o.SpanNetwork | None, aspects: AspectList | None = None
    ) -> None:
        self.text = text = c.Characters(texts)
        self.aspects = aspects
        self.outputs = network.read(text) if network else None
        bonus = _listed_bonus(text, aspects) if aspects else 0.0
        self.lattices = {"crf": SpanLattice(text, crf.scores(text) + bonus, crf.transitions)}
        if self.outputs is not None:
            self.lattices["network"] = SpanLattice(text, self.outputs[:, o.TAGS] + bonus)
        # A part is what one writer wrote: a post up to its first repost, or one repost in it.
        reposts = [
            first + found.start()
            for post, first in zip(text.texts, text.firsts.tolist(), strict=False)
            for found in _REPOST.finditer(post)
        ]
        self._parts = np.union1d(text.firsts, np.array(reposts, np.int64))
        self._reposts = frozenset(reposts)
        self.likely = [self._likely(role) for role in range(len(c.ROLES))]
        self.pairs = self._pairs()

    def probabilities(self, role: int, spans: np.ndarray) -> np.ndarray:
        """Taggers by spans."""
        return np.array([lattice.probabilities(role, *spans.T) for lattice in self.lattices.values()])

    def is_quoted(self, start: int) -> bool:
        return int(self._parts[self._parts.searchsorted(start, "right") - 1]) in self._reposts

    @property
    def posts_with_pairs(self) -> set[int]:
        return set(self.text.posts[self.pairs[:, 0]].tolist())

    def near(self, spans: np.ndarray, others: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The numbers of each span and each of the sorted `others` in its reach and part, clear of it."""
        parts = self._parts.searchsorted(spans[:, 0], "right")
        low = others[:, 0].searchsorted(np.maximum(spans[:, 0] - REACH, self._parts[parts - 1]))
        high = others[:, 0].searchsorted(np.minimum(spans[:, 1] + REACH, self._parts[parts]))
        own, other = np.repeat(np.arange(len(spans)), high - low), o.members(np.column_stack([low, high]))[0]
        apart = (spans[own, 1] <= others[other, 0]) | (others[other, 1] <= spans[own, 0])
        return own[apart], other[apart]

    def _likely(self, role: int) -> np.ndarray:
        spans = np.unique(
            np.vstack([each.likely(role, _LEAST_SPAN) for each in self.lattices.values()]), axis=0
        )
        edges = self.text.codes[spans - [0, 1]]
        return spans[~np.isin(edges, (ord(" "), ord(","))).any(axis=1)]

    def _pairs(self) -> np.ndarray:
        """Rows of an aspect's span and then an opinion's."""
        aspects, opinions = self.likely[c.ASPECT], self.likely[c.OPINION]
        opinion, aspect = self.near(opinions, aspects)
        chances = (
            self.probabilities(c.ASPECT, aspects)[:, aspect]
            * self.probabilities(c.OPINION, opinions)[:, opinion]
        )
        kept = chances.mean(axis=0) >= _LEAST_PAIR
        return np.hstack([aspects[aspect[kept]], opinions[opinion[kept]]])


def _listed_bonus(text: c.Characters, aspects: AspectList) -> np.ndarray:
    bonus = np.zeros((len(text), c.LABELS), np.float32)
    for post, first in zip(text.texts, text.firsts.tolist(), strict=False):
        for start, end in aspects.find(post):
            places = np.arange(first + start, first + end)
            bonus[places, c.label(c.ASPECT, 0) : c.label(c.ASPECT + 1, 0)] = _LISTED_INSIDE
            bonus[places, c.span_labels(c.ASPECT, end - start)] += _LISTED_WHOLE
    return bonus
