"""The train, dev and test items of a named data set."""

from __future__ import annotations

import hashlib
import os
from collections import Counter
from pathlib import Path

from proppr_parse.corpus.datasets import datasets, installed_split
from proppr_parse.sentiment.diaasq import read_diaasq
from proppr_parse.sentiment.items import Item
from proppr_parse.sentiment.readers import read_items
from proppr_parse.support.errors import InputError, did_you_mean
from proppr_parse.support.files import FilePath
from proppr_parse.support.resources import TREEBANK

SPLITS = ("train", "dev", "test")
STARTER = "starter"

_DEV_SHARE = 0.1


def dataset_named(source: FilePath) -> str | None:
    """The data set that `source` names, or nothing if it is a file."""
    name = os.fspath(source)
    if name == "-" or (os.path.lexists(name) and not Path(name).is_dir()):
        return None
    known = [STARTER, *(each.name for each in datasets().values() if each.folder.startswith("sentiment/"))]
    if name.casefold() not in known:
        raise InputError(
            f"no such file, and none of the sets {', '.join(known)}{did_you_mean(name, known)}", name
        )
    return name.casefold()


def read_split(name: str, split: str) -> list[Item]:
    """A set that has no dev split gives a tenth of its training items for one. The starter has no more."""
    if name == STARTER:
        train, dev = hold_out(read_items(TREEBANK / "starter-aspects.jsonl"))
    elif split != "test" and "dev" not in datasets()[name].splits:
        train, dev = hold_out(_published(name, "train"))
    else:
        return _published(name, split)
    return train if split == "train" else dev


def hold_out(items: list[Item]) -> tuple[list[Item], list[Item]]:
    """Nine tenths and one tenth, the same for every seed. The aspects of one post stay together."""
    counts = Counter(item.text for item in items)
    if len(counts) < 2:
        raise InputError("training needs at least two different posts, or a --dev file", items[0].file)
    held, size = set(), 0
    for text in sorted(counts, key=lambda text: hashlib.sha256(text.encode(errors="replace")).digest())[:-1]:
        if size >= _DEV_SHARE * len(items):
            break
        held.add(text)
        size += counts[text]
    return [item for item in items if item.text not in held], [item for item in items if item.text in held]


def _published(name: str, split: str) -> list[Item]:
    path = installed_split(name, split)
    if path is None:
        raise InputError(f"{name} is not installed; run: proppr-parse data fetch {name}")
    return read_diaasq(path) if name == "diaasq" else read_items(path)
