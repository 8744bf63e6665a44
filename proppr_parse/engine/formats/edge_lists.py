"""Parses the edge fields of a `.grounded` file: `1->2:5@1.0,6@0.5`."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from proppr_parse.support.jit import inline, kernel

_TAB, _NEWLINE, _COMMA, _POINT, _MINUS, _PLUS, _GREATER, _COLON, _AT, _ZERO, _NINE = b"\t\n,.-+>:@09"
_EXPONENT, _SMALL_EXPONENT = b"Ee"
_MOST_DIGITS = 9
_FAULT = -1


class Edges(NamedTuple):
    """Line k has edges `starts[k]:starts[k + 1]`, and edge e has features `uses[e]:uses[e + 1]`."""

    starts: np.ndarray
    source: np.ndarray
    target: np.ndarray
    uses: np.ndarray
    feature: np.ndarray
    value: np.ndarray


class BadEdge(Exception):
    def __init__(self, line: int, field: str) -> None:
        super().__init__(line, field)
        self.line, self.field = line, field


def parse_edges(lines: list[str]) -> Edges:
    text = bytearray("\n".join([*lines, ""]), "utf-8")
    count, uses = text.count(b">"), text.count(b"@")
    sizes = len(lines) + 1, count, count, count + 1, uses
    edges = Edges(*(np.zeros(size, np.int64) for size in sizes), np.zeros(uses))  # type: ignore[call-arg]
    start = _parse(np.frombuffer(text, np.uint8), edges)
    if start < len(text):
        field = text[start : start + 60].decode(errors="replace").split("\n")[0].split("\t")[0]
        raise BadEdge(text.count(b"\n", 0, start), field)
    return edges


@kernel
def _parse(text: np.ndarray, edges: Edges) -> int:
    """Returns where the first faulty edge starts, or else the length of the text."""
    at = line = edge = 0
    while at < len(text):
        if text[at] != _NEWLINE:
            end = _parse_edge(text, at, edge, edges)
            if end == _FAULT or not (text[end] == _TAB or text[end] == _NEWLINE):
                return at
            at, edge = end, edge + 1
        if text[at] == _NEWLINE:
            line += 1
            edges.starts[line] = edge
        at += 1
    return at


@inline
def _parse_edge(text: np.ndarray, at: int, edge: int, edges: Edges) -> int:
    source, at = _integer(text, at)
    if source == _FAULT or text[at] != _MINUS or text[at + 1] != _GREATER:
        return _FAULT
    target, at = _integer(text, at + 2)
    if target == _FAULT or text[at] != _COLON:
        return _FAULT
    use = edges.uses[edge]
    while True:
        feature, at = _integer(text, at + 1)
        if feature == _FAULT or text[at] != _AT:
            return _FAULT
        edges.feature[use] = feature
        edges.value[use], at = _decimal(text, at + 1)
        use += 1
        if at == _FAULT or text[at] != _COMMA:
            edges.source[edge], edges.target[edge], edges.uses[edge + 1] = source, target, use
            return at


@inline
def _integer(text: np.ndarray, start: int) -> tuple[int, int]:
    number, at = 0, start
    while _ZERO <= text[at] <= _NINE and at - start < _MOST_DIGITS:
        number, at = 10 * number + (text[at] - _ZERO), at + 1
    return number if at > start else _FAULT, at


@inline
def _sign(text: np.ndarray, at: int) -> tuple[int, int]:
    return -1 if text[at] == _MINUS else 1, at + (text[at] == _MINUS or text[at] == _PLUS)


@inline
def _decimal(text: np.ndarray, at: int) -> tuple[float, int]:
    sign, at = _sign(text, at)
    number, scale, digits, after_point = 0.0, 1.0, 0, False
    while _ZERO <= text[at] <= _NINE or (text[at] == _POINT and not after_point):
        if text[at] == _POINT:
            after_point = True
        else:
            number, digits = 10 * number + (text[at] - _ZERO), digits + 1
            scale *= 10 if after_point else 1
        at += 1
    if text[at] == _EXPONENT or text[at] == _SMALL_EXPONENT:
        direction, at = _sign(text, at + 1)
        exponent, at = _integer(text, at)
        if exponent == _FAULT:
            return 0.0, _FAULT
        number *= 10.0 ** float(direction * exponent)
    return sign * number / scale, at if digits else _FAULT
