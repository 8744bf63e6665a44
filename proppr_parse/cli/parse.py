"""`proppr-parse parse`."""

from __future__ import annotations

import logging
import sys
from typing import Annotated

import typer

import proppr_parse
from proppr_parse.cli.training_options import refuse_to_replace
from proppr_parse.engine.settings import require_choice

log = logging.getLogger(__name__)


def parse(
    files: Annotated[
        list[str] | None, typer.Argument(metavar="[FILE...]", help="[default: standard input]")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="[default: the shipped Weibo model]")
    ] = None,
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")
    ] = "-",
    kind: Annotated[
        str | None,
        typer.Option(
            "--input", help="text, tokens, conll, jsonl, csv or tsv. [default: by extension, else text]"
        ),
    ] = None,
    output_format: Annotated[str, typer.Option("--format", help="conllu or conllx.")] = "conllu",
    decoder: Annotated[str, typer.Option(help="tree, or greedy for each token's best head.")] = "tree",
    roots: Annotated[
        str | None, typer.Option(help="one, or many to let a tree have several. [default: the model's]")
    ] = None,
    split: Annotated[
        bool, typer.Option("--split", help="A tree for each sentence, not for each post.")
    ] = False,
    top_heads: Annotated[int, typer.Option(min=0, metavar="K", help="List each token's K best heads.")] = 0,
    user_dict: Annotated[
        str | None, typer.Option(metavar="FILE", help="Words to keep whole, one a line.")
    ] = None,
    text_field: Annotated[str | None, typer.Option(help="The field or column that holds the post.")] = None,
    id_field: Annotated[str | None, typer.Option(help="The field or column that holds its id.")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the input, if not detected.")] = None,
    jobs: Annotated[int | None, typer.Option(min=1, help="Threads. [default: all cores]")] = None,
) -> None:
    """Parse posts, words or tagged sentences into dependency trees."""
    from proppr_parse.corpus.inputs import read_inputs
    from proppr_parse.files import atomic_output, check_writable

    require_choice("--format", output_format, ("conllu", "conllx"))
    check_writable(output)
    refuse_to_replace("the trees", output, [*(files or ()), model, user_dict])
    parser = proppr_parse.load(model)
    if user_dict is not None:
        parser = parser.with_user_words(user_dict)
    if not files and sys.stdin.isatty():
        log.warning("Type one post a line, and end with Ctrl-D.")
    posts = read_inputs(files or ["-"], kind, encoding=encoding, text_field=text_field, id_field=id_field)
    with atomic_output(output) as stream:
        for sentence in parser.stream(
            posts, decoder=decoder, top_heads=top_heads, split=split, roots=roots, jobs=jobs
        ):
            stream.write(sentence.to_conllu() if output_format == "conllu" else sentence.to_conllx())
