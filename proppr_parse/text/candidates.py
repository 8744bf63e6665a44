"""The spans of a text that could be words."""

from __future__ import annotations

import math
from collections.abc import Sequence
from itertools import accumulate

import numpy as np
import regex

from proppr_parse.support.jit import int64, kernel
from proppr_parse.text.cut_features import LONGEST_UNKNOWN_WORD, LONGEST_WORD, Spans, cut_and_span_features
from proppr_parse.text.dictionary import load_dictionary
from proppr_parse.text.hashing import code_points, mix, place_of
from proppr_parse.text.lattice import Lattice, best_spans, span_marginals
from proppr_parse.text.normalize import normalize

# Wider than any feature looks, so that a run is segmented alike in every batch.
_MARGIN = "\n\n"
_BREAK = ord("\n")

_NUMBER, _YEAR, _LATIN = "0", "9", "_"
_NUMBER_WORD = regex.compile(f"第[{_NUMBER}{_YEAR}]|[{_NUMBER}{_YEAR}](?:[年月日]|[百千万亿]{{1,2}})")
_FIRST_HAN = 0x3000
_ROUTE_LEAD = 0.3
_NUMBER_WORD_LEAD = 2.5


def unit_of(form: str, kind: str) -> str:
    """The one character that stands for a number or a Latin word in a run, so that it is never cut."""
    if kind == "number":
        return _YEAR if len(form) == 4 and form.isdigit() else _NUMBER
    return form if len(form) == 1 and form.isascii() else _LATIN


class Candidates:
    """The candidate words of some runs, which are non-empty strings of Chinese characters and units."""

    def __init__(self, runs: Sequence[str]) -> None:
        dictionary = load_dictionary()
        # One more break lets the features of the last position look ahead.
        text = normalize(_MARGIN.join(["", *runs, "\n"]))
        self._codes = code_points(text)
        steps = (len(run) + len(_MARGIN) for run in runs)
        self.run_starts = np.array(list(accumulate(steps, initial=len(_MARGIN))), np.int64)
        number_word_end = np.zeros(len(text), np.int64)
        if _NUMBER in text or _YEAR in text:
            for match in _NUMBER_WORD.finditer(text, overlapped=True):
                number_word_end[match.start()] = match.end()

        room = LONGEST_WORD * len(text)
        columns, scores = np.empty((4, room), np.int64), np.empty((3, room))
        words = dictionary.index.keys, dictionary.index.slots, dictionary.counts, dictionary.log_total
        count = _find_spans(self._codes, number_word_end, *words, columns, scores)
        starts, ends, self._keys, self._rows = (columns[row, :count] for row in range(4))
        self._log_shares, self._route_scores, self._leads = (scores[row, :count] for row in range(3))
        self.lattice = Lattice(starts, ends, starts.searchsorted(self.run_starts))
        self.in_dictionary = self._rows >= 0
        self.on_route = best_spans(self.lattice, self._route_scores)
        """The words that jieba would choose from its dictionary."""

    def prior_scores(self) -> np.ndarray:
        """Scores that choose jieba's words, and keep dates and numerals whole, where nothing was learned."""
        return (_ROUTE_LEAD * self.on_route + self._leads) * (self.lattice.ends - self.lattice.starts)

    def features(self) -> tuple[np.ndarray, np.ndarray]:
        """Feature keys for a cut before each position of the text, and for each span."""
        starts, ends, _ = self.lattice
        chances = span_marginals(self.lattice, self._route_scores / 2)
        spans = Spans(starts, ends, self._keys, self._rows, self._log_shares, self.on_route, chances)
        return cut_and_span_features(self._codes, spans)


@kernel
def _find_spans(
    codes: np.ndarray,
    number_word_end: np.ndarray,
    keys: np.ndarray,
    slots: np.ndarray,
    counts: np.ndarray,
    log_total: float,
    columns: np.ndarray,
    scores: np.ndarray,
) -> int:
    count = 0
    for start in range(len(codes)):
        key, has_unit = 0, False
        for end in range(start + 1, start + LONGEST_WORD + 1):
            code = codes[end - 1]
            if code == _BREAK:
                break
            key, has_unit = int64(mix(key, code)), has_unit or code < _FIRST_HAN
            row, is_number_word = place_of(key, keys, slots), number_word_end[start] == end
            is_plain = row >= 0 or end == start + 1
            # A unit joins its neighbours only in a dictionary word (T恤), a date or a numeral.
            if is_plain or is_number_word or (end - start <= LONGEST_UNKNOWN_WORD and not has_unit):
                log_share = (math.log(max(counts[row], 1)) if row >= 0 else 0.0) - log_total
                columns[0, count], columns[1, count] = start, end
                columns[2, count], columns[3, count] = key, row
                scores[0, count], scores[1, count] = log_share, log_share if is_plain else -1e4
                scores[2, count] = _NUMBER_WORD_LEAD * is_number_word
                count += 1
    return count
