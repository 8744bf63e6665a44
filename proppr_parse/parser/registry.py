"""Predicates that users write in Python. Parsers and queries that are made afterwards can call them.

Nothing here loads Numba.
"""

from __future__ import annotations

import pickle
from collections.abc import Callable, Collection, Iterable, Iterator
from dataclasses import dataclass
from functools import partial
from typing import Any, Literal, TypeVar, overload

from proppr_parse.logic.relations import TESTS, Relations, Stored
from proppr_parse.logic.syntax import Signature
from proppr_parse.parser.predicates import BUILT_IN
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, read_text
from proppr_parse.trees.sentence import Sentence, Token

Function = TypeVar("Function", bound=Callable[..., Any])


@dataclass(frozen=True)
class PythonPredicate:
    """The first `tokens` arguments are tokens. The function is of a word, of a sentence, or gives `rows`."""

    signature: Signature
    function: Callable[[Any], Any]
    of: Literal["word", "sentence", "rows"]
    tokens: int = 1

    def values(self, argument: str | Sentence) -> list[tuple[str, ...]]:
        """What follows the token in each fact. An answer is a value, several, or None or False for none."""
        answer = self.function(argument)
        if self.signature.arity == 1:
            return [()] if (list(answer) if isinstance(answer, Iterator) else answer) else []
        several = isinstance(answer, Iterable) and not isinstance(answer, str)
        given = (value for value in (answer if several else [answer]) if value is not None)
        return [(text,) for text in dict.fromkeys(str(value) for value in given if value is not False)]

    def rows(self, sentence: Sentence) -> Iterable[tuple[Any, ...]]:
        """The distinct facts of a sentence, with each token as its index there."""
        if self.of == "word":
            return [(n, *row) for n, token in enumerate(sentence.tokens) for row in self.values(token.form)]
        if self.of == "sentence":
            return [(n, *row) for row in self.values(sentence) for n in range(len(sentence.tokens))]
        places = {id(token): place for place, token in enumerate(sentence.tokens)}
        return dict.fromkeys(self._checked(row, places) for row in self.function(sentence) or ())

    def _checked(self, row: Any, places: dict[int, int]) -> tuple[Any, ...]:
        row = (row,) if isinstance(row, Token) else row
        fits = isinstance(row, tuple | list) and len(row) == self.signature.arity
        if not fits or [id(part) in places for part in row] != [n < self.tokens for n in range(len(row))]:
            shape = (
                f"{self.tokens} of the sentence's tokens and then {self.signature.arity - self.tokens} values"
            )
            raise InputError(f"the Python predicate {self.signature} must give {shape}, not {row!r:.80}")
        return (*(places[id(token)] for token in row[: self.tokens]), *map(str, row[self.tokens :]))


REGISTERED: dict[Signature, PythonPredicate] = {}


def word_predicate(function: Function) -> Function:
    """Make a function of a word, as typed, into two predicates of its name.

    `name(T)` holds where it gives something true, and `name(T, V)` for each value that it gives.
    """
    for arity in (1, 2):
        _register(PythonPredicate(Signature(function.__name__, arity), function, "word"))
    return function


@overload
def sentence_predicate(function: Function) -> Function: ...
@overload
def sentence_predicate(*, tokens: int, values: int = 0) -> Callable[[Function], Function]: ...
def sentence_predicate(function: Any = None, *, tokens: int = 0, values: int = 0) -> Any:
    """As `word_predicate`, for a function of a `Sentence`: what it gives holds for each of its tokens.

    With `tokens`, the function yields facts, as tuples of that many tokens and then `values`.
    """
    if tokens < 0 or values < 0 or (values and not tokens):
        raise InputError(
            "a sentence predicate that yields facts needs tokens=1 or more, and values=0 or more"
        )
    if function is None:
        return partial(sentence_predicate, tokens=tokens, values=values)
    for arity in [tokens + values] if tokens else (1, 2):
        signature = Signature(function.__name__, arity)
        _register(PythonPredicate(signature, function, "rows" if tokens else "sentence", tokens or 1))
    return function


def _register(predicate: PythonPredicate) -> None:
    signature = predicate.signature
    if any(signature.name == other.name for other in (*BUILT_IN, *TESTS)):
        raise InputError(f"{signature.name} is a built-in predicate; give the function another name")
    if not signature.name.isidentifier():
        raise InputError("a predicate is named after its function, so write it with def, not lambda")
    REGISTERED[signature] = predicate


def relations() -> Relations:
    return {signature: Stored(items=predicate.tokens) for signature, predicate in REGISTERED.items()}


def run_file(path: FilePath) -> None:
    """Run a Python file that registers predicates. As it is no module, workers get its functions by value."""
    try:
        code = compile(read_text(path), path, "exec")
    except SyntaxError as error:
        raise InputError(error.msg, path, error.lineno, error.offset) from None
    exec(code, {"__name__": "<predicates>", "__file__": str(path)})


def packed(wanted: Collection[Signature] | None = None) -> bytes:
    """What is registered, or just what is `wanted` of it, for `unpack` in another process."""
    chosen = {name: each for name, each in REGISTERED.items() if wanted is None or name in wanted}
    if not chosen:
        return b""
    import cloudpickle

    try:
        return bytes(cloudpickle.dumps(chosen))
    except (pickle.PicklingError, TypeError) as error:
        raise InputError(f"a Python predicate cannot be sent to workers ({error}); use --jobs 1") from None


def unpack(content: bytes) -> None:
    if content:
        REGISTERED.update(pickle.loads(content))
