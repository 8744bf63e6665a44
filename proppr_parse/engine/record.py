"""A proof graph kept for training: one run of int32 words that refers to nothing outside itself.

After the header come, in this order, the arrays of `Graph`. Inner nodes are numbered from 0, the
start, with edges leading forward unless the graph is cyclic; solutions follow them.
"""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from proppr_parse.support.jit import inline, int64

# Features fall into lanes by their key. Each lane's weights are updated by one thread at a time.
LANES = 16

INNER, SOLUTIONS, EDGES, STEPS, LABELS, USES, VALUES, FEATURES, CYCLIC, LANE_STARTS = range(10)
HEADER = LANE_STARTS + LANES + 1


class Graph(NamedTuple):
    features: np.ndarray  # the model's number for each feature of this graph, lane by lane
    signs: np.ndarray  # of the solutions: 1, -1, or 0 for no label
    node_edges: np.ndarray
    edge_target: np.ndarray  # -1 for a dead end
    edge_steps: np.ndarray
    step_label: np.ndarray
    label_uses: np.ndarray
    use_feature: np.ndarray
    use_value: np.ndarray  # float32; empty if all are 1


@inline
def size(header: np.ndarray) -> int:
    arrays = header[FEATURES] + header[SOLUTIONS] + header[INNER] + 2 * header[EDGES] + header[STEPS]
    return HEADER + arrays + header[LABELS] + header[USES] + header[VALUES] + 3


@inline
def unpack(words: np.ndarray) -> Graph:
    signs = HEADER + words[FEATURES]
    node_edges = signs + words[SOLUTIONS]
    edge_target = node_edges + words[INNER] + 1
    edge_steps = edge_target + words[EDGES]
    step_label = edge_steps + words[EDGES] + 1
    label_uses = step_label + words[STEPS]
    use_feature = label_uses + words[LABELS] + 1
    use_value = use_feature + words[USES]
    return Graph(
        words[HEADER:signs],
        words[signs:node_edges],
        words[node_edges:edge_target],
        words[edge_target:edge_steps],
        words[edge_steps:step_label],
        words[step_label:label_uses],
        words[label_uses:use_feature],
        words[use_feature:use_value],
        words[use_value : use_value + words[VALUES]].view(np.float32),
    )


@inline
def lane_of(key: np.uint64) -> int:
    return int64(key >> np.uint64(8)) & (LANES - 1)
