"""A traced graph's scores, taken apart into proofs, steps and features."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Iterator
from itertools import count, islice

import numpy as np
from scipy.sparse import coo_matrix, identity
from scipy.sparse.linalg import spsolve

from proppr_parse.engine import layout as at
from proppr_parse.engine import strength
from proppr_parse.engine.weights import name_keys
from proppr_parse.explain.explanation import Feature, HeadOrLabel, Proof, ProofStep
from proppr_parse.explain.marking import HAS_FEATURES, StepSite
from proppr_parse.explain.tracing import Trace
from proppr_parse.logic import opcodes as op
from proppr_parse.logic.relations import Test
from proppr_parse.logic.syntax import Either, Place
from proppr_parse.logic.values import NO_FEATURES, ZERO, FeatureName, format_atom
from proppr_parse.support.jit import kernel

MOST_PROOFS = 5  # listed for one answer
_MOST_PATHS_TRIED = 200_000
_ROUNDING = 1e-12


class Proofs:
    """`total` is the chance that one walk ends in any label, or any head but the word itself."""

    def __init__(self, trace: Trace, place: int) -> None:
        self._trace, graph = trace, trace.graph
        nodes = int(graph.counts[at.NODES])
        self._sources, targets = trace.edge_ends()
        self._weights = _feature_weights(trace)
        self._strengths, self._chances = self._weigh_steps()

        # Push leaves part of what reaches a node lying there. Only the rest is in any score.
        passed, left = graph.node_mass[:nodes], graph.node_residual[:nodes]
        self._followed = _share(passed, passed + left) if passed[0] else np.ones(nodes)
        edge_of_step = np.repeat(np.arange(len(targets)), np.diff(graph.edge_steps[: len(targets) + 1]))
        self._flows = self._followed[self._sources]
        np.multiply.at(self._flows, edge_of_step, self._chances)

        live = np.flatnonzero((targets >= 0) & (self._flows > 0))
        self._targets = targets.tolist()
        self._leaving: dict[int, list[int]] = defaultdict(list)
        self._arriving: dict[int, list[int]] = defaultdict(list)
        for edge in live.tolist():
            self._leaving[int(self._sources[edge])].append(edge)
            self._arriving[self._targets[edge]].append(edge)
        moves = coo_matrix((self._flows[live], (targets[live], self._sources[live])), (nodes, nodes))
        self._reached = spsolve((identity(nodes) - moves).tocsc(), np.eye(1, nodes)[0])
        self._likeliest = self._likeliest_arrivals()

        solutions = np.flatnonzero(graph.node_shape[:nodes] == op.SOLUTION_SHAPE).tolist()
        self._solutions = {trace.answer_at(node): node for node in solutions}
        self.total = float(sum(self._reached[n] for head, n in self._solutions.items() if head != place))

    def label_scores(self) -> dict[str, float]:
        """Best first."""
        reached = ((label, float(self._reached[node])) for label, node in self._solutions.items())
        ranked = sorted(reached, key=lambda pair: -pair[1])
        return {str(label): chance / self.total for label, chance in ranked if chance > 0}

    def of(self, head: HeadOrLabel, most: int) -> tuple[tuple[Proof, ...], float]:
        """The best proofs of the head at this place, or of a label, and the score of all its other proofs."""
        if (solution := self._solutions.get(head)) is None or not self.total:
            return (), 0.0
        proofs = tuple(map(self._proof, islice(self._paths_to(solution), most)))
        score = float(self._reached[solution] / self.total)
        unlisted = score - sum(proof.score for proof in proofs)
        return proofs, unlisted if unlisted > _ROUNDING * score else 0.0

    def _weigh_steps(self) -> tuple[np.ndarray, np.ndarray]:
        graph, function = self._trace.graph, self._trace.weights.function
        labels = graph.counts[at.LABELS]
        label_of_feature = np.repeat(np.arange(labels), np.diff(graph.label_features[: labels + 1]))
        effects = self._weights * graph.feature_value[: len(self._weights)]
        of_label = function.offset + np.bincount(label_of_feature, effects, labels)
        _squash(int(function.squash), float(function.floor), of_label)
        strengths = of_label[graph.step_label[: graph.counts[at.STEPS]]]
        # A step's rivals are the restart edge and, for the first step of an edge, its node's other edges.
        rivals, first_steps = strengths.copy(), graph.edge_steps[: len(self._sources)]
        rivals[first_steps] = np.bincount(self._sources, strengths[first_steps])[self._sources]
        shares = _share(strengths, rivals + of_label[op.RESTART_FEATURE])
        return strengths, (1 - self._trace.walk.alpha) * shares

    def _likeliest_arrivals(self) -> dict[int, float]:
        """The chance of the best path to each node."""
        best: dict[int, float] = {}
        waiting = [(-1.0, 0)]
        while waiting:
            negated, node = heapq.heappop(waiting)
            if node not in best:
                best[node] = -negated
                for edge in self._leaving[node]:
                    heapq.heappush(waiting, (negated * self._flows[edge], self._targets[edge]))
        return best

    def _paths_to(self, solution: int) -> Iterator[tuple[int, ...]]:
        """Best first, by A* from the end. A path's rank is its loss against the best, so ties are exact."""
        newest_first = count(0, -1)
        waiting: list[tuple[float, int, int, tuple[int, ...]]] = [(-1.0, 0, solution, ())]
        for _ in range(_MOST_PATHS_TRIED):
            if not waiting:
                return
            rank, _, node, path = heapq.heappop(waiting)
            if node == 0:
                yield path
            for edge in reversed(self._arriving[node]):
                source = int(self._sources[edge])
                if chance := self._likeliest.get(source, 0.0) * self._flows[edge]:
                    loss = chance / self._likeliest[node]
                    heapq.heappush(waiting, (rank * loss, next(newest_first), source, (edge, *path)))

    def _proof(self, path: tuple[int, ...]) -> Proof:
        bounds, edges = self._trace.graph.edge_steps, list(path)
        steps = tuple(self._step(step) for edge in path for step in range(bounds[edge], bounds[edge + 1]))
        followed = self._followed[self._sources[edges]].prod()
        return Proof(float(self._flows[edges].prod() / self.total), float(followed), steps)

    def _step(self, number: int) -> ProofStep:
        trace, graph = self._trace, self._trace.graph
        mark, end = graph.label_features[graph.step_label[number] :][:2].tolist()
        length, _, site_number, *values = graph.feature_name[mark].tolist()
        call, clause = site = trace.compiler.sites[site_number - ZERO]
        names = {feature: self._name(feature) for feature in range(mark + 1, end)}
        cancelled = (NO_FEATURES, (HAS_FEATURES,)) if (HAS_FEATURES,) in names.values() else ()
        features = tuple(
            Feature(
                format_atom(name),
                float(self._weights[feature]),
                float(graph.feature_value[feature]),
                *_place_of(site, name)[:2],
            )
            for feature, name in names.items()
            if name not in cancelled
        )
        relation = trace.relations.get(call.goal.signature)
        is_test = call.goal.negated or isinstance(call.goal, Either) or isinstance(relation, Test)
        kind = "clause" if clause else "test" if is_test else "fact"
        goal, (file, line, _) = trace.goal_text(call, values[: length - 2]), _place_of(site)
        numbers = float(self._strengths[number]), float(self._chances[number])
        return ProofStep(number, goal, kind, file, line, features, *numbers)

    def _name(self, feature: int) -> FeatureName:
        length, *values = self._trace.graph.feature_name[feature].tolist()
        return tuple(map(self._trace.text, values[:length]))


def _place_of(site: StepSite, feature: FeatureName = ()) -> Place:
    """Where the feature's template is written; else the clause; else the goal."""
    if site.clause is None:
        return site.call.goal.place
    for template in (template for group in site.clause.features for template in group.templates):
        written = (template.name, *template.args)
        if len(written) == len(feature) and all(
            term == text or not isinstance(term, str) for term, text in zip(written, feature, strict=True)
        ):
            return template.place
    return site.clause.head.place


def _feature_weights(trace: Trace) -> np.ndarray:
    used, known = trace.graph.feature_key[: trace.graph.counts[at.FEATURES]], name_keys(trace.weights.names)
    order = np.argsort(known)
    found = order[np.searchsorted(known[order], used).clip(max=len(known) - 1)]
    return np.where(known[found] == used, trace.weights.values[found], trace.weights.function.default_weight)


def _share(parts: np.ndarray, wholes: np.ndarray) -> np.ndarray:
    return np.divide(parts, wholes, out=np.zeros(len(parts)), where=wholes > 0)


@kernel
def _squash(squash: int, floor: float, totals: np.ndarray) -> None:
    for label in range(len(totals)):
        totals[label] = strength.strength_and_slope(squash, totals[label], floor)[0]
