"""A batch of sentences as the facts behind the built-in predicates."""

from __future__ import annotations

import re
from collections.abc import Callable, Collection, Iterable, Sequence
from functools import lru_cache

import numpy as np

from proppr_parse.engine.facts import Table
from proppr_parse.engine.sequences import Sequences, item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO, BatchSymbols, Symbols
from proppr_parse.parser.predicates import BUILT_IN, ROOT, Field
from proppr_parse.text.boundaries import MARKS, Boundary
from proppr_parse.text.normalize import normalize, plain_english
from proppr_parse.text.word_classes import dictionary_tags
from proppr_parse.trees.sentence import Token

Words = Sequence[Sequence[Token]]

_HASCHAR = Signature("haschar", 2)
_OF_WORD: dict[Field, Callable[[str], str]] = {
    Field.WORD: str,
    Field.FIRST_CHAR: lambda word: word[:1],
    Field.LAST_CHAR: lambda word: word[-1:],
    Field.SUFFIX: lambda word: word[-3:],
    Field.LENGTH: lambda word: str(min(len(word), 5)),
}
_OF_BOUNDARIES = (Field.MARK_BEFORE, Field.MARK_AFTER, Field.SPACE_BEFORE, Field.CLAUSE, Field.SENTENCE)
_LINK = re.compile(r"https?:|www\.|//[\w-]+\.\w|^url\d+$")
_MENTION = re.compile(r"@\w")


class SentenceFacts(Sequences):
    """Only what the `wanted` predicates read is worked out. `members` are the words, in order."""

    def __init__(
        self, sentences: Words, wanted: Collection[Signature], symbols: Symbols, tag_field: str
    ) -> None:
        self.lengths = np.array([len(words) for words in sentences], np.int64)
        super().__init__(self.lengths, len(Field))
        self.tables: dict[Signature, Table] = {}
        self.symbols = symbols
        self.wanted = wanted
        self.fields = {getattr(BUILT_IN.get(signature), "column", None) for signature in wanted}
        self.roots = self.anchor_of(self.members)
        self.places = self.members - self.roots
        tokens = [token for words in sentences for token in words]
        self._describe_forms([token.form for token in tokens])
        self.fill(Field.POS, self.encode([getattr(token, tag_field) for token in tokens]))
        if Field.KIND in self.fields:
            self.fill(Field.KIND, self.encode([token.kind for token in tokens]))
        self.fill(Field.POSITION, ZERO + self.places)
        self.fill(Field.FROM_END, ZERO + np.repeat(self.lengths, self.lengths) + 1 - self.places)
        self.column(Field.ROOT)[self.members] = item_values(self.roots)

    def encode(self, texts: Iterable[str]) -> np.ndarray:
        symbols = self.symbols
        # Most words are the model's own, and reading those there spares a call in Python for each.
        known = (symbols.known if isinstance(symbols, BatchSymbols) else symbols).get
        return np.array([known(text) or symbols[text] for text in texts], np.int32)

    def fill(self, field: Field, values: np.ndarray) -> None:
        self.column(field)[self.members] = values
        self.column(field)[self.anchors] = self.symbols[ROOT]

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
        self.column(field)[self.members] = self.head_items(slice(None), places)
        self.column(field)[self.anchors] = item_values(self.anchors)

    def add_table(
        self, signature: Signature, *columns: np.ndarray, weights: np.ndarray | None = None
    ) -> None:
        self.tables[signature] = Table(np.column_stack(columns).astype(np.int32), weights)

    def head_items(self, words: np.ndarray | slice, heads: np.ndarray) -> np.ndarray:
        """Heads, given by their places in the sentences of these words, as arguments."""
        return item_values(self.roots[words] + heads)

    def _describe_forms(self, forms: list[str]) -> None:
        numbers = {form: number for number, form in enumerate(dict.fromkeys(forms))}
        form_of_token = np.fromiter(map(numbers.__getitem__, forms), np.int64)
        words = [word_of(form) for form in numbers]
        for field, describe in _OF_WORD.items():
            if field in self.fields:
                self.fill(field, self.encode(map(describe, words))[form_of_token])
        if Field.SHAPE in self.fields:
            self.fill(Field.SHAPE, self.encode(map(_shape, numbers))[form_of_token])
        if Field.DICTIONARY_POS in self.fields:
            self.fill(Field.DICTIONARY_POS, self.encode(dictionary_tags(words))[form_of_token])
        if Field.FIRST_USE in self.fields:
            keys = self.roots.astype(np.int64) << 32 | self.encode(words)[form_of_token]
            _, first, inverse = np.unique(keys, return_index=True, return_inverse=True)
            self.fill(Field.FIRST_USE, item_values(self.members[first[inverse]]))
        if _HASCHAR in self.wanted:
            characters = [dict.fromkeys(words[number]) for number in form_of_token.tolist()]
            owners = np.repeat(item_values(self.members), [len(distinct) for distinct in characters])
            self.add_table(
                _HASCHAR, owners, self.encode(char for distinct in characters for char in distinct)
            )


@lru_cache(maxsize=2**16)
def word_of(form: str) -> str:
    """Names and links all look alike to the rules, which also keeps them out of models."""
    word = plain_english(normalize(form))
    return "<url>" if _LINK.search(word) else "<mention>" if _MENTION.search(word) else word


@lru_cache(maxsize=2**16)
def _shape(form: str) -> str:
    if _LINK.search(form.lower()) or _MENTION.search(form):
        return "plain"
    if form[:1].isupper():
        return "upper" if form.isupper() else "title"
    if form[:1].islower():
        return "lower"
    if any(map(str.isdigit, form)):
        return "digits"
    return "plain" if normalize(form) == form else "variant"
