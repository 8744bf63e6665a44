"""`proppr-parse check`."""

from __future__ import annotations

import json
import sys
from dataclasses import asdict, dataclass
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from proppr_parse.cli import training_options as options
from proppr_parse.cli.coverage_report import describe_coverage, describe_overlap
from proppr_parse.support.errors import InputError, RuleErrors
from proppr_parse.support.text_tables import counted

if TYPE_CHECKING:
    from proppr_parse.logic.syntax import Program
    from proppr_parse.logic.warnings import RuleWarning
    from proppr_parse.measure.coverage import Coverage
    from proppr_parse.measure.experiment import Experiment
    from proppr_parse.measure.overlap import Overlap


@dataclass
class _Findings:
    program: Program
    warnings: list[RuleWarning]
    facts: int | None = None
    queries: int | None = None
    coverage: Coverage | None = None
    overlap: Overlap | None = None


def check(
    rules: Annotated[str, Argument(metavar="RULES", help="A parser's rules, or any ProPPR program.")],
    facts: Annotated[
        list[str] | None, Option(metavar="FILE", help="A lexicon, .cfacts or .graph file; may be repeated.")
    ] = None,
    train: Annotated[
        list[str] | None, Option(metavar="FILE", help="Trees to run a parser's rules on; may be repeated.")
    ] = None,
    dev: Annotated[str | None, Option(metavar="FILE", help="Trees that must not repeat those.")] = None,
    coverage: Annotated[
        bool, Option("--coverage", help="Run the rules on the trees that `train` uses by default.")
    ] = False,
    queries: Annotated[
        str | None, Option("--queries", "--examples", metavar="FILE", help="Queries for a ProPPR program.")
    ] = None,
    allow: Annotated[
        list[str] | None, Option(metavar="WARNING", help="Leave out this warning; may be repeated.")
    ] = None,
    strict: Annotated[bool, Option("--strict", help="Exit with status 2 if there is a warning.")] = False,
    config: options.Config = None,
    other: options.Set = None,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Find the faults and likely mistakes in a rule file and, given trees, what it can prove."""
    from proppr_parse.logic.waivers import require_warning_names, unwaived
    from proppr_parse.opinions.predicates import is_opinion_program, load_checked, opinion_warnings
    from proppr_parse.parser.checking import check_parser_rules, find_rules, is_parser_program, load_rules
    from proppr_parse.parser.constraint_files import are_constraints, load_constraints
    from proppr_parse.parser.settings import load_settings
    from proppr_parse.parser.warnings import hidden_kinds, parser_warnings
    from proppr_parse.query.checking import is_search_program, search_warnings

    allowed = [name.strip() for names in allow or () for name in names.split(",")]
    require_warning_names(allowed)
    on_trees, flags = bool(train or dev or coverage), options.flags(other, facts=facts)
    if queries is not None and (on_trees or config or other):
        raise InputError("trees and settings are for a parser's rules, and --queries for other programs")
    for_parser = queries is None and bool(on_trees or config or other or is_parser_program(rules))
    try:
        written = None if on_trees or queries is not None else load_rules(rules, encoding)
        if written and is_opinion_program(written):
            program, _ = load_checked(rules, encoding)
            found = _Findings(program, list(opinion_warnings(program)))
        elif written and not facts and are_constraints(written):
            program = load_constraints(rules, encoding).program
            found = _Findings(written, list(parser_warnings(program)))
        elif written and not facts and is_search_program(written):
            found = _Findings(written, search_warnings(written, find_rules(rules)))
        elif not for_parser:
            found = _check_engine_program(rules, facts or [], queries, encoding)
        elif on_trees:
            from proppr_parse.measure.experiment import Experiment

            found = _check_on_trees(
                Experiment.load(rules, config, flags, encoding, jobs), train, dev, encoding
            )
        else:
            program = check_parser_rules(rules, config, flags, encoding)
            hidden = hidden_kinds(load_settings(find_rules(rules), config, flags, encoding).treebank)
            found = _Findings(program, list(parser_warnings(program, hidden=hidden)))
    except RuleErrors as errors:
        _report_faults(rules, errors, as_json, may_lack_facts=not for_parser and not facts)
        raise typer.Exit(2) from None
    found.warnings = unwaived(found.program, found.warnings, allowed)
    _report(rules, found, as_json)
    if strict and found.warnings:
        raise typer.Exit(2)


def _check_on_trees(
    experiment: Experiment, train: list[str] | None, dev: str | None, encoding: str | None
) -> _Findings:
    from proppr_parse.measure.coverage import measure_coverage
    from proppr_parse.measure.overlap import measure_overlap
    from proppr_parse.parser.training_data import choose_treebank
    from proppr_parse.parser.warnings import hidden_kinds, parser_warnings

    treebank = choose_treebank(train or (), dev, experiment.settings, encoding)
    with options.progress(epochs=False) as watcher:
        coverage, warnings = measure_coverage(experiment, treebank, watcher)
    tags = {token.tag for tree in treebank.train for token in tree.tokens}
    warnings += parser_warnings(experiment.program, tags, hidden_kinds("", treebank.train))
    overlap = measure_overlap(*treebank) if treebank.dev else None
    warnings += overlap.warnings() if overlap else []
    return _Findings(experiment.program, warnings, coverage=coverage, overlap=overlap)


def _check_engine_program(
    rules: str, fact_files: list[str], queries: str | None, encoding: str | None
) -> _Findings:
    from proppr_parse.engine.checking import check_queries
    from proppr_parse.logic.loader import load_program
    from proppr_parse.logic.values import Symbols
    from proppr_parse.logic.warnings import find_warnings

    program = load_program(rules, encoding=encoding)
    relations, symbols, stored = {}, Symbols(), None
    if fact_files:
        from proppr_parse.engine.formats.facts import read_facts

        facts = read_facts(fact_files, encoding=encoding)
        relations, symbols = facts.relations, facts.symbols
        stored = sum(len(table.rows) for table in facts.tables.values())
    asked = check_queries(program, relations, symbols, () if queries is None else queries, encoding)
    if not program.clauses:
        raise InputError("there are no rules in this file", rules)
    return _Findings(
        program, list(find_warnings(program, relations)), stored, None if queries is None else asked
    )


def _report_faults(rules: str, errors: RuleErrors, as_json: bool, may_lack_facts: bool) -> None:
    print(errors, file=sys.stderr)
    if may_lack_facts and any("unknown predicate" in fault.cause for fault in errors.faults):
        print("If facts define a predicate, name their file with --facts.", file=sys.stderr)
    print(f"{rules}: {counted(len(errors.faults), 'fault')}", file=sys.stderr)
    if as_json:
        faults = [
            {"file": f.file, "line": f.line, "column": f.column, "cause": f.cause} for f in errors.faults
        ]
        print(json.dumps({"faults": faults, "warnings": []}, ensure_ascii=False))


def _report(rules: str, found: _Findings, as_json: bool) -> None:
    program = found.program
    sizes = [
        (len(program.clauses), "clause", "clauses"),
        (len(program.definitions), "predicate", "predicates"),
        (len({each.signature for each in program.templates()}), "feature template", "feature templates"),
        (found.facts, "fact", "facts"),
        (found.queries, "query", "queries"),
    ]
    if as_json:
        report = {
            "faults": [],
            "warnings": [{"name": w.name, **w.place._asdict(), "cause": w.cause} for w in found.warnings],
            **{plural.replace(" ", "_"): number for number, _, plural in sizes},
            "coverage": found.coverage and asdict(found.coverage),
            "overlap": found.overlap and asdict(found.overlap),
        }
        print(json.dumps(report, ensure_ascii=False))
        return
    if found.coverage:
        print(describe_coverage(found.coverage), end="\n\n")
    if found.overlap:
        print(describe_overlap(found.overlap), end="\n\n")
    for warning in found.warnings:
        print(warning)
    tally = ", ".join(counted(number, *nouns) for number, *nouns in sizes if number is not None)
    warned = f"; {counted(len(found.warnings), 'warning')}" if found.warnings else ""
    print(f"{rules}: no faults in {tally}{warned}")
