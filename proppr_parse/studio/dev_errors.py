"""The dev arcs that a run got wrong, or that changed since the run before."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any, NamedTuple

from proppr_parse.studio.workbench import Run
from proppr_parse.support.checks import require_choice
from proppr_parse.trees.drawing import draw_tree

PAGE_SIZE = 10
_VIEWS = ("wrong", "broken", "fixed")


class _Arc(NamedTuple):
    sentence: int
    token: int
    tags: str
    is_right: bool
    was_right: bool | None

    def is_in(self, view: str) -> bool:
        changed = self.was_right is not None and self.was_right != self.is_right
        return self.is_right == (view == "fixed") and (view == "wrong" or changed)


def error_page(run: Run, view: str, tags: str, word: str, page: int) -> dict[str, Any]:
    """One page of the sentences with such an arc, shortest first. Empty `tags` and `word` match all."""
    require_choice("the view", view, _VIEWS)
    arcs = list(_arcs(run))
    in_view = [
        arc for arc in arcs if arc.is_in(view) and word in run.gold[arc.sentence].tokens[arc.token - 1].form
    ]
    matching: dict[int, list[int]] = defaultdict(list)
    for arc in in_view:
        if tags in ("", arc.tags):
            matching[arc.sentence].append(arc.token)
    ordered = sorted(matching, key=lambda index: len(run.gold[index].tokens))
    pages = -(-len(ordered) // PAGE_SIZE)
    page = max(0, min(page, pages - 1))
    return {
        "counts": {name: sum(arc.is_in(name) for arc in arcs) for name in _VIEWS},
        "tags": Counter(arc.tags for arc in in_view).most_common(),
        "page": page,
        "pages": pages,
        "sentences": [
            _entry(run, index, matching[index]) for index in ordered[page * PAGE_SIZE :][:PAGE_SIZE]
        ],
    }


def _entry(run: Run, index: int, tokens: list[int]) -> dict[str, Any]:
    gold = run.gold[index]
    picture = draw_tree(run.predicted[index], gold.heads)
    forms = [token.form for token in gold.tokens]
    return {
        "index": index,
        "id": gold.id,
        "forms": forms,
        "gold": gold.heads,
        "tokens": tokens,
        "svg": picture,
    }


def _arcs(run: Run) -> Iterator[_Arc]:
    for index, (gold, predicted) in enumerate(zip(run.gold, run.predicted, strict=True)):
        for place, (token, head) in enumerate(zip(gold.tokens, predicted.heads, strict=True)):
            tags = f"{token.tag} under {gold.tokens[token.head - 1].tag if token.head else 'ROOT'}"
            was_right = None if run.earlier is None else run.earlier[index][place] == token.head
            yield _Arc(index, place + 1, tags, head == token.head, was_right)
