"""Asks a rule program about a batch of sentences: for scored arcs, constraints or relation labels."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout
from proppr_parse.engine.facts import Facts, Table
from proppr_parse.engine.prover import Problem, Prover
from proppr_parse.engine.sequences import item_values
from proppr_parse.engine.weights import Weights
from proppr_parse.logic.relations import Stored
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import FIRST_ITEM, BatchSymbols
from proppr_parse.parser import predicates as p
from proppr_parse.parser import registry, tree_facts
from proppr_parse.parser.checking import built_ins_used, check_rules, queries_of
from proppr_parse.parser.registered_facts import table_of, without_trees
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.parser.scorer_facts import add_reading
from proppr_parse.parser.sentence_facts import SentenceFacts, fields_read_by
from proppr_parse.parser.settings import Settings
from proppr_parse.parser.spellings import Spellings
from proppr_parse.support.errors import InputError
from proppr_parse.text.boundaries import find_boundaries
from proppr_parse.text.kinds import KINDS
from proppr_parse.trees.arcs import ANY_TREE, GREEDY, NO_HEAD, PROJECTIVE, Arcs, choose_heads
from proppr_parse.trees.sentence import Sentence


class Batch:
    """Sentences whose tokens are all to be parsed, with their facts and what the passes have found."""

    def __init__(self, sentences: Sequence[Sentence], facts: SentenceFacts) -> None:
        self.sentences, self.facts = sentences, facts
        self.forbidden = self.forced = Arcs.none(len(facts.members))
        self.cut_short: list[Problem] = []
        self.labels: tuple[str, ...] = ()

    def sentence_of(self, word: int) -> Sentence:
        return self.sentences[int(np.searchsorted(np.cumsum(self.facts.lengths), word, "right"))]


class _Scored(NamedTuple):
    """All answers to one query for each word."""

    starts: np.ndarray
    values: np.ndarray
    scores: np.ndarray


class Passes:
    def __init__(self, program: Program, lexicons: Facts, settings: Settings, projective: bool) -> None:
        self.program, self.settings, self.projective = program, settings, projective
        self.prover = Prover(
            program, lexicons, settings.walk, checked=check_rules(program, lexicons.relations), strict=True
        )
        asked = queries_of(program)
        self.wanted = built_ins_used(program, *(Signature(name, len(pattern)) for name, pattern in asked))
        self._registered = [each for name, each in registry.REGISTERED.items() if name in self.wanted]
        self.order = [query for query in p.PASSES if self.defines(query)]
        self._spellings = Spellings(fields_read_by(self.wanted))
        self._plain = Weights(symbols=lexicons.symbols)
        # Once a later pass is compiled, the prover wants its tables during the earlier passes too.
        self._empty_tables = {
            signature: Table(np.zeros((0, signature.arity), np.int32))
            for signature, relation in (p.TREE | p.RELATION_NAMES).items()
            if isinstance(relation, Stored)
        }

    def defines(self, query: Signature) -> bool:
        return query in self.program.definitions

    def check_lengths(self, sentences: Sequence[Sentence]) -> None:
        for sentence in sentences:
            if len(sentence.tokens) > p.MOST_WORDS:
                cause = f"has {len(sentence.tokens):,} words, and the limit is {p.MOST_WORDS:,}; split it"
                raise _fault_of(sentence, cause)

    def begin(
        self, sentences: Sequence[Sentence], *, learning: bool = False, kinds: Collection[str] = KINDS
    ) -> Batch:
        """A batch of the tokens of these `kinds`. New words are remembered only when `learning`."""
        whole, sentences = sentences, parsed_words(sentences, kinds)
        self.check_lengths(sentences)
        symbols = self.prover.symbols if learning else BatchSymbols(self.prover.symbols)
        tag_field = "upos" if self.settings.tags == "upos" else "tag"
        facts = SentenceFacts([s.tokens for s in sentences], self.wanted, symbols, tag_field, self._spellings)
        if facts.wants_boundaries:
            pairs = (pair for s in whole for pair in zip(s.tokens, find_boundaries(s), strict=True))
            facts.add_boundaries([boundary for token, boundary in pairs if token.kind in kinds])
        facts.tables |= self._empty_tables
        if self._registered:
            shown = without_trees(whole)
            facts.tables |= {
                each.signature: table_of(each, shown, symbols, kinds) for each in self._registered
            }
        return Batch(sentences, facts)

    def add_evidence(
        self, batch: Batch, guesses: Iterable[str], reading: ScorerReading | None, labels: Sequence[str]
    ) -> None:
        """All that comes before the first pass. `guesses` are read only if the rules want them."""
        if batch.facts.wants_guesses:
            batch.facts.add_guesses(guesses)
        if reading:
            add_reading(batch.facts, reading, labels)
        self.constrain(batch)

    def last_arcs(self, batch: Batch, weights: Mapping[str, Weights]) -> Arcs:
        """Run the passes that choose heads, each on the tree of the one before."""
        first, *later = (query for query in self.order if query != p.RELATION)
        arcs = self.arcs(first, batch, weights[first.name])
        for query in later:
            self.show_draft(batch, arcs)
            arcs = self.arcs(query, batch, weights[query.name])
        return arcs

    def constrain(self, batch: Batch) -> None:
        if self.defines(p.FORBID):
            batch.forbidden = self.arcs(p.FORBID, batch, self._plain)
        if self.defines(p.FORCE):
            batch.forced = self.arcs(p.FORCE, batch, self._plain)

    def arcs(self, query: Signature, batch: Batch, weights: Weights, jobs: int | None = 1) -> Arcs:
        """Each word's proved heads, other than itself, with scores that sum to 1."""
        facts = batch.facts
        queries = self.head_queries(query, batch)
        if query in (p.FORBID, p.FORCE):
            queries.mode[:] = layout.EXACT  # push may pass over an unlikely proof
        starts, values, scores = self._answer(queries, batch, weights, jobs)
        counts = starts[1:] - starts[:-1]
        words = np.arange(len(counts)).repeat(counts)
        heads = values - item_values(facts.roots).repeat(counts)
        (strays,) = ((heads < 0) | (heads > facts.lengths.repeat(facts.lengths).repeat(counts))).nonzero()
        if len(strays):
            answer = facts.symbols.text(int(values[strays[0]]))
            place = self.program.definitions[query][0].head.place
            raise place.fault(f"{query} must give a token as its second argument, but a proof gives {answer}")
        arcs = Arcs(starts, heads, scores)
        if not (others := heads != facts.places.repeat(counts)).all():
            arcs, words = arcs.select(others), words[others]
        return Arcs(arcs.starts, arcs.heads, arcs.scores / np.bincount(words, arcs.scores)[words])

    def heads(
        self, batch: Batch, arcs: Arcs, *, greedy: bool = False, roots: str | None = None
    ) -> np.ndarray:
        method = GREEDY if greedy else PROJECTIVE if self.projective else ANY_TREE
        many_roots = (roots or self.settings.roots) == "many"
        heads = choose_heads(batch.facts.lengths, arcs, method, batch.forbidden, batch.forced, many_roots)
        if heads.min(initial=0) == NO_HEAD:
            raise _fault_of(batch.sentence_of(int(heads.argmin())), "has no tree that obeys forbid and force")
        return heads

    def show_draft(self, batch: Batch, draft: Arcs, learning: bool = False) -> None:
        """Let `edge` see the first pass."""
        heads = self.heads(batch, draft)
        listed = (draft.scores >= self.settings.least_listed(learning)) | (draft.heads == heads[draft.words])
        tree_facts.add_tree(batch.facts, heads, draft.select(listed))

    def show_tree(self, batch: Batch, heads: np.ndarray, labels: Iterable[str]) -> None:
        """Let `relation` see a finished tree, and the labels that it may choose from."""
        facts, count = batch.facts, len(heads)
        tree_facts.add_tree(facts, heads, Arcs(np.arange(count + 1), heads.astype(np.int32), np.ones(count)))
        batch.labels = tuple(labels)
        facts.add_table(Signature("relationname", 1), facts.encode(batch.labels))

    def labels(self, batch: Batch, heads: np.ndarray, weights: Weights, jobs: int | None = 1) -> list[str]:
        """The best label of each word's arc, or `dep` if none has a proof."""
        words, values, scores = self.label_scores(batch, heads, weights, jobs)
        order = np.lexsort((-scores, words))
        best = order[np.diff(words[order], prepend=-1) > 0]
        labels = ["dep" if head else "root" for head in heads.tolist()]
        for word, value in zip(words[best].tolist(), values[best].tolist(), strict=True):
            labels[word] = batch.facts.symbols.text(value)
        return labels

    def label_scores(
        self, batch: Batch, heads: np.ndarray, weights: Weights, jobs: int | None = 1
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Words, the labels proved for them, and their scores.

        Where the treebank has the label `root`, it is left out, and so are the roots.
        """
        starts, values, scores = self._answer(self.label_queries(batch, heads), batch, weights, jobs)
        words = np.repeat(np.arange(len(heads)), np.diff(starts))
        if "root" in batch.labels:
            allowed = (heads[words] > 0) & (values != batch.facts.symbols["root"])
            words, values, scores = words[allowed], values[allowed], scores[allowed]
        if (values >= FIRST_ITEM).any():
            place = self.program.definitions[p.RELATION][0].head.place
            raise place.fault(
                f"{p.RELATION} must give a label as its third argument, but a proof gives a token"
            )
        return words, values, scores

    def head_queries(self, query: Signature, batch: Batch, right: np.ndarray | None = None) -> layout.Queries:
        facts = batch.facts
        answers = None if right is None else facts.head_items(slice(None), right)
        return self._queries(query, [item_values(facts.members)], answers)

    def label_queries(
        self, batch: Batch, heads: np.ndarray, right: Iterable[str] | None = None
    ) -> layout.Queries:
        facts = batch.facts
        given = [item_values(facts.members), facts.head_items(slice(None), heads)]
        return self._queries(p.RELATION, given, None if right is None else facts.encode(right))

    def _queries(self, query: Signature, given: list[np.ndarray], right: np.ndarray | None) -> layout.Queries:
        args = np.array([*given, given[0]]).T  # the last is the variable's place
        pattern = (*[None] * len(given), 0)
        labels = None if right is None else np.column_stack([*given, right])
        # No walk can be sure to find all that a recursive constraint implies.
        distinct = right is None and query in (p.FORBID, p.FORCE) and self.program.walks_in_circles(query)
        return self.prover.queries(query.name, pattern, args, labels, distinct=distinct)

    def _answer(self, queries: layout.Queries, batch: Batch, weights: Weights, jobs: int | None) -> _Scored:
        parts = list(self.prover.answer(queries, weights, batch.facts, jobs))
        note_problems(batch, [problem for part in parts for problem in part.problems])
        if len(parts) == 1:
            return _Scored(parts[0].starts.copy(), parts[0].args[:, -1], parts[0].scores)
        counts = np.concatenate([[0], *(np.diff(part.starts) for part in parts)])
        values = np.concatenate([np.zeros(0, np.int32), *(part.args[:, -1] for part in parts)])
        return _Scored(np.cumsum(counts), values, np.concatenate([[], *(part.scores for part in parts)]))


def parsed_words(sentences: Iterable[Sentence], kinds: Collection[str]) -> list[Sentence]:
    """The sentences without the tokens that are set aside. The others are shared, heads and all."""
    return [Sentence([t for t in s.tokens if t.kind in kinds], None, s.id, s.file, s.line) for s in sentences]


def note_problems(batch: Batch, problems: list[Problem]) -> None:
    """A query that fails is a fault in the rules. One that was cut short still has answers."""
    for problem in problems:
        if problem.failed:
            raise problem.error
    batch.cut_short += problems


def _fault_of(sentence: Sentence, cause: str) -> InputError:
    name = sentence.id or " ".join(token.form for token in sentence.tokens[:6])
    return InputError(f"sentence {name!r} {cause}", sentence.file, sentence.line)
