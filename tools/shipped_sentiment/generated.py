"""Posts made from patterns, for the kinds of sentence that the labelled sets hardly hold."""

from __future__ import annotations

import random
import re
from collections.abc import Iterator
from functools import cache
from pathlib import Path

import yaml

from proppr_parse.sentiment import Item
from proppr_parse.text.dictionary import dictionary_file

_KINDS = {"plain": 0.36, "negated negative": 0.18, "comparison": 0.24, "no opinion": 0.22}
_SIGNS = {"+": "positive", "-": "negative", "0": "neutral"}
_SLOT = re.compile(r"\{([a-z_]+)([-+0]?)\}")
_LEAST_COUNT = 150  # in jieba's corpus

Piece = tuple[str, str | None]  # text, and its polarity if it is an aspect


@cache
def common_words(*tags: str) -> list[str]:
    rows = (line.split() for line in dictionary_file().read_text("utf-8").splitlines())
    return [word for word, count, tag in rows if tag in tags and int(count) >= _LEAST_COUNT]


class Generator:
    def __init__(self, seed: int) -> None:
        self._chance = random.Random(seed)
        self._lists = {name: choices.split() for name, choices in _read("patterns.yaml").items()}
        self._domains = list(_read("words.yaml").values())

    def items(self, posts: int) -> Iterator[Item]:
        for _ in range(posts):
            pieces, start = self._post(), 0
            text = "".join(part for part, _ in pieces)
            for part, polarity in pieces:
                if polarity:
                    yield Item(text, start, start + len(part), polarity)
                start += len(part)

    def _post(self) -> list[Piece]:
        domain, pieces = self._chance.choice(self._domains), [(self._pick("opening"), None)]
        for number in range(self._chance.choices((1, 2, 3), (48, 46, 6))[0]):
            (kind,) = self._chance.choices(list(_KINDS), list(_KINDS.values()))
            clause = self._clause("plain" if number and self._chance.random() < 0.4 else kind, domain)
            if number:
                before, now = ({polarity for _, polarity in part if polarity} for part in (pieces, clause))
                pieces.append((self._pick("sequel" if before == now else "contrast"), None))
            pieces += clause
        return [*pieces, (self._pick("ending"), None)]

    def _clause(self, kind: str, domain: dict) -> list[Piece]:
        chance, products = self._chance, domain["products"].split()
        aspects, good, bad = (part.split() for part in chance.choice(domain["lines"]).split("|"))
        nouns = common_words("n", "nz")
        if chance.random() < 0.2:  # so that the pattern counts, and not the noun
            aspects, products, good, bad = nouns, nouns, self._lists["fine"], self._lists["poor"]
        rivals = dict(zip("pq", chance.sample(products, 2), strict=True))
        anything = chance.choice((aspects, products, nouns))
        words = {"a": aspects, "good": good, "bad": bad, "n": anything, "m": anything}
        first, *rest = _SLOT.split(self._pick(kind))
        pieces: list[Piece] = [(first, None)]
        for name, sign, after in zip(rest[::3], rest[1::3], rest[2::3], strict=True):
            word = rivals.get(name) or (chance.choice(words[name]) if name in words else self._pick(name))
            pieces += [(word, _SIGNS.get(sign)), (after, None)]
        return pieces

    def _pick(self, name: str) -> str:
        choice = self._chance.choice(self._lists[name])
        return "" if choice == "_" else choice


def _read(name: str) -> dict:
    return yaml.load(Path(__file__).with_name(name).read_text("utf-8"), yaml.BaseLoader)
