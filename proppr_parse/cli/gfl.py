"""`proppr-parse gfl`."""

from __future__ import annotations

import logging
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

from proppr_parse.cli import training_options as options
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import atomic_output, check_writable, display_name
from proppr_parse.support.text_tables import counted

if TYPE_CHECKING:
    from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)


def gfl(
    files: Annotated[list[str], Argument(metavar="FILE...", help="GFL annotations; - is standard input.")],
    output: Annotated[str, Option("--output", "-o", metavar="FILE", help="- is standard output.")] = "-",
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Tags the words. [default: the shipped Weibo model]"),
    ] = None,
    no_tags: Annotated[bool, Option("--no-tags", help="Add no tags to those that the file gives.")] = False,
    partial: Annotated[
        bool, Option("--drop-unlinked", help="Leave out any token without a link, not only punctuation.")
    ] = False,
    implicit_roots: Annotated[
        bool, Option("--implicit-roots", help="Take the top of each fragment for a root, even without **.")
    ] = False,
    skip: Annotated[
        bool,
        Option("--skip-faulty", help="Name the annotations that give no one tree, and write the others."),
    ] = False,
    encoding: options.Encoding = None,
) -> None:
    """Turn FUDG/GFL annotations into CoNLL-U trees to train on."""
    from proppr_parse.corpus.gfl import read_gfl
    from proppr_parse.text.kinds import ASIDE_KINDS, kind_of

    check_writable(output)
    options.refuse_to_replace("the trees", output, [*files, model])
    trees: list[Sentence] = []
    faults: list[InputError] = []
    for path in files:
        read = list(
            read_gfl(path, encoding, lambda form: partial or kind_of(form) in ASIDE_KINDS, implicit_roots)
        )
        trees += (item for item in read if not isinstance(item, InputError))
        faults += (item for item in read if isinstance(item, InputError))
        if not read:
            raise InputError("there are no annotations in this file", display_name(path))
    if faults and not (skip and trees):
        advice = "; mend them, or add --skip-faulty" if trees else ""
        summary = f"Nothing was written, because of {counted(len(faults), 'annotation')}{advice}."
        raise InputError("\n".join([*map(str, faults), summary]))
    for fault in faults:
        log.warning("%s", fault)
    if not no_tags:
        _tag(trees, model)
    with atomic_output(output) as stream:
        stream.writelines(tree.to_conllu() for tree in trees)
    skipped = f", and skipped {counted(len(faults), 'annotation')}" if faults else ""
    log.info(f"Wrote {counted(len(trees), 'tree')}{skipped}")


def _tag(trees: list[Sentence], model: str | None) -> None:
    from proppr_parse.parser.model import SHIPPED, load_model

    load_model(SHIPPED if model is None else model).analyzer.tag(trees)
