"""The opinions model as its users hold it: posts in, opinions out."""

from __future__ import annotations

import copy
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from itertools import count
from typing import Any, Protocol

import proppr_parse
from proppr_parse.corpus.conll import rebuild_text
from proppr_parse.corpus.records import LONGEST_POST, post_too_long
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.loader import program_from_sources
from proppr_parse.opinions import predicates as p
from proppr_parse.opinions.aspects import AspectList
from proppr_parse.opinions.decoding import find_opinions
from proppr_parse.opinions.facts import SpanFacts
from proppr_parse.opinions.labelled import Labelled, labelled_posts
from proppr_parse.opinions.model import OpinionModel, model_from_bytes
from proppr_parse.opinions.model_file import read_model_file, signature_of
from proppr_parse.opinions.opinion import Opinion
from proppr_parse.opinions.passes import EDGE_FUNCTION, OpinionPasses, lexicon_facts
from proppr_parse.opinions.proposals import Proposals
from proppr_parse.opinions.scoring import Mistakes, OpinionScores, mistakes, score
from proppr_parse.opinions.trees import parse_posts
from proppr_parse.parser import model as parser_model
from proppr_parse.parser.loading import parser_of
from proppr_parse.parser.pipeline import Parser
from proppr_parse.support import resources
from proppr_parse.support.archives import blaming
from proppr_parse.support.checks import require
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath, atomic_output
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence

BATCH_SIZE = 16_000  # characters


class PolarityModel(Protocol):
    """What `proppr_parse.sentiment.load` gives."""

    def predict(self, items: Any) -> Sequence[Any]: ...


class Extractor:
    """Made by `opinions.load` or `opinions.train`. `parser` stands in for the one that the model names."""

    def __init__(self, model: OpinionModel, parser: Parser | None = None) -> None:
        self.model, self.threshold = model, model.threshold
        self.aspects: AspectList | None = None
        self.only_listed = False
        self.sentiment: PolarityModel | None = None
        lexicons = lexicon_facts(model.lexicons)
        self.weights = {
            query: Weights.of(weights, EDGE_FUNCTION, lexicons.symbols)
            for query, weights in model.weights.items()
        }
        self.passes = OpinionPasses(program_from_sources(model.sources), lexicons)
        defined = {query.name for query in p.LEARNED if query in self.passes.program.definitions}
        if not {p.VERDICT.name, p.POLARITY.name} <= self.weights.keys() <= defined:
            raise ModelError("the model is damaged: its weights do not fit its rules")
        if parser is not None:
            self.parser = parser

    @cached_property
    def parser(self) -> Parser:
        named = self.model.parser
        if isinstance(named, bytes):
            return _parser_in(named, "the model's parser")
        if named not in resources.MODELS:
            raise ModelError(f"the model needs the parser {named!r}, which this release does not ship")
        return _parser_in(read_model_file(resources.MODELS[named]), named)

    @cached_property
    def signature(self) -> str:
        return signature_of(self.model.content)

    def using(
        self,
        *,
        aspects: FilePath | Mapping[str, Iterable[str]] | AspectList | None = None,
        only_listed: bool = False,
        sentiment: PolarityModel | None = None,
        threshold: float | None = None,
    ) -> Extractor:
        """A copy with these options of `proppr-parse opinions extract`."""
        other = copy.copy(self)
        if aspects is not None and not isinstance(aspects, AspectList):
            aspects = AspectList(aspects) if isinstance(aspects, Mapping) else AspectList.read(aspects)
        other.aspects, other.sentiment = aspects or self.aspects, sentiment or self.sentiment
        other.only_listed = only_listed or self.only_listed
        if other.only_listed and other.aspects is None:
            raise InputError("--only-listed needs a list of aspects; give one with --aspects")
        if threshold is not None:
            require("the threshold", threshold, 0 <= threshold <= 1, "from 0 to 1")
            other.threshold = threshold
        return other

    def extract(self, posts: str | Iterable[str | Sentence]) -> list[list[Opinion]]:
        """The opinions of each post."""
        return list(self.stream(posts))

    def stream(self, posts: str | Iterable[str | Sentence]) -> Iterator[list[Opinion]]:
        """As `extract`, but in constant memory."""
        given = map(raw_post, [posts] if isinstance(posts, str | Sentence) else posts, count(1))
        for batch in in_batches(given, BATCH_SIZE):
            texts = [post.text or "" for post in batch]
            found = find_opinions(texts, self.facts(batch), self.passes, self.weights, self.threshold)
            if self.only_listed:
                found = [[each for each in opinions if each.aspect_group] for opinions in found]
            yield from _with_polarities(self.sentiment, texts, found) if self.sentiment else found

    def evaluate(self, gold: Labelled, split: str = "test") -> OpinionScores:
        """`gold` is a file, the name of a data set, or posts as dicts."""
        posts = labelled_posts(gold, split)
        return score(posts, self.extract(post.text for post in posts))

    def mistakes(self, gold: Labelled, split: str = "dev") -> list[Mistakes]:
        """For each post that has any, the opinions that were missed and those that are wrong."""
        posts = labelled_posts(gold, split)
        every = map(mistakes, posts, self.stream(post.text for post in posts))
        return [each for each in every if each.missed or each.wrong]

    def explain(
        self, text: str, aspect: str | None = None, opinion: str | None = None
    ) -> proppr_parse.opinions.OpinionExplanation:
        """Why the post's opinions were found and their nearest rivals were not, or only about these words."""
        from proppr_parse.opinions.explanation import explain

        return explain(self, text, aspect, opinion)

    def save(self, path: FilePath) -> None:
        content = self.model.content
        with atomic_output(path, binary=True) as stream:
            stream.write(content)

    def facts(self, posts: Sequence[Sentence], parse_all: bool = False) -> SpanFacts:
        """Parsing costs more than tagging, so a post in which the rules can find nothing is spared it."""
        proposals = Proposals(
            [post.text or "" for post in posts], self.model.crf, self.model.network, self.aspects
        )
        spared = self.passes.needs_proposals and not parse_all
        wanted = sorted(proposals.posts_with_pairs) if spared else range(len(posts))
        trees = dict(zip(wanted, parse_posts(self.parser, [posts[number] for number in wanted]), strict=True))
        return self.passes.facts(proposals, [trees.get(number, post) for number, post in enumerate(posts)])


def extractor_of(content: bytes, path: FilePath, parser: tuple[bytes, FilePath] | None = None) -> Extractor:
    """From the content of a model's file, and of a parser's. The paths name them in errors."""
    model, other = model_from_bytes(content, path), _parser_in(*parser) if parser else None
    with blaming(path):
        return Extractor(model, other)


def _parser_in(content: bytes, path: FilePath) -> Parser:
    return parser_of(parser_model.model_from_bytes(content, path), path)


def raw_post(post: str | Sentence, number: int) -> Sentence:
    """Given words are dropped: the model needs its own parser's."""
    if isinstance(post, str):
        post = Sentence(text=post, id=str(number))
    if not isinstance(post, Sentence):
        raise InputError(f"post {number} is {post!r:.60}; a post is text or a Sentence")
    text = rebuild_text(post) if post.text is None else post.text
    if len(text) > LONGEST_POST:
        raise InputError(post_too_long(len(text)), post.file, post.line)
    return Sentence([], text, post.id, post.file, post.line)


def _with_polarities(
    model: PolarityModel, texts: list[str], found: list[list[Opinion]]
) -> list[list[Opinion]]:
    items = [
        {"text": text, "aspect": each.aspect, "start": (each.aspect_span or [0])[0]}
        for text, opinions in zip(texts, found, strict=True)
        for each in opinions
    ]
    predictions = iter(model.predict(items) if items else ())
    return [[replace(each, polarity=next(predictions).polarity) for each in opinions] for opinions in found]
