"""Scores a labelled Chinese parser: python tools/score_ud.py MODEL [--test] [--validate POSTS]

Words are given and tags predicted; punctuation and subtypes are not scored. The data sets lie in
$PROPPR_PARSE_DATA. `weibo-ud` and DiaASQ's pairs are scored where they are there.
"""

from __future__ import annotations

import argparse
import json
import os
import re
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import proppr_parse
from proppr_parse.corpus.conll import read_treebank
from proppr_parse.parser.pipeline import Parser
from proppr_parse.trees.scoring import score
from proppr_parse.trees.sentence import Sentence, Token

DATA = Path(os.environ.get("PROPPR_PARSE_DATA", "."))
WEIBO_UD = DATA / "treebanks/weibo-ud/dev.conllu"
GSD_TEST = DATA / "treebanks/UD_Chinese-GSDSimp/zh_gsdsimp-ud-test.conllu"
PAIRS = DATA / "opinions/diaasq/dev.jsonl"


def attachment(parser: Parser, gold: list[Sentence]) -> str:
    bare = [
        Sentence([Token(t.form, start=t.start, end=t.end) for t in tree.tokens], tree.text) for tree in gold
    ]
    parser.parse(bare[:2])
    started = time.process_time()
    found = parser.parse(bare)
    speed = sum(len(tree.tokens) for tree in gold) / (time.process_time() - started)
    pairs = [
        (right, guess)
        for trees in zip(gold, found, strict=True)
        for right, guess in zip(trees[0].tokens, trees[1].tokens, strict=True)
        if right.upos != "PUNCT"
    ]
    attached = [(right, guess) for right, guess in pairs if right.head == guess.head]
    labelled = sum(right.deprel.split(":")[0] == guess.deprel.split(":")[0] for right, guess in attached)
    tagged = sum(right.upos == guess.upos for right, guess in pairs)
    counts = {"UAS": len(attached)} | ({"LAS": labelled, "UPOS": tagged} if tagged else {})
    scores = (f"{name} {100 * count / len(pairs):.2f}" for name, count in counts.items())
    return f"{', '.join(scores)}; {speed:,.0f} tokens a CPU second"


def word_f1(parser: Parser, gold: list[Sentence]) -> float:
    texts = [tree.text or "".join(token.form for token in tree.tokens) for tree in gold]
    return score(gold, parser.parse(texts)).words


def pairs_joined(parser: Parser) -> float:
    """The share of pairs in which an arc joins a word of the aspect to a word of the opinion."""
    posts = [json.loads(line) for line in PAIRS.read_text("utf-8").splitlines()]
    joined = []
    for post, tree in zip(posts, parser.parse([post["text"] for post in posts]), strict=True):
        for pair in post["opinions"]:
            aspect, opinion = (
                {n for n, token in enumerate(tree.tokens, 1) if token.start < end and start < token.end}
                for start, end in (pair["aspect_span"], pair["opinion_span"])
            )
            heads = [None, *tree.heads]
            joined.append(any(heads[a] == o or heads[o] == a for a in aspect for o in opinion))
    return 100 * sum(joined) / len(joined)


def validate(parser: Parser, posts: Path) -> None:
    """Runs the UD validator, which the extra `test` installs."""
    trees = parser.parse(posts.read_text("utf-8").split("\n")[:-1], jobs=None)
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "trees.conllu")
        path.write_text("".join(tree.to_conllu() for tree in trees), "utf-8")
        command = [sys.executable, "-m", "udtools.cli"]
        command += ["--lang", "zh", "--level", "3", "--max-err", "0", path]
        run = subprocess.run(command, capture_output=True, encoding="utf-8")
    faults = set(re.findall(r"Sent (\S+?)[ \]].*?\[L(\d) (?!WARNING)\w+ ([\w-]+)\]", run.stdout + run.stderr))
    if run.returncode and not faults:
        sys.exit(run.stderr)
    for level in "23":
        failed = {post for post, at, _ in faults if at <= level}
        print(f"validator, level {level}: {len(trees) - len(failed):,} of {len(trees):,} pass")
    print(Counter(name for _, _, name in faults).most_common())


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__)
    options.add_argument("model")
    options.add_argument("--dev", action="append", default=[], help="a file of gold trees")
    options.add_argument("--test", action="store_true", help="also score GSDSimp's test file")
    options.add_argument("--validate", type=Path, metavar="POSTS", help="raw posts, one a line")
    args = options.parse_args()
    parser = proppr_parse.load(args.model)
    for path in [*args.dev, *[WEIBO_UD] * WEIBO_UD.exists(), *[GSD_TEST] * args.test]:
        gold = read_treebank(path)
        print(f"{Path(path).parent.name}: {attachment(parser, gold)}; word F1 {word_f1(parser, gold):.2f}")
    if PAIRS.exists():
        print(f"pairs joined by one arc: {pairs_joined(parser):.2f}")
    if args.validate:
        validate(parser, args.validate)


if __name__ == "__main__":
    main()
