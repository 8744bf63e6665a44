"""Runs batches of queries through the proving kernel, on threads."""

from __future__ import annotations

import threading
from collections import Counter
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import NamedTuple, TypeVar

import numpy as np

from proppr_parse.engine import layout as at
from proppr_parse.engine import pagerank, weight_table
from proppr_parse.engine.buffers import OUTPUTS, Buffers
from proppr_parse.engine.facts import Facts, Table
from proppr_parse.engine.hashing import kernel_array
from proppr_parse.engine.sequences import Sequences
from proppr_parse.engine.settings import Walk
from proppr_parse.engine.weights import Weights, encode_names, name_keys
from proppr_parse.logic.checker import check_program, unknown_predicate
from proppr_parse.logic.compiler import Compiler, Pattern
from proppr_parse.logic.relations import Relations, Stored
from proppr_parse.logic.syntax import Atom, Program, Signature
from proppr_parse.logic.values import FIRST_ITEM, MISSING
from proppr_parse.support.errors import InputError
from proppr_parse.support.threads import ordered_map, thread_count

Result = TypeVar("Result")

_SHAPES_COMPILED_AHEAD = 4
_SEARCH_PER_EDGE = 100
_FEATURES_PER_SAMPLE = 1009
_NO_ENDS = np.zeros((1, 3), np.int64)


class Problem(NamedTuple):
    """A query that failed and has no answers, or that was cut short and has those found so far."""

    query: int
    error: InputError
    failed: bool


@dataclass
class Answers:
    """Rows `starts[q]:starts[q + 1]` of `args` and `scores` answer query `first + q`. Scores are PageRank."""

    first: int
    starts: np.ndarray
    args: np.ndarray
    scores: np.ndarray
    problems: list[Problem]

    @property
    def query_of_row(self) -> np.ndarray:
        return self.first + np.repeat(np.arange(len(self.starts) - 1), np.diff(self.starts))

    def normalized(self) -> np.ndarray:
        """Scores that sum to 1 for each query."""
        queries = self.query_of_row - self.first
        return self.scores / np.bincount(queries, self.scores)[queries]


@dataclass
class Grounding:
    """Records (see `record`) of queries from `first` on, and the key and name of each record's features."""

    first: int
    starts: np.ndarray
    words: np.ndarray
    keys: np.ndarray
    names: np.ndarray
    problems: list[Problem]


class Prover:
    """A checked program over a fact base. Safe to use from several threads.

    `built_in` declares the predicates that each call's `Sequences` will supply. With `fold` off,
    every proof state is a node of its own, as ProPPR's files show them. A caller that has run
    `check_program` passes what it returned as `checked`. A `strict` prover raises the error of the first
    query that fails, and does not go on to the others.
    """

    def __init__(
        self,
        program: Program,
        facts: Facts | None = None,
        walk: Walk | None = None,
        *,
        built_in: Relations | None = None,
        queries: Sequence[tuple[str, Pattern]] = (),
        fold: bool = True,
        checked: Relations | None = None,
        compiler: Callable[..., Compiler] = Compiler,
        strict: bool = False,
    ) -> None:
        facts = facts or Facts()
        self.program, self.symbols, self.walk = program, facts.symbols, walk or Walk()
        self.relations = checked or check_program(program, facts.relations, built_in, queries)
        self._tables, self._strict = dict(facts.tables), strict
        self.compiler = compiler(
            program, self.relations, self.symbols, max_depth=self.walk.max_depth, fold=fold
        )
        self.compiler.add_constants()
        stored = (relation for relation in self.relations.values() if isinstance(relation, Stored))
        sources = (len(source) - 1 for relation in stored for source in relation.sources)
        self.name_width = 2 + max([3, *sources, *(len(template.args) for template in program.templates())])
        self._max_search = _SEARCH_PER_EDGE * max(int(self.walk.max_edges), 10_000)
        self._lock = threading.Lock()
        self._features_made: Counter[tuple[int, int]] = Counter()  # roughly, by arity and functor
        self._idle_buffers: list[Buffers] = []
        self._kinds: dict[tuple[str, Pattern, bool], tuple[int, int]] = {}
        self._stored_databases: dict[int, at.Database] = {}
        self._code, self._code_is_stale = self._assemble(), False

    def query_kind(self, name: str, pattern: Pattern, distinct: bool = False) -> tuple[int, int]:
        """The `shape` and `mode` of all queries with this name and these arguments given.

        A `distinct` query has exactly the answers that the rules imply, all of one score, or else it fails.
        """
        asked = name, tuple(pattern), distinct
        if asked not in self._kinds:
            self._kinds[asked] = self._find_kind(*asked)
        return self._kinds[asked]

    def _find_kind(self, name: str, pattern: Pattern, distinct: bool) -> tuple[int, int]:
        signature = Signature(name, len(pattern))
        if signature not in self.program.definitions and signature not in self.relations:
            raise InputError(unknown_predicate(signature, [*self.program.definitions, *self.relations]))
        with self._lock:
            shape = self.compiler.query_shape(name, pattern, distinct)
        self._compile([shape])
        if distinct or self.walk.prover == "exact":
            return shape, at.EXACT
        pushed = self.walk.prover == "push" or self.program.walks_in_circles(signature)
        return shape, at.PUSH if pushed else at.EXACT_IF_SMALL

    def queries(
        self,
        name: str,
        pattern: Pattern,
        args: np.ndarray,
        right: np.ndarray | None = None,
        *,
        distinct: bool = False,
    ) -> at.Queries:
        """Queries of one kind. Given each one's `right` answer, all its other answers count as wrong."""
        count = len(args)
        kind = np.array([*self.query_kind(name, pattern, distinct), len(pattern)], np.int32)
        shape, mode, arity = kind.repeat(count).reshape(3, count)
        labels = args[:0] if right is None else right
        return at.Queries(
            shape,
            mode,
            arity,
            kernel_array(np.where([variable is None for variable in pattern], args, MISSING), np.int32),
            np.minimum(np.arange(count + 1), len(labels)),
            kernel_array(labels, np.int32),
            np.ones(len(labels), np.int32),
            -1,
        )

    def answer(
        self, queries: at.Queries, weights: Weights, sequences: Sequences | None = None, jobs: int | None = 1
    ) -> Iterator[Answers]:
        """The answers in order, a stretch of queries at a time."""
        return self.map_answers(lambda answers: answers, queries, weights, sequences, jobs)

    def map_answers(
        self,
        finish: Callable[[Answers], Result],
        queries: at.Queries,
        weights: Weights,
        sequences: Sequences | None = None,
        jobs: int | None = 1,
    ) -> Iterator[Result]:
        """As `answer`, with `finish` applied to each stretch on the thread that proved it."""

        def collect(first: int, ends: np.ndarray, results: at.Results, problems: list[Problem]) -> Result:
            starts = ends[:, at.ANSWERS_END]
            args, scores = results.answer_args[: starts[-1]].copy(), results.answer_score[: starts[-1]].copy()
            return finish(Answers(first, starts, args, scores, problems))

        return self._run(collect, False, queries, weights, sequences, jobs)

    def ground(
        self, queries: at.Queries, weights: Weights, sequences: Sequences | None = None, jobs: int | None = 1
    ) -> Iterator[Grounding]:
        """The graphs in order. `weights` only steer the push, which decides how far a graph reaches."""

        def collect(first: int, ends: np.ndarray, results: at.Results, problems: list[Problem]) -> Grounding:
            words, names = ends[-1, at.WORDS_END], ends[-1, at.NAMES_END]
            self._tally_features(results.names[:names])
            arrays = results.words[:words].copy(), results.keys[:names].copy(), results.names[:names].copy()
            return Grounding(first, ends[:, at.WORDS_END], *arrays, problems)

        return self._run(collect, True, queries, weights, sequences, jobs)

    def graph_of(
        self, query: at.Queries, weights: Weights, sequences: Sequences | None = None
    ) -> tuple[at.Scratch, list[Problem]]:
        """The whole graph of a single query, as the kernel left it."""
        buffers = Buffers()
        (problems,) = self._run(lambda *found: found[-1], True, query, weights, sequences, 1, [buffers])
        return buffers.scratch(self._code, query.args.shape[1]), problems

    @contextmanager
    def explaining_memory(self) -> Iterator[None]:
        """For grounding and learning: turns a lack of memory into an error at the costliest rule."""
        try:
            yield
        except MemoryError:
            self._idle_buffers.clear()

            def made(template: Atom) -> int:
                return self._features_made[len(template.args), self.symbols.get(template.name, -1)]

            costliest = max(self.program.templates(), key=made, default=None)
            if costliest is None or not made(costliest):
                raise InputError("memory ran out", next(iter(self.program.sources), None)) from None
            share = made(costliest) / self._features_made.total()
            cause = f"memory ran out; the costliest rule makes {costliest}, {share:.0%} of all features"
            raise costliest.place.fault(cause) from None

    def _tally_features(self, names: np.ndarray) -> None:
        sample = names[::_FEATURES_PER_SAMPLE, :2].tolist()
        with self._lock:
            self._features_made.update((length - 1, functor) for length, functor in sample)

    def _run(
        self,
        collect: Callable[[int, np.ndarray, at.Results, list[Problem]], Result],
        recording: bool,
        queries: at.Queries,
        weights: Weights,
        sequences: Sequences | None,
        jobs: int | None,
        own_buffers: list[Buffers] | None = None,
    ) -> Iterator[Result]:
        idle = own_buffers or self._idle_buffers
        walk, function, threads = self.walk, weights.function, thread_count(jobs)
        options = at.Options(
            alpha=float(walk.alpha),
            epsilon=float(walk.epsilon),
            max_edges=int(walk.max_edges),
            max_search=self._max_search,
            max_effort=self.compiler.most_effort,
            squash=int(function.squash),
            default_weight=float(function.default_weight),
            offset=float(function.offset),
            floor=float(function.floor),
        )
        with self._lock:
            table = weights.table(self.symbols)
        batch = sequences or Sequences()
        if queries.args.max(initial=0) >= FIRST_ITEM + len(batch.items):
            raise ValueError("a query names an item that is not in the sequences")
        databases = self._stored_databases if sequences is None else {}

        def current() -> tuple[at.Code, at.Database]:
            with self._lock:
                if self._code_is_stale:
                    self._code, self._code_is_stale = self._assemble(), False
                indexes = len(self.compiler.asm.indexes)
                if indexes not in databases:
                    databases.clear()
                    databases[indexes] = self._database(batch)
                return self._code, databases[indexes]

        def prove(stretch: range) -> list[Result]:
            with self._lock:
                buffers = idle.pop() if idle else Buffers()
            parts, first = [], stretch.start
            while first < stretch.stop:
                part = _slice(queries, first, stretch.stop)
                results, done = self._prove_some(part, recording, current, table, options, buffers)
                ends = np.concatenate([_NO_ENDS, results.ends[:done]])
                unusual = results.status[:done].nonzero()[0].tolist()
                problems = [
                    self._problem(first + q, part.shape[q], int(results.status[q]), results.detail[q])
                    for q in unusual
                ]
                if self._strict and problems and problems[-1].failed:
                    raise problems[-1].error
                parts.append(collect(first, ends, results, problems))
                first += done
            idle.append(buffers)
            return parts

        count = len(queries.shape)
        size = 1024 if threads == 1 else min(max(count // (8 * threads), 16), 1024)
        stretches = (range(first, min(first + size, count)) for first in range(0, count, size))
        for parts in ordered_map(prove, stretches, threads):
            yield from parts

    def _prove_some(
        self,
        queries: at.Queries,
        recording: bool,
        current: Callable[[], tuple[at.Code, at.Database]],
        table: np.ndarray,
        options: at.Options,
        buffers: Buffers,
    ) -> tuple[at.Results, int]:
        """Prove at least the first query, and none after one that fails. Returns how many."""
        arity, kernel = queries.args.shape[1], pagerank.ground if recording else pagerank.prove
        while True:
            code, database = current()
            results = buffers.results(len(queries.shape), arity, self.name_width)
            graph = buffers.scratch(code, arity)
            done = kernel(code, database, table, options, queries, graph, results)
            if done == len(queries.shape):
                return results, done
            status = int(results.status[done])
            if status < at.UNCOMPILED:
                return results, done + 1
            if status == at.FEATURES_FULL and recording:
                self._tally_features(graph.feature_name)  # in case no graph is ever finished
            if status == at.UNCOMPILED:
                shapes = graph.node_shape[: graph.counts[at.NODES]]
                self._compile(shapes[graph.shape_seen[shapes] & (code.entries[shapes] == 0)].tolist())
            elif not (done and status in OUTPUTS) and not buffers.grow(status) and not done:
                return results, 1
            if done:
                return results, done

    def _problem(self, query: int, shape: int, status: int, detail: int) -> Problem:
        if status == at.FAULT:
            return Problem(query, self.compiler.asm.faults[detail], failed=True)
        if status < at.TOO_SLOW:
            goal = self.compiler.next_goal(detail)
        else:
            goal = (
                self.compiler.next_goal(shape) if status in OUTPUTS else self.compiler.asm.blamed_for(detail)
            )
        cut = f"proofs were cut short at {goal}"
        cause = {
            at.TOO_DEEP: f"{cut}: more than {self.walk.max_depth} goals wait (max_depth)",
            at.TOO_VARIED: f"{cut}: the rules unfold into too many kinds of state",
            at.TOO_LARGE: f"{cut}: the graph has {self.walk.max_edges:,} edges (max_edges)",
            at.CYCLIC: f"proofs run in a circle through {goal}; the exact prover cannot follow it, push can",
            at.TOO_SLOW: f"proving {goal} looks through more than {self._max_search:,} values in facts; "
            "look for a generator whose goals multiply, or raise max_edges",
            at.RECORDS_FULL: f"proving {goal} finds more solutions than fit in memory",
        }.get(status, f"{goal} makes more features or steps than fit in memory")
        return Problem(query, goal.place.fault(cause), failed=status >= at.FAULT)

    def _compile(self, shapes: list[int]) -> None:
        with self._lock:
            compiler = self.compiler
            if wanted := [shape for shape in dict.fromkeys(shapes) if not compiler.entries[shape]]:
                # Recursion that is unfolded can lead to endless shapes, of which a query reaches few.
                known = len(compiler.shapes)
                ahead = known // 512 if compiler.unfolds_recursion else 16 * known
                compiler.compile(wanted, max(_SHAPES_COMPILED_AHEAD, ahead))
                self._code_is_stale = True

    def _assemble(self) -> at.Code:
        asm = self.compiler.asm
        names = encode_names(asm.shared_features, self.symbols, self.name_width)
        entries, registers = np.array(self.compiler.entries, np.int32), np.array(asm.registers, np.int32)
        efforts = np.array(self.compiler.efforts, np.int64)
        shared = names, name_keys(names), weight_table.probes_of(names)
        return at.Code(np.array(asm.code, np.uint32), entries, registers, *shared, efforts)

    def _database(self, sequences: Sequences) -> at.Database:
        indexes = [
            self._table(signature, sequences).index(bound) for signature, bound in self.compiler.asm.indexes
        ]
        # The tables keep their indexes, and so keep these addresses good.
        places = np.array([index.places() for index in indexes], np.int64).reshape(-1, 4)
        return at.Database(kernel_array(sequences.items, np.int32), places)

    def _table(self, signature: Signature, sequences: Sequences) -> Table:
        if signature in self._tables:
            return self._tables[signature]
        table, declared = sequences.tables.get(signature), self.relations[signature]
        assert isinstance(declared, Stored)
        # The code reads rows of the declared width, and checks no bounds.
        if (
            table is None
            or table.rows.shape[1] != signature.arity
            or table.relation.varied != declared.varied
        ):
            raise ValueError(f"the sequences have no table for {signature} of the kind that was declared")
        return table


def _slice(queries: at.Queries, first: int, end: int) -> at.Queries:
    if end - first == len(queries.shape):
        return queries
    part = slice(first, end)
    return queries._replace(
        shape=queries.shape[part],
        mode=queries.mode[part],
        arity=queries.arity[part],
        args=queries.args[part],
        label_starts=queries.label_starts[first : end + 1],
    )
