"""Posts to tokens: a scanner finds what has a shape, and the segmenter cuts any Chinese between."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import lru_cache, partial
from typing import Protocol, runtime_checkable

from proppr_parse.text.candidates import unit_of
from proppr_parse.text.english_scanner import english_kind, scan_english
from proppr_parse.text.graphemes import skeleton
from proppr_parse.text.kinds import kind_of
from proppr_parse.text.scanner import HAN, Piece, scan
from proppr_parse.text.user_words import UserWords
from proppr_parse.trees.sentence import Sentence, Token

_RUN_KINDS = (HAN, "number", "latin")
_MIXED = "mixed"
"""The kind of a run that holds a number or a Latin word."""


@runtime_checkable
class Cutter(Protocol):
    def cut(self, runs: Sequence[str]) -> list[list[int]]:
        """Where the words of each run end."""


def tokenize(texts: Sequence[str], segmenter: Cutter, user_words: UserWords) -> list[list[Token]]:
    skeletons = [skeleton(text) for text in texts]
    runs: list[list[str]] = []
    posts = [_gather_runs(stand_ins, user_words.scan(stand_ins), runs) for stand_ins, _ in skeletons]
    word_ends = iter(segmenter.cut(list(map("".join, runs))))
    tokenized = []
    for text, (stand_ins, offsets), parts in zip(texts, skeletons, posts, strict=True):
        tokens = []
        for edges, kind in parts:
            if len(stand_ins) < len(text):
                edges = [offsets[edge] for edge in edges]
            start, is_settled = edges[0], kind not in ("word", _MIXED)
            for unit in next(word_ends) if kind in (HAN, _MIXED) else (1,):
                form = text[start : (end := edges[unit])]
                own = "word" if kind == HAN else kind if is_settled else kind_of(form)
                tokens.append(Token(form, "_", None, None, start, end, own))  # keywords would take longer
                start = end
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


def _gather_runs(text: str, pieces: list[Piece], runs: list[list[str]]) -> list[tuple[Sequence[int], str]]:
    """The edges and the kind of each part. Adjacent Chinese characters, numbers and Latin words are one run.

    A run has an edge around each of its units, and its units are added to `runs`.
    """
    parts: list[tuple[Sequence[int], str]] = []
    run_end = -1
    mixed: list[int] = []
    for start, end, kind in pieces:
        if kind not in _RUN_KINDS:
            parts.append(((start, end), kind))
            continue
        is_han = kind == HAN
        units = text[start:end] if is_han else unit_of(text[start:end], kind)
        edges = range(start, end + 1) if is_han else (start, end)
        if start != run_end:
            parts.append((edges, HAN if is_han else _MIXED))
            runs.append([units])
        else:
            if parts[-1][0] is not mixed:
                mixed = list(parts[-1][0])
                parts[-1] = mixed, _MIXED
            mixed += edges[1:]
            runs[-1].append(units)
        run_end = end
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
