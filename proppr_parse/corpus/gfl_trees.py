"""The one tree that an annotation allows, or why it allows none or several.

Once each fudge expression is given a top, an annotation only limits the heads of each word
separately. So every choice of tops is tried, and under each the trees are counted up to two.
"""

from __future__ import annotations

import math
from collections.abc import Iterator, Sequence
from itertools import product

from proppr_parse.corpus.gfl_notation import Annotation, Fudge, Node
from proppr_parse.support.errors import InputError

ROOT = -1
_MOST_CHOICES = 20_000

Heads = dict[int, int]
# The heads that a word may have, and the line that last narrowed them.
_Limits = dict[int, tuple[set[int], int]]


def only_tree(
    annotation: Annotation, words: Sequence[int], names: Sequence[str], implicit_roots: bool = False
) -> Heads:
    """Each word's head, or an `InputError` with a line but no file."""
    choices = [fudge.members if fudge.top is None else [fudge.top] for fudge in annotation.fudges]
    search, count = _Search(annotation, words, names), math.prod(map(len, choices))
    found: Heads | None = None
    conflict: InputError | None = None
    for tried, tops in enumerate(product(*choices)):
        if tried == _MOST_CHOICES:
            cause = (
                "too many fudge expressions lack a top to tell if there is one tree; mark their tops with *"
            )
            raise InputError(cause, line=annotation.fudges[0].line)
        try:
            limits = search.limits(dict(zip(annotation.fudges, tops, strict=True)))
            if implicit_roots:
                limits = {
                    word: ({ROOT}, annotation.lines[word]) for word in words if word in annotation.lines
                } | limits
            trees = list(search.two_trees(limits))
        except InputError as fault:
            conflict = conflict or fault
            continue
        for tree in trees:
            if found is not None and tree != found:
                raise search.ambiguity(found, tree, limits)
            found = tree
    if found is not None:
        return found
    assert conflict is not None
    example = "whichever words top the fudge expressions, no tree fits; for one choice, " * (count > 1)
    raise InputError(example + conflict.cause, line=conflict.line)


class _Search:
    def __init__(self, annotation: Annotation, words: Sequence[int], names: Sequence[str]) -> None:
        self.annotation, self.words = annotation, words
        self.names = dict(enumerate(names)) | {ROOT: "the root"}

    def limits(self, tops: dict[Fudge, Node]) -> _Limits:
        def word_of(node: Node | None) -> int:
            while isinstance(node, Fudge):
                node = tops[node]
            return (
                ROOT
                if node is None
                else self.annotation.coordinators[node]
                if isinstance(node, str)
                else node
            )

        claims = [(line, word_of(node), {word_of(head)}) for node, head, line in self.annotation.links]
        for fudge in self.annotation.fudges:
            members = set(map(word_of, fudge.members))
            claims += [(fudge.line, word, members - {word}) for word in sorted(members - {word_of(fudge)})]
        limits: _Limits = {}
        for line, word, heads in sorted(claims, key=lambda claim: claim[0]):
            earlier, earlier_line = limits.get(word, (heads, line))
            if not earlier & heads:
                cause = f"{self.names[word]} has two heads: {self._either(heads)} here"
                raise InputError(f"{cause}, and {self._either(earlier)} on line {earlier_line}", line=line)
            limits[word] = earlier & heads, earlier_line if earlier <= heads else line
        return limits

    def two_trees(self, limits: _Limits) -> Iterator[Heads]:
        """If there is a second tree, there is one that differs from the first in a single head."""
        tree = {word: ROOT for word in self.words if word not in limits}
        while placed := {
            word: min(heads & {ROOT, *tree})
            for word, (heads, _) in limits.items()
            if word not in tree and heads & {ROOT, *tree}
        }:
            tree |= placed
        if len(tree) < len(self.words):
            raise self._cycle(limits, next(word for word in self.words if word not in tree))
        yield tree
        for word in self.words:
            for head in sorted(limits[word][0]) if word in limits else self.words:
                if head != tree[word] and word not in _path_to_root(head, tree):
                    yield tree | {word: head}
                    return

    def ambiguity(self, one: Heads, other: Heads, limits: _Limits) -> InputError:
        lines, start = self.annotation.lines, "this does not determine one tree: "
        if missing := [self.names[word] for word in self.words if word not in lines]:
            return InputError(f"{start}the annotation leaves out {', '.join(missing)}")
        word = next(word for word in self.words if one[word] != other[word])
        if word in limits or ROOT not in (one[word], other[word]) or self._in_fudge(word):
            cause = f"the head of {self.names[word]} may be {self._either({one[word], other[word]})}"
            line = limits[word][1] if word in limits else lines[word]
            return InputError(
                f"{start}{cause}; add an arrow, or mark a fudge expression's top with *", line=line
            )
        loose = [word for word in self.words if word not in limits]
        cause = f"nothing gives a head to {', '.join(self.names[word] for word in loose)}"
        return InputError(
            f"{start}{cause}; add an arrow, or mark each root with ** (as --implicit-roots does)",
            line=lines[loose[-1]],
        )

    def _in_fudge(self, word: int) -> bool:
        return any(fudge.top is None and word in fudge.members for fudge in self.annotation.fudges)

    def _cycle(self, limits: _Limits, stranded: int) -> InputError:
        path = [stranded]
        while path.count(path[-1]) == 1:
            path.append(min(limits[path[-1]][0]))
        cycle = path[path.index(path[-1]) :]
        cause = f"the heads form a cycle: {' > '.join(self.names[word] for word in cycle)}"
        return InputError(cause, line=max(limits[word][1] for word in cycle))

    def _either(self, heads: set[int]) -> str:
        return " or ".join(self.names[head] for head in sorted(heads))


def _path_to_root(word: int, tree: Heads) -> Iterator[int]:
    while word != ROOT:
        yield word
        word = tree[word]
