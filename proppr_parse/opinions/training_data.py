"""Labelled posts, tagged and parsed. This is the slow part of training, and no rule changes it."""

from __future__ import annotations

import logging
import zlib
from collections.abc import Sequence
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from proppr_parse.corpus.datasets import find_dataset
from proppr_parse.opinions.labelled import STARTER, is_held_out
from proppr_parse.opinions.opinion import LabelledPost, located
from proppr_parse.opinions.proposals import Proposals
from proppr_parse.opinions.taggers.crf import Crf
from proppr_parse.opinions.taggers.outputs import SpanNetwork
from proppr_parse.opinions.trees import cached_trees
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.training import Progress, Watcher
from proppr_parse.support.cache import cached_value
from proppr_parse.support.errors import TrainingError
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

FEWEST_POSTS = 20

_FOLDS = 4
_CRF_VERSION = 2  # raise it when the CRF's features or training change
_POSTS_AT_ONCE = 1000


class TaggedPosts(NamedTuple):
    posts: list[LabelledPost]
    proposals: Proposals
    trees: list[Sentence]


@dataclass(frozen=True)
class TrainingData:
    """`lessons` were tagged by taggers that had not seen them, so the rules learn how far to trust those."""

    lessons: list[TaggedPosts]
    dev: dict[str, list[TaggedPosts]]
    crf: Crf
    network: SpanNetwork | None
    parser: Parser
    about: dict[str, Any]


def with_spans(posts: Sequence[LabelledPost]) -> list[LabelledPost]:
    """The posts that can be learned from, with a span for every aspect and opinion."""
    kept, lost = [], []
    for post in posts:
        opinions = [located(opinion, post.text) for opinion in post.opinions]
        if None in opinions:
            lost.append(post)
        elif post.text.strip():
            kept.append(replace(post, opinions=tuple(filter(None, opinions))))
    if lost:
        place = f"{lost[0].file}:{lost[0].line}" if lost[0].file else repr(lost[0].text[:30])
        log.warning(
            "Posts left out, as their labels name words that they lack: %d (first: %s)", len(lost), place
        )
    if (count := sum(bool(post.opinions) for post in kept)) < FEWEST_POSTS:
        raise TrainingError(
            f"training needs {FEWEST_POSTS} posts with opinions, and has {count}; add --train {STARTER}"
        )
    return kept


def prepare(
    train: Sequence[LabelledPost],
    dev: dict[str, list[LabelledPost]],
    parser: Parser,
    network: SpanNetwork | None,
    *,
    held_out_network: SpanNetwork | None = None,
    seed: int = 1,
    watcher: Watcher = lambda progress: None,
) -> TrainingData:
    """If `network` learned from all of `train`, `held_out_network` is one that was kept from some of it."""
    learned_from = network.description.get("sources", ()) if network else ()

    def is_new(post: LabelledPost) -> bool:
        return is_held_out(post) or not (held_out_network or post.source in learned_from)

    def tagged(posts: Sequence[LabelledPost], crf: Crf, reader: SpanNetwork | None) -> list[TaggedPosts]:
        batches = []
        for first in range(0, len(posts), _POSTS_AT_ONCE):
            some = list(posts[first : first + _POSTS_AT_ONCE])
            trees = cached_trees(
                parser, [Sentence([], each.text, each.id, each.file, each.line) for each in some]
            )
            batches.append(TaggedPosts(some, Proposals([post.text for post in some], crf, reader), trees))
        return batches

    # Where most posts are known to the network, the CRF loses little by missing all the others at once.
    count = 1 if sum(map(is_new, train)) <= len(train) / _FOLDS else _FOLDS
    folds = [
        zlib.adler32(post.text.encode(errors="replace")) % 101 % count if is_new(post) else -1
        for post in train
    ]
    lessons = []
    for fold in sorted(set(folds) - {-1}):
        watcher(Progress("tagging and parsing", fold, count + 1))
        held, rest = (
            [post for post, own in zip(train, folds, strict=True) if (own == fold) == side] for side in (1, 0)
        )
        lessons += tagged(held, _cached_crf(rest or held, seed), held_out_network or network)
    watcher(Progress("tagging and parsing", count, count + 1))
    crf = _cached_crf(train, seed)
    about = {"posts": len(train), "data": _credits([*learned_from, *(post.source for post in train)])}
    return TrainingData(
        lessons,
        {name: tagged(posts, crf, network) for name, posts in dev.items()},
        crf,
        network,
        parser,
        about,
    )


def _cached_crf(posts: Sequence[LabelledPost], seed: int) -> Crf:
    labels = [
        [post.text, [[o.aspect_span, o.opinion_span, o.product_span] for o in post.opinions]]
        for post in posts
    ]
    return cached_value(
        "opinion-crf",
        [_CRF_VERSION, seed, labels],
        lambda: Crf.train(posts, seed).to_arrays(),
        Crf.from_arrays,
    )


def _credits(sources: Sequence[str | None]) -> dict[str, str]:
    public = sorted({source for source in sources if source and source != STARTER})
    return {name: f"{find_dataset(name).credit}. Terms: {find_dataset(name).terms}" for name in public}
