"""The user's file of posts, least certain first."""

from __future__ import annotations

import threading
from collections.abc import Collection, Iterator
from itertools import islice
from typing import NamedTuple

from proppr_parse.corpus.inputs import read_input
from proppr_parse.parser.pipeline import Parser
from proppr_parse.studio.corrections import characters, unspaced
from proppr_parse.studio.dev_texts import DevTexts
from proppr_parse.studio.own_trees import SavedTree
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath
from proppr_parse.trees.surface import rebuild_text

WINDOW = 500  # posts are ranked this many at a time, so that the next one comes quickly
_FEWEST_WORDS = 3
_LONGEST_POST = 1000


class RankedPost(NamedTuple):
    """`certainty` is the mean score of its arcs. `words` are the characters that a saved tree would have."""

    certainty: float
    text: str
    line: int | None
    words: str


class PostQueue:
    def __init__(self, path: FilePath, encoding: str | None, text_field: str | None = None) -> None:
        if str(path) == "-":
            raise InputError("--posts needs a file, since it is read again after each run")
        self.path, self._encoding, self._text_field = path, encoding, text_field
        self._lock = threading.Lock()
        self._parser: Parser | None = None
        self._ranked: dict[str, RankedPost | None] = {}
        if not list(islice(self._posts(), WINDOW)):
            raise InputError(f"there is no post of at most {_LONGEST_POST:,} characters in this file", path)

    def least_certain(
        self, parser: Parser, dev: DevTexts, saved: list[SavedTree], skipped: Collection[str]
    ) -> RankedPost | None:
        """Among the first posts of the file that are not yet saved or skipped."""
        done = {*map(unspaced, skipped), *(unspaced(each.post) for each in saved)}
        saved_words = {characters(each.tree.tokens) for each in saved}
        waiting = (post for post in self._posts() if unspaced(post[0]) not in done)
        with self._lock:
            if parser is not self._parser:
                self._parser, self._ranked = parser, {}
            while window := dict(islice(waiting, WINDOW)):
                self._rank(
                    {text: line for text, line in window.items() if text not in self._ranked}, parser, dev
                )
                found = [
                    post for text in window if (post := self._ranked[text]) and post.words not in saved_words
                ]
                if found:
                    return min(found, key=lambda post: post.certainty)
        return None

    def _posts(self) -> Iterator[tuple[str, int | None]]:
        for post in read_input(self.path, encoding=self._encoding, text_field=self._text_field):
            text = post.text or rebuild_text(post)
            if text.strip() and len(text) <= _LONGEST_POST:
                yield text, post.line

    def _rank(self, posts: dict[str, int | None], parser: Parser, dev: DevTexts) -> None:
        for (text, line), tree in zip(posts.items(), parser.stream(posts), strict=True):
            words = [token for token in tree.tokens if token.kind in parser.analyzer.parsed_kinds]
            self._ranked[text] = None
            if len(words) >= _FEWEST_WORDS and not dev.overlaps(tree):
                certainty = sum(token.confidence or 0 for token in words) / len(words)
                self._ranked[text] = RankedPost(certainty, text, line, characters(words))
