"""Learned weights by feature name, and ProPPR's params file."""

from __future__ import annotations

import logging
import re
from collections.abc import Iterator, Mapping
from functools import cached_property
from itertools import chain

import numpy as np

from proppr_parse.engine.formats.fields import read_fields
from proppr_parse.engine.settings import Squash
from proppr_parse.logic.values import LARGEST_WEIGHT
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output, display_name

log = logging.getLogger(__name__)

_HEADER = re.compile(r"#!\s*(?:squashingFunction|weightingScheme)\s*[=:](.*)", re.IGNORECASE)
_IN_MEMORY = "<params>"


class WeightList:
    """Feature names as ProPPR prints them, with their weights and the lines that they were read from."""

    def __init__(
        self, names: list[str], values: np.ndarray, file: str = _IN_MEMORY, lines: np.ndarray | None = None
    ) -> None:
        self.names, self.values, self._file, self._lines = names, values, file, lines

    def fault(self, entry: int | np.integer, cause: str) -> InputError:
        return InputError(cause, self._file, None if self._lines is None else int(self._lines[entry]))


class Params(Mapping[str, float]):
    """A read-only mapping from features such as `"cue(salt,cooking)"` to weights, for one edge function."""

    def __init__(self, weights: Mapping[str, float], squash: str) -> None:
        self._squash = Squash.named(squash)
        for name in weights:
            if not isinstance(name, str) or not name.strip() or "\n" in name or "\t" in name:
                raise InputError(f"a feature name is one line of text such as 'f(a,b)', not {name!r}")
        self._list = _checked(WeightList(list(weights), np.array(list(weights.values()), np.float64)))

    @classmethod
    def load(cls, path: FilePath, squash: str | None = None, *, encoding: str | None = None) -> Params:
        """Read a params file. `squash` is needed if the file has no header, and must agree with one."""
        weights, named = read_params(path, None if squash is None else Squash.named(squash), encoding)
        if named is None:
            cause = "there is no '#! squashingFunction=' line; name the edge function with --squash"
            raise InputError(cause, display_name(path))
        return params_of(weights, named)

    def save(self, path: FilePath) -> None:
        """Write ProPPR's params file, with its six significant digits."""
        names, values = self._list.names, self._list.values.tolist()
        with atomic_output(path) as stream:
            stream.write(f"#! squashingFunction={self._squash.header}\n")
            stream.write(
                "%s\t%.6g\n" * len(names) % tuple(chain.from_iterable(zip(names, values, strict=True)))
            )

    @property
    def squash(self) -> str:
        """The name of the edge function."""
        return self._squash.option

    @cached_property
    def _by_name(self) -> dict[str, float]:
        return dict(zip(self._list.names, self._list.values.tolist(), strict=True))

    def __getitem__(self, feature: str) -> float:
        return self._by_name[feature]

    def __iter__(self) -> Iterator[str]:
        return iter(self._by_name)

    def __len__(self) -> int:
        return len(self._by_name)

    def __repr__(self) -> str:
        return f"<Params: {len(self):,} weights for {self.squash}>"


def params_of(weights: WeightList, squash: Squash) -> Params:
    params = Params({}, squash.option)
    params._list = weights
    return params


def listed(params: Params) -> WeightList:
    return params._list


def read_params(
    path: FilePath, squash: Squash | None = None, encoding: str | None = None
) -> tuple[WeightList, Squash | None]:
    """The weights, and the edge function of the header or else the given one."""
    file = display_name(path)

    def read_header(line: int, comment: str) -> None:
        nonlocal squash
        if not (header := _HEADER.match(comment)):
            return
        try:
            named = Squash.named(header[1])
        except InputError as error:
            raise InputError(error.cause, file, line) from None
        if squash is not None and squash != named:
            raise InputError(f"these weights are for {named.option}, not {squash.option}", file, line)
        squash = named

    names: list[str] = []
    values, numbers = [np.zeros(0)], [np.zeros(0, np.int64)]
    for lines in read_fields(path, encoding, read_header):
        lines.require(lines.widths == 2, "a line of params is a feature, one tab and a weight")
        fields = lines.all_strings()
        names += fields[::2]
        values.append(lines.decimals(fields[1::2], range(len(lines.numbers)), "the weight"))
        numbers.append(lines.numbers)
    weights = _checked(WeightList(names, np.concatenate(values), file, np.concatenate(numbers)))
    if not names:
        log.warning("%s has no weights", file)
    elif len(set(names)) < len(names):
        last = dict(zip(names, weights.values.tolist(), strict=True))
        if (replaced := weights.values != [last[name] for name in names]).any():
            cause = f"{names[replaced.argmax()]} gets another weight further on, which replaces this one"
            log.warning("%s", weights.fault(replaced.argmax(), cause))
    return weights, squash


def _checked(weights: WeightList) -> WeightList:
    if not (fits := np.abs(weights.values) <= LARGEST_WEIGHT).all():
        cause = f"the weight of {weights.names[fits.argmin()]} is not a number between -1e38 and 1e38"
        raise weights.fault(fits.argmin(), cause)
    return weights
