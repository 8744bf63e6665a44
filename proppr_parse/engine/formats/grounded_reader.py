"""Reads ProPPR's `.grounded` and `.features` files into training records."""

from __future__ import annotations

import os
import re
from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine import pagerank, record, recording
from proppr_parse.engine.buffers import new_scratch
from proppr_parse.engine.formats.edge_lists import BadEdge, Edges, parse_edges
from proppr_parse.engine.formats.feature_names import whole_names
from proppr_parse.engine.prover import Grounding
from proppr_parse.engine.weights import encode_names, name_keys
from proppr_parse.logic import opcodes as op
from proppr_parse.logic.values import LARGEST_WEIGHT, RESTART, TRUE_LOOP, Symbols
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name, read_lines
from proppr_parse.support.jit import kernel

_TEXT_AT_ONCE = 2**21
_COUNT, _NODES = "[0-9]{1,9}", "(?:[0-9]{1,9}(?:,[0-9]{1,9})*)?"
_HEAD = re.compile(rf"[^\t]+\t1\t({_NODES})\t({_NODES})\t({_COUNT})\t({_COUNT})\t[0-9]+(?:\t|$)")
_INNER_SHAPE = op.SOLUTION_SHAPE + 1


class _Line(NamedTuple):
    number: int
    right: list[int]
    wrong: list[int]
    nodes: int
    edges: int
    edge_text: str


class _Graphs(NamedTuple):
    """Graphs end to end, without restart edges and solution loops. Targets count from each graph's start."""

    nodes: np.ndarray
    is_solution: np.ndarray
    sign: np.ndarray
    node_edges: np.ndarray
    target: np.ndarray
    first_use: np.ndarray
    end_use: np.ndarray
    feature: np.ndarray
    value: np.ndarray


def features_path(path: FilePath) -> str:
    if os.fspath(path) == "-":
        raise InputError("graphs need a file name, because their features go in a second file beside them")
    return f"{os.fspath(path)}.features"


class GroundedReader:
    """`wrong_labels` counts the answers labelled wrong in the graphs read so far."""

    def __init__(self, path: FilePath, symbols: Symbols, encoding: str | None = None) -> None:
        self.wrong_labels = 0
        self._path, self._encoding = path, encoding
        self._lines = self._read_lines()
        self._first = next(self._lines, None)  # so that a fault in the file that was named comes first
        self._names = whole_names(["", *_read_features(features_path(path), encoding)], symbols)
        self._keys = name_keys(self._names)
        self._restart, self._loop = name_keys(encode_names([RESTART, TRUE_LOOP], symbols))

    def __iter__(self) -> Iterator[Grounding]:
        if self._first is None:
            raise InputError("there are no graphs to learn from", display_name(self._path))
        batch, size = [self._first], 0
        for line in self._lines:
            if size > _TEXT_AT_ONCE:
                yield self._grounding(batch)
                batch, size = [], 0
            batch.append(line)
            size += len(line.edge_text)
        yield self._grounding(batch)

    def _fault(self, line: int, cause: str) -> InputError:
        return InputError(cause, display_name(self._path), line)

    def _read_lines(self) -> Iterator[_Line]:
        for number, text in read_lines(self._path, self._encoding):
            text = text.strip(" \t")
            if not text or text.startswith("#"):
                continue
            if not (head := _HEAD.match(text)):
                fields = "the query, the start node 1, right nodes, wrong nodes, three counts and the edges"
                raise self._fault(number, f"a graph is {fields}, with tabs between")
            right, wrong = ([*map(int, filter(None, nodes.split(",")))] for nodes in (head[1], head[2]))
            self.wrong_labels += len(wrong)
            line = _Line(number, right, wrong, int(head[3]), int(head[4]), text[head.end() :])
            if not 0 < line.nodes <= len(text):
                raise self._fault(number, f"this graph cannot have {line.nodes} nodes")
            if not all(1 < node <= line.nodes for node in right + wrong):
                raise self._fault(number, f"a labelled node is not among nodes 2 to {line.nodes}")
            yield line

    def _grounding(self, lines: list[_Line]) -> Grounding:
        try:
            edges = parse_edges([line.edge_text for line in lines])
        except BadEdge as bad:
            cause = f"cannot read the edge {bad.field!r}; an edge looks like 1->2:5@1.0,6@0.5"
            raise self._fault(lines[bad.line].number, cause) from None
        for line, found in zip(lines, np.diff(edges.starts).tolist(), strict=True):
            if found != line.edges:
                raise self._fault(line.number, f"this graph has {found} edges, but says it has {line.edges}")
        graphs = self._graphs(lines, edges)
        largest = max(np.diff(graphs.nodes).max(), np.diff(edges.uses[edges.starts]).max())
        room, width = 2 ** int(largest).bit_length(), self._names.shape[1]
        scratch = new_scratch(0, room, 0, room, room, room, room, width)
        uses, none = len(edges.feature), np.zeros(0, np.int32)
        size = (record.HEADER + 3) * len(lines) + graphs.nodes[-1] + 4 * len(graphs.target) + 3 * uses
        results = at.Results(
            *(none, none, np.zeros((len(lines) + 1, 3), np.int64), none[:, None], np.zeros(0)),
            *(np.zeros(size, np.int32), np.empty(uses, np.uint64), np.empty((uses, width), np.int32)),
        )
        unlabelled = at.Queries(
            none, none, none, none[:, None], np.zeros(2, np.int64), none[:, None], none, 0
        )
        _record(graphs, self._keys, self._names, unlabelled, scratch, results)
        starts, names = results.ends[:, at.WORDS_END], results.ends[-1, at.NAMES_END]
        return Grounding(
            0, starts, results.words[: starts[-1]], results.keys[:names], results.names[:names], []
        )

    def _graphs(self, lines: list[_Line], edges: Edges) -> _Graphs:
        sizes = np.array([line.nodes for line in lines])
        nodes, line_of = np.r_[0, np.cumsum(sizes)], np.repeat(np.arange(len(lines)), np.diff(edges.starts))

        def require(holds: np.ndarray, cause: str) -> None:
            if not holds.all():
                raise self._fault(lines[line_of[holds.argmin()]].number, cause)

        def require_of_features(holds: np.ndarray, cause: str) -> None:
            if not holds.all():
                require(np.logical_and.reduceat(holds, edges.uses[:-1]), cause)

        low, high = np.minimum(edges.source, edges.target), np.maximum(edges.source, edges.target)
        require((low > 0) & (high <= sizes[line_of]), "an edge names a node that the graph does not have")
        known = (edges.feature > 0) & (edges.feature < len(self._keys))
        require_of_features(known, f"a feature number is not a line of {features_path(self._path)}")
        require_of_features(np.abs(edges.value) <= LARGEST_WEIGHT, "a value is not between -1e38 and 1e38")
        only_key = np.where(np.diff(edges.uses) == 1, self._keys[edges.feature[edges.uses[:-1]]], 0)
        loops = (only_key == self._loop) & (edges.source == edges.target) & (edges.source > 1)
        ordinary = ~loops & ~((only_key == self._restart) & (edges.target == 1))
        source, sign = nodes[line_of] + edges.source - 1, np.zeros(nodes[-1], np.int32)
        placed = list(zip((nodes - 1).tolist(), lines, strict=False))
        sign[[base + node for base, line in placed for node in line.wrong]] = -1
        sign[[base + node for base, line in placed for node in line.right]] = 1
        is_solution = sign != 0
        is_solution[source[loops]] = True
        require(~(ordinary & is_solution[source]), "an edge leads on from a node that is an answer")
        kept = np.flatnonzero(ordinary)[np.argsort(source[ordinary], kind="stable")]
        node_edges = np.r_[0, np.cumsum(np.bincount(source[kept], minlength=nodes[-1]))]
        by_edge = edges.target[kept] - 1, edges.uses[kept], edges.uses[kept + 1]
        return _Graphs(nodes, is_solution, sign, node_edges, *by_edge, edges.feature, edges.value)


def _read_features(path: str, encoding: str | None) -> list[str]:
    names = [name.strip(" \t") for _, name in read_lines(path, encoding)]
    while names and not names[-1]:
        names.pop()
    for number, name in enumerate(names, 1):
        if not name or "\t" in name:
            raise InputError(
                "each line names one feature, because graphs refer to it by number", path, number
            )
    return names


@kernel
def _record(
    graphs: _Graphs,
    keys: np.ndarray,
    names: np.ndarray,
    unlabelled: at.Queries,
    graph: at.Scratch,
    results: at.Results,
) -> None:
    """Lay each graph out as the prover would have, and pack it as the prover does."""
    words_end = names_end = 0
    for number in range(len(graphs.nodes) - 1):
        first, nodes = graphs.nodes[number], graphs.nodes[number + 1] - graphs.nodes[number]
        edges = uses = 0
        for node in range(nodes):
            graph.node_shape[node] = op.SOLUTION_SHAPE if graphs.is_solution[first + node] else _INNER_SHAPE
            graph.node_edges[node], graph.node_edges_end[node] = edges, at.UNEXPANDED
            for edge in range(graphs.node_edges[first + node], graphs.node_edges[first + node + 1]):
                for use in range(graphs.first_use[edge], graphs.end_use[edge]):
                    graph.feature_key[uses] = keys[graphs.feature[use]]
                    graph.feature_value[uses] = graphs.value[use]
                    for column in range(names.shape[1]):
                        graph.feature_name[uses, column] = names[graphs.feature[use], column]
                    uses += 1
                graph.edge_target[edges], graph.step_label[edges] = graphs.target[edge], edges
                edges += 1
                graph.edge_steps[edges] = graph.node_edges_end[node] = edges
                graph.label_features[edges] = uses
        graph.counts[at.NODES], graph.counts[at.FEATURES] = nodes, uses
        graph.counts[at.EDGES] = graph.counts[at.STEPS] = graph.counts[at.LABELS] = edges
        words, ends = results.words[words_end:], (0, words_end, names_end)
        ordered = pagerank.sort_nodes(graph)
        _, words_end, names_end = recording.write_graph(0, unlabelled, graph, ordered, results, ends)
        signs = record.unpack(words).signs
        for node in range(nodes):
            if graphs.sign[first + node]:
                signs[graph.node_mark[node] - words[record.INNER]] = graphs.sign[first + node]
        results.ends[number + 1, at.WORDS_END], results.ends[number + 1, at.NAMES_END] = words_end, names_end
