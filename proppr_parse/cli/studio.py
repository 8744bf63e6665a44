"""`proppr-parse studio`."""

from __future__ import annotations

import logging
import webbrowser
from importlib.util import find_spec
from typing import Annotated, Any

import typer

from proppr_parse.support.errors import InputError

log = logging.getLogger(__name__)


def studio(
    rules: Annotated[str, typer.Argument(metavar="RULES", help="The rule file to work on.")],
    train_files: Annotated[
        list[str] | None,
        typer.Option("--train", metavar="FILE", help="Trees or posts to learn from; may be repeated."),
    ] = None,
    dev: Annotated[str | None, typer.Option(metavar="FILE", help="Those to score each run on.")] = None,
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
    parser: Annotated[
        str | None, typer.Option(metavar="MODEL", help="For opinion rules: as for `opinions train`.")
    ] = None,
    encoder: Annotated[
        str | None, typer.Option(metavar="NAME", help="For opinion rules: as for `opinions train`.")
    ] = None,
) -> None:
    """Edit rules, retrain and look at errors, in a local page."""
    if find_spec("flask") is None:
        raise InputError('the studio needs Flask; in the project\'s folder, run: pip install ".[studio]"')
    from proppr_parse.opinions.predicates import is_opinion_program
    from proppr_parse.studio.bench import Bench
    from proppr_parse.studio.opinion_bench import OpinionBench
    from proppr_parse.studio.rule_files import RuleFiles
    from proppr_parse.studio.server import Server
    from proppr_parse.studio.workbench import Workbench

    bench: Bench[Any]
    train = train_files or ()
    if is_opinion_program(RuleFiles(rules, config, encoding).program()):
        if config or posts:
            raise InputError("--config and --posts are for a parser's rules, and these find opinions", rules)
        bench = OpinionBench(
            rules, train, dev, parser=parser, encoder=encoder, encoding=encoding, history=history
        )
    elif parser or encoder:
        raise InputError(
            "--parser and --encoder are for opinion rules; a parser's encoder is a setting", rules
        )
    else:
        bench = Workbench(
            rules,
            treebank,
            train,
            dev,
            config=config,
            encoding=encoding,
            jobs=jobs,
            posts=posts,
            text_field=text_field,
            history=history,
        )
        log.info("Trees that you save go to %s.", treebank)
    with Server(bench, port) as server:
        print(server.url, flush=True)
        log.info("The studio is at that address, and keeps its runs in %s. Ctrl-C stops it.", bench.folder)
        if browser:
            webbrowser.open(server.url)
        server.wait()
