"""The parser as its users hold it: posts, words or tagged sentences in, trees out."""

from __future__ import annotations

import copy
from collections import Counter
from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import replace
from functools import partial
from itertools import chain, count, zip_longest
from operator import attrgetter
from os import PathLike
from pkgutil import resolve_name
from typing import Any, NamedTuple

import numpy as np

import proppr_parse
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.corpus.records import LONGEST_POST, post_too_long
from proppr_parse.logic.loader import program_from_sources
from proppr_parse.parser import notices, registry
from proppr_parse.parser import predicates as p
from proppr_parse.parser.batches import BATCH_SIZE, check_options
from proppr_parse.parser.batches import DECODERS as DECODERS
from proppr_parse.parser.constraint_files import ConstraintRules, load_constraints
from proppr_parse.parser.constraints import Constraints
from proppr_parse.parser.hard_rules import WRITTEN_LABELS, single_labels
from proppr_parse.parser.labelling import WrittenLabels, choose_labels, learned_choices
from proppr_parse.parser.model import Model, model_from_bytes
from proppr_parse.parser.passes import Batch, Passes, parsed_words
from proppr_parse.parser.reposts import JOINING_LABEL, chain_parts, join_parts
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.support.errors import InputError, ModelError
from proppr_parse.support.files import FilePath
from proppr_parse.support.tally import Tally
from proppr_parse.support.threads import ordered_map, thread_count
from proppr_parse.text.languages import CHINESE
from proppr_parse.text.punctuation import attach_asides
from proppr_parse.text.splitting import split_sentences
from proppr_parse.text.tagsets import UPOS
from proppr_parse.text.tokenizer import Cutter
from proppr_parse.trees.arcs import Arcs
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.scoring import Scores, score
from proppr_parse.trees.sentence import Sentence, Token
from proppr_parse.trees.surface import text_and_spans

Post = str | Sequence[str] | Sentence


class Analysis(NamedTuple):
    """What the passes found for a batch. `batch.sentences` hold just the tokens that were parsed."""

    batch: Batch
    arcs: Arcs
    heads: np.ndarray


class Parser:
    """Made by `proppr_parse.load` or `proppr_parse.train`. Threads can share one, and it can be pickled."""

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
        is_written = model.training.get(WRITTEN_LABELS) and self.passes.defines(p.RELATION)
        self._written_labels = WrittenLabels(self.passes, lexicons) if is_written else None
        self._single_labels = single_labels(self.passes.program)
        self._constraints: Constraints | None = None
        self.scorer = model.scorer.load() if model.scorer else None
        self._scorer_tags = model.scorer is not None and model.scorer.tagset == model.settings.tags
        if isinstance(self.scorer, Cutter):
            self.analyzer = replace(self.analyzer, cutter=self.scorer)

    def __copy__(self) -> Parser:
        """Shares the compiled rules, which a copy by way of `__getstate__` would make again."""
        other = object.__new__(type(self))
        vars(other).update(vars(self))
        return other

    def __getstate__(self) -> dict[str, Any]:
        """The model's file, and what that lacks: user words, constraints and predicates written in Python."""
        constraints = self._constraints
        return {
            "model": self.model.content,
            "user_words": {"user_words": self.analyzer.user_words, "user_tags": self.analyzer.user_tags},
            "constraints": constraints and constraints.rules,
            "predicates": registry.packed(
                {*self.passes.wanted, *(constraints.wanted if constraints else ())}
            ),
        }

    def __setstate__(self, state: dict[str, Any]) -> None:
        registry.unpack(state["predicates"])
        Parser.__init__(self, model_from_bytes(state["model"], "a pickled parser"))
        self.analyzer = replace(self.analyzer, **state["user_words"])
        if state["constraints"]:
            self._constraints = Constraints(state["constraints"], self.model.settings)

    def with_user_words(self, words: FilePath | Iterable[str], encoding: str | None = None) -> Parser:
        """A copy that keeps these words whole. They come from a dictionary file, or a list."""
        other = copy.copy(self)
        other.analyzer = self.analyzer.with_user_words(words, encoding)
        return other

    def with_constraints(self, rules: FilePath | ConstraintRules) -> Parser:
        """A copy that obeys a file of `forbid`, `force`, `relation` and `atmostone`. It is not saved."""
        other = copy.copy(self)
        checked = rules if isinstance(rules, ConstraintRules) else load_constraints(rules)
        other._constraints = Constraints(checked, self.model.settings)
        return other

    def save(self, path: FilePath) -> None:
        self.model.save(path)

    def parse(
        self,
        posts: str | Iterable[Post],
        *,
        ids: Iterable[object] | None = None,
        decoder: str = "tree",
        top_heads: int = 0,
        split: bool = False,
        roots: str | None = None,
        jobs: int | None = 1,
    ) -> list[Sentence]:
        """A tree for each post, or with `split` for each of its sentences.

        A post is raw text, a list of words, or a `Sentence`, which is copied. Given words and tags are kept.
        Raw text with too many words for one tree is split even without `split`.
        `ids` has one for each post. `roots` is "one" or "many", in place of the model's setting.
        """
        return list(
            self.stream(
                posts, ids=ids, decoder=decoder, top_heads=top_heads, split=split, roots=roots, jobs=jobs
            )
        )

    def stream(
        self,
        posts: str | Iterable[Post],
        *,
        ids: Iterable[object] | None = None,
        decoder: str = "tree",
        top_heads: int = 0,
        split: bool = False,
        roots: str | None = None,
        jobs: int | None = 1,
    ) -> Iterator[Sentence]:
        """As `parse`, but in constant memory."""
        check_options(decoder, top_heads, roots)
        work = partial(self.parse_batch, decoder=decoder, top_heads=top_heads, split=split, roots=roots)
        sentences = map(as_sentence, [posts] if isinstance(posts, str | Sentence) else posts, count(1))
        named = sentences if ids is None else _with_ids(sentences, ids)
        batches = in_batches(named, self.scorer.batch_size if self.scorer else BATCH_SIZE)
        total = Tally()
        for parsed, tally in ordered_map(work, batches, thread_count(jobs)):
            total.add(tally)
            yield from chain.from_iterable(parsed)
        notices.report(total)

    def explain(
        self,
        post: Post,
        token: int,
        head: int | None = None,
        *,
        label: str | bool = False,
        draft: bool = False,
        decoder: str = "tree",
    ) -> proppr_parse.Explanation:
        """Why `token` got its head, and not `head`. Tokens count from 1, and 0 is the root.

        `label=True` asks about the arc's label, and a label's name why not that one.
        """
        explain = resolve_name("proppr_parse.explain.explainer:explain")  # which is built on this module
        return explain(self, post, token, head, label=label, draft=draft, decoder=decoder)

    def evaluate(
        self,
        gold: FilePath | Iterable[Sentence],
        *,
        raw: bool = False,
        decoder: str = "tree",
        encoding: str | None = None,
        jobs: int | None = 1,
    ) -> Scores:
        """The scores of `proppr-parse eval`, given the gold words and tags, or with `raw` only the text."""
        trees = read_treebank(gold, encoding) if isinstance(gold, str | PathLike) else list(gold)
        posts: Iterable[Post] = map(self._raw_text, trees) if raw else trees
        return score(trees, self.parse(posts, decoder=decoder, jobs=jobs))

    def _raw_text(self, tree: Sentence) -> str:
        """A file that records no spacing reads with a space after each word, which would give them away."""
        text, forms = text_and_spans(tree)[0], [token.form for token in tree.tokens]
        return (
            "".join(forms) if self.analyzer.tagger.language is CHINESE and text == " ".join(forms) else text
        )

    def parse_batch(
        self, posts: Sequence[Sentence], *, decoder: str, top_heads: int, split: bool, roots: str | None
    ) -> tuple[list[list[Sentence]], Tally]:
        """The trees of each post, and a tally for `notices.report`.

        Given tokens are changed in place. After an error the same posts can be parsed again.
        """
        for post in posts:
            if not post.tokens and len(post.text or "") > LONGEST_POST:
                raise InputError(post_too_long(len(post.text or "")), post.file, post.line)
        prepared = [post if post.tokens else replace(post) for post in posts]
        untagged = {id(post) for post in prepared if all(token.tag == "_" for token in post.tokens)}
        self._tokenize(prepared)
        tally, parsed = Tally(), []
        for post, sentence in zip(posts, prepared, strict=True):
            is_long = not split and not post.tokens and self._exceeds_a_tree(sentence)
            parsed.append((split_sentences(sentence) if split or is_long else []) or [sentence])
            if is_long:
                tally.note(notices.SPLIT, example=f"{post.file}:{post.line}" if post.file else post.id)
        # A long post is many batches' worth, and any other batch stays whole.
        for batch in in_batches(chain.from_iterable(parsed), 2 * BATCH_SIZE):
            tally.add(self._attach(batch, decoder == "greedy", top_heads, roots, untagged))
        return parsed, tally

    def prepare(self, sentences: list[Sentence], split: bool = False) -> list[Sentence]:
        """Give the sentences what tokens, kinds and tags they lack, in place."""
        self._tokenize(sentences)
        if self._scorer_tags:
            self._read(self._words([part for each in sentences for part in chain_parts(each)]))
        if not split:
            return sentences
        return [piece for sentence in sentences for piece in split_sentences(sentence) or [sentence]]

    def analyse(
        self,
        sentences: Sequence[Sentence],
        greedy: bool = False,
        roots: str | None = None,
        untagged: Collection[int] = (),
    ) -> Analysis:
        """Run the passes over prepared sentences, or the `chain_parts` of them, which stay as they are.

        `untagged` has the `id` of each sentence that came without tags, and so holds the tagger's guesses.
        """
        passes, words = self.passes, self._words(sentences)
        passes.check_lengths(words)
        reading = self._read(words)
        batch = passes.begin(sentences, kinds=self.analyzer.parsed_kinds)
        guesses = self._guesses(sentences, words, untagged) if batch.facts.wants_guesses else ()
        passes.add_evidence(batch, guesses, reading, self.model.scorer.labels if self.model.scorer else ())
        if self._constraints:
            self._constraints.impose(batch, sentences, self.analyzer.parsed_kinds)
        arcs = passes.last_arcs(batch, self.weights)
        return Analysis(batch, arcs, passes.heads(batch, arcs, greedy=greedy, roots=roots))

    def _tokenize(self, sentences: list[Sentence]) -> None:
        """Where the scorer tags the words, their tags wait for `_read`, so that it runs only once."""
        self.analyzer.tokenize(sentence for sentence in sentences if not sentence.tokens)
        self.analyzer.tag(sentences, guess=not self._scorer_tags)

    def _guesses(
        self, sentences: Sequence[Sentence], words: list[Sentence], untagged: Collection[int]
    ) -> Iterator[str]:
        known = [id(sentence) in untagged and not self._scorer_tags for sentence in sentences]
        guessed = iter(
            self.analyzer.guess_tags(own for own, is_known in zip(words, known, strict=True) if not is_known)
        )
        for own, is_known in zip(words, known, strict=True):
            yield from (token.tag for token in own.tokens) if is_known else next(guessed)

    def _words(self, sentences: Sequence[Sentence]) -> list[Sentence]:
        return parsed_words(sentences, self.analyzer.parsed_kinds)

    def _read(self, words: list[Sentence]) -> ScorerReading | None:
        if not self.scorer:
            return None
        reading = self.scorer.read(words, self.model.settings.tags)
        if self._scorer_tags:
            tokens = (token for sentence in words for token in sentence.tokens)
            for token, tag in zip(tokens, reading.tags, strict=True):
                if token.tag == "_":
                    token.tag = tag
                    token.upos = token.upos if token.upos in UPOS else self.analyzer.tagger.upos(tag)
        return reading

    def _exceeds_a_tree(self, sentence: Sentence) -> bool:
        tokens, kinds = sentence.tokens, self.analyzer.parsed_kinds
        return len(tokens) > p.MOST_WORDS and sum(token.kind in kinds for token in tokens) > p.MOST_WORDS

    def _attach(
        self, sentences: list[Sentence], greedy: bool, top_heads: int, roots: str | None, untagged: set[int]
    ) -> Tally:
        chains = [chain_parts(sentence) for sentence in sentences]
        parts = list(chain.from_iterable(chains))
        batch, arcs, heads = analysis = self.analyse(parts, greedy, roots, untagged)
        confidences = arcs.score_of(heads)
        tokens = [token for words in batch.sentences for token in words.tokens]
        for token, head, confidence in zip(tokens, heads.tolist(), confidences.tolist(), strict=True):
            token.head, token.confidence = head, confidence
            token.deprel = "root" if head == 0 else "punct" if token.kind == "punct" else "dep"
        for word, label in self._labels(parts, analysis, greedy).items():
            tokens[word].deprel = label
        if top_heads:
            _note_top_heads(tokens, arcs, top_heads)
        for part, words in zip(parts, batch.sentences, strict=True):
            if len(words.tokens) < len(part.tokens):
                _restore_asides(part.tokens, self.analyzer.parsed_kinds)
        for sentence, own_parts in zip(sentences, chains, strict=True):
            sentence.model = self.model.signature
            if self._constraints:
                sentence.model += f", constraints {self._constraints.digest[:16]}"
            join_parts(own_parts, JOINING_LABEL if JOINING_LABEL in self.model.labels else "dep")
        return self._tally(sentences, tokens, batch)

    def _tally(self, sentences: list[Sentence], words: list[Token], batch: Batch) -> Tally:
        tally, known_tags = Tally(), self.analyzer.tagger.upos_of
        tally.note(notices.EMPTY, sum(not sentence.tokens for sentence in sentences))
        tally.note(notices.TREES, len(sentences) - tally.counts[notices.EMPTY])
        tally.note(notices.WORDS, len(words))
        tally.note(notices.UNPROVED, [word.confidence for word in words].count(0))
        if batch.cut_short:
            tally.note(notices.CUT_SHORT, len(batch.cut_short), str(batch.cut_short[0].error))
        tags = Counter(map(attrgetter("upos" if self.model.settings.tags == "upos" else "tag"), words))
        for tag, uses in tags.most_common():
            if known_tags and tag not in known_tags:
                tally.note(notices.FOREIGN, uses, tag)
        return tally

    def _labels(self, sentences: list[Sentence], analysis: Analysis, greedy: bool) -> dict[int, str]:
        """By the number of the word in the batch. The constraints' labels come before the model's."""
        (batch, arcs, heads), learned = analysis, self.weights.get(p.RELATION.name)
        given = self._constraints if self._constraints and self._constraints.touch_labels else None
        if learned is None and not (given or self._written_labels):
            return {}
        # Greedy heads may run in circles, and the facts about a tree need a tree.
        tree = self.passes.heads(batch, arcs) if greedy else heads
        self.passes.show_tree(batch, tree, self.model.labels)
        if learned is not None and not (given or self._single_labels):
            return dict(enumerate(self.passes.labels(batch, heads, learned)))
        choices = (
            list(given.label_choices(sentences, self.analyzer.parsed_kinds, tree, heads)) if given else []
        )
        if self._written_labels:
            choices += self._written_labels.choices(batch, heads, precedence=1)
        if learned is not None:
            choices += learned_choices(self.passes, batch, heads, learned, precedence=1)
        return choose_labels(
            batch, heads, choices, self._single_labels.union(given.single_labels if given else ())
        )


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


def _with_ids(sentences: Iterable[Sentence], ids: Iterable[object]) -> Iterator[Sentence]:
    missing: Any = object()
    pairs = zip_longest(sentences, [ids] if isinstance(ids, str) else ids, fillvalue=missing)
    for paired, (sentence, name) in enumerate(pairs):
        if sentence is missing or name is missing:
            scarce = "ids" if name is missing else "posts"
            raise InputError(f"each post needs one id, but the {scarce} end after {paired:,}")
        sentence.id = str(name)
        yield sentence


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
