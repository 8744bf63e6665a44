"""A tree that can be edited: words point at their heads, so they can be cut and joined."""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, field

from proppr_parse.trees.sentence import Sentence, Token

NOMINAL = ("NOUN", "PROPN", "PRON", "PART", "X")
"""GSD's noun suffixes are PART, and head their nouns."""
PREDICATE = ("VERB", "ADJ")


@dataclass(eq=False, slots=True)
class Word:
    form: str
    upos: str
    label: str = "root"
    head: Word | None = field(default=None, repr=False)
    xpos: str = "_"
    place: int = 0

    @property
    def precedes_head(self) -> bool:
        return self.head is not None and self.place < self.head.place

    @property
    def head_upos(self) -> str:
        return self.head.upos if self.head else ""

    def attach(self, head: Word | None, label: str) -> None:
        self.head, self.label = head, label


class Tree:
    def __init__(self, sentence: Sentence) -> None:
        self.words = [Word(t.form, t.upos, t.deprel, xpos=t.tag) for t in sentence.tokens]
        for word, head in zip(self.words, sentence.checked_heads(), strict=True):
            word.head = self.words[head - 1] if head else None
        self._number()

    def __iter__(self) -> Iterator[Word]:
        return iter(self.words.copy())

    @property
    def root(self) -> Word:
        return next(word for word in self.words if word.head is None)

    def arcs(self, *labels: str) -> Iterator[tuple[Word, Word]]:
        """Each word that has one of these labels, or any if none is given, with its present head."""
        for word in self:
            if word.head and (not labels or word.label in labels):
                yield word, word.head

    def children(self, head: Word, *labels: str) -> list[Word]:
        return [word for word in self.words if word.head is head and (not labels or word.label in labels)]

    def subjects(self, head: Word) -> list[Word]:
        return self.children(head, "nsubj", "nsubj:pass", "nsubj:outer", "csubj")

    def is_predicate(self, word: Word) -> bool:
        return word.upos in PREDICATE or bool(self.children(word, "cop", "nsubj"))

    def before(self, word: Word) -> Word | None:
        return self.words[word.place - 1] if word.place else None

    def after(self, word: Word) -> Word | None:
        return self.words[word.place + 1] if word.place + 1 < len(self.words) else None

    def between(self, left: Word, right: Word) -> list[Word]:
        return self.words[left.place + 1 : right.place]

    def promote(self, word: Word, label: str) -> None:
        """Put `word` in its head's place, with the old head under it as `label`.

        The old head's dependents on the far side of `word` follow, or their arcs would cross.
        """
        old = word.head
        assert old is not None
        word.attach(old.head, old.label)
        for child in self.children(old):
            if (child.place < word.place) == (word.place < old.place):
                child.head = word
        old.attach(word, label)

    def move_children(self, old: Word, new: Word, *labels: str) -> None:
        for child in self.children(old, *labels):
            if child is not new:
                child.head = new

    def join(self, dependent: Word) -> Word:
        """Make one word of `dependent` and its head, which stand side by side."""
        head = dependent.head
        assert head is not None and abs(head.place - dependent.place) == 1
        head.form = dependent.form + head.form if dependent.precedes_head else head.form + dependent.form
        self.move_children(dependent, head)
        self.words.remove(dependent)
        dependent.head = None
        self._number()
        return head

    def insert(self, word: Word, place: int) -> None:
        self.words.insert(place, word)
        self._number()

    def to_sentence(self, name: str | None) -> Sentence:
        """UPOS is the only tag. The text has a space only between two words in Latin letters or digits."""
        tokens, text = [], ""
        for word in self.words:
            following = self.after(word)
            spaced = following is not None and _is_latin(word.form[-1] + following.form[0])
            head = word.head.place + 1 if word.head else 0
            columns = [str(word.place + 1), word.form, "_", word.upos, "_", "_", str(head), word.label, "_"]
            columns.append("_" if spaced else "SpaceAfter=No")
            tokens.append(
                Token(word.form, word.upos, head, upos=word.upos, deprel=word.label, columns=columns)
            )
            text += word.form + " " * spaced
        return Sentence(tokens, text, name)

    def _number(self) -> None:
        for place, word in enumerate(self.words):
            word.place = place


def _is_latin(text: str) -> bool:
    return text.isascii() and text.isalnum()
