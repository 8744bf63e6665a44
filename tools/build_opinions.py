"""Builds the shipped opinions model, in about 20 minutes of one core. It needs the `neural` extra.

    proppr-parse data fetch diaasq; proppr-parse data fetch dimabsa; proppr-parse data fetch ntusd
    python tools/build_opinions.py WORK --posts RAW_POSTS.txt.gz

A step whose file is in WORK is not done again. `both` trains the network, and `model` the CRF and the rules.
`diaasq` and `dimabsa` each train a network on that set alone, for tools/score_opinions.py.
"""

from __future__ import annotations

import argparse
import json
import logging
import sys
from pathlib import Path

import numpy as np

from proppr_parse.opinions.labelled import STARTER, is_held_out, read_labelled
from proppr_parse.opinions.model_file import SHIPPED
from proppr_parse.opinions.taggers.recurrent import EMBEDDINGS, KIND, Recurrent
from proppr_parse.opinions.training import load_data, train_rules
from proppr_parse.support import resources
from proppr_parse.support.files import atomic_output, read_lines

PUBLIC = ("diaasq", "dimabsa")
EPOCHS = {"both": 11, "diaasq": 3, "dimabsa": 4}
SEED = 1
LARGEST_BYTES = 8_000_000
OTHER_SOURCES = {
    "google-bert/bert-base-chinese": "Devlin et al. 2019; its character embeddings. Terms: Apache-2.0",
    "ntusd": "Ku and Chen 2007. Terms: MIT",
    "raw posts": "Song, Tu, Yang, Liu and Sun 2018; the SMP 2020 organisers; C-STANCE's authors; dengxiuqi. "
    "Terms: No licence is stated. Treat it as for research only.",
}


def build_network(step: str, work: Path, raw_posts: Path, encoder: str) -> None:
    import torch
    from opinions.augmentation import Augmenter, Words
    from opinions.network import embeddings, train_network

    torch.set_num_threads(1)
    words, raw = Words(), [line for _, line in read_lines(raw_posts)]
    if not (work / "embeddings.npz").exists():
        unlabelled = [post.text for name in PUBLIC for post in read_labelled(name)]
        tables = embeddings([*raw, *unlabelled, *unlabelled], encoder, words)
        save(
            work / "embeddings.npz",
            {f"{name}{n}": part for name in tables for n, part in enumerate(tables[name])},
        )
    stored = np.load(work / "embeddings.npz")
    tables = {name: (stored[f"{name}0"], stored[f"{name}1"]) for name in EMBEDDINGS}
    sets = PUBLIC if step == "both" else (step,)
    posts = [post for name in sets for post in read_labelled(name) if not is_held_out(post)]
    augmenter = Augmenter(posts, read_labelled(STARTER) if step == "both" else [], raw[:40_000], words, SEED)
    network = train_network(posts, augmenter, tables, EPOCHS[step], SEED)
    description = np.array(json.dumps({"kind": KIND, "sources": sets}))
    save(work / f"{step}.npz", network.arrays() | {"description": description})


def build_model(work: Path) -> None:
    data = load_data([*PUBLIC, STARTER], PUBLIC, network=stored_network(work / "both.npz"))
    data.about["data"] |= OTHER_SOURCES
    extractor = train_rules(resources.RULES / "opinions.ppr", data)
    if (size := len(extractor.model.content)) > LARGEST_BYTES:
        sys.exit(f"The model has {size:,} bytes, which is too many to ship")
    extractor.save(SHIPPED)
    print(f"{SHIPPED}: {size:,} bytes, threshold {extractor.threshold}, dev {extractor.model.about['dev']}")


def stored_network(path: Path) -> Recurrent:
    arrays = dict(np.load(path))
    return Recurrent(json.loads(arrays.pop("description").item()), arrays)


def save(path: Path, arrays: dict[str, np.ndarray]) -> None:
    with atomic_output(path, binary=True) as stream:
        np.savez(stream, **arrays)


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("work", type=Path)
    options.add_argument("--posts", type=Path, help="raw posts, one a line")
    options.add_argument("--encoder", default="google-bert/bert-base-chinese")
    options.add_argument("--steps", nargs="+", choices=[*EPOCHS, "model"], default=["both", "model"])
    args = options.parse_args()
    logging.basicConfig(format="%(message)s")
    logging.getLogger("proppr_parse").setLevel(logging.INFO)
    args.work.mkdir(parents=True, exist_ok=True)
    for step in args.steps:
        if step == "model":
            build_model(args.work)
        elif not (args.work / f"{step}.npz").exists():
            if args.posts is None:
                options.error(f"the step {step} needs --posts")
            build_network(step, args.work, args.posts, args.encoder)


if __name__ == "__main__":
    main()
