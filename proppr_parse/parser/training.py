"""From a rule file and a treebank to a model."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from itertools import chain, islice
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout
from proppr_parse.engine.facts import Facts
from proppr_parse.engine.graphs import HAS_RIGHT, GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.relations import SEQUENCE_SOURCE
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import BUILTIN, FIRST_ITEM, RESTART, TRUE_LOOP
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import check_encoder, check_rules, find_rules, load_rules
from proppr_parse.parser.lexicons import lexicon_files, read_lexicons
from proppr_parse.parser.model import Model, edge_function, load_model
from proppr_parse.parser.passes import Batch, Passes, note_problems
from proppr_parse.parser.reposts import part_trees
from proppr_parse.parser.scorer import Corpus, Reading, ScorerWeights, train_scorer
from proppr_parse.parser.settings import Settings, load_settings
from proppr_parse.parser.training_data import (
    HELD_OUT_EVERY,
    Treebank,
    analyzer_for,
    choose_treebank,
    held_out_tags,
    hold_out,
    split_fold,
)
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.files import FilePath
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.trees.arcs import Arcs, is_projective
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

_PLAIN_LABELS = {"_", "root", "dep", "punct"}


class Progress(NamedTuple):
    """`done` of `total` steps of a task. After an epoch that was scored, it has its `loss` and `score`."""

    task: str
    done: int
    total: int
    loss: float | None = None
    score: float | None = None


# Called often. An exception that it raises stops the training.
Watcher = Callable[[Progress], None]


def load_for_training(
    rules: FilePath, config: FilePath | None, flags: Mapping[str, object] | None, encoding: str | None
) -> tuple[Program, Settings, Facts]:
    """The checked rules, with their settings and lexicons."""
    program = load_rules(rules, encoding)
    settings = load_settings(find_rules(rules), config, flags, encoding)
    lexicons = read_lexicons(lexicon_files(program, find_rules(rules), settings.facts), encoding)
    check_rules(program, lexicons.relations)
    return program, settings, lexicons


def train_model(
    rules: FilePath,
    train: Sequence[FilePath] = (),
    dev: FilePath | None = None,
    *,
    config: FilePath | None = None,
    flags: Mapping[str, object] | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    watcher: Watcher | None = None,
) -> Model:
    program, settings, lexicons = load_for_training(rules, config, flags, encoding)
    return fit_model(
        program, settings, choose_treebank(train, dev, settings, encoding), lexicons, jobs, watcher
    )


def fit_model(
    program: Program,
    settings: Settings,
    treebank: Treebank,
    lexicons: Facts | None = None,
    jobs: int | None = None,
    watcher: Watcher | None = None,
) -> Model:
    """Learn each of `draft`, `edge` and `relation` that the program defines. No argument is changed."""
    lexicons = lexicons or Facts()
    trainer = _Trainer(program, settings, treebank, lexicons, jobs, watcher)
    trees, words = len(treebank.train), sum(len(sentence.tokens) for sentence in treebank.train)
    log.info(f"Learning from {trees:,} trees with {words:,} tokens")
    if settings.roots == "one" and (several := sum(s.heads.count(0) > 1 for s in treebank.train)):
        log.warning(
            f"Trees with several roots: {several:,}. The model will give one, unless `roots: many` is set"
        )

    learned = {query: trainer.learn(query) for query in trainer.queries()}
    kept = lexicons.copy()  # its symbols gain only the words that the weights name
    weights = {query.name: fit.weights.over(kept.symbols) for query, fit in learned.items()}
    record = {query.name: {"epoch": fit.epoch, "dev": fit.score} for query, fit in learned.items()}
    record["treebank"] = {"trees": trees, "tokens": words}
    about = trainer.passes.projective, trainer.labels, record
    return Model(program.sources, settings, kept, weights, trainer.analyzer, *about, trainer.scorer)


class PassInput(NamedTuple):
    """The training trees as one query meets them, with the weights that learning would start from."""

    query: Signature
    passes: Passes
    batch: Batch
    start: Weights


def pass_inputs(
    program: Program,
    settings: Settings,
    treebank: Treebank,
    lexicons: Facts,
    jobs: int | None = None,
    watcher: Watcher | None = None,
) -> Iterator[PassInput]:
    """What `fit_model` would ground. Only `draft` is learned, because `edge` reads its trees."""
    trainer = _Trainer(program, settings, treebank, lexicons, jobs, watcher)
    for query in trainer.queries():
        yield PassInput(query, trainer.passes, trainer.batch(query, trainer.train), trainer.start)
        if query == p.DRAFT:
            trainer.learn(query)


@dataclass
class _Example:
    tree: Sentence
    guessed_tags: Sequence[str] = ()
    draft: Arcs | None = None
    reading: Reading | None = None


class _Fit(NamedTuple):
    weights: Weights
    epoch: int
    score: float | None


class _Trainer:
    def __init__(
        self,
        program: Program,
        settings: Settings,
        treebank: Treebank,
        lexicons: Facts,
        jobs: int | None,
        watcher: Watcher | None,
    ) -> None:
        check_encoder(program, settings.encoder, settings.scorer)
        projective = settings.projective == "yes" or (
            settings.projective == "auto" and all(is_projective(s.checked_heads()) for s in treebank.train)
        )
        self.passes = passes = Passes(program, lexicons.copy(), settings, projective)
        self.settings, self.jobs, self.watcher = settings, jobs, watcher or (lambda _: None)
        self.labels: tuple[str, ...] = ()
        self.scorer: ScorerWeights | None = None
        self.scorer_labels: tuple[str, ...] = ()
        self._set_up_examples(treebank)
        # Looking a fact up is no evidence for an arc, so those edges stay as strong as the restart edge.
        relations = passes.prover.relations.values()
        sources = {source for relation in relations for source in getattr(relation, "sources", ())}
        self.fixed = sorted({RESTART, TRUE_LOOP, BUILTIN, SEQUENCE_SOURCE, *sources})
        weights = dict.fromkeys(self.fixed, 1 - self.settings.offset)
        self.start = Weights.of(weights, edge_function(self.settings), passes.prover.symbols)

    def queries(self) -> Iterator[Signature]:
        """The passes that have something to learn, in order."""
        return (query for query in self.passes.order if query != p.RELATION or self._find_labels())

    def learn(self, query: Signature) -> _Fit:
        fit = self._best_fit(query, self.train, self.dev)
        if query == p.DRAFT:
            self._add_held_out_drafts(self.train, self.dev, fit)
        return fit

    def _set_up_examples(self, treebank: Treebank) -> None:
        lender = _lender(self.settings)
        self.analyzer: Analyzer = lender.analyzer if lender else analyzer_for(treebank.train)
        self.train, self.dev = (self._examples_of(part) for part in treebank)
        if p.GUESSPOS in self.passes.wanted:
            guesses = held_out_tags(treebank.train) + self.analyzer.guess_tags(each.tree for each in self.dev)
            tags = chain.from_iterable(guesses)
            for example in (*self.train, *self.dev):
                example.guessed_tags = list(islice(tags, len(example.tree.tokens)))
        if lender or self.settings.encoder:
            self._add_readings(lender.scorer if lender else None)

    def _examples_of(self, trees: list[Sentence]) -> list[_Example]:
        trees = list(map(_copied, trees))
        self.analyzer.tag(trees)
        if "repost" in self.analyzer.parsed_kinds:
            trees = [part for tree in trees for part in part_trees(tree)]
        return list(map(_Example, trees))

    def _add_readings(self, borrowed: ScorerWeights | None) -> None:
        """The rules learn from the trees that the scorer read unseen, with its tags if it gives any."""
        train, dev = ([example.tree for example in part] for part in (self.train, self.dev))
        readings: Sequence[Reading | None] = ()
        if borrowed is None:
            self.scorer, readings = train_scorer(
                Corpus(train, dev, self.passes.projective),
                self.settings,
                self.jobs,
                lambda task, done, total: self.watcher(Progress(task, done, total)),
            )
        else:
            self.scorer, scorer = borrowed, borrowed.load()
            for trees in in_batches([*train, *dev], scorer.batch_size):
                self.passes.check_lengths(trees)
                lengths = np.array([len(tree.tokens) for tree in trees])
                readings = [*readings, *scorer.read(trees, self.settings.tags).split(lengths)]
                self.watcher(Progress("scorer", len(readings), len(train) + len(dev)))
        self.scorer_labels = self.scorer.labels
        for example, reading in zip((*self.train, *self.dev), readings, strict=True):
            example.reading = reading
            if reading and self.scorer.tagset == self.settings.tags:
                for token, tag in zip(example.tree.tokens, reading.tags, strict=True):
                    token.tag = tag
        self.train = [example for example in self.train if example.reading]

    def _best_fit(self, query: Signature, train: list[_Example], dev: list[_Example]) -> _Fit:
        """Keep the best epoch. Without dev trees, find it on a tenth of `train` and then learn from all."""
        epochs = self.settings.learning.epochs
        if dev or len(train) < HELD_OUT_EVERY:
            return self._fit(query, train, dev, epochs, query.name, report=True)
        rest, held_out = hold_out(train)
        trial = self._fit(query, rest, held_out, epochs, query.name, report=True)
        return self._fit(query, train, [], trial.epoch, f"{query.name}, on all trees")._replace(
            score=trial.score
        )

    def _add_held_out_drafts(self, train: list[_Example], dev: list[_Example], fit: _Fit) -> None:
        """Each training tree's draft comes from weights that never saw it, and so errs as new text's will."""
        folds = min(self.settings.folds, len(train))
        for fold in range(folds):
            rest, held_out = split_fold(train, folds, fold)
            task = f"held-out drafts {fold + 1}/{folds}"
            self._add_drafts(held_out, self._fit(p.DRAFT, rest or held_out, [], fit.epoch, task).weights)
        self._add_drafts(dev, fit.weights)

    def _find_labels(self) -> bool:
        train = self.train
        labels = {token.deprel for example in train for token in example.tree.tokens if token.head}
        if labels <= _PLAIN_LABELS:
            log.info("The treebank has no relation labels, so %s is not learned", p.RELATION)
            return False
        labels |= {gold_label(token) for example in train for token in example.tree.tokens if not token.head}
        self.labels = tuple(sorted(labels.union(self.scorer_labels) - {"_"}))
        return True

    def _add_drafts(self, examples: list[_Example], weights: Weights) -> None:
        batch = self.batch(p.DRAFT, examples)
        arcs = self.passes.arcs(p.DRAFT, batch, weights, self.jobs)
        for example, draft in zip(examples, arcs.split(batch.facts.lengths), strict=True):
            example.draft = draft

    def _fit(
        self,
        query: Signature,
        train: list[_Example],
        dev: list[_Example],
        epochs: int,
        task: str,
        report: bool = False,
    ) -> _Fit:
        graphs = self._ground(query, train, task, report)
        learning, alpha = self.settings.learning, self.settings.walk.alpha
        learner = Learner(graphs, self.start, alpha, learning, fixed=self.fixed, jobs=self.jobs)
        scored = self.batch(query, dev)
        best: _Fit | None = None
        for epoch in range(1, epochs + 1):
            loss, score = learner.run_epoch(), None
            if dev or epoch == epochs:
                weights = self._stored_form(learner.weights())
                score = self._score(query, scored, weights) if dev else None
                if best is None or (score or 0) > (best.score or 0):
                    best = _Fit(weights, epoch, score)
            self.watcher(Progress(task, epoch, epochs, loss if report else None, score))
        assert best is not None
        return best

    def _stored_form(self, weights: Weights) -> Weights:
        """Pruned and rounded as the model file will have them, so that dev scores are the saved model's."""
        kept = weights.pruned(self.settings.prune)
        return replace(kept, values=kept.values.astype(np.float32).astype(np.float64))

    def _ground(self, query: Signature, examples: list[_Example], task: str, report: bool) -> GraphStore:
        batch, prover = self.batch(query, examples), self.passes.prover
        queries, graphs = self._labelled_queries(query, batch), GraphStore(prover.symbols)
        for grounding in prover.ground(queries, self.start, batch.facts, self.jobs):
            note_problems(batch, grounding.problems)
            graphs.add(grounding)
            self.watcher(Progress(f"{task}: grounding", graphs.queries, len(queries.shape)))
        self._refuse_token_features(graphs)
        if report:
            proved = graphs.kind_counts[HAS_RIGHT] / graphs.queries
            log.info(f"{query.name}: {len(graphs.names):,} features; {proved:.1%} of right answers proved")
            if batch.cut_short:
                log.warning("%s (for %d tokens)", batch.cut_short[0].error, len(batch.cut_short))
        return graphs

    def _labelled_queries(self, query: Signature, batch: Batch) -> layout.Queries:
        if query == p.RELATION:
            return self.passes.label_queries(batch, _gold_heads(batch), _gold_labels(batch))
        return self.passes.head_queries(query, batch, _gold_heads(batch))

    def _score(self, query: Signature, batch: Batch, weights: Weights) -> float:
        """UAS as trees; for `relation`, the share of right labels on the right trees."""
        passes, gold = self.passes, _gold_heads(batch)
        if query == p.RELATION:
            right = np.array(passes.labels(batch, gold, weights, self.jobs)) == _gold_labels(batch)
        else:
            right = passes.heads(batch, passes.arcs(query, batch, weights, self.jobs)) == gold
        return 100 * float(right.mean())

    def batch(self, query: Signature, examples: list[_Example]) -> Batch:
        batch = self.passes.begin([example.tree for example in examples], learning=True)
        guesses = (tag for example in examples for tag in example.guessed_tags)
        reading = Reading.join([each.reading for each in examples if each.reading]) if self.scorer else None
        self.passes.add_evidence(batch, guesses, reading, self.scorer_labels)
        if query == p.RELATION:
            self.passes.show_tree(batch, _gold_heads(batch), self.labels)
        elif query != self.passes.order[0]:
            self.passes.show_draft(batch, Arcs.join([example.draft for example in examples if example.draft]))
        return batch

    def _refuse_token_features(self, graphs: GraphStore) -> None:
        rows, columns = np.nonzero(graphs.names >= FIRST_ITEM)
        if len(rows):
            length, functor = graphs.names[rows[0], :2].tolist()
            signature = (graphs.symbols.text(functor), length - 1)
            template = next(each for each in self.passes.program.templates() if each.signature == signature)
            raise TrainingError(
                f"argument {columns[0] - 1} of the feature {template} is a token, "
                "which no other sentence has; use its word or its tag",
                *template.place,
            )


def _lender(settings: Settings) -> Model | None:
    """The model whose scorer is borrowed, with the analyzer that cuts words as that scorer expects."""
    if settings.encoder or not settings.scorer:
        return None
    model = load_model(settings.scorer)
    if model.scorer is None:
        raise TrainingError("this model has no scorer to lend; train one with --encoder", settings.scorer)
    return model


def _gold_heads(batch: Batch) -> np.ndarray:
    return np.array([token.head for sentence in batch.sentences for token in sentence.tokens], np.int32)


def _gold_labels(batch: Batch) -> list[str]:
    return [gold_label(token) for sentence in batch.sentences for token in sentence.tokens]


def gold_label(token: Token) -> str:
    return "root" if not token.head and token.deprel == "_" else token.deprel


def _copied(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=[replace(token) for token in sentence.tokens])
