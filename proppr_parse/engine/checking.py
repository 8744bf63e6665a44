"""Checks a program against its facts and its queries. Nothing here loads Numba."""

from __future__ import annotations

from proppr_parse.engine.formats.examples import Examples, read_examples
from proppr_parse.logic.checker import check_program, unknown_predicate
from proppr_parse.logic.compiler import Compiler, Pattern, visible_relations
from proppr_parse.logic.relations import Relations
from proppr_parse.logic.syntax import Program, Signature
from proppr_parse.logic.values import Symbols
from proppr_parse.support.errors import InputError, RuleErrors


def check_queries(
    program: Program, facts: Relations, symbols: Symbols, queries: Examples, encoding: str | None = None
) -> int:
    """Raise `RuleErrors` with every fault, or return the number of queries."""
    relations = visible_relations(program, facts, {})
    Compiler(program, relations, symbols).add_constants()
    predicates = {*program.definitions, *relations}
    kinds: dict[tuple[str, Pattern], None] = {}
    faults: list[InputError] = []
    count = 0
    for batch in read_examples(queries, symbols, predicates, encoding):
        count += len(batch)
        for number, (name, pattern) in enumerate(batch.kinds):
            signature = Signature(name, len(pattern))
            if signature in predicates:
                kinds[name, pattern] = None
            elif name not in program.unreadable:
                first = (batch.kind_of_query == number).argmax()
                faults.append(batch.fault(first, unknown_predicate(signature, predicates)))
    try:
        check_program(program, facts, queries=kinds)
    except RuleErrors as errors:
        faults += errors.faults
    if faults:
        raise RuleErrors(faults)
    return count
