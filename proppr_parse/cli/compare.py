"""`proppr-parse compare`."""

from __future__ import annotations

import json
import logging
from dataclasses import asdict
from typing import TYPE_CHECKING, Annotated

from typer import Argument, Option

import proppr_parse
from proppr_parse.cli import training_options as options
from proppr_parse.cli.tables import counted, table
from proppr_parse.support.errors import InputError
from proppr_parse.support.files import FilePath, display_name

if TYPE_CHECKING:
    from proppr_parse.measure.comparison import ArcGroup, Comparison

log = logging.getLogger(__name__)

TAG_PAIRS_SHOWN = 10
SHIPPED = "shipped"


def compare(
    model_a: Annotated[str, Argument(metavar="MODEL_A", help=f"A model file, or the word {SHIPPED}.")],
    model_b: Annotated[str, Argument(metavar="MODEL_B", help="The model that may be better.")],
    gold: Annotated[
        str | None, Option(metavar="FILE", help="The right trees. [default: the installed dev split]")
    ] = None,
    top: Annotated[int, Option(min=0, metavar="N", help="Tag pairs to list; 0 is all.")] = TAG_PAIRS_SHOWN,
    seed: Annotated[int, Option(min=0, help="Decides the bootstrap's samples.")] = 1,
    jobs: options.Jobs = None,
    encoding: options.Encoding = None,
    as_json: options.Json = False,
) -> None:
    """Score two models on the same trees, and show which arcs the second fixes and breaks."""
    from pathlib import Path

    from proppr_parse.corpus.conll import read_treebank
    from proppr_parse.measure import comparison

    parsers = [
        proppr_parse.load(None if name == SHIPPED and not Path(name).exists() else name)
        for name in (model_a, model_b)
    ]
    path = gold or _dev_split({parser.model.settings.treebank for parser in parsers})
    trees = read_treebank(path, encoding)
    if not trees:
        raise InputError("there are no trees in this file", display_name(path))
    right_a, right_b = (comparison.right_arcs(parser, trees, jobs) for parser in parsers)
    found = comparison.compare(trees, right_a, right_b, seed)
    if as_json:
        print(json.dumps({"a": model_a, "b": model_b, "gold": display_name(path), **asdict(found)}))
    else:
        print(describe_comparison(found, model_a, model_b, top))


def describe_comparison(found: Comparison, name_a: str, name_b: str, top: int) -> str:
    low, high = found.interval
    verdict = "B is better" if low > 0 else "B is worse" if high < 0 else "this may be chance"
    sizes = f"{counted(found.sentences, 'sentence')} and {counted(found.tokens, 'token')}"
    parts = [
        table("<<>", ("", "", "UAS"), [("A", name_a, found.uas_a), ("B", name_b, found.uas_b)]),
        f"B - A = {found.difference:+.2f} (95% interval {span(found.interval)}, p = {found.p_value:.4f}): "
        f"{verdict}.\nIn {sizes}, B fixes {counted(found.fixed, 'arc')} and breaks {found.broken:,}.",
    ]
    if changed := [group for group in found.by_tags if group.fixed or group.broken]:
        parts += [_groups("Gold tags", changed[: top or None]), _groups("Distance", found.by_distance)]
    return "\n\n".join(parts)


def span(interval: tuple[float, float]) -> str:
    return "{:+.2f} to {:+.2f}".format(*interval)


def _groups(title: str, groups: list[ArcGroup]) -> str:
    def row(group: ArcGroup) -> tuple[object, ...]:
        scores = (f"{100 * right / group.arcs:.1f}" for right in (group.right_a, group.right_b))
        return group.name, group.arcs, *scores, group.fixed, group.broken, f"{group.fixed - group.broken:+d}"

    return table("<>>>>>>", (title, "Arcs", "UAS A", "UAS B", "Fixed", "Broken", "Net"), map(row, groups))


def _dev_split(treebanks: set[str]) -> FilePath:
    from proppr_parse.corpus.datasets import find_dataset, installed_split

    name, *others = sorted({find_dataset(treebank).name for treebank in treebanks})
    if others:
        raise InputError(f"one model is for {name} and the other for {others[0]}; give --gold FILE")
    if "dev" not in find_dataset(name).splits:
        raise InputError(f"{name} has no dev split; give --gold FILE")
    if (path := installed_split(name, "dev")) is None:
        raise InputError(
            f"there are no gold trees to compare on; give --gold FILE, or run: proppr-parse data fetch {name}"
        )
    log.info("Comparing on the dev split of %s", name)
    return path
