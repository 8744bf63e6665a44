"""From grounded examples to params that mean the same to Java ProPPR."""

from __future__ import annotations

import logging
from dataclasses import replace

from proppr_parse.engine.formats.feature_names import whole_names
from proppr_parse.engine.formats.params import Params, WeightList, listed, params_of
from proppr_parse.engine.formats.printing import Speller
from proppr_parse.engine.graphs import GraphStore
from proppr_parse.engine.learner import Learner
from proppr_parse.engine.settings import DEFAULT_MEMORY_MB, Learning, Squash, Walk
from proppr_parse.engine.weight_floor import raised_to_floor
from proppr_parse.engine.weights import EdgeFunction, Weights
from proppr_parse.logic.values import Symbols
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath

log = logging.getLogger(__name__)

# Under tanh the default weight of 0 gives an edge no strength, and so no gradient to leave 0 by.
_FIRST_TANH_WEIGHT = 0.3
# Where a function can reach 0, training keeps this much strength so that an edge can recover.
_FLOOR = 1e-3
_CAN_REACH_ZERO = (Squash.RELU, Squash.LRELU, Squash.LINEAR, Squash.TANH)


def training_function(squash: str | None, initial: Params | None) -> EdgeFunction:
    """The edge function to train with. Its default weight is the one that new features start from."""
    named = Squash.named(squash if squash is not None else "clipexp" if initial is None else initial.squash)
    if initial is not None and initial.squash != named.option:
        raise InputError(f"the initial weights are for {initial.squash}, not {named.option}")
    first_weight = _FIRST_TANH_WEIGHT if named == Squash.TANH else named.default_weight
    return EdgeFunction(named, first_weight, floor=_FLOOR if named in _CAN_REACH_ZERO else 0.0)


def train(
    graphs: GraphStore, start: Weights, alpha: float, learning: Learning, wrong_labels: int, jobs: int | None
) -> Weights:
    """The learned weights, with ProPPR's own form of the edge function."""
    if learning.loss == "normalized" and not wrong_labels:
        log.warning("No answer is labelled -, which the normalized loss needs; using the posneg loss")
        learning = replace(learning, loss="posneg")
    learner = Learner(graphs, start, alpha, learning, keep_wrong_only=True, jobs=jobs)
    where = ", streamed from disk" if graphs.on_disk else ""
    log.info(
        "Learning %s weights from %s examples%s", f"{len(graphs.names):,}", f"{learner.examples:,}", where
    )
    if idle := graphs.queries - learner.examples:
        log.warning(
            "%s of %s examples are left out: the rules prove no labelled answer",
            f"{idle:,}",
            f"{graphs.queries:,}",
        )
    for epoch in range(1, learning.epochs + 1):
        log.info("Epoch %d: loss %.4f", epoch, learner.run_epoch())
    values, function = learner.values(), start.function
    if function.floor:
        values = raised_to_floor(values, graphs, function.floor)
    return replace(learner.weights(values), function=EdgeFunction.of_proppr(function.squash))


def printed(weights: Weights, speller: Speller) -> Params:
    names = speller.spell(weights.names).strings()
    return params_of(WeightList(names, weights.values), weights.function.squash)


def learn_grounded(
    path: FilePath,
    *,
    squash: str | None = None,
    initial: Params | None = None,
    learning: Learning | None = None,
    walk: Walk | None = None,
    memory_mb: float = DEFAULT_MEMORY_MB,
    jobs: int | None = None,
    encoding: str | None = None,
) -> Params:
    """As `Engine.learn`, from a `.grounded` file and the `.features` file beside it."""
    from proppr_parse.engine.formats.grounded_reader import GroundedReader

    symbols = Symbols()
    start = Weights(training_function(squash, initial), symbols)
    if initial is not None:
        start = replace(
            start, names=whole_names(listed(initial).names, symbols), values=listed(initial).values
        )
    graphs, reader = GraphStore(symbols, memory_mb), GroundedReader(path, symbols, encoding)
    for grounding in reader:
        graphs.add(grounding)
    weights = train(graphs, start, (walk or Walk()).alpha, learning or Learning(), reader.wrong_labels, jobs)
    return printed(weights, Speller(symbols))
