"""What an explanation holds. docs/explain.md describes each field."""

from __future__ import annotations

from dataclasses import asdict, dataclass, field
from typing import Any

from proppr_parse.trees.sentence import Sentence

FORMAT_VERSION = 1

# What a query gives: the number of a head, or a label.
HeadOrLabel = int | str


@dataclass(frozen=True)
class Feature:
    name: str
    weight: float
    value: float
    file: str
    line: int

    @property
    def effect(self) -> float:
        return self.weight * self.value


@dataclass(frozen=True)
class ProofStep:
    """One clause applied or one fact matched. Proofs that share a step give it the same `id`."""

    id: int
    goal: str
    kind: str
    file: str
    line: int
    features: tuple[Feature, ...]
    strength: float
    chance: float


@dataclass(frozen=True)
class Proof:
    """`score` is the product of the steps' chances, times `followed`, over the explanation's `total`."""

    score: float
    followed: float
    steps: tuple[ProofStep, ...]


@dataclass(frozen=True)
class Candidate:
    """`score` is the sum of the scores of `proofs`, plus `unlisted` for all its other proofs."""

    head: int
    score: float
    allowed: bool
    proofs: tuple[Proof, ...]
    unlisted: float
    label: str | None = None

    @property
    def answer(self) -> HeadOrLabel:
        return self.head if self.label is None else self.label


@dataclass(frozen=True)
class StepDifference:
    """A step that favours the winner by `ratio`, with the features that only one of the two answers has."""

    rule: str
    file: str | None
    line: int | None
    ratio: float
    winner_features: tuple[Feature, ...] = ()
    loser_features: tuple[Feature, ...] = ()


@dataclass(frozen=True)
class Contrast:
    """The ratios of `differences`, largest in size first, multiply to `ratio`: one score over the other."""

    winner: HeadOrLabel
    loser: HeadOrLabel
    ratio: float
    differences: tuple[StepDifference, ...]


@dataclass(frozen=True)
class Failure:
    goal: str
    file: str
    line: int


@dataclass(frozen=True)
class Note:
    kind: str
    text: str


@dataclass(frozen=True, repr=False)
class Explanation:
    """Why `token` depends on `head` in `sentence`, and not on `asked`. Tokens count from 1; 0 is the root.

    If `query` is `relation`, it is why that arc has its `label`, and not `asked_label`.
    """

    sentence: Sentence = field(compare=False)
    query: str
    token: int
    head: int
    asked: int | None
    notes: tuple[Note, ...]
    candidates: tuple[Candidate, ...] = ()
    total: float = 0.0
    contrast: Contrast | None = None
    failures: tuple[Failure, ...] = ()
    label: str | None = None
    asked_label: str | None = None

    @property
    def is_about_label(self) -> bool:
        return self.query == "relation"

    @property
    def chosen_answer(self) -> HeadOrLabel:
        return self.label if self.is_about_label and self.label else self.head

    @property
    def asked_answer(self) -> HeadOrLabel | None:
        return self.asked_label if self.is_about_label else self.asked

    def to_dict(self) -> dict[str, Any]:
        """What `--json` prints."""
        tokens = [
            {"form": token.form, "tag": token.tag, "head": token.head, "confidence": token.confidence}
            | {"label": token.deprel}
            for token in self.sentence.tokens
        ]
        parts = {name: part for name, part in asdict(self).items() if name != "sentence"}
        return {"format": FORMAT_VERSION, "model": self.sentence.model, "tokens": tokens, **parts}

    def to_text(self, *, proofs: bool = False) -> str:
        """For a terminal. `proofs` adds every listed proof of every candidate."""
        from proppr_parse.explain.terminal import as_text

        return as_text(self, proofs)

    def to_html(self) -> str:
        """A page that needs no other file."""
        from proppr_parse.explain.page import as_page

        return as_page(self)

    def _repr_html_(self) -> str:
        from proppr_parse.explain.page import as_notebook_cell

        return as_notebook_cell(self)

    def __repr__(self) -> str:
        return self.to_text()
