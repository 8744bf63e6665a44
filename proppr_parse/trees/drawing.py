"""A dependency tree as SVG: words in rows, with an arrow from each head to its dependent."""

from __future__ import annotations

from collections.abc import Iterator, Mapping, Sequence
from itertools import accumulate, zip_longest
from typing import NamedTuple
from xml.etree.ElementTree import Element

from proppr_parse.trees import svg
from proppr_parse.trees.scoring import is_labelled, same_label
from proppr_parse.trees.sentence import Sentence, Token

_WORD_SIZE, _NOTE_SIZE = 17, 10
_GAP, _MARGIN, _RISE, _WORD_ROW = 14, 10, 17, 42
_ABOVE, _BELOW = -1, 1
_FAR_HEAD_CHARACTERS = 4


class _Arc(NamedTuple):
    word: int
    head: int
    label: str
    colour: str
    confidence: float | None = None
    level: int = 0


class _DrawnRow(NamedTuple):
    """`centres` has the middle of each word of the row, and `right` its right edge."""

    group: Element
    centres: dict[int, float]
    right: float


def draw_tree(
    sentence: Sentence,
    other_heads: Sequence[int | None] = (),
    focus: int | None = None,
    *,
    other_labels: Sequence[str | None] = (),
    former: Mapping[int, tuple[int, str]] | None = None,
    width: float | None = None,
) -> str:
    """Where the other heads or labels differ, they are green below the words and the sentence's own arcs red.

    `former` has the head and label that some words once had; those are amber, and below too.
    Words wrap at `width`, and an arc from another row then comes in from the edge, naming its head.
    Heads need not make a tree. Each word and arc carries `data-token`, and each arc `data-head`.
    """
    tokens = sentence.tokens
    labelled = is_labelled([sentence]) or any(other_labels)
    below = [
        _Arc(word, head, label or "", svg.GREEN)
        for word, (token, head, label) in enumerate(zip_longest(tokens, other_heads, other_labels), 1)
        if token
        and head is not None
        and (head != token.head or (label and not same_label(label, token.deprel)))
    ]
    colours = {focus: svg.BLUE} | {arc.word: svg.RED for arc in below}
    below += (_Arc(word, head, label * labelled, svg.AMBER) for word, (head, label) in (former or {}).items())
    above = [
        _Arc(
            word, token.head, token.deprel.strip("_") * labelled, colours.get(word, svg.INK), token.confidence
        )
        for word, token in enumerate(tokens, 1)
        if token.head is not None
    ]
    widths = {word: _word_width(token, word) for word, token in enumerate(tokens, 1)}
    for arc in (*above, *below):
        widths[arc.word] = max(widths[arc.word], _GAP + svg.text_width(arc.label, _NOTE_SIZE))

    rows, bottom = [], float(_MARGIN)
    for words in _wrapped(tokens, widths, width):
        ends = list(accumulate((widths[word] for word in words), initial=float(_MARGIN)))
        centres = {word: end + widths[word] / 2 for word, end in zip(words, ends, strict=False)}
        row = _DrawnRow(Element("g"), centres, ends[-1])
        upper, lower = _stacked(above, words, tokens), _stacked(below, words, tokens)
        top = bottom + _height(upper)
        # Long arcs go first, so that a click where two meet finds the short one.
        for arc in reversed(upper):
            _draw_arc(row, arc, top, _ABOVE, arc.word == focus)
        for arc in reversed(lower):
            _draw_arc(row, arc, top + _WORD_ROW, _BELOW, arc.word == focus)
        for word in words:
            _draw_word(row, tokens[word - 1], word, top, widths[word], word == focus)
        rows.append(row)
        bottom = top + _WORD_ROW + _height(lower) + _MARGIN
    right = max((row.right for row in rows), default=_MARGIN)
    picture = svg.canvas(right + _MARGIN, bottom, " ".join(token.form for token in tokens))
    picture.extend(row.group for row in rows)
    return svg.serialized(picture)


def _note(token: Token, number: int) -> str:
    return str(number) if token.tag == "_" else f"{number} {token.tag}"


def _word_width(token: Token, number: int) -> float:
    return _GAP + max(
        svg.text_width(token.form, _WORD_SIZE), svg.text_width(_note(token, number), _NOTE_SIZE)
    )


def _wrapped(tokens: list[Token], widths: dict[int, float], width: float | None) -> Iterator[range]:
    """The words of each row. A row ends at a mark in its second half if it can, since that cuts few arcs."""
    first, used = 1, 2.0 * _MARGIN
    for word in widths:
        used += widths[word]
        while width is not None and used > width and word > first:
            later_half = range(word - 1, (first + word) // 2 - 1, -1)
            last = next((each for each in later_half if _is_mark(tokens[each - 1])), word - 1)
            yield range(first, last + 1)
            first, used = last + 1, 2 * _MARGIN + sum(widths[each] for each in range(last + 1, word + 1))
    if tokens:
        yield range(first, len(tokens) + 1)


def _is_mark(token: Token) -> bool:
    return token.kind == "punct" or token.upos == "PUNCT"


def _height(arcs: list[_Arc]) -> int:
    return max((_RISE * (arc.level + (arc.head == 0)) + 4 * bool(arc.label) for arc in arcs), default=0)


def _stacked(arcs: list[_Arc], words: range, tokens: list[Token]) -> list[_Arc]:
    """The arcs to these words. Each lies one level over those that it spans, and the root's over all."""
    own = [arc for arc in arcs if arc.word in words and arc.head != arc.word and 0 <= arc.head <= len(tokens)]
    own.sort(key=lambda arc: (arc.head not in words, abs(arc.word - arc.head)))
    level_of_gap = [0] * (len(words) + 1)  # the gap before each word, and after the last
    stacked = []
    for arc in filter(lambda arc: arc.head, own):
        left, right = (each - words.start + 1 for each in sorted((arc.word, arc.head)))
        label = arc.label
        if arc.head not in words:
            label = f"{label} from {arc.head} {tokens[arc.head - 1].form[:_FAR_HEAD_CHARACTERS]}".lstrip()
            # It keeps three gaps at least to itself, which that label may need.
            from_left = arc.head < arc.word
            left, right = (
                (0, max(right, 3)) if from_left else (max(0, min(left, len(words) - 2)), len(words) + 1)
            )
        level = 1 + max(level_of_gap[left:right])
        level_of_gap[left:right] = [level] * len(level_of_gap[left:right])
        stacked.append(arc._replace(label=label, level=level))
    return stacked + [arc._replace(level=max(1, *level_of_gap), label="root") for arc in own if arc.head == 0]


def _draw_arc(row: _DrawnRow, arc: _Arc, base: float, side: int, bold: bool) -> None:
    tip, far = row.centres[arc.word], base + side * _RISE * arc.level
    way, anchor = 1 if arc.word > arc.head else -1, "middle"
    descent = f"H{tip - way * 8:.1f}q{way * 8} 0 {way * 8} {-side * 8}V{base + side * 5}"
    label_y = far - 3 if side == _ABOVE else far + 10
    if arc.head == 0:
        path, label_x, label_y = f"M{tip:.1f} {far + side * 5}V{base + side * 5}", tip, far + side * 12 + 3
    elif arc.head in row.centres:
        # Higher arcs leave nearer the middle of their head, so that its arcs do not cross.
        foot = row.centres[arc.head] + way * max(4.0, 15.0 - 3.5 * arc.level)
        path = f"M{foot:.1f} {base}V{far - side * 8}q0 {side * 8} {way * 8} {side * 8}{descent}"
        label_x = (foot + tip) / 2
    else:
        label_x, anchor = (_MARGIN / 2, "start") if way > 0 else (row.right + _MARGIN / 2, "end")
        path = f"M{label_x:.1f} {far}{descent}"
    group = svg.add(row.group, "g", class_="arc", data_token=arc.word, data_head=arc.head, color=arc.colour)
    scored = "" if arc.confidence is None else f": {arc.confidence:.2f}"
    svg.add(group, "title", f"{arc.head} → {arc.word}{scored}")
    svg.add(group, "path", d=path, fill="none", stroke="#fff", stroke_opacity=0, stroke_width=11)
    dashes = "4 3" if arc.confidence is not None and arc.confidence < 0.5 else None
    line = {"stroke": "currentColor", "stroke_width": 2.4 if bold else 1.2, "stroke_dasharray": dashes}
    svg.add(group, "path", None, class_="line", d=path, fill="none", **line)
    svg.add(group, "path", d=f"M{tip:.1f} {base}l-3.5 {side * 7}h7z", fill="currentColor")
    if arc.label:
        fill = svg.FAINT if arc.colour == svg.INK else arc.colour
        style = {"font_size": _NOTE_SIZE, "text_anchor": anchor, "fill": fill}
        svg.add(group, "text", arc.label, class_="label", x=label_x, y=label_y, **style)


def _draw_word(row: _DrawnRow, token: Token, number: int, top: float, width: float, focused: bool) -> None:
    centre = row.centres[number]
    group = svg.add(row.group, "g", class_="word", data_token=number, text_anchor="middle")
    box = {"x": centre - width / 2 + 2, "y": top + 2, "width": width - 4, "height": _WORD_ROW - 4, "rx": 5}
    svg.add(group, "rect", None, fill="#e3edfc" if focused else "#fff", **box)
    svg.add(group, "text", token.form, x=centre, y=top + 21, font_size=_WORD_SIZE, fill=svg.INK)
    svg.add(group, "text", _note(token, number), x=centre, y=top + 35, font_size=_NOTE_SIZE, fill=svg.FAINT)
