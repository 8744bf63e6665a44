"""The text of one rule file to clauses. Reading goes on past an error, so that all are found."""

from __future__ import annotations

import re
import unicodedata
from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cache
from typing import Any

from lark import Lark, Token, Transformer, Tree, UnexpectedInput, UnexpectedToken, v_args

from proppr_parse.errors import InputError
from proppr_parse.logic.syntax import Atom, Clause, FeatureGroup, Include, Place, Term, Variable

_GRAMMAR = r"""
start: clause | include
include: _IF atom "."
clause: atom [_IF [goals]] [features] "."
features: "{" [groups] "}" | "#" groups
groups: group (";" group)*
group: templates [":" goals]
templates: atom ("," atom)*
goals: goal ("," goal)*
goal: [NOT] (atom | comparison)
comparison: (NAME | QUOTED) OPERATOR (NAME | QUOTED)
atom: (NAME | QUOTED) ("(" (_argument ("," _argument)*)? ")")?
_argument: NAME | QUOTED | HASH_NAME

_IF.2: ":-"
NOT.2: /not\s+(?=[\w'"@\/])|\\\+/
OPERATOR: /=<|<=|>=|\\=|!=|<|>|=/
NAME: /[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?(?![\w#\/@])|[\w\/@][\w#\/@]*/
HASH_NAME: /#[\w#\/@]*/
QUOTED: /'([^'\\\n]|\\.)*'|"([^"\\\n]|\\.)*"/
SKIPPED.3: /%[^\n]*|\n#[^\n]*|[^\S\n]+|\n/
%ignore SKIPPED
"""

_COMPARISONS = {
    "<": "lt",
    "=<": "le",
    "<=": "le",
    ">": "gt",
    ">=": "ge",
    "=": "eq",
    "\\=": "neq",
    "!=": "neq",
}
_ESCAPES = {"n": "\n", "t": "\t"}
_TERMINAL_WORDS = {
    "NAME": "a name",
    "_IF": "':-'",
    "DOT": "'.'",
    "COMMA": "','",
    "RPAR": "')'",
    "RBRACE": "'}'",
}

# Between clauses, a line whose first mark is # is a comment. Inside one, only # in column 1 is.
_BETWEEN_STATEMENTS = re.compile(r"(?:^[^\S\n]*#[^\n]*|%[^\n]*|\s)*", re.MULTILINE)
_STATEMENT = re.compile(
    r"""(?:%[^\n]*|\n\#[^\n]*|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|[0-9]\.(?=[0-9])|[^.])*+\.?"""
)
_REST_OF_LINE = re.compile(r"[^\n]*")
_LEADING_NAME = re.compile(r"^[^\S\n]*([\w/@]+)", re.MULTILINE)


@dataclass
class Unreadable:
    """A statement with a syntax error, and the predicates that it may have meant to define."""

    fault: InputError
    names: list[str]


def read_statements(text: str, file: str) -> Iterator[Clause | Include | Unreadable]:
    position, line = 0, 1
    while True:
        start = _match_end(_BETWEEN_STATEMENTS, text, position)
        if start == len(text):
            return
        line += text.count("\n", position, start)
        place = Place(file, line, start - text.rfind("\n", 0, start))
        if text[start] == "#":
            position = _match_end(_REST_OF_LINE, text, start)
            yield Unreadable(place.fault("a comment after a clause starts with %, not #"), [])
            continue
        position = _match_end(_STATEMENT, text, start)
        statement = text[start:position]
        line += statement.count("\n")
        try:
            yield _parse(statement, place)
        except InputError as fault:
            yield Unreadable(fault, _LEADING_NAME.findall(statement))


def _match_end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _parse(statement: str, start: Place) -> Clause | Include:
    builder = _Builder(start)
    try:
        built = builder.transform(_parser().parse(statement))
    except UnexpectedInput as error:
        raise _syntax_fault(error, statement, builder) from None
    if builder.faults:
        raise builder.faults[0]
    return built


def _syntax_fault(error: UnexpectedInput, statement: str, builder: _Builder) -> InputError:
    place = builder.place(error)
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return place.fault("the file ends inside this clause; a clause ends with '.'")
    found = str(error.token) if isinstance(error, UnexpectedToken) else statement[error.pos_in_stream or 0]
    narrow = "." if found == "。" else unicodedata.normalize("NFKC", found)
    if narrow != found and narrow.isascii() and not narrow.isalnum():
        return place.fault(f"'{found}' is a full-width mark; type '{narrow}', or put it in quotes")
    if found in "'\"":
        return place.fault("this quote is not closed on its line")
    if not isinstance(error, UnexpectedToken):
        return place.fault(f"unexpected character {found!r}; a constant with such marks needs quotes")
    accepted = error.accepts or error.expected
    wanted = " or ".join(word for terminal, word in _TERMINAL_WORDS.items() if terminal in accepted)
    return place.fault(f"unexpected {found!r}; expected {wanted}")


@v_args(inline=True)
class _Builder(Transformer[Token, Any]):
    """Turns the parse tree of one statement, which starts at `origin`, into syntax objects."""

    def __init__(self, origin: Place) -> None:
        super().__init__(visit_tokens=False)
        self.origin = origin
        self.faults: list[InputError] = []
        self.blanks = 0

    def place(self, item: Any) -> Place:
        file, line, column = self.origin
        return Place(file, line + item.line - 1, item.column + (column - 1 if item.line == 1 else 0))

    def term(self, token: Token) -> Term:
        if token.type == "QUOTED":
            return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
        if token == "_":
            self.blanks += 1
            return Variable("_", self.blanks, self.place(token))
        if token[0] == "_" or "A" <= token[0] <= "Z":
            return Variable(str(token), 0, self.place(token))
        return str(token)

    def atom(self, functor: Token, *arguments: Token) -> Atom:
        name, args = str(self.term(functor)), tuple(map(self.term, arguments))
        if functor.endswith("#") and args:
            return Atom(name[:-1], args[:-1], self.place(functor), weight=args[-1])
        return Atom(name, args, self.place(functor))

    def comparison(self, left: Token, operator: Token, right: Token) -> Atom:
        return Atom(_COMPARISONS[operator], (self.term(left), self.term(right)), self.place(left))

    def goal(self, negation: Token | None, atom: Atom) -> Atom:
        return replace(atom, negated=True) if negation else atom

    def goals(self, *items: Any) -> tuple[Any, ...]:
        return items

    templates = groups = goals

    def group(self, templates: tuple[Atom, ...], generator: tuple[Atom, ...] | None) -> FeatureGroup:
        return FeatureGroup(templates, generator or ())

    def features(self, groups: tuple[FeatureGroup, ...] | None) -> tuple[FeatureGroup, ...]:
        return groups or ()

    def clause(
        self, head: Atom, body: tuple[Atom, ...] | None, features: tuple[FeatureGroup, ...] | None
    ) -> Clause:
        if head.weight is not None:
            self.faults.append(
                head.place.fault(f"only facts have weights, so a rule cannot define {head.name}#")
            )
        return Clause(head, body or (), features or ())

    def include(self, directive: Atom) -> Include:
        if directive.signature != ("include", 1) or not isinstance(directive.args[0], str):
            self.faults.append(
                directive.place.fault("a clause needs a head, unless it is :- include('file').")
            )
            return Include("", directive.place)
        return Include(directive.args[0], directive.place)

    def start(self, statement: Tree[Token]) -> Any:
        return statement
