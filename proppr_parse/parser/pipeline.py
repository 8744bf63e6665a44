"""The parser as its users hold it: posts, words or tagged sentences in, trees out."""

from __future__ import annotations

import copy
import logging
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, field, replace
from itertools import chain
from operator import attrgetter
from typing import NamedTuple

import numpy as np

from proppr_parse.corpus.sentence import Sentence, Token
from proppr_parse.engine.prover import Problem
from proppr_parse.engine.settings import require, require_choice, thread_count
from proppr_parse.errors import InputError, ModelError
from proppr_parse.files import FilePath
from proppr_parse.logic.loader import program_from_sources
from proppr_parse.neural.extra import require_extra
from proppr_parse.neural.facts import add_neural_facts
from proppr_parse.parser import predicates as p
from proppr_parse.parser.model import Model
from proppr_parse.parser.passes import Batch, Passes
from proppr_parse.parser.settings import ROOTS
from proppr_parse.parser.trees import Arcs
from proppr_parse.text.punctuation import attach_asides
from proppr_parse.text.splitting import split_sentences
from proppr_parse.threads import ordered_map

log = logging.getLogger(__name__)

Post = str | Sequence[str] | Sentence
DECODERS = ("tree", "greedy")

_BATCH_SIZE = 8000  # characters or tokens
_FOREIGN_SHARE = 0.25  # fewer new tags are rare ones, and more are another tag set
_ENCODER_BATCH_SIZE = 400  # an encoder is slow, so even a short file is worth sharing among threads


class Analysis(NamedTuple):
    """What the passes found for a batch. `batch.sentences` hold just the tokens that were parsed."""

    batch: Batch
    arcs: Arcs
    heads: np.ndarray


@dataclass
class _Tally:
    unproved: int = 0
    empty: int = 0
    cut_short: int = 0
    first_cut: list[Problem] = field(default_factory=list)
    tags: Counter[str] = field(default_factory=Counter)

    def add(self, other: _Tally) -> None:
        self.unproved += other.unproved
        self.empty += other.empty
        self.cut_short += other.cut_short
        self.first_cut = self.first_cut or other.first_cut
        self.tags += other.tags

    def report(self, known_tags: Collection[str]) -> None:
        foreign = [tag for tag, _ in self.tags.most_common() if tag not in known_tags]
        if (
            known_tags
            and (count := sum(map(self.tags.__getitem__, foreign))) > _FOREIGN_SHARE * self.tags.total()
        ):
            log.warning(
                "Tokens with a tag that the model never saw, such as %s: %d. "
                "To have the model tag them, write _ in columns 4 and 5.",
                *(foreign[0], count),
            )
        if self.empty:
            log.warning("Posts with no visible characters, and so no tree: %d", self.empty)
        if self.unproved:
            log.warning("Tokens whose head has no proof, and so confidence 0: %d", self.unproved)
        if self.cut_short:
            log.warning("%s (for %d tokens)", self.first_cut[0].error, self.cut_short)


class Parser:
    """Made by `proppr_parse.load` or `proppr_parse.train`. Threads can share one."""

    def __init__(self, model: Model) -> None:
        self.model, self.analyzer = model, model.analyzer
        lexicons = model.lexicons.copy()  # compiling adds symbols, and the model must stay as it was saved
        self.weights = {
            query: replace(each, symbols=lexicons.symbols) for query, each in model.weights.items()
        }
        self.passes = Passes(program_from_sources(model.sources), lexicons, model.settings, model.projective)
        if any(self.passes.defines(query) and query.name not in self.weights for query in (p.DRAFT, p.EDGE)):
            raise ModelError("the model is damaged: a pass has no weights")
        if self.passes.wanted.intersection(p.ENCODER) and not model.scorer:
            raise ModelError("the model is damaged: it has no arc scorer")
        self.scorer = None
        if model.scorer:
            require_extra()
            from proppr_parse.neural.scorer import Scorer

            self.scorer = Scorer.load(model.scorer)

    def with_user_words(self, words: FilePath | Iterable[str], encoding: str | None = None) -> Parser:
        """A copy that keeps these words whole. They come from a dictionary file, or a list."""
        other = copy.copy(self)
        other.analyzer = self.analyzer.with_user_words(words, encoding)
        return other

    def save(self, path: FilePath) -> None:
        self.model.save(path)

    def parse(
        self,
        posts: str | Iterable[Post],
        *,
        decoder: str = "tree",
        top_heads: int = 0,
        split: bool = False,
        roots: str | None = None,
        jobs: int | None = 1,
    ) -> list[Sentence]:
        """A tree for each post, or with `split` for each of its sentences.

        A post is raw text, a list of words, or a `Sentence`, which is copied. Given words and tags are kept.
        `roots` is "one" or "many", in place of the model's setting.
        """
        return list(
            self.stream(posts, decoder=decoder, top_heads=top_heads, split=split, roots=roots, jobs=jobs)
        )

    def stream(
        self,
        posts: str | Iterable[Post],
        *,
        decoder: str = "tree",
        top_heads: int = 0,
        split: bool = False,
        roots: str | None = None,
        jobs: int | None = 1,
    ) -> Iterator[Sentence]:
        """As `parse`, but in constant memory."""
        require_choice("decoder", decoder, DECODERS)
        require_choice("roots", "one" if roots is None else roots, ROOTS)
        require("top_heads", top_heads, top_heads >= 0, "0 or more")

        def work(sentences: list[Sentence]) -> tuple[list[Sentence], _Tally]:
            sentences = self.prepare(sentences, split)
            return sentences, self._attach(sentences, decoder == "greedy", top_heads, roots)

        total = _Tally()
        batch_size = _ENCODER_BATCH_SIZE if self.scorer else _BATCH_SIZE
        batches = _batches([posts] if isinstance(posts, str | Sentence) else posts, batch_size)
        for sentences, tally in ordered_map(work, batches, thread_count(jobs)):
            total.add(tally)
            yield from sentences
        total.report(self.analyzer.tagger.upos_of)

    def prepare(self, sentences: list[Sentence], split: bool = False) -> list[Sentence]:
        """Give the sentences what tokens, kinds and tags they lack, in place."""
        self.analyzer.tokenize(sentence for sentence in sentences if not sentence.tokens)
        self.analyzer.tag(sentences)
        if not split:
            return sentences
        return [piece for sentence in sentences for piece in split_sentences(sentence) or [sentence]]

    def analyse(
        self, sentences: Sequence[Sentence], greedy: bool = False, roots: str | None = None
    ) -> Analysis:
        """Run the passes over prepared sentences, which stay as they are."""
        passes, kinds = self.passes, self.analyzer.parsed_kinds
        words = [
            Sentence([t for t in s.tokens if t.kind in kinds], None, s.id, s.file, s.line) for s in sentences
        ]
        batch = passes.begin(words)
        if batch.facts.wants_guesses:
            batch.facts.add_guesses(chain.from_iterable(self.analyzer.guess_tags(words)))
        if self.scorer:
            add_neural_facts(batch.facts, self.scorer.arcs(words, self.model.settings.tags))
        passes.constrain(batch)
        if passes.defines(p.DRAFT):
            passes.show_draft(batch, passes.arcs(p.DRAFT, batch, self.weights[p.DRAFT.name]))
        arcs = passes.arcs(p.EDGE, batch, self.weights[p.EDGE.name])
        return Analysis(batch, arcs, passes.heads(batch, arcs, greedy=greedy, roots=roots))

    def _attach(self, sentences: list[Sentence], greedy: bool, top_heads: int, roots: str | None) -> _Tally:
        batch, arcs, heads = analysis = self.analyse(sentences, greedy, roots)
        confidences = arcs.score_of(heads)
        tokens = [token for words in batch.sentences for token in words.tokens]
        for token, head, confidence in zip(tokens, heads.tolist(), confidences.tolist(), strict=True):
            token.head, token.confidence = head, confidence
            token.deprel = "root" if head == 0 else "punct" if token.kind == "punct" else "dep"
        if p.RELATION.name in self.weights:
            for token, label in zip(tokens, self._labels(analysis, greedy), strict=True):
                token.deprel = label
        if top_heads:
            _note_top_heads(tokens, arcs, top_heads)
        for sentence, words in zip(sentences, batch.sentences, strict=True):
            sentence.model = self.model.signature
            if len(words.tokens) < len(sentence.tokens):
                _restore_asides(sentence.tokens, self.analyzer.parsed_kinds)
        empty = sum(not sentence.tokens for sentence in sentences)
        tags = Counter(map(attrgetter("upos" if self.model.settings.tags == "upos" else "tag"), tokens))
        return _Tally(int((confidences == 0).sum()), empty, len(batch.cut_short), batch.cut_short[:1], tags)

    def _labels(self, analysis: Analysis, greedy: bool) -> list[str]:
        batch, arcs, heads = analysis
        # Greedy heads may run in circles, and the facts about a tree need a tree.
        self.passes.show_tree(batch, self.passes.heads(batch, arcs) if greedy else heads, self.model.labels)
        return self.passes.labels(batch, heads, self.weights[p.RELATION.name])


def as_sentence(post: Post, number: int) -> Sentence:
    """A fresh sentence without heads. One that has no id takes `number`."""
    if isinstance(post, str):
        return Sentence(text=post, id=str(number))
    if isinstance(post, Sentence):
        tokens = [
            Token(t.form, t.tag, None, None, t.start, t.end, t.kind, t.upos, "_", (), t.columns, t.line)
            for t in post.tokens
        ]
        return replace(post, tokens=tokens, id=post.id or str(number))
    if not isinstance(post, Sequence) or not all(isinstance(word, str) and word.strip() for word in post):
        raise InputError(f"post {number} is {post!r:.60}; a post is text, a list of words, or a Sentence")
    tokens, start = [], 0
    for word in post:
        tokens.append(Token(word, start=start, end=start + len(word)))
        start += len(word) + 1
    return Sentence(tokens, " ".join(post), str(number))


def _batches(posts: Iterable[Post], batch_size: int) -> Iterator[list[Sentence]]:
    batch, size = [], 0
    for number, post in enumerate(posts, 1):
        batch.append(sentence := as_sentence(post, number))
        size += 1 + (len(sentence.tokens) or len(sentence.text or ""))
        if size >= batch_size:
            yield batch
            batch, size = [], 0
    if batch:
        yield batch


def _note_top_heads(tokens: list[Token], arcs: Arcs, count: int) -> None:
    order = np.lexsort((-arcs.scores, arcs.words))
    ranked = list(zip(arcs.heads[order].tolist(), arcs.scores[order].tolist(), strict=True))
    for token, start, end in zip(tokens, arcs.starts.tolist(), arcs.starts[1:].tolist(), strict=False):
        token.top_heads = tuple(ranked[start : min(start + count, end)])


def _restore_asides(tokens: list[Token], parsed_kinds: frozenset[str]) -> None:
    """Heads were counted over the parsed tokens only. Count them over all, and attach the others."""
    parsed = [token.kind in parsed_kinds for token in tokens]
    numbers = [0, *(number for number, is_word in enumerate(parsed, 1) if is_word)]
    for number in numbers[1:]:
        token = tokens[number - 1]
        token.head = numbers[token.head or 0]
        if token.top_heads:
            token.top_heads = tuple((numbers[head], score) for head, score in token.top_heads)
    attach_asides(tokens, parsed)
