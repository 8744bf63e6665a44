"""Keeps alive the edges that training held at its floor, in weights that will be used without one."""

from __future__ import annotations

import numpy as np

from proppr_parse.engine import record
from proppr_parse.engine.graphs import NO_LABEL, GraphStore
from proppr_parse.support.jit import kernel


def raised_to_floor(values: np.ndarray, graphs: GraphStore, floor: float) -> np.ndarray:
    """The weights of `graphs.names`, with those that are alone on all their edges raised to the floor.

    Below the floor such a weight made no difference in training, but at 0 it would end every proof
    through its rule. A feature that shares an edge keeps its weight: a negative one is evidence.
    """
    shares_an_edge = np.zeros(graphs.numbers.max(initial=0) + 1, np.bool_)
    for words, starts in graphs.blocks(NO_LABEL, np.random.default_rng(0)):
        _mark_sharing(words, starts, shares_an_edge)
    return np.where(shares_an_edge[graphs.numbers], values, np.maximum(values, floor))


@kernel
def _mark_sharing(words: np.ndarray, starts: np.ndarray, marks: np.ndarray) -> None:
    for start in starts:
        graph = record.unpack(words[start:])
        for label in range(len(graph.label_uses) - 1):
            first, end = graph.label_uses[label], graph.label_uses[label + 1]
            for use in range(first, end):
                if end - first > 1 or (len(graph.use_value) and graph.use_value[use] < 0):
                    marks[graph.features[graph.use_feature[use]]] = True
