"""`proppr-parse parse`."""

from __future__ import annotations

from typing import Annotated

import typer

from proppr_parse.batch import SHARD_SIZE
from proppr_parse.cli.batch_options import (
    Cluster,
    Encoding,
    Files,
    Html,
    IdField,
    Input,
    Jobs,
    Keep,
    Output,
    Rejects,
    ShardSize,
    TextField,
    reading,
    run_batch,
)
from proppr_parse.support import resources
from proppr_parse.support.files import refusing_to_read


def parse(
    files: Files = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="[default: the shipped Weibo model]")
    ] = None,
    output: Output = "-",
    kind: Input = None,
    output_format: Annotated[
        str | None,
        typer.Option(
            "--format", help="conllu, conllx, jsonl, csv, tsv, xlsx or parquet. [default: by -o, else conllu]"
        ),
    ] = None,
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
    text_field: TextField = None,
    id_field: IdField = None,
    encoding: Encoding = None,
    jobs: Jobs = None,
    cluster: Cluster = None,
    rejects: Rejects = None,
    shard_size: ShardSize = SHARD_SIZE,
    keep: Keep = None,
    html: Html = False,
    constraints: Annotated[
        str | None, typer.Option(metavar="RULES", help="Rules to obey without retraining, such as forbid.")
    ] = None,
) -> None:
    """Parse posts, words or tagged sentences into dependency trees."""
    from proppr_parse.batch.carried import CarriedFile
    from proppr_parse.batch.parsing import FORMATS, ParseJob
    from proppr_parse.corpus import outputs

    rules = None
    if constraints is not None:
        from proppr_parse.parser.constraint_files import load_constraints

        with refusing_to_read(output):
            rules = load_constraints(constraints)
    asked = reading(kind, encoding, text_field, id_field, html, keep)
    job = ParseJob(
        CarriedFile.read(str(resources.find_model(model)), "model"),
        None if user_dict is None else CarriedFile.read(user_dict, "user dictionary"),
        input=kind,
        encoding=encoding,
        text_field=asked.text_field,
        id_field=asked.id_field,
        format=outputs.output_format(output, output_format, FORMATS),
        decoder=decoder,
        roots=roots,
        split=split,
        top_heads=top_heads,
        html=html,
        keep=asked.keep,
        constraints=rules,
    )
    run_batch(
        job,
        files,
        output,
        jobs=jobs,
        cluster=cluster,
        rejects=rejects,
        shard_size=shard_size,
        protected=[model, user_dict],
    )
