"""Static word vectors: from a GloVe or word2vec text file, or a pretrained encoder's embedding table."""

from __future__ import annotations

import logging
import os
from collections.abc import Collection, Iterator, Sequence
from itertools import chain
from pathlib import Path

import numpy as np
import regex
from tokenizers import Tokenizer

from proppr_parse.corpus.lines import BadLine, corpus_lines
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.text.normalize import normalize, plain_english

log = logging.getLogger(__name__)

_HAN = regex.compile(r"\p{Han}")
_NUMBER = regex.compile(r"-?[0-9]*\.?[0-9]+(?:e[-+]?[0-9]+)?")
_FILE_SUFFIXES = (".txt", ".vec", ".gz", ".bin", ".zip", ".bz2", ".word")
_COMPONENT_SIZE = 0.4  # about GloVe's, so that one learning rate suits every source


def plain_word(word: str) -> str:
    return plain_english(normalize(word)).encode(errors="replace").decode()


def characters_of(word: str) -> list[str]:
    """A Chinese word's characters carry meaning of their own."""
    return _HAN.findall(word) if len(word) > 1 else []


class StaticVectors:
    """A table whose rows are those of `words`, or the subwords of `tokenizer`."""

    def __init__(self, table: np.ndarray, words: Sequence[str] = (), tokenizer: str | None = None) -> None:
        self.table, self.words, self.tokenizer = table, words, tokenizer
        self._row_of = {word: row for row, word in enumerate(words)}
        self._subwords = None if tokenizer is None else Tokenizer.from_str(tokenizer)
        needed = len(words) if self._subwords is None else self._subwords.get_vocab_size()
        if needed > len(table):
            raise ValueError("there are more words than vectors")

    def rows(self, word: str) -> list[int]:
        """The rows whose mean is a plain word's vector; none if it is unknown."""
        if self._subwords is not None:
            return self._subwords.encode(f" {word}", add_special_tokens=False).ids
        if word in self._row_of:
            return [self._row_of[word]]
        return [self._row_of[part] for part in characters_of(word) if part in self._row_of]


def names_an_encoder(source: FilePath) -> bool:
    """Else it is a file. One that is plainly meant as a file and is missing is an error."""
    path = Path(source)
    if path.exists():
        return path.is_dir()
    if path.name.lower().endswith(_FILE_SUFFIXES) or path.is_absolute() or len(path.parts) > 2:
        raise InputError("no such file", source)
    return True


def load_vectors(source: FilePath, words: Collection[str], most_others: int) -> StaticVectors:
    """Of a file, keep the vectors of `words` and the first `most_others`, for words that are met later."""
    if names_an_encoder(source):
        from proppr_parse.encoders.hub import read_pretrained

        tokenizer, model = read_pretrained(os.fspath(source))
        table = model.get_input_embeddings().weight.detach().numpy()
        return StaticVectors(standardized(table), tokenizer=tokenizer)
    plain = set(map(plain_word, words))
    found = _read_text_vectors(source, plain.union(*map(characters_of, plain)), most_others)
    vectors = StaticVectors(standardized(np.stack(list(found.values()))), list(found))
    known = sum(bool(vectors.rows(word)) for word in plain)
    log.info("%s has vectors for %d of the %d training words", display_name(source), known, len(plain))
    return vectors


def _read_text_vectors(path: FilePath, wanted: set[str], most_others: int) -> dict[str, np.ndarray]:
    file = display_name(path)
    if file.lower().endswith((".bin", ".bin.gz")):
        raise InputError("binary vectors cannot be read; save them in word2vec's text format", file)
    lines = _legible_lines(path)
    number, line = next(lines, (1, ""))
    cells = line.split()
    if len(cells) == 2 and all(cell.isascii() and cell.isdigit() for cell in cells):
        width = int(cells[1])  # word2vec's header
    else:
        width, lines = len(cells) - 1, chain([(number, line)], lines)
    found: dict[str, np.ndarray] = {}
    exact = set()
    for number, line in lines if width > 0 else ():
        word = line.partition(" ")[0].partition("\t")[0]  # other kinds of space may be part of a word
        plain = plain_word(word)
        # Words are looked up in plain spelling, so "Apple" counts only where "apple" has no vector.
        is_new = plain not in found and (plain in wanted or len(found) < most_others)
        if is_new or (word == plain and plain in found and plain not in exact):
            vector = _vector(line[len(word) :].split(), width, file, number)
            if vector is not None:
                found[plain] = vector
                exact.update([word] if word == plain else [])
    if not found:
        raise InputError("there are no vectors for these words in this file", file)
    return found


def _legible_lines(path: FilePath) -> Iterator[tuple[int, str]]:
    """word2vec cuts long words at a byte, even inside a character, and no token can match those."""
    illegible = 0
    for number, line in corpus_lines(path, lenient=True):
        if isinstance(line, BadLine):
            illegible += 1
        elif line and not line.isspace():
            yield number, line
    if illegible:
        log.warning(
            "%s: lines that are not valid text, and were passed over: %d", display_name(path), illegible
        )


def _vector(cells: list[str], width: int, file: str, number: int) -> np.ndarray | None:
    """Nothing for an entry of several words, as a few of GloVe's are: no token can match it."""
    if len(cells) > width and not _NUMBER.fullmatch(cells[0]):
        return None
    try:
        vector = np.array(cells, np.float32)
    except ValueError:
        vector = np.zeros(0, np.float32)
    if len(vector) != width or not np.isfinite(vector).all():
        raise InputError(f"a line must hold a word and {width} numbers, like the first", file, number)
    return vector


def standardized(table: np.ndarray) -> np.ndarray:
    """Centred, and of one length."""
    centred = table - table.mean(0) if len(table) > 1 else table
    sizes = np.sqrt((centred**2).mean(1, keepdims=True))
    return (centred * (_COMPONENT_SIZE / np.maximum(sizes, 1e-8))).astype(np.float16)
