"""Writes a spaCy model's word vectors as a word2vec text file, for `sentiment train --vectors`."""

from __future__ import annotations

import argparse
import re

import spacy

from proppr_parse.sentiment.splits import SPLITS, read_split
from proppr_parse.sentiment.vectors import plain_word
from proppr_parse.support.files import atomic_output


def of_sets(entries: list[tuple[int, str]], sets: list[str]) -> list[tuple[int, str]]:
    """Of each word's spellings, only the one that `--vectors` would take."""
    items = (item for name in sets for split in SPLITS for item in read_split(name, split))
    text = plain_word(" ".join({item.text for item in items}))
    wanted = {
        *text.split(),
        *text,
        *re.findall(r"\w+", text),
        *re.findall(r"\w+(?=n't)|n't|'\w+|[^\w\s]+", text),
    }
    kept: dict[str, tuple[int, str]] = {}
    for row, word in entries:
        if (plain := plain_word(word)) in wanted and (plain not in kept or word == plain):
            kept[plain] = row, word
    return list(kept.values())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", help="an installed model such as en_core_web_lg, or its folder")
    options.add_argument("output")
    options.add_argument("--words", type=int, default=250_000, help="how many of the commonest to write")
    options.add_argument("--sets", nargs="+", help="keep only the words of these sentiment sets")
    arguments = options.parse_args()
    vocabulary = spacy.load(arguments.model, enable=[]).vocab
    vectors = vocabulary.vectors
    # The keys are in order of frequency, as `--vectors` expects of a file. The rows are not.
    entries = [(row, vocabulary.strings[key]) for key, row in vectors.key2row.items()]
    entries = [(row, word) for row, word in entries if word.split() == [word]][: arguments.words]
    if arguments.sets:
        entries = of_sets(entries, arguments.sets)
    line = "%s" + " %.4g" * vectors.shape[1] + "\n"
    with atomic_output(arguments.output) as stream:
        stream.write(f"{len(entries)} {vectors.shape[1]}\n")
        for row, word in entries:
            stream.write(line % (word, *vectors.data[row].tolist()))


if __name__ == "__main__":
    main()
