"""The items that the shipped classifier learns from: labelled, varied from those, and generated."""

from __future__ import annotations

import random
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from dataclasses import replace
from typing import NamedTuple

from shipped_sentiment.generated import Generator

from proppr_parse import sentiment
from proppr_parse.opinions.labelled import read_labelled
from proppr_parse.opinions.opinion import LabelledPost, Opinion, Span, overlap
from proppr_parse.sentiment import Item
from proppr_parse.support.resources import TREEBANK

SOURCES = ("diaasq", "dimabsa", "starter")

_CLAUSE = re.compile(r"[^,，。!！?？;；]*[,，。!！?？;；]*")
_GENERATED_POSTS, _VARIED_COPIES = 9000, 3
_NEW_OPINION, _NEW_ASPECT, _CLAUSE_KEPT = 0.4, 0.3, 0.5  # chances


class Lesson(NamedTuple):
    """An item, and where its opinions are, if that is known."""

    item: Item
    opinions: tuple[Span, ...] = ()


def dev_items() -> dict[str, list[Item]]:
    found = {name: [each.item for each in _lessons_of(read_labelled(name, "dev"))] for name in SOURCES[1:]}
    return {"diaasq": sentiment.read("diaasq", "dev")} | found


def training_lessons() -> dict[str, list[Lesson]]:
    """By source. None spells a post of a dev split or of the behaviour suite."""
    posts, chance = {name: read_labelled(name, "train") for name in SOURCES}, random.Random(0)
    sources = {name: list(_lessons_of(posts[name])) for name in SOURCES}
    sources["varied"] = list(_varied(posts["diaasq"], chance))
    sources["generated"] = list(map(Lesson, Generator(1).items(_GENERATED_POSTS)))
    held = (*dev_items().values(), sentiment.read(TREEBANK / "behaviour-aspects.tsv"))
    kept_out = {item.text for items in held for item in items}
    return {
        name: [each for each in lessons if each.item.text not in kept_out and each.item.aspect.strip()]
        for name, lessons in sources.items()
    }


def _lessons_of(posts: Iterable[LabelledPost]) -> Iterator[Lesson]:
    """One for each aspect whose opinions agree."""
    for post in posts:
        of_aspect = defaultdict(list)
        for each in post.opinions:
            # dimABSA calls mild praise such as 不油腻 neutral, which would undo the negated negatives.
            is_mild = (
                post.source == "dimabsa" and each.polarity == "neutral" and re.search("[不没]", each.opinion)
            )
            if each.aspect_span and not is_mild:
                of_aspect[each.aspect_span].append(each)
        for span, opinions in of_aspect.items():
            if len(polarities := {each.polarity for each in opinions}) == 1:
                spans = tuple(each.opinion_span for each in opinions if each.opinion_span)
                yield Lesson(Item(post.text, *span, *polarities), spans)


def _varied(posts: list[LabelledPost], chance: random.Random) -> Iterator[Lesson]:
    """Posts with other aspects and opinions in the place of theirs, and with other clauses dropped."""
    pool = [opinion for post in posts for opinion in _standing_alone(post)]
    for post in posts * _VARIED_COPIES:
        swaps: dict[Span, str] = {}
        opinions = []
        for each in post.opinions:
            if each in _standing_alone(post) and chance.random() < _NEW_OPINION:
                other = chance.choice(pool)
                swaps[each.opinion_span], each = other.opinion, replace(each, polarity=other.polarity)
            if chance.random() < _NEW_ASPECT:
                swaps[each.aspect_span] = chance.choice(pool).aspect
            opinions.append(each)
        for lesson in _lessons_of([replace(post, opinions=tuple(opinions))]):
            needed = [(lesson.item.start, lesson.item.end), *lesson.opinions]
            dropped = [
                clause.span()
                for clause in _CLAUSE.finditer(post.text)
                if not any(overlap(clause.span(), span) for span in needed) and chance.random() > _CLAUSE_KEPT
            ]
            if edited := _edited(lesson, swaps | dict.fromkeys(dropped, "")):
                yield edited


def _standing_alone(post: LabelledPost) -> list[Opinion]:
    """An opinion of two aspects, as in a comparison, has no polarity of its own."""
    spans = [each.opinion_span for each in post.opinions]
    return [each for each in post.opinions if spans.count(each.opinion_span) == 1]


def _edited(lesson: Lesson, edits: dict[Span, str]) -> Lesson | None:
    """Nothing if an edit swallows the edge of the aspect or of an opinion."""
    old, text, done, moved = lesson.item.text, "", 0, {}
    for (start, end), words in [
        *sorted(edits.items(), key=lambda e: (e[0][0], -e[0][1])),
        ((len(old),) * 2, ""),
    ]:
        if start >= done:
            moved |= {place: len(text) + place - done for place in range(done, start + 1)}
            text, done = text + old[done:start] + words, end
    spans = [(lesson.item.start, lesson.item.end), *lesson.opinions]
    if not all(start in moved and end in moved for start, end in spans):
        return None
    aspect, *opinions = ((moved[start], moved[end]) for start, end in spans)
    return Lesson(Item(text, *aspect, lesson.item.polarity), tuple(opinions))
