"""Machine-parsed trees, read as a stream and given the shape of the gold ones."""

from __future__ import annotations

from collections.abc import Collection, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace

from proppr_parse.corpus.conll import iter_treebank
from proppr_parse.corpus.inputs import kind_of
from proppr_parse.corpus.sources import find_files
from proppr_parse.parser.reposts import part_trees
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.trees.batching import in_batches
from proppr_parse.trees.sentence import Sentence, Token

_BATCH_SIZE = 4000  # tokens


@dataclass(frozen=True)
class SilverFiles:
    paths: Sequence[str] = ()
    encoding: str | None = None

    @classmethod
    def find(cls, arguments: Iterable[FilePath], encoding: str | None = None) -> SilverFiles:
        """The named files, and the CoNLL files in named folders. Each must begin with a tree."""
        paths = []
        for argument in map(str, arguments):
            if argument == "-":
                raise InputError("silver trees are read more than once, so give a file", "<stdin>")
            found = find_files([argument], lambda _: False)
            found = found if found == [argument] else [path for path in found if kind_of(path) == "conll"]
            if not sum(next(iter_treebank(path, encoding), None) is not None for path in found):
                raise InputError("there are no trees here; `parse` writes them", display_name(argument))
            paths += found
        return cls(paths, encoding)

    def trees(self, analyzer: Analyzer, tags: str, dev: Iterable[Sentence]) -> Iterator[Sentence]:
        """The trees, but for those with the words of a `dev` tree. Heads count the parsed tokens only."""
        kinds, unseen = analyzer.parsed_kinds, set(map(_letters, dev))
        read = (tree for path in self.paths for tree in iter_treebank(path, self.encoding))
        for batch in in_batches(read, _BATCH_SIZE):
            if tags == "upos":
                for token in (token for tree in batch for token in tree.tokens):
                    token.tag = token.upos
            analyzer.tag(batch)
            for part in (part for tree in batch if _letters(tree) not in unseen for part in part_trees(tree)):
                if _count_heads_over(part.tokens, kinds):
                    yield part


def without_marks(tree: Sentence, kinds: Collection[str]) -> Sentence:
    """The tree as a treebank that sets marks aside would hold it: no other tokens, and no spaces."""
    tokens = [replace(token, columns=None) for token in tree.tokens if token.kind in kinds]
    return Sentence(tokens, None, tree.id, tree.file, tree.line)


def _letters(tree: Sentence) -> str:
    return "".join(filter(str.isalnum, "".join(token.form for token in tree.tokens)))


def _count_heads_over(tokens: list[Token], kinds: Collection[str]) -> int:
    """A word under a token that is set aside moves up to the nearest word. Returns the number of words."""
    places = {0: 0}
    for number, token in enumerate(tokens, 1):
        if token.kind in kinds:
            places[number] = len(places)
    if len(places) <= len(tokens):
        heads = [token.head or 0 for token in tokens]
        for token, head in zip(tokens, heads, strict=True):
            while head not in places:
                head = heads[head - 1]
            token.head = places[head]
    return len(places) - 1
