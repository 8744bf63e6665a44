"""The user's own treebank: the trees corrected in the studio, which each later run learns from."""

from __future__ import annotations

import hashlib
import json
import re
from collections.abc import Collection, Sequence
from dataclasses import replace
from pathlib import Path

from proppr_parse.corpus.conll import read_treebank
from proppr_parse.explain.wording import token_name
from proppr_parse.parser.pipeline import Parser
from proppr_parse.studio.documents import is_installed, open_document
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, check_writable
from proppr_parse.text.punctuation import attach_asides
from proppr_parse.trees.sentence import Sentence, Token


class OwnTrees:
    def __init__(self, path: FilePath, encoding: str | None) -> None:
        self.path, self._encoding = Path(path), encoding
        if is_installed(self.path) or self.path.resolve().parent == resources.TREEBANK:
            raise InputError("your trees cannot go among the shipped files; give --treebank a file", path)
        if self.path.exists():
            open_document(self.path, encoding)
        elif str(path) == "-":
            raise InputError("--treebank needs a file")
        else:
            check_writable(path)
        self.count = len(self.read())

    def read(self) -> list[Sentence]:
        return read_treebank(self.path, self._encoding) if self.path.exists() else []

    def add(self, tree: Sentence) -> list[str]:
        """Append the tree, in place of one with the same words that was saved here before."""
        document = open_document(self.path, self._encoding)
        self.read()  # a file that is no treebank is refused before it is written to
        # Whole blocks of the file's own text are kept, so nothing else in it is rewritten.
        blocks = re.split(r"(?<=\n\n)", document.text)
        kept = "".join(block for block in blocks if f"# sent_id = {tree.id}\n" not in block)
        notices = document.save((kept.rstrip("\n") + "\n\n").lstrip("\n") + tree.to_conllu())
        self.count = len(self.read())
        return notices


def with_heads(parsed: Sentence, corrections: dict[int, int], kinds: Collection[str]) -> Sentence:
    """A copy with these tokens' heads changed. `kinds` are the kinds of token that the rules parse."""
    tokens = [replace(token) for token in parsed.tokens]
    is_word = [token.kind in kinds for token in tokens]
    words = {number for number, parsed_here in enumerate(is_word, 1) if parsed_here}
    for number, head in corrections.items():
        if number not in words or head == number or (head and head not in words):
            raise InputError(
                f"token {number} cannot have the head {head}: both must be words, or it the root"
            )
        token = tokens[number - 1]
        if head != token.head:
            token.head, token.deprel = head, "dep" if head else "root"
        token.confidence = None
    if corrections:
        attach_asides(tokens, is_word)
    return replace(parsed, tokens=tokens)


def why_no_tree(sentence: Sentence, parser: Parser) -> str | None:
    kinds = parser.analyzer.parsed_kinds
    heads = {n: token.head or 0 for n, token in enumerate(sentence.tokens, 1) if token.kind in kinds}
    roots = [word for word, head in heads.items() if head == 0]
    if not heads:
        return "The post has no words."
    if len(roots) > 1 and parser.model.settings.roots == "one":
        return f"A tree has one root, but this has several: {_names(sentence, roots)}."
    for start in heads:
        path = [start]
        while path[-1] and heads[path[-1]] not in path:
            path.append(heads[path[-1]])
        if path[-1]:
            circle = path[path.index(heads[path[-1]]) :]
            return f"These words head each other in a circle: {_names(sentence, circle)}."
    return None


def treebank_form(sentence: Sentence, parser: Parser) -> Sentence:
    """Just the parsed tokens. A model would take the others for kinds that the treebank annotates."""
    if fault := why_no_tree(sentence, parser):
        raise InputError(fault)
    kinds = parser.analyzer.parsed_kinds
    words = {number: token for number, token in enumerate(sentence.tokens, 1) if token.kind in kinds}
    places = {number: place for place, number in enumerate((0, *words))}
    text, tokens, last_end = "", [], None
    for word in words.values():
        text += " " * (last_end not in (None, word.start))
        start, text, last_end = len(text), text + word.form, word.end
        head = places[word.head or 0]
        tokens.append(
            Token(word.form, word.tag, head, None, start, len(text), word.kind, word.upos, word.deprel)
        )
    digest = hashlib.sha256(json.dumps([token.form for token in tokens]).encode()).hexdigest()
    return Sentence(tokens, text, f"studio-{digest[:12]}")


def _names(sentence: Sentence, numbers: Sequence[int]) -> str:
    return ", ".join(token_name(sentence, number) for number in numbers)
