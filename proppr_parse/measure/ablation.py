"""What each rule is worth: the dev scores of a parser that is trained without it."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

from proppr_parse.logic.ablation import clauses_named, rule_name, without
from proppr_parse.logic.syntax import Program
from proppr_parse.measure.comparison import Marks, compare_marks
from proppr_parse.measure.experiment import Experiment
from proppr_parse.parser import predicates as p
from proppr_parse.parser.checking import built_ins_used, check_rules
from proppr_parse.parser.training import Watcher
from proppr_parse.parser.training_data import Treebank
from proppr_parse.support.errors import InputError
from proppr_parse.support.folds import HELD_OUT_EVERY, hold_out

log = logging.getLogger(__name__)

_QUERIES = frozenset({p.EDGE, p.DRAFT, p.FORBID, p.FORCE, p.RELATION})


@dataclass(frozen=True)
class Ablation:
    """The parser without `rule`, against the whole. `fault` says why the rest cannot be trained, if so."""

    rule: str
    file: str
    line: int
    uas: float | None = None
    difference: float | None = None
    interval: tuple[float, float] | None = None
    p_value: float | None = None
    fault: str | None = None
    las: float | None = None
    las_difference: float | None = None
    las_interval: tuple[float, float] | None = None
    las_p_value: float | None = None


def removable_rules(program: Program) -> list[str]:
    """A name for each clause that bears on heads or labels, but for the only clause of a pass."""
    used = _QUERIES.union(*map(program.reachable, _QUERIES))
    used -= {query for query in (p.EDGE, p.DRAFT, p.RELATION) if len(program.definitions.get(query, ())) == 1}
    return [rule_name(program, clause) for clause in program.clauses if clause.head.signature in used]


def ablate(
    experiment: Experiment, treebank: Treebank, rules: Sequence[str] = (), watcher: Watcher | None = None
) -> tuple[float, Iterator[Ablation]]:
    """The whole program's dev UAS, and then a result for each rule, trained when it is asked for.

    Names joined by commas are taken out together. The default is all `removable_rules`.
    """
    program = experiment.program
    groups = {rule: [name.strip() for name in rule.split(",")] for rule in rules or removable_rules(program)}
    places = {
        rule: [clauses_named(program, name)[0].head.place for name in names] for rule, names in groups.items()
    }
    if not groups:
        raise InputError("there is no rule to take out but the query's own", next(iter(program.sources)))
    if not treebank.dev:
        if len(treebank.train) < HELD_OUT_EVERY:
            raise InputError(f"{len(treebank.train)} trees are too few to set some aside; give --dev")
        log.warning("There are no dev trees, so every tenth training tree takes their place.")
        treebank = Treebank(*hold_out(treebank.train))
    whole = experiment.marks(treebank, treebank.dev, "all rules", watcher)

    def results() -> Iterator[Ablation]:
        for rule, names in groups.items():
            result = Ablation(rule, *places[rule][0][:2])
            try:
                marks = _run_without(experiment, names, treebank, f"without {rule}", watcher)
            except InputError as error:
                yield replace(result, fault=str(error).splitlines()[0])
                continue
            found = compare_marks(treebank.dev, whole, marks)
            yield replace(
                result,
                uas=found.uas_b,
                difference=found.difference,
                interval=found.interval,
                p_value=found.p_value,
                las=found.las_b,
                las_difference=found.las_difference,
                las_interval=found.las_interval,
                las_p_value=found.las_p_value,
            )

    return whole.uas, results()


def _run_without(
    experiment: Experiment, names: list[str], treebank: Treebank, title: str, watcher: Watcher | None
) -> Marks:
    smaller = without(experiment.program, names)
    check_rules(smaller, experiment.lexicons.relations)
    settings = experiment.settings
    if built_ins_used(smaller, *_QUERIES).isdisjoint(p.ENCODER):
        settings = replace(settings, encoder="")  # training refuses an encoder that no rule reads
    return replace(experiment, program=smaller, settings=settings).marks(
        treebank, treebank.dev, title, watcher
    )
