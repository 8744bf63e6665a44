"""What the tagger knows of each Chinese word: its spelling, its neighbours, and jieba's dictionary."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from proppr_parse.text.dictionary import load_dictionary, tag_code
from proppr_parse.text.hashing import code_points, feature_keys, span_keys
from proppr_parse.text.kinds import KINDS
from proppr_parse.text.normalize import normalize
from proppr_parse.text.tagsets import CTB_OF_JIEBA, TAGS_OF_KIND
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


class Words:
    """The tokens of some sequences, as columns."""

    def __init__(self, sequences: Sequence[Sequence[Token]]) -> None:
        self._tokens = tokens = [token for sequence in sequences for token in sequence]
        self.firsts = np.cumsum([0, *map(len, sequences)])
        forms = [_PLACEHOLDERS.get(token.kind) or token.form or "_" for token in tokens]
        lengths = np.fromiter(map(len, forms), np.int64, len(forms))
        self._ends = np.cumsum(lengths)
        self._starts = self._ends - lengths
        self._codes = code_points(normalize("".join(forms)))
        self._shapes = np.array(
            [
                _KIND_CODES.get(token.kind, 0) + token.form[:1].isupper() + token.form.isupper()
                for token in tokens
            ]
        )
        self._keys = span_keys(self._codes, self._starts, self._ends)
        self._rows = load_dictionary().find(self._keys)
        self.dictionary_tags = load_dictionary().tags[self._rows]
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
        labels = {tag: label for label, tag in enumerate(upos_of)}
        priors = np.zeros((len(self.dictionary_tags), len(labels)), np.float32)
        for code, tag in _CTB_OF_CODE.items():
            if tag in labels:
                priors[self.dictionary_tags == code, labels[tag]] = _DICTIONARY_LEAD
        priors[self.numeric_items] *= _NUMERIC_LEAD / _DICTIONARY_LEAD
        return priors

    def _repeats(self) -> np.ndarray:
        """Which words came earlier in their sequence too.

        The Weibo treebank's automatic tags are mostly wrong on these: a second 的 or 你 is usually NN.
        Training is told of them, so that the fault is learned by features that tagging leaves off.
        """
        sequence = np.repeat(np.arange(len(self.firsts) - 1), np.diff(self.firsts))
        repeated = np.ones(len(sequence), np.bool_)
        repeated[np.unique(self._keys + sequence, return_index=True)[1]] = False
        return repeated

    def features(self, learning: bool) -> np.ndarray:
        repeated = self._repeats() if learning else np.zeros(len(self._keys), np.bool_)
        dictionary = load_dictionary()
        codes, starts, ends, word, shape = self._codes, self._starts, self._ends, self._keys, self._shapes
        sizes = np.diff(self.firsts)
        sequence = np.repeat(np.arange(len(sizes)), sizes)
        behind = np.arange(len(word)) - self.firsts[sequence]
        ahead = sizes[sequence] - behind - 1

        items = np.arange(len(word))
        inside = {step: (behind >= -step) & (ahead >= step) for step in (-2, -1, 1, 2)}
        others = {step: (items + step) * mask for step, mask in inside.items()}

        def at(column: np.ndarray, step: int) -> np.ndarray:
            return np.where(inside[step], column[others[step]], -1)

        def dictionary_tag(keys: np.ndarray) -> np.ndarray:
            return dictionary.tags[dictionary.find(keys)]

        length = np.minimum(ends - starts, 5)
        first, last = codes[starts], codes[ends - 1]
        prefix = span_keys(codes, starts, np.minimum(starts + 2, ends))
        suffix = span_keys(codes, np.maximum(ends - 2, starts), ends)
        first_tag = dictionary_tag(span_keys(codes, starts, starts + 1))
        last_tag = dictionary_tag(span_keys(codes, ends - 1, ends))
        tag = np.where(self.dictionary_tags > 0, self.dictionary_tags, shape)
        rarity = np.log1p(dictionary.counts[self._rows]) // 2
        return feature_keys(
            [
                (shape,),
                (word,),
                (length, shape),
                (first,),
                (last,),
                (first, length),
                (last, length),
                (prefix,),
                (suffix,),
                (span_keys(codes, np.maximum(ends - 3, starts), ends),),
                (tag,),
                (tag, length),
                (tag, rarity),
                (first_tag, last_tag, length),
                (dictionary_tag(prefix), dictionary_tag(suffix), length),
                (dictionary.characters(first)["first_tag"], tag),
                (dictionary.characters(last)["last_tag"], tag),
                (at(word, -2),),
                (at(word, -1),),
                (at(word, 1),),
                (at(word, 2),),
                (at(word, -1), word),
                (word, at(word, 1)),
                (at(last, -1),),
                (at(first, 1),),
                (at(tag, -1),),
                (at(tag, 1),),
                (at(tag, -1), tag),
                (tag, at(tag, 1)),
                (at(tag, -1), word),
                (word, at(tag, 1)),
                (at(word, -1), tag),
                (tag, at(word, 1)),
                (at(tag, 1), at(tag, 2)),
                (at(tag, -2), at(tag, -1)),
                (length, at(length, -1), at(length, 1)),
                (repeated,),
                (repeated, tag),
                (repeated, word),
                (repeated, at(repeated, -1), at(repeated, 1)),
                (repeated, at(word, -1)),
                (repeated, at(tag, -1)),
                (repeated, at(tag, 1)),
            ]
        )
