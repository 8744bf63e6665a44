"""The dev arcs that a run got wrong, or that changed since an earlier run."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple, TypeVar

from proppr_parse.studio.workbench import Run
from proppr_parse.support.checks import require_choice
from proppr_parse.trees.drawing import draw_tree
from proppr_parse.trees.scoring import same_label
from proppr_parse.trees.sentence import Sentence, Token

PAGE_SIZE = 10
VIEWS = ("wrong", "broken", "fixed")

Item = TypeVar("Item")


class _DevArc(NamedTuple):
    sentence: int
    gold: Token
    token: int
    tags: str
    is_right: bool
    was_right: bool | None
    former: tuple[int, str]

    @property
    def label(self) -> str:
        return self.gold.deprel.partition(":")[0]

    def is_in(self, view: str) -> bool:
        changed = self.was_right is not None and self.was_right != self.is_right
        return self.is_right == (view == "fixed") and (view == "wrong" or changed)


def error_page(
    run: Run,
    view: str,
    tags: str,
    word: str,
    page: int,
    *,
    label: str = "",
    with_labels: bool = False,
    earlier: list[Sentence] | None = None,
    width: int | None = None,
) -> dict[str, Any]:
    """One page of the sentences with such an arc, shortest first. Empty `tags`, `word` and `label` match all.

    An arc is right if its head is and, `with_labels`, its label too. `earlier` has parses to compare with.
    """
    require_choice("the view", view, VIEWS)
    if earlier is None and run.earlier and not with_labels:
        earlier = [Sentence([Token("", head=head, deprel="") for head in heads]) for heads in run.earlier]
    arcs = list(_arcs(run, earlier, with_labels))
    in_view = [arc for arc in arcs if arc.is_in(view) and word in arc.gold.form]
    matching: dict[int, list[_DevArc]] = defaultdict(list)
    for arc in in_view:
        if tags in ("", arc.tags) and label in ("", arc.label):
            matching[arc.sentence].append(arc)
    shown, pages = one_page(sorted(matching, key=lambda index: len(run.gold[index].tokens)), page)
    return {
        "counts": {name: sum(arc.is_in(name) for arc in arcs) for name in VIEWS},
        "tags": Counter(arc.tags for arc in in_view if label in ("", arc.label)).most_common(),
        "labels": Counter(arc.label for arc in in_view if tags in ("", arc.tags)).most_common(),
        "sentences": [_entry(run, matching[index], width) for index in shown],
        **pages,
    }


def one_page(items: Sequence[Item], page: int) -> tuple[Sequence[Item], dict[str, int]]:
    """The items of the page nearest to `page`, with its number and the number of pages."""
    pages = -(-len(items) // PAGE_SIZE)
    page = max(0, min(page, pages - 1))
    return items[page * PAGE_SIZE :][:PAGE_SIZE], {"page": page, "pages": pages}


def _entry(run: Run, arcs: list[_DevArc], width: int | None) -> dict[str, Any]:
    gold, predicted = run.gold[arcs[0].sentence], run.predicted[arcs[0].sentence]
    labels = [token.deprel for token in gold.tokens] if run.has_labels else []
    former = {arc.token: arc.former for arc in arcs if arc.is_right}
    return {
        "index": arcs[0].sentence,
        "id": gold.id,
        "forms": [token.form for token in gold.tokens],
        "gold": gold.heads,
        "goldLabels": labels,
        "heads": predicted.heads,
        "tokens": [arc.token for arc in arcs],
        "former": former,
        "svg": draw_tree(predicted, gold.heads, other_labels=labels, former=former, width=width),
    }


def _arcs(run: Run, earlier: list[Sentence] | None, with_labels: bool) -> Iterator[_DevArc]:
    def is_right(found: Token, gold: Token) -> bool:
        return found.head == gold.head and (not with_labels or same_label(found.deprel, gold.deprel))

    for index, (gold, predicted) in enumerate(zip(run.gold, run.predicted, strict=True)):
        before = (earlier[index] if earlier else predicted).tokens
        for place, (token, now, was) in enumerate(zip(gold.tokens, predicted.tokens, before, strict=True), 1):
            tags = f"{token.tag} under {gold.tokens[token.head - 1].tag if token.head else 'ROOT'}"
            was_right = is_right(was, token) if earlier else None
            yield _DevArc(
                index, token, place, tags, is_right(now, token), was_right, (was.head or 0, was.deprel)
            )
