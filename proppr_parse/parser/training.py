"""From a rule file and a treebank to a model."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, islice
from typing import Any, NamedTuple

from proppr_parse.engine.facts import Facts
from proppr_parse.engine.graphs import HAS_RIGHT
from proppr_parse.engine.online import RankedWeights
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import check_encoder, check_rules, find_rules, load_rules
from proppr_parse.parser.examples import Grounder, TrainingTree, add_readings, read_trees
from proppr_parse.parser.examples import gold_label as gold_label
from proppr_parse.parser.hard_rules import WRITTEN_LABELS, writes_labels
from proppr_parse.parser.lexicons import lexicon_files, read_lexicons
from proppr_parse.parser.model import Model, load_model
from proppr_parse.parser.passes import Batch, Passes, parsed_words
from proppr_parse.parser.reposts import part_trees
from proppr_parse.parser.scorer import Corpus, Scorer, ScorerReading, ScorerWeights, train_scorer
from proppr_parse.parser.settings import Settings, load_settings
from proppr_parse.parser.shrinking import shrunk
from proppr_parse.parser.silver_trees import SilverFiles
from proppr_parse.parser.teaching import Teaching
from proppr_parse.parser.training_data import Treebank, analyzer_for, choose_treebank, held_out_tags
from proppr_parse.support.errors import TrainingError
from proppr_parse.support.files import FilePath
from proppr_parse.support.folds import HELD_OUT_EVERY, hold_out, split_fold
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.trees.arcs import is_projective
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_PLAIN_LABELS = {"_", "root", "dep", "punct"}


class Progress(NamedTuple):
    """`done` of `total` steps of a task (0 if unknown). A scored epoch has its `loss` and `score`."""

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
    silver: Sequence[FilePath] = (),
    config: FilePath | None = None,
    flags: Mapping[str, object] | None = None,
    encoding: str | None = None,
    jobs: int | None = None,
    watcher: Watcher | None = None,
) -> Model:
    program, settings, lexicons = load_for_training(rules, config, flags, encoding)
    files = SilverFiles.find(silver, encoding) if silver else None
    treebank = choose_treebank(train, dev, settings, encoding)
    return fit_model(program, settings, treebank, lexicons, jobs, watcher, files)


def fit_model(
    program: Program,
    settings: Settings,
    treebank: Treebank,
    lexicons: Facts | None = None,
    jobs: int | None = None,
    watcher: Watcher | None = None,
    silver: SilverFiles | None = None,
) -> Model:
    """Learn each of `draft`, `edge` and `relation` that the program defines. No argument is changed."""
    lexicons = lexicons or Facts()
    trees, words = len(treebank.train), sum(len(sentence.tokens) for sentence in treebank.train)
    log.info(f"Learning from {trees:,} trees with {words:,} tokens")
    if settings.roots == "one" and (several := sum(s.heads.count(0) > 1 for s in treebank.train)):
        log.warning(
            f"Trees with several roots: {several:,}. The model will give one, unless `roots: many` is set"
        )
    trainer = _Trainer(program, settings, treebank, lexicons, jobs, watcher, silver)
    with trainer.passes.prover.explaining_memory():
        learned = {query: trainer.learn(query) for query in trainer.queries}
    record: dict[str, Any] = {q.name: {"epoch": fit.epoch, "dev": fit.score} for q, fit in learned.items()}
    record["treebank"] = {"trees": trees, "tokens": words}
    if p.RELATION not in learned and writes_labels(program):
        log.info("The clauses of %s will be obeyed as written: the first that holds wins", p.RELATION)
        record[WRITTEN_LABELS] = {"clauses": len(program.definitions[p.RELATION])}
    if silver:
        record["silver"] = trainer.silver_counts

    def assemble(weights: Mapping[Signature, Weights], analyzer: Analyzer) -> Model:
        kept = lexicons.copy()  # its symbols gain only the words that the weights name
        named = {query.name: own.over(kept.symbols) for query, own in weights.items()}
        about = trainer.passes.projective, trainer.grounder.labels, record
        return Model(program.sources, settings, kept, named, analyzer, *about, trainer.scorer)

    weights, analyzer = {query: fit.ranked.weights for query, fit in learned.items()}, trainer.analyzer
    if settings.max_size:
        ranked = {query: fit.ranked for query, fit in learned.items()}
        weights, analyzer = shrunk(ranked, analyzer, settings.max_size, assemble)
        if weights[p.EDGE] is not ranked[p.EDGE].weights:
            for query, score in trainer.dev_scores(weights, analyzer):
                record[query.name]["dev"] = score
    return assemble(weights, analyzer)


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
    for query in trainer.queries:
        yield PassInput(
            query, trainer.passes, trainer.grounder.batch(query, trainer.train), trainer.grounder.start
        )
        if query == p.DRAFT:
            trainer.learn(query)


class _Fit(NamedTuple):
    ranked: RankedWeights
    epoch: int
    score: float | None


class _Trainer:
    """Making one learns all but the passes' weights on the gold trees: analyzer, scorer and silver."""

    def __init__(
        self,
        program: Program,
        settings: Settings,
        treebank: Treebank,
        lexicons: Facts,
        jobs: int | None,
        watcher: Watcher | None,
        silver: SilverFiles | None = None,
    ) -> None:
        check_encoder(program, settings.encoder, settings.scorer)
        projective = settings.projective == "yes" or (
            settings.projective == "auto" and all(is_projective(s.checked_heads()) for s in treebank.train)
        )
        self.passes = Passes(program, lexicons.copy(), settings, projective)
        self.settings, self.jobs, self.watcher = settings, jobs, watcher or (lambda _: None)
        self.silver_counts: dict[str, int] = {}
        lender = _lender(settings)
        self.scorer: ScorerWeights | None = lender.scorer if lender else None
        self.analyzer: Analyzer = lender.analyzer if lender else analyzer_for(treebank.train)
        self.train, self.dev = (self._examples_of(part) for part in treebank)
        silver = silver or SilverFiles()
        silver_trees = partial(silver.trees, self.analyzer, settings.tags, treebank.dev)
        borrowed = self.scorer.load() if self.scorer else None
        readings = self._readings(borrowed, silver_trees) if borrowed or settings.encoder else None
        self.grounder = Grounder(self.passes, jobs)
        self.grounder.scorer_labels = self.scorer.labels if self.scorer else ()
        self.queries = [query for query in self.passes.order if query != p.RELATION or self._find_labels()]
        self._learners = {query: self.grounder.new_learner() for query in self.queries}

        guesses: list[list[str]] = []
        scorer_tags = self.scorer is not None and self.scorer.tagset == settings.tags
        if silver.paths:
            teaching = Teaching(self.grounder, self._learners, self.analyzer, borrowed, scorer_tags)
            self.silver_counts = teaching.learn(silver_trees(), self._report)
            self.analyzer, guesses = teaching.finish([example.tree for example in self.train])
        if p.GUESSPOS in self.passes.wanted:
            _deal_guesses(self.train, guesses or held_out_tags(treebank.train))
            _deal_guesses(self.dev, self.analyzer.guess_tags(each.tree for each in self.dev))
        if readings is not None:
            add_readings([*self.train, *self.dev], readings, scorer_tags)
            self.train = [example for example in self.train if example.reading]

    def learn(self, query: Signature) -> _Fit:
        fit = self._best_fit(query, self.train, self.dev)
        if query == p.DRAFT:
            self._add_held_out_drafts(self.train, self.dev, fit)
        del self._learners[query]
        return fit

    def dev_scores(
        self, weights: Mapping[Signature, Weights], analyzer: Analyzer
    ) -> Iterator[tuple[Signature, float | None]]:
        grounder, dev = self.grounder, self.dev
        if p.GUESSPOS in self.passes.wanted:
            _deal_guesses(dev, analyzer.guess_tags(example.tree for example in dev))
        for query, own in weights.items():
            yield query, grounder.score(query, grounder.batch(query, dev, scored=True), own) if dev else None
            if query == p.DRAFT:
                grounder.add_drafts(dev, own)

    def _examples_of(self, trees: list[Sentence]) -> list[TrainingTree]:
        trees = list(map(_copied, trees))
        self.analyzer.tag(trees)
        if "repost" in self.analyzer.parsed_kinds:
            trees = [part for tree in trees for part in part_trees(tree)]
        return list(map(TrainingTree, trees))

    def _readings(
        self, borrowed: Scorer | None, silver_trees: Callable[[], Iterator[Sentence]]
    ) -> Sequence[ScorerReading | None]:
        """Of each training tree and each dev tree. Without a borrowed scorer, one is trained."""
        train, dev = ([example.tree for example in part] for part in (self.train, self.dev))
        if borrowed:
            return read_trees(borrowed, [*train, *dev], self.passes, partial(self._report, "scorer"))
        kinds = self.analyzer.parsed_kinds
        silver = (parsed_words([tree], kinds)[0] for tree in silver_trees())
        corpus = Corpus(train, dev, self.passes.projective, silver)
        self.scorer, readings = train_scorer(corpus, self.settings, self.jobs, self._report)
        return readings

    def _report(self, task: str, done: int, total: int) -> None:
        self.watcher(Progress(task, done, total))

    def _best_fit(self, query: Signature, train: list[TrainingTree], dev: list[TrainingTree]) -> _Fit:
        """Keep the best epoch. Without dev trees, find it on a tenth of `train` and then learn from all."""
        epochs = self.settings.learning.epochs
        if dev or len(train) < HELD_OUT_EVERY:
            return self._fit(query, train, dev, epochs, query.name, report=True)
        rest, held_out = hold_out(train)
        trial = self._fit(query, rest, held_out, epochs, query.name, report=True)
        return self._fit(query, train, [], trial.epoch, f"{query.name}, on all trees")._replace(
            score=trial.score
        )

    def _add_held_out_drafts(self, train: list[TrainingTree], dev: list[TrainingTree], fit: _Fit) -> None:
        """Each training tree's draft comes from weights that never saw it, and so errs as new text's will."""
        folds = min(self.settings.folds, len(train))
        for fold in range(folds):
            rest, held_out = split_fold(train, folds, fold)
            task = f"held-out drafts {fold + 1}/{folds}"
            self.grounder.add_drafts(
                held_out, self._fit(p.DRAFT, rest or held_out, [], fit.epoch, task).ranked.weights
            )
        self.grounder.add_drafts(dev, fit.ranked.weights)

    def _find_labels(self) -> bool:
        train = self.train
        labels = {token.deprel for example in train for token in example.tree.tokens if token.head}
        if labels <= _PLAIN_LABELS:
            log.info("The treebank has no relation labels, so %s is not learned", p.RELATION)
            return False
        labels |= {gold_label(token) for example in train for token in example.tree.tokens if not token.head}
        self.grounder.labels = tuple(sorted(labels.union(self.grounder.scorer_labels) - {"_"}))
        return True

    def _fit(
        self,
        query: Signature,
        train: list[TrainingTree],
        dev: list[TrainingTree],
        epochs: int,
        task: str,
        report: bool = False,
    ) -> _Fit:
        grounder, taught, batch = self.grounder, self._learners[query], self.grounder.batch(query, train)
        graphs = grounder.ground(query, batch, partial(self._report, f"{task}: grounding"))
        if report:
            proved = graphs.kind_counts[HAS_RIGHT] / graphs.queries
            log.info(f"{query.name}: {len(graphs.names):,} features; {proved:.1%} of right answers proved")
            if batch.cut_short:
                log.warning("%s (for %d tokens)", batch.cut_short[0].error, len(batch.cut_short))
        learner, scored = taught.learner_for(graphs), grounder.batch(query, dev, scored=True)
        best: _Fit | None = None
        for epoch in range(1, epochs + 1):
            loss, score = learner.run_epoch(), None
            if dev or epoch == epochs:
                ranked = taught.weights(self.settings.prune, learner)
                score = grounder.score(query, scored, ranked.weights) if dev else None
                if best is None or (score or 0) > (best.score or 0):
                    best = _Fit(ranked, epoch, score)
            self.watcher(Progress(task, epoch, epochs, loss if report else None, score))
        assert best is not None
        return best


def _deal_guesses(examples: list[TrainingTree], guesses: list[list[str]]) -> None:
    """The guesses may be for whole posts, of which the examples are the parts."""
    tags = chain.from_iterable(guesses)
    for example in examples:
        example.guessed_tags = list(islice(tags, len(example.tree.tokens)))


def _lender(settings: Settings) -> Model | None:
    """The model whose scorer is borrowed, with the analyzer that cuts words as that scorer expects."""
    if settings.encoder or not settings.scorer:
        return None
    model = load_model(settings.scorer)
    if model.scorer is None:
        raise TrainingError("this model has no scorer to lend; train one with --encoder", settings.scorer)
    return model


def _copied(sentence: Sentence) -> Sentence:
    return replace(sentence, tokens=[replace(token) for token in sentence.tokens])
