"""What the rules can prove on a treebank, which of them do the proving, and at what cost."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field

import numpy as np

from proppr_parse.engine import record
from proppr_parse.engine.facts import Facts
from proppr_parse.logic.ablation import rule_name
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.warnings import RuleWarning
from proppr_parse.measure import coverage_counts as counting
from proppr_parse.measure.comparison import DISTANCES, arc_kinds
from proppr_parse.measure.experiment import Experiment
from proppr_parse.parser import predicates as p
from proppr_parse.parser.passes import Passes, note_problems
from proppr_parse.parser.training import PassInput, Progress, Watcher, gold_label, pass_inputs
from proppr_parse.parser.training_data import Treebank

_CONSTRAINTS = (p.FORBID, p.FORCE)


@dataclass(frozen=True)
class RuleUse:
    """A clause `fired` where it made a feature on the way to an answer.

    `gold` counts the tokens for which that answer was the right one. `lookups` counts every feature
    that the clause made, and `features` the different ones.
    """

    rule: str
    file: str
    line: int
    tried: int
    fired: int
    gold: int
    lookups: int
    features: int


@dataclass(frozen=True)
class Lost:
    name: str
    lost: int
    arcs: int


@dataclass(frozen=True)
class QueryCoverage:
    """`proved` counts the tokens whose gold answer has a proof; under `forbid` that is a loss."""

    query: str
    tokens: int
    proved: int
    answers: int
    cut_short: int
    rules: list[RuleUse]


@dataclass(frozen=True)
class Coverage:
    """The gold arcs that no weights can give: `unproved` by `edge`, or else `ruled_out` by a constraint."""

    sentences: int
    tokens: int
    unproved: int
    ruled_out: int
    lost_by_tags: list[Lost]
    lost_by_distance: list[Lost]
    queries: list[QueryCoverage] = field(default_factory=list)


def measure_coverage(
    experiment: Experiment, treebank: Treebank, watcher: Watcher | None = None
) -> tuple[Coverage, list[RuleWarning]]:
    program, jobs = experiment.program, experiment.jobs
    queries: list[QueryCoverage] = []
    warnings: list[RuleWarning] = []
    coverage = None
    for given in pass_inputs(program, experiment.settings, treebank, experiment.lexicons, jobs, watcher):
        facts = Facts(given.passes.prover.symbols)  # the batch is written in these symbols
        facts.tables = experiment.lexicons.tables
        probe = Passes(counting.marked(program), facts, experiment.settings, given.passes.projective)
        constraints = list(filter(probe.defines, _CONSTRAINTS)) if given.query == p.EDGE else []
        for query in (given.query, *constraints):
            queries.append(_cover(query, given, probe, jobs, watcher))
            for problem in given.batch.cut_short[:1] if queries[-1].cut_short else ():
                cause = f"{problem.error.cause} (for {queries[-1].cut_short:,} tokens)"
                warnings.append(RuleWarning.of_fault("cut-short", problem.error, cause))
        if given.query == p.EDGE:
            coverage = _lost_arcs(given, jobs)
    assert coverage is not None
    coverage.queries.extend(queries)
    return coverage, [*warnings, *_idle_rules(experiment, queries)]


def _cover(
    query: Signature, given: PassInput, probe: Passes, jobs: int | None, watcher: Watcher | None
) -> QueryCoverage:
    batch, program = given.batch, given.passes.program
    tokens = [token for sentence in batch.sentences for token in sentence.tokens]
    heads = np.array([token.head for token in tokens], np.int32)
    if query == p.RELATION:
        asked = probe.label_queries(batch, heads, map(gold_label, tokens))
    else:
        asked = probe.head_queries(query, batch, heads)

    owner_of_symbol = counting.owners(probe.program, probe.prover.symbols)
    counts = np.zeros((len(program.clauses), counting.COLUMNS), np.int64)
    distinct: list[tuple[np.ndarray, np.ndarray]] = []
    proved = answers = 0
    batch.cut_short = []
    for grounding in probe.prover.ground(asked, given.start, batch.facts, jobs):
        note_problems(batch, grounding.problems)
        words, starts, owner = grounding.words, grounding.starts[:-1], owner_of_symbol[grounding.names[:, 1]]
        solutions = words[starts + record.SOLUTIONS]
        reach = np.empty((words[starts + record.INNER] + solutions).max(), np.int8)
        proved += counting.count_steps(words, np.ascontiguousarray(starts), owner, reach, counts)
        answers += int(solutions.sum())
        keys, first = np.unique(grounding.keys, return_index=True)
        distinct.append((keys, owner[first]))
        if watcher:
            watcher(Progress(f"{query.name}: proving", grounding.first + len(starts), len(tokens)))

    keys, owner = map(np.concatenate, zip(*distinct, strict=True))
    owner = owner[np.unique(keys, return_index=True)[1]]
    features = np.bincount(owner[owner != counting.NO_CLAUSE], minlength=len(counts))
    used = {query, *program.walk.reachable(query)}  # a helper of negations and generators makes no step
    rules = [
        RuleUse(
            rule_name(program, clause),
            *clause.head.place[:2],
            tried=row[counting.TRIED],
            fired=row[counting.FIRED],
            gold=row[counting.GOLD],
            lookups=row[counting.LOOKUPS],
            features=max(made - 1, 0),  # one is the mark
        )
        for clause, row, made in zip(program.clauses, counts.tolist(), features.tolist(), strict=True)
        if clause.head.signature in used
    ]
    return QueryCoverage(query.name, len(tokens), proved, answers, len(batch.cut_short), rules)


def _lost_arcs(given: PassInput, jobs: int | None) -> Coverage:
    batch = given.batch
    gold = np.array([head for sentence in batch.sentences for head in sentence.checked_heads()], np.int32)
    arcs = given.passes.arcs(p.EDGE, batch, given.start, jobs)
    proved, forbidden, forced = (
        np.diff(each.select(each.heads == gold[each.words]).starts) > 0
        for each in (arcs, batch.forbidden, batch.forced)
    )
    ruled_out = forbidden | ((np.diff(batch.forced.starts) > 0) & ~forced)
    unproved = ~proved & ~forced
    kinds, lost = list(arc_kinds(batch.sentences)), (unproved | ruled_out).tolist()
    by_tags, by_distance = _tally([k.tags for k in kinds], lost), _tally([k.distance for k in kinds], lost)
    return Coverage(
        sentences=len(batch.sentences),
        tokens=len(gold),
        unproved=int(unproved.sum()),
        ruled_out=int((ruled_out & ~unproved).sum()),
        lost_by_tags=by_tags,
        lost_by_distance=sorted(by_distance, key=lambda group: DISTANCES.index(group.name)),
    )


def _tally(names: list[str], lost: list[bool]) -> list[Lost]:
    totals, losses = Counter(names), Counter(name for name, gone in zip(names, lost, strict=True) if gone)
    return [Lost(name, count, totals[name]) for name, count in losses.most_common()]


def _idle_rules(experiment: Experiment, queries: list[QueryCoverage]) -> Iterator[RuleWarning]:
    uses: dict[str, list[RuleUse]] = {}
    for query in queries:
        for use in query.rules:
            uses.setdefault(use.rule, []).append(use)
    for clause in experiment.program.clauses:
        name = rule_name(experiment.program, clause)
        if name in uses and not any(use.fired for use in uses[name]):
            if not any(use.tried for use in uses[name]):
                why = "no proof gets as far as calling it"
            elif not any(use.lookups for use in uses[name]):
                why = "its generators have no solution, so it makes no feature"
            else:
                why = "every proof that tries it fails"
            yield RuleWarning("never-fires", clause.head.place, f"{name} never fires on these trees: {why}")
