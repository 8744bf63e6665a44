"""`proppr-parse engine`."""

from __future__ import annotations

import json
import logging
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from proppr_parse.engine.settings import DEFAULT_MEMORY_MB, Learning, Squash, Walk
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import check_writable, refusing_to_read

if TYPE_CHECKING:
    from proppr_parse.engine import Engine, Params

log = logging.getLogger(__name__)
app = typer.Typer(help="Run any ProPPR program: answer, learn, ground and eval.", no_args_is_help=True)

_PROGRAM = Argument(metavar="PROGRAM", help="The rules, as .ppr or .rules.")
_EXAMPLES = Option("--examples", "--queries", metavar="FILE", help="Queries with +right and -wrong answers.")
_SQUASHES = ", ".join(squash.option for squash in Squash)

Facts = Annotated[list[str] | None, Option(metavar="FILE", help="A .cfacts or .graph file; repeat for each.")]
ParamsFile = Annotated[
    str | None, Option("--params", metavar="FILE", help="Learned weights; else all are 1.")
]
SquashName = Annotated[
    str | None, Option(metavar="F", help="The edge function of params that have no header.")
]
Alpha = Annotated[float, Option(metavar="A", help="The chance of a restart at each step.")]
Epsilon = Annotated[float, Option(metavar="E", help="The error that push may leave on each edge.")]
ProverName = Annotated[str, Option(metavar="NAME", help="auto, exact or push.")]
MaxEdges = Annotated[int, Option(metavar="N", help="Cut a query's graph at this many edges.")]
MaxDepth = Annotated[int, Option(metavar="N", help="Cut a proof when this many goals wait.")]
Jobs = Annotated[int | None, Option(metavar="N", help="Threads; all cores by default.")]
Encoding = Annotated[
    str | None, Option(metavar="NAME", help="The encoding of the input files, if not detected.")
]


@app.command()
def answer(
    program: Annotated[str, _PROGRAM],
    queries: Annotated[str, Option("--queries", "--examples", metavar="FILE", help="One query a line.")],
    facts: Facts = None,
    params: ParamsFile = None,
    output: Annotated[str, Option("-o", "--output", metavar="FILE", help="The solutions file.")] = "-",
    squash: SquashName = None,
    unnormalized: Annotated[
        bool, Option("--unnormalized", help="Do not scale a query's scores to sum to 1.")
    ] = False,
    alpha: Alpha = Walk.alpha,
    epsilon: Epsilon = Walk.epsilon,
    prover: ProverName = Walk.prover,
    max_edges: MaxEdges = Walk.max_edges,
    max_depth: MaxDepth = Walk.max_depth,
    jobs: Jobs = None,
    encoding: Encoding = None,
) -> None:
    """Rank the answers to each query."""
    walk = Walk(alpha, epsilon, prover, max_edges, max_depth)
    _check_files([program, queries, params, *(facts or [])], [output])
    weights = _load_params(params, squash, encoding)
    with refusing_to_read(output), _engine(program, facts, walk, jobs, encoding) as engine:
        engine.write_solutions(queries, output, weights, normalized=not unnormalized)


@app.command()
def learn(
    output: Annotated[str, Option("-o", "--output", metavar="PARAMS", help="The params file to write.")],
    program: Annotated[str | None, _PROGRAM] = None,
    facts: Facts = None,
    examples: Annotated[str | None, _EXAMPLES] = None,
    grounded: Annotated[
        str | None, Option(metavar="FILE", help="Learn from these graphs, with no PROGRAM.")
    ] = None,
    params: Annotated[str | None, Option(metavar="FILE", help="Weights to start from.")] = None,
    squash: Annotated[str | None, Option(metavar="F", help=f"{_SQUASHES}.  [default: clipexp]")] = None,
    epochs: Annotated[int, Option(metavar="N", help="Passes over the examples.")] = Learning.epochs,
    loss: Annotated[str, Option(metavar="NAME", help="normalized or posneg.")] = Learning.loss,
    optimizer: Annotated[str, Option(metavar="NAME", help="adagrad or sgd.")] = Learning.optimizer,
    rate: Annotated[float, Option(metavar="X", help="The step size.")] = Learning.rate,
    damping: Annotated[float, Option(metavar="X", help="AdaGrad's first sum of squares.")] = Learning.damping,
    l2: Annotated[float, Option(metavar="X", help="The L2 penalty.")] = Learning.l2,
    l1: Annotated[float, Option(metavar="X", help="The L1 penalty.")] = Learning.l1,
    margin: Annotated[
        float, Option(metavar="X", help="The log-score lead wanted over wrong answers.")
    ] = Learning.margin,
    clip: Annotated[float, Option(metavar="X", help="The largest gradient of one edge.")] = Learning.clip,
    batch: Annotated[int, Option(metavar="N", help="Examples that see the same weights.")] = Learning.batch,
    seed: Annotated[int, Option(metavar="N", help="Fixes the order of the examples.")] = Learning.seed,
    memory: Annotated[
        float, Option(metavar="MB", help="Graphs beyond this are streamed from disk.")
    ] = DEFAULT_MEMORY_MB,
    alpha: Alpha = Walk.alpha,
    epsilon: Epsilon = Walk.epsilon,
    prover: ProverName = Walk.prover,
    max_edges: MaxEdges = Walk.max_edges,
    max_depth: MaxDepth = Walk.max_depth,
    jobs: Jobs = None,
    encoding: Encoding = None,
) -> None:
    """Learn feature weights from labelled queries."""
    walk = Walk(alpha, epsilon, prover, max_edges, max_depth)
    learning = Learning(
        epochs=epochs,
        loss=loss,
        optimizer=optimizer,
        rate=rate,
        damping=damping,
        l2=l2,
        l1=l1,
        margin=margin,
        clip=clip,
        batch=batch,
        seed=seed,
    )
    # The params to start from may be replaced by their successors.
    _check_files([program, examples, grounded, grounded and f"{grounded}.features", *(facts or [])], [output])
    initial = _load_initial(params, squash, encoding)
    if grounded is not None and not (program or facts or examples):
        from proppr_parse.engine import learn_grounded

        learn_grounded(
            grounded,
            squash=squash,
            initial=initial,
            learning=learning,
            walk=walk,
            memory_mb=memory,
            jobs=jobs,
            encoding=encoding,
        ).save(output)
    elif grounded is None and program and examples:
        with refusing_to_read(output), _engine(program, facts, walk, jobs, encoding) as engine:
            engine.learn(examples, squash=squash, initial=initial, learning=learning, memory_mb=memory).save(
                output
            )
    else:
        raise InputError("give either PROGRAM with --facts and --examples, or --grounded alone")


@app.command()
def ground(
    program: Annotated[str, _PROGRAM],
    examples: Annotated[str, _EXAMPLES],
    output: Annotated[
        str, Option("-o", "--output", metavar="FILE", help="The graphs; features go to FILE.features.")
    ],
    facts: Facts = None,
    params: ParamsFile = None,
    squash: SquashName = None,
    alpha: Alpha = Walk.alpha,
    epsilon: Epsilon = Walk.epsilon,
    prover: ProverName = Walk.prover,
    max_edges: MaxEdges = Walk.max_edges,
    max_depth: MaxDepth = Walk.max_depth,
    jobs: Jobs = None,
    encoding: Encoding = None,
) -> None:
    """Write the proof graphs of labelled queries as a .grounded file."""
    walk = Walk(alpha, epsilon, prover, max_edges, max_depth)
    _check_files([program, examples, params, *(facts or [])], [output, f"{output}.features"])
    weights = _load_params(params, squash, encoding)
    with refusing_to_read(output), _engine(program, facts, walk, jobs, encoding) as engine:
        log.info("Wrote %s graphs to %s", f"{engine.ground(examples, output, weights):,}", output)


@app.command("eval")
def evaluate(
    examples: Annotated[str, _EXAMPLES],
    program: Annotated[str | None, _PROGRAM] = None,
    facts: Facts = None,
    params: ParamsFile = None,
    solutions: Annotated[
        str | None, Option(metavar="FILE", help="Score these answers, with no PROGRAM.")
    ] = None,
    as_json: Annotated[bool, Option("--json", help="Print one JSON object.")] = False,
    squash: SquashName = None,
    alpha: Alpha = Walk.alpha,
    epsilon: Epsilon = Walk.epsilon,
    prover: ProverName = Walk.prover,
    max_edges: MaxEdges = Walk.max_edges,
    max_depth: MaxDepth = Walk.max_depth,
    jobs: Jobs = None,
    encoding: Encoding = None,
) -> None:
    """Measure MRR, MAP, AUC and top-1 accuracy on labelled queries."""
    walk = Walk(alpha, epsilon, prover, max_edges, max_depth)
    _check_files([program, examples, params, solutions, *(facts or [])], [])
    if solutions is not None and not (program or facts or params or squash):
        from proppr_parse.engine import evaluate_solutions

        _show(asdict(evaluate_solutions(solutions, examples, encoding=encoding)), as_json)
    elif solutions is None and program:
        weights = _load_params(params, squash, encoding)
        with _engine(program, facts, walk, jobs, encoding) as engine:
            _show(asdict(engine.evaluate(examples, weights)), as_json)
    else:
        raise InputError("give either PROGRAM with --facts and --params, or --solutions")


def _show(metrics: dict[str, float], as_json: bool) -> None:
    if as_json:
        print(json.dumps(metrics))
        return
    for title, key in (("MRR", "mrr"), ("MAP", "map"), ("AUC", "auc"), ("Top-1", "top1")):
        print(f"{title:<11}{metrics[key]:7.2f}")
    for key in ("queries", "unanswered"):
        print(f"{key.title():<11}{metrics[key]:7d}")


@contextmanager
def _engine(
    program: str, facts: list[str] | None, walk: Walk, jobs: int | None, encoding: str | None
) -> Iterator[Engine]:
    """An engine whose failed queries are shown as they come, and fail the command once it is done."""
    from proppr_parse.engine import Engine

    failures = 0

    def report(error: InputError) -> None:
        nonlocal failures
        failures += 1
        log.error("%s", error)

    yield Engine(program, facts or [], walk=walk, jobs=jobs, encoding=encoding, on_failure=report)
    if failures:
        raise InputError(f"{failures:,} {'query' if failures == 1 else 'queries'} failed; the rest are done")


def _load_params(path: str | None, squash: str | None, encoding: str | None) -> Params | None:
    from proppr_parse.engine import Params

    if path is not None:
        return Params.load(path, squash, encoding=encoding)
    if squash is not None and Squash.named(squash) != Squash.LINEAR:
        log.warning(
            "--squash %s has no effect without --params: edges are linear, with all weights 1", squash
        )
    return None


def _load_initial(path: str | None, squash: str | None, encoding: str | None) -> Params | None:
    """Weights to start from need no header, as in Java."""
    from proppr_parse.engine.formats.params import params_of, read_params

    wanted = None if squash is None else Squash.named(squash)
    if path is None:
        return None
    weights, named = read_params(path, wanted, encoding)
    return params_of(weights, Squash.CLIPEXP if named is None else named)


def _check_files(inputs: Iterable[str | None], outputs: Iterable[str]) -> None:
    """Refuse before any work is done what would fail, or destroy an input, at the end of it."""
    given = list(filter(None, inputs))
    if given.count("-") > 1:
        raise InputError("only one file can be standard input")
    for output in outputs:
        check_writable(output)
        if Path(output).is_file() and any(
            Path(name).is_file() and Path(name).samefile(output) for name in given
        ):
            raise InputError("this is one of the input files; name another for the output", output)
