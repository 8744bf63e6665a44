"""`proppr-parse opinions`."""

from __future__ import annotations

import json
import logging
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option, Typer

from proppr_parse import opinions
from proppr_parse.batch import SHARD_SIZE
from proppr_parse.cli import batch_options as batch
from proppr_parse.support.checks import require
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import check_writable, refuse_to_replace, refusing_to_read
from proppr_parse.support.os_names import as_text
from proppr_parse.support.text_tables import table

if TYPE_CHECKING:
    from collections.abc import Mapping

log = logging.getLogger(__name__)

app = Typer(no_args_is_help=True, help="Find what posts talk about, what they say of it, and how they feel.")

Model = Annotated[
    str | None,
    Option(
        "--model", "-m", metavar="MODEL", help="An opinions model, or a parser for the shipped one to use."
    ),
]
Aspects = Annotated[
    str | None, Option(metavar="FILE", help="Your aspects: on each line a name and its synonyms.")
]
Threshold = Annotated[
    float | None, Option(help="The confidence that an opinion needs. [default: the model's]")
]
Json = Annotated[bool, Option("--json", help="Print one JSON object.")]


@app.command()
def extract(
    files: batch.Files = None,
    model: Model = None,
    output: batch.Output = "-",
    aspects: Aspects = None,
    only_listed: Annotated[
        bool, Option("--only-listed", help="Drop aspects that are not in --aspects.")
    ] = False,
    sentiment: Annotated[str | None, Option(metavar="MODEL", help="Take the polarity from this GCN.")] = None,
    threshold: Threshold = None,
    all_posts: Annotated[
        bool, Option("--all-posts", help="In a table, give a post without opinions a row.")
    ] = False,
    output_format: batch.Format = None,
    kind: batch.Input = None,
    text_field: batch.TextField = None,
    id_field: batch.IdField = None,
    html: batch.Html = False,
    keep: batch.Keep = None,
    encoding: batch.Encoding = None,
    jobs: batch.Jobs = None,
    cluster: batch.Cluster = None,
    rejects: batch.Rejects = None,
    shard_size: batch.ShardSize = SHARD_SIZE,
) -> None:
    """Write each post with its opinions and its other fields. A table has a row for each opinion."""
    from proppr_parse.batch.carried import CarriedFile
    from proppr_parse.corpus import outputs
    from proppr_parse.opinions.aspects import AspectList
    from proppr_parse.opinions.job import ExtractJob
    from proppr_parse.opinions.model_file import find_models

    if only_listed and aspects is None:
        raise InputError("--only-listed needs a list of aspects; give one with --aspects")
    require("--threshold", threshold, 0 <= (threshold or 0) <= 1, "from 0 to 1")
    path, parser = find_models(model)
    job_type = ExtractJob
    if sentiment is not None:
        from proppr_parse.sentiment.opinions_job import OpinionsJob

        job_type = OpinionsJob
    job = job_type(
        model=CarriedFile.read(str(path), "model"),
        parser=None if parser is None else CarriedFile.read(str(parser), "parser"),
        aspects=() if aspects is None else tuple(map(tuple, AspectList.read(aspects).groups.values())),
        only_listed=only_listed,
        sentiment=None if sentiment is None else CarriedFile.read(sentiment, "sentiment model"),
        threshold=threshold,
        all_posts=all_posts,
        reading=batch.reading(kind, encoding, text_field, id_field, html, keep or ["all"]),
        format=outputs.output_format(output, output_format),
    )
    options = {"jobs": jobs, "cluster": cluster, "rejects": rejects, "shard_size": shard_size}
    batch.run_batch(job, files, output, protected=[str(path), model, aspects, sentiment], **options)  # type: ignore[arg-type]


@app.command()
def report(
    file: Annotated[str, Argument(metavar="FILE", help="What `opinions extract` wrote: a file or a folder.")],
    output: Annotated[str, Option("--output", "-o", metavar="HTML", help="The page.")] = "report.html",
    model: Annotated[
        str | None,
        Option(
            "--model", "-m", metavar="MODEL", help="The one that found the opinions, if not the shipped one."
        ),
    ] = None,
    language: Annotated[str, Option("--language", "--lang", help="en or zh.")] = "en",
    title: Annotated[str | None, Option(help="The page's heading.")] = None,
    time_field: Annotated[
        str | None, Option(help="The column with each post's time. [default: by its name]")
    ] = None,
    top: Annotated[int, Option(min=1, metavar="N", help="How many aspects to show.")] = 20,
    quoted: Annotated[bool, Option("--quoted", help="Count the opinions in quoted reposts too.")] = False,
    encoding: batch.Encoding = None,
) -> None:
    """Make one web page of the aspects, their polarities, examples and the trend."""
    texts = {"title": title and as_text(title), "time_field": time_field and as_text(time_field)}
    opinions.report(
        file, output, model=model, language=language, top=top, quoted=quoted, encoding=encoding, **texts
    )
    if output != "-":
        log.info("Saved %s.", output)


@app.command()
def train(
    rules: Annotated[str, Argument(metavar="RULES", help="A rule file, such as rules/opinions.ppr.")],
    train: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="JSON Lines, diaasq, dimabsa or starter. [default: starter]"),
    ] = None,
    dev: Annotated[
        list[str] | None,
        Option(metavar="FILE", help="For choosing the threshold. [default: held out of --train]"),
    ] = None,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL")] = "opinions.model",
    encoder: Annotated[
        str | None,
        Option(metavar="NAME", help="An encoder to fine-tune in place of the shipped network, or none."),
    ] = None,
    encoder_epochs: Annotated[int | None, Option(min=1, help="Passes of fine-tuning. [default: 8]")] = None,
    epochs: Annotated[int | None, Option(min=1, help="Passes for the rules' weights. [default: 10]")] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="The parser to use. [default: ud]")] = None,
    seed: Annotated[int, Option(min=0)] = 1,
    encoding: batch.Encoding = None,
) -> None:
    """Learn from labelled posts which spans and pairs are opinions."""
    from proppr_parse.cli.training_options import progress

    refuse_to_replace(output, [rules, *(train or ()), *(dev or ()), parser])
    check_writable(output)
    with refusing_to_read(output), progress(epochs=False) as watcher:
        extractor = opinions.train(
            rules,
            train or (),
            dev or (),
            parser=parser,
            encoder=encoder,
            encoder_epochs=encoder_epochs,
            epochs=epochs,
            seed=seed,
            encoding=encoding,
            watcher=watcher,
        )
    extractor.save(output)
    if scores := extractor.model.about["dev"]:
        print(_score_table("Dev", scores))
    print(f"Saved {output}. An opinion needs a confidence of {extractor.threshold:g}.")


@app.command("eval")
def evaluate(
    gold: Annotated[str, Argument(metavar="GOLD", help="JSON Lines, diaasq, dimabsa or starter.")],
    model: Model = None,
    split: Annotated[str, Option(help="Of a named set: train, dev or test.")] = "test",
    aspects: Aspects = None,
    threshold: Threshold = None,
    errors: Annotated[bool, Option("--errors", help="List the missed and the wrong opinions first.")] = False,
    as_json: Json = False,
    encoding: batch.Encoding = None,
) -> None:
    """Score the triples of aspect, opinion and polarity that a model finds in raw text."""
    from proppr_parse.opinions.scoring import mistakes, score

    posts = opinions.read(gold, split, encoding)
    found = (
        opinions.load(model).using(aspects=aspects, threshold=threshold).extract(post.text for post in posts)
    )
    scores = score(posts, found)._asdict()
    if as_json:
        print(json.dumps(scores))
        return
    for post, missed, wrong in map(mistakes, posts, found) if errors else ():
        lines = [
            f"  {kind:<6} {each.aspect} → {each.opinion}: {each.polarity}"
            for kind, some in (("missed", missed), ("wrong", wrong))
            for each in some
        ]
        if lines:
            print(f"{post.id or post.line}: {post.text}", *lines, sep="\n")
    print(_score_table("Set", {gold: scores}))


@app.command()
def explain(
    text: Annotated[str, Argument(metavar="TEXT", help="A post.")],
    aspect: Annotated[str | None, Option(help="Ask about these words as an aspect.")] = None,
    opinion: Annotated[str | None, Option(help="Ask about these words as an opinion.")] = None,
    model: Model = None,
    aspects: Aspects = None,
    threshold: Threshold = None,
    as_json: Json = False,
) -> None:
    """Say why each opinion of a post was found, or why one was not."""
    extractor = opinions.load(model).using(aspects=aspects, threshold=threshold)
    explanation = extractor.explain(as_text(text), aspect and as_text(aspect), opinion and as_text(opinion))
    print(json.dumps(explanation.as_json(), ensure_ascii=False) if as_json else explanation)


def _score_table(title: str, scores: Mapping[str, Mapping[str, float]]) -> str:
    heading = title, "Precision", "Recall", "F1", "Overlap F1", "Opinions"
    keys = "precision", "recall", "f1", "overlap_f1"
    rows = ([name, *(f"{each[key]:.1f}" for key in keys), each["gold"]] for name, each in scores.items())
    return table("<>>>>>", heading, rows)
