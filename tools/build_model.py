"""Builds a shipped model: python tools/build_model.py weibo|ud --posts FILE... --work FOLDER

A BERT learns from the gold trees and parses the posts, and the shipped model learns from its trees.
Each step leaves a file in the folder and is passed over if that is there, so the command can be run again
to resume. docs/results.md gives the posts and the costs of the shipped models.
"""

from __future__ import annotations

import argparse
import logging
import subprocess
import sys
from collections.abc import Callable, Iterable
from dataclasses import replace
from pathlib import Path

from post_like import post_like

import proppr_parse
from proppr_parse.conventions import train_and_dev
from proppr_parse.corpus.datasets import installed_split
from proppr_parse.corpus.inputs import read_inputs
from proppr_parse.parser.model import load_model
from proppr_parse.parser.silver_trees import SilverFiles
from proppr_parse.parser.teaching import in_chunks
from proppr_parse.parser.training_data import hold_out
from proppr_parse.parser.ud_trees import missing_treebanks, ud_trees
from proppr_parse.support import resources
from proppr_parse.support.files import atomic_output
from proppr_parse.text.analyzer import Analyzer
from proppr_parse.text.discovery import discover_words
from proppr_parse.text.teaching import AnalyzerTeaching
from proppr_parse.trees.sentence import Sentence

LARGEST_BYTES = {"weibo": 12_000_000, "ud": 20_000_000}
STARTER_REPEATS = 2  # the only gold trees of posts


class Build:
    def __init__(self, args: argparse.Namespace) -> None:
        self.name, self.posts, self.encoder = args.name, args.posts, args.encoder
        self.word_posts = args.word_posts or args.posts
        self.folder, self.jobs, self.last_step, self.tune = args.work, args.jobs, args.until, args.tune

    def teaching(self, epochs: int) -> dict[str, object]:
        layers = {"encoder_layers": 8, "encoder_rate": 8e-5 if self.tune else 0}
        return {"encoder": self.encoder, "encoder_epochs": epochs, **layers}

    def step(self, name: str, make: Callable[[Path], object]) -> Path:
        path = self.folder / f"{self.name}-{name}"
        if not path.exists():
            print(f"Making {path}", file=sys.stderr)
            make(path)
        if name.partition(".")[0] == self.last_step:
            sys.exit()
        return path

    def trees(self, name: str, trees: Iterable[Sentence]) -> Path:
        def write(path: Path) -> None:
            with atomic_output(path) as stream:
                stream.writelines(tree.to_conllu() for tree in trees)

        return self.step(f"{name}.conllu", write)

    def trained(self, name: str, rules: str, *files: object, **settings: object) -> Path:
        def train(path: Path) -> None:
            proppr_parse.train(resources.RULES / rules, *files, jobs=self.jobs, **settings).save(path)

        return self.step(f"{name}.model", train)

    def with_analyzer(self, name: str, path: Path, change: Callable[[Analyzer], Analyzer]) -> Path:
        def save(changed: Path) -> None:
            model = load_model(path)
            replace(model, analyzer=change(model.analyzer)).save(changed)

        return self.step(f"{name}.model", save)

    def add_new_words(self, analyzer: Analyzer) -> Analyzer:
        """Those that the posts have and the dictionary lacks."""

        def find(path: Path) -> None:
            words = discover_words(post.text or "" for post in read_inputs(self.word_posts))
            path.write_text("".join(f"{each.word}\n" for each in words), "utf-8")

        return analyzer.with_new_words(self.step("words.txt", find))

    def silver(self, teacher: Path) -> Path:
        """A folder of shards, which `parse` resumes by itself."""
        folder = self.folder / f"{self.name}-silver"
        options = ["-m", teacher, "-o", f"{folder}/", *(["--jobs", str(self.jobs)] if self.jobs else [])]
        subprocess.run([sys.executable, "-m", "proppr_parse", "parse", *self.posts, *options], check=True)
        if self.last_step == "silver":
            sys.exit()
        return folder


def weibo_model(build: Build) -> Path:
    train, dev = (installed_split("weibo", split) for split in ("train", "dev"))
    if train is None:
        sys.exit("The Weibo treebank is not installed; run: proppr-parse data fetch weibo")
    silver = build.silver(build.trained("teacher", "neural.ppr", train, dev, **build.teaching(25)))
    learning = {"rate": 0.02, "silver_confidence": 0.5, "max_size": 10, "parse_shortlist": 0.06}
    return build.trained("student", "full.ppr", train, dev, silver=[silver], **learning)


def ud_model(build: Build) -> Path:
    if missing := missing_treebanks():
        sys.exit(f"{missing[0]} is not installed; run: proppr-parse data fetch {missing[0]}")
    gold, dev_trees = ud_trees()
    dev = build.trees("dev", dev_trees)
    train, variants = _with_variants(build, "teacher", gold)
    teacher = build.trained("teacher", "ud.ppr", train, dev, silver=[variants], **build.teaching(8))
    silver = build.silver(build.with_analyzer("teacher-words", teacher, build.add_new_words))

    # The rules must learn from trees that the scorer has not seen.
    seen, unseen = hold_out(gold)
    train, variants = _with_variants(build, "scorer", seen)
    learning = {"encoder": "bilstm", "encoder_epochs": 10}
    scorer = build.trained("scorer", "ud.ppr", train, dev, silver=[variants, silver], **learning)

    def learn_cuts(analyzer: Analyzer) -> Analyzer:
        """Again, and from no variants: the model is to cut words in one way."""
        teaching = AnalyzerTeaching(analyzer, tagging=False)
        for chunk in in_chunks(SilverFiles.find([silver]).trees(analyzer, "upos", dev_trees)):
            teaching.learn(chunk)
        analyzer.tag(gold)
        return build.add_new_words(teaching.finish(gold, guess=False)[0])

    scorer = build.with_analyzer("cuts", scorer, learn_cuts)
    return build.trained("student", "ud.ppr", build.trees("rules", unseen), dev, scorer=scorer)


def _with_variants(build: Build, name: str, gold: list[Sentence]) -> tuple[Path, Path]:
    """The gold trees, and variants: like posts, and in GSD's own cuts, in which users may give words."""
    halved = {tree.id for tree in gold[1::2] if tree.id.startswith("GSD")}
    own_cuts = [tree for tree in train_and_dev(recut=False)[0] if tree.id in halved]
    starter = [tree for tree in gold if tree.id.startswith("starter")]
    colloquial = [tree for tree in gold if not tree.id.startswith(("GSD", "PUD"))]
    posts = [replace(tree, id=str(number)) for number, tree in enumerate(post_like(colloquial), 1)]
    kept = [tree for tree in gold if tree.id not in halved]
    train = build.trees(f"{name}-gold", kept + starter * (STARTER_REPEATS - 1))
    return train, build.trees(f"{name}-variants", own_cuts + posts)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("name", choices=LARGEST_BYTES)
    options.add_argument("--posts", nargs="+", required=True, help="unlabelled posts, as `parse` takes them")
    options.add_argument("--word-posts", nargs="+", help="where new words are looked for, if not in those")
    options.add_argument("--work", type=Path, required=True, help="a folder for the steps' files")
    options.add_argument("--encoder", default="google-bert/bert-base-chinese")
    options.add_argument(
        "--until", choices=["teacher", "silver", "scorer", "student"], help="stop after this"
    )
    options.add_argument("--tune", action="store_true", help="tune the encoder's layers, which wants a GPU")
    options.add_argument("--jobs", type=int)
    args = options.parse_args()
    logging.basicConfig(level=logging.INFO, format="%(asctime)s %(message)s", datefmt="%X")
    args.work.mkdir(parents=True, exist_ok=True)
    content = {"weibo": weibo_model, "ud": ud_model}[args.name](Build(args)).read_bytes()
    if len(content) > LARGEST_BYTES[args.name]:
        sys.exit(f"The model has {len(content):,} bytes, which is too many to ship")
    resources.MODELS[args.name].write_bytes(content)
    print(f"{resources.MODELS[args.name]}: {len(content):,} bytes")


if __name__ == "__main__":
    main()
