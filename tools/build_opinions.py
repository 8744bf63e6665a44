"""Builds the shipped opinions model. A step whose file is in the work folder is not done again.

    proppr-parse data fetch diaasq; proppr-parse data fetch dimabsa; proppr-parse data fetch ntusd
    python tools/build_opinions.py WORK --posts RAW_POSTS.txt.gz

`both` distils the network and `model` trains the CRF and the rules. The other steps make what
tools/score_opinions.py compares it with. Steps can run side by side.
"""

from __future__ import annotations

import argparse
import logging
import time
from functools import partial
from pathlib import Path

from opinions import networks

STEPS = {
    "both": networks.teach_both,
    "held-out": networks.teach_held_out,
    **{name: partial(networks.teach_one, name=name) for name in networks.PUBLIC},
}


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


if __name__ == "__main__":
    main()
