"""What the segmenter knows of a cut before each position of a text, and of each candidate word."""

from __future__ import annotations

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from proppr_parse.support.jit import kernel
from proppr_parse.text.dictionary import ALONE, CHARACTERS, FIRST, LAST, MIDDLE, Dictionary, load_dictionary
from proppr_parse.text.hashing import code_points
from proppr_parse.text.templates import Templates

LONGEST_WORD = 8
LONGEST_UNKNOWN_WORD = 4

_NUMERALS = code_points("09零一二两三四五六七八九十百千万亿几")  # 0 and 9 stand for any number and year
_LEAST_CHANCE = 1e-3

_POSITION_FIELDS = (
    *("numeral", "first_tag", "last_tag", "ending", "starting"),
    *("code", "doubles", "echoes", "surrounded"),
    # The dictionary's word of this character alone, and of the pair that starts here
    *("own_tag", "own_count", "is_pair", "pair_tag", "pair_count"),
    # The word that covers this position on jieba's route, and the odds that the route cuts here
    *("word", "tag", "share", "offset", "place", "cut", "cuts_so_far", "odds"),
)
_SPAN_FIELDS = "start", "end", "key", "length", "known", "tag", "fit", "chance", "share", "rough_share"
_POSITION, _SPAN = (
    np.dtype([(name, np.int64) for name in each]) for each in (_POSITION_FIELDS, _SPAN_FIELDS)
)

_CUT_TEMPLATES = Templates(
    [
        "code[-2]",
        "code[-1]",
        "code",
        "code[+1]",
        "code[-2] code[-1]",
        "code[-1] code",
        "code code[+1]",
        "doubles echoes surrounded cut",
        "numeral[-1] numeral cut",
        "numeral[-1] code",
        # How jieba's route cuts here
        "code[-1] cut",
        "code cut",
        "code[-1] place[-1]",
        "code place",
        "place[-1] place",
        "place[-1] place tag[-1] tag",
        "place[-1] tag[-1]",
        "place tag",
        "place share",
        "word offset",
        "word[-1] tag cut",
        "tag[-1] word cut",
        "odds",
        # What the dictionary says of the characters
        "own_tag[-1] own_tag cut",
        "own_tag[-1] code cut",
        "code[-1] own_tag cut",
        "last_tag[-1] first_tag cut",
        "ending[-1] starting cut",
        "pair_tag[-1] cut",
        "pair_count[-1] cut",
        "is_pair[-2] is_pair[-1] is_pair cut",
    ],
    _POSITION_FIELDS,
)
_SPAN_TEMPLATES = Templates(
    [
        "key",
        "tag[start-1] key",
        "key tag[end]",
        "length code[start]",
        "length code[end-1]",
        "length fit known",
        "length fit tag",
        "length fit tag[start] tag[end-1]",
        "length chance",
        "length tag",
        "length share",
        "length tag rough_share",
        "length known own_tag[start] own_tag[end-1]",
        "length known own_count[start] own_count[end-1]",
        "length known pair_tag[start] is_pair[end-2]",
        "length known is_pair[start] pair_tag[end-2]",
        "length known first_tag[start] last_tag[end-1]",
    ],
    _SPAN_FIELDS,
    _POSITION_FIELDS,
)


class Spans(NamedTuple):
    """Candidate words, sorted by start and then by end. `rows` are the dictionary's."""

    starts: np.ndarray
    ends: np.ndarray
    keys: np.ndarray
    rows: np.ndarray
    log_shares: np.ndarray
    on_route: np.ndarray
    route_chances: np.ndarray


def cut_and_span_features(codes: np.ndarray, spans: Spans) -> tuple[np.ndarray, np.ndarray]:
    """`codes` has two line breaks around each run, and a last one that gets no features."""
    dictionary = load_dictionary()
    positions = _character_rows(dictionary).take(codes, axis=0, mode="clip").astype(np.int64)
    described = np.empty((len(spans.starts), len(_SPAN_FIELDS)), np.int64)
    records = positions.ravel().view(_POSITION), described.ravel().view(_SPAN)
    _describe(codes, *spans, dictionary.tags, dictionary.counts, *records)
    cuts = _CUT_TEMPLATES.keys(positions, len(codes) - 1)
    return cuts, _SPAN_TEMPLATES.keys(described, len(described), positions)


@lru_cache(maxsize=1)
def _character_rows(dictionary: Dictionary) -> np.ndarray:
    """The fields of each character's position as they are outside any run."""
    characters = dictionary.characters(np.arange(CHARACTERS))
    alone, first, middle, last = (characters["places"][:, at] for at in (ALONE, FIRST, MIDDLE, LAST))
    fields = {
        "numeral": np.isin(np.arange(CHARACTERS), _NUMERALS),
        "first_tag": characters["first_tag"],
        "last_tag": characters["last_tag"],
        "ending": np.floor(np.logaddexp(alone, last) - np.logaddexp(first, middle)),
        "starting": np.floor(np.logaddexp(alone, first) - np.logaddexp(middle, last)),
        **dict.fromkeys(("word", "tag", "share"), -1),
        "place": -LONGEST_WORD,
        "cut": 1,
        "odds": math.log(_LEAST_CHANCE / (1 - _LEAST_CHANCE)) // 2,
    }
    rows = np.zeros((CHARACTERS, len(_POSITION_FIELDS)), np.int32)
    for name, values in fields.items():
        rows[:, _POSITION_FIELDS.index(name)] = values
    return rows


@kernel
def _describe(
    codes: np.ndarray,
    starts: np.ndarray,
    ends: np.ndarray,
    keys: np.ndarray,
    rows: np.ndarray,
    log_shares: np.ndarray,
    on_route: np.ndarray,
    chances: np.ndarray,
    tags: np.ndarray,
    counts: np.ndarray,
    positions: np.ndarray,
    spans: np.ndarray,
) -> None:
    for at in range(len(codes) - 1):
        here, left, code = positions[at], codes[at - 1], codes[at]
        here["code"], here["doubles"] = code, left == code
        here["echoes"], here["surrounded"] = codes[at - 2] == code, left == codes[at + 1]
    positions[-1]["code"] = codes[-1]
    cuts, cut_chance = 0, 0.0
    for number in range(len(starts)):
        span, start, end, row = spans[number], starts[number], ends[number], rows[number]
        here, length, tag, log_share = positions[start], end - start, tags[row], log_shares[number]
        span["start"], span["end"], span["key"] = start, end, keys[number]
        span["length"], span["known"], span["tag"] = min(length, LONGEST_UNKNOWN_WORD + 1), row >= 0, tag
        span["share"], span["rough_share"] = math.floor(log_share), math.floor(log_share / 3)
        span["chance"] = math.floor(math.log(chances[number] + 1e-5))
        if length == 1:
            here["own_tag"], here["own_count"] = tag, math.floor(math.log(counts[row] + 1) / 2)
        elif length == 2 and row >= 0:
            here["is_pair"], here["pair_tag"] = 1, tag
            here["pair_count"] = math.floor(math.log(counts[row] + 1) / 1.5)
        cut_chance += chances[number]
        if number + 1 == len(starts) or starts[number + 1] != start:
            cut_chance = min(max(cut_chance, _LEAST_CHANCE), 1 - _LEAST_CHANCE)
            here["odds"], cut_chance = math.floor(math.log(cut_chance / (1 - cut_chance)) / 2), 0.0
        cuts += on_route[number]
        for offset in range(length * on_route[number]):
            here = positions[start + offset]
            here["word"], here["tag"], here["share"] = keys[number], tag, math.floor(log_share / 2)
            here["offset"], here["place"] = offset, length * LONGEST_WORD + offset
            here["cut"], here["cuts_so_far"] = offset == 0, cuts
    for span in spans:
        first, last = positions[span["start"]], positions[span["end"] - 1]
        inner_cuts = min(last["cuts_so_far"] - first["cuts_so_far"], 3)
        span["fit"] = first["cut"] + 2 * positions[span["end"]]["cut"] + 4 * inner_cuts
