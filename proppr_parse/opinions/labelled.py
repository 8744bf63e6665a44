"""Posts with their opinions: the user's JSON Lines, the starter and the public data sets."""

from __future__ import annotations

import json
import os
import re
import zlib
from collections.abc import Iterable, Mapping, Sequence
from pathlib import Path
from typing import Any

from proppr_parse.corpus.datasets import installed_split
from proppr_parse.corpus.diaasq import read_utterances
from proppr_parse.corpus.records import LONGEST_POST, post_too_long
from proppr_parse.opinions.opinion import POLARITIES, LabelledPost, Opinion, Span
from proppr_parse.support import resources
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import FilePath, display_name, read_lines, read_text

STARTER = "starter"
DATA_SETS = ("diaasq", "dimabsa", STARTER)
SPLITS = ("train", "dev", "test")

Labelled = FilePath | Iterable[Mapping[str, Any] | LabelledPost]

_DEV_EVERY = 10
_HELD_OUT_EVERY = 8
_QUADRUPLE = re.compile(r"\((.+?),[^,]+#[^,]+,(.+?),([\d.]+)#[\d.]+\)")


def data_set_named(source: FilePath) -> str | None:
    """The data set that `source` names, or nothing if it is a file."""
    name = os.fspath(source)
    if name == "-" or (os.path.lexists(name) and not Path(name).is_dir()):
        return None
    if name.casefold() not in DATA_SETS:
        sets = f"{', '.join(DATA_SETS)}{did_you_mean(name, DATA_SETS)}"
        raise InputError(f"no such file, and none of the sets {sets}", name)
    return name.casefold()


def labelled_posts(source: Labelled, split: str, encoding: str | None = None) -> list[LabelledPost]:
    """As `read_labelled`, or the given posts once checked."""
    if isinstance(source, str | os.PathLike):
        return read_labelled(source, split, encoding)
    return [post if isinstance(post, LabelledPost) else post_from(post) for post in source]


def read_labelled(source: FilePath, split: str = "train", encoding: str | None = None) -> list[LabelledPost]:
    """A whole file, or one split of a named set. The starter's test split is its dev split."""
    name = data_set_named(source)
    if name is None:
        return _read_json_lines(source, encoding)
    if split not in SPLITS:
        raise InputError(f"the split must be one of {', '.join(SPLITS)}, not {split!r}")
    if name == "diaasq":
        return _read_diaasq(_installed(name, split))
    if name == "dimabsa" and split == "test":
        return _read_dimabsa_test(_installed(name, "test"), _installed(name, "truth"))
    if name == "dimabsa":
        posts = [post for part in ("train", "train2") for post in _read_dimabsa(_installed(name, part))]
    else:
        posts = _read_json_lines(resources.TREEBANK / "starter-opinions.jsonl", None, STARTER)
    return split_off_dev(posts)[split != "train"]


def split_off_dev(posts: Sequence[LabelledPost]) -> tuple[list[LabelledPost], list[LabelledPost]]:
    """A tenth is for dev. The sentences of one dimABSA review stay together."""

    def is_dev(post: LabelledPost) -> bool:
        key = (post.id or "").partition(":")[0] if post.source == "dimabsa" else post.text
        return zlib.crc32(b"dev" + key.encode(errors="replace")) % _DEV_EVERY == 0

    return [post for post in posts if not is_dev(post)], [post for post in posts if is_dev(post)]


def is_held_out(post: LabelledPost) -> bool:
    """Whether a network is kept from this post, so that the rules can learn how far to trust it."""
    return zlib.crc32(post.text.encode(errors="replace")) % _HELD_OUT_EVERY == 0


def post_from(
    fields: Mapping[str, Any], file: str | None = None, line: int | None = None, source: str | None = None
) -> LabelledPost:
    """The post that `text` and `opinions` describe."""
    try:
        text, opinions = fields.get("text"), fields.get("opinions")
        if not isinstance(text, str):
            raise InputError("the post needs a field 'text' that holds text")
        if len(text) > LONGEST_POST:
            raise InputError(post_too_long(len(text)))
        if not isinstance(opinions, list) or not all(isinstance(each, Mapping) for each in opinions):
            raise InputError("the post needs a field 'opinions': a list of objects, or [] if it has none")
        checked = tuple(_opinion_from(each, text) for each in opinions)
    except InputError as error:
        raise InputError(error.cause, file, line) from None
    name = fields.get("id")
    return LabelledPost(text, checked, None if name is None else str(name), file, line, source)


def _opinion_from(fields: Mapping[str, Any], text: str) -> Opinion:
    polarity = fields.get("polarity")
    if not isinstance(polarity, str) or polarity.strip().lower() not in POLARITIES:
        raise InputError(f"the polarity {polarity!r:.40} is not positive, neutral or negative")
    named = fields.get("product") or fields.get("product_span")
    product = _words_and_span(fields, "product", text) if named else (None, None)
    aspect, opinion = (_words_and_span(fields, name, text) for name in ("aspect", "opinion"))
    return Opinion(*aspect, *opinion, polarity.strip().lower(), None, *product)


def _words_and_span(fields: Mapping[str, Any], name: str, text: str) -> tuple[str, Span | None]:
    words, span = fields.get(name), fields.get(f"{name}_span")
    if span is None:
        if not isinstance(words, str) or not words:
            raise InputError(f"an opinion needs a field {name!r} that holds words of the post")
        return words, None
    is_pair = isinstance(span, list | tuple) and len(span) == 2 and all(type(end) is int for end in span)
    if not is_pair or not 0 <= span[0] < span[1] <= len(text):
        raise InputError(f"{name}_span {span!r:.40} is no [start, end] in a text of {len(text)} characters")
    found = text[span[0] : span[1]]
    if words not in (None, found):
        raise InputError(
            f"{name}_span {span} marks {found!r:.40}, not {words!r:.40}; "
            "characters count from 0, and the end is left out"
        )
    return found, (span[0], span[1])


def _read_json_lines(path: FilePath, encoding: str | None, source: str | None = None) -> list[LabelledPost]:
    file, posts = display_name(path), []
    for number, line in read_lines(path, encoding):
        if not line.strip():
            continue
        try:
            fields = json.loads(line, strict=False)
        except (ValueError, RecursionError):
            fields = None
        if not isinstance(fields, dict):
            cause = "this line is not a JSON object; labelled posts are JSON Lines, one object on each line"
            raise InputError(cause, file, number)
        posts.append(post_from(fields, file, number, source))
    if not posts:
        raise InputError("there are no posts", file)
    return posts


def _installed(name: str, split: str) -> Path:
    if (path := installed_split(name, split)) is None:
        raise InputError(f"{name} is not installed; run: proppr-parse data fetch {name}")
    return path


def _read_diaasq(path: Path) -> list[LabelledPost]:
    """A comparison is labelled once for each product, and only the first of those is kept."""
    posts = []
    for name, thread, text, judgements in read_utterances(path):
        firsts = {each[:2]: each for each in reversed(judgements)}
        opinions = tuple(Opinion.at(text, *firsts[spans]) for spans in sorted(firsts))
        posts.append(LabelledPost(text, opinions, name, str(path), thread, "diaasq"))
    return posts


def _read_dimabsa(path: Path) -> list[LabelledPost]:
    """An opinion whose aspect is only implied is left out."""
    posts = []
    try:
        for number, item in enumerate(json.loads(read_text(path)), 1):
            text, opinions = item["Sentence"], []
            for *places, score in zip(
                item["AspectFromTo"], item["OpinionFromTo"], item["Intensity"], strict=True
            ):
                aspect, opinion = (
                    (int(place.split("#")[0]) - 1, int(place.split("#")[1])) for place in places
                )
                if all(0 <= start < end <= len(text) for start, end in (aspect, opinion)):
                    opinions.append(Opinion.at(text, aspect, opinion, _polarity(score.split("#")[0])))
            posts.append(LabelledPost(text, tuple(opinions), item["ID"], str(path), number, "dimabsa"))
    except (ValueError, KeyError, IndexError, TypeError, AttributeError) as error:
        raise _damaged(error, path) from None
    return posts


def _read_dimabsa_test(sentences: Path, truth: Path) -> list[LabelledPost]:
    """The published test files have no offsets."""
    try:
        labels = dict(line.split(" ", 1) for _, line in read_lines(truth) if line.strip())
        posts = []
        for number, line in read_lines(sentences):
            if number > 1 and line.strip():
                name, text = line.split(", ", 1)
                found = _QUADRUPLE.findall(labels[name])
                opinions = tuple(Opinion(a, None, o, None, _polarity(valence)) for a, o, valence in found)
                posts.append(LabelledPost(text, opinions, name, str(sentences), number, "dimabsa"))
    except (ValueError, KeyError) as error:
        raise _damaged(error, truth) from None
    return posts


def _polarity(valence: str) -> str:
    return "positive" if float(valence) > 5.5 else "negative" if float(valence) < 4.5 else "neutral"


def _damaged(error: Exception, path: Path) -> InputError:
    return InputError(f"damaged ({error!r}); to restore it: proppr-parse data fetch dimabsa", path)
