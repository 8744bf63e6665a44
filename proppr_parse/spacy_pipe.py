"""The parser as the spaCy component `proppr_parse`.

spaCy imports this module, by its entry point, for every pipeline that it makes, so nothing here loads Numba
until a document is parsed.
"""

from __future__ import annotations

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import islice
from pathlib import Path
from typing import Any

import numpy as np
import srsly
from spacy import util
from spacy.attrs import DEP, HEAD, POS, TAG
from spacy.language import Language
from spacy.parts_of_speech import IDS
from spacy.tokens import Doc, Span

import proppr_parse
from proppr_parse.support.files import FilePath
from proppr_parse.trees.sentence import Sentence, Token
from proppr_parse.trees.spacy_doc import spacy_columns

_MODEL, _USER_WORDS = "parser.model", "user_words.txt"


@Language.factory(
    "proppr_parse",
    default_config={"model": "weibo", "user_dict": None, "split": False},
    assigns=["token.tag", "token.pos", "token.dep", "token.head", "token.is_sent_start", "doc.sents"],
    retokenizes=True,
)
def make_pipe(nlp: Language, name: str, model: str, user_dict: str | None, split: bool) -> ParserPipe:
    return ParserPipe(nlp, model, user_dict, split)


class ParserPipe:
    """Gives a `Doc` its tags and tree, in place. Words and sentence boundaries that it has are kept."""

    def __init__(self, nlp: Language, model: str, user_dict: str | None, split: bool) -> None:
        self._nlp, self._model, self._user_dict, self._split = nlp, model, user_dict, split

    @cached_property
    def parser(self) -> proppr_parse.Parser:
        """Loaded on first use: a saved pipeline brings its own, and the file in its settings may be gone."""
        return proppr_parse.load(self._model, user_dict=self._user_dict)

    def __call__(self, doc: Doc) -> Doc:
        return next(self.pipe([doc]))

    def pipe(self, docs: Iterable[Doc], *, batch_size: int = 256) -> Iterator[Doc]:
        for batch in util.minibatch(docs, batch_size):
            posts = [self._posts(doc) for doc in batch]
            every = [post for own in posts for _, post in own]
            parsed, _ = self.parser.parse_batch(
                every, decoder="tree", top_heads=0, split=self._split, roots=None
            )
            trees_of_posts = iter(parsed)
            for doc, own in zip(batch, posts, strict=True):
                placed = []
                for (origin, _), trees in zip(own, islice(trees_of_posts, len(own)), strict=True):
                    for tree in trees:
                        placed.append((origin, tree))
                        origin += len(tree.text or "")
                yield _annotated(doc, placed)

    def _posts(self, doc: Doc) -> list[tuple[int, Sentence]]:
        """What is parsed, each with its offset. spaCy's default for Chinese is characters, not words."""
        by_characters = getattr(self._nlp.tokenizer, "segmenter", None) == "char"
        has_words = not by_characters or any(len(token) > 1 and not token.is_space for token in doc)
        spans = doc.sents if doc.has_annotation("SENT_START") else [doc[:]]
        return [
            (span.start_char, Sentence(_words(span) if has_words else [], span.text))
            for span in spans
            if len(span)
        ]

    def to_bytes(self, *, exclude: Iterable[str] = ()) -> bytes:
        return srsly.msgpack_dumps(self._parts())

    def from_bytes(self, content: bytes, *, exclude: Iterable[str] = ()) -> ParserPipe:
        parts = srsly.msgpack_loads(content)
        return self._restore(parts[_MODEL], parts[_USER_WORDS], "the pipeline's parser")

    def to_disk(self, path: FilePath, *, exclude: Iterable[str] = ()) -> None:
        Path(path).mkdir(parents=True, exist_ok=True)
        for name, part in self._parts().items():
            Path(path, name).write_bytes(part)

    def from_disk(self, path: FilePath, *, exclude: Iterable[str] = ()) -> ParserPipe:
        model = Path(path, _MODEL)
        return self._restore(model.read_bytes(), Path(path, _USER_WORDS).read_bytes(), model)

    def _parts(self) -> dict[str, bytes]:
        lines = "".join(f"{line}\n" for line in self.parser.analyzer.user_dictionary())
        return {_MODEL: self.parser.model.content, _USER_WORDS: lines.encode()}

    def _restore(self, model: bytes, user_words: bytes, name: FilePath) -> ParserPipe:
        from proppr_parse.parser.loading import parser_of
        from proppr_parse.parser.model import model_from_bytes

        parser = parser_of(model_from_bytes(model, name), name)
        self.parser = parser.with_user_words(user_words.decode().split("\n")) if user_words else parser
        return self


def _words(span: Span) -> list[Token]:
    starts = ((word, word.idx - span.start_char) for word in span if not word.is_space)
    return [Token(word.text, start=start, end=start + len(word)) for word, start in starts]


def _annotated(doc: Doc, trees: list[tuple[int, Sentence]]) -> Doc:
    """Each tree comes with the offset of its text in the document's."""
    spans = [
        (origin + (token.start or 0), origin + (token.end or 0))
        for origin, tree in trees
        for token in tree.tokens
    ]
    if not spans:
        return doc
    with doc.retokenize() as retokenizer:
        for start, end in spans:
            if (word := doc.char_span(start, end)) is not None and len(word) > 1:
                retokenizer.merge(word)
    index_at = {token.idx: token.i for token in doc}
    indices = [index_at[start] for start, _ in spans]
    rows: dict[int, tuple[str, str, str, int]] = {}
    for _, tree in trees:
        own = indices[len(rows) : len(rows) + len(tree.tokens)]
        for index, (tag, upos, relation, head) in zip(own, spacy_columns(tree), strict=True):
            rows[index] = tag, upos, relation, own[head]
    columns, last_word, number = [], indices[0], doc.vocab.strings.add
    for index in range(len(doc)):
        last_word = index if index in rows else last_word
        tag, upos, relation, head = rows.get(index, ("_SP", "SPACE", "dep", last_word))
        # spaCy takes a head as its distance, in an unsigned column.
        columns.append((number(tag), IDS[upos], number(relation), (head - index) % 2**64))
    array: Any = np.array(columns, np.uint64)  # spaCy's stub asks for signed integers
    return doc.from_array([TAG, POS, DEP, HEAD], array)
