"""Tokens and sentences."""

from __future__ import annotations

from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from proppr_parse.support.errors import InputError
from proppr_parse.trees import conll_output

if TYPE_CHECKING:
    from scipy.sparse import csr_matrix
    from spacy.tokens import Doc
    from spacy.vocab import Vocab
else:  # `typing.get_type_hints` needs the names, and neither library should load for it
    csr_matrix = Doc = Vocab = Any


@dataclass(slots=True)
class Token:
    """One word. `head` counts from 1, with 0 for the root; `start` and `end` index the sentence's text.

    A word read from CoNLL keeps its `line` and its ten `columns`, so that output can pass them through.
    """

    form: str
    tag: str = "_"
    head: int | None = None
    confidence: float | None = None
    start: int | None = None
    end: int | None = None
    kind: str = "word"
    upos: str = "_"
    deprel: str = "_"
    top_heads: tuple[tuple[int, float], ...] = ()
    columns: list[str] | None = field(default=None, repr=False, compare=False)
    line: int | None = field(default=None, repr=False, compare=False)


@dataclass(slots=True)
class Sentence:
    """A post or a sentence of one, with the place that it was read from.

    `comments` are CoNLL-U's comment lines as read. `extra_rows` are its multiword ranges and empty nodes,
    each as the number of words before it and its ten columns. `fields` are the other columns of its record,
    where they were asked for. Of a split post, only the first sentence has `starts_post`.
    """

    tokens: list[Token] = field(default_factory=list)
    text: str | None = None
    id: str | None = None
    file: str | None = None
    line: int | None = None
    model: str | None = None
    comments: tuple[str, ...] = field(default=(), repr=False)
    extra_rows: tuple[tuple[int, list[str]], ...] = field(default=(), repr=False)
    fields: dict[str, Any] = field(default_factory=dict, repr=False)
    starts_post: bool = field(default=True, repr=False, compare=False)
    ends_post: bool = field(default=True, repr=False, compare=False)

    @property
    def heads(self) -> list[int | None]:
        return [token.head for token in self.tokens]

    def checked_heads(self) -> list[int]:
        """The heads, or an error that names the sentence if one is missing or out of range."""
        heads = []
        for number, token in enumerate(self.tokens, 1):
            if token.head is None or not 0 <= token.head <= len(self.tokens):
                name = self.id or " ".join(word.form for word in self.tokens[:8])
                fault = "has no head; parse it first" if token.head is None else "has a head out of range"
                raise InputError(f"word {number} of sentence {name!r} {fault}", self.file, self.line)
            heads.append(token.head)
        return heads

    def to_conllu(self) -> str:
        """CoNLL-U with its closing blank line, or nothing if there are no tokens."""
        return conll_output.format_conllu(self)

    def to_conllx(self) -> str:
        """CoNLL-X with its closing blank line: words only, with no comments, spacing or confidence."""
        return conll_output.format_conllx(self)

    def to_svg(self) -> str:
        """The tree as a picture that needs no other file. Jupyter shows a sentence this way."""
        from proppr_parse.trees.drawing import draw_tree

        return draw_tree(self)

    def _repr_svg_(self) -> str | None:
        return self.to_svg() if self.tokens else None

    def adjacency(self) -> csr_matrix:
        """The tree as a matrix of ones, a row for each token: symmetric, with self-loops."""
        import numpy as np
        from scipy.sparse import csr_matrix

        heads = np.array(self.checked_heads(), dtype=np.int32) - 1
        words = np.arange(len(heads), dtype=np.int32)
        attached = heads >= 0
        rows = np.concatenate([words, words[attached], heads[attached]])
        columns = np.concatenate([words, heads[attached], words[attached]])
        matrix = csr_matrix((np.ones(len(rows), np.float32), (rows, columns)), shape=(len(heads), len(heads)))
        matrix.data[:] = 1  # greedy heads may point at each other, and repeated entries add up
        return matrix

    def to_spacy(self, vocab: Vocab | None = None) -> Doc:
        """A spaCy `Doc` with the same text, tags and tree, which it must have. Needs the `spacy` extra."""
        from proppr_parse.trees.spacy_doc import to_spacy

        return to_spacy(self, vocab)


def refuse_cycle(sentence: Sentence) -> None:
    heads = [0] + [token.head or 0 for token in sentence.tokens]
    reached_from = [-1] + [0] * len(sentence.tokens)
    for start in range(1, len(heads)):
        word = start
        while not reached_from[word]:
            reached_from[word] = start
            word = heads[word]
        if reached_from[word] == start:
            cycle = [word, heads[word]]
            while cycle[-1] != word:
                cycle.append(heads[cycle[-1]])
            cause = f"the heads form a cycle: {' -> '.join(map(str, cycle))}"
            raise InputError(cause, sentence.file, sentence.tokens[word - 1].line)
