"""Posts to tokens: a scanner finds what has a shape, and the segmenter cuts any Chinese between."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import lru_cache, partial
from itertools import pairwise
from typing import Protocol, runtime_checkable

from proppr_parse.text.candidates import unit_of
from proppr_parse.text.english_scanner import english_kind, scan_english
from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.kinds import kind_of
from proppr_parse.text.scanner import HAN, Piece, scan
from proppr_parse.text.user_words import UserWords
from proppr_parse.trees.sentence import Sentence, Token

_RUN_KINDS = (HAN, "number", "latin")


@runtime_checkable
class Cutter(Protocol):
    def cut(self, runs: Sequence[str]) -> list[list[int]]:
        """Where the words of each run end."""


@dataclass(slots=True)
class _Run:
    """Adjacent Chinese characters, numbers and Latin words as units, with the offset of each edge."""

    edges: list[int]
    units: list[str] = field(default_factory=list)


def tokenize(texts: Sequence[str], segmenter: Cutter, user_words: UserWords) -> list[list[Token]]:
    skeletons = [skeleton(text) for text in texts]
    posts = [_gather_runs(stand_ins, user_words.scan(stand_ins)) for stand_ins, _ in skeletons]
    runs = ["".join(part.units) for parts in posts for part in parts if isinstance(part, _Run)]
    word_ends = iter(segmenter.cut(runs))
    tokenized = []
    for text, (_, offsets), parts in zip(texts, skeletons, posts, strict=True):
        tokens = []
        for part in parts:
            if isinstance(part, _Run):
                edges, kind = [part.edges[0], *(part.edges[end] for end in next(word_ends))], "word"
            else:
                edges, kind = [part[0], part[1]], part[2]
            for start, end in pairwise([offsets[edge] for edge in edges]):
                form = text[start:end]
                tokens.append(
                    Token(form, start=start, end=end, kind=kind_of(form) if kind == "word" else kind)
                )
        tokenized.append(tokens)
    return tokenized


def tokenize_english(text: str, joined: frozenset[str], user_words: UserWords) -> list[Token]:
    stand_ins, offsets = skeleton(text)
    tokens = []
    for first, stop, kind in user_words.scan(stand_ins, partial(scan_english, joined=joined)):
        start, end = offsets[first], offsets[stop]
        form = text[start:end]
        tokens.append(Token(form, start=start, end=end, kind=english_kind(form) if kind == "word" else kind))
    return tokens


def _gather_runs(text: str, pieces: list[Piece]) -> list[_Run | Piece]:
    parts: list[_Run | Piece] = []
    for piece in pieces:
        start, end, kind = piece
        if kind not in _RUN_KINDS:
            parts.append(piece)
            continue
        run = parts[-1] if parts else None
        if not isinstance(run, _Run) or run.edges[-1] != start:
            parts.append(run := _Run([start]))
        run.units.append(_units(text, piece))
        run.edges += range(start + 1, end + 1) if kind == HAN else [end]
    return parts


def _units(text: str, piece: Piece) -> str:
    start, end, kind = piece
    return text[start:end] if kind == HAN else unit_of(text[start:end], kind)


def training_runs(sentences: Iterable[Sentence]) -> list[list[str]]:
    """The runs of a treebank that hold Chinese, as lists of words spelt in units."""
    runs: list[list[str]] = []
    for sentence in sentences:
        runs.append([])
        for token in sentence.tokens:
            if units := _units_of_word(token.form):
                runs[-1].append(units)
            else:
                runs.append([])
    return [words for words in runs if not "".join(words).isascii()]


@lru_cache(maxsize=2**16)
def _units_of_word(form: str) -> str:
    """Empty for a token that no run could hold."""
    text, _ = skeleton(form)
    pieces = scan(text)
    in_run = all(kind in _RUN_KINDS for _, _, kind in pieces)
    return "".join(_units(text, piece) for piece in pieces) if in_run else ""
