"""The scorer's arcs as facts. Nothing here loads PyTorch."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine.sequences import item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO
from proppr_parse.parser.sentence_facts import SentenceFacts
from proppr_parse.parser.tree_facts import grades
from proppr_parse.trees.arcs import Arcs

_LAST_RANK = 4


def add_neural_facts(facts: SentenceFacts, arcs: Arcs) -> None:
    words = arcs.words
    pairs = item_values(facts.members[words]), facts.head_items(words, arcs.heads)
    ranks = np.empty(len(words), np.int64)
    ranks[np.lexsort((-arcs.scores, words))] = np.arange(len(words)) - arcs.starts[words] + 1
    facts.add_table(Signature("neural", 2), *pairs, weights=arcs.scores)
    facts.add_table(Signature("neurallog", 2), *pairs, weights=np.log(arcs.scores))
    facts.add_table(Signature("neuralscore", 3), *pairs, grades(arcs.scores))
    facts.add_table(Signature("neuralrank", 3), *pairs, ZERO + np.minimum(ranks, _LAST_RANK))
