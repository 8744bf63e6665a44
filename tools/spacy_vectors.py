"""Writes a spaCy model's word vectors as a word2vec text file, for `sentiment train --vectors`."""

from __future__ import annotations

import argparse

import spacy

from proppr_parse.support.files import atomic_output


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model", help="an installed model such as en_core_web_lg, or its folder")
    options.add_argument("output")
    options.add_argument("--words", type=int, default=250_000, help="how many of the commonest to write")
    arguments = options.parse_args()
    vocabulary = spacy.load(arguments.model, enable=[]).vocab
    vectors = vocabulary.vectors
    # The keys are in order of frequency, as `--vectors` expects of a file. The rows are not.
    entries = [(row, vocabulary.strings[key]) for key, row in vectors.key2row.items()]
    entries = [(row, word) for row, word in entries if word.split() == [word]][: arguments.words]
    line = "%s" + " %.4g" * vectors.shape[1] + "\n"
    with atomic_output(arguments.output) as stream:
        stream.write(f"{len(entries)} {vectors.shape[1]}\n")
        for row, word in entries:
            stream.write(line % (word, *vectors.data[row].tolist()))


if __name__ == "__main__":
    main()
