"""An item as the network sees it: words, the aspect's place among them, and A_dep."""

from __future__ import annotations

import logging
import random
import zlib
from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple

import numpy as np

from proppr_parse.sentiment.items import Item
from proppr_parse.sentiment.settings import GcnSettings
from proppr_parse.sentiment.trees import Arc, PostTree, TreeSource

log = logging.getLogger(__name__)

CHANGES = (
    "Aspects that start or end inside a token, which was split",
    "Long posts, of which only the words around the aspect were read",
)


class AspectExample(NamedTuple):
    """The aspect is `words[first:stop]`. A head of -1 is the root, or lies outside the window."""

    item: Item
    words: list[str]
    first: int
    stop: int
    heads: list[int]
    arcs: list[Arc]
    split_token: bool = False
    cropped: bool = False
    labels: Sequence[str] = ()

    def adjacency(self) -> np.ndarray:
        """A_dep: symmetric, with self-loops."""
        matrix = np.zeros((len(self.words), len(self.words)), np.float32)
        for word, head, weight in self.arcs:
            matrix[word, head] += weight
        return np.minimum(matrix + matrix.T + np.eye(len(matrix), dtype=np.float32), 1)

    def within(self, window: int) -> AspectExample:
        """The `window` words around the aspect."""
        if len(self.words) <= window:
            return self
        room = max(window - (self.stop - self.first), 0)
        low = min(max(self.first - room // 2, 0), len(self.words) - window)
        kept = range(low, low + window)
        return self._replace(
            words=self.words[low : kept.stop],
            first=self.first - low,
            stop=min(self.stop, kept.stop) - low,
            heads=[head - low if head in kept else -1 for head in self.heads[low : kept.stop]],
            arcs=[
                (word - low, head - low, p) for word, head, p in self.arcs if word in kept and head in kept
            ],
            cropped=True,
            labels=self.labels[low : kept.stop],
        )


def make_examples(items: Sequence[Item], source: TreeSource, settings: GcnSettings) -> list[AspectExample]:
    return [make_example(item, tree, settings) for item, tree in zip(items, source.trees(items), strict=True)]


def make_example(item: Item, tree: PostTree, settings: GcnSettings) -> AspectExample:
    cut = _cut_at_aspect(tree, item)
    words = [item.text[start:end] for start, end in cut.spans]
    inside = [index for index, (start, end) in enumerate(cut.spans) if start < item.end and end > item.start]
    if not inside:
        raise item.fault(f"the aspect {item.aspect!r:.40} has no visible characters")
    heads = list(cut.heads)
    if settings.graph == "chain":
        heads = [*range(1, len(words)), -1]
    elif settings.graph == "random":
        heads = _random_heads(len(words), zlib.crc32(item.text.encode(errors="replace"), settings.seed))
    arcs = list(cut.arcs) if settings.graph == "soft" else _sure_arcs(heads)
    example = AspectExample(item, words, inside[0], inside[-1] + 1, heads, arcs, len(words) > len(tree.spans))
    return example._replace(labels=cut.labels).within(settings.window)


def count_changes(examples: Sequence[AspectExample]) -> dict[str, int]:
    counts = sum(each.split_token for each in examples), sum(each.cropped for each in examples)
    return dict(zip(CHANGES, counts, strict=True))


def report_changes(examples: Sequence[AspectExample], level: int = logging.WARNING) -> None:
    for change, count in count_changes(examples).items():
        if count:
            log.log(level, "%s: %d of %d", change, count, len(examples))


def _cut_at_aspect(tree: PostTree, item: Item) -> PostTree:
    """Split the tokens that the aspect starts or ends in. Its piece keeps the arcs and heads the others."""
    spans: list[tuple[int, int]] = []
    owners, keepers = [], []
    for token, (start, end) in enumerate(tree.spans):
        pieces = list(pairwise([start, *(at for at in (item.start, item.end) if start < at < end), end]))
        keepers.append(len(spans) + (start < item.start < end))
        spans += pieces
        owners += [token] * len(pieces)
    if len(spans) == len(tree.spans):
        return tree
    heads = [keepers[token] for token in owners]
    arcs = [(piece, head, 1.0) for piece, head in enumerate(heads) if piece != head]
    for keeper, head in zip(keepers, tree.heads, strict=True):
        heads[keeper] = keepers[head] if head >= 0 else -1
    arcs += [(keepers[word], keepers[head], p) for word, head, p in tree.arcs]
    return PostTree(spans, heads, arcs, [tree.labels[token] for token in owners if tree.labels])


def _sure_arcs(heads: Sequence[int]) -> list[Arc]:
    return [(word, head, 1.0) for word, head in enumerate(heads) if head >= 0]


def _random_heads(count: int, seed: int) -> list[int]:
    """Each word, in a random order, attaches to one that came before."""
    chance = random.Random(seed)
    order, heads = chance.sample(range(count), count), [-1] * count
    for place in range(1, count):
        heads[order[place]] = order[chance.randrange(place)]
    return heads
