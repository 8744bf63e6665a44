"""Builds the shipped opinions model. A step whose file is in the work folder is not done again.

    proppr-parse data fetch diaasq; proppr-parse data fetch dimabsa; proppr-parse data fetch ntusd
    python tools/build_opinions.py WORK --posts RAW_POSTS.txt.gz

`both` distils the network and `model` trains the CRF and the rules. The other steps make what
tools/score_opinions.py compares it with. Steps can run side by side.
"""

from __future__ import annotations

import argparse
import logging
import sys
import time
from functools import partial
from pathlib import Path

from opinions import networks

from proppr_parse.support import resources

LARGEST_BYTES = 8_000_000
OTHER_SOURCES = {
    "google-bert/bert-base-chinese": "Devlin, Chang, Lee and Toutanova 2019; the teacher. Terms: Apache-2.0",
    "ntusd": "Ku and Chen 2007; words put into the sentences that the teacher labelled. Terms: MIT",
    "raw posts": "Song, Tu, Yang, Liu and Sun 2018; the SMP 2020 organisers; C-STANCE's authors; dengxiuqi. "
    "Terms: No licence is stated. Treat it as for research only.",
}
STEPS = {
    "both": networks.teach_both,
    "held-out": networks.teach_held_out,
    **{name: partial(networks.teach_one, name=name) for name in networks.PUBLIC},
}


def build_model(work: Path) -> None:
    from proppr_parse.opinions.model_file import SHIPPED
    from proppr_parse.opinions.training import load_data, train_rules

    network = networks.stored_network(work / "both.npz")
    data = load_data([*networks.PUBLIC, "starter"], networks.PUBLIC, network=network)
    data.about["data"] |= OTHER_SOURCES
    extractor = train_rules(resources.RULES / "opinions.ppr", data)
    if (size := len(extractor.model.content)) > LARGEST_BYTES:
        sys.exit(f"The model has {size:,} bytes, which is too many to ship")
    extractor.save(SHIPPED)
    print(f"{SHIPPED}: {size:,} bytes, threshold {extractor.threshold}, dev {extractor.model.about['dev']}")


def main() -> None:
    options = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    options.add_argument("work", type=Path)
    options.add_argument("--posts", type=Path, help="raw posts, one a line")
    options.add_argument("--encoder", default="google-bert/bert-base-chinese")
    options.add_argument("--steps", nargs="+", choices=[*STEPS, "model"], default=["both", "model"])
    options.add_argument("--seconds", type=float, default=float("inf"), help="cut training to fit this time")
    options.add_argument("--scale", type=float, default=1.0, help="rehearse on this share of the data")
    args = options.parse_args()
    logging.basicConfig(format="%(relativeCreated)7d ms  %(message)s")
    logging.getLogger("proppr_parse").setLevel(logging.INFO)
    args.work.mkdir(parents=True, exist_ok=True)
    recipe = networks.Recipe(args.encoder, args.posts, args.work, time.time() + args.seconds, args.scale)
    for step in args.steps:
        if step in STEPS and not (args.work / f"{step}.npz").exists():
            if args.posts is None:
                options.error(f"the step {step} needs --posts")
            STEPS[step](recipe)
    if "model" in args.steps:
        build_model(args.work)


if __name__ == "__main__":
    main()
