"""`proppr-parse query`, from Python."""

from __future__ import annotations

import logging
import os
from collections.abc import Iterable, Iterator
from dataclasses import replace
from itertools import chain, count

import proppr_parse
from proppr_parse.corpus.folders import find_sources
from proppr_parse.corpus.posts import Reading
from proppr_parse.corpus.records import values_of
from proppr_parse.corpus.written_trees import WrittenTree, written_trees
from proppr_parse.parser import notices
from proppr_parse.query import spelling
from proppr_parse.query.match import Match
from proppr_parse.query.plan import make_plan
from proppr_parse.query.posts import PostSearch
from proppr_parse.query.search import Search
from proppr_parse.support.files import FilePath
from proppr_parse.support.resources import find_model
from proppr_parse.support.tally import Tally
from proppr_parse.trees.batching import in_batches, size_of
from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_BATCH_SIZE = 20_000
_BYTES_OF_A_ROW = 60


def search(
    goals: str,
    corpus: FilePath | Iterable[Sentence | str | os.PathLike[str]],
    *,
    rules: FilePath | None = None,
    facts: Iterable[FilePath] = (),
    model: proppr_parse.Parser | FilePath | None = None,
    reading: Reading | None = None,
) -> Iterator[Match]:
    """As `proppr-parse query`, in this process and in constant memory. Bad goals are refused at once.

    `corpus` is a file, folder or glob; or else any mix of sentences, raw posts and `Path` objects.
    Whatever has no tree is parsed by `model`, which is `ud` unless given. `reading` is for the files.
    """
    plan = make_plan(goals, rules, facts)
    posts = _posts(corpus, reading or Reading())
    finder = PostSearch(Search(plan), lambda: _parser(model))

    def matches() -> Iterator[Match]:
        tally = Tally()
        for batch in in_batches(posts, _BATCH_SIZE, _size):
            yield from chain.from_iterable(finder.find(batch, tally))
        notices.report(tally)
        for notice in spelling.notices(plan.written_values, tally):
            log.warning("%s", notice)

    return matches()


def _posts(
    corpus: FilePath | Iterable[Sentence | str | os.PathLike[str]], reading: Reading
) -> Iterator[Sentence]:
    if isinstance(corpus, str | os.PathLike):
        reading = replace(reading, trees=True)
        for source in find_sources([os.fspath(corpus)], reading):
            yield from values_of(reading.records(source, written_trees))
        return
    for post, number in zip([corpus] if isinstance(corpus, Sentence) else corpus, count(1)):
        if isinstance(post, os.PathLike):
            yield from _posts(post, reading)
        elif isinstance(post, Sentence) and post.tokens and post.tokens[0].head is not None:
            yield post
        else:
            from proppr_parse.parser.pipeline import as_sentence

            yield as_sentence(post, number)


def _parser(model: proppr_parse.Parser | FilePath | None) -> proppr_parse.Parser:
    from proppr_parse.parser.loading import parser_of
    from proppr_parse.parser.model import load_model

    if model is None or isinstance(model, str | os.PathLike):
        path = find_model(model, "ud")
        return parser_of(load_model(path), path)
    return model


def _size(post: Sentence) -> int:
    return len(post.content) // _BYTES_OF_A_ROW + 1 if isinstance(post, WrittenTree) else size_of(post)
