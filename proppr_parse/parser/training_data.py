"""Which trees a training run learns from, and the text analyzer that goes with them."""

from __future__ import annotations

import logging
from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import NamedTuple

import numpy as np

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.datasets import find_dataset, installed_split
from proppr_parse.parser import ud_trees
from proppr_parse.parser.settings import Settings
from proppr_parse.support import resources
from proppr_parse.support.cache import Value, cached_value
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.folds import hold_out
from proppr_parse.text import analyzer as text
from proppr_parse.text.languages import language_of
from proppr_parse.text.stored import Arrays
from proppr_parse.text.tagsets import UPOS
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

STARTER = resources.TREEBANK / "starter.conllu"
_STARTER_STANDS_FOR = "weibo"


class Treebank(NamedTuple):
    train: list[Sentence]
    dev: list[Sentence]


def choose_treebank(
    train: Sequence[FilePath], dev: FilePath | None, settings: Settings, encoding: str | None = None
) -> Treebank:
    """The given files; else the installed data set that the settings name; else the starter."""
    if not train and settings.treebank == ud_trees.NAME:
        trees, dev_trees = ud_trees.ud_trees()
        if settings.scorer == ud_trees.NAME and not settings.encoder and not ud_trees.missing_treebanks():
            trees = hold_out(trees)[1]  # the only ones that the shipped scorer has not seen
        return Treebank(trees, dev_trees if dev is None else _read(dev, settings, encoding))
    if not train:
        name = find_dataset(settings.treebank).name
        if installed := installed_split(name, "train"):
            train, dev = [installed], dev or installed_split(name, "dev")
        elif name == _STARTER_STANDS_FOR:
            log.warning(
                "The Weibo treebank is not installed, so this trains on the small, model-labelled starter.\n"
                "Its scores say little about real posts. To get the treebank: proppr-parse data fetch weibo"
            )
            train = [STARTER]
        else:
            raise InputError(f"{name} is not installed; give --train, or run: proppr-parse data fetch {name}")
    trees = [sentence for path in train for sentence in _read(path, settings, encoding)]
    return Treebank(trees, _read(dev, settings, encoding) if dev is not None else [])


def analyzer_for(sentences: list[Sentence]) -> text.Analyzer:
    def train() -> Arrays:
        log.info("Training the segmenter and the tagger, once for this treebank")
        return text.Analyzer.train(sentences).to_arrays()

    return _cached("analyzer", sentences, train, text.Analyzer.from_arrays)


def held_out_tags(sentences: list[Sentence]) -> list[list[str]]:
    """Each word's tag from a tagger that never saw its sentence."""

    def tag() -> Arrays:
        return {"tags": np.array([tag for tags in text.held_out_tags(sentences) for tag in tags], str)}

    def read(arrays: Arrays) -> list[list[str]]:
        stored, words = arrays["tags"], sum(len(sentence.tokens) for sentence in sentences)
        if stored.shape != (words,) or stored.dtype.kind != "U":
            raise ValueError("there must be a tag for each word")
        tags = iter(stored.tolist())
        return [[next(tags) for _ in sentence.tokens] for sentence in sentences]

    return _cached("tags", sentences, tag, read)


def _cached(
    name: str, sentences: list[Sentence], make: Callable[[], Arrays], read: Callable[[Arrays], Value]
) -> Value:
    """Rules do not affect the segmenter and tagger, so their work is done once for each treebank."""
    words = [[(token.form, token.tag, token.upos) for token in sentence.tokens] for sentence in sentences]
    cache_key = [text.FORMAT_VERSION, language_of(sentences).name, words]
    return cached_value(name, cache_key, make, read)


def _read(path: FilePath, settings: Settings, encoding: str | None) -> list[Sentence]:
    sentences = read_treebank(path, encoding)
    if not sentences:
        raise InputError("there are no trees in this file", display_name(path))
    if settings.tags == "upos":
        for sentence in sentences:
            for token in sentence.tokens:
                if token.upos not in UPOS and token.tag != "_":
                    cause = f"{token.upos} is not a universal tag; to use column 5, set `tags: xpos`"
                    raise InputError(cause, sentence.file, token.line)
            sentence.tokens = [replace(token, tag=token.upos) for token in sentence.tokens]
    else:
        _note_mixed_tags(sentences)
    return sentences


def _note_mixed_tags(sentences: list[Sentence]) -> None:
    """A blank in column 5 is filled from column 4, which mixes two tag sets unless all are blank."""
    tokens = [token for sentence in sentences for token in sentence.tokens]
    borrowed = [token for token in tokens if token.columns and token.columns[4] == "_" and token.tag in UPOS]
    if borrowed and any(token.tag not in UPOS and token.tag != "_" for token in tokens):
        log.warning(
            f"{sentences[0].file}:{borrowed[0].line}: column 5 is blank for {len(borrowed):,} of "
            f"{len(tokens):,} tokens, so two tag sets are mixed; to use column 4 alone, set `tags: upos`"
        )
