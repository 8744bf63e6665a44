"""What the user is told after parsing. Nothing here loads Numba."""

from __future__ import annotations

import logging

from proppr_parse.parser.predicates import MOST_WORDS
from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)

TREES = "trees"
WORDS = "words"
EMPTY = "empty_posts"
SPLIT = "split_posts"
UNPROVED = "unproved_words"
CUT_SHORT = "cut_short_words"
FOREIGN = "words_with_unknown_tag"

_FOREIGN_SHARE = 0.25  # fewer new tags are rare ones, and more are another tag set


def report(tally: Tally) -> None:
    counts, examples = tally.counts, tally.examples
    if counts[FOREIGN] > _FOREIGN_SHARE * counts[WORDS]:
        log.warning(
            "Tokens with a tag that the model never saw, such as %s: %d. "
            "To have the model tag them, write _ in columns 4 and 5.",
            *(examples.get(FOREIGN), counts[FOREIGN]),
        )
    if counts[SPLIT]:
        too_long = f"Posts of more than {MOST_WORDS:,} words, and so split at sentence ends"
        log.warning("%s: %d (the first is %s)", too_long, counts[SPLIT], examples.get(SPLIT))
    if counts[EMPTY]:
        log.warning("Posts with no visible characters, and so no tree: %d", counts[EMPTY])
    if counts[UNPROVED]:
        log.warning("Tokens whose head has no proof, and so confidence 0: %d", counts[UNPROVED])
    if counts[CUT_SHORT]:
        log.warning("%s (for %d tokens)", examples.get(CUT_SHORT), counts[CUT_SHORT])
