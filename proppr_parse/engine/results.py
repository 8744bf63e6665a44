"""Answers as Python objects."""

from __future__ import annotations

from dataclasses import dataclass

import numpy as np

from proppr_parse.engine.formats import ranking
from proppr_parse.engine.formats.examples import QueryBatch
from proppr_parse.engine.prover import Answers
from proppr_parse.engine.weights import decode_names
from proppr_parse.logic.values import Symbols, format_atom
from proppr_parse.support.errors import InputError


@dataclass(frozen=True, slots=True)
class Answer:
    predicate: str
    args: tuple[str, ...]
    score: float

    @property
    def goal(self) -> str:
        """The answer as ProPPR prints it: `shelve(b1,cooking)`."""
        return format_atom((self.predicate, *self.args))


@dataclass(frozen=True, slots=True)
class Result:
    """A query's answers, best first. `error` says why it failed, and `cut` which budget it hit."""

    query: str
    answers: list[Answer]
    error: InputError | None = None
    cut: InputError | None = None


def results_of(batch: QueryBatch, answers: Answers, scores: np.ndarray, symbols: Symbols) -> list[Result]:
    goals = decode_names(batch.with_arguments(answers.query_of_row, answers.args), symbols)
    ranked = sorted(
        zip(ranking.rank(answers.starts, scores)[1].tolist(), goals, scores.tolist(), strict=True)
    )
    found = [Answer(goal[0], goal[1:], score) for _, goal, score in ranked]
    starts = answers.starts.tolist()
    queries = decode_names(batch.goals[answers.first :][: len(starts) - 1], symbols)
    problems = {
        (problem.query - answers.first, problem.failed): problem.error for problem in answers.problems
    }
    return [
        Result(
            format_atom(query),
            found[starts[n] : starts[n + 1]],
            problems.get((n, True)),
            problems.get((n, False)),
        )
        for n, query in enumerate(queries)
    ]
