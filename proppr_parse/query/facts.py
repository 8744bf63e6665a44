"""A batch of finished trees as the facts behind `FINISHED_TREE`."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass
from functools import cache, cached_property

import numpy as np

from proppr_parse.engine.facts import Table, TableIndex, encode_weights
from proppr_parse.engine.sequences import Sequences, item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, MISSING, ZERO, Symbols
from proppr_parse.parser.predicates import MOST_WORDS, Field
from proppr_parse.parser.registered_facts import table_of
from proppr_parse.parser.registry import REGISTERED, PythonPredicate
from proppr_parse.parser.sentence_facts import SentenceFacts
from proppr_parse.query import predicates as p
from proppr_parse.query.predicates import TreeField
from proppr_parse.query.trees import SentenceTrees, Trees
from proppr_parse.support.errors import InputError
from proppr_parse.trees.sentence import Sentence, Token
from proppr_parse.trees.surface import text_and_spans

_DEEPEST_TREE = MOST_WORDS + 1  # as a parser may give: a chain of words, and a mark under the last
_TEXT_COLUMNS: dict[int, str] = {
    Field.POS: "tag",
    Field.KIND: "kind",
    TreeField.FORM: "form",
    TreeField.LEMMA: "lemma",
    TreeField.UPOS: "upos",
    TreeField.LABEL: "deprel",
}


@dataclass
class ArcTable(Table):
    """The rows of `dep`. A goal that gives the label looks in `by_label`, which has the base labels too."""

    by_label: Table | None = None

    def index(self, bound: tuple[bool, ...]) -> TableIndex:
        return self.by_label.index(bound) if bound[2] and self.by_label else super().index(bound)


class FinishedTrees(Sequences):
    """Every token is a member, punctuation included. The root heads an arc, but has no word, tag or place.

    Only what the `wanted` predicates read is worked out. A subclass may ask for more `columns`.
    """

    def __init__(
        self,
        trees: Trees | Sequence[Sentence],
        wanted: Collection[Signature],
        symbols: Symbols,
        columns: int = max(TreeField) + 1,
    ) -> None:
        self.trees = SentenceTrees(trees) if isinstance(trees, Sequence) else trees
        self.lengths, self.wanted, self.symbols = self.trees.lengths, wanted, symbols
        super().__init__(self.lengths, columns)
        self.tables: dict[Signature, Table] = {}
        self.fields = {getattr(p.FINISHED_TREE.get(signature), "column", None) for signature in wanted}
        self.roots = self.anchor_of(self.members)
        self.places = self.members - self.roots
        self.texts = cache(self.trees.texts)
        self._add_spelling()
        self._add_columns()
        self._add_tables()
        for signature in REGISTERED.keys() - p.OF_SEARCH.keys():
            if signature in wanted:
                self._add_registered(REGISTERED[signature])

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return np.fromiter(map(self.symbols.__getitem__, texts), np.int32)

    def fill(self, field: int, values: np.ndarray) -> None:
        self.column(field)[self.members] = values

    def add_table(
        self, signature: Signature, *columns: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.tables[signature] = Table(np.column_stack(columns).astype(np.int32), weights)

    def phrases(self, tokens: np.ndarray) -> list[str]:
        """The text of the phrase that each token heads. Tokens are given by their numbers in the batch."""
        starts, ends = self._phrase_ends
        sentences = self.members[tokens] - tokens - 1
        phrases, shown = [], -1
        for number, start, end in np.column_stack([sentences, starts[tokens], ends[tokens]]).tolist():
            if number != shown:
                (text, spans), shown = text_and_spans(self.trees.sentence(number)), number
            phrases.append(text[spans[start - 1][0] : spans[end - 1][1]])
        return phrases

    def _add_spelling(self) -> None:
        """The parser's facts describe each distinct form once, as a sentence of them all."""
        if self.fields.isdisjoint((*p.SPELLING, Field.FIRST_USE)) and p.HASCHAR not in self.wanted:
            return
        forms, numbers = self.texts("form")
        wanted = {Signature("hasword", 2), *self.wanted}
        spelt = SentenceFacts([list(map(Token, forms))], wanted, self.symbols, "tag")
        for field in p.SPELLING:
            self.fill(field, spelt.column(field)[1:][numbers])
        if Field.FIRST_USE in self.fields:
            keys = self.roots.astype(np.int64) << 32 | self.column(Field.WORD)[self.members]
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            self.fill(Field.FIRST_USE, item_values(self.members[first[inverse]]))
        if p.HASCHAR in self.wanted:
            owners, characters = spelt.tables[p.HASCHAR].rows.T
            self._add_by_text(p.HASCHAR, numbers, owners - FIRST_ITEM - 1, characters)

    def _add_by_text(
        self, signature: Signature, numbers: np.ndarray, owners: np.ndarray, *rest: np.ndarray
    ) -> None:
        """Give each token the rows of its text. `owners` has the number of each row's text, in order."""
        starts = np.searchsorted(owners, numbers)
        sizes = np.searchsorted(owners, numbers, "right") - starts
        rows = np.arange(sizes.sum()) + np.repeat(starts - np.cumsum(sizes) + sizes, sizes)
        self.add_table(signature, np.repeat(item_values(self.members), sizes), *(each[rows] for each in rest))

    def _add_columns(self) -> None:
        for field, column in _TEXT_COLUMNS.items():
            if field in self.fields:
                texts, numbers = self.texts(column)
                self.fill(field, self.encode(texts)[numbers])
        if TreeField.BASE_LABEL in self.fields:
            labels, numbers = self.texts("deprel")
            self.fill(TreeField.BASE_LABEL, self.encode(map(p.base_label, labels))[numbers])
        self.fill(Field.POSITION, ZERO + self.places)
        if self.fields & {Field.FROM_END, Field.ROOT}:
            self.fill(Field.FROM_END, ZERO + np.repeat(self.lengths, self.lengths) + 1 - self.places)
            self.fill(Field.ROOT, item_values(self.roots))
        self.fill(TreeField.HEAD, item_values(self.roots + self.trees.heads))
        if TreeField.CONFIDENCE in self.fields:
            scores = self.trees.confidences()
            self.fill(TreeField.CONFIDENCE, np.where(np.isnan(scores), MISSING, encode_weights(scores)))
        if TreeField.DEPTH in self.fields:
            depths = np.zeros(len(self.members), np.int64)
            for below, _ in self._ancestors():
                depths[below] += 1
            self.fill(TreeField.DEPTH, ZERO + depths)
        if self.fields & {Field.PHRASE_START, Field.PHRASE_END}:
            for field, places in zip((Field.PHRASE_START, Field.PHRASE_END), self._phrase_ends, strict=True):
                self.fill(field, item_values(self.roots + places))
        if TreeField.PHRASE in self.fields:
            self.fill(TreeField.PHRASE, self.encode(self.phrases(np.arange(len(self.members)))))

    def _add_tables(self) -> None:
        tokens = item_values(self.members)
        if p.TOKEN in self.wanted:
            self.add_table(p.TOKEN, tokens)
        if p.DEP in self.wanted:
            labels, numbers = self.texts("deprel")
            heads = self.column(TreeField.HEAD)[self.members]
            rows = np.column_stack([tokens, heads, self.encode(labels)[numbers]])
            bases = np.column_stack([tokens, heads, self.encode(map(p.base_label, labels))[numbers]])
            by_label = Table(np.vstack([rows, bases[bases[:, 2] != rows[:, 2]]]))
            self.tables[p.DEP] = ArcTable(rows, by_label=by_label)
        if p.ANCESTOR in self.wanted:
            self.add_table(p.ANCESTOR, *tokens[np.hstack([np.zeros((2, 0), int), *self._ancestors()])])
        if p.FEAT in self.wanted:
            cells, numbers = self.texts("feats")
            found = [(n, *self.encode(pair)) for n, cell in enumerate(cells) for pair in _features(cell)]
            self._add_by_text(p.FEAT, numbers, *np.array(found, np.int32).reshape(-1, 3).T)

    def _add_registered(self, predicate: PythonPredicate) -> None:
        if predicate.of == "word":
            forms, numbers = self.texts("form")
            found = [(n, *self.encode(row)) for n, form in enumerate(forms) for row in predicate.values(form)]
            columns = np.array(found, np.int32).reshape(-1, predicate.signature.arity).T
            self._add_by_text(predicate.signature, numbers, *columns)
        else:
            sizes = enumerate(self.lengths.tolist())
            sentences = (self.trees.sentence(number) if size else Sentence() for number, size in sizes)
            self.tables[predicate.signature] = table_of(predicate, sentences, self.symbols)

    def _ancestors(self) -> Iterator[tuple[np.ndarray, np.ndarray]]:
        """Tokens with their heads, then with their heads' heads, and so on, by their numbers in the batch."""
        below = above = np.arange(len(self.members))
        heads = self.trees.heads
        for _ in range(_DEEPEST_TREE + 1):
            attached = heads[above] > 0
            if not attached.any():
                return
            below, above = below[attached], above[attached]
            above = above + heads[above] - self.places[above]
            yield below, above
        sentence = self.trees.sentence(int(self.members[below[0]] - below[0] - 1))
        cause = (
            f"the heads of sentence {sentence.id!r} form a cycle, or a chain of over {_DEEPEST_TREE:,} arcs"
        )
        raise InputError(cause, sentence.file, sentence.line)

    @cached_property
    def _phrase_ends(self) -> tuple[np.ndarray, np.ndarray]:
        """The places of the first and the last token under each token, apart from its own punctuation."""
        labels, numbers = self.texts("deprel")
        is_mark = np.array([p.base_label(label) == "punct" for label in labels], bool)[numbers]
        starts, ends = self.places.copy(), self.places.copy()
        for steps, (below, above) in enumerate(self._ancestors()):
            counted = slice(None) if steps else ~is_mark[below]
            np.minimum.at(starts, above[counted], self.places[below[counted]])
            np.maximum.at(ends, above[counted], self.places[below[counted]])
        return starts, ends


def _features(cell: str) -> dict[tuple[str, str], None]:
    named = (item.partition("=") for item in cell.split("|") if "=" in item)
    return dict.fromkeys((name, value) for name, _, values in named for value in values.split(","))
