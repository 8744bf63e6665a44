"""The parser that a set of posts gets when the user names none."""

from __future__ import annotations

import hashlib
import logging
from collections.abc import Iterable

import proppr_parse
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.parser.model import model_from_bytes
from proppr_parse.parser.pipeline import Parser
from proppr_parse.support import resources
from proppr_parse.support.cache import cached_bytes
from proppr_parse.support.errors import InputError
from proppr_parse.text.languages import CHINESE, language_of
from proppr_parse.trees.sentence import Sentence, Token

log = logging.getLogger(__name__)

_SAMPLE = 100_000  # characters
_TWEETS, _WEB = "tweebank-v2", "UD_English-EWT"


class NoParser(InputError):
    """There is nothing to train an English parser on."""


def default_parser(texts: Iterable[str], jobs: int | None = None) -> Parser:
    characters = Sentence([Token(character) for character in "".join(texts)[:_SAMPLE]])
    return proppr_parse.load("ud") if language_of([characters]) is CHINESE else english_parser(jobs)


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
    files = [*rules, *treebanks, *([dev] if dev else [])]

    def train() -> bytes:
        log.info("Training an English parser on the installed treebanks, once")
        # Allowed to cross arcs, the decoder does so far more often than the treebanks do.
        english = resources.RULES / "english.ppr"
        return proppr_parse.train(english, treebanks, dev, jobs=jobs, projective="yes").model.content

    # Saving rounds the weights, so even the first run takes its parser from the saved bytes.
    cache_key = [hashlib.sha256(file.read_bytes()).hexdigest() for file in files]
    return cached_bytes("english", cache_key, train, lambda saved: Parser(model_from_bytes(saved, "english")))
