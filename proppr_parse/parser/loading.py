"""A loaded model as a parser. Faults that show only once its rules are compiled are the file's too."""

from __future__ import annotations

from proppr_parse.parser.model import Model
from proppr_parse.parser.pipeline import Parser
from proppr_parse.parser.predicates import RELATION
from proppr_parse.support.errors import ModelError, RuleErrors
from proppr_parse.support.files import FilePath


def parser_of(model: Model, path: FilePath) -> Parser:
    """`path` names the model in errors."""
    try:
        parser = Parser(model)
    except RuleErrors as errors:
        cause = f"the model is damaged, or from a newer release: its rules have a fault at {errors.faults[0]}"
        if errors.cause.startswith("unknown predicate"):
            cause += ". If it is written in Python, register it first, or name its file with --predicates"
        raise ModelError(cause, path) from None
    except ModelError as error:
        raise ModelError(error.cause, path) from None
    if RELATION.name in model.weights and not parser.passes.defines(RELATION):
        raise ModelError(f"the model is damaged: it has weights for {RELATION}, but no such rule", path)
    return parser
