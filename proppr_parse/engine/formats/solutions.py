"""ProPPR's solutions file: a header for each query, then its answers by rank."""

from __future__ import annotations

import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.formats import printing, ranking
from proppr_parse.engine.formats.fields import read_fields
from proppr_parse.engine.formats.printing import Texts
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.jit import inline, kernel

# Queries are proved in batches and not timed singly; the field stays for the scripts that expect it.
_HEADER_WORDS = Texts.of(["# proved ", "0 msec"])
_HEADER = re.compile(r"#\s*proved\s+([0-9]{1,18})\t([^\t]+).*")


class Solved(NamedTuple):
    """One query of a solutions file. Its `number` counts from 1; goals keep their final full stop."""

    number: int
    line: int
    query: str
    goals: list[str]
    scores: np.ndarray


def format_solutions(
    first_number: int, queries: Texts, starts: np.ndarray, goals: Texts, scores: np.ndarray
) -> np.ndarray:
    """The bytes for these queries, where rows `starts[q]:starts[q + 1]` are the answers to query q."""
    order, keys = ranking.rank(starts, scores)
    size = len(queries.data) + len(goals.data) + 32 * (len(starts) + len(scores))
    return printing.render(_write, size, _HEADER_WORDS, first_number, queries, starts, goals, order, keys)


def read_solutions(path: FilePath, encoding: str | None = None) -> Iterator[Solved]:
    headers: list[tuple[int, int, str]] = []

    def read_header(line: int, comment: str) -> None:
        if header := _HEADER.fullmatch(comment):
            headers.append((int(header[1]), line, header[2].strip(" ")))
        elif comment[1:].lstrip().startswith("proved"):
            raise InputError("a header is '# proved N', a tab and the query", display_name(path), line)

    goals: list[str] = []
    scores, numbers = [np.zeros(0)], [np.zeros(0, np.int64)]
    for lines in read_fields(path, encoding, read_header):
        lines.require(lines.widths >= 3, "an answer is a rank, a score and a goal, with tabs between")
        lines.require(
            lines.numbers > (headers[0][1] if headers else np.inf),
            "an answer comes before any '# proved' line",
        )
        scores.append(
            lines.decimals(lines.strings(lines.starts[:-1] + 1), range(len(lines.numbers)), "the score")
        )
        lines.require(scores[-1] >= 0, "a score cannot be negative")
        goals += lines.strings(lines.starts[:-1] + 2)
        numbers.append(lines.numbers)
    starts = [*np.searchsorted(np.concatenate(numbers), [line for _, line, _ in headers]), len(goals)]
    all_scores = np.concatenate(scores)
    for header, start, end in zip(headers, starts, starts[1:], strict=False):
        yield Solved(*header, goals[start:end], all_scores[start:end])


@kernel
def _write(
    out: np.ndarray,
    words: Texts,
    first_number: int,
    queries: Texts,
    starts: np.ndarray,
    goals: Texts,
    order: np.ndarray,
    keys: np.ndarray,
) -> int:
    at = 0
    for query in range(len(starts) - 1):
        at = printing.write_integer(out, printing.write_text(out, at, words, 0), first_number + query)
        at = printing.write_text(out, printing.write_byte(out, at, printing.TAB), queries, query)
        at = printing.write_byte(out, printing.write_byte(out, at, printing.POINT), printing.TAB)
        at = printing.write_byte(out, printing.write_text(out, at, words, 1), printing.NEWLINE)
        first = starts[query]
        while first < starts[query + 1]:
            end = ranking.end_of_tie(order, keys, first)
            _sort_by_text(order[first:end], goals)
            exponent, digits = ranking.score_in(keys[order[first]])
            line, at = at, printing.write_integer(out, at, first - starts[query] + 1)
            at = printing.write_byte(out, at, printing.TAB)
            at = printing.write_decimal(out, at, exponent, digits, ranking.SIGNIFICANT)
            at = after_score = printing.write_byte(out, at, printing.TAB)
            for place in range(first, end):
                if place > first:
                    at = printing.write_span(out, at, out, line, after_score)
                at = printing.write_text(out, at, goals, order[place])
                at = printing.write_byte(out, printing.write_byte(out, at, printing.POINT), printing.NEWLINE)
            first = end
    return at


@inline
def _sort_by_text(rows: np.ndarray, texts: Texts) -> None:
    """Shell sort, which needs no memory."""
    gap = 1
    while 9 * gap < len(rows):
        gap = 3 * gap + 1
    while gap:
        for unsorted in range(gap, len(rows)):
            row, place = rows[unsorted], unsorted
            while place >= gap and _precedes(texts, row, rows[place - gap]):
                rows[place] = rows[place - gap]
                place -= gap
            rows[place] = row
        gap //= 3


@inline
def _precedes(texts: Texts, first: int, second: int) -> bool:
    a, b, one = np.uint64(texts.starts[first]), np.uint64(texts.starts[second]), np.uint64(1)
    while texts.data[a] == texts.data[b] and texts.data[a] != printing.NEWLINE:
        a, b = a + one, b + one
    return texts.data[a] < texts.data[b]
