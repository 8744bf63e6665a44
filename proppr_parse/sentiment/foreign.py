"""The notice that a Chinese model was given other text, on which its answers mean nothing."""

from __future__ import annotations

import logging
from collections.abc import Iterable
from typing import TYPE_CHECKING

import regex

from proppr_parse.sentiment.items import Item

if TYPE_CHECKING:
    from proppr_parse.parser.pipeline import Parser

log = logging.getLogger(__name__)

FOREIGN = "items_without_chinese"


def count_foreign(parser: Parser | None, items: Iterable[Item]) -> int:
    if parser is None or parser.analyzer.tagger.language.name != "chinese":
        return 0
    return sum(not regex.search(r"\p{Han}", item.text) for item in items)


def report_foreign(count: int) -> None:
    if count:
        log.warning("Items with no Chinese in them, although the model is for Chinese: %d", count)
