"""The recursive benchmark's proof graph, built without the engine, to judge how exact answers are.

For each node x there are four states: `reach(x,Y)`, the body of its first clause, the body of its
second, and the solution Y = x. Every state also has a restart edge, and all strengths are 1.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path

import numpy as np
from scipy import sparse
from scipy.sparse.linalg import gmres

ALPHA = 0.1
_GOAL, _STOP, _GO, _SOLUTION = range(4)


class ReachGraph:
    def __init__(self, links: Path) -> None:
        pairs = [line.split("\t")[1:] for line in links.read_text().splitlines()]
        self._names = list(dict.fromkeys(name for pair in pairs for name in pair))
        self._numbers = {name: number for number, name in enumerate(self._names)}
        source, target = 4 * np.array([[self._numbers[a], self._numbers[b]] for a, b in pairs]).T
        node = 4 * np.arange(len(self._names))
        tails = np.r_[node + _GOAL, node + _GOAL, source + _STOP, source + _GO, node + _SOLUTION]
        heads = np.r_[node + _STOP, node + _GO, target + _SOLUTION, target + _GOAL, node + _SOLUTION]
        self._degree = 1 + np.bincount(tails)
        size = len(self._degree)
        self._walk = sparse.csr_array(((1 - ALPHA) / self._degree[tails], (tails, heads)), (size, size))
        self._system = (sparse.eye_array(size) - self._walk.T).tocsr()

    def error(self, start: str, scores: Mapping[str, float]) -> float:
        """The L1 distance of normalised scores from the fixed point, which a sparse linear solve finds."""
        first = np.zeros(len(self._degree))
        first[4 * self._numbers[start]] = 1
        visits, unconverged = gmres(self._system, first, rtol=1e-12, atol=0)
        if unconverged:
            raise ArithmeticError(f"the linear solve for {start} did not converge")
        gaps = visits[_SOLUTION::4] / visits[_SOLUTION::4].sum()
        gaps[[self._numbers[name] for name in scores]] -= list(scores.values())
        return float(np.abs(gaps).sum())

    def dpr(self, start: str, epsilon: float) -> dict[str, float]:
        """Java's default prover: depth-first pushes, under a threshold that falls in stages."""
        root = 4 * self._numbers[start]
        score, residual = defaultdict[int, float](float), defaultdict[int, float](float, {root: 1.0})

        def visit(state: int, threshold: float) -> bool:
            degree = int(self._degree[state])
            if residual[state] <= threshold * degree:
                return False
            children = self._walk.indices[self._walk.indptr[state] : self._walk.indptr[state + 1]].tolist()
            while residual[state] > threshold * degree:
                mass, residual[state] = residual[state], 0.0
                score[state] += ALPHA * mass
                for child in (*children, root):
                    residual[child] += (1 - ALPHA) * mass / degree
            for child in children:
                if child != root:
                    visit(child, threshold)
            return True

        threshold = 0.1
        while visit(root, threshold) or threshold > epsilon:
            threshold = max(threshold / 10, epsilon)
        found = {self._names[state // 4]: mass for state, mass in score.items() if state % 4 == _SOLUTION}
        total = sum(found.values())
        return {name: mass / total for name, mass in found.items()}
