"""Reads queries and their labelled answers, from `.examples` files or from memory."""

from __future__ import annotations

import logging
import os
import re
from collections.abc import Iterable, Iterator, Sequence
from dataclasses import dataclass
from itertools import islice
from pathlib import Path
from typing import NamedTuple

import numpy as np

from proppr_parse.engine.formats.atoms import (
    Atoms,
    Constant,
    Part,
    group_rows,
    likeliest_arguments,
    name_and_arguments,
)
from proppr_parse.engine.formats.fields import read_fields
from proppr_parse.logic.compiler import Pattern
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import Symbols
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

log = logging.getLogger(__name__)

# `"p(a,X)"`, or `("p", "a", None)`, in which None is a variable and all else is a constant.
Goal = str | tuple[object, ...]
GIVEN = -1

_IN_MEMORY = "<queries>"
_EXAMPLES_AT_ONCE = 2**14
_VARIABLE = re.compile(r"[A-Z_]\w*")
_NAME = re.compile(r"""[^\s,;|()"+-][^\s,;|()"]*""")
_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_PIECE = re.compile(rf"( *(?:{_QUOTED}) *|[^,]*),", re.DOTALL)
_SECOND_GOAL = re.compile(r"\)\.?[\s,;|]+[-+]?\w+\(")
_ESCAPES = {"n": "\n", "t": "\t"}


class Example(NamedTuple):
    """A query, with answers that are known to be right and to be wrong."""

    query: Goal
    right: Iterable[Goal] = ()
    wrong: Iterable[Goal] = ()


Examples = FilePath | Iterable[Goal | Example]


@dataclass
class QueryBatch:
    """Queries from number `first` (from 0) on. Goals are rows of a length, a name and arguments.

    `variables` has GIVEN or a variable's number for each argument; in `goals`, these are X1, X2...
    """

    file: str
    lines: np.ndarray
    first: int
    goals: np.ndarray
    variables: np.ndarray
    kinds: list[tuple[str, Pattern]]
    kind_of_query: np.ndarray
    label_query: np.ndarray
    label_args: np.ndarray
    label_sign: np.ndarray

    def __len__(self) -> int:
        return len(self.lines)

    def with_arguments(self, queries: np.ndarray, args: np.ndarray) -> np.ndarray:
        """The goals that these queries become with these arguments."""
        return np.hstack([self.goals[queries, :2], args])

    def fault(self, query: int | np.integer, cause: str) -> InputError:
        return InputError(cause, self.file, int(self.lines[query]))


class _Lines(NamedTuple):
    """Line `numbers[k]` has `fields[starts[k]:starts[k + 1]]`: text or, from memory, tuples of parts."""

    file: str
    numbers: np.ndarray
    starts: np.ndarray
    fields: np.ndarray

    def fault(self, row: int | np.integer, cause: str) -> InputError:
        return InputError(cause, self.file, int(self.numbers[row]))


def read_examples(
    source: Examples,
    symbols: Symbols,
    predicates: Iterable[Signature] = (),
    encoding: str | None = None,
    *,
    labelled: bool = True,
) -> Iterator[QueryBatch]:
    """A string or a path is a file. `predicates` and known constants show which commas part arguments."""
    reader = _BatchReader(symbols, predicates)
    if isinstance(source, str | os.PathLike):
        name, chunks = display_name(source), _file_lines(source, encoding)
        if isinstance(source, str) and source.endswith(")") and not Path(source).exists():
            raise InputError("no such file; to ask one query, put it in a list", source)
    else:
        name, chunks = _IN_MEMORY, _as_lines([source] if isinstance(source, Example) else source)
    first = 0
    for lines in chunks:
        yield reader.batch(_without_gaps(lines) if labelled else _queries_only(lines), first)
        first += len(lines.numbers)
    if not first and name != _IN_MEMORY:
        log.warning("%s has no queries", name)


def _file_lines(path: FilePath, encoding: str | None) -> Iterator[_Lines]:
    for lines in read_fields(path, encoding):
        yield _Lines(lines.file, lines.numbers, lines.starts, np.fromiter(lines.all_strings(), object))


def _as_lines(examples: Iterable[Goal | Example]) -> Iterator[_Lines]:
    waiting, first = iter(examples), 1
    while chunk := list(islice(waiting, _EXAMPLES_AT_ONCE)):
        rows = [_fields(example, number) for number, example in enumerate(chunk, first)]
        starts = np.cumsum([0, *map(len, rows)])
        fields = np.fromiter((field for row in rows for field in row), object, starts[-1])
        yield _Lines(_IN_MEMORY, np.arange(first, first + len(rows)), starts, fields)
        first += len(rows)


def _fields(example: Goal | Example, number: int) -> Sequence[str | tuple[Part, ...]]:
    def field(sign: str, goal: object) -> str | tuple[Part, ...]:
        if isinstance(goal, str) and goal.strip() and "\n" not in goal.strip():
            return sign + goal.strip()
        if isinstance(goal, tuple | list) and goal and isinstance(goal[0], str):
            args = goal[1:]
            if not any(isinstance(arg, list | tuple | set) or (sign and arg is None) for arg in args):
                return (sign + goal[0], *("_" if arg is None else Constant(str(arg)) for arg in args))
        cause = "write a goal as 'p(a,X)' or ('p', 'a', None), and labels as Example(query, right, wrong)"
        raise InputError(f"cannot read {goal!r}; {cause}", _IN_MEMORY, number)

    if isinstance(example, str):
        return [field("", text) for text in example.strip().split("\t")]
    if not isinstance(example, Example):
        return [field("", example)]
    fields = [field("", example.query)]
    for sign, goals in (("+", example.right), ("-", example.wrong)):
        fields += [field(sign, goal) for goal in ([goals] if isinstance(goals, str) else goals)]
    return fields


def _without_gaps(lines: _Lines) -> _Lines:
    kept = lines.fields != ""
    return _Lines(lines.file, lines.numbers, np.r_[0, np.cumsum(kept)][lines.starts], lines.fields[kept])


def _queries_only(lines: _Lines) -> _Lines:
    return _Lines(lines.file, lines.numbers, np.arange(len(lines.starts)), lines.fields[lines.starts[:-1]])


class _BatchReader:
    def __init__(self, symbols: Symbols, predicates: Iterable[Signature]) -> None:
        self._symbols = symbols
        self._arities: dict[str, set[int]] = {}
        for name, arity in predicates:
            self._arities.setdefault(name, set()).add(arity)
        self._noticed: set[str] = set()

    def batch(self, lines: _Lines, first: int) -> QueryBatch:
        queries = lines.starts[:-1]
        line_of = np.repeat(np.arange(len(queries)), np.diff(lines.starts))
        labels = np.flatnonzero(np.arange(len(line_of)) != queries[line_of])
        asked = self._split(lines, queries, np.arange(len(queries)))
        variables, goals = self._goals(asked, lines)
        samples, kind_of_query = group_rows(np.hstack([goals[:, :2], variables]))
        kinds = [self._kind(goals[query], variables[query]) for query in samples]
        owners = line_of[labels]
        args, signs = self._labels(lines, labels, owners, goals, variables)
        return QueryBatch(
            lines.file,
            lines.numbers,
            first,
            goals,
            variables,
            kinds,
            kind_of_query,
            *self._distinct(lines, owners, args, signs),
        )

    def _kind(self, goal: np.ndarray, variables: np.ndarray) -> tuple[str, Pattern]:
        pattern = variables[: goal[0] - 1].tolist()
        return self._symbols.text(int(goal[1])), tuple(None if n == GIVEN else n for n in pattern)

    def _split(
        self, lines: _Lines, fields: np.ndarray, owners: np.ndarray, arities: np.ndarray | None = None
    ) -> Atoms:
        """Queries, or labels that should have these `arities`."""
        written = lines.fields[fields].tolist()
        in_file = lines.file != _IN_MEMORY
        atoms = Atoms(written if in_file else [text if isinstance(text, str) else "" for text in written])
        if arities is None:
            samples, groups = group_rows(np.column_stack([atoms.ids[:, 0], atoms.lengths]))
            parts = atoms.parts
            fits = [
                atoms.lengths[row] - 1
                in self._arities.get(_name(parts[atoms.ids[row, 0]]), [atoms.lengths[row] - 1])
                for row in samples
            ]
            doubtful = ~np.array(fits)[groups]
        else:
            doubtful = atoms.lengths - 1 != arities
        for row in np.flatnonzero(doubtful | ~atoms.plain).tolist():
            try:
                arity = None if arities is None else int(arities[row])
                atoms.put(
                    row, self._parts(written[row], arity) if isinstance(written[row], str) else written[row]
                )
            except InputError as error:
                raise lines.fault(owners[row], error.cause) from None
        return atoms

    def _parts(self, atom: str, arity: int | None) -> list[Part]:
        halves = name_and_arguments(atom)
        if halves is None:
            raise InputError(f"cannot read {atom[:60]!r}; a goal looks like p(a,X), with a tab after it")
        name, inside = halves
        if inside is None or not inside.strip():
            return [name]
        pieces = _PIECE.findall(inside + ",")
        arities = self._arities.get(_name(name), set()) if arity is None else {arity}
        if len(pieces) not in arities:
            ways = likeliest_arguments(pieces, arities, self._is_known)
            sure = len(ways) == 1 and all(self._is_known(piece) for piece in ways[0] if piece not in pieces)
            # With no program, goals are only compared as text, so any way to split them will do.
            if sure or (ways and not self._arities):
                pieces = ways[0]
        if _SECOND_GOAL.search(inside) and not all(map(self._is_known, pieces)):
            cause = "a tab goes before each label, and a query of several goals needs a rule of its own"
            raise InputError(f"{atom[:60]!r} is more than one goal; {cause}")
        if any(not piece.strip() for piece in pieces):
            raise InputError(f"{atom[:60]!r} has an empty argument")
        return [name, *map(self._argument, pieces)]

    def _argument(self, piece: str) -> Part:
        text = piece.strip(" ")
        if text in self._symbols or not re.fullmatch(_QUOTED, text):
            return text
        return Constant(re.sub(r"\\(.)", lambda escape: _ESCAPES.get(escape[1], escape[1]), text[1:-1]))

    def _is_known(self, piece: str) -> bool:
        part = self._argument(piece)
        return isinstance(part, Constant) or part in self._symbols or _is_variable(part)

    def _goals(self, asked: Atoms, lines: _Lines) -> tuple[np.ndarray, np.ndarray]:
        """The `variables` and the `goals` of a batch."""
        parts, symbols, args = asked.parts, self._symbols, asked.ids[:, 1:]
        is_variable = np.fromiter(map(_is_variable, parts), bool, len(parts))[args]
        for part in np.unique(args[is_variable]).tolist():
            name = str(parts[part])
            if name in symbols and name != name.upper():
                cause = f"{name} is read as a variable; write '{name}' to mean the constant"
                self._notice("variable", lines.fault((args == part).any(axis=1).argmax(), cause))
        blank = parts.index("_") if "_" in parts else -1
        variables, count = np.full(args.shape, GIVEN, np.int32), np.zeros(len(args), np.int32)
        for column in range(args.shape[1]):
            number = count.copy()
            for earlier in range(column):
                same = (args[:, earlier] == args[:, column]) & (args[:, column] != blank)
                number[same] = variables[same, earlier]
            variables[:, column] = np.where(is_variable[:, column], number, GIVEN)
            count += variables[:, column] == count
        goals = np.zeros((len(args), 2 + args.shape[1]), np.int32)
        goals[:, 0] = asked.lengths
        for part in np.unique(asked.ids[:, 0]).tolist():
            name, rows = _name(parts[part]), asked.ids[:, 0] == part
            if name not in self._arities and not _NAME.fullmatch(name):
                raise lines.fault(
                    rows.argmax(), f"a line starts with a query such as p(a,X), not {name[:60]!r}"
                )
            goals[rows, 1] = symbols[name]
        given = asked.used[:, 1:] & ~is_variable
        goals[:, 2:][given] = self._values(parts, args[given])
        printed = np.array([symbols[f"X{number + 1}"] for number in range(count.max())], np.int32)
        goals[:, 2:][is_variable] = printed[variables[is_variable]]
        return variables, goals

    def _labels(
        self, lines: _Lines, fields: np.ndarray, owners: np.ndarray, goals: np.ndarray, variables: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray]:
        """The arguments and the signs of the labels, whose queries are `owners`."""
        args = np.zeros((len(fields), variables.shape[1]), np.int32)
        if not len(fields):
            return args, np.zeros(0, np.int32)
        asked = goals[owners]

        def require(holds: np.ndarray, cause: str) -> None:
            if not holds.all():
                label = lines.fields[fields[holds.argmin()]]
                shown = label if isinstance(label, str) else tuple(map(_text, label))
                raise lines.fault(owners[holds.argmin()], f"the label {shown!r} {cause}")

        atoms = self._split(lines, fields, owners, asked[:, 0] - 1)
        parts = atoms.parts
        signs, names = np.zeros((2, len(parts)), np.int32)
        for part in np.unique(atoms.ids[:, 0]).tolist():
            text = _text(parts[part])
            signs[part], names[part] = {"+": 1, "-": -1}.get(text[:1], 0), self._symbols[_name(text[1:])]
        require(signs[atoms.ids[:, 0]] != 0, "must start with + or -")
        same_predicate = (names[atoms.ids[:, 0]] == asked[:, 1]) & (atoms.lengths == asked[:, 0])
        require(same_predicate, "must have the name and the number of arguments of its query")
        used = atoms.used[:, 1:]
        args[:, : used.shape[1]][used] = self._values(parts, atoms.ids[:, 1:][used])
        stray = ((args != asked[:, 2:]) & (variables[owners] == GIVEN)).any(axis=1)
        if stray.any():
            cause = "a label differs from its query in a given argument, so it can never be an answer"
            self._notice("stray", lines.fault(owners[stray.argmax()], cause))
        return args, signs[atoms.ids[:, 0]]

    def _distinct(
        self, lines: _Lines, owners: np.ndarray, args: np.ndarray, signs: np.ndarray
    ) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        """Each label once, by query."""
        samples, groups = group_rows(np.column_stack([owners, args]))
        merged = np.where(np.bincount(groups, signs > 0, len(samples)) > 0, 1, -1).astype(np.int32)
        if (torn := merged[groups] != signs).any():
            cause = "an answer is labelled both + and -; it counts as right"
            self._notice("torn", lines.fault(owners[torn.argmax()], cause))
        return owners[samples], args[samples], merged

    def _values(self, parts: list[Part], ids: np.ndarray) -> np.ndarray:
        values = np.zeros(len(parts), np.int32)
        needed = np.flatnonzero(np.bincount(ids))
        values[needed] = [self._symbols[_text(parts[part])] for part in needed.tolist()]
        return values[ids]

    def _notice(self, kind: str, notice: InputError) -> None:
        if kind not in self._noticed:
            self._noticed.add(kind)
            log.warning("%s (later cases are not listed)", notice)


def _text(part: Part) -> str:
    return part if isinstance(part, str) else part.text


def _name(part: Part) -> str:
    return _text(part).strip().removesuffix(".")


def _is_variable(part: Part) -> bool:
    return isinstance(part, str) and _VARIABLE.fullmatch(part) is not None
