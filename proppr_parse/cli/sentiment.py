"""`proppr-parse sentiment`."""

from __future__ import annotations

import json
import shlex
from collections.abc import Iterator
from contextlib import contextmanager
from typing import TYPE_CHECKING, Annotated, Any

import typer
from typer import Argument, Option

from proppr_parse import sentiment
from proppr_parse.batch import SHARD_SIZE
from proppr_parse.cli import batch_options as batch
from proppr_parse.cli import training_options as options
from proppr_parse.sentiment import require_extra
from proppr_parse.support.errors import InputError
from proppr_parse.support.os_names import as_text

if TYPE_CHECKING:
    from proppr_parse.batch.job import Job
    from proppr_parse.sentiment.learning import Watcher

app = typer.Typer(no_args_is_help=True, help="Aspect sentiment on the parser's trees.")

Data = Annotated[
    str,
    Argument(
        metavar="DATASET|FILE",
        help="starter, diaasq, twitter, lap14, rest14, rest15, rest16; or JSON, a table or three lines.",
    ),
]
Model = Annotated[
    str | None,
    Option(
        "--model", "-m", metavar="MODEL", help="From `sentiment train`. [default: the shipped Chinese one]"
    ),
]
Trees = Annotated[str | None, Option(metavar="CONLLU", help="The posts' trees, in place of a parser's.")]


@app.command()
def train(
    data: Data,
    output: Annotated[str, Option("--output", "-o", metavar="MODEL", help="Where to save the model.")],
    dev: Annotated[
        str | None, Option(metavar="FILE", help="Items that choose the epoch. [default: a tenth]")
    ] = None,
    arch: Annotated[str | None, Option(help="dep, san, sparse or kuma. [default: kuma]")] = None,
    encoder: Annotated[
        str | None, Option(metavar="bilstm|NAME", help="A Hugging Face BERT or its folder. [default: bilstm]")
    ] = None,
    parser: Annotated[str | None, Option(metavar="MODEL", help="[default: one for the language]")] = None,
    trees: Trees = None,
    vectors: Annotated[
        str | None, Option(metavar="FILE|NAME", help="GloVe or word2vec text, or an encoder's embeddings.")
    ] = None,
    latent_share: Annotated[
        float | None, Option("--lambda", help="The latent graph's share, from 0 to 1. [default: 0.2]")
    ] = None,
    without: Annotated[str | None, Option(metavar="latent|dep", help="Leave one graph out.")] = None,
    graph: Annotated[
        str | None, Option(help="A_dep: tree, labelled, soft (arc scores), chain or random. [default: tree]")
    ] = None,
    epochs: Annotated[int | None, Option(help="The most passes over the items.")] = None,
    seed: Annotated[int | None, Option(help="Decides the first weights and the order of items.")] = None,
    other: options.Set = None,
    jobs: Annotated[int | None, Option(min=1, help="Threads for parsing. [default: all cores]")] = None,
    threads: Annotated[int, Option(min=1, help="For PyTorch. More are faster, but change the rounding.")] = 1,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Learn the polarity of aspects, and save the model. An interrupted run resumes."""
    from proppr_parse.sentiment.settings import settings_from_text

    if output == "-":
        raise InputError("a sentiment model needs a file; give -o a name")
    options.refuse_to_replace("the model", output, [data, dev, parser, trees, vectors])
    named = {"arch": arch, "encoder": encoder, "latent_share": latent_share, "without": without}
    settings = settings_from_text(options.flags(other, **named, graph=graph, epochs=epochs, seed=seed))
    with _progress() as watcher:
        record = sentiment.train(
            data,
            dev,
            output=output,
            parser=parser,
            trees=trees,
            vectors=vectors,
            encoding=encoding,
            jobs=jobs,
            threads=threads,
            watcher=watcher,
            **settings,
        ).training
    if as_json:
        print(json.dumps({"model": output} | record))
        return
    best = record["epochs"][record["best_epoch"] - 1]
    scores = f"accuracy {best['accuracy']:.2f}, macro-F1 {best['macro_f1']:.2f}"
    print(f"Kept epoch {record['best_epoch']}: dev {scores}")
    print(f"Saved {output}. To use it:\n  proppr-parse sentiment predict -m {shlex.quote(output)} FILE")


@app.command("eval")
def evaluate(
    data: Data,
    model: Model = None,
    split: Annotated[str | None, Option(help="Of a named set: train, dev or test. [default: test]")] = None,
    trees: Trees = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Score a model on labelled items."""
    require_extra()
    items = sentiment.read(data, split, encoding)
    scores = sentiment.load(model).evaluate(items, trees=trees)
    if as_json:
        print(json.dumps(scores._asdict()))
        return
    by_polarity = {f"F1 {polarity}": value for polarity, value in scores.f1.items()}
    for name, value in ({"Accuracy": scores.accuracy, "Macro-F1": scores.macro_f1} | by_polarity).items():
        print(f"{name:<12}{value:7.2f}")
    print(f"{'Items':<12}{scores.items:7d}")


@app.command()
def predict(
    model: Model = None,
    files: batch.Files = None,
    output: batch.Output = "-",
    trees: Trees = None,
    encoding: options.Encoding = None,
    jobs: batch.Jobs = None,
    cluster: batch.Cluster = None,
    rejects: batch.Rejects = None,
    shard_size: batch.ShardSize = SHARD_SIZE,
    kind: Annotated[
        str | None, Option("--input", help="jsonl, json, csv, tsv, xlsx or parquet. [default: by extension]")
    ] = None,
    output_format: batch.Format = None,
    aspect: Annotated[
        list[str] | None,
        Option(metavar="WORD", help="Read posts, and judge each occurrence of this. Repeatable."),
    ] = None,
    aspects: Annotated[
        str | None, Option(metavar="FILE", help="The same for a list: an aspect a line, then its synonyms.")
    ] = None,
    text_field: batch.TextField = None,
) -> None:
    """Add a polarity and probabilities to each record that has a text and an aspect."""
    if cluster is None:  # else only the workers need PyTorch
        require_extra()
    from proppr_parse.batch.carried import CarriedFile
    from proppr_parse.corpus import outputs
    from proppr_parse.opinions.aspects import AspectList
    from proppr_parse.sentiment.job import PredictJob
    from proppr_parse.sentiment.mentions_job import MentionsJob

    written = outputs.output_format(output, output_format)
    given_trees = None if trees is None else CarriedFile.read(trees, "trees")
    carried = CarriedFile.read(str(sentiment.SHIPPED) if model is None else model, "model")
    job: Job[Any] = PredictJob(carried, given_trees, encoding, kind, written)
    if aspect or aspects is not None:
        listed = {} if aspects is None else AspectList.read(aspects).groups
        groups = AspectList({as_text(name).strip(): () for name in aspect or ()} | listed).groups
        job = MentionsJob(
            model=carried,
            aspects=tuple((name, *synonyms) for name, synonyms in groups.items()),
            trees=given_trees,
            reading=batch.reading(kind, encoding, text_field, None, False, ["all"]),
            format=written,
        )
    elif text_field is not None:
        raise InputError("--text-field is for --aspect and --aspects; an item's text is in its field 'text'")
    batch.run_batch(
        job,
        files,
        output,
        jobs=jobs,
        cluster=cluster,
        rejects=rejects,
        shard_size=shard_size,
        protected=[model, trees, aspects],
    )


@app.command()
def draw(
    text: Annotated[str, Argument(metavar="TEXT", help="A post.")],
    aspect: Annotated[str, Option(help="The words to judge.")],
    output: Annotated[str, Option("--output", "-o", metavar="PICTURE", help="A .png, .svg or .pdf file.")],
    model: Model = None,
    start: Annotated[int | None, Option(help="Where the aspect starts, if it occurs more than once.")] = None,
    trees: Trees = None,
) -> None:
    """Draw one prediction: the tree, the latent graph and the attention."""
    require_extra()
    from proppr_parse.sentiment.items import item_from
    from proppr_parse.sentiment.pictures import picture_format, save_picture
    from proppr_parse.support.files import check_writable

    item = item_from({"text": as_text(text), "aspect": as_text(aspect), "start": start})
    picture_format(output)
    check_writable(output)
    options.refuse_to_replace("the picture", output, [model, trees])
    (prediction,) = sentiment.load(model).predict([item], trees=trees)
    save_picture(prediction, output)
    print(f"{prediction.polarity} ({prediction.probabilities[prediction.polarity]:.0%}). Saved {output}.")


@contextmanager
def _progress() -> Iterator[Watcher]:
    from rich.console import Console
    from rich.progress import Progress

    console = Console(stderr=True)
    with Progress(
        console=console, transient=True, redirect_stdout=False, disable=not console.is_terminal
    ) as bars:
        bar = bars.add_task("reading", total=None)
        yield lambda task, done, total: bars.update(bar, description=task, completed=done, total=total)
