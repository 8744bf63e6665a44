"""What unlabelled posts show of each word: whether it opens or closes clauses, and what company it keeps."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterable, Iterator
from typing import NamedTuple

import numpy as np
from scipy import sparse
from scipy.cluster.vq import kmeans2
from scipy.sparse.linalg import norm, svds

from proppr_parse.support.errors import InputError
from proppr_parse.text.normalize import normalize
from proppr_parse.trees.sentence import Sentence

_CLAUSE_KINDS = ("word", "number", "latin")
_GRADE_LIMITS = (0.02, 0.06, 0.12, 0.2, 0.32, 0.5)
_PRIOR_USES = 3
_CONTEXT_WORDS = 1000
_DIMENSIONS = 40
_EDGE = ""


class Usage(NamedTuple):
    """`opens` and `closes` grade, from 0 to 6, how often the word stands first and last in a clause."""

    word: str
    opens: int
    closes: int
    cluster: str


def learn_usage(posts: Iterable[Sentence], clusters: int = 48, least_uses: int = 3) -> list[Usage]:
    """An entry for each word of the tokenized posts that is used often enough, the commonest first."""
    pairs: Counter[tuple[str, str]] = Counter()
    for clause in _clauses(posts):
        pairs.update(zip([_EDGE, *clause], [*clause, _EDGE], strict=True))
    uses: Counter[str] = Counter()
    for (word, _), count in pairs.items():
        uses[word] += count
    clauses = uses.pop(_EDGE, 0)
    words = [word for word, count in uses.most_common() if count >= least_uses]
    if len(words) < 2 * max(clusters, _DIMENSIONS):
        raise InputError(
            f"only {len(words)} words occur {least_uses} times, too few to cluster; give more posts"
        )
    opens = _grades(words, uses, {word: pairs[_EDGE, word] for word in uses}, 0, clauses)
    closes = _grades(words, uses, {word: pairs[word, _EDGE] for word in uses}, -1, clauses)
    names = (f"c{number}" for number in _clusters(words, pairs, clusters))
    return [Usage(*entry) for entry in zip(words, opens, closes, names, strict=True)]


def _clauses(posts: Iterable[Sentence]) -> Iterator[list[str]]:
    """Runs of two or more words. Marks end a run, and in Chinese so does a space."""
    for post in posts:
        runs: list[list[str]] = [[]]
        end = None
        for token in post.tokens:
            if token.kind not in _CLAUSE_KINDS or (token.start != end and not token.form.isascii()):
                runs.append([])
            if token.kind in _CLAUSE_KINDS:
                runs[-1].append(normalize(token.form))
            end = token.end
        yield from (run for run in runs if len(run) > 1)


def _grades(
    words: list[str], uses: Counter[str], at_edge: dict[str, int], side: int, clauses: int
) -> list[int]:
    """A rare word's share is drawn towards that of the words with the same character on that side."""
    hits: dict[tuple[str, bool], float] = {}
    trials: dict[tuple[str, bool], float] = {}
    for word, count in uses.items():
        family = word[side], len(word) > 1
        hits[family] = hits.get(family, 0) + at_edge[word] / count**0.5
        trials[family] = trials.get(family, 0) + count**0.5
    overall = clauses / uses.total()

    def share(word: str) -> float:
        family = word[side], len(word) > 1
        prior = (hits[family] + _PRIOR_USES * overall) / (trials[family] + _PRIOR_USES)
        return (at_edge[word] + _PRIOR_USES * prior) / (uses[word] + _PRIOR_USES)

    return list(np.searchsorted(_GRADE_LIMITS, list(map(share, words))).tolist())


def _clusters(words: list[str], pairs: Counter[tuple[str, str]], clusters: int) -> list[int]:
    """k-means over the main directions of each word's left and right neighbours."""
    rows = {word: row for row, word in enumerate(words)}
    columns = {word: column for column, word in enumerate([_EDGE, *words[: _CONTEXT_WORDS - 2]], 1)}
    cells = [
        (rows[word], side * _CONTEXT_WORDS + columns.get(neighbour, 0), count)
        for (left, right), count in pairs.items()
        for side, word, neighbour in ((0, right, left), (1, left, right))
        if word in rows
    ]
    row, column, counts = np.array(cells).T
    company = sparse.csr_array((counts, (row, column)), (len(words), 2 * _CONTEXT_WORDS)).sqrt()
    company = company @ sparse.diags_array((company.sum(axis=0) + 5) ** -0.25)
    company = sparse.diags_array(1 / norm(company, axis=1)) @ company
    directions, sizes, _ = svds(company, _DIMENSIONS, random_state=0)
    points = directions * np.sqrt(sizes)
    points /= np.linalg.norm(points, axis=1, keepdims=True) + 1e-12
    return list(kmeans2(points, clusters, iter=20, minit="++", seed=0)[1].tolist())
