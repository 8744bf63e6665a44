"""Compares answers, fresh or from a solutions file, with the labels of examples."""

from __future__ import annotations

import os
import re
from collections.abc import Callable
from itertools import repeat

import numpy as np

from proppr_parse.engine import hashing
from proppr_parse.engine.formats.examples import Examples, QueryBatch, read_examples
from proppr_parse.engine.formats.printing import Speller
from proppr_parse.engine.formats.solutions import Solved, read_solutions
from proppr_parse.engine.metrics import Metrics, mean_metrics, query_metrics
from proppr_parse.engine.prover import Answers
from proppr_parse.logic.values import Symbols
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

# Java may number a query's variables in another way.
_PRINTED_VARIABLE = re.compile(r"(?<=[(,])X[0-9]+(?=[,)])|\.$")


def measurer(batch: QueryBatch) -> Callable[[Answers], np.ndarray]:
    """A function from some of the batch's answers to their `query_metrics`."""
    keys = hashing.row_keys(np.column_stack([batch.label_query, batch.label_args]))
    order = np.argsort(keys)
    keys, signs = np.r_[keys[order], np.uint64(0)], np.r_[batch.label_sign[order], 0]
    right, wrong = _label_counts(batch)

    def measure(answers: Answers) -> np.ndarray:
        found = hashing.row_keys(np.column_stack([answers.query_of_row, answers.args]))
        places = np.searchsorted(keys[:-1], found)
        part = slice(answers.first, answers.first + len(answers.starts) - 1)
        labels = signs[places] * (keys[places] == found)
        return query_metrics(answers.starts, answers.scores, labels, right[part], wrong[part])

    return measure


def evaluate_solutions(solutions: FilePath, examples: Examples, *, encoding: str | None = None) -> Metrics:
    """The metrics of a solutions file, from here or from Java, for the examples that it answers."""
    file, solved = display_name(solutions), dict[int, Solved]()
    for query in read_solutions(solutions, encoding):
        if solved.setdefault(query.number, query) is not query:
            raise InputError(f"query {query.number} is proved twice", file, query.line)
    if not solved:
        raise InputError("there is no '# proved' line, so this is not a solutions file", file)
    symbols, parts = Symbols(), []
    speller = Speller(symbols)
    for batch in read_examples(examples, symbols, encoding=encoding):
        asked = speller.spell(batch.goals).strings()
        labels: list[dict[str, int]] = [{} for _ in asked]
        goals = speller.spell(batch.with_arguments(batch.label_query, batch.label_args)).strings()
        for owner, goal, sign in zip(
            batch.label_query.tolist(), goals, batch.label_sign.tolist(), strict=True
        ):
            labels[owner][goal] = labels[owner][goal + "."] = sign
        signs: list[int] = []
        starts, scores = [0], [np.zeros(0)]
        for position, text in enumerate(asked):
            if found := solved.pop(batch.first + position + 1, None):
                if _outline(found.query) != _outline(text):
                    cause = f"this is {found.query} but {batch.file}:{batch.lines[position]} asks {text}"
                    raise InputError(cause, file, found.line)
                signs += map(labels[position].get, found.goals, repeat(0))
                scores.append(found.scores)
            starts.append(len(signs))
        parts.append(
            query_metrics(np.array(starts), np.concatenate(scores), np.array(signs), *_label_counts(batch))
        )
    for query in solved.values():
        raise InputError(f"the examples have no query number {query.number}", file, query.line)
    return mean_metrics(parts, name_of(examples))


def name_of(examples: Examples) -> str | None:
    return display_name(examples) if isinstance(examples, str | os.PathLike) else None


def _label_counts(batch: QueryBatch) -> tuple[np.ndarray, np.ndarray]:
    right, wrong = (batch.label_query[batch.label_sign == sign] for sign in (1, -1))
    return np.bincount(right, minlength=len(batch)), np.bincount(wrong, minlength=len(batch))


def _outline(query: str) -> str:
    return _PRINTED_VARIABLE.sub("", query)
