"""`proppr-parse lexicon`."""

from __future__ import annotations

import logging
from collections.abc import Iterator
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import proppr_parse
from proppr_parse.cli.batch_options import Encoding, Html, Input, TextField, reading

if TYPE_CHECKING:
    from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_HEADER = "# word, opens a clause (0-6), closes a clause (0-6), cluster; from `proppr-parse lexicon`\n"
_COLUMNS = ("word", "opens", "closes", "cluster")
_NAME_TAGS = ("nr", "nrt", "nrfg")


def lexicon(
    files: Annotated[list[str], Argument(metavar="FILE...", help="Unlabelled posts, as `parse` reads them.")],
    output: Annotated[
        str,
        Option(
            "--output", "-o", metavar="FILE", help="Rules read .tsv; .csv, .xlsx and so on are for people."
        ),
    ] = "-",
    model: Annotated[
        str | None,
        Option("--model", "-m", metavar="MODEL", help="Whose words to use. [default: the shipped]"),
    ] = None,
    clusters: Annotated[int, Option(min=2, help="How many classes of word to find.")] = 48,
    least_uses: Annotated[int, Option(min=1, help="Leave out words that are used less often.")] = 3,
    common: Annotated[
        bool, Option("--common", help="Keep only words of jieba's dictionary that are not personal names.")
    ] = False,
    text_field: TextField = None,
    encoding: Encoding = None,
    kind: Input = None,
    html: Html = False,
) -> None:
    """Learn word classes from unlabelled posts, as a lexicon for rules to read."""
    from proppr_parse.corpus.inputs import read_posts
    from proppr_parse.corpus.outputs import ROW_FORMATS, output_format, write_rows
    from proppr_parse.corpus.sources import find_files
    from proppr_parse.support.files import atomic_output, check_writable, refuse_to_replace
    from proppr_parse.text.usage import learn_usage
    from proppr_parse.text.word_classes import UNLISTED, dictionary_tags

    check_writable(output)
    written = output_format(output, None, ("tsv", *ROW_FORMATS))
    refuse_to_replace(output, [*find_files(files, lambda _: False), model])
    parser = proppr_parse.load(model)

    def tokenized() -> Iterator[Sentence]:
        posts = read_posts(files, reading(kind, encoding, text_field, html=html))
        while batch := list(islice(posts, 1000)):
            yield from parser.prepare(batch)

    entries = learn_usage(tokenized(), clusters, least_uses)
    if common:
        tags = dictionary_tags([entry.word for entry in entries])
        entries = [
            entry for entry, tag in zip(entries, tags, strict=True) if tag not in (UNLISTED, *_NAME_TAGS)
        ]
    if written == "tsv":
        with atomic_output(output) as stream:
            stream.write(_HEADER)
            stream.writelines("\t".join(map(str, entry)) + "\n" for entry in entries)
    else:
        write_rows((dict(zip(_COLUMNS, entry, strict=True)) for entry in entries), output, written, _COLUMNS)
    log.info(f"{len(entries):,} words")
