"""The lines of one GFL annotation, as what they say about the tree. Words are numbered from 0."""

from __future__ import annotations

import re
import unicodedata
from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cache
from itertools import pairwise
from typing import NamedTuple

from lark import Lark, Token, Tree, UnexpectedToken

from proppr_parse.support.errors import InputError, did_you_mean

_GRAMMAR = """
?line: fragments | coordination | anaphora
fragments: chain*
coordination: item _COLONS item [_COLONS item]
anaphora: item (_EQUALS item)+
chain: item (ARROW item)*
item: (WORD | VARIABLE | multiword | set | brackets) [STAR | ROOT]
multiword: _OPEN_SQUARE WORD+ _CLOSE_SQUARE
set: _OPEN_CURLY chain+ _CLOSE_CURLY
brackets: _OPEN_ROUND [ROOT] chain+ _CLOSE_ROUND
%declare WORD VARIABLE ARROW STAR ROOT _COLONS _EQUALS
%declare _OPEN_SQUARE _CLOSE_SQUARE _OPEN_CURLY _CLOSE_CURLY _OPEN_ROUND _CLOSE_ROUND
"""
_OPERATORS = {
    **{"<": "ARROW", ">": "ARROW", "*": "STAR", "**": "ROOT", "::": "_COLONS", "=": "_EQUALS"},
    **{"[": "_OPEN_SQUARE", "{": "_OPEN_CURLY", "(": "_OPEN_ROUND"},
    **{"]": "_CLOSE_SQUARE", "}": "_CLOSE_CURLY", ")": "_CLOSE_ROUND"},
}
# A Chinese keyboard types the full-width marks.
_MARKS = r"<>*=\[\]{}()＜＞＊＝［］｛｝（）"
_PLAIN = re.compile(rf"(?:(?![:：]{{2}})[^\s{_MARKS}])+")
_PIECE = re.compile(rf"[*＊]{{2}}|[:：]{{2}}|[{_MARKS}]|{_PLAIN.pattern}")
_INDEXED = re.compile(r"(.+)~[0-9]+")
_DEEPEST_BRACKETS = 100


class WordNames:
    """The tokens of a text, and the names by which its annotation can mean them."""

    def __init__(self, spelled: Sequence[str]) -> None:
        self.forms = [_form(token, spelled) for token in spelled]
        self.names: list[str] = []
        self.meanings: dict[str, int] = {}
        spellings, seen = Counter(spelled), Counter[str]()
        for word, (token, form) in enumerate(zip(spelled, self.forms, strict=True)):
            seen[form] += 1
            indexed = f"{form}~{seen[form]}"
            self.names.append(token if spellings[token] == 1 and token not in _OPERATORS else indexed)
            self.meanings |= {indexed: word, f"~{indexed}": word}
        self.meanings |= {name: word for word, name in enumerate(self.names)}
        known = {*self.meanings, *self.forms}.difference(_OPERATORS)
        self.longest_first = sorted(known, key=len, reverse=True)

    def why_unknown(self, name: str) -> str:
        if alike := [own for own, form in zip(self.names, self.forms, strict=True) if form == name]:
            return f"{name} needs its index: write {' or '.join(alike)}"
        return f"{name} is not a token of the text{did_you_mean(name, self.names)}"


def _form(token: str, text: Sequence[str]) -> str:
    """Without its index and escape. `3~5` has no index, unless the text has `3~1`."""
    indexed = _INDEXED.fullmatch(token)
    form = indexed[1] if indexed and f"{indexed[1]}~1" in text else token
    return form[1:] if form.startswith(("~(", "~[", "~{")) else form


@dataclass(eq=False)
class Fudge:
    """Nodes that form a connected piece of the tree. As a node it stands for its top, known or not."""

    members: list[Node]
    top: Node | None
    line: int


# A word, a coordination's variable, or a fudge expression.
Node = int | str | Fudge


class Link(NamedTuple):
    """A `head` of None is the root."""

    dependent: Node
    head: Node | None
    line: int


@dataclass
class Annotation:
    """`coordinators` has each variable's head word. `lines` has the line where a word is first named."""

    links: list[Link] = field(default_factory=list)
    fudges: list[Fudge] = field(default_factory=list)
    coordinators: dict[str, int] = field(default_factory=dict)
    lines: dict[int, int] = field(default_factory=dict)

    def linked_words(self) -> set[int]:
        nodes = [node for link in self.links for node in link[:2]]
        nodes += [member for fudge in self.fudges for member in fudge.members]
        return {node for node in nodes if isinstance(node, int)} | set(self.coordinators.values())


def read_annotation(lines: Iterable[tuple[int, str]], words: WordNames) -> Annotation:
    """Raises an `InputError` with a line but no file."""
    reader = _Reader(words)
    for number, text in lines:
        reader.read(_parse(text, number, words), number)
    for variable, number in reader.variables.items():
        if variable not in reader.annotation.coordinators:
            raise InputError(
                f"{variable} is not defined; add {variable} :: {{conjuncts}} :: word", line=number
            )
    return reader.annotation


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr", start="line")


def _parse(text: str, line: int, words: WordNames) -> Tree[Token]:
    parser, depth = _parser().parse_interactive(""), 0
    try:
        for token in _tokens(text, line, words):
            parser.feed_token(token)
            depth += token.type.startswith("_OPEN") - token.type.startswith("_CLOSE")
            if depth > _DEEPEST_BRACKETS:
                raise InputError(f"brackets are nested more than {_DEEPEST_BRACKETS} deep", line=line)
        return parser.feed_eof()
    except UnexpectedToken as error:
        if error.token.type == "$END":
            raise InputError(
                "a bracket is not closed" if depth else "the line ends too soon", line=line
            ) from None
        hint = f"; the token is written {error.token}~1" if error.token in words.forms else ""
        cause = f"unexpected {error.token}" + hint * (error.token.type != "WORD")
        raise InputError(cause, None, line, error.token.column) from None


def _tokens(text: str, line: int, words: WordNames) -> Iterator[Token]:
    """The post's own tokens are tried first, since they may hold brackets, as `[哈哈]` and `:)` do."""
    at = 0
    while piece := _PIECE.search(text, at):
        at, column = piece.start(), piece.start() + 1
        fitting = (known for known in words.longest_first if text.startswith(known, at))
        word = next((known for known in fitting if not _PLAIN.match(text, at + len(known))), piece[0])
        if word in words.meanings:
            yield Token("WORD", word, column=column)
        elif (mark := unicodedata.normalize("NFKC", word)) in _OPERATORS:
            yield Token(_OPERATORS[mark], mark, column=column)
        elif word.startswith("//") and word not in words.forms:
            return  # a comment
        elif mark[0] == "$" and word not in words.forms:
            yield Token("VARIABLE", mark, column=column)
        else:
            raise InputError(words.why_unknown(word), None, line, column)
        at += len(word)


class _Part(NamedTuple):
    """What an expression offers its neighbours: its head, or each head in a set."""

    nodes: list[Node]
    is_set: bool = False
    starred: bool = False


class _Reader:
    def __init__(self, words: WordNames) -> None:
        self.words, self.annotation, self.line = words, Annotation(), 0
        self.variables: dict[str, int] = {}
        self._units: dict[int, tuple[int, ...]] = {}

    def read(self, statement: Tree, line: int) -> None:
        self.line = line
        if None in statement.children:
            raise self._fault("this coordination has no coordinator to head it; a comma will do")
        parts = self._unstarred(statement.children)
        if statement.data == "coordination":
            self._coordinate(*parts)

    def _coordinate(self, variable: _Part, conjuncts: _Part, coordinators: _Part) -> None:
        """The first coordinator heads the conjuncts and the other coordinators."""
        name, words = variable.nodes[0], [node for node in coordinators.nodes if isinstance(node, int)]
        if variable.is_set or not isinstance(name, str) or len(words) < len(coordinators.nodes):
            raise self._fault("a coordination is written $name :: {conjuncts} :: {words}")
        first, *others = sorted(set(words))
        if self.annotation.coordinators.setdefault(name, first) != first:
            raise self._fault(f"{name} already names another coordination")
        self._link([*conjuncts.nodes, *others], first)

    def _part(self, tree: Tree | Token) -> _Part:
        if isinstance(tree, Token) and tree.type == "VARIABLE":
            self.variables.setdefault(str(tree), self.line)
            return _Part([str(tree)])
        if isinstance(tree, Token):
            return _Part([self._unit([tree])])
        match tree.data:
            case "multiword":
                return _Part([self._unit(map(str, tree.children))])
            case "set":
                return _Part([node for part in self._unstarred(tree.children) for node in part.nodes], True)
            case "brackets":
                return self._brackets(list(map(self._part, tree.children[1:])), tree.children[0] is not None)
            case "chain":
                return self._chain(
                    list(map(self._part, tree.children[::2])), list(map(str, tree.children[1::2]))
                )
        part, mark = self._part(tree.children[0]), tree.children[1]
        if mark == "**":
            self._link(part.nodes, None)
        return part._replace(starred=mark == "*")

    def _unit(self, names: Iterable[str]) -> int:
        """A word, or a multiword, whose first word heads the others."""
        unit = tuple(sorted({self.words.meanings[name] for name in names}))
        for word in unit:
            self.annotation.lines.setdefault(word, self.line)
            if (known := self._units.setdefault(word, unit)) != unit:
                whole = " ".join(self.words.names[each] for each in max(known, unit, key=len))
                raise self._fault(
                    f"{self.words.names[word]} is part of [{whole}], and is also used outside it"
                )
        self._link(unit[1:], unit[0])
        return unit[0]

    def _chain(self, parts: list[_Part], arrows: list[str]) -> _Part:
        if ("<", ">") in pairwise(arrows):
            raise self._fault("a < b > c gives b two heads; add brackets")
        for (left, right), arrow in zip(pairwise(parts), arrows, strict=True):
            dependent, head = (left, right) if arrow == ">" else (right, left)
            if head.is_set:
                raise self._fault("a set in { } cannot be a head")
            if dependent.starred:
                raise self._fault(
                    "* marks the top of a fudge expression, which cannot be a dependent inside it"
                )
            self._link(dependent.nodes, head.nodes[0])
        return parts[arrows.count(">")]

    def _brackets(self, parts: list[_Part], is_root: bool) -> _Part:
        members, tops = [part.nodes[0] for part in parts], [part.nodes[0] for part in parts if part.starred]
        if any(part.is_set for part in parts):
            raise self._fault("a set in { } needs a head inside its brackets")
        if len(tops) > 1:
            raise self._fault("a fudge expression has one top, but * marks several")
        node = members[0]
        if len(members) > 1:
            node = Fudge(members, tops[0] if tops else None, self.line)
            self.annotation.fudges.append(node)
        if is_root:
            self._link([node], None)
        return _Part([node])

    def _unstarred(self, trees: Iterable[Tree | Token]) -> list[_Part]:
        parts = list(map(self._part, trees))
        if any(part.starred for part in parts):
            raise self._fault("* marks the top of a fudge expression in ( ); a root is marked **")
        return parts

    def _link(self, dependents: Iterable[Node], head: Node | None) -> None:
        self.annotation.links += (Link(dependent, head, self.line) for dependent in dependents)

    def _fault(self, cause: str) -> InputError:
        return InputError(cause, line=self.line)
