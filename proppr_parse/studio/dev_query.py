"""A query's matches in the dev trees, a page of trees at a time."""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

from proppr_parse.query.match import Match
from proppr_parse.query.search import Search
from proppr_parse.studio.dev_errors import one_page
from proppr_parse.studio.training_thread import listening
from proppr_parse.trees.drawing import draw_tree
from proppr_parse.trees.sentence import Sentence

_MOST_MATCHES = 20_000
_MOST_LISTED = 12  # for one tree


def match_page(goals: str, trees: Sequence[Sentence], page: int, width: int | None) -> dict[str, Any]:
    """Shortest trees first."""
    warnings: list[str] = []
    with listening(lambda record: warnings.append(record.getMessage())):
        search = Search(goals)
    numbered = (replace(tree, id=str(index)) for index, tree in enumerate(trees))  # ids may repeat
    found: dict[int, list[Match]] = defaultdict(list)
    for match in islice(search.matches(numbered), _MOST_MATCHES):
        found[int(match.sent_id or 0)].append(match)
    count = sum(map(len, found.values()))
    shown, pages = one_page(sorted(found, key=lambda index: len(trees[index].tokens)), page)
    cut_short = [f"The search stopped at {_MOST_MATCHES:,} matches."] * (count == _MOST_MATCHES)
    return {
        "matches": count,
        "trees": len(found),
        "notices": [*warnings, *search.notices(), *cut_short],
        "sentences": [_entry(trees[index], found[index], width) for index in shown],
        **pages,
    }


def _entry(tree: Sentence, matches: list[Match], width: int | None) -> dict[str, Any]:
    listed = [
        {"values": list(each.values.items()), "tokens": list(each.positions.values())} for each in matches
    ]
    return {
        "id": tree.id,
        "matches": listed[:_MOST_LISTED],
        "count": len(matches),
        "svg": draw_tree(tree, width=width),
    }
