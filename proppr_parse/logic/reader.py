"""The text of one rule file to clauses. Reading goes on past an error, so that all are found."""

from __future__ import annotations

import re
import string
import unicodedata
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from functools import cache
from typing import Any, cast

from lark import Lark, Token, Tree, UnexpectedInput, UnexpectedToken

from proppr_parse.logic.syntax import Atom, Clause, Either, FeatureGroup, Include, Place, Term, Variable
from proppr_parse.support.errors import InputError

_GRAMMAR = r"""
?start: clause | include
include: _IF atom "."
clause: atom [_IF [alternatives]] [features] "."
features: "{" [groups] "}" | "#" groups
groups: group (";" group)*
group: templates [":" goals]
templates: atom ("," atom)*
goals: goal ("," goal)*
alternatives: goals (";" goals)*
goal: [NOT] (atom | comparison) | [NOT] "(" alternatives ")" -> bracketed
comparison: (NAME | QUOTED) OPERATOR (NAME | QUOTED)
atom: (NAME | QUOTED) ("(" (_argument ("," _argument)*)? ")")?
_argument: NAME | QUOTED | HASH_NAME

_IF.2: ":-"
NOT.2: /not\s+(?=[\w'"@\/])|\\\+/ | NOT_BEFORE_GOALS
// Before plain arguments, as in not(a), the word names a predicate. Goals have a bracket or an operator.
NOT_BEFORE_GOALS: /not\s*(?=\((?:'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*"|%[^\n]*\n|[^()'"%;<>=\\])*[(;<>=\\])/
OPERATOR: /=<|<=|>=|\\=|!=|<|>|=/
NAME: /[-+]?[0-9]+(\.[0-9]+)?([eE][-+]?[0-9]+)?(?![\w#\/@])|[\w\/@][\w#\/@]*/
HASH_NAME: /#[\w#\/@]*/
QUOTED: /'([^'\\\n]|\\.)*'|"([^"\\\n]|\\.)*"/
SKIPPED.3: /%[^\n]*|\n#[^\n]*|[^\S\n]+|\n/
%ignore SKIPPED
"""

# docs/rules.md states these limits.
LONGEST_CLAUSE = 1_000_000
MOST_GOALS = 10_000
MOST_ARGUMENTS = 1_000
MOST_FAULTS = 1_000
DEEPEST_BRACKETS = 20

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
_NARROW_MARKS = {"。": ".", "、": ",", "‘": "'", "’": "'", "“": '"', "”": '"'}
_HINTS = {"(": "; an argument cannot have arguments"}
_TERMINAL_WORDS = {
    "NAME": "a name",
    "_IF": "':-'",
    "DOT": "'.'",
    "COMMA": "','",
    "RPAR": "')'",
    "RBRACE": "'}'",
}

# Between clauses, a line whose first mark is # is a comment. Inside one, only # in column 1 is.
_BETWEEN_STATEMENTS = re.compile(r"(?:^[^\S\n]*#[^\n]*|%[^\n]*|\s)*+", re.MULTILINE)
_STATEMENT = re.compile(
    r"""(?:%[^\n]*|\n\#[^\n]*|'(?:[^'\\\n]|\\.)*'|"(?:[^"\\\n]|\\.)*"|\\['"]|[0-9]\.(?=[0-9])|[^.])*+\.?"""
)
_FEATURE_LINE = re.compile(r"\n#[^\n]*?\.(?=[^\S\n]*(?:%|$))", re.MULTILINE)
_FEATURE_LINES_TRIED = 100
_REST_OF_LINE = re.compile(r"[^\n]*")
_LEADING_NAME = re.compile(r"^[^\S\n]*([\w/@]+)", re.MULTILINE)


@dataclass
class Unreadable:
    """A statement with a syntax error, and the predicates that it may have meant to define."""

    fault: InputError
    names: list[str]


def read_statements(text: str, file: str) -> Iterator[Clause | Include | Unreadable]:
    text = text.removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
    place, start, position, faults = Place(file, 1, 1), 0, 0, 0
    statement: Clause | Include | Unreadable
    while True:
        previous, start = start, _match_end(_BETWEEN_STATEMENTS, text, position)
        if start == len(text):
            return
        place = _place_after(place, text[previous:start])
        if faults == MOST_FAULTS:
            fault = place.fault(f"reading stops here, after {MOST_FAULTS:,} faults; is this a rule file?")
            yield Unreadable(fault, _LEADING_NAME.findall(text, start))
            return
        if text[start] == "#":
            position = _match_end(_REST_OF_LINE, text, start)
            statement = Unreadable(place.fault("a comment after a clause starts with %, not #"), [])
        else:
            statement, length = _read_statement(text[start : _match_end(_STATEMENT, text, start)], place)
            position = start + length
        faults += isinstance(statement, Unreadable)
        yield statement


def _read_statement(text: str, place: Place) -> tuple[Clause | Include | Unreadable, int]:
    """Also returns how much of the text the statement takes.

    Inside a clause, a line with # in column 1 is a comment. But old rule files may have a clause's
    features there, so if the line completes the clause, it is whichever of the two makes sense.
    """
    statement = _parse_or_fault(text, place)
    for tried, line in enumerate(_FEATURE_LINE.finditer(text)):
        if tried == _FEATURE_LINES_TRIED or tried * line.end() > LONGEST_CLAUSE:
            break
        mark = line.start() + 1
        featured = _parse_or_fault(text[: line.end()], place, features_at=mark)
        if isinstance(featured, Clause) and isinstance(statement, Unreadable):
            return featured, line.end()
        if isinstance(featured, Clause):
            fault = _place_after(place, text[:mark]).fault(
                "this line may be a comment or the clause's features: start a comment with %, indent features"
            )
            return Unreadable(fault, _LEADING_NAME.findall(text)), len(text)
    return statement, len(text)


def _place_after(place: Place, text: str) -> Place:
    lines = text.count("\n")
    return Place(
        place.file, place.line + lines, len(text) - text.rfind("\n") if lines else place.column + len(text)
    )


def _match_end(pattern: re.Pattern[str], text: str, position: int) -> int:
    match = pattern.match(text, position)
    return match.end() if match else position


@cache
def _parser() -> Lark:
    return Lark(_GRAMMAR, parser="lalr")


def _parse_or_fault(statement: str, start: Place, features_at: int = 0) -> Clause | Include | Unreadable:
    if len(statement) > LONGEST_CLAUSE:
        fault = start.fault(f"this clause has more than {LONGEST_CLAUSE:,} characters, which is the limit")
        return Unreadable(fault, _LEADING_NAME.findall(statement))
    builder = _Builder(start)
    if features_at:
        # A blank before the mark keeps it from starting a comment.
        builder.indented_line = statement.count("\n", 0, features_at) + 1
        statement = f"{statement[:features_at]} {statement[features_at:]}"
    try:
        built = builder.transform(_parser().parse(statement))
        if not builder.faults:
            return built
    except UnexpectedInput as error:
        builder.faults.append(builder.place(error).fault(_syntax_cause(error, statement)))
    return Unreadable(builder.faults[0], _LEADING_NAME.findall(statement))


def _syntax_cause(error: UnexpectedInput, statement: str) -> str:
    if isinstance(error, UnexpectedToken) and error.token.type == "$END":
        return "the file ends inside this clause; a clause ends with '.'"
    position = error.pos_in_stream or 0
    found = str(error.token) if isinstance(error, UnexpectedToken) else statement[position]
    narrow = _NARROW_MARKS.get(found) or unicodedata.normalize("NFKC", found)
    if narrow != found and len(narrow) == 1 and narrow in string.punctuation:
        return f"'{found}' is a full-width mark; type {narrow!r}, or put it in quotes"
    if found in ("'", '"'):
        return "this quote is not closed on its line"
    if not isinstance(error, UnexpectedToken):
        return f"unexpected character {found!r}; a constant with such marks needs quotes"
    # By the time of its error the parser has closed lists, so it no longer knows that ',' would do.
    before = _parser().parse_interactive(statement[:position])
    before.exhaust_lexer()
    accepted = before.accepts()
    wanted = " or ".join(word for terminal, word in _TERMINAL_WORDS.items() if terminal in accepted)
    hint = _HINTS.get(found, "") if "NAME" not in accepted else ""
    if "DOT" in accepted and not statement[:position].rpartition("\n")[2].strip():
        hint = hint or "; does the clause before this line lack its '.'?"
    return f"unexpected {found!r}; expected {wanted}{hint}"


class _Builder:
    """Turns the parse tree of one statement, which starts at `origin`, into syntax objects."""

    def __init__(self, origin: Place) -> None:
        self.origin = origin
        self.faults: list[InputError] = []
        self.blanks = 0
        self.indented_line = 0

    def transform(self, tree: Tree[Token]) -> Clause | Include:
        """Calls the method of each rule, children first. Lark's transformers take as long as its parser."""
        nodes, waiting = [], [tree]
        while waiting:
            nodes.append(waiting.pop())
            waiting += (child for child in nodes[-1].children if isinstance(child, Tree))
        built: dict[int, Any] = {}
        for node in reversed(nodes):
            built[id(node)] = getattr(self, node.data)(*(built.get(id(each), each) for each in node.children))
        return cast(Clause | Include, built[id(tree)])

    def place(self, item: Any) -> Place:
        file, line, column = self.origin
        shift = column - 1 if item.line == 1 else -(item.line == self.indented_line)
        return Place(file, line + item.line - 1, item.column + shift)

    def term(self, token: Token) -> Term:
        if token.type == "QUOTED":
            return re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), token[1:-1])
        if token == "_":
            self.blanks += 1
            return Variable("_", self.blanks, self.place(token))
        if token[0] == "_" or "A" <= token[0] <= "Z":
            return Variable(str(token), 0, self.place(token))
        return str(token).removeprefix("+")

    def atom(self, functor: Token, *arguments: Token) -> Atom:
        name, args = str(self.term(functor)), tuple(map(self.term, arguments))
        if len(args) > MOST_ARGUMENTS:
            cause = f"{name} has {len(args):,} arguments, and the limit is {MOST_ARGUMENTS:,}"
            self.faults.append(self.place(functor).fault(cause))
        if functor.endswith("#") and args:
            return Atom(name[:-1], args[:-1], self.place(functor), weight=args[-1])
        return Atom(name, args, self.place(functor))

    def comparison(self, left: Token, operator: Token, right: Token) -> Atom:
        return Atom(_COMPARISONS[operator], (self.term(left), self.term(right)), self.place(left))

    def goal(self, negation: Token | None, atom: Atom) -> tuple[Atom, ...]:
        return (replace(atom, negated=True) if negation else atom,)

    def bracketed(self, negation: Token | None, goals: tuple[Atom, ...]) -> tuple[Atom, ...]:
        if not negation:
            return goals
        if len(goals) == 1 and not goals[0].negated:
            return (replace(goals[0], negated=True),)
        return self.either([goals], negated=True)

    def alternatives(self, *branches: tuple[Atom, ...]) -> tuple[Atom, ...]:
        return branches[0] if len(branches) == 1 else self.either(branches)

    def either(self, branches: Sequence[tuple[Atom, ...]], negated: bool = False) -> tuple[Atom, ...]:
        either = Either.of(branches, branches[0][0].place, negated)
        if either.depth <= DEEPEST_BRACKETS:
            return (either,)
        self.faults.append(either.place.fault(f"goals are nested more than {DEEPEST_BRACKETS} deep here"))
        return branches[0]

    def goals(self, *runs: tuple[Atom, ...]) -> tuple[Atom, ...]:
        goals = tuple(goal for run in runs for goal in run)
        if len(goals) > MOST_GOALS:
            cause = f"this list has {len(goals):,} goals, and the limit is {MOST_GOALS:,}"
            self.faults.append(goals[0].place.fault(cause))
        return goals

    def templates(self, *items: Any) -> tuple[Any, ...]:
        return items

    groups = templates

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
        if not re.fullmatch(r"[^\0-\x1f]+", directive.args[0]):
            self.faults.append(directive.place.fault(f"{directive.args[0]!r} cannot name a file"))
        return Include(directive.args[0], directive.place)
