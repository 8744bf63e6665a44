"""Teaches the passes and the analyzer from silver trees, in chunks that are grounded once and dropped."""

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
from proppr_parse.parser.examples import (
    Grounder,
    TrainingTree,
    add_readings,
    gold_heads,
    gold_label,
    read_trees,
)
from proppr_parse.parser.passes import Batch, parsed_words
from proppr_parse.parser.scorer import Report, Scorer
from proppr_parse.parser.settings import FROM_SCRATCH
from proppr_parse.parser.silver_trees import without_marks
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.kinds import kind_of
from proppr_parse.text.teaching import AnalyzerTeaching
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

# In tokens. Chunks start small, so that few drafts come from weights that have seen nothing.
_CHUNK_SIZES = (500, 1000, 2000, 4000, 8000)
_LARGEST_CHUNK = 12_000
_MOST_SYMBOLS = 500_000
_LOGGED_TOKENS = 100_000
_FOREIGN_SHARE = 0.25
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


class Teaching:
    """`learners` has one for each pass that is to learn. `analyzer` was fitted to the gold trees.

    A scorer that was trained in this run has seen the silver trees, so the rules cannot learn from them how
    it errs. A `borrowed` scorer keeps its analyzer, and a tuned one cuts and tags by itself.
    """

    def __init__(
        self,
        grounder: Grounder,
        learners: Mapping[Signature, OnlineLearner],
        analyzer: Analyzer,
        borrowed: Scorer | None,
        scorer_tags: bool,
    ) -> None:
        self._grounder, self._analyzer, self._kinds = grounder, analyzer, analyzer.parsed_kinds
        self._borrowed, self._scorer_tags = borrowed, scorer_tags
        settings = grounder.passes.settings
        is_tuned = settings.encoder_layers and settings.encoder not in ("", FROM_SCRATCH)
        self._text = None if borrowed or is_tuned else AnalyzerTeaching(analyzer, tagging=not scorer_tags)
        self._learners = {} if settings.encoder else learners
        self._wants_guesses = p.GUESSPOS in grounder.passes.wanted
        self._may_keep = _public_names(grounder.passes.prover.symbols)

    def learn(self, trees: Iterable[Sentence], report: Report) -> dict[str, int]:
        """Returns how many trees and parsed tokens there were, or nothing if only the scorer wanted them."""
        if not (self._text or self._learners):
            return {}
        kinds, known_tags = self._kinds, self._analyzer.tagger.upos_of
        if "punct" not in kinds:
            # The model must also parse text that is like its gold trees, and has no marks to go by.
            trees = (without_marks(tree, kinds) if n % 2 else tree for n, tree in enumerate(trees))
        tree_count = token_count = foreign = 0
        for chunk in in_chunks(trees):
            tags = [token.tag for tree in chunk for token in tree.tokens if token.kind in kinds]
            guesses = (
                self._text.learn(chunk, self._wants_guesses and bool(self._learners)) if self._text else []
            )
            if self._learners:
                self._teach_passes(self._examples(chunk, guesses))
            tree_count, token_count = tree_count + len(chunk), token_count + len(tags)
            foreign += sum(tag not in known_tags for tag in tags)
            report(f"silver: {token_count:,} tokens", 0, 0)
            if token_count % _LOGGED_TOKENS < len(tags) < token_count:
                log.info(f"silver: {token_count:,} tokens so far")
        log.info(f"Learned from {tree_count:,} silver trees with {token_count:,} tokens")
        if known_tags and foreign > _FOREIGN_SHARE * token_count:
            log.warning(
                f"Silver tokens with a tag that no gold tree has: {foreign:,}. "
                "The parser that made them should have learned from the same treebank"
            )
        return {"trees": tree_count, "tokens": token_count}

    def finish(self, gold: list[Sentence]) -> tuple[Analyzer, list[list[str]]]:
        """The analyzer and, if its tagger learned and the rules want them, held-out guesses at gold tags."""
        if not self._text:
            return self._analyzer, []
        return self._text.finish(gold, self._wants_guesses and not self._scorer_tags)

    def _examples(self, trees: list[Sentence], guesses: list[list[str]]) -> list[TrainingTree]:
        examples, kinds = list(map(TrainingTree, trees)), self._kinds
        if self._wants_guesses:
            for example, tags in zip(examples, guesses or self._analyzer.guess_tags(trees), strict=True):
                pairs = zip(example.tree.tokens, tags, strict=True)
                example.guessed_tags = [tag for token, tag in pairs if token.kind in kinds]
        if self._borrowed:
            readings = read_trees(self._borrowed, parsed_words(trees, kinds), self._grounder.passes)
            add_readings(examples, readings, self._scorer_tags, kinds)
        return examples

    def _teach_passes(self, examples: list[TrainingTree]) -> None:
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
            passes.show_draft(batch, draft, learning=True)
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
