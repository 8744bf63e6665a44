"""Teaches the passes from silver trees, a chunk at a time. Each chunk is grounded once and then dropped."""

from __future__ import annotations

import logging
import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from itertools import chain, count

import numpy as np

from proppr_parse.engine.graphs import HAS_RIGHT
from proppr_parse.engine.online import OnlineLearner
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_INTEGER, FIRST_UNSEEN, Symbols
from proppr_parse.parser import predicates as p
from proppr_parse.parser.examples import Example, Grounder, gold_heads, gold_label
from proppr_parse.parser.passes import Batch
from proppr_parse.text.kinds import kind_of
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

# In tokens. Chunks start small, so that few drafts come from weights that have seen nothing.
_CHUNK_SIZES = (500, 1000, 2000, 4000, 8000)
_LARGEST_CHUNK = 12_000
_MOST_SYMBOLS = 500_000
_PRIVATE_KINDS = ("mention", "repost", "url")
_PRIVATE_FORM = re.compile(r"\d{7}|.{21}")  # a telephone number, or a token that may be a whole sentence


def in_chunks(trees: Iterable[Sentence]) -> Iterator[list[Sentence]]:
    sizes, chunk, size = chain(_CHUNK_SIZES, count(_LARGEST_CHUNK, 0)), [], 0
    wanted = next(sizes)
    for tree in trees:
        chunk.append(tree)
        size += len(tree.tokens)
        if size >= wanted:
            yield chunk
            chunk, size, wanted = [], 0, next(sizes)
    if chunk:
        yield chunk


class RuleTeaching:
    """`learners` has one for each pass that is to learn, in the order of the passes."""

    def __init__(
        self, grounder: Grounder, learners: Mapping[Signature, OnlineLearner], kinds: frozenset[str]
    ) -> None:
        self._grounder, self._learners, self._kinds = grounder, learners, kinds
        self._may_keep = _public_names(grounder.passes.prover.symbols)

    def learn(self, examples: list[Example]) -> None:
        """`edge` sees the draft that was made before `draft` learned from these trees, as of new text."""
        grounder, passes = self._grounder, self._grounder.passes
        batch = grounder.begin(examples, self._kinds, learning=len(passes.prover.symbols) < _MOST_SYMBOLS)
        tokens = [token for tree in batch.sentences for token in tree.tokens]
        least = passes.settings.silver_confidence
        trusted = np.array([token.confidence is None or token.confidence >= least for token in tokens])
        if p.DRAFT in self._learners:
            weights = self._learners[p.DRAFT].weights(passes.settings.prune).weights
            draft = passes.arcs(p.DRAFT, batch, weights, grounder.jobs)
            self._learn(p.DRAFT, batch, trusted)
            passes.show_draft(batch, draft)
        self._learn(p.EDGE, batch, trusted)
        if p.RELATION in self._learners:
            passes.show_tree(batch, gold_heads(batch), grounder.labels)
            self._learn(p.RELATION, batch, trusted & np.isin(list(map(gold_label, tokens)), grounder.labels))

    def _learn(self, query: Signature, batch: Batch, words: np.ndarray) -> None:
        graphs = self._grounder.ground(query, batch, words=words)
        if graphs.kind_counts[HAS_RIGHT]:
            self._learners[query].learn(graphs, self._may_keep)


def _public_names(symbols: Symbols) -> Callable[[np.ndarray], np.ndarray]:
    """A test of feature names: they hold only lasting symbols, and none that the silver trees should keep."""
    is_private = [False] * len(symbols.names)

    def may_keep(names: np.ndarray) -> np.ndarray:
        is_private.extend(
            kind_of(text) in _PRIVATE_KINDS or bool(_PRIVATE_FORM.search(text))
            for text in symbols.names[len(is_private) :]
        )
        values = names[:, 1:]
        is_symbol = (values >= 0) & (values < len(is_private))
        barred = np.array(is_private)[values * is_symbol] | (
            (values >= FIRST_UNSEEN) & (values < FIRST_INTEGER)
        )
        return ~barred.any(axis=1)

    return may_keep
