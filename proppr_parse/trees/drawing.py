"""A dependency tree as SVG: words in a row, with an arrow from each head to its dependent."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import accumulate
from typing import TYPE_CHECKING, NamedTuple
from xml.etree.ElementTree import Element

from proppr_parse.trees import svg

if TYPE_CHECKING:
    from proppr_parse.trees.sentence import Sentence, Token

_WORD_SIZE, _NOTE_SIZE = 17, 10
_GAP, _MARGIN, _RISE, _WORD_ROW = 14, 10, 17, 42
_PLAIN_LABELS = ("_", "dep", "root", "punct")


class _Arc(NamedTuple):
    word: int
    head: int
    level: int


def draw_tree(sentence: Sentence, other_heads: Sequence[int | None] = (), focus: int | None = None) -> str:
    """Where `other_heads` differ, they are drawn green below the words and the sentence's own arcs red.

    Heads need not make a tree. Each word and arc carries `data-token`, and each arc `data-head`.
    """
    tokens = sentence.tokens
    differing = {
        word: other
        for word, (own, other) in enumerate(zip(sentence.heads, other_heads, strict=False), 1)
        if other is not None and other != own
    }
    above = _stacked(dict(enumerate(sentence.heads, 1)), len(tokens))
    below = _stacked(differing, len(tokens))
    widths = [_width(token, number) for number, token in enumerate(tokens, 1)]
    ends = list(accumulate(widths, initial=float(_MARGIN)))
    centres = [0.0, *(end + width / 2 for end, width in zip(ends, widths, strict=False))]
    top = _MARGIN + _height(above)
    bottom = top + _WORD_ROW
    label = " ".join(token.form for token in tokens)
    picture = svg.canvas(ends[-1] + _MARGIN, bottom + _height(below) + _MARGIN, label)

    # Long arcs go first, so that a click where two meet finds the short one.
    for arc in reversed(above):
        token = tokens[arc.word - 1]
        colour = svg.RED if arc.word in differing else svg.BLUE if arc.word == focus else svg.INK
        _draw_arc(picture, arc, centres, top, -1, colour, token, arc.word == focus)
    for arc in reversed(below):
        _draw_arc(picture, arc, centres, bottom, 1, svg.GREEN, None, arc.word == focus)
    for number, (token, width) in enumerate(zip(tokens, widths, strict=True), 1):
        _draw_word(picture, token, number, centres[number], top, width, number == focus)
    return svg.serialized(picture)


def _note(token: Token, number: int) -> str:
    return str(number) if token.tag == "_" else f"{number} {token.tag}"


def _label(token: Token | None) -> str:
    return "" if token is None or token.deprel in _PLAIN_LABELS else token.deprel


def _width(token: Token, number: int) -> float:
    small = (svg.text_width(text, _NOTE_SIZE) for text in (_note(token, number), _label(token)))
    return _GAP + max(svg.text_width(token.form, _WORD_SIZE), *small)


def _height(arcs: list[_Arc]) -> int:
    return _RISE * max((arc.level + (arc.head == 0) for arc in arcs), default=0)


def _stacked(heads: dict[int, int | None] | dict[int, int], count: int) -> list[_Arc]:
    """Short arcs first. Each lies one level over those that it spans, and the root's over all."""
    pairs = [(word, head) for word, head in heads.items() if head and head != word and 0 < head <= count]
    level_of_gap = [0] * (count + 1)
    arcs = []
    for word, head in sorted(pairs, key=lambda pair: abs(pair[0] - pair[1])):
        left, right = sorted((word, head))
        level = 1 + max(level_of_gap[left:right])
        level_of_gap[left:right] = [level] * (right - left)
        arcs.append(_Arc(word, head, level))
    return arcs + [_Arc(word, 0, max(1, *level_of_gap)) for word, head in heads.items() if head == 0]


def _draw_arc(
    picture: Element,
    arc: _Arc,
    centres: list[float],
    base: float,
    side: int,
    colour: str,
    token: Token | None,
    bold: bool,
) -> None:
    """`side` is -1 above the words and 1 below."""
    tip, far = centres[arc.word], base + side * _RISE * arc.level
    if arc.head == 0:
        path, label, middle = f"M{tip:.1f} {far + side * 5}V{base + side * 5}", "root", tip
        label_height = far + side * 12 + 3
    else:
        way = 1 if arc.word > arc.head else -1
        # Higher arcs leave nearer the middle of their head, so that its arcs do not cross.
        foot = centres[arc.head] + way * max(4.0, 15.0 - 3.5 * arc.level)
        path = (
            f"M{foot:.1f} {base}V{far - side * 8}q0 {side * 8} {way * 8} {side * 8}"
            f"H{tip - way * 8:.1f}q{way * 8} 0 {way * 8} {-side * 8}V{base + side * 5}"
        )
        label, middle, label_height = _label(token), (foot + tip) / 2, far - 3
    confidence = None if token is None else token.confidence
    group = svg.add(picture, "g", class_="arc", data_token=arc.word, data_head=arc.head, color=colour)
    svg.add(
        group, "title", f"{arc.head} → {arc.word}" + ("" if confidence is None else f": {confidence:.2f}")
    )
    svg.add(group, "path", d=path, fill="none", stroke="#fff", stroke_opacity=0, stroke_width=11)
    dashes = "4 3" if confidence is not None and confidence < 0.5 else None
    line = {"stroke": "currentColor", "stroke_width": 2.4 if bold else 1.2, "stroke_dasharray": dashes}
    svg.add(group, "path", None, class_="line", d=path, fill="none", **line)
    svg.add(group, "path", d=f"M{tip:.1f} {base}l-3.5 {side * 7}h7z", fill="currentColor")
    if label:
        style = {"font_size": _NOTE_SIZE, "text_anchor": "middle", "fill": svg.FAINT}
        svg.add(group, "text", label, x=middle, y=label_height, **style)


def _draw_word(
    picture: Element, token: Token, number: int, centre: float, top: float, width: float, focused: bool
) -> None:
    group = svg.add(picture, "g", class_="word", data_token=number, text_anchor="middle")
    box = {"x": centre - width / 2 + 2, "y": top + 2, "width": width - 4, "height": _WORD_ROW - 4, "rx": 5}
    svg.add(group, "rect", None, fill="#e3edfc" if focused else "#fff", **box)
    svg.add(group, "text", token.form, x=centre, y=top + 21, font_size=_WORD_SIZE, fill=svg.INK)
    svg.add(group, "text", _note(token, number), x=centre, y=top + 35, font_size=_NOTE_SIZE, fill=svg.FAINT)
