"""The listed proofs of one or two answers as a graph, read from the top down."""

from __future__ import annotations

from collections.abc import Sequence
from itertools import pairwise
from typing import NamedTuple
from xml.etree.ElementTree import Element

from proppr_parse.explain import wording
from proppr_parse.explain.explanation import Candidate, Explanation, HeadOrLabel, ProofStep
from proppr_parse.trees import svg

_PROOFS_DRAWN = 2
_WIDTH, _HEIGHT, _GAP, _RISE, _MARGIN = 270, 40, 22, 17, 10
_COLOURS = (svg.BLUE, svg.AMBER)


class _Box(NamedTuple):
    title: str
    number: str
    detail: str
    colour: str
    is_end: bool = False


_Key = tuple[str, HeadOrLabel]


def draw_proofs(explanation: Explanation, candidates: Sequence[Candidate]) -> str:
    """A box is a step, with the chance that the walk takes it. Proofs share the boxes of shared steps."""
    sentence = explanation.sentence
    given = (explanation.token, explanation.head)[: 1 + explanation.is_about_label]
    query = f"{explanation.query}({', '.join(wording.token_name(sentence, number) for number in given)}, ?)"
    boxes: dict[_Key, _Box] = {("query", 0): _Box(query, "", "the walk starts here", svg.INK, is_end=True)}
    paths: list[list[_Key]] = []
    for candidate, colour in zip(candidates, _COLOURS, strict=False):
        name, score = wording.answer_name(sentence, candidate.answer), wording.score_text(candidate.score)
        for proof in candidate.proofs[:_PROOFS_DRAWN]:
            for step in proof.steps:
                shared = ("step", step.id) in boxes and boxes["step", step.id].colour != colour
                boxes["step", step.id] = _box_of(step, svg.INK if shared else colour)
            paths.append(
                [("query", 0), *(("step", step.id) for step in proof.steps), ("answer", candidate.answer)]
            )
            boxes["answer", candidate.answer] = _Box(
                name, score, "its score, from all proofs", colour, is_end=True
            )

    corners = _corners(paths)
    width, height = (max(values) for values in zip(*corners.values(), strict=True))
    picture = svg.canvas(width + _WIDTH + _GAP + _MARGIN, height + _HEIGHT + _MARGIN, f"Proofs of {query}")
    for source, target in dict.fromkeys(pair for path in paths for pair in pairwise(path)):
        _draw_link(picture, corners[source], corners[target], boxes[target].colour)
    for key, corner in corners.items():
        _draw_box(picture, boxes[key], *corner)
    return svg.serialized(picture)


def _box_of(step: ProofStep, colour: str) -> _Box:
    detail = step.kind
    if step.kind == "clause":
        feature = max(step.features, key=lambda feature: abs(feature.effect))
        detail = f"{wording.weight_text(feature)} {feature.name}"
    return _Box(step.goal, wording.score_text(step.chance), detail, colour)


def _corners(paths: list[list[_Key]]) -> dict[_Key, tuple[float, float]]:
    """A box stands in the lane of the first proof that has it, below all that lead to it."""
    lanes: dict[_Key, int] = {}
    order: list[_Key] = []
    for path in paths:
        lane, position = max(lanes.values(), default=-1) + 1, 0
        for key in path:
            if key not in lanes:
                lanes[key] = lane
                order.insert(position, key)
            position = max(position, order.index(key) + 1)
    links = {pair for path in paths for pair in pairwise(path)}
    rows: dict[_Key, int] = {}
    for key in order:  # a link to a box that has its row already closes a cycle
        above = (rows[other] for other in rows if (other, key) in links or lanes[other] == lanes[key])
        rows[key] = max(above, default=-1) + 1
    corners = {}
    for key in order:
        alone = all(key in path for path in paths) and list(rows.values()).count(rows[key]) == 1
        column = max(lanes.values()) / 2 if alone else lanes[key]
        corners[key] = (_MARGIN + column * (_WIDTH + _GAP), float(_MARGIN + rows[key] * (_HEIGHT + _RISE)))
    return corners


def _draw_link(
    picture: Element, source: tuple[float, float], target: tuple[float, float], colour: str
) -> None:
    if target[1] > source[1]:
        x1, y1, x2, y2 = source[0] + _WIDTH / 2, source[1] + _HEIGHT, target[0] + _WIDTH / 2, target[1]
        path = f"M{x1} {y1}V{y2 - _RISE}C{x1} {y2 - 4} {x2} {y2 - _RISE + 2} {x2} {y2 - 5}"
        tip = f"M{x2} {y2}l-3.5 -6h7z"
    else:
        x1, y1, x2, y2 = source[0] + _WIDTH, source[1] + 30, target[0] + _WIDTH, target[1] + 10
        path, tip = f"M{x1} {y1}C{x1 + _GAP} {y1} {x2 + _GAP} {y2} {x2 + 5} {y2}", f"M{x2} {y2}l6 -3.5v7z"
    svg.add(picture, "path", d=path, fill="none", stroke=colour)
    svg.add(picture, "path", d=tip, fill=colour)


def _draw_box(picture: Element, box: _Box, x: float, y: float) -> None:
    group = svg.add(picture, "g", fill="#fff" if box.is_end else svg.INK, font_size=13)
    svg.add(group, "title", f"{box.title}: {box.detail}")
    fill = box.colour if box.is_end else "#fff"
    svg.add(group, "rect", x=x, y=y, width=_WIDTH, height=_HEIGHT, rx=7, fill=fill, stroke=box.colour)
    svg.add(group, "text", _fitted(box.title, 13, _WIDTH - 66), x=x + 9, y=y + 17)
    svg.add(group, "text", box.number, x=x + _WIDTH - 9, y=y + 17, text_anchor="end", font_weight=600)
    svg.add(
        group, "text", _fitted(box.detail, 11, _WIDTH - 18), x=x + 9, y=y + 32, font_size=11, opacity=0.75
    )


def _fitted(text: str, size: float, room: float) -> str:
    if svg.text_width(text, size) <= room:
        return text
    text = text[: int(room)]
    while svg.text_width(text + "…", size) > room:
        text = text[:-1]
    return text + "…"
