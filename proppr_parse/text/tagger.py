"""Part-of-speech tagging in the tag set of a training treebank."""

from __future__ import annotations

from collections.abc import Mapping, Sequence

import numpy as np

from proppr_parse.text.chain import best_labels, train_chain
from proppr_parse.text.languages import Language
from proppr_parse.text.stored import Arrays, checked, checked_names, pack_names, refuse
from proppr_parse.text.tagsets import CTB_OF_JIEBA, UPOS, UPOS_OF_CTB, learn_upos, usual_upos
from proppr_parse.text.weights import Weights
from proppr_parse.trees.sentence import Token

_CERTAIN = 1000.0


class Tagger:
    """`upos_of` holds the tag set, commonest first. With no tags, it gives the language's guesses."""

    def __init__(
        self, language: Language, upos_of: Mapping[str, str], weights: Weights, transitions: np.ndarray
    ) -> None:
        self.language = language
        self.upos_of = dict(upos_of)
        self._weights = weights
        self._transitions = transitions.astype(np.float32)
        self._tags = list(upos_of)
        self._labels = {tag: label for label, tag in enumerate(upos_of)}

    @classmethod
    def train(cls, language: Language, sequences: Sequence[Sequence[Token]], seed: int) -> Tagger:
        """Learn from the tokens that have a tag."""
        tagged = ([token for token in sequence if token.tag != "_"] for sequence in sequences)
        sequences = [sequence for sequence in tagged if sequence]
        if not sequences:
            return cls(
                language, {}, Weights.pruned(np.zeros(0, np.int32), np.zeros((0, 0))), np.zeros((0, 0))
            )
        tokens = [token for sequence in sequences for token in sequence]
        upos_of = learn_upos(tokens)
        labels = {tag: label for label, tag in enumerate(upos_of)}
        words = language.describe(sequences)
        features = words.features(learning=True)
        keys, rows = np.unique(features, return_inverse=True)
        rows = rows.reshape(features.shape).astype(np.int32)
        gold = np.array([labels[token.tag] for token in tokens], np.int64)
        weights, transitions = train_chain(rows, words.priors(upos_of), gold, words.firsts, seed)
        return cls(language, upos_of, Weights.pruned(keys, weights), transitions.astype(np.float16))

    def tag(self, sequences: Sequence[Sequence[Token]]) -> None:
        """Tag the tokens whose tag is `_`. The tags of the others are context."""
        tokens = [token for sequence in sequences for token in sequence]
        if not tokens:
            return
        words = self.language.describe(sequences)
        if self._tags:
            scores = self._weights.scores(words.features(learning=False)) + words.priors(self.upos_of)
            for item in [item for item, token in enumerate(tokens) if token.tag in self._labels]:
                scores[item] = -_CERTAIN
                scores[item, self._labels[tokens[item].tag]] = 0
            tags = [
                self._tags[label] for label in best_labels(scores, self._transitions, words.firsts).tolist()
            ]
        else:
            tags = words.guesses()
        for token, tag in zip(tokens, tags, strict=True):
            if token.tag == "_":
                token.tag = tag

    def upos(self, tag: str) -> str:
        return self.upos_of.get(tag) or usual_upos(tag)

    def nearest_tag(self, tag: str) -> str | None:
        """The tag of this tag set that means what a tag of its own, of jieba's or of CTB's means."""
        if tag in self.upos_of:
            return tag
        ctb_tag = CTB_OF_JIEBA.get(tag, tag)
        if ctb_tag not in UPOS_OF_CTB:
            return None
        if ctb_tag in self.upos_of:
            return ctb_tag
        return next((own for own, upos in self.upos_of.items() if upos == UPOS_OF_CTB[ctb_tag]), ctb_tag)

    def to_arrays(self) -> dict[str, np.ndarray]:
        return self._weights.to_arrays("tag") | {
            "tags": pack_names(self._tags),
            "upos": pack_names(list(self.upos_of.values())),
            "transitions": self._transitions.astype(np.float16),
        }

    @classmethod
    def from_arrays(cls, language: Language, arrays: Arrays) -> Tagger:
        tags, upos = checked_names(arrays, "tags"), checked_names(arrays, "upos")
        if len(set(tags)) != len(tags):
            refuse("tags", "holds a tag twice")
        if any("\t" in tag or "\r" in tag for tag in tags):
            refuse("tags", "holds a tag that no column of a treebank can")
        if len(upos) != len(tags) or not UPOS.issuperset(upos):
            refuse("upos", "does not give a universal tag for each tag")
        transitions = checked(arrays, "transitions", np.float16, len(tags), len(tags))
        return cls(
            language,
            dict(zip(tags, upos, strict=True)),
            Weights.from_arrays(arrays, "tag", len(tags)),
            transitions,
        )
