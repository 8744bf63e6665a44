"""`proppr-parse lexicon`."""

from __future__ import annotations

import logging
from collections.abc import Iterator, Sequence
from itertools import islice
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import proppr_parse
from proppr_parse.cli.batch_options import Encoding, Html, Input, TextField, reading
from proppr_parse.support.errors import InputError

if TYPE_CHECKING:
    from proppr_parse.text.discovery import NewWord
    from proppr_parse.text.usage import Usage
    from proppr_parse.trees.sentence import Sentence

log = logging.getLogger(__name__)

_HEADER = "# word, opens a clause (0-6), closes a clause (0-6), cluster; from `proppr-parse lexicon`\n"
_COLUMNS = ("word", "opens", "closes", "cluster")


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
    least_uses: Annotated[
        int | None, Option(min=1, help="Leave out rarer words. [default: 3, or 8 for new words]")
    ] = None,
    common: Annotated[
        bool, Option("--common", help="Keep only words of jieba's dictionary that are not personal names.")
    ] = False,
    text_field: TextField = None,
    encoding: Encoding = None,
    kind: Input = None,
    html: Html = False,
    new_words: Annotated[
        bool, Option("--new-words", help="Propose a user dictionary of words that jieba lacks, instead.")
    ] = False,
) -> None:
    """Learn from unlabelled posts: word classes for rules to read, or new words."""
    from proppr_parse.corpus.inputs import read_posts
    from proppr_parse.corpus.outputs import ROW_FORMATS, open_output, output_format, write_rows
    from proppr_parse.corpus.sources import find_files
    from proppr_parse.support.files import check_writable, refuse_to_replace

    if new_words and (model or common):
        raise InputError("--model and --common are for word classes; leave them out with --new-words")
    check_writable(output)
    written = output_format(output, None, ("tsv", *ROW_FORMATS))
    refuse_to_replace(output, [*find_files(files, lambda _: False), model])
    posts = read_posts(files, reading(kind, encoding, text_field, html=html))
    columns: tuple[str, ...]
    entries: Sequence[tuple[str | int, ...]]
    if new_words:
        header, columns, entries = "", ("word", "uses"), _new_words(posts, least_uses)
    else:
        header, columns = _HEADER, _COLUMNS
        entries = _word_classes(posts, model, clusters, least_uses or 3, common)
    if written == "tsv":
        lines = [header, *("\t".join(map(str, entry)) + "\n" for entry in entries)]
        with open_output(output, "text") as stream:
            stream.write("".join(lines).encode(errors="backslashreplace"))
    else:
        write_rows((dict(zip(columns, entry, strict=True)) for entry in entries), output, written, columns)
    log.info(f"{len(entries):,} words")


def _new_words(posts: Iterator[Sentence], least_uses: int | None) -> list[NewWord]:
    from proppr_parse.text.discovery import LEAST_USES, discover_words

    texts = ("".join(token.form for token in post.tokens) or post.text or "" for post in posts)
    words = discover_words(texts, least_uses or LEAST_USES)
    if not words:
        log.warning("No new word stands out. Give more Chinese posts, or lower --least-uses.")
    return words


def _word_classes(
    posts: Iterator[Sentence], model: str | None, clusters: int, least_uses: int, common: bool
) -> list[Usage]:
    from proppr_parse.text.usage import learn_usage
    from proppr_parse.text.word_classes import NAME_TAGS, UNLISTED, dictionary_tags

    parser = proppr_parse.load(model)

    def tokenized() -> Iterator[Sentence]:
        while batch := list(islice(posts, 1000)):
            yield from parser.prepare(batch)

    entries = learn_usage(tokenized(), clusters, least_uses)
    if not common:
        return entries
    tags = dictionary_tags([entry.word for entry in entries])
    return [entry for entry, tag in zip(entries, tags, strict=True) if tag not in (UNLISTED, *NAME_TAGS)]
