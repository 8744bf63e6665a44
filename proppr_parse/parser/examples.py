"""Trees as examples for a pass: their facts, their proof graphs, and a pass's score on them."""

from __future__ import annotations

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass

import numpy as np

from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.online import OnlineLearner
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.relations import SEQUENCE_SOURCE
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import BUILTIN, FIRST_ITEM, RESTART, TRUE_LOOP
from proppr_parse.parser import predicates as p
from proppr_parse.parser.model import edge_function
from proppr_parse.parser.passes import Batch, Passes, note_problems
from proppr_parse.parser.scorer import Scorer, ScorerReading
from proppr_parse.support.errors import TrainingError
from proppr_parse.text.kinds import KINDS
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence, Token

_MOST_WEIGHTS = 3_000_000  # that each pass keeps from silver trees
_KEPT_OF_PRUNE = 0.1  # a smaller weight than `prune` may still grow


@dataclass
class TrainingTree:
    tree: Sentence
    guessed_tags: Sequence[str] = ()
    draft: Arcs | None = None
    reading: ScorerReading | None = None


class Grounder:
    """`labels` are those that `relation` chooses from, and `scorer_labels` those of the readings."""

    def __init__(self, passes: Passes, jobs: int | None) -> None:
        self.passes, self.jobs = passes, jobs
        self.labels: tuple[str, ...] = ()
        self.scorer_labels: tuple[str, ...] = ()
        # Looking a fact up is no evidence for an arc, so those edges stay as strong as the restart edge.
        relations = passes.prover.relations.values()
        sources = {source for relation in relations for source in getattr(relation, "sources", ())}
        self._fixed = sorted({RESTART, TRUE_LOOP, BUILTIN, SEQUENCE_SOURCE, *sources})
        weights = dict.fromkeys(self._fixed, 1 - passes.settings.offset)
        self.start = Weights.of(weights, edge_function(passes.settings), passes.prover.symbols)

    def new_learner(self) -> OnlineLearner:
        settings = self.passes.settings
        limits = self.passes.prover.name_width, _MOST_WEIGHTS, _KEPT_OF_PRUNE * settings.prune
        return OnlineLearner(
            self.start, settings.walk.alpha, settings.learning, self._fixed, *limits, self.jobs
        )

    def begin(
        self, examples: list[TrainingTree], kinds: Collection[str] = KINDS, learning: bool = True
    ) -> Batch:
        """The examples as the first pass meets them."""
        batch = self.passes.begin([example.tree for example in examples], learning=learning, kinds=kinds)
        guesses = (tag for example in examples for tag in example.guessed_tags)
        readings = [example.reading for example in examples if example.reading]
        reading = ScorerReading.join(readings) if self.passes.wanted.intersection(p.ENCODER) else None
        self.passes.add_evidence(batch, guesses, reading, self.scorer_labels)
        return batch

    def batch(self, query: Signature, examples: list[TrainingTree], scored: bool = False) -> Batch:
        batch = self.begin(examples)
        if query == p.RELATION:
            self.passes.show_tree(batch, gold_heads(batch), self.labels)
        elif query != self.passes.order[0]:
            draft = Arcs.join([example.draft for example in examples if example.draft])
            self.passes.show_draft(batch, draft, learning=not scored)
        return batch

    def add_drafts(self, examples: list[TrainingTree], weights: Weights) -> None:
        batch = self.begin(examples)
        arcs = self.passes.arcs(p.DRAFT, batch, weights, self.jobs)
        for example, draft in zip(examples, arcs.split(batch.facts.lengths), strict=True):
            example.draft = draft

    def ground(
        self,
        query: Signature,
        batch: Batch,
        report: Callable[[int, int], None] = lambda *_: None,
        words: np.ndarray | None = None,
    ) -> GraphStore:
        """The graphs of all the batch's words, or of those that the mask `words` keeps."""
        passes, heads, prover = self.passes, gold_heads(batch), self.passes.prover
        if query == p.RELATION:
            queries = passes.label_queries(batch, heads, _gold_labels(batch))
        else:
            queries = passes.head_queries(query, batch, heads)
        if words is not None:
            fields = ("shape", "mode", "arity", "args", "label_args", "label_sign")
            kept = {field: getattr(queries, field)[words] for field in fields}
            queries = queries._replace(**kept, label_starts=queries.label_starts[: words.sum() + 1])
        graphs = GraphStore(prover.symbols)
        for grounding in prover.ground(queries, self.start, batch.facts, self.jobs):
            note_problems(batch, grounding.problems)
            graphs.add(grounding)
            report(graphs.queries, len(queries.shape))
        self._refuse_token_features(graphs)
        return graphs

    def score(self, query: Signature, batch: Batch, weights: Weights) -> float:
        """UAS as trees; for `relation`, the share of right labels on the right trees."""
        passes, gold = self.passes, gold_heads(batch)
        if query == p.RELATION:
            right = np.array(passes.labels(batch, gold, weights, self.jobs)) == _gold_labels(batch)
        else:
            right = passes.heads(batch, passes.arcs(query, batch, weights, self.jobs)) == gold
        return 100 * float(right.mean())

    def _refuse_token_features(self, graphs: GraphStore) -> None:
        if graphs.names.max(initial=0) >= FIRST_ITEM:
            rows, columns = np.nonzero(graphs.names >= FIRST_ITEM)
            length, functor = graphs.names[rows[0], :2].tolist()
            signature = (graphs.symbols.text(functor), length - 1)
            template = next(each for each in self.passes.program.templates() if each.signature == signature)
            raise TrainingError(
                f"argument {columns[0] - 1} of the feature {template} is a token, "
                "which no other sentence has; use its word or its tag",
                *template.place,
            )


def read_trees(
    scorer: Scorer,
    trees: list[Sentence],
    passes: Passes,
    report: Callable[[int, int], None] = lambda *_: None,
) -> list[ScorerReading]:
    readings: list[ScorerReading] = []
    for batch in in_batches(trees, scorer.batch_size):
        passes.check_lengths(batch)
        lengths = np.array([len(tree.tokens) for tree in batch])
        readings += scorer.read(batch, passes.settings.tags).split(lengths)
        report(len(readings), len(trees))
    return readings


def add_readings(
    examples: list[TrainingTree],
    readings: Sequence[ScorerReading | None],
    with_tags: bool,
    kinds: Collection[str] = KINDS,
) -> None:
    """`with_tags`, the scorer's tags replace those of the tokens that it read, which are of these `kinds`."""
    for example, reading in zip(examples, readings, strict=True):
        example.reading = reading
        if reading and with_tags:
            words = (token for token in example.tree.tokens if token.kind in kinds)
            for token, tag in zip(words, reading.tags, strict=True):
                token.tag = tag


def gold_heads(batch: Batch) -> np.ndarray:
    return np.array([token.head for sentence in batch.sentences for token in sentence.tokens], np.int32)


def _gold_labels(batch: Batch) -> list[str]:
    return [gold_label(token) for sentence in batch.sentences for token in sentence.tokens]


def gold_label(token: Token) -> str:
    return "root" if not token.head and token.deprel == "_" else token.deprel
