"""What the tagger knows of each Chinese word: its spelling, its neighbours, and jieba's dictionary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from functools import lru_cache
from itertools import accumulate

import numpy as np

from proppr_parse.text.dictionary import load_dictionary, tag_code
from proppr_parse.text.hashing import code_points, span_keys
from proppr_parse.text.kinds import KINDS
from proppr_parse.text.normalize import normalize
from proppr_parse.text.tagsets import CTB_OF_JIEBA, TAGS_OF_KIND
from proppr_parse.text.templates import Templates
from proppr_parse.trees.sentence import Token

# Names, links and numbers say nothing by their spelling, and a model must not hold them.
_PLACEHOLDERS = {"mention": "@", "repost": "//@", "url": "://", "number": "0"}
_KIND_CODES = {kind: tag_code(kind) for kind in KINDS}
_TAG_OF_NUMBER_ENDING = dict.fromkeys("0百千万亿", tag_code("m")) | dict.fromkeys("年月日", tag_code("t"))
_CTB_OF_CODE = {tag_code(jieba_tag): tag for jieba_tag, tag in CTB_OF_JIEBA.items()}
# The dictionary's tag starts ahead, which matters where the treebank is small.
_DICTIONARY_LEAD = 2.0
# Treebanks have few digits to learn from, and digits leave little doubt.
_NUMERIC_LEAD = 5.0
_ROW_OF_CODE = {code: row for row, code in enumerate(_CTB_OF_CODE, 1)}

# The parts of a word, each with the most characters that it takes from the start and from the end.
_ALL = 1 << 40
_PARTS = {
    "word": (_ALL, _ALL),
    "prefix": (2, _ALL),
    "suffix": (_ALL, 2),
    "long_suffix": (_ALL, 3),
    "initial": (1, _ALL),
    "final": (_ALL, 1),
}
_FROM_START, _FROM_END = np.array(list(_PARTS.values())).T[:, :, None]
_FIELDS = (
    *_PARTS,
    *(f"{part}_tag" for part in _PARTS),
    *("first", "last", "first_tag", "last_tag", "shape", "length", "tag", "rarity", "repeated"),
)
_MARGIN = 2  # rows of -1 after each sequence, as far as any template looks
_TEMPLATES = Templates(
    [
        "shape",
        "word",
        "length shape",
        "first",
        "last",
        "first length",
        "last length",
        "prefix",
        "suffix",
        "long_suffix",
        "tag",
        "tag length",
        "tag rarity",
        "initial_tag final_tag length",
        "prefix_tag suffix_tag length",
        "first_tag tag",
        "last_tag tag",
        "word[-2]",
        "word[-1]",
        "word[+1]",
        "word[+2]",
        "word[-1] word",
        "word word[+1]",
        "last[-1]",
        "first[+1]",
        "tag[-1]",
        "tag[+1]",
        "tag[-1] tag",
        "tag tag[+1]",
        "tag[-1] word",
        "word tag[+1]",
        "word[-1] tag",
        "tag word[+1]",
        "tag[+1] tag[+2]",
        "tag[-2] tag[-1]",
        "length length[-1] length[+1]",
        "repeated",
        "repeated tag",
        "repeated word",
        "repeated repeated[-1] repeated[+1]",
        "repeated word[-1]",
        "repeated tag[-1]",
        "repeated tag[+1]",
    ],
    _FIELDS,
)


class Words:
    """The tokens of some sequences, as columns."""

    def __init__(self, sequences: Sequence[Sequence[Token]]) -> None:
        self._tokens = tokens = [token for sequence in sequences for token in sequence]
        self.firsts = np.array(list(accumulate(map(len, sequences), initial=0)), np.int64)
        forms = [_PLACEHOLDERS.get(token.kind) or token.form or "_" for token in tokens]
        edges = np.fromiter(accumulate(map(len, forms), initial=0), np.int64, len(forms) + 1)
        self._starts, self._ends = starts, ends = edges[:-1], edges[1:]
        self._codes = code_points(normalize("".join(forms)))
        self._shapes = [
            _KIND_CODES.get(token.kind, 0) + token.form[:1].isupper() + token.form.isupper()
            for token in tokens
        ]
        parts = np.maximum(starts, ends - _FROM_END).ravel(), np.minimum(ends, starts + _FROM_START).ravel()
        self._keys = span_keys(self._codes, *parts).reshape(len(_PARTS), len(forms))
        self._rows = load_dictionary().find(self._keys)
        self._part_tags = load_dictionary().tags.take(self._rows)
        self.dictionary_tags = self._part_tags[0]
        # No dictionary lists every numeral and date, so they get the tags that it would give them.
        self.numeric_items = [
            item for item, form in enumerate(forms) if form[0].isdigit() and form[-1] in _TAG_OF_NUMBER_ENDING
        ]
        for item in self.numeric_items:
            self.dictionary_tags[item] = _TAG_OF_NUMBER_ENDING[forms[item][-1]]

    def guesses(self) -> list[str]:
        """jieba's tag for each word, in CTB's names, where there was no treebank to learn from."""
        codes = zip(self.dictionary_tags.tolist(), self._tokens, strict=True)
        return [_CTB_OF_CODE.get(code) or TAGS_OF_KIND[token.kind][0] for code, token in codes]

    def priors(self, upos_of: Mapping[str, str]) -> np.ndarray:
        rows = [_ROW_OF_CODE.get(code, 0) for code in self.dictionary_tags.tolist()]
        priors = _priors_by_code(tuple(upos_of)).take(np.array(rows, np.int64), axis=0)
        if self.numeric_items:
            priors[self.numeric_items] *= _NUMERIC_LEAD / _DICTIONARY_LEAD
        return priors

    def _repeats(self, sequence: np.ndarray) -> np.ndarray:
        """Which words came earlier in their sequence too.

        The Weibo treebank's automatic tags are mostly wrong on these: a second 的 or 你 is usually NN.
        Training is told of them, so that the fault is learned by features that tagging leaves off.
        """
        repeated = np.ones(len(sequence), np.bool_)
        repeated[np.unique(self._keys[0] + sequence, return_index=True)[1]] = False
        return repeated

    def features(self, learning: bool) -> np.ndarray:
        dictionary, tags, count = load_dictionary(), self.dictionary_tags, len(self._tokens)
        sequence = np.arange(len(self.firsts) - 1).repeat(self.firsts[1:] - self.firsts[:-1])
        first, last = self._codes[self._starts], self._codes[self._ends - 1]
        shapes = np.array(self._shapes, np.int64)
        others = [
            first,
            last,
            dictionary.characters(first)["first_tag"],
            dictionary.characters(last)["last_tag"],
            shapes,
            np.minimum(self._ends - self._starts, 5),
            np.where(tags > 0, tags, shapes),
            np.log1p(dictionary.counts.take(self._rows[0])) // 2,
            self._repeats(sequence) if learning else np.zeros(count, np.int64),
        ]
        rows = np.arange(count) + _MARGIN * sequence
        table = np.full((count + _MARGIN * (len(self.firsts) - 1), len(_FIELDS)), -1, np.int64)
        table[rows] = np.concatenate([self._keys, self._part_tags, np.array(others, np.int64)]).T
        return _TEMPLATES.keys(table, max(len(table) - _MARGIN, 0)).take(rows, axis=0)


@lru_cache(maxsize=8)
def _priors_by_code(tags: tuple[str, ...]) -> np.ndarray:
    """Row 0 serves the codes that `_ROW_OF_CODE` lacks."""
    leads = [
        [_DICTIONARY_LEAD * (tag == wanted) for tag in tags] for wanted in (None, *_CTB_OF_CODE.values())
    ]
    return np.array(leads, np.float32)
