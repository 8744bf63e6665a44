"""Runs queries of mixed kinds through a prover, and reports by file and line those that fail or are cut."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine.formats.examples import GIVEN, QueryBatch
from proppr_parse.engine.hashing import kernel_array
from proppr_parse.engine.prover import Answers, Grounding, Problem, Prover
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.values import MISSING
from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)

Outcome = TypeVar("Outcome")
Stretch = TypeVar("Stretch", Answers, Grounding)
_MOST_CUTS_LISTED = 10


class Runner:
    """For one pass over a file. Results cover every query of a batch, and count from its start."""

    def __init__(
        self, prover: Prover, weights: Weights, jobs: int | None, on_failure: Callable[[InputError], None]
    ) -> None:
        self._prover, self._weights, self._jobs, self._on_failure = prover, weights, jobs, on_failure
        self._cuts = 0

    def answer(self, batch: QueryBatch, finish: Callable[[Answers], Outcome]) -> Iterator[Outcome]:
        """`finish` is applied to each stretch of answers on the thread that proved it."""
        plan = _Plan(self._prover, batch)

        def complete(answers: Answers) -> tuple[Outcome, list[Problem]]:
            whole = plan.widened(answers)
            return finish(whole), whole.problems

        outcomes = self._prover.map_answers(complete, plan.queries, self._weights, jobs=self._jobs)
        if plan.is_empty:
            nothing = Answers(0, np.zeros(1, np.int64), plan.queries.args, np.zeros(0), [])
            outcomes = iter([complete(nothing)])
        for outcome, problems in outcomes:
            self._report(problems)
            yield outcome

    def ground(self, batch: QueryBatch) -> Iterator[Grounding]:
        plan = _Plan(self._prover, batch)
        groundings = self._prover.ground(plan.queries, self._weights, jobs=self._jobs)
        if plan.is_empty:
            names = np.zeros((0, self._prover.name_width), np.int32)
            arrays = np.zeros(1, np.int64), np.zeros(0, np.int32), np.zeros(0, np.uint64), names
            groundings = iter([Grounding(0, *arrays, [])])
        for grounding in map(plan.widened, groundings):
            self._report(grounding.problems)
            yield grounding

    def close(self) -> None:
        if self._cuts > _MOST_CUTS_LISTED:
            log.warning("%s more queries were cut short", f"{self._cuts - _MOST_CUTS_LISTED:,}")

    def _report(self, problems: list[Problem]) -> None:
        for problem in problems:
            self._cuts += not problem.failed
            if problem.failed:
                self._on_failure(problem.error)
            elif self._cuts <= _MOST_CUTS_LISTED:
                log.warning("%s", problem.error)


class _Plan:
    """The queries of a batch that the prover can start on. The others have failed already."""

    def __init__(self, prover: Prover, batch: QueryBatch) -> None:
        self._batch = batch
        self._refusals: dict[int, InputError] = {}
        kinds = np.zeros((len(batch.kinds), 2), np.int32)
        for number, kind in enumerate(batch.kinds):
            try:
                kinds[number] = prover.query_kind(*kind)
            except InputError as error:
                self._refusals[number] = error
        self._refused = np.isin(batch.kind_of_query, list(self._refusals))
        self._kept = kept = np.flatnonzero(~self._refused)
        self.is_empty = not len(kept)
        shape, mode = kinds[batch.kind_of_query[kept]].T
        args = np.where(batch.variables == GIVEN, batch.goals[:, 2:], MISSING)[kept]
        # This runs on one thread, and copying the labels would be most of its time.
        labels = ~self._refused[batch.label_query] if self._refusals else slice(None)
        self.queries = at.Queries(
            shape=kernel_array(shape, np.int32),
            mode=kernel_array(mode, np.int32),
            arity=kernel_array(batch.goals[kept, 0] - 1, np.int32),
            args=kernel_array(args, np.int32),
            label_starts=np.searchsorted(batch.label_query[labels], np.append(kept, len(batch))),
            label_args=kernel_array(batch.label_args[labels], np.int32),
            label_sign=kernel_array(batch.label_sign[labels], np.int32),
            unlabelled_sign=0,
        )
        # Each stretch takes in the refused queries that follow it, and the first also those before it.
        self._bounds = np.r_[0, kept[1:], len(batch)]

    def widened(self, stretch: Stretch) -> Stretch:
        """A stretch of kept queries, as a stretch of the batch."""
        last = stretch.first + len(stretch.starts) - 1
        first, end = int(self._bounds[stretch.first]), int(self._bounds[max(last, 1)])
        sizes = np.zeros(1 + end - first, np.int64)
        sizes[1 + self._kept[stretch.first : last] - first] = np.diff(stretch.starts)
        problems = [problem._replace(query=int(self._kept[problem.query])) for problem in stretch.problems]
        for query in (first + np.flatnonzero(self._refused[first:end])).tolist():
            problems.append(Problem(query, self._refusals[self._batch.kind_of_query[query]], failed=True))
        placed = [self._placed(problem) for problem in sorted(problems, key=lambda problem: problem.query)]
        return replace(stretch, first=first, starts=np.cumsum(sizes), problems=placed)

    def _placed(self, problem: Problem) -> Problem:
        cause = f"the query {'failed' if problem.failed else 'hit a budget'}: {problem.error}"
        return problem._replace(error=self._batch.fault(problem.query, cause))
