"""A batch of posts, with their trees and proposals, as the facts behind the built-in predicates."""

from __future__ import annotations

from collections.abc import Collection, Sequence
from functools import cached_property

import numpy as np

from proppr_parse.engine.sequences import item_values
from proppr_parse.logic.relations import AFTER_LAST, BEFORE_FIRST
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO, Symbols
from proppr_parse.opinions.opinion import POLARITIES, Span
from proppr_parse.opinions.proposals import Proposals
from proppr_parse.opinions.taggers import outputs as o
from proppr_parse.opinions.taggers.characters import ASPECT, OPINION, PRODUCT, ROLES
from proppr_parse.query.facts import FinishedTrees
from proppr_parse.trees.sentence import Sentence

# To the engine a span is an integer, from a range that no rule would write.
FIRST_SPAN = ZERO + 50_000_000

_LONGEST_LENGTH, _MOST_COUNTED = 8, 3
_GAPS = np.array([0, 1, 2, 3, 5, 8, 13, 21, 34])
_CUTS = ("neither", "start", "end", "both")
_PAUSES = [ord(mark) for mark in ",。!?;"]
_SURE = 0.3
_SMALLEST = 1e-4


class SpanFacts(FinishedTrees):
    """The spans are those that a tagger finds likely, and every word. Arrays of spans hold their numbers.

    A post that was not parsed has a tree without tokens, and no spans.
    """

    def __init__(
        self, proposals: Proposals, trees: Sequence[Sentence], wanted: Collection[Signature], symbols: Symbols
    ) -> None:
        super().__init__(trees, wanted, symbols)
        self.proposals, self.text = proposals, proposals.text
        offsets = np.array([(t.start, t.end) for tree in trees for t in tree.tokens], np.int64).reshape(-1, 2)
        self._words = offsets + np.repeat(self.text.firsts[:-1], self.lengths)[:, None]
        self._word_at = np.full(len(self.text), -1)
        self._word_at[o.members(self._words)[0]] = np.repeat(np.arange(len(offsets)), np.diff(offsets)[:, 0])
        spans = np.vstack([self._words, *proposals.likely])
        self._keys = np.unique(_keys(spans[(self._word_at[spans - [0, 1]] >= 0).all(axis=1)]))
        self.spans = np.column_stack([self._keys >> 32, self._keys & 0xFFFFFFFF])
        self._likely = [numbers[numbers >= 0] for numbers in map(self.numbers_of, proposals.likely)]
        self._chances = np.array([proposals.probabilities(role, self.spans) for role in range(len(ROLES))])
        pairs = self.numbers_of(proposals.pairs.reshape(-1, 2)).reshape(-1, 2)
        self.proposed = pairs[(pairs >= 0).all(axis=1)]
        self._add_characters()
        self._add_words()
        self._add_tags()
        self.describe_pairs(self.proposed)

    def numbers_of(self, spans: np.ndarray) -> np.ndarray:
        """The number of each span, or -1."""
        keys = _keys(spans)
        places = self._keys.searchsorted(keys)
        return np.where(np.r_[self._keys, -1][places] == keys, places, -1)

    def post_of(self, span: int) -> int:
        return int(self.text.posts[self.spans[span, 0]])

    def offsets(self, span: int) -> Span:
        """In its own post."""
        start, end = (self.spans[span] - self.text.firsts[self.post_of(span)]).tolist()
        return start, end

    def describe_pairs(self, pairs: np.ndarray) -> None:
        """Set the facts about pairs, for these rows of an aspect and an opinion."""
        both, (aspects, opinions) = (FIRST_SPAN + pairs).T, pairs.T
        first, second = (
            self.spans[pairs.min(axis=1, initial=len(self.spans))],
            self.spans[pairs.max(axis=1, initial=0)],
        )
        start, end = np.minimum(first[:, 1], second[:, 0]), second[:, 0]
        zones = self.encode(f"{side}{gap}" for side in ("right", "left") for gap in _GAPS).reshape(2, -1)
        self._add("gap", *both, zones[(opinions < aspects) * 1, _GAPS.searchsorted(end - start, "right") - 1])

        def count_between(marks: np.ndarray) -> np.ndarray:
            totals = np.r_[0, np.cumsum(marks)]
            return ZERO + np.minimum(totals[end] - totals[start], _MOST_COUNTED)

        self._add("pauses", *both, count_between(np.isin(self.text.codes, _PAUSES)))
        links = -(end - start) / 8
        if self._vectors:
            links = (self._vectors[0][aspects] * self._vectors[1][opinions]).sum(axis=1)
        known = slice(None) if self._vectors else slice(0)
        self._add("linked", *both[:, known], weights=links[known].clip(-8, 8) / 4)
        counts, shortfalls = [], []
        for role, own, other in ((ASPECT, aspects, opinions), (OPINION, opinions, aspects)):
            chances = self._chances[role].mean(axis=0)
            sure = self._best[role][chances[self._best[role]] >= _SURE]
            counts.append(count_between(np.bincount(self.spans[sure, 0], minlength=len(self.text))))
            strengths, best = (
                np.log(chances[own] + _SMALLEST) - np.logaddexp(0, -links),
                np.full(len(self.spans), -np.inf),
            )
            np.maximum.at(best, other, strengths)
            shortfalls.append(np.minimum(best[other] - strengths, 6) / 3)
        by_role = *np.tile(both, 2), np.repeat(self.encode(ROLES[:2]), len(pairs))
        self._add("intervening", *by_role, np.concatenate(counts))
        self._add("behind", *by_role, weights=np.concatenate(shortfalls))

    def _add(self, name: str, *columns: np.ndarray, weights: np.ndarray | None = None) -> None:
        if (signature := Signature(name, len(columns))) in self.wanted:
            self.add_table(signature, *columns, weights=weights)

    def _add_characters(self) -> None:
        text, (starts, ends), values = self.text, self.spans.T, FIRST_SPAN + np.arange(len(self.spans))
        texts = [text.joined[start:end] for start, end in self.spans.tolist()]
        self._add("spantext", values, self.encode(texts))
        self._add("spanlength", values, ZERO + np.minimum(ends - starts, _LONGEST_LENGTH))
        distinct, numbers = np.unique(text.codes, return_inverse=True)
        chars = self.encode(map(chr, distinct.tolist()))[numbers]
        self._add("opens", values, chars[starts])
        self._add("closes", values, chars[ends - 1])
        for name, step, edge, beyond in (
            ("before", -1, starts, BEFORE_FIRST),
            ("after", 1, ends - 1, AFTER_LAST),
        ):
            beside = text.shifted(chars, step)[edge]
            self._add(f"char{name}", values, np.where(beside < 0, self.symbols[beyond], beside))
        held = np.unique(np.repeat(values, ends - starts) << 32 | chars[o.members(self.spans)[0]])
        self._add("spanchar", held >> 32, held & 0xFFFFFFFF)
        names = map(self.proposals.aspects.name_of, texts) if self.proposals.aspects else ()
        listed = {number: name for number, name in enumerate(names) if name}
        self._add("listed", values[list(listed)], self.encode(listed.values()))

    def _add_words(self) -> None:
        values, tokens = FIRST_SPAN + np.arange(len(self.spans)), item_values(self.members)
        firsts, lasts = self._word_at[self.spans - [0, 1]].T
        self._add("firstword", values, tokens[firsts])
        self._add("lastword", values, tokens[lasts])
        cuts = (self._words[firsts, 0] == self.spans[:, 0]) + 2 * (self._words[lasts, 1] == self.spans[:, 1])
        self._add("wordcuts", values, self.encode(_CUTS)[cuts])
        self._add("wordspan", tokens, FIRST_SPAN + self.numbers_of(self._words))
        words = o.members(np.column_stack([firsts, lasts + 1]))[0]
        owners = np.repeat(np.arange(len(values)), lasts + 1 - firsts)
        self._add("spanword", values[owners], tokens[words])
        # The head is the last word whose own head lies outside the span.
        above = np.where(
            self.trees.heads[words] > 0, words + self.trees.heads[words] - self.places[words], -1
        )
        outside, heads = (above < firsts[owners]) | (above > lasts[owners]), firsts.copy()
        np.maximum.at(heads, owners[outside], words[outside])
        self._add("headword", values, tokens[heads])

    def _add_tags(self) -> None:
        roles, taggers = self.encode(ROLES), self.encode(self.proposals.lattices)
        role, tagger, span = np.indices(self._chances.shape).reshape(3, -1)
        chances = self._chances.ravel().clip(_SMALLEST, 1 - _SMALLEST)
        self._add(
            "tagged",
            FIRST_SPAN + span,
            taggers[tagger],
            roles[role],
            weights=np.log(chances / (1 - chances)) / 4,
        )
        role, span = np.indices(self._chances[:, 0].shape).reshape(2, -1)
        tenths = (self._chances.mean(axis=1).ravel() * 10).astype(int).clip(max=9)
        self._add("tagtenths", FIRST_SPAN + span, roles[role], ZERO + tenths)
        self._add(
            "likeliest", FIRST_SPAN + np.concatenate(self._best), np.repeat(roles, list(map(len, self._best)))
        )
        self._add("proposed", *(FIRST_SPAN + self.proposed).T)
        aspects, names = self._likely[ASPECT], np.union1d(self._likely[ASPECT], self._likely[PRODUCT])
        aspect, name = self.proposals.near(self.spans[aspects], self.spans[names])
        self._add("named", FIRST_SPAN + aspects[aspect], FIRST_SPAN + names[name])
        outputs = self.proposals.outputs
        leanings = np.zeros((0, 3)) if outputs is None else o.polarity_probabilities(outputs, self.spans)
        span, polarity = np.indices(leanings.shape).reshape(2, -1)
        logs = np.log(leanings.ravel().clip(_SMALLEST)) / 2
        self._add("leans", FIRST_SPAN + span, self.encode(POLARITIES)[polarity], weights=logs)

    @cached_property
    def _vectors(self) -> tuple[np.ndarray, np.ndarray] | None:
        outputs = self.proposals.outputs
        return None if outputs is None else o.span_vectors(self.text, outputs, self.spans)

    @cached_property
    def _best(self) -> list[np.ndarray]:
        """For each role, the likely spans that no likelier one overlaps."""
        best = []
        for numbers, chances in zip(self._likely, self._chances.mean(axis=1), strict=True):
            places = o.members(self.spans[numbers])[0]
            owners, tops = np.repeat(numbers, np.diff(self.spans[numbers])[:, 0]), np.zeros(len(self.text))
            np.maximum.at(tops, places, chances[owners])
            best.append(np.setdiff1d(numbers, owners[chances[owners] < tops[places]]))
        return best


def _keys(spans: np.ndarray) -> np.ndarray:
    return spans[:, 0] << 32 | spans[:, 1]
