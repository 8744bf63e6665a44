"""`proppr-parse check`."""

from __future__ import annotations

import sys
from typing import TYPE_CHECKING, Annotated

import typer
from typer import Argument, Option

from proppr_parse.errors import InputError, RuleErrors

if TYPE_CHECKING:
    from proppr_parse.logic.syntax import Program


def check(
    rules: Annotated[str, Argument(metavar="RULES", help="A parser's rules, or any ProPPR program.")],
    facts: Annotated[
        list[str] | None, Option(metavar="FILE", help="A .cfacts or .graph file; repeat for each.")
    ] = None,
    train: Annotated[
        list[str] | None, Option(metavar="FILE", help="A treebank for a parser; repeat for each.")
    ] = None,
    queries: Annotated[
        str | None, Option("--queries", "--examples", metavar="FILE", help="Queries for a ProPPR program.")
    ] = None,
    encoding: Annotated[
        str | None, Option(metavar="NAME", help="The encoding of the files, if not detected.")
    ] = None,
) -> None:
    """Find every fault in a rule file without running it."""
    from proppr_parse.parser.checking import check_parser_rules, is_parser_program

    for_parser = queries is None and (bool(train) or is_parser_program(rules))
    if train and queries is not None:
        raise InputError("--train is for a parser's rules and --queries for other programs; give one of them")
    try:
        if for_parser:
            tally = _tally(check_parser_rules(rules, facts or [], train or [], encoding))
        else:
            tally = _check_engine_program(rules, facts or [], queries, encoding)
    except RuleErrors as errors:
        print(errors, file=sys.stderr)
        if (
            not for_parser
            and not facts
            and any("unknown predicate" in fault.cause for fault in errors.faults)
        ):
            print("If facts define a predicate, name their file with --facts.", file=sys.stderr)
        print(f"{rules}: {_count(len(errors.faults), 'fault')}", file=sys.stderr)
        raise typer.Exit(2) from None
    print(f"{rules}: no faults in {', '.join(tally)}")


def _check_engine_program(
    rules: str, fact_files: list[str], queries: str | None, encoding: str | None
) -> list[str]:
    from proppr_parse.engine.checking import check_queries
    from proppr_parse.logic.loader import load_program
    from proppr_parse.logic.values import Symbols

    program = load_program(rules, encoding=encoding)
    tally, relations, symbols = _tally(program), {}, Symbols()
    if fact_files:
        from proppr_parse.engine.formats.facts import read_facts

        facts = read_facts(fact_files, encoding=encoding)
        relations, symbols = facts.relations, facts.symbols
        tally.append(_count(sum(len(table.rows) for table in facts.tables.values()), "fact"))
    asked = check_queries(program, relations, symbols, () if queries is None else queries, encoding)
    if not program.clauses:
        raise InputError("there are no rules in this file", rules)
    return tally if queries is None else [*tally, _count(asked, "query", "queries")]


def _tally(program: Program) -> list[str]:
    templates = {template.signature for template in program.templates()}
    return [
        _count(len(program.clauses), "clause"),
        _count(len(program.definitions), "predicate"),
        _count(len(templates), "feature template"),
    ]


def _count(number: int, noun: str, plural: str | None = None) -> str:
    return f"{number:,} {noun if number == 1 else plural or noun + 's'}"
