"""jieba's dictionary as flat arrays. jieba is never imported: it is slow to start and has global state."""

from __future__ import annotations

import logging
import zlib
from functools import cache
from importlib.util import find_spec
from pathlib import Path

import numpy as np

from proppr_parse.support.cache import cached_value
from proppr_parse.support.files import cache_folder
from proppr_parse.support.jit import runs_uncached
from proppr_parse.text.hashing import KeyIndex, code_points, span_keys, word_keys
from proppr_parse.text.normalize import normalize

log = logging.getLogger(__name__)

_CACHE_VERSION = 2
CHARACTERS = 0xA000  # later ones share the last row
_WORD = np.dtype([("key", "<i8"), ("count", "<i4"), ("tag", "<i4")])
_CHARACTER = np.dtype([("places", "<f4", 4), ("first_tag", "<i4"), ("last_tag", "<i4")])
_LAYOUT = _WORD, _CHARACTER, (CHARACTERS,)
ALONE, FIRST, MIDDLE, LAST = range(4)


class Dictionary:
    """Columns of facts about words and characters. The last row of each serves the unknown ones."""

    def __init__(self, words: np.ndarray, characters: np.ndarray) -> None:
        self.index = KeyIndex(words["key"][:-1])
        self._characters = characters
        self.counts = np.ascontiguousarray(words["count"])
        self.tags = np.ascontiguousarray(words["tag"])
        self.log_total = float(np.log(self.counts.sum(dtype=np.int64)))

    def find(self, keys: np.ndarray) -> np.ndarray:
        """The row of each word, or -1."""
        return self.index.find(keys)

    def count(self, word: str) -> int:
        """How often jieba's corpus had a normalised word."""
        return int(self.counts[self.find(word_keys([word]))[0]])

    def characters(self, codes: np.ndarray) -> np.ndarray:
        """For each character: how often it takes each of the four `places` in a word, as a logarithm,
        and the usual tag of the words that it starts (`first_tag`) and ends (`last_tag`)."""
        return self._characters.take(codes, mode="clip")


def tag_code(tag: str) -> int:
    """The number that stands for one of jieba's tags."""
    return zlib.crc32(tag.encode()) >> 1


def dictionary_file() -> Path:
    """jieba's own file: a word, its count and its tag on each line."""
    package = find_spec("jieba")
    if package is None or package.origin is None:
        raise ModuleNotFoundError("jieba is not installed", name="jieba")
    return Path(package.origin).with_name("dict.txt")


@cache
def load_dictionary() -> Dictionary:
    source = dictionary_file().read_bytes()

    def make() -> dict[str, np.ndarray]:
        return dict(zip(("words", "characters"), _build_tables(source.decode("utf-8")), strict=True))

    return cached_value("jieba", [_CACHE_VERSION, zlib.crc32(source)], make, _checked, _warn_of_rebuilding)


def _checked(tables: dict[str, np.ndarray]) -> Dictionary:
    """The lattice's kernels lose their way on a score that is not a number."""
    words, characters = tables["words"], tables["characters"]
    counts, fits = words["count"], (words.dtype, characters.dtype, characters.shape) == _LAYOUT
    if not (fits and counts.min() >= 0 and counts.any() and np.isfinite(characters["places"]).all()):
        raise ValueError("the dictionary is damaged")
    return Dictionary(words, characters)


def _warn_of_rebuilding() -> None:
    if not runs_uncached():
        log.warning(
            "Cannot write to %s, so every run rebuilds the dictionary. "
            "Set PROPPR_PARSE_CACHE to a writable folder.",
            cache_folder(),
        )


def _build_tables(source: str) -> tuple[np.ndarray, np.ndarray]:
    fields = source.split()
    spellings, tags = fields[0::3], fields[2::3]
    lengths = np.fromiter(map(len, spellings), np.int64)
    ends = np.cumsum(lengths)
    starts = ends - lengths
    codes = code_points(normalize("".join(spellings)))
    tag_codes = {tag: tag_code(tag) for tag in set(tags)}

    words = np.zeros(len(spellings), _WORD)
    words["key"] = span_keys(codes, starts, ends)
    words["count"] = np.fromiter(map(int, fields[1::3]), np.int32)
    words["tag"] = np.fromiter(map(tag_codes.__getitem__, tags), np.int32)
    characters = _describe_characters(np.minimum(codes, CHARACTERS - 1), starts, ends, words)
    # Normalising makes some spellings equal, and the commoner must be found first.
    words = words[np.argsort(-words["count"], kind="stable")]
    return np.concatenate([words, np.zeros(1, _WORD)]), characters


def _describe_characters(
    codes: np.ndarray, starts: np.ndarray, ends: np.ndarray, words: np.ndarray
) -> np.ndarray:
    lengths = ends - starts
    places = np.full(len(codes), MIDDLE)
    places[starts], places[ends - 1], places[starts[lengths == 1]] = FIRST, LAST, ALONE
    uses = np.bincount(codes * 4 + places, np.repeat(words["count"], lengths), CHARACTERS * 4)
    uses = uses.reshape(-1, 4) + 10

    characters = np.zeros(CHARACTERS, _CHARACTER)
    characters["places"] = np.log(uses / uses.sum(axis=1, keepdims=True))
    tags, tag_of_word = np.unique(words["tag"], return_inverse=True)
    for field, edges in (("first_tag", starts), ("last_tag", ends - 1)):
        cells = codes[edges] * len(tags) + tag_of_word
        votes = np.bincount(cells, np.log1p(words["count"]), CHARACTERS * len(tags)).reshape(CHARACTERS, -1)
        characters[field] = np.where(votes.any(axis=1), tags[votes.argmax(axis=1)], 0)
    return characters
