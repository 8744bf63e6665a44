"""The parser that a set of posts gets when the user names none."""

from __future__ import annotations

import hashlib
import json
import logging
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path

import proppr_parse
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.parser.pipeline import Parser
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import cache_folder
from proppr_parse.text.languages import CHINESE, language_of
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

_SAMPLE = 100_000  # characters
_TWEETS, _WEB = "tweebank-v2", "UD_English-EWT"


class NoParser(InputError):
    """There is nothing to train an English parser on."""


def default_parser(texts: Iterable[str], jobs: int | None = None) -> Parser:
    characters = Sentence([Token(character) for character in "".join(texts)[:_SAMPLE]])
    return proppr_parse.load() if language_of([characters]) is CHINESE else english_parser(jobs)


def english_parser(jobs: int | None = None) -> Parser:
    """`rules/english.ppr`, trained once on the installed treebanks. EWT brings the language of reviews."""
    wanted = ((_TWEETS, "train"), (_WEB, "dev"), (_WEB, "test"))
    treebanks = [path for name, split in wanted if (path := installed_split(name, split))]
    if not treebanks:
        raise NoParser(
            "English text needs an English parser; give --parser or --trees, or install a treebank to train "
            f"one on: proppr-parse data fetch {_TWEETS}"
        )
    dev = installed_split(_TWEETS, "dev")
    rules = sorted(path for path in resources.RULES.rglob("*") if path.suffix in (".ppr", ".yaml"))
    path = cache_folder() / f"english-{_digest([*rules, *treebanks, *([dev] if dev else [])])}.model"
    with suppress(InputError):
        return proppr_parse.load(path)
    log.info("Training an English parser on the installed treebanks, once")
    # Allowed to cross arcs, the decoder does so far more often than the treebanks do.
    parser = proppr_parse.train(resources.RULES / "english.ppr", treebanks, dev, jobs=jobs, projective="yes")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        parser.save(path)
    except (OSError, InputError):
        return parser
    return proppr_parse.load(path)  # saving rounds the weights, and every run must get the same trees


def _digest(files: list[Path]) -> str:
    parts = [proppr_parse.__version__, *(hashlib.sha256(file.read_bytes()).hexdigest() for file in files)]
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
