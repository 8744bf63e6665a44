"""A scorer's reading as facts. Nothing here loads PyTorch."""

from __future__ import annotations

from collections.abc import Sequence

import numpy as np

from proppr_parse.engine.facts import Table
from proppr_parse.engine.sequences import item_values
from proppr_parse.logic.syntax import Signature
from proppr_parse.logic.values import ZERO
from proppr_parse.parser.scorer import ScorerReading
from proppr_parse.parser.sentence_facts import SentenceFacts
from proppr_parse.parser.tree_facts import grades
from proppr_parse.trees.arcs import Arcs

_RANK, _LAST_RANK = Signature("neuralrank", 3), 4
_LEAST_LABEL_PROBABILITY = 1e-3
_LABEL, _LABEL_LOG = Signature("neurallabel", 3), Signature("neurallabellog", 3)


def add_reading(facts: SentenceFacts, reading: ScorerReading, labels: Sequence[str]) -> None:
    add_neural_facts(facts, reading.arcs)
    if _LABEL in facts.wanted or _LABEL_LOG in facts.wanted:
        cells = np.flatnonzero(reading.labels >= _LEAST_LABEL_PROBABILITY)
        width, arcs = reading.labels.shape[1], reading.arcs
        # There are many labels to a word, so whole rows are copied, and both tables have the same ones.
        words, owners = arcs.words, cells // width
        pairs = item_values(facts.members[words]), facts.head_items(words, arcs.heads)
        rows = np.column_stack([*pairs, pairs[1]]).take(owners, axis=0)
        rows[:, 2] = facts.encode(labels).take(cells - owners * width)
        facts.tables[_LABEL] = Table(rows)
        facts.tables[_LABEL_LOG] = Table(rows, np.log(reading.labels.take(cells), dtype=np.float64))


def add_neural_facts(facts: SentenceFacts, arcs: Arcs) -> None:
    words = arcs.words
    pairs = item_values(facts.members[words]), facts.head_items(words, arcs.heads)
    facts.add_table(Signature("neural", 2), *pairs, weights=arcs.scores)
    facts.add_table(Signature("neurallog", 2), *pairs, weights=np.log(arcs.scores))
    facts.add_table(Signature("neuralscore", 3), *pairs, grades(arcs.scores))
    if _RANK in facts.wanted:
        ranks = np.empty(len(words), np.int64)
        ranks[np.lexsort((-arcs.scores, words))] = np.arange(len(words)) - arcs.starts[words] + 1
        facts.add_table(_RANK, *pairs, ZERO + np.minimum(ranks, _LAST_RANK))
