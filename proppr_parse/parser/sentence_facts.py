"""A batch of sentences as the facts behind the built-in predicates."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Sequence
from operator import attrgetter

import numpy as np

from proppr_parse.engine.facts import Table
from proppr_parse.engine.sequences import Sequences, item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import FIRST_ITEM, ZERO, Symbols
from proppr_parse.parser.predicates import BUILT_IN, ROOT, Field
from proppr_parse.parser.spellings import Spellings, encode
from proppr_parse.parser.spellings import word_of as word_of
from proppr_parse.text.boundaries import MARKS, Boundary
from proppr_parse.trees.sentence import Token

Words = Sequence[Sequence[Token]]

_HASCHAR = Signature("haschar", 2)
_OF_BOUNDARIES = (Field.MARK_BEFORE, Field.MARK_AFTER, Field.SPACE_BEFORE, Field.CLAUSE, Field.SENTENCE)


class SentenceFacts(Sequences):
    """Only what the `wanted` predicates read is worked out. `members` are the words, in order."""

    def __init__(
        self,
        sentences: Words,
        wanted: Collection[Signature],
        symbols: Symbols,
        tag_field: str,
        spellings: Spellings | None = None,
    ) -> None:
        self.lengths = np.array([len(words) for words in sentences], np.int64)
        super().__init__(self.lengths, len(Field))
        self.tables: dict[Signature, Table] = {}
        self.symbols = symbols
        self.wanted = wanted
        self.fields = fields_read_by(wanted)
        self.roots = self.anchor_of(self.members)
        self.places = self.members - self.roots
        tokens = [token for words in sentences for token in words]
        self._describe_forms([token.form for token in tokens], spellings or Spellings(self.fields))
        self.fill(Field.POS, self.encode(map(attrgetter(tag_field), tokens)))
        if Field.KIND in self.fields:
            self.fill(Field.KIND, self.encode([token.kind for token in tokens]))
        self.fill(Field.POSITION, ZERO + self.places)
        self.fill(Field.FROM_END, (self.lengths + (ZERO + 1)).repeat(self.lengths) - self.places)
        self.column(Field.ROOT)[self.members] = item_values(self.roots)

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        return encode(texts, self.symbols)

    def fill(self, field: Field, values: np.ndarray) -> None:
        column = self.column(field)
        column[self.members], column[self.anchors] = values, self.symbols[ROOT]

    @property
    def wants_guesses(self) -> bool:
        return Field.GUESSED_POS in self.fields

    def add_guesses(self, tags: Iterable[str]) -> None:
        """The tagger's own tag for each word, whatever tag it came with."""
        self.fill(Field.GUESSED_POS, self.encode(tags))

    @property
    def wants_boundaries(self) -> bool:
        return not self.fields.isdisjoint(_OF_BOUNDARIES)

    def add_boundaries(self, boundaries: Sequence[Boundary]) -> None:
        """One for each word."""
        before, after, spaced, clause, sentence = np.array(boundaries, np.int64).reshape(-1, 5).T
        marks = self.encode(MARKS)
        self.fill(Field.MARK_BEFORE, marks[before])
        self.fill(Field.MARK_AFTER, marks[after])
        self.fill(Field.SPACE_BEFORE, self.encode(["no", "yes"])[spaced])
        self.fill_with_tokens(Field.CLAUSE, clause + 1)
        self.fill_with_tokens(Field.SENTENCE, sentence + 1)

    def fill_with_tokens(self, field: Field, places: np.ndarray) -> None:
        """Give each word the token at a place in its sentence, and the root itself."""
        column = self.column(field)
        column[self.members], column[self.anchors] = (
            self.roots + places + FIRST_ITEM,
            self.anchors + FIRST_ITEM,
        )

    def add_table(
        self, signature: Signature, *columns: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.tables[signature] = Table(np.array(columns, np.int32).T.copy(), weights)

    def head_items(self, words: np.ndarray | slice, heads: np.ndarray) -> np.ndarray:
        """Heads, given by their places in the sentences of these words, as arguments."""
        return item_values(self.roots[words] + heads)

    def _describe_forms(self, forms: list[str], spellings: Spellings) -> None:
        for field, values in zip(spellings.fields, spellings.describe(forms, self.symbols).T, strict=True):
            self.fill(field, values)
        if Field.FIRST_USE in self.fields:
            keys = self.roots.astype(np.int64) << 32 | self.column(Field.WORD)[self.members]
            first_use = map({}.setdefault, keys.tolist(), item_values(self.members).tolist())
            self.fill(Field.FIRST_USE, np.fromiter(first_use, np.int32, len(keys)))
        if _HASCHAR in self.wanted:
            characters = [dict.fromkeys(word_of(form)) for form in forms]
            owners = np.repeat(item_values(self.members), [len(distinct) for distinct in characters])
            self.add_table(
                _HASCHAR, owners, self.encode(char for distinct in characters for char in distinct)
            )


def fields_read_by(wanted: Collection[Signature]) -> set[Field | None]:
    return {getattr(BUILT_IN.get(signature), "column", None) for signature in wanted}
