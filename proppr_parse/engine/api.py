"""A ProPPR program over a fact base: the engine's Python interface."""

from __future__ import annotations

import logging
from collections.abc import Callable, Iterable, Iterator, Sequence
from contextlib import closing
from functools import partial

import numpy as np

from proppr_parse.engine.batches import Outcome, Runner
from proppr_parse.engine.checking import check_queries
from proppr_parse.engine.evaluation import measurer, name_of
from proppr_parse.engine.formats.examples import Examples, QueryBatch, read_examples
from proppr_parse.engine.formats.facts import read_facts
from proppr_parse.engine.formats.feature_names import weights_for
from proppr_parse.engine.formats.params import Params, listed
from proppr_parse.engine.formats.printing import Speller
from proppr_parse.engine.formats.solutions import format_solutions
from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.metrics import Metrics, mean_metrics
from proppr_parse.engine.prover import Answers, Prover
from proppr_parse.engine.results import Result, results_of
from proppr_parse.engine.settings import DEFAULT_MEMORY_MB, Learning, Squash, Walk
from proppr_parse.engine.training import printed, train, training_function
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.loader import load_program, parse_program
from proppr_parse.logic.syntax import Program
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, atomic_output
from proppr_parse.support.threads import thread_count

log = logging.getLogger(__name__)


class Engine:
    """Rules from a `.ppr` or `.rules` file, with facts from `.cfacts` and `.graph` files or `add_facts`.

    Queries and examples are a file, or a list of goals and `Example`s. A query that fails does not
    stop the others: its error goes to `on_failure`, which by default logs it. See docs/engine.md.
    """

    def __init__(
        self,
        program: FilePath | Program,
        facts: FilePath | Iterable[FilePath] = (),
        *,
        walk: Walk | None = None,
        jobs: int | None = None,
        encoding: str | None = None,
        on_failure: Callable[[InputError], None] | None = None,
    ) -> None:
        self._walk, self._jobs, self._encoding = walk or Walk(), thread_count(jobs), encoding
        self._on_failure = on_failure or partial(log.warning, "%s")
        self._program = program if isinstance(program, Program) else load_program(program, encoding=encoding)
        self._facts = read_facts(facts, encoding=encoding)
        self._speller = Speller(self._facts.symbols)
        self._provers: dict[bool, Prover] = {}
        self._last_params: tuple[Params, Weights] | None = None

    @classmethod
    def from_text(
        cls,
        rules: str,
        facts: FilePath | Iterable[FilePath] = (),
        *,
        walk: Walk | None = None,
        jobs: int | None = None,
        encoding: str | None = None,
        on_failure: Callable[[InputError], None] | None = None,
    ) -> Engine:
        """An engine for rules given as a string."""
        return cls(
            parse_program(rules), facts, walk=walk, jobs=jobs, encoding=encoding, on_failure=on_failure
        )

    def add_facts(
        self,
        predicate: str,
        rows: Iterable[Sequence[object]],
        weights: Iterable[float] | None = None,
        *,
        arity: int | None = None,
    ) -> None:
        """Add a fact for each row of arguments. `arity` is needed only for a table with no rows."""
        self._facts.add(predicate, rows, weights, arity=arity)
        self._provers, self._last_params = {}, None

    def check(self, queries: Examples = ()) -> None:
        """Raise an `InputError` that lists every fault in the rules, and in asking them these queries."""
        check_queries(self._program, self._facts.relations, self._facts.symbols, queries, self._encoding)

    def answer(
        self, queries: Examples, params: Params | None = None, *, normalized: bool = True
    ) -> list[Result]:
        """A result for each query, in order."""

        def results(batch: QueryBatch, answers: Answers) -> list[Result]:
            return results_of(batch, answers, _scores(answers, normalized), self._facts.symbols)

        parts = self._answers(queries, params, lambda batch: partial(results, batch))
        return [result for part in parts for result in part]

    def write_solutions(
        self, queries: Examples, path: FilePath, params: Params | None = None, *, normalized: bool = True
    ) -> None:
        """Answer queries into a solutions file; `-` is standard output. No answer is kept in memory."""

        def text(batch: QueryBatch, answers: Answers) -> np.ndarray:
            asked = self._speller.spell(batch.goals[answers.first :][: len(answers.starts) - 1])
            goals = self._speller.spell(batch.with_arguments(answers.query_of_row, answers.args))
            number = batch.first + answers.first + 1
            return format_solutions(number, asked, answers.starts, goals, _scores(answers, normalized))

        with atomic_output(path, binary=True) as stream:
            for part in self._answers(queries, params, lambda batch: partial(text, batch)):
                stream.write(part.tobytes().decode() if hasattr(stream, "encoding") else part.data)

    def evaluate(self, examples: Examples, params: Params | None = None) -> Metrics:
        """How well the answers agree with the labels."""
        return mean_metrics(list(self._answers(examples, params, measurer, labelled=True)), name_of(examples))

    def learn(
        self,
        examples: Examples,
        *,
        squash: str | None = None,
        initial: Params | None = None,
        learning: Learning | None = None,
        memory_mb: float = DEFAULT_MEMORY_MB,
    ) -> Params:
        """Learn weights. Graphs beyond `memory_mb` are streamed from a temporary file."""
        prover = self._prover()
        start, wrong_labels = self._weights_under(training_function(squash, initial), initial), 0
        with prover.explaining_memory():
            graphs = GraphStore(self._facts.symbols, memory_mb)
            with self._runner(prover, self._weights(None) if initial is None else start) as runner:
                for batch in self._batches(examples, prover, labelled=True):
                    wrong_labels += int((batch.label_sign < 0).sum())
                    for grounding in runner.ground(batch):
                        graphs.add(grounding)
            if not graphs.kind_counts[1:].any():
                cause = "the rules prove no answer that is labelled + or -, so there is nothing to learn from"
                raise InputError(cause, name_of(examples))
            weights = train(graphs, start, self._walk.alpha, learning or Learning(), wrong_labels, self._jobs)
        self._last_params = printed(weights, self._speller), weights
        return self._last_params[0]

    def ground(self, examples: Examples, path: FilePath, params: Params | None = None) -> int:
        """Write the graphs to `path` and their features to `path.features`. Returns how many it wrote."""
        from proppr_parse.engine.formats.grounded_reader import features_path
        from proppr_parse.engine.formats.grounded_writer import GroundedWriter

        prover, beside, count = self._prover(fold=False), features_path(path), 0
        with (
            atomic_output(path, binary=True) as graphs,
            atomic_output(beside, binary=True) as features,
            self._runner(prover, self._weights(params)) as runner,
        ):
            writer = GroundedWriter(graphs, features, self._facts.symbols, self._speller)
            for batch in self._batches(examples, prover, labelled=True):
                count += len(batch)
                for grounding in runner.ground(batch):
                    asked = batch.goals[grounding.first :][: len(grounding.starts) - 1]
                    writer.add(grounding, self._speller.spell(asked))
        if idle := count - writer.written:
            log.warning(
                "%s of %s examples are left out: the rules prove no labelled answer",
                f"{idle:,}",
                f"{count:,}",
            )
        return writer.written

    def _answers(
        self,
        queries: Examples,
        params: Params | None,
        finisher: Callable[[QueryBatch], Callable[[Answers], Outcome]],
        labelled: bool = False,
    ) -> Iterator[Outcome]:
        prover = self._prover()
        with self._runner(prover, self._weights(params)) as runner:
            for batch in self._batches(queries, prover, labelled):
                yield from runner.answer(batch, finisher(batch))

    def _batches(self, source: Examples, prover: Prover, labelled: bool) -> Iterator[QueryBatch]:
        predicates = [*self._program.definitions, *prover.relations]
        return read_examples(source, self._facts.symbols, predicates, self._encoding, labelled=labelled)

    def _runner(self, prover: Prover, weights: Weights) -> closing[Runner]:
        return closing(Runner(prover, weights, self._jobs, self._on_failure))

    def _prover(self, fold: bool = True) -> Prover:
        if fold not in self._provers:
            self._provers[fold] = Prover(self._program, self._facts, self._walk, fold=fold)
        return self._provers[fold]

    def _weights(self, params: Params | None) -> Weights:
        if params is None:
            return Weights(symbols=self._facts.symbols)
        if not isinstance(params, Params):
            raise TypeError("params must be a Params; read a file with Params.load(path)")
        last = self._last_params
        if last is None or last[0] is not params:
            function = EdgeFunction.of_proppr(Squash.named(params.squash))
            last = self._last_params = params, self._weights_under(function, params)
        return last[1]

    def _weights_under(self, function: EdgeFunction, params: Params | None) -> Weights:
        if params is None:
            return Weights(function, self._facts.symbols)
        return weights_for(listed(params), function, self._program, self._facts)


def _scores(answers: Answers, normalized: bool) -> np.ndarray:
    return answers.normalized() if normalized else answers.scores
