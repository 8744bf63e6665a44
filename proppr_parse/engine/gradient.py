"""The loss of one recorded graph, and its exact gradient.

A forward pass finds the expected visits (see `pagerank`), and a backward pass the derivative of the
loss by each node's visits. On a cyclic graph, each pass is repeated until it settles.
"""

from __future__ import annotations

import math
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import record, strength
from proppr_parse.support.jit import inline

NORMALIZED, POSNEG = range(2)

_INDEX = 0x7FFFFFFF
_SETTLED = 1e-9
_MOST_SWEEPS = 1000
_SMALLEST_SCORE = 1e-280
_LOSS_OF_LOST_ANSWER = -math.log(1e-15)


class Objective(NamedTuple):
    alpha: float
    squash: int
    offset: float
    floor: float
    restart_weight: float
    loop_weight: float
    loss: int
    rival_boost: float  # e to the margin
    clip: float


class Workspace(NamedTuple):
    """float64 arrays, each long enough for the largest graph."""

    weight: np.ndarray  # by feature
    strength: np.ndarray  # by label, like the next three
    slope: np.ndarray
    gate: np.ndarray
    pull: np.ndarray  # the derivative of the loss by the log of the label's strength, where it leads an edge
    gate_pull: np.ndarray  # the same by the log of its gate
    flow: np.ndarray  # by edge
    total: np.ndarray  # by node, like the rest
    visits: np.ndarray
    mass: np.ndarray
    residual: np.ndarray
    adjoint: np.ndarray


@inline
def loss_and_gradient(
    words: np.ndarray, objective: Objective, work: Workspace, gradient: np.ndarray
) -> float:
    """Reads the graph's weights from `work.weight`, and writes a derivative for each into `gradient`."""
    graph, inner, cyclic = record.unpack(words), words[record.INNER], words[record.CYCLIC] != 0
    restart = _strength(objective, objective.restart_weight)
    loop = _strength(objective, objective.loop_weight)
    stay = 1 / (1 - (1 - objective.alpha) * strength.share(loop, loop + restart))
    _weigh(graph, objective, restart, work)
    visits = _forward(graph, inner, cyclic, stay, work)
    reached, adjoint = work.residual[inner:], work.adjoint[inner:]
    # Scores that are scaled to sum to 1 cannot all fall, as they must if no answer is right.
    if objective.loss == NORMALIZED and _has_right_answer(graph.signs):
        loss, by_visit = _normalized_loss(graph.signs, reached, objective.rival_boost, adjoint), 0.0
    else:
        # Restart edges of no strength return nothing, which leaves only the teleport to start walks.
        visits = visits if restart > 0 else 1 / objective.alpha
        loss, by_visit = _posneg_loss(graph.signs, reached, stay, visits, restart > 0, adjoint)
    _backward(graph, inner, cyclic, by_visit, work)
    _pull_labels(graph, inner, objective.alpha, by_visit, work)
    _pull_features(graph, objective, restart, work, gradient)
    return loss


@inline
def _has_right_answer(signs: np.ndarray) -> bool:
    right = 0
    for sign in signs:
        right += sign > 0
    return right > 0


@inline
def _strength(objective: Objective, weighted_sum: float) -> float:
    return strength.strength_and_slope(objective.squash, objective.offset + weighted_sum, objective.floor)[0]


@inline
def _weigh(graph: record.Graph, objective: Objective, restart: float, work: Workspace) -> None:
    valued = len(graph.use_value) > 0
    for label in range(len(graph.label_uses) - 1):
        total = objective.offset
        for use in range(graph.label_uses[label] & _INDEX, graph.label_uses[label + 1]):
            weight = work.weight[graph.use_feature[use] & _INDEX]
            total += weight * graph.use_value[use] if valued else weight
        own, work.slope[label] = strength.strength_and_slope(objective.squash, total, objective.floor)
        work.strength[label] = own
        work.gate[label] = (1 - objective.alpha) * strength.share(own, own + restart)
        work.pull[label] = work.gate_pull[label] = 0
    for node in range(len(graph.node_edges) - 1):
        first, end = graph.node_edges[node] & _INDEX, graph.node_edges[node + 1]
        total = restart
        for edge in range(first, end):
            total += work.strength[_lead(graph, edge)]
        scale, visits = strength.share(1 - objective.alpha, total), 1.0
        for edge in range(first, end):
            flow = scale * work.strength[_lead(graph, edge)]
            for step in range((graph.edge_steps[edge] & _INDEX) + 1, graph.edge_steps[edge + 1]):
                visits += flow
                flow *= work.gate[graph.step_label[step] & _INDEX]
            work.flow[edge] = flow
            visits += flow if graph.edge_target[edge] < 0 else 0.0
        work.total[node], work.visits[node] = total, visits


@inline
def _lead(graph: record.Graph, edge: int) -> int:
    """The label of an edge's first step, the one that competes with the node's other edges."""
    return graph.step_label[graph.edge_steps[edge] & _INDEX] & _INDEX


@inline
def _forward(graph: record.Graph, inner: int, cyclic: bool, stay: float, work: Workspace) -> float:
    """Leaves the inner nodes' visits in `mass`, and what reaches the solutions in `residual`."""
    nodes = inner + len(graph.signs)
    for node in range(nodes):
        work.mass[node] = work.residual[node] = work.adjoint[node] = 0
    work.residual[0] = 1
    for _ in range(_MOST_SWEEPS):
        settled = True
        for node in range(inner):
            mass = work.residual[node]
            work.residual[node] = 0
            work.mass[node] += mass
            settled &= mass <= _SETTLED * work.mass[node]
            for edge in range(graph.node_edges[node] & _INDEX, graph.node_edges[node + 1]):
                if graph.edge_target[edge] >= 0:
                    work.residual[graph.edge_target[edge]] += mass * work.flow[edge]
        if settled or not cyclic:
            break
    visits = 0.0
    for node in range(nodes):
        visits += work.mass[node] * work.visits[node] if node < inner else work.residual[node] * stay
    return visits


@inline
def _normalized_loss(
    signs: np.ndarray, reached: np.ndarray, rival_boost: float, adjoint: np.ndarray
) -> float:
    """The mean of -log(score) over the right answers, with scores that sum to 1 over the labelled ones."""
    total, right, found = 0.0, 0, 0
    for solution in range(len(signs)):
        total += reached[solution] * _emphasis(signs[solution], rival_boost)
        right += signs[solution] > 0
        found += signs[solution] > 0 and reached[solution] > _SMALLEST_SCORE
    loss = (right - found) * _LOSS_OF_LOST_ANSWER
    if found:
        by_total = found / (right * total)
        for solution in range(len(signs)):
            adjoint[solution] = _emphasis(signs[solution], rival_boost) * by_total
            if signs[solution] > 0 and reached[solution] > _SMALLEST_SCORE:
                loss -= math.log(reached[solution] / total)
                adjoint[solution] -= 1 / (right * reached[solution])
    return loss / max(right, 1)


@inline
def _emphasis(sign: int, rival_boost: float) -> float:
    return rival_boost if sign < 0 else float(sign)


@inline
def _posneg_loss(
    signs: np.ndarray, reached: np.ndarray, stay: float, visits: float, visits_vary: bool, adjoint: np.ndarray
) -> tuple[float, float]:
    """The paper's loss, on PageRank itself. Also returns its derivative by the total of all visits."""
    loss = by_visit = 0.0
    for solution in range(len(signs)):
        score, by_score = reached[solution] * stay / visits, 0.0
        if signs[solution] < 0:
            loss -= math.log1p(-score)
            by_score = 1 / (1 - score)
        elif signs[solution] > 0 and score > _SMALLEST_SCORE:
            loss -= math.log(score)
            by_score = -1 / score
        elif signs[solution] > 0:
            loss += _LOSS_OF_LOST_ANSWER
        adjoint[solution] = by_score * stay / visits
        by_visit -= by_score * score / visits if visits_vary else 0.0
    for solution in range(len(signs)):
        adjoint[solution] += by_visit * stay
    return loss, by_visit


@inline
def _backward(graph: record.Graph, inner: int, cyclic: bool, by_visit: float, work: Workspace) -> None:
    for _ in range(_MOST_SWEEPS):
        change = 0.0
        for back in range(inner):
            node = (inner - 1 - back) & _INDEX
            adjoint = by_visit * work.visits[node]
            for edge in range(graph.node_edges[node] & _INDEX, graph.node_edges[node + 1]):
                if graph.edge_target[edge] >= 0:
                    adjoint += work.flow[edge] * work.adjoint[graph.edge_target[edge]]
            change += abs(adjoint - work.adjoint[node]) * work.mass[node]
            work.adjoint[node] = adjoint
        if change <= _SETTLED or not cyclic:
            break


@inline
def _pull_labels(graph: record.Graph, inner: int, alpha: float, by_visit: float, work: Workspace) -> None:
    """Each step is pulled on by all that lies behind it: the rest of its edge, and the edge's target."""
    for node in range(inner):
        first, end = graph.node_edges[node] & _INDEX, graph.node_edges[node + 1]
        mass, per_strength, all_behind = work.mass[node], strength.share(1.0, work.total[node]), 0.0
        for edge in range(first, end):
            target, lead = graph.edge_target[edge], _lead(graph, edge)
            behind = mass * work.flow[edge] * (work.adjoint[target] if target >= 0 else by_visit)
            gates = range((graph.edge_steps[edge] & _INDEX) + 1, graph.edge_steps[edge + 1])
            entering = by_visit * mass * (1 - alpha) * work.strength[lead] * per_strength
            if by_visit:
                inside = entering
                for step in gates:
                    behind += inside
                    inside *= work.gate[graph.step_label[step] & _INDEX]
            work.pull[lead] += behind
            all_behind += behind
            for step in gates:
                label = graph.step_label[step] & _INDEX
                behind -= entering
                entering *= work.gate[label]
                work.gate_pull[label] += behind
        for edge in range(first, end):
            lead = _lead(graph, edge)
            work.pull[lead] -= all_behind * work.strength[lead] * per_strength


@inline
def _pull_features(
    graph: record.Graph, objective: Objective, restart: float, work: Workspace, gradient: np.ndarray
) -> None:
    for feature in range(len(graph.features)):
        gradient[feature] = 0
    valued = len(graph.use_value) > 0
    for label in range(len(graph.label_uses) - 1):
        own, slope = work.strength[label], work.slope[label]
        pull = strength.share(
            work.pull[label] + work.gate_pull[label] * strength.share(restart, own + restart), own
        )
        if own <= objective.floor and pull < 0:
            slope = 1.0  # an edge at the floor can climb back, so that none dies
        pull = min(max(pull * slope, -objective.clip), objective.clip)
        for use in range(graph.label_uses[label] & _INDEX, graph.label_uses[label + 1]):
            gradient[graph.use_feature[use] & _INDEX] += pull * graph.use_value[use] if valued else pull
