"""`proppr-parse studio`."""

from __future__ import annotations

import logging
import webbrowser
from importlib.util import find_spec
from typing import Annotated

import typer

from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)


def studio(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="The rule file to work on.")],
    train_files: Annotated[
        list[str] | None,
        typer.Option("--train", metavar="FILE", help="Trees to learn from; may be repeated."),
    ] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Trees to score each run on.")] = None,
    treebank: Annotated[
        str,
        typer.Option(metavar="FILE", help="Your own trees: learned from, and added to when you save one."),
    ] = "my-treebank.conllu",
    config: Annotated[
        str | None, typer.Option(metavar="YAML", help="Settings, in place of those beside the rules.")
    ] = None,
    port: Annotated[int, typer.Option(min=0, max=65535, help="On 127.0.0.1; 0 takes a free one.")] = 0,
    browser: Annotated[bool, typer.Option(help="Open the page in your browser.")] = True,
    jobs: Annotated[int | None, typer.Option(min=1, help="Threads. [default: all cores]")] = None,
    encoding: Annotated[str | None, typer.Option(help="The encoding of the files, if not detected.")] = None,
    posts: Annotated[
        str | None, typer.Option(metavar="FILE", help="Posts to correct, least certain first.")
    ] = None,
    text_field: Annotated[
        str | None, typer.Option(metavar="NAME", help="The column or key of --posts that has the text.")
    ] = None,
    history: Annotated[
        str | None, typer.Option(metavar="FOLDER", help="For runs and unsaved work. [default: RULES.studio]")
    ] = None,
) -> None:
    """Edit rules, retrain and look at errors, in a local page."""
    if find_spec("flask") is None:
        raise InputError('the studio needs Flask; in the project\'s folder, run: pip install ".[studio]"')
    from proppr_parse.studio.server import Server
    from proppr_parse.studio.workbench import Workbench

    bench = Workbench(
        rules,
        treebank,
        train_files or (),
        dev,
        config=config,
        encoding=encoding,
        jobs=jobs,
        posts=posts,
        text_field=text_field,
        history=history,
    )
    with Server(bench, port) as server:
        print(server.url, flush=True)
        log.info("The studio is at that address. Ctrl-C stops it.")
        log.info("Trees that you save go to %s, and runs to %s.", treebank, bench.folder)
        if browser:
            webbrowser.open(server.url)
        server.wait()
