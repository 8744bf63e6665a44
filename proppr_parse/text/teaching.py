"""Teaches the segmenter and the tagger from more trees than fit in memory, and then from the gold ones."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from proppr_parse.engine.feature_memory import FeatureMemory, importance, strongest
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.candidates import Candidates
from proppr_parse.text.chain import continue_chain
from proppr_parse.text.languages import CHINESE
from proppr_parse.text.lattice import continue_lattice
from proppr_parse.text.segmenter import Segmenter, gold_spans, reachable_stretches
from proppr_parse.text.tagger import Tagger
from proppr_parse.text.tokenizer import training_runs
from proppr_parse.text.weights import Weights, sum_rows
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

_BATCH_SIZE = 4000  # tokens
_GOLD_EPOCHS = 3
# The features that are held while learning, and those that the model keeps.
_TAGGER_FEATURES = 750_000, 150_000
_SEGMENTER_FEATURES = 3_000_000, 300_000
_CUT, _SPAN, _TAG = np.array([1, 3, 5], np.uint64)


class AnalyzerTeaching:
    """`analyzer` was fitted to the gold trees, and gives the language, the kinds and the tag set.

    Sentences must have their kinds. Without `tagging`, the analyzer keeps its own tagger.
    """

    def __init__(self, analyzer: Analyzer, tagging: bool = True) -> None:
        self._analyzer, tagger = analyzer, analyzer.tagger
        self._labels = {tag: label for label, tag in enumerate(tagger.upos_of)} if tagging else {}
        self._cutting = tagger.language is CHINESE
        self._cuts = FeatureMemory(_SEGMENTER_FEATURES[0])
        self._tags = FeatureMemory(_TAGGER_FEATURES[0], len(self._labels))
        self._transitions = np.zeros((4, len(self._labels), len(self._labels)))

    def learn(self, sentences: Sequence[Sentence], guess: bool = False) -> list[list[str]]:
        """With `guess`, returns the tags that each sentence got before it was learned from."""
        guesses = []
        for batch in in_batches(sentences, _BATCH_SIZE):
            if guess:
                tagger = self._tagger(_LiveWeights(self._tags))
                guesses += replace(self._analyzer, tagger=tagger).guess_tags(batch)
            if self._labels:
                self._learn_tags(batch)
            if self._cutting:
                self._learn_cuts(batch)
        return guesses

    def finish(self, gold: Sequence[Sentence], guess: bool) -> tuple[Analyzer, list[list[str]]]:
        """End on the gold trees. Returns the analyzer, and the guesses that `learn` gives for them."""
        guesses, random = self.learn(gold, guess), np.random.default_rng(0)
        for _ in range(_GOLD_EPOCHS - 1):
            self.learn([gold[number] for number in random.permutation(len(gold))])
        (tags,) = _strongest_weights(self._tags, _TAGGER_FEATURES[1], _TAG)
        analyzer = replace(self._analyzer, tagger=self._tagger(tags))
        if self._cutting:
            cuts, spans = _strongest_weights(self._cuts, _SEGMENTER_FEATURES[1], _CUT, _SPAN)
            analyzer = replace(analyzer, segmenter=Segmenter(cuts, spans))
        return analyzer, guesses

    def _tagger(self, weights: Weights) -> Tagger:
        own = self._analyzer.tagger
        if not self._labels:
            return own
        return Tagger(own.language, own.upos_of, weights, self._transitions[0].astype(np.float16))

    def _learn_tags(self, sentences: list[Sentence]) -> None:
        kinds, tagger, labels = self._analyzer.parsed_kinds, self._analyzer.tagger, self._labels
        tagged = ([t for t in each.tokens if t.kind in kinds and t.tag in labels] for each in sentences)
        sequences = [sequence for sequence in tagged if sequence]
        if not sequences:
            return
        words = tagger.language.describe(sequences)
        keys = _memory_keys(words.features(learning=True), _TAG)
        self._tags.admit(keys.ravel())
        gold = np.array([labels[token.tag] for sequence in sequences for token in sequence], np.int64)
        state = self._tags.values, self._tags.squares, self._transitions
        continue_chain(_rows(self._tags, keys), words.priors(tagger.upos_of), gold, words.firsts, *state)

    def _learn_cuts(self, sentences: list[Sentence]) -> None:
        runs = training_runs(sentences)
        runs = reachable_stretches(runs) if runs else runs
        if not runs:
            return
        candidates, memory = Candidates(["".join(words) for words in runs]), self._cuts
        gold = gold_spans(candidates, runs)
        cut_features, span_features = candidates.features()
        cuts, spans = _memory_keys(cut_features, _CUT), _memory_keys(span_features, _SPAN)
        memory.admit(np.concatenate([cuts.ravel(), spans[gold | candidates.in_dictionary].ravel()]))
        rows, state = (
            (_rows(memory, cuts), _rows(memory, spans)),
            (memory.values.ravel(), memory.squares.ravel()),
        )
        continue_lattice(candidates.lattice, *rows, candidates.prior_scores(), gold, *state)


def thinned(analyzer: Analyzer, share: float) -> Analyzer:
    """With only this share of the features of its segmenter and its tagger: those of the largest weights."""
    arrays = analyzer.to_arrays()
    for keys, weights in ((f"{name}_keys", f"{name}_weights") for name in ("cut", "span", "tag")):
        sizes = np.abs(arrays[weights]).sum(axis=1, dtype=np.float32)
        kept = strongest(sizes, int(share * len(sizes)))
        arrays[keys], arrays[weights] = arrays[keys][kept], arrays[weights][kept]
    return Analyzer.from_arrays(arrays)


class _LiveWeights(Weights):
    """A tagger's weights as they stand in the middle of learning."""

    def __init__(self, memory: FeatureMemory) -> None:
        self._memory = memory

    def scores(self, features: np.ndarray) -> np.ndarray:
        return sum_rows(self._memory.values, _rows(self._memory, _memory_keys(features, _TAG)))


def _memory_keys(features: np.ndarray, table: np.uint64) -> np.ndarray:
    return features.view(np.uint32).astype(np.uint64) << np.uint64(32) | table


def _rows(memory: FeatureMemory, keys: np.ndarray) -> np.ndarray:
    return memory.find(keys.ravel()).astype(np.int32).reshape(keys.shape)


def _strongest_weights(memory: FeatureMemory, count: int, *tables: np.uint64) -> list[Weights]:
    rows = np.flatnonzero(strongest(importance(memory.values, memory.squares), count))
    rows = rows[np.argsort(memory.keys[rows])]
    features = (memory.keys[rows] >> np.uint64(32)).astype(np.uint32).view(np.int32)
    masks = (memory.keys[rows] & np.uint64(7) == table for table in tables)
    return [Weights.pruned(features[own], memory.values[rows[own]]) for own in masks]
