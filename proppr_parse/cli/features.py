"""`proppr-parse features`."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict
from typing import Annotated

from typer import Argument, Option

from proppr_parse.cli import training_options as options
from proppr_parse.support.os_names import as_text
from proppr_parse.support.text_tables import table

log = logging.getLogger(__name__)


def features(
    model: Annotated[
        str | None, Argument(metavar="[MODEL]", help="[default: the shipped Weibo model]")
    ] = None,
    top: Annotated[int, Option(min=0, metavar="N", help="How many to list; 0 is all.")] = 20,
    rules: Annotated[
        list[str] | None,
        Option("--rule", metavar="NAME", help="Only from this rule and those it calls; may be repeated."),
    ] = None,
    templates: Annotated[
        list[str] | None, Option("--name", metavar="NAME", help="Only features so named; may be repeated.")
    ] = None,
    values: Annotated[
        list[str] | None,
        Option(
            "--with", metavar="VALUE", help="Only with this word, tag or other argument; may be repeated."
        ),
    ] = None,
    sign: Annotated[str, Option(help="for, against or both.")] = "both",
    query: Annotated[str, Option("--pass", help="edge, draft or relation.")] = "edge",
    as_json: options.Json = False,
) -> None:
    """List the strongest features that a model has learned, with the rules that make them."""
    from proppr_parse.explain.features import strongest_features
    from proppr_parse.parser.model import SHIPPED, load_model

    found = strongest_features(
        load_model(SHIPPED if model is None else model),
        top or None,
        query=query,
        rules=[*map(as_text, rules or ())],
        templates=[*map(as_text, templates or ())],
        values=[*map(as_text, values or ())],
        sign=sign,
    )
    if as_json:
        print(json.dumps({"features": list(map(asdict, found))}, ensure_ascii=False))
    elif found:
        rows = [(f"{f.weight:+.3f}", f.name, f.template, f.rule, f"{f.file}:{f.line}") for f in found]
        print(table("><<<<", ("Weight", "Feature", "Template", "Rule", "Place"), rows))
    else:
        log.warning("The model has no such feature.")
