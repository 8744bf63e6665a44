"""What the parser knows of a scorer: a network whose reading of each sentence the rules see as facts."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from pkgutil import resolve_name
from typing import Any, NamedTuple, Protocol

import numpy as np

from proppr_parse.encoders import require_extra
from proppr_parse.parser.settings import FROM_SCRATCH, Settings
from proppr_parse.support.errors import ModelError
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.sentence import Sentence

# For each kind of scorer, the class of its weights and the function that trains them. Each is imported
# only when a model or a setting asks for it.
_KINDS = {
    "frozen": ("neural.stored:StoredScorer", "neural.training:train_frozen"),
    "tuned": ("neural.tuned_weights:TunedWeights", "neural.tuning:train_tuned"),
    "distilled": ("distilled.scorer:DistilledWeights", "neural.recurrent:train_distilled"),
}

# Takes a task, the steps that are done, and the steps in all.
Report = Callable[[str, int, int], None]


class ScorerReading(NamedTuple):
    """A scorer's view of some sentences. One that gives no labels or no tags leaves those empty."""

    arcs: Arcs
    labels: np.ndarray  # probabilities, by row of `arcs` and label of the scorer
    tags: list[str]

    @classmethod
    def of_arcs(cls, arcs: Arcs) -> ScorerReading:
        return cls(arcs, np.zeros((len(arcs.heads), 0), np.float32), [])

    @classmethod
    def join(cls, parts: Sequence[ScorerReading]) -> ScorerReading:
        if not parts:
            return cls.of_arcs(Arcs.none(0))
        arcs, labels, tags = zip(*parts, strict=True)
        return cls(Arcs.join(arcs), np.concatenate(labels), [tag for own in tags for tag in own])

    def split(self, lengths: np.ndarray) -> Iterator[ScorerReading]:
        """The reading of each sentence."""
        word = row = 0
        for length, arcs in zip(lengths.tolist(), self.arcs.split(lengths), strict=True):
            yield ScorerReading(
                arcs, self.labels[row : row + len(arcs.heads)], self.tags[word : word + length]
            )
            word, row = word + length, row + len(arcs.heads)


class Scorer(Protocol):
    """Threads can share one. One with a method `cut`, as a `Segmenter` has, also cuts the words."""

    batch_size: int

    def read(self, sentences: Sequence[Sentence], tagset: str) -> ScorerReading: ...


class Corpus(NamedTuple):
    """What a scorer learns from. `silver` is machine-parsed, and can be read only once."""

    train: Sequence[Sentence]
    dev: Sequence[Sentence]
    projective: bool
    silver: Iterable[Sentence] = ()


class ScorerWeights(Protocol):
    """A scorer as plain data, for the model file. Only `load` may need PyTorch."""

    @property
    def labels(self) -> tuple[str, ...]: ...

    @property
    def tagset(self) -> str | None:
        """`upos` or `xpos` if the scorer tags the words itself, and `None` if it must be given their tags."""

    def header(self) -> dict[str, Any]: ...

    def arrays(self) -> dict[str, np.ndarray]: ...

    def load(self) -> Scorer: ...

    @classmethod
    def read(cls, header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> ScorerWeights: ...


class Trained(NamedTuple):
    """`readings` are of each training tree, then each dev tree, made before the scorer had seen it.

    A training tree that has none is no use to the rules, which must see the scorer err as it will later.
    """

    weights: ScorerWeights
    readings: Sequence[ScorerReading | None]


def read_scorer(header: Mapping[str, Any], arrays: Mapping[str, np.ndarray]) -> ScorerWeights:
    kind = header.get("kind", "frozen")
    if kind not in _KINDS:
        raise ModelError("the model's arc scorer is from another release of proppr-parse; upgrade it")
    weights: type[ScorerWeights] = resolve_name(f"proppr_parse.{_KINDS[kind][0]}")
    return weights.read(header, arrays)


def train_scorer(corpus: Corpus, settings: Settings, jobs: int | None, report: Report) -> Trained:
    kind = (
        "distilled" if settings.encoder == FROM_SCRATCH else "tuned" if settings.encoder_layers else "frozen"
    )
    require_extra()
    train: Callable[..., Trained] = resolve_name(f"proppr_parse.{_KINDS[kind][1]}")
    return train(corpus, settings, jobs, report)
