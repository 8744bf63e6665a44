"""The segmenter's candidates and their features, stated in NumPy as a reference for its kernels."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np
import regex

from proppr_parse.text.dictionary import ALONE, FIRST, LAST, MIDDLE, load_dictionary
from proppr_parse.text.hashing import code_points, feature_keys, span_keys
from proppr_parse.text.lattice import Lattice, best_spans, span_marginals
from proppr_parse.text.normalize import normalize

LONGEST_WORD = 8
_LONGEST_UNKNOWN_WORD = 4
# Wider than any feature looks, so that a run is segmented alike in every batch.
_MARGIN = "\n\n"

_NUMBER, _YEAR = "0", "9"
_NUMERALS = code_points(f"{_NUMBER}{_YEAR}零一二两三四五六七八九十百千万亿几")
_NUMBER_WORD = regex.compile(f"第[{_NUMBER}{_YEAR}]|[{_NUMBER}{_YEAR}](?:[年月日]|[百千万亿]{{1,2}})")
_FIRST_HAN = 0x3000
_ROUTE_LEAD = 0.3
_NUMBER_WORD_LEAD = 2.5


class PlainCandidates:
    """The candidate words of some runs, which are non-empty strings of Chinese characters and units."""

    def __init__(self, runs: Sequence[str]) -> None:
        self._dictionary = dictionary = load_dictionary()
        text = normalize(_MARGIN.join(["", *runs, ""]))
        self._codes = code_points(text)
        self.run_starts = np.cumsum([len(_MARGIN), *(len(run) + len(_MARGIN) for run in runs)])
        positions = np.arange(len(text))
        breaks = np.flatnonzero(self._codes == ord("\n"))
        room = breaks[np.searchsorted(breaks, positions)] - positions
        self._inside = room > 0

        starts, extra = np.nonzero(np.arange(LONGEST_WORD) < room[:, None])
        ends = starts + extra + 1
        keys = span_keys(self._codes, starts, ends)
        rows = dictionary.find(keys)
        self._character_rows, self._pair_rows = np.full((2, len(text)), -1)
        self._character_rows[starts[extra == 0]] = rows[extra == 0]
        self._pair_rows[starts[extra == 1]] = rows[extra == 1]

        # A unit joins its neighbours only in a dictionary word (T恤), a date or a numeral.
        units_before = np.concatenate([[0], np.cumsum(self._codes < _FIRST_HAN)])
        number_word_end = np.zeros(len(text), np.int64)
        for match in _NUMBER_WORD.finditer(text, overlapped=True):
            number_word_end[match.start()] = match.end()
        self._is_number_word = number_word_end[starts] == ends
        kept = (extra < _LONGEST_UNKNOWN_WORD) & (units_before[starts] == units_before[ends])
        kept |= (extra == 0) | (rows >= 0) | self._is_number_word

        self._keys, self._rows, self._is_number_word = keys[kept], rows[kept], self._is_number_word[kept]
        self.lattice = Lattice(starts[kept], ends[kept], np.searchsorted(starts[kept], self.run_starts))
        self._lengths = extra[kept] + 1
        self.in_dictionary = self._rows >= 0
        self._log_share = np.log(np.maximum(dictionary.counts[self._rows], 1)) - dictionary.log_total
        route_scores = np.where(self.in_dictionary | (self._lengths == 1), self._log_share, -1e4)
        self.on_route = best_spans(self.lattice, route_scores)
        """The words that jieba would choose from its dictionary."""
        self._route_chances = span_marginals(self.lattice, route_scores / 2)

    def prior_scores(self) -> np.ndarray:
        """Scores that choose jieba's words, and keep dates and numerals whole, where nothing was learned."""
        return (_ROUTE_LEAD * self.on_route + _NUMBER_WORD_LEAD * self._is_number_word) * self._lengths

    def features(self) -> tuple[np.ndarray, np.ndarray]:
        """Feature keys for a cut before each position of the text, and for each span."""
        route = np.flatnonzero(self.on_route)
        covering = np.zeros(len(self._codes), np.int64)
        covering[self._inside] = np.repeat(route, self._lengths[route])

        def of_route_word(column: np.ndarray) -> np.ndarray:
            return np.where(self._inside, column[covering], -1)

        offset = (np.arange(len(self._codes)) - self.lattice.starts[covering]) * self._inside
        word, tag = of_route_word(self._keys), of_route_word(self._dictionary.tags[self._rows])
        place = of_route_word(self._lengths) * LONGEST_WORD + offset
        share = of_route_word(self._log_share // 2)
        return self._cut_features(offset, word, tag, place, share), self._span_features(offset == 0, tag)

    def _cut_features(
        self, offset: np.ndarray, word: np.ndarray, tag: np.ndarray, place: np.ndarray, share: np.ndarray
    ) -> np.ndarray:
        dictionary = self._dictionary
        cut = offset == 0
        right = self._codes
        far_left, left, far_right = np.roll(right, 2), np.roll(right, 1), np.roll(right, -1)
        own_tag = dictionary.tags[self._character_rows]
        is_numeral = np.isin(right, _NUMERALS)
        is_pair = self._pair_rows >= 0
        across = _before(self._pair_rows)
        characters = dictionary.characters(right)
        alone, first, middle, last = (characters["places"][:, at] for at in (ALONE, FIRST, MIDDLE, LAST))
        ending_odds = np.logaddexp(alone, last) - np.logaddexp(first, middle)
        starting_odds = np.logaddexp(alone, first) - np.logaddexp(middle, last)
        chance = np.bincount(self.lattice.starts, self._route_chances, len(right)).clip(1e-3, 1 - 1e-3)
        return feature_keys(
            [
                (far_left,),
                (left,),
                (right,),
                (far_right,),
                (far_left, left),
                (left, right),
                (right, far_right),
                (left == right, far_left == right, left == far_right, cut),
                (_before(is_numeral), is_numeral, cut),
                (_before(is_numeral), right),
                # How jieba's route cuts here
                (left, cut),
                (right, cut),
                (left, _before(place)),
                (right, place),
                (_before(place), place),
                (_before(place), place, _before(tag), tag),
                (_before(place), _before(tag)),
                (place, tag),
                (place, share),
                (word, offset),
                (_before(word), tag, cut),
                (_before(tag), word, cut),
                (np.log(chance / (1 - chance)) // 2,),
                # What the dictionary says of the characters
                (_before(own_tag), own_tag, cut),
                (_before(own_tag), right, cut),
                (left, own_tag, cut),
                (_before(characters["last_tag"]), characters["first_tag"], cut),
                (_before(ending_odds) // 1, starting_odds // 1, cut),
                (dictionary.tags[across], cut),
                (np.log1p(dictionary.counts[across]) // 1.5, cut),
                (np.roll(is_pair, 2), _before(is_pair), is_pair, cut),
            ]
        )

    def _span_features(self, route_cut: np.ndarray, route_tag: np.ndarray) -> np.ndarray:
        dictionary = self._dictionary
        first, after, _ = self.lattice
        last = after - 1
        length = np.minimum(self._lengths, _LONGEST_UNKNOWN_WORD + 1)
        known, tag = self.in_dictionary, dictionary.tags[self._rows]
        cuts = np.cumsum(route_cut)
        fit = route_cut[first] + 2 * route_cut[after] + 4 * np.minimum(cuts[last] - cuts[first], 3)
        own_tag, pair_tag = dictionary.tags[self._character_rows], dictionary.tags[self._pair_rows]
        own_count = np.log1p(dictionary.counts[self._character_rows]) // 2
        characters = dictionary.characters(self._codes)
        return feature_keys(
            [
                (self._keys,),
                (route_tag[first - 1], self._keys),
                (self._keys, route_tag[after]),
                (length, self._codes[first]),
                (length, self._codes[last]),
                (length, fit, known),
                (length, fit, tag),
                (length, fit, route_tag[first], route_tag[last]),
                (length, np.floor(np.log(self._route_chances + 1e-5))),
                (length, tag),
                (length, np.floor(self._log_share)),
                (length, tag, np.floor(self._log_share / 3)),
                (length, known, own_tag[first], own_tag[last]),
                (length, known, own_count[first], own_count[last]),
                (length, known, pair_tag[first], pair_tag[last - 1] > 0),
                (length, known, pair_tag[first] > 0, pair_tag[last - 1]),
                (length, known, characters["first_tag"][first], characters["last_tag"][last]),
            ]
        )


def _before(column: np.ndarray) -> np.ndarray:
    return np.concatenate([column[-1:], column[:-1]])  # np.roll is slow on short columns
