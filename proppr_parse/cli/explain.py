"""`proppr-parse explain`."""

from __future__ import annotations

import json
import logging
from typing import Annotated

import typer

import proppr_parse
from proppr_parse.support.checks import require_choice
from proppr_parse.support.errors import InputError
from proppr_parse.support.os_names import as_text
from proppr_parse.support.resources import MODEL

log = logging.getLogger(__name__)


def explain(
    text: Annotated[str, typer.Argument(metavar="TEXT", help="One post; - reads it from standard input.")],
    token: Annotated[int, typer.Option(metavar="N", help="The token to explain, counting from 1.")],
    head: Annotated[int | None, typer.Option(metavar="N", help="Why not this head? 0 is the root.")] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="[default: the shipped Weibo model]")
    ] = None,
    draft: Annotated[bool, typer.Option("--draft", help="Explain the first of two passes.")] = False,
    proofs: Annotated[bool, typer.Option("--proofs", help="List every candidate's proofs too.")] = False,
    kind: Annotated[str, typer.Option("--input", help="text, or tokens for words split at spaces.")] = "text",
    decoder: Annotated[str, typer.Option(help="tree, or greedy for each token's best head.")] = "tree",
    user_dict: Annotated[
        str | None, typer.Option(metavar="FILE", help="Words to keep whole, one a line.")
    ] = None,
    as_json: Annotated[bool, typer.Option("--json", help="Print everything as one JSON object.")] = False,
    html: Annotated[
        str | None, typer.Option(metavar="FILE", help="Also write a page with the tree and the proof graph.")
    ] = None,
    labels: Annotated[bool, typer.Option("--labels", help="Explain the arc's label, not its head.")] = False,
    label: Annotated[str | None, typer.Option(metavar="NAME", help="Why not this label?")] = None,
) -> None:
    """Show why a token got its head or its label, or why not another."""
    from proppr_parse.support.files import atomic_output, check_writable, read_text, refuse_to_replace

    require_choice("--input", kind, ("text", "tokens"))
    check_writable(html)
    refuse_to_replace(html, [model or MODEL, user_dict], "--html")
    if html == "-" and as_json:
        raise InputError("--json and --html - would both go to standard output; give --html a file")
    text = read_text("-").rstrip("\n") if text == "-" else as_text(text)
    if any("\ud800" <= char <= "\udfff" for char in text):
        raise InputError("TEXT is not in this terminal's encoding; give - and pipe it in")

    from proppr_parse.explain.explainer import explain

    parser = proppr_parse.load(model, user_dict=user_dict)
    post = text.split() if kind == "tokens" else text
    explanation = explain(
        parser, post, token, head, label=as_text(label) if label else labels, draft=draft, decoder=decoder
    )
    if html is not None:
        with atomic_output(html) as stream:
            stream.write(explanation.to_html())
    if as_json:
        print(json.dumps(explanation.to_dict(), ensure_ascii=False))
    elif html != "-":
        print(explanation.to_text(proofs=proofs))
    if html not in (None, "-"):
        log.info("Wrote %s", html)
