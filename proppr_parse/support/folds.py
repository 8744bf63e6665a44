"""Parts of a list that training is kept from."""

from __future__ import annotations

from typing import TypeVar

HELD_OUT_EVERY = 10

Item = TypeVar("Item")


def split_fold(items: list[Item], folds: int, fold: int) -> tuple[list[Item], list[Item]]:
    """The rest, and the items of one fold. Items are dealt to the folds in turn."""
    return [item for number, item in enumerate(items) if number % folds != fold], items[fold::folds]


def hold_out(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """The rest, and the every tenth item that stands in for missing dev trees."""
    return split_fold(items, HELD_OUT_EVERY, HELD_OUT_EVERY - 1)
