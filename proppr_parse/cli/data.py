"""`proppr-parse data`."""

from __future__ import annotations

import json
from typing import Annotated

import typer

app = typer.Typer(help="List and install the public data sets.", no_args_is_help=True)


@app.command("list")
def list_datasets(
    as_json: Annotated[bool, typer.Option("--json", help="Print one JSON object.")] = False,
) -> None:
    """Show each data set, its terms, and whether it is installed."""
    from textwrap import fill

    from proppr_parse.corpus.datasets import data_folder, datasets

    known = datasets().values()
    if as_json:
        listing = {
            dataset.name: {
                "about": dataset.about,
                "installed": dataset.installed,
                "splits": {split: str(path) for split, path in dataset.splits.items()},
                "credit": dataset.credit,
                "terms": dataset.terms,
            }
            for dataset in known
        }
        print(json.dumps({"folder": str(data_folder()), "datasets": listing}))
        return
    for dataset in known:
        print(f"{dataset.name} ({', '.join(dataset.splits)}): {'' if dataset.installed else 'not '}installed")
        for line in dataset.notice.splitlines():
            print(fill(line, 100, initial_indent="    ", subsequent_indent="      "))
    print(f"\nData folder: {data_folder()}\nInstall a set with: proppr-parse data fetch NAME")


@app.command("fetch")
def fetch_dataset(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A name from `data list`, such as weibo.")],
    mirror: Annotated[
        str | None, typer.Option(metavar="URL", help="Download from this copy of raw.githubusercontent.com.")
    ] = None,
) -> None:
    """Download a data set, verify it, install it, and show its terms."""
    from proppr_parse.corpus.datasets import fetch

    print(f"Installed in {fetch(name, mirror)}")


@app.command("convert")
def convert_treebank(
    name: Annotated[str, typer.Argument(metavar="NAME", help="A Chinese UD treebank from `data list`.")],
    output: Annotated[
        str, typer.Option("--output", "-o", metavar="FILE", help="- is standard output.")
    ] = "-",
    split: Annotated[
        str | None, typer.Option(help="Which published file. [default: the one that `ud` learnt from]")
    ] = None,
    own_words: Annotated[
        bool, typer.Option("--own-words", help="Keep the treebank's word boundaries.")
    ] = False,
) -> None:
    """Write an installed treebank in the convention of the `ud` model, as CoNLL-U."""
    from proppr_parse.conventions import converted
    from proppr_parse.corpus.datasets import find_dataset
    from proppr_parse.support.files import atomic_output, check_writable, refuse_to_replace

    check_writable(output)
    refuse_to_replace(output, find_dataset(name).splits.values())
    sentences = converted(name, not own_words, split)
    with atomic_output(output) as stream:
        stream.writelines(sentence.to_conllu() for sentence in sentences)
