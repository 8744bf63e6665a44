"""The tree of each post: from a parser, or from a CoNLL-U file."""

from __future__ import annotations

import json
from collections import defaultdict
from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any, NamedTuple, Protocol

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.parser.batches import BATCH_SIZE
from proppr_parse.sentiment.items import Item
from proppr_parse.support.cache import cached_bytes
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.support.threads import ordered_map, thread_count
from proppr_parse.trees.alignment import visible_part
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence
from proppr_parse.trees.surface import surface_tokens

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser

_SOFT_HEADS = 5

Arc = tuple[int, int, float]


class PostTree(NamedTuple):
    """Tokens count from 0, and a root's head is -1. `arcs` are (token, possible head, probability)."""

    spans: Sequence[tuple[int, int]]
    heads: Sequence[int]
    arcs: Sequence[Arc]
    labels: Sequence[str] = ()


class TreeSource(Protocol):
    def trees(self, items: Sequence[Item]) -> list[PostTree]: ...


class ParsedTrees:
    """With `cache`, trees are kept on disk under the hashes of the parser and the posts."""

    def __init__(self, parser: Parser, *, cache: bool = False, jobs: int | None = 1) -> None:
        self._parser, self._cache, self._jobs = parser, cache, jobs

    def trees(self, items: Sequence[Item]) -> list[PostTree]:
        posts: dict[str, Sentence] = {}
        for item in items:
            posts.setdefault(item.text, Sentence(text=item.text, file=item.file, line=item.line))
        found = (self._cached if self._cache else self._parse)(list(posts.values()))
        by_text = dict(zip(posts, found, strict=True))
        return [by_text[item.text] for item in items]

    def _cached(self, posts: list[Sentence]) -> list[PostTree]:
        return cached_bytes(
            "labelled-trees",
            [self._parser.model.signature, user_dictionary(self._parser), [post.text for post in posts]],
            lambda: json.dumps(self._parse(posts)).encode(),
            lambda content: [_tree_of_lists(*tree) for tree in json.loads(content)],
        )

    def _parse(self, posts: list[Sentence]) -> list[PostTree]:
        work = partial(
            self._parser.parse_batch, decoder="tree", top_heads=_SOFT_HEADS, split=False, roots=None
        )
        batches = ordered_map(work, in_batches(posts, BATCH_SIZE), thread_count(self._jobs))
        return [_tree(pieces, _parsed_spans(pieces)) for parsed, _ in batches for pieces in parsed]


class GivenTrees:
    """A post gets the sentence, or run of sentences, that spells it, whatever the spacing."""

    def __init__(self, path: FilePath) -> None:
        self._file, self._sentences = display_name(path), read_treebank(path)
        self._spellings = [visible_part("".join(t.form for t in surface_tokens(s))) for s in self._sentences]
        self._places: dict[str, list[int]] = defaultdict(list)
        for index, spelling in enumerate(self._spellings):
            self._places[spelling].append(index)

    def trees(self, items: Sequence[Item]) -> list[PostTree]:
        trees = []
        for item in items:
            sentences = self._spelling(visible_part(item.text))
            if not sentences:
                raise item.fault(f"{self._file} has no tree whose words spell this text")
            trees.append(_tree(sentences, _spelled_spans(sentences, item.text)))
        return trees

    def _spelling(self, text: str) -> list[Sentence]:
        for length in range(len(text), 0, -1):
            for first in self._places.get(text[:length], ()):
                stop, done = first + 1, length
                while done < len(text) and stop < len(self._spellings):
                    if not text.startswith(self._spellings[stop], done):
                        break
                    stop, done = stop + 1, done + len(self._spellings[stop])
                if done == len(text):
                    return self._sentences[first:stop]
        return []


def user_dictionary(parser: Parser) -> list[str]:
    return parser.analyzer.user_dictionary()


def _tree_of_lists(
    spans: list[list[int]], heads: list[int], arcs: list[list[Any]], labels: list[str]
) -> PostTree:
    """A tree that has been through JSON."""
    return PostTree([(a, b) for a, b in spans], heads, [(word, head, p) for word, head, p in arcs], labels)


def _parsed_spans(pieces: list[Sentence]) -> list[tuple[int, int]]:
    """A very long post comes back in pieces, whose offsets each start from 0."""
    spans, origin = [], 0
    for piece in pieces:
        spans += [(origin + (token.start or 0), origin + (token.end or 0)) for token in piece.tokens]
        origin += len(piece.text or "")
    return spans


def _spelled_spans(sentences: list[Sentence], text: str) -> list[tuple[int, int]]:
    visible = [index for index, character in enumerate(text) if visible_part(character)]
    spans, done = [], 0

    def span(offset: int, length: int) -> tuple[int, int]:
        return (visible[offset], visible[offset + length - 1] + 1) if length else (0, 0)

    for sentence in sentences:
        for written in surface_tokens(sentence):
            whole = visible_part(written.form)
            words = [visible_part(token.form) for token in sentence.tokens[written.first : written.stop]]
            if "".join(words) == whole:
                for word in words:
                    spans.append(span(done, len(word)))
                    done += len(word)
            else:  # a contraction whose words are spelled otherwise
                spans += [span(done, len(whole))] * len(words)
                done += len(whole)
    return spans


def _tree(sentences: list[Sentence], spans: list[tuple[int, int]]) -> PostTree:
    heads: list[int] = []
    arcs: list[Arc] = []
    labels = [token.deprel for sentence in sentences for token in sentence.tokens]
    for sentence in sentences:
        before = len(heads) - 1
        for token, head in zip(sentence.tokens, sentence.checked_heads(), strict=True):
            choices = token.top_heads or ((head, 1.0),)
            arcs += [(len(heads), before + choice, round(score, 4)) for choice, score in choices if choice]
            heads.append(before + head if head else -1)
    return PostTree(spans, heads, arcs, labels)
