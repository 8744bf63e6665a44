"""`proppr-parse query`."""

from __future__ import annotations

import logging
import os
import sys
from typing import TYPE_CHECKING, Annotated

import typer

from proppr_parse.batch import SHARD_SIZE
from proppr_parse.cli import batch_options as batch
from proppr_parse.support import resources
from proppr_parse.support.files import atomic_output, check_writable, refuse_to_replace, refusing_to_read
from proppr_parse.support.os_names import as_text
from proppr_parse.support.text_tables import counted, table

if TYPE_CHECKING:
    from proppr_parse.query.job import QueryJob
    from proppr_parse.support.tally import Tally

log = logging.getLogger(__name__)


def query(
    goals: Annotated[
        str, typer.Argument(metavar="GOALS", help="Such as \"dep(S, V, nsubj), upos(V, 'VERB')\".")
    ],
    files: batch.Files = None,
    rules: Annotated[str | None, typer.Option(metavar="FILE", help="Your own predicates.")] = None,
    facts: Annotated[
        list[str] | None, typer.Option(metavar="FILE", help="A lexicon, besides those in lexicons/.")
    ] = None,
    model: Annotated[
        str | None, typer.Option("--model", "-m", metavar="MODEL", help="Parses raw posts. [default: ud]")
    ] = None,
    count: Annotated[bool, typer.Option("--count", help="Rank the distinct bindings.")] = False,
    output: batch.Output = "-",
    output_format: Annotated[
        str | None,
        typer.Option("--format", help="text, jsonl, csv, tsv, xlsx or parquet. [default: by -o, else text]"),
    ] = None,
    context: Annotated[bool, typer.Option("--context", help="Give each row the marked text.")] = False,
    keep: batch.Keep = None,
    kind: batch.Input = None,
    text_field: batch.TextField = None,
    id_field: batch.IdField = None,
    html: batch.Html = False,
    encoding: batch.Encoding = None,
    jobs: batch.Jobs = None,
    cluster: batch.Cluster = None,
    rejects: batch.Rejects = None,
    shard_size: batch.ShardSize = SHARD_SIZE,
) -> None:
    """Search trees, or raw posts, for every match of some goals."""
    from proppr_parse.batch.carried import CarriedFile
    from proppr_parse.batch.results import RECORDS
    from proppr_parse.corpus import outputs
    from proppr_parse.query.job import FORMATS, MATCHES, MATCHING_POSTS, QueryJob
    from proppr_parse.query.plan import make_plan

    with refusing_to_read(output):
        plan = make_plan(as_text(goals), rules, facts or ())
    job = QueryJob(
        plan=plan,
        model=CarriedFile.read(str(resources.find_model(model, "ud")), "model"),
        reading=batch.reading(kind, encoding, text_field, id_field, html, keep, trees=True),
        format=outputs.output_format(output, output_format, FORMATS),
        count=count,
        context=context,
        colour=output == "-" and sys.stdout.isatty() and not os.environ.get("NO_COLOR"),
    )
    if count:
        check_writable(output)
        refuse_to_replace(output, [job.model.path])
    with refusing_to_read(output):
        tally = batch.run_batch(
            job,
            files,
            os.devnull if count else output,
            jobs=jobs,
            cluster=cluster,
            rejects=rejects,
            shard_size=shard_size,
        )
    if count:
        _write_counts(job, tally, output)
    matches, posts = (
        counted(tally.counts[MATCHES], "match", "matches"),
        counted(tally.counts[RECORDS], "post"),
    )
    log.info(f"{matches}, in {tally.counts[MATCHING_POSTS]:,} of {posts}")


def _write_counts(job: QueryJob, tally: Tally, output: str) -> None:
    from proppr_parse.corpus.outputs import write_rows
    from proppr_parse.query.job import ranked_counts
    from proppr_parse.query.match import printable

    rows, variables = ranked_counts(job.plan, tally), job.plan.variables
    if job.format != "text":
        write_rows(rows, output, job.format, ("count", *variables))
        return
    cells = ([row["count"], *(printable(row[name]) for name in variables)] for row in rows)
    with atomic_output(output) as stream:
        print(table(">" + "<" * len(variables), ("count", *variables), cells), file=stream)
