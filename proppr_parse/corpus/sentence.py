"""Tokens and sentences."""

from __future__ import annotations

from dataclasses import dataclass, field


@dataclass(slots=True)
class Token:
    """One word. `head` counts from 1, with 0 for the root; `start` and `end` index the sentence's text."""

    form: str
    tag: str = "_"
    head: int | None = None
    confidence: float | None = None
    start: int | None = None
    end: int | None = None
    kind: str = "word"
    upos: str = "_"
    deprel: str = "_"
    top_heads: tuple[tuple[int, float], ...] = ()


@dataclass(slots=True)
class Sentence:
    """A post or a sentence of one, with the place that it was read from."""

    tokens: list[Token] = field(default_factory=list)
    text: str | None = None
    id: str | None = None
    file: str | None = None
    line: int | None = None
    model: str | None = None

    @property
    def heads(self) -> list[int | None]:
        return [token.head for token in self.tokens]
