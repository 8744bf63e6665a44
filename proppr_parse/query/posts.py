"""The matches in posts of any kind: trees still as written, trees, and posts that need parsing first."""

from __future__ import annotations

from collections.abc import Callable, Sequence
from functools import cache
from typing import TYPE_CHECKING

from proppr_parse.corpus.written_trees import WrittenTree
from proppr_parse.query.match import Match
from proppr_parse.query.scanning import ScannedTrees
from proppr_parse.query.search import Search
from proppr_parse.query.trees import SentenceTrees
from proppr_parse.support.tally import Tally
from proppr_parse.trees.sentence import Sentence

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser


class PostSearch:
    """The parser is loaded only when a post needs it."""

    def __init__(self, search: Search, load_parser: Callable[[], Parser]) -> None:
        self._search, self._parser = search, cache(load_parser)

    def find(self, posts: Sequence[Sentence], tally: Tally) -> list[list[Match]]:
        """The matches of each post."""
        found: list[list[Match]] = [[] for _ in posts]
        written = {n: post for n, post in enumerate(posts) if isinstance(post, WrittenTree)}
        others = {n: post for n, post in enumerate(posts) if n not in written}
        if written:
            scanned, owners = ScannedTrees(list(written.values())), list(written)
            others |= {
                n: written[n].read() for n, plain in zip(owners, scanned.plain, strict=True) if not plain
            }
            for match in self._search.find(scanned, tally):
                found[owners[match.number]].append(match)
        if trees := self._trees_of(others, tally):
            for match in self._search.find(SentenceTrees([tree for _, tree in trees]), tally):
                found[trees[match.number][0]].append(match)
        return found

    def _trees_of(self, posts: dict[int, Sentence], tally: Tally) -> list[tuple[int, Sentence]]:
        """Each tree after the number of its post. A very long post has several."""
        raw = {n: post for n, post in posts.items() if not post.tokens or post.tokens[0].head is None}
        trees = [(n, post) for n, post in posts.items() if n not in raw]
        if raw:
            parsed, noted = self._parser().parse_batch(
                list(raw.values()), decoder="tree", top_heads=0, split=False, roots=None
            )
            tally.add(noted)
            trees += [(n, tree) for n, each in zip(raw, parsed, strict=True) for tree in each]
        return trees
