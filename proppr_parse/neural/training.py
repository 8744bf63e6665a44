"""From a treebank to a scorer, and to the held-out arcs that the rules learn from."""

from __future__ import annotations

import json
import logging
from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
import torch

from proppr_parse.neural.cached_arrays import read_arcs, read_encodings
from proppr_parse.neural.encoder import Encoding, FrozenEncoder
from proppr_parse.neural.learner import ArcLearner, WindowTree
from proppr_parse.neural.network import ArcNetwork, Window, windows_of
from proppr_parse.neural.scorer import FrozenScorer, likely_arcs, tags_of
from proppr_parse.neural.stored import FORMAT_VERSION, StoredScorer
from proppr_parse.parser.scorer import Corpus, Report, ScorerReading, Trained
from proppr_parse.parser.settings import Settings
from proppr_parse.support.cache import cached_value
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.threads import ordered_map, thread_count
from proppr_parse.text.stored import Arrays
from proppr_parse.trees.arcs import Arcs, is_projective
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_RATE, _CLOSING_RATE = 3e-3, 1.5e-3


class TrainedScorer(NamedTuple):
    """`arcs` are for each training sentence, then each dev sentence, from networks that had not seen it."""

    stored: StoredScorer
    arcs: list[Arcs]


def train_frozen(corpus: Corpus, settings: Settings, jobs: int | None, report: Report) -> Trained:
    stored, arcs = train_scorer(corpus.train, corpus.dev, settings, corpus.projective, jobs, report)
    return Trained(stored, [ScorerReading.of_arcs(own) for own in arcs])


def train_scorer(
    train: Sequence[Sentence],
    dev: Sequence[Sentence],
    settings: Settings,
    projective: bool,
    jobs: int | None,
    report: Report,
) -> TrainedScorer:
    if len(train) < 2:
        raise TrainingError("an encoder needs at least two training trees, so that one can be held out")
    report("loading the encoder", 0, 1)
    return _Training(FrozenEncoder(settings.encoder), settings, projective, thread_count(jobs), report).run(
        train, dev
    )


class _Training:
    def __init__(
        self, encoder: FrozenEncoder, settings: Settings, projective: bool, threads: int, report: Report
    ) -> None:
        self.encoder, self.settings, self.projective = encoder, settings, projective
        self.threads, self.report = threads, report

    def run(self, train: Sequence[Sentence], dev: Sequence[Sentence]) -> TrainedScorer:
        settings = self.settings
        tags = tuple(sorted({tag for sentence in train for tag in self._tags(sentence)}))
        cache_key = [
            [FORMAT_VERSION, self.encoder.fingerprint, self.projective],
            [settings.learning.seed, settings.folds, settings.encoder_epochs],
            [(_forms(sentence), self._tags(sentence), sentence.heads) for sentence in train],
        ]

        def read(arrays: Arrays) -> tuple[FrozenScorer, list[Arcs]]:
            header = json.loads(arrays["header"].item()) | {"encoder": self.encoder.name}
            return FrozenScorer(StoredScorer.read(header, arrays), self.encoder), read_arcs(
                arrays, _lengths(train)
            )

        scorer, held_out = cached_value("scorer", cache_key, lambda: self._learn(train, tags), read)
        cache_key.append([(_forms(sentence), self._tags(sentence)) for sentence in dev])
        dev_arcs = cached_value(
            "arcs",
            cache_key,
            lambda: self._score(dev, scorer),
            lambda arrays: read_arcs(arrays, _lengths(dev)),
        )
        return TrainedScorer(scorer.stored, held_out + dev_arcs)

    def _learn(self, train: Sequence[Sentence], tags: tuple[str, ...]) -> Arrays:
        """A network for each fold scores the trees that it has not seen, and then learns from those too."""
        windows = [
            windows_of(encodings, self._tags(sentence), tags)
            for sentence, encodings in zip(train, self._encodings(train), strict=True)
        ]
        log.info("Training the arc scorer, once for this treebank and seed")
        folds, epochs = min(self.settings.folds, len(train)), self.settings.encoder_epochs
        examples = [
            (number % folds, self._example(window, sentence))
            for number, sentence in enumerate(train)
            for window in windows[number]
        ]
        unseen = [[example for home, example in examples if home == fold] for fold in range(folds)]
        seen = [[example for home, example in examples if home != fold] for fold in range(folds)]
        learners = self._learners(folds, len(tags), [example.window for _, example in examples])

        self._run_epochs("arc scorer", learners, seen, epochs, _RATE)
        held_out = [
            likely_arcs([learners[number % folds].network], own, self.projective)
            for number, own in enumerate(windows)
        ]
        # The new trees come twice, as they have fewer epochs to be learned in.
        everything = [old + 2 * new for old, new in zip(seen, unseen, strict=True)]
        self._run_epochs("arc scorer, on all trees", learners, everything, max(epochs // 4, 1), _CLOSING_RATE)

        networks = tuple(
            {name: weight.half().numpy() for name, weight in learner.network.state_dict().items()}
            for learner in learners
        )
        stored = StoredScorer("", self.encoder.fingerprint, tags, self.projective, networks)
        return {"header": np.array(json.dumps(stored.header())), **stored.arrays(), **_joined(held_out)}

    def _learners(self, count: int, tags: int, windows: list[Window]) -> list[ArcLearner]:
        vectors = np.concatenate([window.encoding.vectors for window in windows], dtype=np.float32)
        mean, spread = torch.from_numpy(vectors.mean(0)), torch.from_numpy(vectors.std(0) + 1e-3)
        learners = []
        for seed in np.random.SeedSequence(self.settings.learning.seed).generate_state(count).tolist():
            network = ArcNetwork(self.encoder.width, self.encoder.attention_heads, tags, seed)
            network.mean, network.spread = mean, spread
            learners.append(ArcLearner(network, seed))
        return learners

    def _run_epochs(
        self,
        task: str,
        learners: list[ArcLearner],
        examples: list[list[WindowTree]],
        epochs: int,
        rate: float,
    ) -> None:
        def work(turn: tuple[int, int]) -> None:
            fold, epoch = turn
            learners[fold].run_epoch(examples[fold], epoch, epochs, rate)

        for epoch in range(epochs):
            turns = [(fold, epoch) for fold in range(len(learners))]
            for done, _ in enumerate(ordered_map(work, turns, self.threads), 1):
                self.report(task, epoch * len(turns) + done, epochs * len(turns))

    def _example(self, window: Window, sentence: Sentence) -> WindowTree:
        words, all_heads = window.encoding.words, sentence.checked_heads()
        heads = [
            head - words.start if head - 1 in words else -1 if head else 0
            for head in all_heads[words.start : words.stop]
        ]
        is_tree = heads == all_heads and heads.count(0) == 1
        return WindowTree(window, np.array(heads), self.projective and is_tree and is_projective(heads))

    def _score(self, sentences: Sequence[Sentence], scorer: FrozenScorer) -> Arrays:
        pairs = zip(self._encodings(sentences), map(self._tags, sentences), strict=True)
        return _joined([scorer.arcs_of(*pair) for pair in pairs])

    def _encodings(self, sentences: Sequence[Sentence]) -> list[list[Encoding]]:
        forms = list(map(_forms, sentences))
        return cached_value(
            "encodings",
            [FORMAT_VERSION, self.encoder.fingerprint, forms],
            lambda: self._encode(forms),
            lambda arrays: read_encodings(arrays, _lengths(sentences), self.encoder),
        )

    def _encode(self, forms: list[list[str]]) -> Arrays:
        if forms:
            log.info(f"Encoding {len(forms):,} sentences with {self.encoder.name}, once")
        arrays: dict[str, np.ndarray] = {}
        windows: list[tuple[int, int, int]] = []
        for number, encodings in enumerate(ordered_map(self.encoder.encode, forms, self.threads)):
            for words, vectors, attention in encodings:
                arrays |= {f"vectors/{len(windows)}": vectors, f"attention/{len(windows)}": attention}
                windows.append((number, words.start, words.stop))
            self.report("encoding", number + 1, len(forms))
        return arrays | {"windows": np.array(windows)}

    def _tags(self, sentence: Sentence) -> list[str]:
        return tags_of(sentence, self.settings.tags)


def _forms(sentence: Sentence) -> list[str]:
    return [token.form for token in sentence.tokens]


def _joined(arcs: list[Arcs]) -> Arrays:
    return Arcs.join(arcs)._asdict()


def _lengths(sentences: Sequence[Sentence]) -> list[int]:
    return [len(sentence.tokens) for sentence in sentences]
